package order

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
)

// salesInStep bounds a step among sales that have few orders.
const salesInStep = 20

// Walk goes through the orders of some sales, sale by sale and oldest first. Each step looks at a bounded
// number of orders, or at those that a search names, so on either database the whole walk takes linear time.
type Walk struct {
	filter   Filter
	sales    []uuid.UUID
	postgres bool
	// finder is made at the first step, if the filter needs one.
	finder *finder
	// last is the latest order that was looked at in the first of sales, if any.
	last *ent.Order
}

// Walk starts a walk through sales whose orders the caller may see.
func (f Filter) Walk(db *store.DB, sales []uuid.UUID) *Walk {
	return &Walk{filter: f, sales: sales, postgres: db.Postgres}
}

// Done reports whether every order has been looked at.
func (w *Walk) Done() bool { return len(w.sales) == 0 }

// Step looks at up to size more orders, and reads with query those that the filter lets through, which may be none.
func (w *Walk) Step(ctx context.Context, tx *ent.Tx, size int, query *ent.OrderQuery) ([]*ent.Order, error) {
	var ids []uuid.UUID
	for i := 0; i < salesInStep && !w.Done() && len(ids) < size; i++ {
		next, err := w.nextOfSale(ctx, tx, size-len(ids))
		if err != nil {
			return nil, err
		}
		if ids = append(ids, next...); len(ids) < size {
			w.sales, w.last = w.sales[1:], nil
		} else if w.last, err = tx.Order.Query().Where(entorder.ID(ids[size-1])).Select(entorder.FieldCreatedAt).Only(ctx); err != nil {
			return nil, err
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	for _, search := range w.filter.searches() {
		query.Where(search.byOrder)
	}
	orders, err := query.Where(store.IDIn(entorder.FieldID, ids)).All(ctx)
	if buyer := w.filter.Buyer; buyer != nil {
		orders = slices.DeleteFunc(orders, func(o *ent.Order) bool { return o.BuyerID != *buyer })
	}
	position := make(map[uuid.UUID]int, len(ids))
	for i, id := range ids {
		position[id] = i
	}
	slices.SortFunc(orders, func(a, b *ent.Order) int { return position[a.ID] - position[b.ID] })
	return orders, err
}

func (w *Walk) nextFound(ctx context.Context, tx *ent.Tx, limit int) (ids []uuid.UUID, err error) {
	if w.finder == nil {
		if w.finder, err = w.filter.finder(ctx, tx, w.postgres); err != nil {
			return nil, err
		}
	}
	w.finder.filter.Sale, w.finder.filter.OldestFirst = &w.sales[0], true
	request := page.Request{Size: limit - 1}
	if w.last != nil {
		request.After = cursorOf(w.last)
	}
	found, err := w.finder.page(ctx, tx, request)
	for _, o := range found {
		ids = append(ids, o.ID)
	}
	return ids, err
}

// nextOfSale merges the sorted runs in which the indexes hold the current sale's orders.
func (w *Walk) nextOfSale(ctx context.Context, tx *ent.Tx, limit int) (ids []uuid.UUID, err error) {
	if w.filter.needsFinder() {
		return w.nextFound(ctx, tx, limit)
	}
	// A run gets one lower bound. Given two, a planner might start each step from the earlier.
	inRun, args := "sale_id = $1 AND (created_at, id) > ($2, $3)", []any{w.sales[0], time.Time{}, uuid.Nil}
	if w.last != nil {
		args[1], args[2] = w.last.CreatedAt.UTC(), w.last.ID
	} else if w.filter.CreatedFrom != nil {
		args[1] = w.filter.CreatedFrom.UTC()
	}
	if w.filter.CreatedBefore != nil {
		inRun, args = inRun+" AND created_at < $4", append(args, w.filter.CreatedBefore.UTC())
	}
	first := fmt.Sprintf(" ORDER BY created_at, id LIMIT %d", limit)
	var runs []string
	for _, status := range w.filter.statuses() {
		for _, address := range w.filter.addresses() {
			runs = append(runs, fmt.Sprintf("SELECT * FROM (SELECT id, created_at FROM orders WHERE %s AND status = '%s' AND address %s%s) AS run",
				inRun, status, address, first))
		}
	}
	var id uuid.UUID
	err = store.ScanRows(ctx, tx, "SELECT id FROM ("+strings.Join(runs, " UNION ALL ")+") AS runs"+first, args, func() { ids = append(ids, id) }, &id)
	return ids, err
}
