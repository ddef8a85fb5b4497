package executor

import (
	"context"
	"fmt"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/internal/account"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

// policiesIn finds the policy of each field of a schema, as enforce looks one up for every field of every answer.
func policiesIn(schema *ast.Schema) map[*ast.FieldDefinition]*policy {
	found := map[*ast.FieldDefinition]*policy{}
	for name, definition := range schema.Types {
		for _, field := range definition.Fields {
			if p, listed := policies[name][field.Name]; listed || definition.BuiltIn || strings.HasPrefix(field.Name, "__") {
				found[field] = &p
			}
		}
	}
	return found
}

// enforce stands before every field, and runs its resolver only for a call that its policy admits.
func (e *Executor) enforce(ctx context.Context, resolve graphql.Resolver) (any, error) {
	field := graphql.GetFieldContext(ctx)
	p := e.policies[field.Field.Definition]
	switch {
	case p == nil:
		return nil, fmt.Errorf("%s.%s is shut, as policy.go has no entry for it", field.Object, field.Field.Name)
	case p.admitsLazily && p.who == anyone:
		return e.guard.countAfterwards(ctx, field, resolve)
	case p.admitsLazily:
		return e.guard.screenFirst(ctx, field, e.screens[field.Field.Name], resolve)
	case p.who == anyone && (p.scope == 0 && !p.noKey || !account.IsKey(Token(ctx))):
		return resolve(ctx)
	case p.nullWithoutToken && Token(ctx) == "":
		return nil, nil
	}
	caller, err := e.guard.Authorize(ctx)
	switch {
	case p.nullWithoutSession && fault.Is(err, fault.Unauthenticated):
		return nil, nil
	case err != nil:
		return nil, err
	case p.who == anyone:
		return resolve(ctx)
	default:
		return resolve(&admitted{Context: ctx, field: field, caller: caller})
	}
}

// admitted is the context of a resolver whose call has passed enforce. Being the context, and not a value in one, saves an allocation.
type admitted struct {
	context.Context
	field  *graphql.FieldContext
	caller access.Caller
	places
	// waived spares a call that would be counted afterwards.
	waived bool
}

type admittedKey struct{}

func (a *admitted) Value(key any) any {
	if key == (admittedKey{}) {
		return a
	}
	return a.Context.Value(key)
}

// admittedOf panics in a field that nobody was admitted to, so that a policy which is too open shuts the field.
func admittedOf(ctx context.Context) *admitted {
	call, _ := ctx.Value(admittedKey{}).(*admitted)
	if call == nil || call.field != graphql.GetFieldContext(ctx) {
		panic("the resolver needs a caller, but its policy is for anyone")
	}
	return call
}

// Caller returns who was admitted to the field that is being resolved. A field for anyone must ask Guard.Authorize.
func Caller(ctx context.Context) access.Caller { return admittedOf(ctx).caller }
