package executor

import (
	"net/http"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/vektah/gqlparser/v2/ast"
)

func TestAnIdleObserverIsLeftOutAndTimingAllocatesNothing(t *testing.T) {
	assert.Nil(t, new(Executor).Observe(Observer{}).observer)

	timed := new(Executor).Observe(Observer{Timed: true}).observer
	op := &graphql.OperationContext{Operation: &ast.OperationDefinition{
		Operation: ast.Mutation, SelectionSet: ast.SelectionSet{&ast.Field{Name: "requestPath"}},
	}}
	ctx, resp, request := t.Context(), &graphql.Response{}, &http.Request{}
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		timed.Repeated(request, time.Now(), timed.Answered(timed.Begin(ctx), op, resp))
		timed.Sent(ctx, op, resp, nil)
	}))
}
