package ledger

import (
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/fault"
)

// Approve publishes a sale and moves its units out of the goods. Approving it again changes nothing.
func (l *Ledger) Approve(ctx context.Context, saleID uuid.UUID) (*ent.Sale, error) {
	return l.change(ctx, saleID, saleAndGoods, func(e *entry) error {
		s := e.sale
		switch {
		case s.Review == sale.ReviewApproved:
			return errUnchanged
		case s.Review != sale.ReviewPending:
			return fault.New(fault.InvalidState, "The sale is %s; only a PENDING one can be approved.", s.Review)
		case !e.now.Before(s.EndsAt):
			return fault.New(fault.InvalidState, "The sale's window has already ended.")
		}
		if err := e.claimWindow(ctx); err != nil {
			return err
		}
		s.Review, s.Active = sale.ReviewApproved, true
		return e.takeFromGoods(s.Stock)
	})
}

// claimWindow refuses a window that overlaps another sale of the same goods, and notes which ends last.
func (e *entry) claimWindow(ctx context.Context) error {
	s := e.sale
	next, err := e.tx.Sale.Query().
		Where(sale.GoodsID(s.GoodsID), sale.IDNEQ(s.ID), sale.ReviewEQ(sale.ReviewApproved), sale.EndsAtGT(s.StartsAt)).
		Order(sale.ByStartsAt()).First(ctx)
	switch {
	case ent.IsNotFound(err):
		e.goods.LastSaleID = &s.ID
		return nil
	case err != nil:
		return err
	case next.StartsAt.Before(s.EndsAt):
		return fault.New(fault.InvalidState, "The window overlaps another sale of these goods, from %s to %s.",
			next.StartsAt.UTC().Format(time.RFC3339), next.EndsAt.UTC().Format(time.RFC3339))
	default:
		return nil
	}
}

// Reject turns an application down. Rejecting it again changes nothing.
func (l *Ledger) Reject(ctx context.Context, saleID uuid.UUID, reason string) (*ent.Sale, error) {
	return l.change(ctx, saleID, saleAlone, func(e *entry) error {
		if e.sale.Review == sale.ReviewRejected {
			return errUnchanged
		}
		if e.sale.Review != sale.ReviewPending {
			return fault.New(fault.InvalidState, "The sale is %s; only a PENDING one can be rejected.", e.sale.Review)
		}
		e.sale.Review, e.sale.ReviewNote = sale.ReviewRejected, &reason
		return nil
	})
}

// SetStock sets a sale's total units. Once it is approved, the difference comes from or goes to the goods.
func (l *Ledger) SetStock(ctx context.Context, saleID uuid.UUID, stock int) (*ent.Sale, error) {
	return l.change(ctx, saleID, saleAndGoods, func(e *entry) error {
		s := e.sale
		if s.Review != sale.ReviewPending {
			if err := e.requireUnended(); err != nil {
				return err
			}
		}
		more := stock - s.Stock
		if more == 0 {
			return errUnchanged
		}
		if held := s.Stock - s.Remaining; stock < held {
			return fault.Invalid("stock", "must be at least %d, the units that orders hold", held)
		}
		s.Stock, s.Remaining = stock, s.Remaining+more
		if !s.Active {
			return nil
		}
		if more > 0 {
			s.FreedVersion = s.Version
		}
		return e.takeFromGoods(more)
	})
}

// SetPaused stops or resumes admitting purchases. Those already queued are still recorded.
func (l *Ledger) SetPaused(ctx context.Context, saleID uuid.UUID, paused bool) (*ent.Sale, error) {
	return l.change(ctx, saleID, saleAlone, func(e *entry) error {
		if err := e.requireUnended(); err != nil {
			return err
		}
		if e.sale.Paused == paused {
			return errUnchanged
		}
		e.sale.Paused = paused
		return nil
	})
}

// Settle gives the unsold units of an ended sale back to the goods. Purchases
// still in its queue are refused as ENDED from then on.
func (l *Ledger) Settle(ctx context.Context, saleID uuid.UUID) (*ent.Sale, error) {
	return l.change(ctx, saleID, saleAndGoods, func(e *entry) error {
		s := e.sale
		if !s.Active || e.now.Before(s.EndsAt) {
			return errUnchanged
		}
		unsold := s.Remaining
		s.Active, s.Remaining, s.FreedVersion = false, 0, s.Version
		return e.free(unsold)
	})
}

func (e *entry) requireUnended() error {
	if e.sale.Review != sale.ReviewApproved {
		return fault.New(fault.InvalidState, "The sale is %s, not APPROVED.", e.sale.Review)
	}
	if !e.sale.Active || !e.now.Before(e.sale.EndsAt) {
		return fault.New(fault.InvalidState, "The sale has ended.")
	}
	return nil
}
