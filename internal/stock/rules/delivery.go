package rules

import (
	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

// Address is where an order goes.
type Address struct{ Recipient, Phone, Address string }

// SetAddress changes the address of an order that may still be shipped.
func SetAddress(to Address, actor access.Actor) OrderChange {
	return OrderChange{NeedsErasure, func(c *Change, o *Order) error {
		switch {
		case o.Address != nil && to == (Address{*o.Recipient, *o.RecipientPhone, *o.Address}):
			return ErrUnchanged
		case o.Status != order.StatusUnpaid && o.Status != order.StatusPaid && o.Status != order.StatusHeld:
			return fault.Because(fault.InvalidState, "ORDER_STATUS", "The order is {status}, so its address can no longer change.", o.Status)
		case o.BuyerErased:
			// Nothing would ever erase this address. Only an order that release 2 stored can be open after its buyer has gone.
			return fault.Because(fault.InvalidState, "BUYER_DELETED", "The buyer's account has been deleted.")
		}
		o.Readdressed = o.Readdressed || (o.Address != nil && o.Status != order.StatusUnpaid)
		o.Recipient, o.RecipientPhone, o.Address = &to.Recipient, &to.Phone, &to.Address
		c.addOrderEvent(o.Order, orderevent.KindAddressChanged, actor, Note{})
		return nil
	}}
}

// Shipment is how an order is sent.
type Shipment struct {
	Carrier, TrackingNumber string
	// Seen is the version of the order that the sender read, if they say.
	Seen *int
}

// Ship marks a paid order as on its way, or corrects the details of one that is.
// It refuses where the parcel may have been labelled from an older state of the order.
func Ship(shipment Shipment, actor access.Actor) OrderChange {
	carrier, trackingNumber := shipment.Carrier, shipment.TrackingNumber
	return OrderChange{apply: func(c *Change, o *Order) error {
		switch {
		case o.ShippedAt != nil && *o.Carrier == carrier && *o.TrackingNumber == trackingNumber:
			return ErrUnchanged
		case o.Status == order.StatusHeld:
			return fault.Because(fault.InvalidState, "ORDER_HELD", "The order is HELD, as its payment is disputed or was pretend. Do not ship it.")
		case shipment.Seen != nil && int64(*shipment.Seen) != o.Version:
			return fault.Because(fault.InvalidState, "ORDER_CHANGED", "The order is at version {version}, not {read}. Read it again, and check its address.", o.Version, *shipment.Seen).At("version")
		case shipment.Seen == nil && o.Status == order.StatusPaid && o.Readdressed:
			return fault.Because(fault.InvalidState, "ORDER_CHANGED", "The address has changed since the order was "+
				"ready to ship. Read it again, and send the version that you read.").At("version")
		}
		o.Carrier, o.TrackingNumber = &carrier, &trackingNumber
		note := new(carrier + " " + trackingNumber)
		switch {
		case o.Status == order.StatusShipped:
			c.addOrderEvent(o.Order, orderevent.KindTrackingChanged, actor, Note{Text: note})
			return nil
		case o.Status == order.StatusPaid && o.Address == nil:
			return fault.Because(fault.InvalidState, "NO_ADDRESS", "The order has no address yet.")
		default:
			o.ShippedAt = &c.Now
			return c.move(o, order.StatusShipped, actor, Note{Text: note})
		}
	}}
}

// MayShip returns what Ship would refuse, and leaves the order as it is.
func MayShip(o *ent.Order, shipment Shipment) error {
	return Ship(shipment, Server).apply(&Change{Sale: &ent.Sale{}}, &Order{Order: new(*o)})
}

// Complete records that a shipped order has arrived.
func Complete(actor access.Actor) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		if o.Status == order.StatusCompleted {
			return ErrUnchanged
		}
		return c.move(o, order.StatusCompleted, actor, Note{})
	}}
}

// Erase cancels an order of a buyer who is leaving if it is unpaid, and takes its address off it.
// An order that is paid stops the erasure, which then keeps none of its changes.
func Erase(actor access.Actor) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		if o.Status == order.StatusUnpaid {
			if err := c.move(o, order.StatusCancelled, actor, Note{}); err != nil {
				return err
			}
		}
		if o.Address != nil {
			o.Recipient, o.RecipientPhone, o.Address = nil, nil, nil
			c.addOrderEvent(o.Order, orderevent.KindAddressChanged, actor, worded("erased with the buyer's {erased}", "account"))
		}
		return nil
	}}
}
