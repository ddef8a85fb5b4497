package order

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/access"
	"seckill/internal/stock/fanout"
)

// Follow sends an order now and after each change. It asks who is calling each time, as rights can be lost.
func (s *Service) Follow(ctx context.Context, who func() (access.Caller, error), id uuid.UUID) (<-chan *ent.Order, error) {
	read := func(ctx context.Context) (*ent.Order, error) {
		caller, err := who()
		if err != nil {
			return nil, err
		}
		return s.Get(ctx, caller, id, "orderId")
	}
	found, err := read(ctx)
	if err != nil {
		return nil, err
	}
	return fanout.Follow(ctx, s.fanout, fanout.Feed[*ent.Order]{
		Sale: found.SaleID, Order: id, Read: read,
		// The version goes back if the database has lost commits.
		Differs: func(last, next *ent.Order) bool { return next.Version != last.Version || next.Status != last.Status },
	})
}
