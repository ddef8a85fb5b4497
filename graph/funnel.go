package graph

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/google/uuid"

	"seckill/graph/model"
	"seckill/internal/funnel"
	"seckill/internal/platform/fault"
)

// countAnswer notes a call that was considered: by its refusal if it has one, and otherwise as accepted.
func (r *resolver) countAnswer(sale uuid.UUID, userErrors []*model.UserError, err error, accepted fault.Code) {
	if len(userErrors) > 0 {
		r.Funnel.Count(sale, fault.Code(userErrors[0].Code))
	} else if err == nil {
		r.Funnel.Count(sale, accepted)
	}
}

func (r saleResolver) Funnel(ctx context.Context, sale *model.Sale) (*model.Funnel, error) {
	if err := requireInsight(ctx, sale); err != nil {
		return nil, err
	}
	calls, err := r.Services.Funnel.Of(ctx, sale.Row.ID)
	count := func(answer fault.Code) int32 { return int32(min(calls[answer], math.MaxInt32)) }
	shown := &model.Funnel{Paths: count(funnel.Path), Purchases: count(funnel.Purchase), Joins: count(funnel.Join), Refusals: []*model.RefusalCount{}}
	for _, code := range model.AllUserErrorCode {
		if refused := count(fault.Code(code)); refused > 0 {
			shown.Refusals = append(shown.Refusals, &model.RefusalCount{Code: code, Count: refused})
		}
	}
	slices.SortStableFunc(shown.Refusals, func(a, b *model.RefusalCount) int { return cmp.Compare(b.Count, a.Count) })
	return shown, err
}
