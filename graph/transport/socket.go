package transport

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"seckill/internal/platform/fault"
)

const (
	subprotocol = "graphql-transport-ws"
	// These hold a usual message, and are smaller than net/http's buffers. Longer messages pass in pieces.
	socketReadBytes, socketWriteBytes = 512, 2048
)

// The close codes of graphql-transport-ws. The graphql-ws client reconnects
// after 4403, with fresh connection parameters, and gives up after 4401.
const (
	closeBadMessage     websocket.StatusCode = 4400
	closeUnauthorized   websocket.StatusCode = 4401
	closeTokenExpired   websocket.StatusCode = 4403
	closeBadSubprotocol websocket.StatusCode = 4406
	closeInitTimeout    websocket.StatusCode = 4408
	closeDuplicateID    websocket.StatusCode = 4409
	closeSecondInit     websocket.StatusCode = 4429
)

var errShuttingDown = fault.New(fault.Unavailable, "The server is shutting down. Connect again.")

// socket is one WebSocket connection. run owns it and reads it, and each operation
// has a goroutine. The rest are callbacks, since stacks are most of a socket's memory.
type socket struct {
	h       *Handler
	request *http.Request
	conn    *websocket.Conn
	// raw is the connection under conn, which offers no way to cut a close handshake short.
	raw net.Conn

	// alive ends when nothing more can be written, and with it every operation.
	alive context.Context
	kill  context.CancelFunc
	// open ends when the socket takes no more operations, and with it every
	// subscription. Its cause is the close frame to send, if there is one.
	open context.Context
	end  context.CancelCauseFunc

	// caller is nil until connection_init. Only the reader sets it, and stops initDue.
	caller  context.Context
	initDue *time.Timer

	workers sync.WaitGroup // One for each operation.

	mu         sync.Mutex
	operations map[string]*socketOperation
	running    int
	pingDue    *time.Timer
}

// serveSocket returns as soon as the socket is up, which frees the stack and
// the buffers that net/http holds for a request.
func (h *Handler) serveSocket(w http.ResponseWriter, r *http.Request) {
	if !h.mayOpenSocket(r) {
		h.respond(w, accepted{}, http.StatusForbidden, h.rejected(r, errOrigin))
		return
	}
	leave, refusal := h.admitStream(r)
	if refusal != nil {
		h.respond(w, accepted{}, http.StatusServiceUnavailable, h.rejected(r, refusal))
		return
	}
	hijacked := &hijackRecorder{ResponseWriter: w}
	conn, err := websocket.Accept(hijacked, r, &websocket.AcceptOptions{
		Subprotocols:       []string{subprotocol},
		InsecureSkipVerify: true, // mayOpenSocket has checked the origin.
	})
	if err != nil {
		leave() // Accept has answered.
		return
	}
	// The reader applies the limit. The library would hang up before the client has read why.
	conn.SetReadLimit(-1)

	s := &socket{
		h: h, request: r, conn: conn, raw: hijacked.conn,
		operations: map[string]*socketOperation{},
	}
	s.alive, s.kill = context.WithCancel(context.WithoutCancel(r.Context()))
	s.open, s.end = context.WithCancelCause(s.alive)
	go func() {
		defer leave()
		s.run()
	}()
}

func (s *socket) run() {
	defer context.AfterFunc(s.h.aborted, s.cut)()
	defer context.AfterFunc(s.h.stopping, func() { s.closeWith(websocket.StatusGoingAway, errShuttingDown.Message) })()
	if s.conn.Subprotocol() != subprotocol {
		s.closeWith(closeBadSubprotocol, "Ask for the subprotocol "+subprotocol+".")
	}
	s.initDue = time.AfterFunc(s.h.timeouts.init, func() { s.closeWith(closeInitTimeout, "No connection_init arrived in time.") })
	defer s.initDue.Stop()

	closed := make(chan struct{})
	context.AfterFunc(s.open, func() {
		defer close(closed)
		s.hangUp()
	})
	s.readMessages()
	<-closed
}

