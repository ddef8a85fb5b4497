package executor

import (
	"cmp"
	"context"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"seckill/internal/account"
	"seckill/internal/platform/access"
	"seckill/internal/platform/basis"
	"seckill/internal/platform/fault"
)

type credentialsKey struct{}

// credentials say who is calling, and from where. For a socket, request is the one that opened it.
type credentials struct {
	token   string
	request *http.Request
}

// withCredentials only notes the token. It is checked by the fields that need it.
func withCredentials(ctx context.Context, request *http.Request, token string) context.Context {
	return context.WithValue(ctx, credentialsKey{}, credentials{token, request})
}

func credentialsOf(ctx context.Context) credentials {
	found, _ := ctx.Value(credentialsKey{}).(credentials)
	return found
}

// Token returns the access token or API key that came with a call.
func Token(ctx context.Context) string { return credentialsOf(ctx).token }

// Authorize returns who is calling now, if the policy of the field that is being resolved admits them. To a field for anyone,
// a bad token is the same as none. An answer that had to ask is for no cache, even if nobody is signed in.
func (g *Guard) Authorize(ctx context.Context) (access.Caller, error) {
	basis.KeepPrivate(ctx)
	field := graphql.GetFieldContext(ctx)
	p := policies[field.Object][field.Field.Name]
	caller, err := g.Accounts.Authenticate(ctx, Token(ctx))
	// What limits staff in the shop's business must not limit them in their own, so there they lose the shop's rights and no more.
	mayNotWrite := caller.Staff.ReadOnly && field.Object == "Mutation" && !p.ownRights
	if !caller.Key && p.who < merchants && (mayNotWrite || !caller.Has(p.scope|p.hiddenScope) || lacksBelow(caller, field) != nil) {
		caller.Staff, mayNotWrite = access.Staff{}, false
	}
	switch {
	case p.who == anyone && fault.Is(err, fault.Unauthenticated):
		return access.Caller{}, nil
	case err != nil:
		return access.Caller{}, err
	case p.noKey && caller.Key:
		return access.Caller{}, fault.New(fault.Forbidden, "An API key cannot call %s. Log in to do this.", field.Field.Name)
	case p.noStaff && caller.IsStaff():
		return access.Caller{}, fault.New(fault.Forbidden, "Only the merchant in person may call %s.", field.Field.Name)
	case mayNotWrite:
		return access.Caller{}, fault.New(fault.Forbidden, "Your merchant has let you read, but not change anything.")
	case p.who == operators:
		err = caller.RequireOperator()
	case p.who == merchants:
		err = caller.RequireMerchant()
	}
	if err = cmp.Or(err, requireScopes(caller, field)); err != nil {
		return access.Caller{}, err
	}
	return caller, nil
}

// mayImport admits those who may call importSales or shipOrders, before their request has been read.
func (g *Guard) mayImport(ctx context.Context, token string) *fault.Error {
	denied := fault.New(fault.Forbidden, "Only those who may import can send so much.")
	if token == "" || account.IsReadOnlyKey(token) {
		return denied
	}
	ctx, cancel := context.WithTimeout(ctx, fieldTimeout)
	defer cancel()
	caller, err := g.Accounts.Authenticate(ctx, token)
	switch mutations := policies["Mutation"]; {
	case err != nil:
		return cmp.Or(fault.As(err), fault.ErrBusy)
	case caller.RequireMerchant() != nil, caller.Staff.ReadOnly, !caller.Has(mutations["importSales"].scope | mutations["shipOrders"].scope):
		return denied
	default:
		return nil
	}
}

// requireScopes looks at all that is selected below a field too, so that a mutation is refused before it acts.
func requireScopes(caller access.Caller, field *graphql.FieldContext) error {
	if caller.Scopes() == access.AllScopes {
		return nil
	}
	p := policies[field.Object][field.Field.Name]
	return cmp.Or(caller.RequireScope(p.scope|p.hiddenScope, field.Field.Name), lacksBelow(caller, field))
}

func lacksBelow(caller access.Caller, field *graphql.FieldContext) error {
	if caller.Scopes() == access.AllScopes {
		return nil
	}
	if below := findField(field.Field.Selections, func(f *ast.Field) bool { return !caller.Has(policyOf(f).scope) }); below != nil {
		return caller.RequireScope(policyOf(below).scope, below.ObjectDefinition.Name+"."+below.Name)
	}
	return nil
}

var errReadOnly = fault.New(fault.Forbidden, "This API key is read-only.")

// keepReadOnly refuses every mutation of a read-only key, so that no resolver has to remember to.
func (e *Executor) keepReadOnly(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	if graphql.GetOperationContext(ctx).Operation.Operation == ast.Mutation && account.IsReadOnlyKey(Token(ctx)) {
		return graphql.OneShot(&graphql.Response{Errors: gqlerror.List{e.present(ctx, errReadOnly)}, Data: []byte("null")})
	}
	return next(ctx)
}
