package graph

import (
	"context"

	"github.com/google/uuid"

	"seckill/graph/executor"
	"seckill/internal/platform/access"
)

// callerOf returns who is calling a field that needs a session. The executor has held them to its policy.
func callerOf(ctx context.Context) access.Caller { return executor.Caller(ctx) }

// who is for a service that may not need to know the caller, or that must ask again as a subscription goes on.
func (r *resolver) who(ctx context.Context) func() (access.Caller, error) {
	return func() (access.Caller, error) { return r.Guard.Authorize(ctx) }
}

// byID has the caller do something to what the argument `id` names.
func byID[Result any](ctx context.Context, value string, act func(context.Context, access.Caller, uuid.UUID) (*Result, error)) (*Result, error) {
	id, err := parseID("id", value)
	if err != nil {
		return nil, err
	}
	return act(ctx, callerOf(ctx), id)
}

// byIDWith is byID for an action that takes one more argument.
func byIDWith[Result, Arg any](ctx context.Context, value string, arg Arg,
	act func(context.Context, access.Caller, uuid.UUID, Arg) (*Result, error),
) (*Result, error) {
	return byID(ctx, value, func(ctx context.Context, caller access.Caller, id uuid.UUID) (*Result, error) {
		return act(ctx, caller, id, arg)
	})
}

// anyCaller adapts an action to byID that is the same for everyone whom its policy admits.
func anyCaller[Result any](act func(context.Context, uuid.UUID) (*Result, error)) func(context.Context, access.Caller, uuid.UUID) (*Result, error) {
	return func(ctx context.Context, _ access.Caller, id uuid.UUID) (*Result, error) { return act(ctx, id) }
}
