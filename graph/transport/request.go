package transport

import (
	"crypto/sha256"
	"net/http"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/internal/platform/fault"
)

// Responses share these header values, to save an allocation each.
var (
	contentTypeJSON            = []string{mediaJSON + "; charset=utf-8"}
	contentTypeGraphQLResponse = []string{mediaGraphQLResponse + "; charset=utf-8"}
	noStore                    = []string{"no-store"}
)

var (
	errNotAcceptable = fault.New(fault.BadUserInput,
		"Accept must allow %s, %s or %s.", mediaGraphQLResponse, mediaJSON, mediaEventStream)
	errMutationByGET = fault.New(fault.BadUserInput, "Send mutations by POST.")
	errNeedsStream   = fault.New(fault.BadUserInput,
		"A subscription needs a stream. Send Accept: %s, or use a WebSocket with %s.", mediaEventStream, subprotocol)
)

// serveRequest answers a POST or a GET. The kind of operation, and not the
// Accept header alone, picks between JSON and events: urql offers both on every call.
func (h *Handler) serveRequest(w http.ResponseWriter, r *http.Request) {
	accept := negotiate(r.Header["Accept"])
	defer func() {
		if value := recover(); value != nil {
			h.respond(w, accept, http.StatusInternalServerError, h.panicked(r, value))
		}
	}()
	if r.Method == http.MethodGet {
		// Caches may keep a GET unless told otherwise, and an answer can be personal.
		w.Header()["Cache-Control"] = noStore
	}
	if !accept.json && !accept.events {
		h.respond(w, accept, http.StatusNotAcceptable, h.rejected(r, errNotAcceptable))
		return
	}
	params, key := h.readOrRepeat(w, r, accept)
	if params == nil {
		return
	}

	ctx := h.opts.WithCaller(r.Context(), r, Token(r))
	op, refusal := h.prepare(ctx, params)
	switch {
	case refusal != nil:
		h.answer(w, accept, refusal)
	case r.Method == http.MethodGet && op.Operation.Operation == ast.Mutation:
		w.Header().Set("Allow", http.MethodPost)
		h.respond(w, accept, http.StatusMethodNotAllowed, h.refused(ctx, op, failure(errMutationByGET)))
	case !isSubscription(op):
		resp, answer := h.executeAndPrepare(ctx, op)
		if answer != nil {
			h.prepared.keep(key, answer)
		}
		h.answerOwn(w, r, accept, resp, answer)
	case accept.events:
		h.streamSubscription(ctx, w, r, op)
	default:
		h.answer(w, accept, h.refused(ctx, op, failure(errNeedsStream)))
	}
}

// readOrRepeat returns a request's operation, or nil once it has sent a prepared answer or a rejection.
func (h *Handler) readOrRepeat(w http.ResponseWriter, r *http.Request, accept accepted) (_ *graphql.RawParams, key preparedKey) {
	buf := takeBuffer()
	defer releaseBuffer(buf)
	// A constant, as r.Method would keep the request's first line alive.
	switch r.Method {
	case http.MethodPost:
		if rejected := h.readBody(w, r, buf); rejected != nil {
			h.respond(w, accept, rejected.status, h.rejected(r, rejected.err))
			return nil, key
		}
		key = preparedKey{method: http.MethodPost, hash: sha256.Sum256(buf.Bytes())}
	case http.MethodGet:
		key = preparedKey{method: http.MethodGet, hash: sha256.Sum256([]byte(r.URL.RawQuery))}
	}
	if accept.json && h.repeat(w, r, accept, key, buf.Bytes()) {
		return nil, key
	}
	params := newParams(r)
	if rejected := readParams(w, r, buf.Bytes(), params); rejected != nil {
		h.respond(w, accept, rejected.status, h.rejected(r, rejected.err))
		return nil, key
	}
	return params, key
}

// repeat answers a request that has had a prepared answer before, and reports whether it has.
func (h *Handler) repeat(w http.ResponseWriter, r *http.Request, accept accepted, key preparedKey, body []byte) bool {
	var began time.Time
	if h.opts.Observer != nil {
		began = time.Now()
	}
	answer, holds := h.prepared.find(key)
	if answer != nil && !holds {
		var own *graphql.Response
		answer = h.prepared.renew(r.Context(), key, func() (prepared *preparedAnswer) {
			// The same bytes were read without fault before, and were no subscription.
			params, ctx := newParams(r), h.opts.WithCaller(r.Context(), r, Token(r))
			_ = readParams(w, r, body, params)
			var op *graphql.OperationContext
			if op, own = h.prepare(ctx, params); own == nil {
				own, prepared = h.executeAndPrepare(ctx, op)
			}
			return prepared
		})
		if own != nil {
			h.answerOwn(w, r, accept, own, answer)
			return true
		}
	}
	if answer == nil || !answer.admit(r) {
		return false
	}
	if h.opts.Observer != nil {
		h.opts.Observer.Repeated(r, began, answer.summary)
	}
	h.sendPrepared(w, r, accept, answer)
	return true
}

// answerOwn sends what was executed for this request. prepared may be nil.
func (h *Handler) answerOwn(w http.ResponseWriter, r *http.Request, accept accepted, resp *graphql.Response, prepared *preparedAnswer) {
	if prepared != nil && accept.json {
		h.sendPrepared(w, r, accept, prepared)
	} else {
		h.answer(w, accept, resp)
	}
}

// answer sends the one response to a well-formed request. Under
// application/json the status is always 200, as older clients read no other body.
// So it is for an unknown hash, since after a 400 some give up persisted queries.
func (h *Handler) answer(w http.ResponseWriter, accept accepted, resp *graphql.Response) {
	switch {
	case !accept.json:
		h.streamResponse(w, resp)
	case accept.graphQLResponse && len(resp.Data) == 0 && !isPersistedMiss(resp):
		h.respond(w, accept, http.StatusBadRequest, resp)
	default:
		h.respond(w, accept, http.StatusOK, resp)
	}
}

func (h *Handler) respond(w http.ResponseWriter, accept accepted, status int, resp *graphql.Response) {
	buf := takeBuffer()
	defer releaseBuffer(buf)
	encodeResponse(buf, resp)
	h.send(w, accept, status, buf.Bytes())
}

func (h *Handler) send(w http.ResponseWriter, accept accepted, status int, encoded []byte) {
	headers := w.Header()
	if accept.graphQLResponse {
		headers["Content-Type"] = contentTypeGraphQLResponse
	} else {
		headers["Content-Type"] = contentTypeJSON
	}
	if len(encoded) > smallResponseBytes {
		headers.Set("Content-Length", strconv.Itoa(len(encoded)))
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(h.timeouts.write))
	w.WriteHeader(status)
	_, _ = w.Write(encoded) // A failure means that nobody is left to tell.
}
