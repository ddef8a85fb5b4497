package line

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/ledger"
	"seckill/internal/store"
)

// ServeDue moves every line that can move. Lines take turns, a batch each, so a
// long one holds up no other. It calls no store while none can. One goroutine at a time may call it.
func (s *Service) ServeDue(ctx context.Context) error {
	for {
		var errs []error
		moved, idleAt := false, map[uuid.UUID]int64{}
		for _, active := range s.board.Active() {
			now := time.Now()
			if active.Admission != sale.AdmissionLine || !ledger.NeedsServing(active, now) {
				continue
			}
			// Those who wait want more than is free, and only a change or the end alters that.
			if s.idleAt[active.ID] == active.Version && active.DrawnAt != nil && now.Before(active.EndsAt) {
				idleAt[active.ID] = active.Version
				continue
			}
			after, served, err := s.serve(ctx, active.ID)
			if err == nil && served == 0 {
				idleAt[active.ID] = after.Version
			}
			moved, errs = moved || served > 0, append(errs, err)
		}
		if s.idleAt = idleAt; !moved || ctx.Err() != nil {
			return errors.Join(errs...)
		}
	}
}

// serve does one batch. If the database rejects it, serve halves it until the
// place at fault is alone at the head, and takes that one out of the line.
func (s *Service) serve(ctx context.Context, saleID uuid.UUID) (*ent.Sale, int, error) {
	for limit := ledger.MaxBatch; ; {
		after, tried, err := s.ledger.Serve(ctx, saleID, limit)
		switch {
		case err == nil:
			return after, len(tried), nil
		case len(tried) == 0, store.IsOutage(err):
			return nil, 0, err
		case len(tried) == 1:
			s.log.Error("dropping a place whose order cannot be stored", "sale", saleID, "ticket", tried[0].ID, "error", err)
			if err := s.ledger.Leave(ctx, saleID, tried[0].BuyerID); err != nil {
				return nil, 0, err
			}
			return nil, 1, nil
		default:
			limit = len(tried) / 2
		}
	}
}
