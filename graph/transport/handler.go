// Package transport carries GraphQL operations between clients and an
// executor: POST and GET as the GraphQL-over-HTTP specification has them,
// server-sent events in graphql-sse's "distinct connections" mode, and
// WebSockets that speak graphql-transport-ws.
//
// It stands in for gqlgen's transports, which echo and log unreadable bodies,
// depart from the specification's status codes, and set no bound on a client's
// size, speed or silence. It knows nothing of the schema, and nothing of a
// token but where to find it.
package transport

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"seckill/internal/platform/fault"

	"github.com/99designs/gqlgen/graphql"
	"github.com/rs/cors"
)

// Options are a Handler's dependencies. All but MayImport, Origins, the bounds on streams, Observer and OnShutdown are required.
type Options struct {
	Executor graphql.GraphExecutor
	// WithCaller attaches the bearer token ("" if there is none) and the request
	// to ctx. It runs for every request, so it must be cheap and call no store.
	WithCaller func(ctx context.Context, r *http.Request, token string) context.Context
	// WhileSignedIn, given a ctx from WithCaller, returns one that is cancelled with
	// the cause fault.ErrTokenExpired, ErrRoleChanged or ErrSessionEnded. For an anonymous
	// caller or a bad token it is never cancelled by itself.
	WhileSignedIn func(ctx context.Context) (context.Context, context.CancelFunc)
	// MayImport is asked about a body that is larger than most callers may send, and is nil if this one may.
	// FORBIDDEN means that they may not, and any other error is passed on to them.
	MayImport func(ctx context.Context, token string) *fault.Error
	// SharingOf returns nil unless a query or a subscription selects only what is the same for everyone.
	SharingOf func(*graphql.OperationContext) *Sharing
	// Origins, from ParseOrigins, are the other sites whose pages may call and open sockets.
	Origins []string
	// MaxStreams bounds the sockets and event streams that are open together. Zero is no bound.
	MaxStreams int
	// AddressStreams bounds those of one address, which AddressOf tells. Zero is no bound.
	AddressStreams int
	AddressOf      func(*http.Request) netip.Addr
	Observer       Observer
	// OnShutdown is called as Shutdown begins, to hurry the operations in flight.
	OnShutdown func()
	Log        *slog.Logger
}

// Handler serves a GraphQL endpoint over every transport.
type Handler struct {
	opts      Options
	timeouts  timeouts
	persisted persistedQueries
	prepared  *preparedAnswers
	cors      *cors.Cors // Nil if there are no Origins.

	// stopping ends when Shutdown begins, and aborted when it runs out of time.
	stopping, aborted context.Context
	stop, abort       context.CancelFunc

	// mu orders additions to streams before Shutdown's wait for them.
	mu          sync.Mutex
	streams     sync.WaitGroup
	openStreams int
	byAddress   map[netip.Addr]int
}

// New returns a Handler. Its owner must call Shutdown.
func New(o Options) *Handler {
	h := &Handler{byAddress: map[netip.Addr]int{},
		opts: o, timeouts: defaultTimeouts(), cors: newCORS(o.Origins),
		persisted: newPersistedQueries(), prepared: newPreparedAnswers(),
	}
	h.stopping, h.stop = context.WithCancel(context.Background())
	h.aborted, h.abort = context.WithCancel(context.Background())
	return h
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		// This comes before any refusal, because net/http drains a body that we leave unread.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(h.timeouts.body))
	}
	if h.cors != nil {
		h.cors.ServeHTTP(w, r, h.route)
		return
	}
	h.route(w, r)
}

func (h *Handler) route(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && strings.EqualFold(header(r, "Upgrade"), "websocket") {
		h.serveSocket(w, r)
		return
	}
	h.serveRequest(w, r)
}

// Shutdown ends all subscriptions in a way that makes clients reconnect, lets
// queries and mutations on sockets finish, closes the sockets and waits for
// their goroutines. If ctx ends first, it cuts what is left and returns ctx's error.
//
// Call it alongside http.Server.Shutdown, which does not know of sockets and
// would wait for event streams for ever.
func (h *Handler) Shutdown(ctx context.Context) error {
	defer h.prepared.byRequest.StopAllGoroutines()
	h.mu.Lock()
	h.stop()
	h.mu.Unlock()
	if h.opts.OnShutdown != nil {
		h.opts.OnShutdown()
	}

	done := make(chan struct{})
	go func() {
		h.streams.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		h.abort()
		return ctx.Err()
	}
}
