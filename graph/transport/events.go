package transport

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"seckill/internal/platform/fault"
)

const (
	// EventSource drops an event that has no data line.
	completeEvent = "event: complete\ndata:\n\n"
	comment       = ":\n\n"
	// firstComment is how long the headers wait to leave with the first event.
	firstComment = 250 * time.Millisecond
)

// streamResponse sends a single response to a client that reads nothing but events.
func (h *Handler) streamResponse(w http.ResponseWriter, resp *graphql.Response) {
	stream := h.openEventStream(w)
	defer stream.close(nil)
	stream.next(resp)
	stream.complete()
}

// streamSubscription runs a subscription over server-sent events. At shutdown
// the stream ends without a complete event, which makes clients subscribe again.
func (h *Handler) streamSubscription(ctx context.Context, w http.ResponseWriter, r *http.Request, op *graphql.OperationContext) {
	// Opened even during shutdown: EventSource retries an empty stream, but never a 503.
	stream := h.openEventStream(w)
	defer stream.close(r)
	leave, refusal := h.admitStream(r)
	if refusal != nil {
		if refusal.Code == fault.Busy {
			stream.next(h.refused(ctx, op, failure(refusal)))
		}
		return
	}
	defer leave()

	signedIn, release := h.opts.WhileSignedIn(ctx)
	defer release()
	ctx, cancel := context.WithCancel(signedIn)
	defer cancel()
	defer context.AfterFunc(h.stopping, cancel)()

	// A failed write needs no handling here, as net/http then cancels the request's context.
	h.subscribe(ctx, op, stream.next)

	if signedOut := fault.As(context.Cause(signedIn)); signedOut != nil {
		stream.next(h.refused(ctx, op, failure(signedOut)))
	} else if ctx.Err() != nil || h.stopping.Err() != nil {
		return
	}
	stream.complete()
}

// eventStream writes server-sent events, and a comment whenever it has been quiet for a while.
type eventStream struct {
	h *Handler

	// mu keeps the timer's comments out of events, and off w once the request is over.
	mu        sync.Mutex
	w         http.ResponseWriter
	keepAlive *time.Timer
	closed    bool
}

func (h *Handler) openEventStream(w http.ResponseWriter) *eventStream {
	headers := w.Header()
	headers.Set("Content-Type", mediaEventStream+"; charset=utf-8")
	headers.Set("Cache-Control", "no-store, no-transform")
	headers.Set("X-Accel-Buffering", "no") // Or nginx holds events back until its buffer is full.

	s := &eventStream{h: h, w: w}
	s.mu.Lock()
	s.keepAlive = time.AfterFunc(min(firstComment, h.timeouts.keepAlive), func() { s.write([]byte(comment)) })
	s.mu.Unlock()
	return s
}

func (s *eventStream) next(resp *graphql.Response) {
	buf := takeBuffer()
	defer releaseBuffer(buf)
	buf.WriteString("event: next\ndata: ")
	start := buf.Len()
	encodeResponse(buf, resp)
	// Scalars written by a json.Encoder end in a line break, which would end the data line.
	for data := buf.Bytes()[start:]; ; {
		i := bytes.IndexByte(data, '\n')
		if i < 0 {
			break
		}
		data[i], data = ' ', data[i+1:]
	}
	buf.WriteString("\n\n")
	s.write(buf.Bytes())
}

// complete stays in net/http's buffer until the end of the body, which saves a system call on both sides.
func (s *eventStream) complete() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		_, _ = io.WriteString(s.w, completeEvent)
	}
}

func (s *eventStream) write(text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(s.h.timeouts.write))
	if _, err := s.w.Write(text); err != nil || control.Flush() != nil {
		s.closed = true
		return
	}
	// HTTP/2 resets a stream whose deadline passes, even if nothing is being written.
	_ = control.SetWriteDeadline(time.Time{})
	s.keepAlive.Reset(s.h.timeouts.keepAlive)
}

// close must be deferred directly. It reports a panic as an event, since the status has already gone out.
func (s *eventStream) close(r *http.Request) {
	if value := recover(); value != nil {
		s.next(s.h.panicked(r, value))
		s.complete()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		// net/http has yet to write the end of the body.
		_ = http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(s.h.timeouts.write))
	}
	s.closed = true
	s.keepAlive.Stop()
}
