package transport

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"seckill/internal/platform/fault"
)

var errTooManyOperations = fault.New(fault.RateLimited,
	"A socket may have %d operations open. Complete one first.", maxSocketOperations)

// clientMessage is a graphql-transport-ws message from the client.
type clientMessage struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Payload json.RawMessage `json:"payload"`
}

// socketOperation is a query, mutation or subscription that a socket has open.
type socketOperation struct {
	id     string
	cancel context.CancelFunc
}

func (s *socket) handle(text []byte) {
	var message clientMessage
	if !decodeJSON(text, &message) {
		s.closeWith(closeBadMessage, "A message must be a JSON object whose type and id are strings.")
		return
	}
	switch message.Type {
	case "connection_init":
		s.initialise(message.Payload)
	case "subscribe":
		s.start(message)
	case "complete":
		s.cancel(message.ID)
	case "ping":
		s.write([]byte(`{"type":"pong"}`))
	case "pong":
	default:
		s.closeWith(closeBadMessage, "The message's type is not one that a client may send.")
	}
}

// initialise accepts any token. As over HTTP, the fields that need a session are the ones that judge it.
func (s *socket) initialise(payload json.RawMessage) {
	if s.caller != nil {
		s.closeWith(closeSecondInit, "connection_init may be sent only once.")
		return
	}
	params := map[string]any{}
	if len(payload) > 0 && !decodeJSON(payload, &params) {
		s.closeWith(closeBadMessage, "The payload of connection_init must be an object.")
		return
	}
	authorization := header(s.request, "Authorization")
	for key, value := range params {
		if text, _ := value.(string); text != "" && strings.EqualFold(key, "Authorization") {
			authorization = text
		}
	}
	s.caller = s.h.opts.WithCaller(s.alive, s.request, bearerToken(authorization))
	s.initDue.Stop()
	s.write([]byte(`{"type":"connection_ack"}`))
	s.watchCaller()
}

func (s *socket) start(message clientMessage) {
	if s.caller == nil {
		s.closeWith(closeUnauthorized, "Send connection_init first.")
		return
	}
	if message.ID == "" || len(message.ID) > maxOperationIDBytes {
		s.closeWith(closeBadMessage, "The id of subscribe is missing or too long.")
		return
	}
	params := newParams(s.request)
	if !decodeJSON(message.Payload, params) || !namesDocument(params) {
		s.closeWith(closeBadMessage, "The payload of subscribe must be a GraphQL request.")
		return
	}
	if full := s.spawn(message.ID, params); full {
		s.send("error", message.ID, s.h.refused(s.caller, nil, failure(errTooManyOperations)))
	}
}

func (s *socket) spawn(id string, params *graphql.RawParams) (full bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.open.Err() != nil:
	case s.operations[id] != nil:
		s.closeWith(closeDuplicateID, "An operation with this id is already open.")
	case len(s.operations) >= maxSocketOperations || s.running >= maxSocketWorkers:
		return true
	default:
		ctx, cancel := context.WithCancel(s.caller)
		operation := &socketOperation{id: id, cancel: cancel}
		s.operations[id] = operation
		s.running++
		s.workers.Go(func() { s.work(ctx, operation, params) })
	}
	return false
}

func (s *socket) work(ctx context.Context, operation *socketOperation, params *graphql.RawParams) {
	defer func() {
		if value := recover(); value != nil {
			s.finish(operation, "error", s.h.panicked(s.request, value))
		}
		operation.cancel()
		s.mu.Lock()
		s.running--
		s.mu.Unlock()
	}()
	next := func(resp *graphql.Response) {
		if ctx.Err() == nil {
			s.send("next", operation.id, resp)
		}
	}

	op, refusal := s.h.prepare(ctx, params)
	switch {
	case refusal != nil:
		s.finish(operation, "error", refusal)
	case isSubscription(op):
		defer context.AfterFunc(s.open, operation.cancel)()
		s.h.subscribe(ctx, op, next)
		// A client resumes a subscription on its next socket only if it was not told complete.
		if s.open.Err() == nil && s.h.stopping.Err() == nil {
			s.finish(operation, "complete", nil)
		}
	default:
		resp, _ := s.h.execute(ctx, op)
		next(resp)
		s.finish(operation, "complete", nil)
	}
}

// finish sends an operation's last message, unless the client has cancelled it.
// The id is freed first, since the client may use it again as soon as it reads the message.
func (s *socket) finish(operation *socketOperation, kind string, resp *graphql.Response) {
	s.mu.Lock()
	open := s.operations[operation.id] == operation
	if open {
		delete(s.operations, operation.id)
	}
	s.mu.Unlock()
	if open {
		s.send(kind, operation.id, resp)
	}
}

// cancel ignores an unknown id: the operation may have finished while the message was on its way.
func (s *socket) cancel(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if operation := s.operations[id]; operation != nil {
		delete(s.operations, id)
		operation.cancel()
	}
}

// send writes a next, error or complete message.
func (s *socket) send(kind, id string, resp *graphql.Response) {
	buf := takeBuffer()
	defer releaseBuffer(buf)
	buf.WriteString(`{"type":"` + kind + `","id":`)
	encodeValue(buf, id)
	switch kind {
	case "next":
		buf.WriteString(`,"payload":`)
		encodeResponse(buf, resp)
	case "error":
		buf.WriteString(`,"payload":`)
		encodeValue(buf, resp.Errors)
	}
	buf.WriteByte('}')
	s.write(buf.Bytes())
}
