// Package executor runs GraphQL operations within their limits and policies. It wraps
// gqlgen's executor, and knows of no field but through the table in policy.go.
package executor

import (
	"context"
	"log/slog"
	"time"

	"github.com/99designs/gqlgen/graphql"
	gqlgen "github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/graph/transport"
)

// fieldTimeout bounds a root field and everything under it.
const fieldTimeout = 10 * time.Second

// Executor is gqlgen's, behind the guards.
type Executor struct {
	*gqlgen.Executor
	schema    *ast.Schema
	documents documentCache
	guard     *Guard
	policies  map[*ast.FieldDefinition]*policy
	screens   Screens
	// aroundFields is enforce. gqlgen's AroundFields would wrap it in a new closure for each field.
	aroundFields graphql.FieldMiddleware
	// observer is nil unless Observe has set one.
	observer transport.Observer
	// isOutage tells an error of an unreachable store from a bug.
	isOutage func(error) bool
}

// New returns the executor of a schema.
func New(schema graphql.ExecutableSchema, screens Screens, guard *Guard, isOutage func(error) bool, log *slog.Logger) *Executor {
	e := &Executor{Executor: gqlgen.New(schema), schema: schema.Schema(), documents: newDocumentCache(), guard: guard, isOutage: isOutage}
	e.policies, e.screens, e.aroundFields = policiesIn(e.schema), screens, e.enforce
	e.SetQueryCache(e.documents)
	e.SetErrorPresenter(e.present)
	e.SetRecoverFunc(recovered)
	e.Use(extension.Introspection{})
	e.AroundOperations(e.keepReadOnly)
	e.AroundOperations(e.admitOperation)
	e.AroundResponses((&callLog{log: log}).watch)
	e.AroundRootFields(e.limitRootField)
	return e
}

// Handler completes the options of a transport with what the executor knows, and returns the handler of /graphql.
func (e *Executor) Handler(options transport.Options) *transport.Handler {
	options.Executor, options.SharingOf, options.Observer = e, e.sharingOf, e.observer
	options.AddressOf, options.WithCaller = e.guard.Proxies.AddressOf, withCredentials
	options.WhileSignedIn = func(ctx context.Context) (context.Context, context.CancelFunc) {
		return e.guard.Accounts.WhileSignedIn(ctx, Token(ctx))
	}
	options.MayImport = e.guard.mayImport
	return transport.New(options)
}

// limitRootField gives a root field its deadline.
func (e *Executor) limitRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	if p := e.policies[graphql.GetRootFieldContext(ctx).Field.Definition]; p != nil && p.noDeadline {
		return next(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, fieldTimeout)
	defer cancel()
	return next(ctx)
}
