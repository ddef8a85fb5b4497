package catalog

import (
	"context"
	"fmt"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/saleevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

// maxHistory is how many of a sale's latest actions are shown.
const maxHistory = 200

// RequireInsight admits those who may see what a sale keeps from the public.
func RequireInsight(caller access.Caller, of *ent.Sale) error {
	if !caller.Manages(of.MerchantID) {
		return fault.New(fault.Forbidden, "Only the sale's merchant and operators may see this.")
	}
	return nil
}

// History returns the latest actions on a sale, oldest first.
func (s *Service) History(ctx context.Context, caller access.Caller, of *ent.Sale) ([]*ent.SaleEvent, error) {
	if err := RequireInsight(caller, of); err != nil {
		return nil, err
	}
	history, err := s.histories.Load(ctx, of.ID)
	return history.Rows(), err
}

func newHistoryLoader(db *store.DB) *batch.Loader[batch.List[ent.SaleEvent]] {
	isRecent := func(s *sql.Selector) {
		s.Where(sql.ExprP(fmt.Sprintf(`sale_events.version >= COALESCE((SELECT later.version FROM sale_events later
			WHERE later.sale_id = sale_events.sale_id ORDER BY later.version DESC LIMIT 1 OFFSET %d), 0)`, maxHistory-1)))
	}
	return batch.NewListLoader(func(e *ent.SaleEvent) uuid.UUID { return e.SaleID },
		func(ctx context.Context, ids []uuid.UUID) ([]*ent.SaleEvent, error) {
			return db.SaleEvent.Query().Where(saleevent.SaleIDIn(ids...), isRecent).Order(saleevent.ByVersion()).All(ctx)
		})
}
