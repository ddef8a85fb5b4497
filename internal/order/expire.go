package order

import (
	"context"
	"errors"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/ent/payment"
	"seckill/ent/predicate"
	"seckill/internal/platform/page"
	"seckill/internal/stock/rules"
)

// overtakeEvery is after how many pages of a backlog the other sales get one.
// Finding their orders reads past the backlog, which is too costly for every page.
const overtakeEvery = 4

// ExpireDue expires every order that is overdue, oldest first. It pages through
// them, so neither one that cannot be changed nor one sale's thousands hold up the rest.
func (s *Service) ExpireDue(ctx context.Context) error {
	round := expiry{Service: s, seen: map[uuid.UUID]int{}}
	var after page.Cursor
	for pages := 1; ; pages++ {
		due, err := round.expirePage(ctx, after, nil)
		if err == nil && due.HasNext && pages%overtakeEvery == 0 {
			_, err = round.expirePage(ctx, due.End, round.crowded)
		}
		if err != nil || !due.HasNext {
			return errors.Join(append(round.failures, err)...)
		}
		after = due.End
	}
}

// expiry is one call of ExpireDue.
type expiry struct {
	*Service
	// seen counts each sale's overdue orders. A sale with a page's worth is crowded.
	seen     map[uuid.UUID]int
	crowded  []uuid.UUID
	failures []error
}

func (e *expiry) expirePage(ctx context.Context, after page.Cursor, exceptSales []uuid.UUID) (due page.Page[*ent.Order], err error) {
	request := page.Request{Size: rules.MaxBatch, After: after}
	query := e.db.Order.Query().Where(overdue(e.db.Now()), request.Oldest(entorder.FieldPayBy))
	if len(exceptSales) > 0 {
		query.Where(entorder.SaleIDNotIn(exceptSales...))
	}
	rows, err := query.Select(entorder.FieldSaleID, entorder.FieldPayBy).All(ctx)
	if err != nil {
		return due, err
	}
	due = page.Of(request, rows, func(o *ent.Order) page.Cursor { return page.At(o.PayBy, o.ID) })
	bySale := map[uuid.UUID][]uuid.UUID{}
	for _, o := range due.Rows {
		if e.seen[o.SaleID]++; e.seen[o.SaleID] == rules.MaxBatch {
			e.crowded = append(e.crowded, o.SaleID)
		}
		bySale[o.SaleID] = append(bySale[o.SaleID], o.ID)
	}
	for _, oldest := range due.Rows {
		if ids, waiting := bySale[oldest.SaleID]; waiting {
			delete(bySale, oldest.SaleID)
			e.failures = append(e.failures, e.ledger.ChangeOrders(ctx, oldest.SaleID, ids, rules.Expire()))
		}
	}
	return due, nil
}

// overdue selects the orders that rules.Expire would release.
func overdue(now time.Time) predicate.Order {
	return entorder.And(entorder.StatusEQ(entorder.StatusUnpaid), entorder.PayByLTE(now), func(orders *sql.Selector) {
		payments := sql.Dialect(orders.Dialect()).Table(payment.Table)
		orders.Where(sql.NotExists(sql.Dialect(orders.Dialect()).Select(payments.C(payment.FieldID)).From(payments).Where(sql.And(
			sql.ColumnsEQ(payments.C(payment.FieldOrderID), orders.C(entorder.FieldID)),
			sql.EQ(payments.C(payment.FieldStatus), payment.StatusOpen),
			sql.LT(payments.C(payment.FieldUnansweredMs), rules.ProviderPatience.Milliseconds()),
		))))
	})
}
