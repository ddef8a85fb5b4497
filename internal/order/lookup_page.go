package order

import (
	"context"
	"slices"

	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/internal/platform/page"
	"seckill/internal/platform/terms"
)

// fewOrders is how many orders are sooner checked one by one than found among those of a common name.
const fewOrders = 500

// finder reads the pages of a filter that has a number or a search.
type finder struct {
	filter  Filter
	dialect string
	lookups []lookup
	// few are all the orders that the rest of the filter lets through, if isFew.
	few   []uuid.UUID
	isFew bool
}

func (f Filter) needsFinder() bool { return f.Number != nil || f.Search != nil }

func (f Filter) finder(ctx context.Context, tx *ent.Tx, postgres bool) (found *finder, err error) {
	found = &finder{filter: f, dialect: dialect.SQLite}
	if postgres {
		found.dialect = dialect.Postgres
	}
	if found.lookups, err = f.lookups(ctx, tx); err != nil || f.Number != nil || (!f.isNarrow() && len(f.Statuses) == 0) {
		return found, err
	}
	// Only conditions with an index, so that counting stops early.
	indexed := Filter{Statuses: f.Statuses}
	if f.isNarrow() {
		indexed = Filter{Buyer: f.Buyer, Reference: f.Reference}
		if f.Buyer == nil && f.Reference == nil {
			indexed.Refund = f.Refund
		}
	}
	found.few, err = tx.Order.Query().Where(indexed.conditions()...).Limit(fewOrders + 1).IDs(ctx)
	found.isFew = len(found.few) <= fewOrders
	return found, err
}

// page returns the orders of a page, and one more.
func (f *finder) page(ctx context.Context, tx *ent.Tx, request page.Request) ([]*ent.Order, error) {
	candidates := f.few
	if !f.isFew {
		candidates = slices.Clone(f.lookups[0].named)
		for _, reading := range f.lookups[0].readings {
			query, args := f.pageOfReading(request, reading).Query()
			ids, err := scanIDs(ctx, tx, query, args...)
			if err != nil {
				return nil, err
			}
			candidates = append(candidates, ids...)
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	return tx.Order.Query().Where(func(orders *sql.Selector) {
		orders.Where(isAmong(orders.C(entorder.FieldID), candidates))
		orders.Where(f.passes(orders.C(entorder.FieldID), f.isFew))
	}, f.filter.paging(request)).All(ctx)
}

// passes is true if the order with an id meets the filter. The first lookup is left out unless whole is set.
// As a subquery with one value, it leaves a planner no way but to look at that one order.
func (f *finder) passes(id string, whole bool) *sql.Predicate {
	one := sql.Dialect(f.dialect).Select().From(sql.Table(entorder.Table).As("one"))
	plain := f.filter
	plain.Refund, plain.Reference = nil, nil
	for _, condition := range plain.conditions() {
		condition(one)
	}
	for _, search := range f.filter.searches() {
		search.byOrder(one)
	}
	for i, l := range f.lookups {
		if whole || i > 0 {
			l.byOrder(one)
		}
	}
	if merchant := f.filter.Merchant; merchant != nil {
		one.Where(sql.P(func(b *sql.Builder) {
			b.WriteString("(SELECT merchant_id FROM sales WHERE id = one.sale_id) = ").Arg(*merchant)
		}))
	}
	one.Where(sql.ExprP("(SELECT rehearsal FROM sales WHERE id = one.sale_id) IS NULL"))
	return sql.P(func(b *sql.Builder) {
		b.WriteString("(SELECT ").Join(one.P()).WriteString(" FROM orders one WHERE one.id = " + id + ")")
	})
}

// pageOfReading reads along the rows of the reading's first term, which are in the order of the page.
func (f *finder) pageOfReading(request page.Request, reading terms.Reading) *sql.Selector {
	filter, direction, beyond := f.filter, sql.Desc, sql.CompositeLT
	if filter.OldestFirst {
		direction, beyond = sql.Asc, sql.CompositeGT
	}
	rows := sql.Dialect(f.dialect).Select("order_id").From(sql.Table("order_terms")).Where(sql.EQ("term", int64(reading[0])))
	if request.After != (page.Cursor{}) {
		rows.Where(beyond([]string{"created_ms", "order_id"}, request.After.Milli, request.After.ID))
	}
	if filter.Merchant != nil {
		rows.Where(sql.EQ("merchant_id", *filter.Merchant))
	}
	if filter.Sale != nil {
		rows.Where(sql.EQ("sale_id", *filter.Sale))
	}
	if filter.CreatedFrom != nil {
		rows.Where(sql.GTE("created_ms", filter.CreatedFrom.UnixMilli()))
	}
	if filter.CreatedBefore != nil {
		rows.Where(sql.LTE("created_ms", filter.CreatedBefore.UnixMilli()))
	}
	const id = "order_terms.order_id"
	if len(reading) > 1 {
		rows.Where(hasTerms(id, reading[1:]))
	}
	return rows.Where(sql.Not(isAmong(id, f.lookups[0].outdated))).Where(f.passes(id, false)).
		OrderBy(direction("created_ms"), direction("order_id")).Limit(request.Size + 1)
}
