package ledger

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/user"
	"seckill/internal/fault"
)

// Address is where an order goes.
type Address struct{ Recipient, Phone, Address string }

// SetAddress changes the address of an order that may still be shipped.
func (l *Ledger) SetAddress(ctx context.Context, known *ent.Order, to Address, actor uuid.UUID) (*ent.Order, error) {
	return l.changeOrder(ctx, known, saleAlone, func(e *entry, o *ent.Order) error {
		if o.Address != nil && to == (Address{*o.Recipient, *o.RecipientPhone, *o.Address}) {
			return errUnchanged
		}
		if o.Status != order.StatusUnpaid && o.Status != order.StatusPaid {
			return fault.New(fault.InvalidState, "The order is %s, so its address can no longer change.", o.Status)
		}
		// An erasure needs every order closed, so an open one that meets it was made afterwards, from the queue.
		if erased, err := e.tx.User.Query().Where(user.ID(o.BuyerID), user.Erased(true)).Exist(ctx); err != nil {
			return err
		} else if erased {
			return fault.New(fault.InvalidState, "The buyer's account has been deleted.")
		}
		o.Recipient, o.RecipientPhone, o.Address = &to.Recipient, &to.Phone, &to.Address
		e.remember(o, orderevent.KindAddressChanged, actor, nil)
		return e.tx.Order.Update().Where(order.ID(o.ID)).SetRecipient(to.Recipient).SetRecipientPhone(to.Phone).SetAddress(to.Address).Exec(ctx)
	})
}

// Ship marks a paid order as on its way, or corrects the details of one that is.
func (l *Ledger) Ship(ctx context.Context, known *ent.Order, carrier, trackingNumber string, actor uuid.UUID) (*ent.Order, error) {
	return l.changeOrder(ctx, known, saleAlone, func(e *entry, o *ent.Order) error {
		if o.ShippedAt != nil && *o.Carrier == carrier && *o.TrackingNumber == trackingNumber {
			return errUnchanged
		}
		o.Carrier, o.TrackingNumber = &carrier, &trackingNumber
		note := new(carrier + " " + trackingNumber)
		switch {
		case o.Status == order.StatusShipped:
			e.remember(o, orderevent.KindTrackingChanged, actor, note)
			return nil
		case o.Status == order.StatusPaid && o.Address == nil:
			return fault.New(fault.InvalidState, "The order has no address yet.")
		default:
			o.ShippedAt = &e.now
			return e.move(o, order.StatusShipped, actor, note)
		}
	})
}

// Complete records that a shipped order has arrived.
func (l *Ledger) Complete(ctx context.Context, known *ent.Order, actor uuid.UUID) (*ent.Order, error) {
	return l.changeOrder(ctx, known, saleAlone, func(e *entry, o *ent.Order) error {
		if o.Status == order.StatusCompleted {
			return errUnchanged
		}
		return e.move(o, order.StatusCompleted, actor, nil)
	})
}
