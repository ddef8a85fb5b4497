package executor

import (
	"context"
	"net/netip"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"seckill/internal/account"
	"seckill/internal/guard/limit"
	"seckill/internal/platform/access"
)

// Guard decides which calls are considered at all, and who is making them.
type Guard struct {
	Accounts *account.Service
	Limits   *limit.Limits
	Capacity *limit.Capacity
	Proxies  limit.Proxies
}

// enteredAtKey holds the time at which an operation got its place.
type enteredAtKey struct{}

// admitOperation admits or refuses an operation whole, so that a client who repeats a refused one repeats nothing.
func (e *Executor) admitOperation(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	op := graphql.GetOperationContext(ctx)
	if AdmitsLazily(ctx) {
		return next(ctx)
	}
	if op.Operation.Operation == ast.Subscription {
		// A subscription holds its place only while it starts, which is within next.
		if err := e.guard.admit(ctx, op); err != nil {
			return graphql.OneShot(&graphql.Response{Errors: gqlerror.List{e.present(ctx, err)}})
		}
		defer e.guard.Capacity.Leave()
		return next(ctx)
	}
	respond := next(ctx)
	return func(ctx context.Context) *graphql.Response {
		if err := e.guard.admit(ctx, op); err != nil {
			// Without data, the transport would take the request for a malformed one.
			return &graphql.Response{Errors: gqlerror.List{e.present(ctx, err)}, Data: []byte("null")}
		}
		defer e.guard.Capacity.Leave()
		return respond(context.WithValue(ctx, enteredAtKey{}, time.Now()))
	}
}

// AdmitsLazily reports whether the operation is one field that enforce admits by itself. Some clients add __typename to every selection.
func AdmitsLazily(ctx context.Context) (lazy bool) {
	for _, selection := range graphql.GetOperationContext(ctx).Operation.SelectionSet {
		switch field, ok := selection.(*ast.Field); {
		case ok && field.Name == "__typename":
		case ok && !lazy && policyOf(field).admitsLazily:
			lazy = true
		default:
			return false
		}
	}
	return lazy
}

var rootTypes = map[ast.Operation][]string{
	ast.Query: {"Query"}, ast.Mutation: {"Mutation"}, ast.Subscription: {"Subscription"},
}

// admit takes a place, which the caller must leave, and counts the operation's root fields.
func (g *Guard) admit(ctx context.Context, op *graphql.OperationContext) error {
	fields := graphql.CollectFields(op, op.Operation.SelectionSet, rootTypes[op.Operation.Operation])
	caller, known := g.Accounts.Recognize(credentialsOf(ctx).token)
	var err error
	if known && rankOf(fields) == limit.Holder {
		err = g.Capacity.Await(ctx)
	} else {
		err = g.Capacity.Enter(limit.Crowd)
	}
	if err != nil {
		return err
	}
	if count := max(len(fields), 1); known {
		err = g.Count(ctx, caller, count)
	} else {
		err = g.Limits.Address(ctx, g.Address(ctx), count)
	}
	if err != nil {
		g.Capacity.Leave()
	}
	return err
}

// Count holds some fields against the rate limit of a caller, or of their API key.
func (g *Guard) Count(ctx context.Context, caller access.Caller, fields int) error {
	if caller.Key {
		return g.Limits.Key(ctx, caller.Session, fields)
	}
	return g.Limits.Buyer(ctx, caller.User, fields)
}

// rankOf goes by the fields alone: asking whether the caller has an order would be the very load that is being shed.
func rankOf(fields []graphql.CollectedField) limit.Rank {
	rank := limit.Crowd
	for _, field := range fields {
		if p := policyOf(field.Field); p.forWinners {
			rank = limit.Holder
		} else if !p.besideWinners && field.Name != "__typename" {
			return limit.Crowd
		}
	}
	return rank
}

// Address returns where a call comes from.
func (g *Guard) Address(ctx context.Context) netip.Addr {
	return g.Proxies.AddressOf(credentialsOf(ctx).request)
}