// hangUp waits for the operations, and closes the connection.
func (s *socket) hangUp() {
	// Taking the lock lets an operation that is just starting be counted; none starts later.
	s.mu.Lock()
	frame, polite := errors.AsType[websocket.CloseError](context.Cause(s.open))
	if s.pingDue != nil {
		s.pingDue.Stop()
	}
	s.mu.Unlock()
	s.workers.Wait()

	if polite {
		impatience := time.AfterFunc(s.h.timeouts.close, s.cut)
		_ = s.conn.Close(frame.Code, frame.Reason)
		impatience.Stop()
	}
	s.cut()
	_ = s.conn.CloseNow()
}

// watchCaller closes the socket when its caller is signed out or stops answering.
func (s *socket) watchCaller() {
	signedIn, release := s.h.opts.WhileSignedIn(s.caller)
	// It ends with the socket at the latest.
	context.AfterFunc(signedIn, func() {
		defer release()
		s.signOut(context.Cause(signedIn))
	})
	s.schedulePing()
}

func (s *socket) signOut(cause error) {
	if reason := fault.As(cause); reason != nil {
		s.h.refused(s.caller, nil, failure(reason))
	}
	if errors.Is(cause, fault.ErrTokenExpired) || errors.Is(cause, fault.ErrRoleChanged) {
		s.closeWith(closeTokenExpired, fault.As(cause).Message)
	} else {
		s.closeWith(closeUnauthorized, fault.ErrSessionEnded.Message)
	}
}

func (s *socket) schedulePing() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Err() == nil {
		s.pingDue = time.AfterFunc(s.h.timeouts.keepAlive, s.ping)
	}
}

// ping uses a control frame, which browsers answer even while a page's scripts are throttled.
func (s *socket) ping() {
	s.schedulePing()
	ctx, cancel := context.WithTimeout(s.alive, s.h.timeouts.pong)
	defer cancel()
	if s.conn.Ping(ctx) != nil {
		s.cut()
	}
}

// closeWith ends the subscriptions now, and the socket once its queries and
// mutations are answered. The first reason given is the one that is sent.
func (s *socket) closeWith(code websocket.StatusCode, reason string) {
	s.end(websocket.CloseError{Code: code, Reason: reason})
}

// cut drops a connection whose other end is gone or is not listening.
func (s *socket) cut() {
	s.kill()
	_ = s.raw.Close()
}

// readMessages goes on after closeWith, so that pongs and the client's close frame are still seen.
func (s *socket) readMessages() {
	defer s.cut()
	for {
		_, r, err := s.conn.Reader(context.Background())
		if err != nil || s.readMessage(r) != nil {
			return
		}
	}
}

func (s *socket) readMessage(r io.Reader) error {
	defer func() {
		if value := recover(); value != nil {
			s.h.panicked(s.request, value)
			s.closeWith(websocket.StatusInternalError, errInternal.Message)
		}
	}()
	// Taken only now that a message has begun, so that an idle socket holds none.
	buf := takeBuffer()
	defer releaseBuffer(buf)
	fits, err := readBounded(buf, r, maxRequestBytes)
	switch {
	case err != nil:
	case !fits:
		s.closeWith(websocket.StatusMessageTooBig, "The message is too large.")
		_, err = io.Copy(io.Discard, r)
	case s.open.Err() == nil:
		s.handle(buf.Bytes())
	}
	return err
}

func (s *socket) write(message []byte) {
	ctx, cancel := context.WithTimeout(s.alive, s.h.timeouts.write)
	defer cancel()
	if s.conn.Write(ctx, websocket.MessageText, message) != nil {
		s.cut()
	}
}

// hijackRecorder keeps the connection that websocket.Accept takes over.
type hijackRecorder struct {
	http.ResponseWriter
	conn net.Conn
}

// Write replaces the library's reason for refusing a handshake, which quotes the request's headers.
func (h *hijackRecorder) Write(reason []byte) (int, error) {
	_, err := io.WriteString(h.ResponseWriter, "The request is not a WebSocket handshake of version 13.\n")
	return len(reason), err
}

func (h *hijackRecorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	h.conn = conn
	if err == nil && buffered.Reader.Buffered() == 0 {
		buffered = bufio.NewReadWriter(bufio.NewReaderSize(conn, socketReadBytes), bufio.NewWriterSize(conn, socketWriteBytes))
	}
	return conn, buffered, err
}
