package graph

import (
	"context"

	"seckill/graph/model"
	"seckill/internal/stock/rules"
)

func (r mutationResolver) SetOrderAddress(ctx context.Context, id string, input model.AddressInput) (*model.OrderPayload, error) {
	return orderPayload(byIDWith(ctx, id, rules.Address(input), r.Orders.SetAddress))
}

func (r mutationResolver) ShipOrder(ctx context.Context, id, carrier, trackingNumber string, version *int32) (*model.OrderPayload, error) {
	shipment := rules.Shipment{Carrier: carrier, TrackingNumber: trackingNumber, Seen: convertNumber[int](version)}
	return orderPayload(byIDWith(ctx, id, shipment, r.Orders.Ship))
}

func (r mutationResolver) ConfirmReceipt(ctx context.Context, id string) (*model.OrderPayload, error) {
	return orderPayload(byID(ctx, id, r.Orders.ConfirmReceipt))
}
