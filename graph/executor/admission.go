package executor

import (
	"context"
	"net/http"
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

func rootFields(op *graphql.OperationContext) []graphql.CollectedField {
	return graphql.CollectFields(op, op.Operation.SelectionSet, rootTypes[op.Operation.Operation])
}

// admit takes a place, which the caller must leave, and counts the operation's root fields.
func (g *Guard) admit(ctx context.Context, op *graphql.OperationContext) error {
	fields, from := rootFields(op), credentialsOf(ctx)
	caller, known := g.Accounts.Recognize(from.token)
	var err error
	if known && rankOf(fields) == limit.Holder {
		err = g.Capacity.Await(ctx)
	} else {
		err = g.Capacity.Enter(limit.Crowd)
	}
	if err != nil {
		return err
	}
	if err = g.count(ctx, from.request, caller, known, len(fields)); err != nil {
		g.Capacity.Leave()
	}
	return err
}

// count holds an operation's root fields against its caller if they are known, and otherwise against its address.
func (g *Guard) count(ctx context.Context, r *http.Request, caller access.Caller, known bool, fields int) error {
	if known {
		return g.Count(ctx, caller, max(fields, 1))
	}
	return g.Limits.Address(ctx, g.Proxies.AddressOf(r), max(fields, 1))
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
