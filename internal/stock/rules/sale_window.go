package rules

import (
	"time"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/ent/saleevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

// rescheduleNotice is the time in which every instance learns of a new window.
// With less, one of them could open the sale at its old start.
const rescheduleNotice = 2 * time.Second

// Reschedule gives another window to an approved sale or, once it has started, another end.
// The gate's life follows with the sync that the new version causes.
func Reschedule(startsAt, endsAt time.Time, actor access.Actor) SaleChange {
	return SaleChange{NeedsGoods | NeedsOtherSales, func(c *Change) error {
		if err := c.requireUnended(); err != nil {
			return err
		}
		s, before := c.Sale, TermsOf(c.Sale)
		if s.StartsAt.Equal(startsAt) && s.EndsAt.Equal(endsAt) {
			return ErrUnchanged
		}
		if !startsAt.Equal(s.StartsAt) && (s.StartsAt.Sub(c.Now) < rescheduleNotice || IsListClosed(s)) {
			return fault.Because(fault.InvalidState, "SALE_STARTED", "The sale has started, or is about to. "+
				"Only its end can still move: send startsAt as it is.").At("startsAt")
		}
		moved := before
		moved.Move(startsAt, endsAt)
		if err := c.requireEarlyAccess(before, moved); err != nil {
			return err
		}
		s.StartsAt, s.EndsAt, s.PassUntil = moved.StartsAt, moved.EndsAt, moved.PassUntil
		if !s.StartsAt.Equal(before.StartsAt) {
			if err := announceRound(s); err != nil {
				return err
			}
		}
		if err := c.claimWindow(); err != nil {
			return err
		}
		return c.addTermsEvent(saleevent.KindRescheduled, actor, before)
	}}
}

// End closes a sale's window now, and leaves the rest to Settle, as at any end.
// A sale that had not started is left with an empty window. Ending it again changes nothing.
func End(actor access.Actor) SaleChange {
	return SaleChange{NeedsGoods | NeedsOtherSales, func(c *Change) error {
		s, before := c.Sale, TermsOf(c.Sale)
		if s.Review == sale.ReviewApproved && !c.Now.Before(s.EndsAt) {
			return ErrUnchanged
		}
		if err := c.requireUnended(); err != nil {
			return err
		}
		if s.EndsAt = c.Now; s.StartsAt.After(c.Now) {
			s.StartsAt = c.Now
		}
		c.noteLastSale()
		return c.addTermsEvent(saleevent.KindEndedEarly, actor, before)
	}}
}

// claimWindow refuses a window that overlaps another sale of the same goods, and names the first such.
func (c *Change) claimWindow() error {
	var first *ent.Sale
	for _, other := range c.OtherSales {
		overlaps := other.EndsAt.After(c.Sale.StartsAt) && other.StartsAt.Before(c.Sale.EndsAt) && other.StartsAt.Before(other.EndsAt)
		if overlaps && (first == nil || other.StartsAt.Before(first.StartsAt)) {
			first = other
		}
	}
	if first != nil {
		return fault.Because(fault.InvalidState, "OVERLAP", "The window overlaps another sale of these goods, from {from} to {until}.",
			stamp(first.StartsAt), stamp(first.EndsAt))
	}
	c.noteLastSale()
	return nil
}

// noteLastSale points the goods at their approved sale that ends last.
func (c *Change) noteLastSale() {
	last := c.Sale
	for _, other := range c.OtherSales {
		if other.EndsAt.After(last.EndsAt) {
			last = other
		}
	}
	c.Goods.LastSaleID = new(last.ID)
}
