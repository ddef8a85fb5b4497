package graph

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entsale "seckill/ent/sale"
	"seckill/graph/model"
	"seckill/graph/scalar"
	"seckill/graph/transport"
	"seckill/internal/catalog"
	"seckill/internal/guard/captcha"
	"seckill/internal/platform/money"
	"seckill/internal/platform/page"
	"seckill/internal/stock/rules"
)

func (r queryResolver) ServerTime(context.Context) (*time.Time, error) {
	return new(r.Catalog.Now()), nil
}

func (r queryResolver) Goods(ctx context.Context, first int32, after, search *string) (*model.GoodsConnection, error) {
	request, err := page.Parse(int(first), after)
	if err != nil {
		return nil, err
	}
	return r.goodsConnection(r.Catalog.ListGoods(ctx, request, search))
}

func (r queryResolver) GoodsDetail(ctx context.Context, id string) (*model.Goods, error) {
	goodsID, err := parseID("id", id)
	if err != nil {
		return nil, err
	}
	goods, err := r.Catalog.VisibleGoods(ctx, r.who(ctx), goodsID)
	return r.toGoods(goods), err
}

func (r queryResolver) Sales(ctx context.Context, first int32, after *string, status []model.SaleStatus,
	startsFrom, startsBefore *time.Time, goodsID *string,
) (*model.SaleConnection, error) {
	request, err := page.Parse(int(first), after)
	goods, goodsErr := parseOptionalID("goodsId", goodsID)
	if err := cmp.Or(err, goodsErr); err != nil {
		return nil, err
	}
	return r.saleConnection(r.Catalog.ListSales(ctx, request, catalog.PublicFilter{
		Statuses: convertEnums[catalog.Status](status), StartsFrom: startsFrom, StartsBefore: startsBefore, Goods: goods,
	}))
}

func (r queryResolver) Sale(ctx context.Context, id string) (*model.Sale, error) {
	saleID, err := parseID("id", id)
	if err != nil {
		return nil, err
	}
	sale, err := r.Catalog.VisibleSale(ctx, r.who(ctx), saleID)
	return r.toSale(sale), err
}

func (r subscriptionResolver) SaleStatus(ctx context.Context, saleID string) (<-chan *model.Sale, error) {
	id, err := parseID("saleId", saleID)
	if err != nil {
		return nil, err
	}
	showings, err := r.Catalog.FollowSale(ctx, r.who(ctx), id)
	return transport.Relay(ctx, showings, func(s catalog.Showing) *model.Sale { return toSaleAt(s.Sale, s.At) }, nameOfShowing), err
}

// nameOfShowing has all that toSaleAt makes of a sale and the clock. Whoever follows an application had to say who they are.
func nameOfShowing(s catalog.Showing) any {
	type name struct {
		revision      uuid.UUID
		version       int64
		status        catalog.Status
		remainSeconds int32
	}
	if s.Sale.Review != entsale.ReviewApproved {
		return nil
	}
	return name{s.Sale.Revision, s.Sale.Version, catalog.StatusAt(s.Sale, s.At), scalar.RoundUp(catalog.Countdown(s.Sale, s.At), time.Second)}
}

func (r goodsResolver) Sale(ctx context.Context, goods *model.Goods) (*model.Sale, error) {
	sale, err := r.Catalog.SaleOf(ctx, goods.Row)
	return r.toSale(sale), err
}

func (r saleResolver) Goods(ctx context.Context, sale *model.Sale) (*model.Goods, error) {
	goods, err := r.Catalog.GoodsOf(ctx, sale.Row)
	return r.toGoods(goods), err
}

func (r *resolver) goodsConnection(goods page.Page[*ent.Goods], err error) (*model.GoodsConnection, error) {
	return &model.GoodsConnection{Nodes: convertAll(goods.Rows, r.toGoods), PageInfo: toPageInfo(goods)}, err
}

func (r *resolver) saleConnection(sales page.Page[*ent.Sale], err error) (*model.SaleConnection, error) {
	return &model.SaleConnection{Nodes: convertAll(sales.Rows, r.toSale), PageInfo: toPageInfo(sales)}, err
}

func (r *resolver) toGoods(goods *ent.Goods) *model.Goods {
	if goods == nil {
		return nil
	}
	return &model.Goods{
		Row: goods, ID: goods.ID.String(), Sku: goods.Sku, Name: goods.Name, Title: goods.Title,
		Detail: goods.Detail, ImageURL: goods.ImageURL,
		Price:        &money.Money{Minor: goods.Price, Currency: goods.Currency},
		CurrentPrice: new(r.Catalog.CurrentPrice(goods)),
	}
}

func (r *resolver) toSale(sale *ent.Sale) *model.Sale { return toSaleAt(sale, r.Catalog.Now()) }

func toSaleAt(sale *ent.Sale, now time.Time) *model.Sale {
	if sale == nil {
		return nil
	}
	lowest, highest := rules.PriceRange(sale)
	shown := &model.Sale{
		LowestPrice: &lowest, HighestPrice: &highest,
		Row: sale, ID: sale.ID.String(), Price: &money.Money{Minor: sale.Price, Currency: sale.Currency},
		Status: model.SaleStatus(catalog.StatusAt(sale, now)), Paused: rules.IsPaused(sale), StartsAt: sale.StartsAt, EndsAt: sale.EndsAt,
		RemainSeconds: scalar.RoundUp(catalog.Countdown(sale, now), time.Second),
		Stock:         int32(sale.Stock), Remaining: int32(sale.Remaining), Unpaid: int32(sale.Unpaid),
		Sold: int32(sale.Stock - sale.Remaining - sale.Returned), SoldOutAt: sale.SoldOutAt,
		PayWithinSeconds: int32(sale.PayWithinSeconds), Version: int32(sale.Version),
		Review: model.ReviewStatus(sale.Review), ReviewNote: sale.ReviewNote,
		CaptchaKinds: toCaptchaKinds(captcha.Kinds(sale.CaptchaKinds)),
		Admission:    model.Admission(sale.Admission), Waiting: int32(sale.Waiting), Draw: toDraw(sale), ClosesAtDraw: sale.ClosesAtDraw,
		PassUntil: sale.PassUntil, MembersOnly: rules.IsMembersOnly(sale),
	}
	if sale.PerBuyerLimit > 0 {
		shown.PerBuyerLimit = new(int32(sale.PerBuyerLimit))
	}
	return shown
}
