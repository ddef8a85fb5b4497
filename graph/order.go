package graph

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/graph/transport"
	"seckill/internal/platform/money"
	"seckill/internal/platform/page"
)

func (r queryResolver) Order(ctx context.Context, id string) (*model.Order, error) {
	found, err := byIDWith(ctx, id, "id", r.Orders.Get)
	return toOrder(found), nullIfMissing(err)
}

func (r queryResolver) MyOrders(ctx context.Context, first int32, after *string, status []model.OrderStatus, saleID *string) (*model.OrderConnection, error) {
	request, err := page.Parse(int(first), after)
	sale, idErr := parseOptionalID("saleId", saleID)
	if err := cmp.Or(err, idErr); err != nil {
		return nil, err
	}
	return orderConnection(r.Orders.OfBuyer(ctx, callerOf(ctx), request, convertEnums[entorder.Status](status), sale))
}

func (r saleResolver) Orders(ctx context.Context, sale *model.Sale, first int32, after *string, status []model.OrderStatus) (*model.OrderConnection, error) {
	request, err := page.Parse(int(first), after)
	if err != nil {
		return nil, err
	}
	return orderConnection(r.Services.Orders.OfSale(ctx, callerOf(ctx), sale.Row.ID, request, convertEnums[entorder.Status](status)))
}

func (r mutationResolver) CancelOrder(ctx context.Context, id string) (*model.OrderPayload, error) {
	return orderPayload(byID(ctx, id, r.Orders.Cancel))
}

func (r subscriptionResolver) OrderStatus(ctx context.Context, orderID string) (<-chan *model.Order, error) {
	id, err := parseID("orderId", orderID)
	if err != nil {
		return nil, err
	}
	changes, err := r.Orders.Follow(ctx, r.who(ctx), id)
	return transport.Relay(ctx, changes, toOrder, nil), err
}

func (r orderResolver) Sale(ctx context.Context, o *model.Order) (*model.Sale, error) {
	sale, err := r.Catalog.Sale(ctx, o.Row.SaleID)
	return r.toSale(sale), err
}

func (r orderResolver) Buyer(ctx context.Context, o *model.Order) (*model.Buyer, error) {
	sale, err := r.Catalog.Sale(ctx, o.Row.SaleID)
	if sale == nil {
		return nil, err
	}
	return r.person(ctx, o.Row.BuyerID, sale.MerchantID)
}

func (r orderResolver) History(ctx context.Context, o *model.Order) ([]*model.OrderEvent, error) {
	history, err := r.Orders.History(ctx, o.Row)
	return convertAll(history, toOrderEvent), err
}

type orderEventResolver struct{ *resolver }

func (r *resolver) OrderEvent() generated.OrderEventResolver { return orderEventResolver{r} }

func (r orderEventResolver) Actor(ctx context.Context, event *model.OrderEvent) (*model.Buyer, error) {
	if event.Row.ActorID == nil {
		return nil, nil
	}
	return r.person(ctx, *event.Row.ActorID, event.Row.MerchantID)
}

// person shows someone who has to do with a sale of merchant's. Their id at the provider is only for those who manage that sale.
func (r *resolver) person(ctx context.Context, id, merchant uuid.UUID) (*model.Buyer, error) {
	buyer, err := r.Accounts.User(ctx, id)
	if buyer == nil {
		return nil, err
	}
	shown := &model.Buyer{ID: buyer.ID.String(), Nickname: buyer.Nickname}
	if buyer.ExternalID == nil {
		return shown, nil
	}
	caller, err := r.Guard.Authorize(ctx)
	if caller.Manages(merchant) {
		shown.ExternalID = buyer.ExternalID
	}
	return shown, err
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
	shown := &model.Order{
		Row: o, ID: o.ID.String(), Status: model.OrderStatus(o.Status), GoodsName: o.GoodsName,
		UnitPrice: &price, Quantity: int32(o.Quantity), Total: new(price.Times(o.Quantity)),
		Channel: model.Channel(o.Channel), CreatedAt: o.CreatedAt, PayBy: o.PayBy, PaidAt: o.PaidAt, Version: int32(o.Version),
		VariantName: o.VariantName, VariantSku: o.VariantSku, Refunded: &money.Money{Minor: o.Refunded, Currency: o.Currency},
	}
	if o.Address != nil {
		shown.Address = &model.Address{Recipient: *o.Recipient, Phone: *o.RecipientPhone, Address: *o.Address}
	}
	if o.ShippedAt != nil {
		shown.Shipment = &model.Shipment{Carrier: *o.Carrier, TrackingNumber: *o.TrackingNumber, ShippedAt: *o.ShippedAt}
	}
	return shown
}

func toOrderEvent(event *ent.OrderEvent) *model.OrderEvent {
	return &model.OrderEvent{
		Row: event, ID: event.ID.String(), Kind: model.OrderEventKind(event.Kind),
		Status: model.OrderStatus(event.Status), At: event.At, Note: event.Note, NoteValues: convertAll(event.NoteValues, toNamedValue),
	}
}
