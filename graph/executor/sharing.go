package executor

import (
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/graph/transport"
)

// sharingOf returns nil unless the answer to an operation is the same for everyone, for as long as no resolver asks who is calling.
func (e *Executor) sharingOf(op *graphql.OperationContext) *transport.Sharing {
	if op.Operation.Operation == ast.Mutation {
		return nil
	}
	cacheable, timed := true, false
	personal := findField(op.Operation.SelectionSet, func(field *ast.Field) bool {
		p := policyOf(field)
		cacheable, timed = cacheable && p.cacheable, timed || p.timed
		return !p.cacheable && !p.shared && !p.timed
	})
	if personal != nil {
		return nil
	}
	fields := len(rootFields(op))
	return &transport.Sharing{Cacheable: cacheable, Timed: timed, Admit: func(r *http.Request) bool {
		// A call that is refused is not counted, and is refused again when it is executed.
		caller, known := e.guard.Accounts.Recognize(transport.Token(r))
		return e.guard.count(r.Context(), r, caller, known, fields) == nil
	}}
}
