package transport

import (
	"context"
	"log/slog"
	"net/http"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/logs"
)

var (
	errInternal  = fault.New(fault.Internal, "Something went wrong on the server.")
	errCancelled = fault.New(fault.Unavailable, "The call was cancelled before it ran. Send it again.")
)

// prepare parses and validates an operation. It returns either the operation or the reason for refusing it.
func (h *Handler) prepare(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, *graphql.Response) {
	offered, refusal := h.persisted.resolve(params)
	if refusal != nil {
		return nil, h.refused(ctx, nil, failure(refusal))
	}
	ctx = graphql.StartOperationTrace(ctx)
	op, errs := h.opts.Executor.CreateOperationContext(ctx, params)
	if len(errs) > 0 {
		return nil, h.refused(ctx, nil, h.opts.Executor.DispatchError(graphql.WithOperationContext(ctx, op), errs))
	}
	if offered {
		h.persisted.keep(params.Query)
	}
	return op, nil
}

// execute runs a query or a mutation. It also returns the observer's summary, if there is an observer.
func (h *Handler) execute(ctx context.Context, op *graphql.OperationContext) (resp *graphql.Response, summary any) {
	if h.opts.Observer == nil {
		return h.dispatch(ctx, op), nil
	}
	ctx = h.opts.Observer.Begin(ctx)
	resp = h.dispatch(ctx, op)
	return resp, h.opts.Observer.Answered(ctx, op, resp)
}

func (h *Handler) dispatch(ctx context.Context, op *graphql.OperationContext) *graphql.Response {
	next, ctx := h.opts.Executor.DispatchOperation(ctx, op)
	if resp := next(ctx); resp != nil {
		return resp
	}
	return failure(errCancelled)
}

// panicked logs a recovered value and returns what the client may know of it. r may be nil.
func (h *Handler) panicked(r *http.Request, value any) *graphql.Response {
	h.opts.Log.Error("GraphQL operation panicked", logs.Request(r), slog.Any("panic", value), slog.String("stack", string(debug.Stack())))
	return failure(errInternal)
}

func isSubscription(op *graphql.OperationContext) bool {
	return op.Operation.Operation == ast.Subscription
}
