package graph

import (
	"context"

	"seckill/graph/model"
	"seckill/internal/ledger"
)

func (r mutationResolver) SetOrderAddress(ctx context.Context, id string, input model.AddressInput) (*model.OrderPayload, error) {
	return orderPayload(byIDWith(ctx, r.resolver, id, ledger.Address(input), r.Orders.SetAddress))
}

func (r mutationResolver) ShipOrder(ctx context.Context, id, carrier, trackingNumber string) (*model.OrderPayload, error) {
	caller, orderID, err := r.callerAndID(ctx, "id", id)
	if err != nil {
		return orderPayload(nil, err)
	}
	return orderPayload(r.Orders.Ship(ctx, caller, orderID, carrier, trackingNumber))
}

func (r mutationResolver) ConfirmReceipt(ctx context.Context, id string) (*model.OrderPayload, error) {
	return orderPayload(byID(ctx, r.resolver, id, r.Orders.ConfirmReceipt))
}
