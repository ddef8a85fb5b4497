package order

import (
	"context"
	"slices"
	"strings"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/ent/predicate"
	"seckill/internal/platform/access"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
)

// ownPage is what the buyers of one batch all ask for. A crowd runs one client, and so asks alike.
type ownPage struct {
	page.Request
	// statuses are sorted, and separated by spaces. sale is nil for any.
	statuses string
	sale     uuid.NullUUID
}

// OfBuyer returns the caller's own orders, newest first.
func (s *Service) OfBuyer(ctx context.Context, caller access.Caller, request page.Request, statuses []entorder.Status, sale *uuid.UUID) (page.Page[*ent.Order], error) {
	asked := ownPage{Request: request}
	for _, status := range slices.Compact(slices.Sorted(slices.Values(statuses))) {
		asked.statuses += string(status) + " "
	}
	if sale != nil {
		asked.sale = uuid.NullUUID{UUID: *sale, Valid: true}
	}
	rows, err := s.ownPages.Do(ctx, asked, caller.User)
	return page.Of(request, rows, cursorOf), err
}

func (s *Service) readOwnPages(ctx context.Context, asked ownPage, buyers []uuid.UUID) ([][]*ent.Order, error) {
	var filter Filter
	for status := range strings.FieldsSeq(asked.statuses) {
		filter.Statuses = append(filter.Statuses, entorder.Status(status))
	}
	if asked.sale.Valid {
		filter.Sale = &asked.sale.UUID
	}
	wanted := append(filter.conditions(), asked.Before(entorder.FieldCreatedAt))
	byBuyer := map[uuid.UUID][]*ent.Order{}
	err := s.db.Snapshot(ctx, func(tx *ent.Tx) error {
		// The extra row tells whether there is a next page.
		rows, err := Latest(tx, buyers, "buyer_id", asked.Size+1, wanted...).All(ctx)
		for _, o := range rows {
			byBuyer[o.BuyerID] = append(byBuyer[o.BuyerID], o)
		}
		return err
	})
	pages := make([][]*ent.Order, len(buyers))
	for i, buyer := range buyers {
		pages[i] = byBuyer[buyer]
	}
	return pages, err
}

// Latest selects, newest first, those orders of some buyers that meet the conditions, but only so many for each value of the columns in per.
func Latest(tx *ent.Tx, buyers []uuid.UUID, per string, count int, conditions ...predicate.Order) *ent.OrderQuery {
	return tx.Order.Query().Order(entorder.ByCreatedAt(sql.OrderDesc()), entorder.ByID(sql.OrderDesc())).Where(func(orders *sql.Selector) {
		// Each subquery has the table's name, because that is how ent's predicates refer to a column.
		from := sql.Dialect(orders.Dialect())
		own := from.Select("id", "buyer_id", "sale_id", "status", "created_at").From(from.Table(entorder.Table))
		store.IDIn(entorder.FieldBuyerID, buyers)(own)
		// The limit keeps the conditions out of this subquery, where the planner might use them to read all orders of a sale.
		own.Limit(1 << 62).As(entorder.Table)
		numbered := from.Select("id").From(own).
			AppendSelectExprAs(sql.Raw("ROW_NUMBER() OVER (PARTITION BY "+per+" ORDER BY created_at DESC, id DESC)"), "n")
		for _, condition := range conditions {
			condition(numbered)
		}
		orders.Where(sql.In(orders.C(entorder.FieldID), from.Select("id").From(numbered.As(entorder.Table)).Where(sql.LTE("n", count))))
	})
}
