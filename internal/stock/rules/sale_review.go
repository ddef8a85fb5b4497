package rules

import (
	"cmp"
	"slices"
	"strings"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/ent/saleevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
)

// Review is what an approval goes by, besides the sale and its goods.
type Review struct {
	// Edited says that the sale or its goods have changed since it was submitted.
	Edited bool
	// HasPassSecret is true if the merchant has one.
	HasPassSecret bool
	// Seed is fresh randomness, which a line keeps for its draw.
	Seed []byte
	// Chain returns that of the shop's beacon, which is zero if it has none.
	Chain func() (column.Chain, error)
}

// Approve publishes a sale and moves its units out of the goods. It must still have the
// version that was reviewed or, if none is given, be as it was submitted. Approving it again changes nothing.
// payable, unless it is nil, refuses a price that nobody could pay.
func Approve(reviewed *int, actor access.Actor, payable func(money.Money) error) SaleChange {
	return SaleChange{NeedsGoods | NeedsOtherSales | NeedsReview, func(c *Change) error {
		s := c.Sale
		switch current := s.Version - 1; {
		case s.Review == sale.ReviewApproved:
			return ErrUnchanged
		case s.Review != sale.ReviewPending:
			return fault.Because(fault.InvalidState, "SALE_REVIEW", "The sale is {review}; only a PENDING one can be approved.", s.Review)
		case reviewed != nil && int64(*reviewed) != current:
			return fault.Because(fault.InvalidState, "SALE_CHANGED", "The sale is at version {version}, not {read}. Review its terms again.", current, *reviewed).At("version")
		}
		if err := c.requireSoundTerms(); err != nil {
			return err
		}
		for _, variant := range VariantsOf(s) {
			if price := PriceOf(s, variant.ID); payable != nil && price.Minor > 0 {
				if err := payable(price); err != nil {
					return err
				}
			}
		}
		switch {
		case reviewed == nil && c.Review.Edited:
			return fault.Because(fault.InvalidState, "SALE_CHANGED", "The sale or its goods have changed since it was "+
				"submitted. Review them, and send the version that you read.").At("version")
		case s.PassUntil != nil && !c.Review.HasPassSecret:
			return fault.Because(fault.InvalidState, "NO_PASS_SECRET", "The sale needs passes, but its merchant has no secret to sign them with. Call rotatePassSecret first.")
		}
		if err := c.claimWindow(); err != nil {
			return err
		}
		s.Review, s.Active, s.FormerSku = sale.ReviewApproved, true, cmp.Or(c.Goods.Sku, new(""))
		if s.Admission == sale.AdmissionLine {
			if err := c.prepareDraw(); err != nil {
				return err
			}
		}
		for _, variant := range VariantsOf(s) {
			if err := c.takeFromGoods(variant.ID, variant.Stock); err != nil {
				return err
			}
		}
		c.addSaleEvent(saleevent.KindApproved, actor, Note{})
		return nil
	}}
}

// requireSoundTerms checks an application as it is stored. The clock, or an edit of the goods, can spoil it while it waits.
func (c *Change) requireSoundTerms() error {
	s := c.Sale
	switch overpriced := FindOverpriced(s, c.Goods); {
	case !c.Now.Before(s.EndsAt):
		return fault.Because(fault.InvalidState, "SALE_ENDED", "The sale's window has already ended.")
	case s.ClosesAtDraw && !c.Now.Before(s.StartsAt):
		return fault.Because(fault.InvalidState, "ENTRIES_ALREADY_CLOSED", "The sale closes its entries at its start, which has passed, so nobody could enter. Move the start.")
	case len(c.Goods.Variants) > 0 && len(s.Variants) == 0:
		return fault.Because(fault.InvalidState, "VARIANT_NEEDED", "The goods have variants now. The sale must say which it offers.")
	case slices.ContainsFunc(s.Variants, func(v column.SaleVariant) bool { return c.Goods.Variants.Find(v.ID) == nil }):
		return fault.Because(fault.InvalidState, "UNKNOWN_VARIANT", "The sale offers a variant that the goods no longer have. Change its variants.")
	case overpriced != nil:
		return fault.Because(fault.InvalidState, "ABOVE_REGULAR_PRICE", "The sale's price is {price}, but the regular price is now {regular}. One of them must change.",
			overpriced.Price, overpriced.Regular)
	default:
		return TermsOf(s).CheckPasses()
	}
}

// Reject turns an application down. Rejecting it again changes nothing.
func Reject(reason string, actor access.Actor) SaleChange {
	return closeReview(sale.ReviewRejected, &reason, actor)
}

// Withdraw takes an application out of review. Withdrawing it again changes nothing.
func Withdraw(actor access.Actor) SaleChange { return closeReview(sale.ReviewWithdrawn, nil, actor) }

func closeReview(to sale.Review, note *string, actor access.Actor) SaleChange {
	return SaleChange{Apply: func(c *Change) error {
		if c.Sale.Review == to {
			return ErrUnchanged
		}
		if c.Sale.Review != sale.ReviewPending {
			return fault.Because(fault.InvalidState, "SALE_REVIEW", "The sale is {review}; only a PENDING one can be {wanted}.", c.Sale.Review, strings.ToLower(string(to)))
		}
		c.Sale.Review, c.Sale.ReviewNote = to, note
		c.addSaleEvent(saleevent.Kind(to), actor, Note{Text: note})
		return nil
	}}
}

// Resubmit puts a rejected or withdrawn application up for review again.
func Resubmit(actor access.Actor) SaleChange {
	return SaleChange{NeedsGoods, func(c *Change) error {
		if c.Sale.Review == sale.ReviewPending {
			return ErrUnchanged
		}
		if c.Sale.Review == sale.ReviewApproved {
			return fault.Because(fault.InvalidState, "ALREADY_APPROVED", "The sale is APPROVED already.")
		}
		if err := c.requireSoundTerms(); err != nil {
			return err
		}
		c.Sale.Review, c.Sale.ReviewNote = sale.ReviewPending, nil
		c.addSaleEvent(saleevent.KindResubmitted, actor, Note{})
		return nil
	}}
}

func requireApproved(s *ent.Sale) error {
	if s.Review != sale.ReviewApproved {
		return fault.Because(fault.InvalidState, "SALE_REVIEW", "The sale is {review}, not APPROVED.", s.Review)
	}
	return nil
}
