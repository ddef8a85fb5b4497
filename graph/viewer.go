package graph

import (
	"context"

	"seckill/graph/generated"
	"seckill/graph/model"
)

func (r saleResolver) Viewer(ctx context.Context, sale *model.Sale) (*model.SaleViewer, error) {
	state, err := r.Viewers.State(ctx, callerOf(ctx).User, sale.Row)
	if err != nil {
		return nil, err
	}
	shown := &model.SaleViewer{Allowance: convertNumber[int32](state.Allowance), Orders: convertAll(state.Orders, toOrder)}
	if state.Joined {
		shown.LineOf = &sale.Row.ID
	}
	return shown, nil
}

type saleViewerResolver struct{ *resolver }

func (r *resolver) SaleViewer() generated.SaleViewerResolver { return saleViewerResolver{r} }

func (r saleViewerResolver) Place(ctx context.Context, of *model.SaleViewer) (*model.Place, error) {
	if of.LineOf == nil {
		return nil, nil
	}
	return queryResolver(r).MyPlace(ctx, of.LineOf.String())
}
