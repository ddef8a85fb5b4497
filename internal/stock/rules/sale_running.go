package rules

import (
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/ent/saleevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

// SetStock sets the total units of a variant in a sale. Once the sale is approved, the difference comes from or goes to the goods.
func SetStock(variant uuid.UUID, stock int, actor access.Actor) SaleChange {
	return SaleChange{NeedsGoods, func(c *Change) error {
		s, before := c.Sale, TermsOf(c.Sale)
		if s.Review != sale.ReviewPending {
			if err := c.requireUnended(); err != nil {
				return err
			}
		}
		if err := CheckVariant(s, "variantId", variant); err != nil {
			return err
		}
		units := UnitsOf(s, variant)
		more := stock - units.Stock
		switch held := units.Stock - units.Remaining; {
		case more == 0:
			return ErrUnchanged
		case stock < held:
			return fault.Invalid("stock", "BELOW_HELD", "must be at least {held}, the units that orders hold", held)
		case s.Stock+more > MaxStock:
			return fault.Invalid("stock", "TOO_LARGE", "must leave the sale with at most {max} units in all", MaxStock)
		}
		if c.addUnits(variant, column.Units{Stock: more, Remaining: more}); s.Active {
			if err := c.takeFromGoods(variant, more); err != nil {
				return err
			}
		}
		return c.addTermsEvent(saleevent.KindStockChanged, actor, before)
	}}
}

// IsPaused reports whether a sale admits nobody for now, by its merchant's wish or because the merchant is suspended.
func IsPaused(s *ent.Sale) bool { return s.Paused || s.MerchantSuspended }

// SetPaused stops or resumes admitting purchases. Those already queued are still recorded.
func SetPaused(paused bool, actor access.Actor) SaleChange {
	return SaleChange{Apply: func(c *Change) error {
		if err := c.requireUnended(); err != nil {
			return err
		}
		if c.Sale.Paused == paused {
			return ErrUnchanged
		}
		kind := saleevent.KindResumed
		if c.Sale.Paused = paused; paused {
			kind = saleevent.KindPaused
		}
		c.addSaleEvent(kind, actor, Note{})
		return nil
	}}
}

// Bar returns those of some buyers whom the sale must now bar for good, which are all that it does not bar yet.
func (c *Change) Bar(buyers []uuid.UUID, barred map[uuid.UUID]bool, reason string, actor access.Actor) (added []uuid.UUID, err error) {
	if err := requireApproved(c.Sale); err != nil {
		return nil, err
	}
	for _, buyer := range buyers {
		if !barred[buyer] {
			barred[buyer], added = true, append(added, buyer)
		}
	}
	if len(added) == 0 {
		return nil, ErrUnchanged
	}
	if c.Sale.Admission == sale.AdmissionLine || c.Sale.PassUntil != nil {
		if err := c.RequireFormat(); err != nil {
			return nil, err
		}
	}
	c.Sale.Barred += len(added)
	c.addSaleEvent(saleevent.KindDisqualified, actor, worded("{barred} barred: {reason}", len(added), reason))
	return added, nil
}

// Settle gives the unsold units of an ended sale back to the goods. Purchases
// still in its queue are refused as ENDED from then on.
func Settle() SaleChange {
	return SaleChange{NeedsGoods, func(c *Change) error {
		s := c.Sale
		if !s.Active || c.Now.Before(s.EndsAt) {
			return ErrUnchanged
		}
		unsold := s.Remaining
		s.Active, s.FreedVersion, s.Waiting = false, s.Version, 0
		for _, variant := range VariantsOf(s) {
			c.addUnits(variant.ID, column.Units{Remaining: -variant.Remaining})
			if err := c.free(variant.ID, variant.Remaining); err != nil {
				return err
			}
		}
		c.addSaleEvent(saleevent.KindSettled, Server, worded("{unsold} unsold", unsold))
		return nil
	}}
}

func (c *Change) requireUnended() error {
	if err := requireApproved(c.Sale); err != nil {
		return err
	}
	if !c.Sale.Active || !c.Now.Before(c.Sale.EndsAt) {
		return fault.Because(fault.InvalidState, "SALE_ENDED", "The sale has ended.")
	}
	return nil
}
