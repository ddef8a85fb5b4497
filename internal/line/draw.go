package line

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/stock/rules"
)

const randomnessSize = 32

// draw takes a closed list one step on, and reports whether that has drawn it.
func (s *Service) draw(ctx context.Context, line *progress, of *ent.Sale) (bool, error) {
	if len(of.TicketsHash) == 0 {
		return s.seal(ctx, of)
	}
	if s.db.Now().Before(of.Beacon.Due()) {
		return false, nil
	}
	round, err := s.relays.Fetch(ctx, of.Beacon)
	switch {
	case err == nil:
		return s.changeDraw(ctx, of, rules.Draw(of.Beacon.Round, round.Signature, round.Randomness))
	case of.Beacon.Overdue:
		return false, fmt.Errorf("the draw of sale %s waits for round %d: %w", of.ID, of.Beacon.Round, err)
	case rules.IsOverdue(of, s.db.Now()):
		return s.changeDraw(ctx, of, rules.NoteOverdue())
	default:
		// A relay needs a moment to get each round.
		line.restUntil = s.db.Now().Add(restAfterFailure)
		return false, nil
	}
}

// seal hashes the list outside the sale's lock, which it may because a closed list never changes.
func (s *Service) seal(ctx context.Context, of *ent.Sale) (bool, error) {
	var ascending []uuid.UUID
	_, err := s.read(ctx, of.ID, reading{fresh: true, read: func(v *lineCache) {
		if !v.ranked {
			ascending = v.list()
		}
	}})
	if ascending == nil {
		return false, err
	}
	hash, fresh := rules.TicketsHash(ascending), make([]byte, randomnessSize)
	_, _ = rand.Read(fresh)
	return s.changeDraw(ctx, of, rules.Seal(hash, fresh))
}

func (s *Service) changeDraw(ctx context.Context, of *ent.Sale, change rules.SaleChange) (drawn bool, err error) {
	after, err := s.ledger.ChangeSale(ctx, of.ID, change)
	return err == nil && after.DrawnAt != nil, err
}

// OverdueDraws counts those that wait for a round which no relay gives.
func (s *Service) OverdueDraws() int {
	return len(s.sales.Due(func(of *ent.Sale) bool { return of.Beacon.Overdue && of.DrawnAt == nil && s.db.Now().Before(of.EndsAt) }))
}
