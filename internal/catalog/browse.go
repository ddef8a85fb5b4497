package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/predicate"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/basis"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
	"seckill/internal/stock/fanout"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

const (
	// statusGap holds a sale's subscribers to four updates a second.
	statusGap = 250 * time.Millisecond
	// statusPace holds a sale's counts to 5,000 updates a second in all, which cost about a quarter of a core.
	statusPace = 200 * time.Microsecond
)

// Viewer says who is looking. It is asked only about what is not public.
type Viewer func() (access.Caller, error)

// Goods returns goods to a caller who already may see them, or nil if there are none.
func (s *Service) Goods(ctx context.Context, id uuid.UUID) (*ent.Goods, error) {
	// Their current price and their sale follow from these.
	s.sales.NoteSalesOf(ctx, id)
	return cached(ctx, s.goods, id, s.goodsLoader.ForCache())
}

// GoodsOf returns the goods of a sale. Those of an application are never
// from the cache, or an operator could read a new version with the old goods.
func (s *Service) GoodsOf(ctx context.Context, of *ent.Sale) (*ent.Goods, error) {
	if of.Review != sale.ReviewApproved {
		return s.goodsLoader.Load(ctx, of.GoodsID)
	}
	return s.Goods(ctx, of.GoodsID)
}

// Sale returns a sale to a caller who already may see it, or nil if there is none.
func (s *Service) Sale(ctx context.Context, id uuid.UUID) (*ent.Sale, error) {
	return s.sales.Sale(ctx, id)
}

// SKUOf returns the SKU that an order's goods had when it was made.
func (s *Service) SKUOf(ctx context.Context, o *ent.Order) (*string, error) {
	if o.Sku != nil {
		return rules.SKUOf(o, nil), nil
	}
	in, err := s.Sale(ctx, o.SaleID)
	if err == nil && (in == nil || in.FormerSku == nil) {
		// An upgrade fills the column in without telling the cache.
		in, err = s.db.Sale.Query().Where(sale.ID(o.SaleID)).WithGoods().Only(ctx)
	}
	if err != nil {
		return nil, err
	}
	return rules.SKUOf(o, in), nil
}

// VisibleGoods returns goods, or nil if the viewer may not see them.
func (s *Service) VisibleGoods(ctx context.Context, viewer Viewer, id uuid.UUID) (*ent.Goods, error) {
	found, err := s.Goods(ctx, id)
	if found == nil || found.LastSaleID != nil {
		return found, err
	}
	if caller, err := viewer(); !caller.Manages(found.MerchantID) {
		return nil, err
	}
	return found, nil
}

// VisibleSale returns a sale, or nil if the viewer may not see it.
func (s *Service) VisibleSale(ctx context.Context, viewer Viewer, id uuid.UUID) (*ent.Sale, error) {
	found, err := s.Sale(ctx, id)
	if found == nil || found.Review == sale.ReviewApproved {
		return found, err
	}
	if caller, err := viewer(); !caller.Manages(found.MerchantID) {
		return nil, err
	}
	return found, nil
}

// currentSale returns the running sale of some goods, else the next, else nil.
func (s *Service) currentSale(of *ent.Goods, now time.Time) *ent.Sale {
	var current *ent.Sale
	for _, candidate := range s.sales.ActiveOf(of.ID) {
		if now.Before(candidate.EndsAt) && (current == nil || candidate.StartsAt.Before(current.StartsAt)) {
			current = candidate
		}
	}
	return current
}

// SaleOf returns the running sale of some goods, else the next, else the last.
func (s *Service) SaleOf(ctx context.Context, of *ent.Goods) (*ent.Sale, error) {
	if current := s.currentSale(of, s.db.Now()); current != nil || of.LastSaleID == nil {
		return current, nil
	}
	return s.Sale(ctx, *of.LastSaleID)
}

// CurrentPrice returns the sale price while a sale of the goods is open, and otherwise the regular one.
func (s *Service) CurrentPrice(of *ent.Goods) money.Money {
	now := s.db.Now()
	if current := s.currentSale(of, now); current != nil && StatusAt(current, now) == Open {
		lowest, _ := rules.PriceRange(current)
		return lowest
	}
	return money.Money{Minor: of.Price, Currency: of.Currency}
}

