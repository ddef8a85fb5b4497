package order

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/internal/access"
	"seckill/internal/fault"
	"seckill/internal/ledger"
	"seckill/internal/page"
	"seckill/internal/store"
)

// Cancel gives up an unpaid order. Cancelling it again returns it unchanged.
func (s *Service) Cancel(ctx context.Context, caller access.Caller, id uuid.UUID) (*ent.Order, error) {
	found, err := s.Get(ctx, caller, id, "id")
	if err != nil {
		return nil, err
	}
	if found.Status == entorder.StatusUnpaid {
		released, err := s.ledger.Release(ctx, found.SaleID, []uuid.UUID{id}, entorder.StatusCancelled)
		if err != nil {
			return nil, err
		}
		found = released[0]
	}
	if found.Status != entorder.StatusCancelled {
		return nil, fault.New(fault.InvalidState, "The order is %s; only an UNPAID one can be cancelled.", found.Status)
	}
	return found, nil
}

// ExpireDue expires every unpaid order that is past its deadline. It pages
// through them, so one that cannot be changed does not hold up the rest.
func (s *Service) ExpireDue(ctx context.Context) error {
	var errs []error
	request := page.Request{Size: ledger.MaxBatch}
	for more := true; more; {
		rows, err := s.db.Order.Query().
			Where(entorder.StatusEQ(entorder.StatusUnpaid), entorder.PayByLTE(store.Now()), request.Oldest(entorder.FieldPayBy)).
			Select(entorder.FieldSaleID, entorder.FieldPayBy).All(ctx)
		if err != nil {
			return err
		}
		due := page.Of(request, rows, func(o *ent.Order) page.Cursor { return page.At(o.PayBy, o.ID) })
		bySale := map[uuid.UUID][]uuid.UUID{}
		for _, o := range due.Rows {
			bySale[o.SaleID] = append(bySale[o.SaleID], o.ID)
		}
		for sale, ids := range bySale {
			errs = append(errs, s.expire(ctx, sale, ids))
		}
		request.After, more = due.End, due.HasNext
	}
	return errors.Join(errs...)
}

// expire halves a batch that the database rejects, until the order at fault is alone.
func (s *Service) expire(ctx context.Context, sale uuid.UUID, ids []uuid.UUID) error {
	_, err := s.ledger.Release(ctx, sale, ids, entorder.StatusExpired)
	switch half := len(ids) / 2; {
	case err == nil, store.IsOutage(err):
		return err
	case half == 0:
		return fmt.Errorf("order %s: %w", ids[0], err)
	default:
		return errors.Join(s.expire(ctx, sale, ids[:half]), s.expire(ctx, sale, ids[half:]))
	}
}
