package rules

import (
	"slices"

	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
)

const (
	// Manual is the provider of money that seckill did not take, and so cannot send back.
	Manual = "MANUAL"
	// maxNotTaken bounds the references that one order's history notes as not taken.
	maxNotTaken = 20
)

// MarkPaid pays an order with money that was taken elsewhere. With revive, an order that has expired takes it
// if it can have its units again. Money that the order cannot take is refused, and noted in its history.
func MarkPaid(reference string, amount money.Money, revive bool, actor access.Actor) OrderChange {
	needs := NeedsNotTaken
	if revive {
		needs |= NeedsStanding
	}
	return OrderChange{needs, func(c *Change, o *Order) error {
		if total := Total(o.Order); amount != total {
			return fault.Invalid("amount", "WRONG_AMOUNT", "must be the order's total, {total}", total)
		}
		if paid := o.AcceptedPayment(); paid != nil && paid.Provider == Manual && paid.Reference == reference {
			return ErrUnchanged
		}
		refusal := RequireUnpaid(o.Order)
		if revive && o.Status == order.StatusExpired {
			refusal = c.mayRevive(o)
		}
		switch {
		case refusal == nil:
			p := c.addPayment(o, Manual, 0)
			p.Reference = reference
			c.accept(o, p)
			return c.move(o, order.StatusPaid, actor, Note{Text: &reference})
		case amount.Minor == 0 && !revive, slices.Contains(o.NotTaken, reference), len(o.NotTaken) >= maxNotTaken:
			return refusal
		default:
			o.NotTaken = append(slices.Clip(o.NotTaken), reference)
			c.addOrderEvent(o.Order, orderevent.KindPaymentNotTaken, actor, Note{Text: &reference}).Reference = &reference
			return noted{refusal}
		}
	}}
}

// mayRevive says why an expired order cannot have its units again, if it cannot.
func (c *Change) mayRevive(o *Order) error {
	buyer := c.Buyers.of(o.BuyerID, o.Person)
	var cause, obstacle string
	switch code := MayTake(c.Sale, buyer, o.VariantID, o.Quantity); {
	case code == fault.Ended:
		cause, obstacle = "SETTLED", "the sale is settled"
	case code == fault.AccountSuspended:
		cause, obstacle = "BUYER_SUSPENDED", "its buyer's account is suspended or deleted"
	case code == fault.Disqualified:
		cause, obstacle = "BUYER_BARRED", "its buyer is disqualified"
	case Shortage(c.Sale, o.VariantID, o.Quantity) != "":
		cause, obstacle = "UNITS_TAKEN", "they are not free"
	case code != "" && c.Sale.PerBuyerLimit > 0 && buyer.Held+o.Quantity > c.Sale.PerBuyerLimit:
		cause, obstacle = "OVER_LIMIT", "its buyer would hold more than the limit"
	case code != "":
		cause, obstacle = "OTHER_TURN", "its buyer has had another turn"
	case o.WaitedFor:
		cause, obstacle = "WAITED_FOR", "someone in the line is waiting for them"
	default:
		return nil
	}
	refusal := fault.Because(fault.OrderReleased, "CANNOT_REVIVE", "The order is EXPIRED, and cannot have its units again: {obstacle}.", obstacle)
	refusal.Values = append(refusal.Values, fault.Value{Name: "cause", Value: cause})
	return refusal
}
