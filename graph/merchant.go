package graph

import (
	"cmp"
	"context"

	"seckill/ent"
	"seckill/internal/platform/fault"

	entsale "seckill/ent/sale"
	"seckill/graph/model"
	"seckill/internal/catalog"
	"seckill/internal/stock/rules"
)

func (r mutationResolver) CreateGoods(ctx context.Context, input model.GoodsInput) (*model.GoodsPayload, error) {
	price, err := parsePrice(input.Price)
	variants, variantsErr := parseVariants(input.Variants, price.Currency)
	described := catalog.NewGoods{
		Name: input.Name, SKU: input.Sku, Title: input.Title, Detail: input.Detail, ImageURL: input.ImageURL,
		Price: price, Stock: convertNumber[int](input.Stock), Variants: variants,
	}
	if err := fault.All(err, variantsErr); err != nil {
		return r.goodsPayload(nil, fault.All(err, described.Clean()))
	}
	return r.goodsPayload(r.Catalog.CreateGoods(ctx, callerOf(ctx), described, input.IdempotencyKey))
}

func (r mutationResolver) SubmitSale(ctx context.Context, input model.SaleInput) (*model.SalePayload, error) {
	goodsID, err := parseID("goodsId", input.GoodsID)
	price, priceErr := parsePrice(input.Price)
	variants, variantsErr := parseSaleVariants(input.Variants, price.Currency)
	terms := rules.Terms{
		Price: price, Stock: int(input.Stock), Variants: variants, StartsAt: input.StartsAt, EndsAt: input.EndsAt,
		PerBuyerLimit: convertNumber[int](input.PerBuyerLimit), PayWithinSeconds: int(input.PayWithinSeconds),
		CaptchaKinds: fromCaptchaKinds(input.CaptchaKinds), Admission: entsale.Admission(input.Admission),
		ClosesAtDraw: input.ClosesAtDraw != nil && *input.ClosesAtDraw,
	}
	terms.SetPassUntil(input.PassUntil)
	if err := fault.All(err, priceErr, variantsErr); err != nil {
		return r.salePayload(nil, fault.All(err, catalog.CheckTerms(terms, r.Catalog.Now())))
	}
	return r.salePayload(r.Catalog.SubmitSale(ctx, callerOf(ctx), goodsID, terms, input.IdempotencyKey))
}

func (r mutationResolver) ApproveSale(ctx context.Context, id string, version *int32) (*model.SalePayload, error) {
	return r.salePayload(byIDWith(ctx, id, convertNumber[int](version), r.Catalog.ApproveSale))
}

func (r mutationResolver) RejectSale(ctx context.Context, id, reason string) (*model.SalePayload, error) {
	return r.salePayload(byIDWith(ctx, id, reason, r.Catalog.RejectSale))
}

func (r mutationResolver) SetSaleStock(ctx context.Context, id string, stock int32, variantID *string, version *int32) (*model.SalePayload, error) {
	saleID, err := parseID("id", id)
	variant, variantErr := parseVariantID(variantID)
	if err := cmp.Or(err, variantErr); err != nil {
		return r.salePayload(nil, err)
	}
	return r.salePayload(r.Catalog.SetSaleStock(ctx, callerOf(ctx), saleID, variant, int(stock), convertNumber[int](version)))
}

func (r mutationResolver) PauseSale(ctx context.Context, id string) (*model.SalePayload, error) {
	return r.salePayload(byIDWith(ctx, id, true, r.Catalog.SetSalePaused))
}

func (r mutationResolver) ResumeSale(ctx context.Context, id string) (*model.SalePayload, error) {
	return r.salePayload(byIDWith(ctx, id, false, r.Catalog.SetSalePaused))
}

func (r *resolver) goodsPayload(goods *ent.Goods, err error) (*model.GoodsPayload, error) {
	userErrors, err := refusals(err)
	return &model.GoodsPayload{Goods: r.toGoods(goods), UserErrors: userErrors}, err
}

func (r *resolver) salePayload(sale *ent.Sale, err error) (*model.SalePayload, error) {
	userErrors, err := refusals(err)
	return &model.SalePayload{Sale: r.toSale(sale), UserErrors: userErrors}, err
}
