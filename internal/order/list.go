package order

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/ent/predicate"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// Filter narrows a list of orders. Its zero value lets all through.
type Filter struct {
	Statuses              []entorder.Status
	Sale, Merchant, Buyer *uuid.UUID
	HasAddress            *bool
	// Refund lets through the orders that have a payment with this refund. DUE and FAILED find partial refunds too.
	Refund *entpayment.Refund
	// Reference is that of a payment or a refund, a payment's intent, or that of money that the order did not take.
	Reference *string
	// Number is the end of the order's id.
	Number *string
	// Search is what a caller says: a number or an id, a phone, a recipient, a tracking number, a reference or an external id.
	Search *string
	// CreatedFrom is included, and CreatedBefore is not.
	CreatedFrom, CreatedBefore *time.Time
	OldestFirst                bool
}

// OfSale returns a sale's orders, oldest first, to its merchant or an operator.
func (s *Service) OfSale(ctx context.Context, caller access.Caller, saleID uuid.UUID, request page.Request, statuses []entorder.Status) (page.Page[*ent.Order], error) {
	if manages, err := s.manages(ctx, caller, saleID); !manages {
		return page.Page[*ent.Order]{}, cmp.Or[error](err, fault.New(fault.Forbidden, "Only the sale's merchant and operators may see its orders."))
	}
	return s.list(ctx, request, Filter{Statuses: statuses, Sale: &saleID, OldestFirst: true}, s.db.Order.Query())
}

// OfMerchant returns the orders of all of a merchant's sales.
func (s *Service) OfMerchant(ctx context.Context, caller access.Caller, request page.Request, filter Filter) (page.Page[*ent.Order], error) {
	filter, err := filter.For(caller)
	if err != nil {
		return page.Page[*ent.Order]{}, err
	}
	return s.list(ctx, request, filter, s.db.RealOrders(filter.sales()...))
}

// For checks a filter that a caller typed, and keeps it to the merchant whose orders they may see.
func (f Filter) For(caller access.Caller) (Filter, error) {
	var errs [5]error
	f.Merchant, errs[0] = caller.Merchant(f.Merchant)
	f.Reference, errs[1] = text.Optional(text.Line, "reference", f.Reference, maxReference)
	f.Search, errs[4] = text.Optional(text.Line, "search", f.Search, maxSearch)
	if f.Number != nil {
		if f.Number = new(asNumber(*f.Number)); !rules.IsNumber(*f.Number) {
			errs[2] = fault.Invalid("number", "BAD_ORDER_NUMBER", "must be the last eight characters of an order's id")
		}
	}
	if f.CreatedFrom != nil && f.CreatedBefore != nil && f.CreatedBefore.Before(*f.CreatedFrom) {
		errs[3] = fault.Invalid("createdBefore", "BEFORE_START", "must not be earlier than createdFrom")
	}
	return f, fault.All(errs[:]...)
}

// ToShip counts a merchant's orders that are paid and have an address.
func (s *Service) ToShip(ctx context.Context, caller access.Caller, filter Filter) (count int, err error) {
	if filter.Merchant, err = caller.Merchant(filter.Merchant); err != nil {
		return 0, err
	}
	return s.db.RealOrders(filter.sales()...).Where(entorder.StatusEQ(entorder.StatusPaid), entorder.AddressNotNil()).Count(ctx)
}

func (f Filter) sales() (conditions []predicate.Sale) {
	if f.Merchant != nil {
		conditions = append(conditions, sale.MerchantID(*f.Merchant))
	}
	if f.Sale != nil {
		conditions = append(conditions, sale.ID(*f.Sale))
	}
	return conditions
}

// isNarrow reports whether the filter names a few orders by some index of their own.
func (f Filter) isNarrow() bool {
	return f.Buyer != nil || f.Reference != nil || (f.Refund != nil && *f.Refund != entpayment.RefundNone)
}

func (s *Service) list(ctx context.Context, request page.Request, filter Filter, query *ent.OrderQuery) (page.Page[*ent.Order], error) {
	if filter.needsFinder() {
		return s.find(ctx, request, filter)
	}
	if s.db.Postgres && !filter.isNarrow() {
		ids, err := s.pageOfRuns(ctx, request, filter)
		if err != nil {
			return page.Page[*ent.Order]{}, err
		}
		query.Where(store.IDIn(entorder.FieldID, ids))
	}
	rows, err := query.Where(append(filter.conditions(), filter.paging(request))...).All(ctx)
	return page.Of(request, rows, cursorOf), err
}

func (s *Service) find(ctx context.Context, request page.Request, filter Filter) (page.Page[*ent.Order], error) {
	var rows []*ent.Order
	// One snapshot, or an order could pass from the feed's tail into order_terms unseen.
	err := s.db.Snapshot(ctx, func(tx *ent.Tx) error {
		finder, err := filter.finder(ctx, tx, s.db.Postgres)
		if err == nil {
			rows, err = finder.page(ctx, tx, request)
		}
		return err
	})
	return page.Of(request, rows, cursorOf), err
}

func (f Filter) paging(request page.Request) predicate.Order {
	if f.OldestFirst {
		return request.Oldest(entorder.FieldCreatedAt)
	}
	return request.Newest(entorder.FieldCreatedAt)
}

func cursorOf(o *ent.Order) page.Cursor { return page.At(o.CreatedAt, o.ID) }

func (f Filter) conditions() (all []predicate.Order) {
	if len(f.Statuses) > 0 {
		all = append(all, entorder.StatusIn(f.Statuses...))
	}
	if f.Sale != nil {
		all = append(all, entorder.SaleID(*f.Sale))
	}
	if f.Buyer != nil {
		all = append(all, entorder.BuyerID(*f.Buyer))
	}
	if f.HasAddress != nil && *f.HasAddress {
		all = append(all, entorder.AddressNotNil())
	} else if f.HasAddress != nil {
		all = append(all, entorder.AddressIsNil())
	}
	if f.CreatedFrom != nil {
		all = append(all, entorder.CreatedAtGTE(f.CreatedFrom.UTC()))
	}
	if f.CreatedBefore != nil {
		all = append(all, entorder.CreatedAtLT(f.CreatedBefore.UTC()))
	}
	for _, search := range f.searches() {
		all = append(all, search.byIndex)
	}
	return all
}
