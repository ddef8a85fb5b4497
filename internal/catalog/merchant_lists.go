package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/predicate"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

// MerchantGoods returns a merchant's goods, newest first. Unlike the public lists, a merchant's are never cached.
func (s *Service) MerchantGoods(ctx context.Context, caller access.Caller, request page.Request, merchant *uuid.UUID, search *string) (page.Page[*ent.Goods], error) {
	merchant, err := caller.Merchant(merchant)
	search, searchErr := text.Optional(text.Line, "search", search, maxSearch)
	if err := cmp.Or(err, searchErr); err != nil {
		return page.Page[*ent.Goods]{}, err
	}
	query := store.RealGoods(s.db.Goods).Where(request.Newest(goods.FieldCreatedAt))
	if merchant != nil {
		query.Where(goods.MerchantID(*merchant))
	}
	if search != nil {
		folded := text.Fold(*search)
		query.Where(goods.Or(matches(*search), goods.SkuContainsFold(folded), goods.SkuContainsFold(*search), goods.SkuContains(*search), hasVariantSKU(*search)))
	}
	rows, err := query.All(ctx)
	return page.Of(request, rows, goodsCursor), err
}

// SaleFilter narrows a merchant's sales. Its zero value lets all through.
type SaleFilter struct {
	Merchant, Goods *uuid.UUID
	Reviews         []sale.Review
	Statuses        []Status
}

// MerchantSales returns a merchant's sales and applications, newest first.
func (s *Service) MerchantSales(ctx context.Context, caller access.Caller, request page.Request, filter SaleFilter) (page.Page[*ent.Sale], error) {
	rows, err := s.findSales(ctx, caller, filter, request.Newest(sale.FieldCreatedAt))
	return page.Of(request, rows, func(row *ent.Sale) page.Cursor { return page.At(row.CreatedAt, row.ID) }), err
}

// ReviewQueue returns the applications that await an operator, the most urgent first.
func (s *Service) ReviewQueue(ctx context.Context, caller access.Caller, request page.Request, merchant *uuid.UUID) (page.Page[*ent.Sale], error) {
	filter := SaleFilter{Merchant: merchant, Reviews: []sale.Review{sale.ReviewPending}}
	rows, err := s.findSales(ctx, caller, filter, request.Oldest(sale.FieldStartsAt))
	return page.Of(request, rows, func(row *ent.Sale) page.Cursor { return page.At(row.StartsAt, row.ID) }), err
}

func (s *Service) findSales(ctx context.Context, caller access.Caller, filter SaleFilter, paging predicate.Sale) ([]*ent.Sale, error) {
	merchant, err := caller.Merchant(filter.Merchant)
	if err != nil {
		return nil, err
	}
	query := store.RealSales(s.db.Sale).Where(paging)
	if merchant != nil {
		query.Where(sale.MerchantID(*merchant))
	}
	if filter.Goods != nil {
		query.Where(sale.GoodsID(*filter.Goods))
	}
	if len(filter.Reviews) > 0 {
		query.Where(sale.ReviewIn(slices.Compact(slices.Sorted(slices.Values(filter.Reviews)))...))
	}
	if len(filter.Statuses) > 0 {
		var wanted []predicate.Sale
		now := s.db.Now()
		for _, status := range slices.Compact(slices.Sorted(slices.Values(filter.Statuses))) {
			wanted = append(wanted, hasStatus(status, now))
		}
		query.Where(sale.ReviewEQ(sale.ReviewApproved), sale.Or(wanted...))
	}
	return query.All(ctx)
}
