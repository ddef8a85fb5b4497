package transport

import (
	"context"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"seckill/internal/platform/fault"
)

// Observer is told of every answer, on the goroutine that gives it. It must not wait or call a store.
// Each ctx comes from Options.WithCaller.
type Observer interface {
	// Begin returns the context in which to run a query or a mutation.
	Begin(ctx context.Context) context.Context
	// Answered follows a query or a mutation. It returns what Repeated needs to know, which may hold nothing of the caller's.
	Answered(ctx context.Context, op *graphql.OperationContext, resp *graphql.Response) (summary any)
	// Repeated follows a prepared answer.
	Repeated(r *http.Request, began time.Time, summary any)
	// Sent follows any other response: an update of a subscription, with its value unless that is public,
	// or a refusal of the transport's. op is nil unless the operation is known and valid.
	Sent(ctx context.Context, op *graphql.OperationContext, resp *graphql.Response, value any)
}

// refused tells the observer of a response that no resolver had a part in, and returns it.
func (h *Handler) refused(ctx context.Context, op *graphql.OperationContext, resp *graphql.Response) *graphql.Response {
	if h.opts.Observer != nil {
		h.opts.Observer.Sent(ctx, op, resp, nil)
	}
	return resp
}

// rejected is refused for a request whose operation was never read.
func (h *Handler) rejected(r *http.Request, reason *fault.Error) *graphql.Response {
	return h.refused(h.opts.WithCaller(r.Context(), r, Token(r)), nil, failure(reason))
}
