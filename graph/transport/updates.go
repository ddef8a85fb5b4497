package transport

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"github.com/99designs/gqlgen/graphql"
)

// updates is where a subscription's resolver leaves the way to its values.
type updates struct {
	// await waits for the next value, and returns its name. It reports false at the end.
	await func(context.Context) (name any, more bool)
	// hand gives that value to the executor, whose next response then shows it.
	hand func()
	// private is the value that was last handed over, unless it is public.
	private any
}

type updatesKey struct{}

// Relay returns the channel that a subscription's resolver must return for some values. Two values to which nameOf gives one
// comparable name must look the same to everyone, as only one of them is encoded. A value that is not public has the name nil.
func Relay[From, To any](ctx context.Context, values <-chan From, convert func(From) To, nameOf func(From) any) <-chan To {
	if values == nil {
		return nil
	}
	var value From
	converted := make(chan To, 1)
	source := ctx.Value(updatesKey{}).(*updates)
	*source = updates{
		await: func(ctx context.Context) (name any, more bool) {
			select {
			case value, more = <-values:
			case <-ctx.Done():
			}
			if more && nameOf != nil {
				name = nameOf(value)
			}
			return name, more
		},
		hand: func() {
			shown := convert(value)
			if nameOf == nil {
				source.private = shown
			}
			converted <- shown
		},
	}
	return converted
}

// subscribe passes on a subscription's responses until it completes or ctx ends.
// A response that arrives after ctx has ended is dropped: its reader may have been signed out.
func (h *Handler) subscribe(ctx context.Context, op *graphql.OperationContext, send func(*graphql.Response)) {
	var source updates
	next, opCtx := h.opts.Executor.DispatchOperation(context.WithValue(ctx, updatesKey{}, &source), op)
	if source.await != nil {
		next = h.relayed(op, source, next)
	}
	for resp := next(opCtx); resp != nil && ctx.Err() == nil; resp = next(opCtx) {
		if h.opts.Observer != nil {
			h.opts.Observer.Sent(ctx, op, resp, source.private)
		}
		send(resp)
	}
}

// relayed has a public update encoded once for all who share its document and variables.
func (h *Handler) relayed(op *graphql.OperationContext, source updates, next graphql.ResponseHandler) graphql.ResponseHandler {
	encode := func(ctx context.Context) *graphql.Response {
		source.hand()
		return next(ctx)
	}
	key, sharing := preparedKey{method: "subscription"}, h.opts.SharingOf(op)
	if sharing != nil {
		request, err := json.Marshal([]any{op.RawQuery, op.OperationName, op.Variables})
		if key.hash = sha256.Sum256(request); err != nil {
			sharing = nil
		}
	}
	return func(ctx context.Context) *graphql.Response {
		var more bool
		if key.update, more = source.await(ctx); !more {
			return nil
		}
		if sharing == nil || key.update == nil {
			return encode(ctx)
		}
		answer, holds := h.prepared.find(key)
		if !holds {
			var own *graphql.Response
			var made bool
			answer = h.prepared.renew(ctx, key, func() (prepared *preparedAnswer) {
				own, prepared = share(ctx, sharing, encode)
				made = true
				return prepared
			})
			if made {
				return own
			}
		}
		if answer == nil {
			return encode(ctx)
		}
		return answer.response()
	}
}
