package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/uuid"

	"seckill/graph/executor"
)

// NewScreens returns what the mutations of a crowd do before their caller is known.
func NewScreens(services Services) executor.Screens {
	r := &resolver{services}
	return executor.Screens{
		"requestCaptcha": screenOf(r.screenCaptcha), "requestPath": screenOf(r.screenPath), "purchase": screenOf(screenPurchase),
	}
}

// screenOf adapts a function of a field's argument `input`. A nil payload lets the call go on.
func screenOf[Input, Payload any](screen func(context.Context, Input, func() error) (uuid.UUID, *Payload, error)) executor.Screen {
	return func(ctx context.Context, enter func() error) (uuid.UUID, any, error) {
		sale, refusal, err := screen(ctx, graphql.GetFieldContext(ctx).Args["input"].(Input), enter)
		if refusal == nil {
			return sale, nil, err
		}
		return sale, refusal, err
	}
}

// saleToScreen reads a sale's id. A sale that is not in memory costs a query, so the call is admitted first.
func (r *resolver) saleToScreen(value string, enter func() error) (uuid.UUID, error) {
	id, err := parseID("saleId", value)
	if err == nil && !r.Entry.Knows(id) {
		err = enter()
	}
	return id, err
}
