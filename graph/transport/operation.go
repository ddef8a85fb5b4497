package transport

import (
	"context"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/internal/platform/fault"
)

var (
	errInternal  = fault.New(fault.Internal, "Something went wrong on the server.")
	errCancelled = fault.New(fault.Unavailable, "The call was cancelled before it ran. Send it again.")
)

// prepare parses and validates an operation. It returns either the operation or the reason for refusing it.
func (h *Handler) prepare(ctx context.Context, params *graphql.RawParams) (*graphql.OperationContext, *graphql.Response) {
	offered, refusal := h.persisted.resolve(params)
	if refusal != nil {
		return nil, failure(refusal)
	}
	ctx = graphql.StartOperationTrace(ctx)
	op, errs := h.opts.Executor.CreateOperationContext(ctx, params)
	if len(errs) > 0 {
		return nil, h.opts.Executor.DispatchError(graphql.WithOperationContext(ctx, op), errs)
	}
	if offered {
		h.persisted.keep(params.Query)
	}
	return op, nil
}

// execute runs a query or a mutation.
func (h *Handler) execute(ctx context.Context, op *graphql.OperationContext) *graphql.Response {
	next, ctx := h.opts.Executor.DispatchOperation(ctx, op)
	if resp := next(ctx); resp != nil {
		return resp
	}
	return failure(errCancelled)
}

// panicked logs a recovered value and returns what the client may know of it.
func (h *Handler) panicked(value any) *graphql.Response {
	h.opts.Log.Error("GraphQL operation panicked", "panic", value, "stack", string(debug.Stack()))
	return failure(errInternal)
}

func isSubscription(op *graphql.OperationContext) bool {
	return op.Operation.Operation == ast.Subscription
}
