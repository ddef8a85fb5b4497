package order

import (
	"context"

	"github.com/google/uuid"

	entorder "seckill/ent/order"
	"seckill/internal/access"
)

// CancelUnpaid cancels every unpaid order of a buyer who is leaving.
func (s *Service) CancelUnpaid(ctx context.Context, caller access.Caller, buyer uuid.UUID) error {
	ids, err := s.db.Order.Query().Where(entorder.BuyerID(buyer), entorder.StatusEQ(entorder.StatusUnpaid)).IDs(ctx)
	for _, id := range ids {
		if _, err := s.Cancel(ctx, caller, id); err != nil {
			return err
		}
	}
	return err
}
