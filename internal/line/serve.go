package line

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/stock/rules"
)

// ServeDue moves every line that can move. Lines take turns, a batch each, so a
// long one holds up no other. It calls no store while none can. One goroutine at a time may call it.
//
// A line whose orders the database rejects stands still. A place has met every
// constraint that its order will, so no buyer is at fault, and none is dropped.
func (s *Service) ServeDue(ctx context.Context) error {
	for {
		var errs []error
		moved, idleAt := false, map[uuid.UUID]int64{}
		now := s.db.Now()
		for _, active := range s.sales.Due(func(of *ent.Sale) bool { return of.Admission == sale.AdmissionLine && rules.NeedsServing(of, now) }) {
			// Those who wait want more than is free, and only a change or the end alters that.
			if s.idleAt[active.ID] == active.Version && active.DrawnAt != nil && now.Before(active.EndsAt) {
				idleAt[active.ID] = active.Version
				continue
			}
			after, served, err := s.ledger.Serve(ctx, active.ID)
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
