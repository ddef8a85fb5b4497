package graph

import (
	"cmp"
	"context"

	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/internal/catalog"
	"seckill/internal/line"
	"seckill/internal/platform/page"
	"seckill/internal/stock/rules"
)

func (r queryResolver) PassRefusal(ctx context.Context, saleID, pass string) (*model.UserError, error) {
	id, err := parseID("saleId", saleID)
	if err != nil {
		return nil, err
	}
	found, err := refusals(r.Entry.CheckPass(ctx, callerOf(ctx), id, pass))
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

func (r mutationResolver) RotatePassSecret(ctx context.Context, merchantID, idempotencyKey *string) (*model.PassSecretPayload, error) {
	merchant, err := parseOptionalID("merchantId", merchantID)
	payload := &model.PassSecretPayload{}
	if err == nil {
		var secret string
		if secret, err = r.Entry.RotatePassSecret(ctx, callerOf(ctx), merchant, idempotencyKey); err == nil {
			payload.Secret = &secret
		}
	}
	payload.UserErrors, err = refusals(err)
	return payload, err
}

func (r mutationResolver) Disqualify(ctx context.Context, saleID string, buyerIDs []string, reason string) (*model.SalePayload, error) {
	id, err := parseID("saleId", saleID)
	buyers, buyersErr := parseIDs("buyerIds", buyerIDs)
	if err := cmp.Or(err, buyersErr); err != nil {
		return r.salePayload(nil, err)
	}
	return r.salePayload(r.Catalog.Disqualify(ctx, callerOf(ctx), id, buyers, reason))
}

func (r saleResolver) Entrants(ctx context.Context, sale *model.Sale, first int32, after *string, status []model.PlaceStatus, search *string) (*model.EntrantConnection, error) {
	request, pageErr := page.Parse(int(first), after)
	if err := cmp.Or(requireInsight(ctx, sale), pageErr); err != nil {
		return nil, err
	}
	entrants, err := r.Lines.Entrants(ctx, sale.Row, request, convertEnums[line.Status](status), line.Search{Text: search, Buyers: r.Accounts.KnownAs})
	return &model.EntrantConnection{PageInfo: toPageInfo(entrants), Nodes: convertAll(entrants.Rows, func(e line.Entrant) *model.Entrant {
		shown := &model.Entrant{BuyerID: e.Buyer, Sale: sale.Row, Place: toPlace(&e.Place)}
		if o := e.Won; o != nil {
			shown.VariantName, shown.OrderStatus, shown.OrderNumber = o.VariantName, new(model.OrderStatus(o.Status)), new(rules.Number(o.ID))
		}
		return shown
	})}, err
}

func (r saleResolver) EntrantTotals(ctx context.Context, sale *model.Sale) (*model.EntrantTotals, error) {
	if err := requireInsight(ctx, sale); err != nil {
		return nil, err
	}
	totals, err := r.Lines.Totals(ctx, sale.Row)
	if err != nil {
		return nil, err
	}
	standing, err := r.Lines.StandingOrders(ctx, sale.Row)
	return &model.EntrantTotals{
		Ordered: int32(totals[line.Ordered]), Waiting: int32(totals[line.Waiting]), Missed: int32(totals[line.Missed]),
		Left: int32(totals[line.Left]), Disqualified: int32(totals[line.Disqualified]), Standing: int32(standing),
	}, err
}

// requireInsight begins a field of a sale that is for its merchant and operators.
func requireInsight(ctx context.Context, sale *model.Sale) error {
	return catalog.RequireInsight(callerOf(ctx), sale.Row)
}

type entrantResolver struct{ *resolver }

func (r *resolver) Entrant() generated.EntrantResolver { return entrantResolver{r} }

func (r entrantResolver) Buyer(ctx context.Context, entrant *model.Entrant) (*model.Buyer, error) {
	return r.person(ctx, entrant.BuyerID, entrant.Sale.MerchantID)
}

// orEmpty reads an optional text.
func orEmpty(text *string) string { return *cmp.Or(text, new("")) }
