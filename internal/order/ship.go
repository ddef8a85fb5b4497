package order

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/orderevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// Limits in characters.
const (
	maxRecipient = 100
	maxAddress   = 500
	maxCarrier   = 100
	maxTracking  = 100
)

// SetAddress says where an order goes.
func (s *Service) SetAddress(ctx context.Context, caller access.Caller, id uuid.UUID, to rules.Address) (*ent.Order, error) {
	o, err := s.Get(ctx, caller, id, "id")
	var errs [3]error
	to.Recipient, errs[0] = text.Line("recipient", to.Recipient, maxRecipient)
	to.Phone, _, errs[1] = text.Phone(to.Phone, s.region)
	to.Address, errs[2] = text.Paragraphs("address", to.Address, maxAddress)
	if err := cmp.Or(err, fault.All(errs[:]...)); err != nil {
		return nil, err
	}
	return s.change(ctx, o, rules.SetAddress(to, caller.Actor()))
}

// Ship records that the merchant has sent an order.
func (s *Service) Ship(ctx context.Context, caller access.Caller, id uuid.UUID, shipment rules.Shipment) (*ent.Order, error) {
	o, err := s.getAsMerchant(ctx, caller, id)
	if err := cmp.Or(err, cleanShipment(&shipment, "trackingNumber")); err != nil {
		return nil, err
	}
	if err := s.requireMarkedAddress(ctx, o, shipment); err != nil {
		return nil, err
	}
	return s.change(ctx, o, rules.Ship(shipment, caller.Actor()))
}

func cleanShipment(shipment *rules.Shipment, trackingField string) error {
	var errs [2]error
	shipment.Carrier, errs[0] = text.Line("carrier", shipment.Carrier, maxCarrier)
	shipment.TrackingNumber, errs[1] = text.Line(trackingField, text.Narrow(shipment.TrackingNumber), maxTracking)
	return fault.All(errs[:]...)
}

// requireMarkedAddress is for a shipment without a version. Release 2 does not mark a changed address, and the end of the upgrade does.
func (s *Service) requireMarkedAddress(ctx context.Context, o *ent.Order, shipment rules.Shipment) error {
	if shipment.Seen != nil || o.ShippedAt != nil || !s.db.HasOlderInstances() {
		return nil
	}
	addresses, err := s.db.OrderEvent.Query().Where(orderevent.OrderID(o.ID), orderevent.KindEQ(orderevent.KindAddressChanged)).Count(ctx)
	if err == nil && addresses > 1 {
		return s.db.RequireFormat()
	}
	return err
}

// ConfirmReceipt records that the buyer has an order.
func (s *Service) ConfirmReceipt(ctx context.Context, caller access.Caller, id uuid.UUID) (*ent.Order, error) {
	o, err := s.getAsBuyer(ctx, caller, id, "id")
	if err != nil {
		return nil, err
	}
	return s.change(ctx, o, rules.Complete(caller.Actor()))
}
