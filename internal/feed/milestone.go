package feed

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/milestone"
)

// A message of sale events has a single one, so every try of it is the same without a stored end.
type (
	milestoneJSON struct {
		ID     uuid.UUID `json:"id"`
		Cursor string    `json:"cursor"`
		Kind   string    `json:"kind"`
		At     string    `json:"at"`
		Sale   saleJSON  `json:"sale"`
	}
	saleJSON struct {
		ID        uuid.UUID `json:"id"`
		Admission string    `json:"admission"`
		StartsAt  string    `json:"startsAt"`
		EndsAt    string    `json:"endsAt"`
	}
)

// milestone returns a merchant's milestone of some number.
func (s *Service) milestone(ctx context.Context, merchant uuid.UUID, number int64) (*ent.Milestone, error) {
	return s.db.Milestone.Query().Where(milestone.MerchantID(merchant), milestone.Number(number)).Only(ctx)
}

// milestonesBefore returns the number of the last milestone that was committed before the order event at a position.
func (s *Service) milestonesBefore(ctx context.Context, merchant uuid.UUID, position int64) (int64, error) {
	last, err := s.db.Milestone.Query().Where(milestone.MerchantID(merchant), milestone.PositionLT(position)).
		Order(ent.Desc(milestone.FieldNumber)).First(ctx)
	if err != nil {
		return 0, ent.MaskNotFound(err)
	}
	return last.Number, nil
}

func (s *Service) milestoneMessage(ctx context.Context, m *ent.Milestone) ([]byte, error) {
	of, err := s.db.Sale.Get(ctx, m.SaleID)
	if err != nil {
		return nil, err
	}
	return encode("sale.events", stamp(m.At), m.MerchantID, []milestoneJSON{{
		ID: m.ID, Cursor: cursorOfMilestone(m).String(), Kind: string(m.Kind), At: stamp(m.At),
		Sale: saleJSON{of.ID, string(of.Admission), stamp(of.StartsAt), stamp(of.EndsAt)},
	}})
}
