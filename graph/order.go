package graph

import (
	"cmp"
	"context"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/graph/model"
	"seckill/internal/money"
	"seckill/internal/order"
	"seckill/internal/page"
)

func (r queryResolver) Order(ctx context.Context, id string) (*model.Order, error) {
	found, err := byIDWith(ctx, r.resolver, id, "id", r.Orders.Get)
	return toOrder(found), nullIfMissing(err)
}

func (r queryResolver) MyOrders(ctx context.Context, first int32, after *string, status []model.OrderStatus, saleID *string) (*model.OrderConnection, error) {
	caller, err := r.caller(ctx)
	request, pageErr := page.Parse(int(first), after)
	sale, idErr := parseOptionalID("saleId", saleID)
	if err := cmp.Or(err, pageErr, idErr); err != nil {
		return nil, err
	}
	return orderConnection(r.Orders.OfBuyer(ctx, caller, request, order.Filter{Statuses: convertEnums[entorder.Status](status), Sale: sale}))
}

func (r saleResolver) Orders(ctx context.Context, sale *model.Sale, first int32, after *string, status []model.OrderStatus) (*model.OrderConnection, error) {
	caller, err := r.caller(ctx)
	request, pageErr := page.Parse(int(first), after)
	if err := cmp.Or(err, pageErr); err != nil {
		return nil, err
	}
	return orderConnection(r.Services.Orders.OfSale(ctx, caller, sale.Row.ID, request, convertEnums[entorder.Status](status)))
}

func (r mutationResolver) CancelOrder(ctx context.Context, id string) (*model.OrderPayload, error) {
	return orderPayload(byID(ctx, r.resolver, id, r.Orders.Cancel))
}

func (r subscriptionResolver) OrderStatus(ctx context.Context, orderID string) (<-chan *model.Order, error) {
	id, err := parseID("orderId", orderID)
	if err != nil {
		return nil, err
	}
	changes, err := r.Orders.Follow(ctx, r.who(ctx), id)
	if err != nil {
		return nil, err
	}
	return relay(ctx, changes, toOrder), nil
}

func (r orderResolver) Sale(ctx context.Context, o *model.Order) (*model.Sale, error) {
	sale, err := r.Catalog.Sale(ctx, o.Row.SaleID)
	return toSale(sale), err
}

func (r orderResolver) Buyer(ctx context.Context, o *model.Order) (*model.Buyer, error) {
	buyer, err := r.Accounts.User(ctx, o.Row.BuyerID)
	if buyer == nil {
		return nil, err
	}
	return &model.Buyer{ID: buyer.ID.String(), Nickname: buyer.Nickname}, nil
}

func orderPayload(o *ent.Order, err error) (*model.OrderPayload, error) {
	userErrors, err := refusals(err)
	return &model.OrderPayload{Order: toOrder(o), UserErrors: userErrors}, err
}

func orderConnection(orders page.Page[*ent.Order], err error) (*model.OrderConnection, error) {
	return &model.OrderConnection{Nodes: convertAll(orders.Rows, toOrder), PageInfo: toPageInfo(orders)}, err
}

func toOrder(o *ent.Order) *model.Order {
	if o == nil {
		return nil
	}
	price := money.Money{Minor: o.UnitPrice, Currency: o.Currency}
	return &model.Order{
		Row: o, ID: o.ID.String(), Status: model.OrderStatus(o.Status), GoodsName: o.GoodsName,
		UnitPrice: &price, Quantity: int32(o.Quantity), Total: new(price.Times(o.Quantity)),
		Channel: model.Channel(o.Channel), CreatedAt: o.CreatedAt, PayBy: o.PayBy, PaidAt: o.PaidAt, Version: int32(o.Version),
	}
}
