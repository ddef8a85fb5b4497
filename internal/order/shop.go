package order

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/ent/predicate"
	"seckill/ent/sale"
	"seckill/internal/access"
	"seckill/internal/page"
)

// ShopFilter narrows a shop's orders. Its zero value lets all through.
type ShopFilter struct {
	Filter
	Merchant, Buyer *uuid.UUID
	HasAddress      *bool
}

// OfShop returns the orders of all of a shop's sales, newest first.
func (s *Service) OfShop(ctx context.Context, caller access.Caller, request page.Request, filter ShopFilter) (page.Page[*ent.Order], error) {
	merchant, err := caller.Shop(filter.Merchant)
	if err != nil {
		return page.Page[*ent.Order]{}, err
	}
	sales := []predicate.Sale{sale.RehearsalIsNil()}
	if merchant != nil {
		sales = append(sales, sale.MerchantID(*merchant))
	}
	query := s.db.Order.Query().Where(entorder.HasSaleWith(sales...), request.Newest(entorder.FieldCreatedAt))
	if filter.Buyer != nil {
		query.Where(entorder.BuyerID(*filter.Buyer))
	}
	switch {
	case filter.HasAddress == nil:
	case *filter.HasAddress:
		query.Where(entorder.AddressNotNil())
	default:
		query.Where(entorder.AddressIsNil())
	}
	return list(ctx, request, filter.Filter, query)
}