// ListGoods returns public goods, newest first, that match the search.
func (s *Service) ListGoods(ctx context.Context, request page.Request, search *string) (page.Page[*ent.Goods], error) {
	search, err := text.Optional(text.Line, "search", search, maxSearch)
	if err != nil {
		return page.Page[*ent.Goods]{}, err
	}
	key := listKey{Request: request}
	conditions := []predicate.Goods{goods.LastSaleIDNotNil(), request.Newest(goods.FieldCreatedAt)}
	if search != nil {
		key.filter, conditions = *search, append(conditions, matches(*search))
	}
	found, err := cachedPage(ctx, s.goodsPages, key, goodsCursor, func(ctx context.Context) ([]*ent.Goods, error) {
		return store.RealGoods(s.db.Goods).Where(conditions...).All(ctx)
	})
	for _, row := range found.Rows {
		s.sales.NoteSalesOf(ctx, row.ID)
	}
	return found, err
}

func goodsCursor(g *ent.Goods) page.Cursor { return page.At(g.CreatedAt, g.ID) }

// PublicFilter narrows the public list of sales. No statuses means all but Ended, and the others may be nil.
type PublicFilter struct {
	Statuses                 []Status
	StartsFrom, StartsBefore *time.Time
	Goods                    *uuid.UUID
}

// ListSales returns approved sales, earliest start first.
func (s *Service) ListSales(ctx context.Context, request page.Request, filter PublicFilter) (page.Page[*ent.Sale], error) {
	statuses := filter.Statuses
	if len(statuses) == 0 {
		statuses = []Status{Upcoming, Open, SoldOut, Paused}
	}
	statuses = slices.Compact(slices.Sorted(slices.Values(statuses)))
	cursor := func(row *ent.Sale) page.Cursor { return page.At(row.StartsAt, row.ID) }
	listed, err := cachedPage(ctx, s.salePages, listKey{request, fmt.Sprint(statuses, filter.StartsFrom, filter.StartsBefore, filter.Goods)}, cursor, func(ctx context.Context) ([]*ent.Sale, error) {
		var wanted []predicate.Sale
		for _, status := range statuses {
			wanted = append(wanted, hasStatus(status, s.db.Now()))
		}
		query := store.RealSales(s.db.Sale).Where(sale.ReviewEQ(sale.ReviewApproved), sale.Or(wanted...), request.Oldest(sale.FieldStartsAt))
		if filter.StartsFrom != nil {
			query.Where(sale.StartsAtGTE(*filter.StartsFrom))
		}
		if filter.StartsBefore != nil {
			query.Where(sale.StartsAtLT(*filter.StartsBefore))
		}
		if filter.Goods != nil {
			query.Where(sale.GoodsID(*filter.Goods))
		}
		return query.All(ctx)
	})

	// The sale cache and the clock may have moved on since the page was cached.
	fresh, now := listed, s.db.Now()
	fresh.Rows = make([]*ent.Sale, 0, len(listed.Rows))
	for _, row := range listed.Rows {
		s.sales.NoteSalesOf(ctx, row.GoodsID)
		if read := basis.Of(ctx); read != nil {
			read.Until(row.StartsAt, row.EndsAt)
		}
		if row = s.sales.Newest(row); slices.Contains(statuses, StatusAt(row, now)) {
			fresh.Rows = append(fresh.Rows, row)
		}
	}
	return fresh, err
}

// Showing is a sale as it was at one instant.
type Showing struct {
	Sale *ent.Sale
	At   time.Time
}

// FollowSale sends a sale now, and whenever its status or stock changes.
func (s *Service) FollowSale(ctx context.Context, viewer Viewer, id uuid.UUID) (<-chan Showing, error) {
	return fanout.Follow(ctx, s.fanout, fanout.Feed[Showing]{
		Sale: id,
		Gap:  statusGap,
		Pace: statusPace,
		Read: func(ctx context.Context) (Showing, error) {
			found, err := s.VisibleSale(ctx, viewer, id)
			if found == nil && err == nil {
				err = fault.Missing("saleId", "sale")
			}
			return Showing{found, s.db.Now()}, err
		},
		Differs: func(last, next Showing) bool {
			return ledger.MarkOf(next.Sale) != ledger.MarkOf(last.Sale) || StatusAt(last.Sale, last.At) != StatusAt(last.Sale, next.At)
		},
		Recheck: func(last Showing) time.Duration {
			if Countdown(last.Sale, last.At) == 0 {
				return 0
			}
			return max(Countdown(last.Sale, last.At)-s.db.Since(last.At), time.Millisecond)
		},
	})
}
