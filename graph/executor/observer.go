package executor

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/vektah/gqlparser/v2/ast"

	"seckill/graph/transport"
	"seckill/internal/platform/metrics"
)

// Observer times calls and logs answers. It is a transport.Observer.
type Observer struct {
	// Timed turns the metric of latency on.
	Timed bool
	// Log is nil unless answers are logged.
	Log *AnswerLog
}

// summary is what all who get one answer have in common.
type summary struct {
	latency prometheus.Observer
	answers []answer
}

// Observe has the observer see all that the Handler answers. If it has nothing to do, it is left out and costs nothing.
func (e *Executor) Observe(o Observer) *Executor {
	if o.Timed || o.Log != nil {
		e.observer = &o
	}
	if o.Log != nil {
		e.aroundFields = func(ctx context.Context, resolve graphql.Resolver) (any, error) {
			value, err := e.enforce(ctx, resolve)
			noteRootValue(ctx, value)
			return value, err
		}
	}
	return e
}

// Begin makes room for the values of the root fields, which the log reads whether or not the caller selected their codes.
func (o *Observer) Begin(ctx context.Context) context.Context {
	if o.Log == nil {
		return ctx
	}
	return context.WithValue(ctx, rootValuesKey{}, &sync.Map{})
}

// Answered observes a query or a mutation that was executed.
func (o *Observer) Answered(ctx context.Context, op *graphql.OperationContext, resp *graphql.Response) any {
	latency, took := latencyOf(op.Operation), time.Since(op.Stats.OperationStart)
	if o.Timed {
		latency.Observe(took.Seconds())
	}
	if o.Log == nil {
		return latency
	}
	values := ctx.Value(rootValuesKey{}).(*sync.Map)
	answers := o.Log.read(op, resp, func(alias string) any {
		value, _ := values.Load(alias)
		return value
	})
	o.Log.write(ctx, credentialsOf(ctx), answers)
	return &summary{latency, answers}
}

// Repeated observes a prepared answer.
func (o *Observer) Repeated(r *http.Request, began time.Time, of any) {
	latency, _ := of.(prometheus.Observer)
	if logged, ok := of.(*summary); ok {
		latency = logged.latency
		o.Log.write(r.Context(), credentials{transport.Token(r), r}, logged.answers)
	}
	if o.Timed {
		latency.Observe(time.Since(began).Seconds())
	}
}

// Sent logs refusals and a subscriber's own updates. A sale's counts, which go to the whole crowd, get no line.
func (o *Observer) Sent(ctx context.Context, op *graphql.OperationContext, resp *graphql.Response, value any) {
	if o.Log != nil && (value != nil || len(resp.Errors) > 0) {
		o.Log.write(ctx, credentialsOf(ctx), o.Log.read(op, resp, func(string) any { return value }))
	}
}

// latencyOf goes by the first root field that has a series of its own, and otherwise by the kind of operation.
func latencyOf(op *ast.OperationDefinition) prometheus.Observer {
	for _, selection := range op.SelectionSet {
		if field, ok := selection.(*ast.Field); ok && metrics.Latency[field.Name] != nil {
			return metrics.Latency[field.Name]
		}
	}
	return metrics.Latency[string(op.Operation)]
}

// rootValuesKey holds what each root field resolved to, by alias.
type rootValuesKey struct{}

func noteRootValue(ctx context.Context, value any) {
	if field := graphql.GetFieldContext(ctx); field.Object == "Query" || field.Object == "Mutation" {
		ctx.Value(rootValuesKey{}).(*sync.Map).Store(field.Field.Alias, value)
	}
}
