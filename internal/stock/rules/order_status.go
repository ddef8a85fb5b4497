package rules

import (
	"slices"
	"time"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

// MaxExtension is how far a deadline may be moved beyond the one that an order started with.
const MaxExtension = 24 * time.Hour

// transitions are all the changes of status that an order can make.
var transitions = map[order.Status][]order.Status{
	order.StatusUnpaid:    {order.StatusPaid, order.StatusCancelled, order.StatusExpired, order.StatusHeld, order.StatusRefunded},
	order.StatusExpired:   {order.StatusPaid},
	order.StatusPaid:      {order.StatusShipped, order.StatusRefunded, order.StatusHeld},
	order.StatusHeld:      {order.StatusPaid, order.StatusRefunded},
	order.StatusShipped:   {order.StatusCompleted, order.StatusRefunded},
	order.StatusCompleted: {order.StatusRefunded},
}

// move changes an order's status, with all that this means for stock and for a payment that is still open.
// A released order takes its units again, so mayRevive comes first.
func (c *Change) move(o *Order, to order.Status, actor access.Actor, note Note) error {
	if !slices.Contains(transitions[o.Status], to) {
		return cannotBecome(o.Order, to)
	}
	if o.Released {
		c.addUnits(o.VariantID, column.Units{Remaining: -o.Quantity})
	} else if o.Status == order.StatusUnpaid {
		c.addUnits(o.VariantID, column.Units{Unpaid: -o.Quantity})
	}
	kind := orderevent.Kind(to)
	if o.Status == order.StatusHeld && to == order.StatusPaid {
		kind = orderevent.KindFreed
	}
	o.Status = to
	c.addOrderEvent(o.Order, kind, actor, note)
	if open := o.OpenPayment(); open != nil {
		o.edit(open).DueAt = &c.Now
	}

	o.Released = to == order.StatusCancelled || to == order.StatusExpired || (to == order.StatusRefunded && o.ShippedAt == nil)
	if o.Released {
		return c.free(o.VariantID, o.Quantity)
	}
	return nil
}

func cannotBecome(o *ent.Order, to order.Status) error {
	return fault.Because(fault.InvalidState, "ORDER_STATUS", "The order is {status}, and so cannot become {wanted}.", o.Status, to)
}

// standsPaid reports whether an order has been paid, and not undone.
func standsPaid(o *ent.Order) bool {
	return slices.Contains([]order.Status{order.StatusPaid, order.StatusHeld, order.StatusShipped, order.StatusCompleted}, o.Status)
}

// Cancel gives up an order that is unpaid, and leaves any other as it is. So
// that money is not lost sight of, it leaves one with an open payment alone unless forced.
func Cancel(actor access.Actor, force bool) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		if o.Status != order.StatusUnpaid || (o.OpenPayment() != nil && !force) {
			return ErrUnchanged
		}
		return c.move(o, order.StatusCancelled, actor, Note{})
	}}
}

// Expire releases an unpaid order whose deadline has passed, once its
// provider has either closed its payment or been asked to for long enough.
func Expire() OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		open := o.OpenPayment()
		if o.Status != order.StatusUnpaid || c.Now.Before(o.PayBy) || (open != nil && open.UnansweredMs < ProviderPatience.Milliseconds()) {
			return ErrUnchanged
		}
		return c.move(o, order.StatusExpired, Server, Note{})
	}}
}

// Extend moves the deadline of an unpaid order.
func Extend(payBy time.Time, actor access.Actor) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		if err := RequireUnpaid(o.Order); err != nil {
			return err
		}
		switch latest := c.firstDeadline(o).Add(MaxExtension); {
		case payBy.Equal(o.PayBy):
			return ErrUnchanged
		case payBy.Before(o.PayBy), payBy.After(latest):
			return fault.Invalid("payBy", "TIME_OUT_OF_RANGE", "must be after {after} and no later than {latest}", stamp(o.PayBy), stamp(latest))
		}
		o.PayBy = payBy
		if open := o.OpenPayment(); open != nil && open.UnansweredMs > 0 {
			o.edit(open).UnansweredMs = 0
		}
		c.addOrderEvent(o.Order, orderevent.KindDeadlineExtended, actor, worded("until {until}", stamp(payBy)))
		return nil
	}}
}

func (c *Change) firstDeadline(o *Order) time.Time {
	return o.CreatedAt.Add(time.Duration(c.Sale.PayWithinSeconds) * time.Second)
}

// RequireUnpaid says why an order cannot be paid, if it cannot.
func RequireUnpaid(o *ent.Order) error {
	switch o.Status {
	case order.StatusUnpaid:
		return nil
	case order.StatusCancelled, order.StatusExpired:
		return fault.Because(fault.OrderReleased, "ORDER_STATUS", "The order is {status}, and its units have gone back.", o.Status)
	default:
		return fault.Because(fault.InvalidState, "ORDER_STATUS", "The order is {status}; it has been paid already.", o.Status)
	}
}
