package catalog

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
)

// Totals are a sale with the units and the money of its orders, as of one instant.
type Totals struct {
	Sale *ent.Sale
	// Units counts as HELD what pretend money paid for in a live shop, even if it was shipped.
	Units map[order.Status]int
	// revenue can outgrow 64 bits.
	revenue big.Int
}

// Paid counts the units of the orders that stand paid.
func (t *Totals) Paid() int {
	return t.Units[order.StatusPaid] + t.Units[order.StatusShipped] + t.Units[order.StatusCompleted]
}

// Revenue is the sum of the sale's lines in the export of money.
func (t *Totals) Revenue() money.Decimal { return money.Total(&t.revenue, t.Sale.Currency) }

func (t *Totals) earn(amount int64, times int) {
	t.revenue.Add(&t.revenue, new(big.Int).Mul(big.NewInt(amount), big.NewInt(int64(times))))
}

// Totals counts a sale's orders. They are nil if the sale is gone.
func (s *Service) Totals(ctx context.Context, caller access.Caller, of *ent.Sale) (*Totals, error) {
	if err := RequireInsight(caller, of); err != nil {
		return nil, err
	}
	return s.totals.Load(ctx, of.ID)
}

func newTotalsLoader(db *store.DB, liveShop bool) *batch.Loader[Totals] {
	return batch.NewLoader(func(t *Totals) uuid.UUID { return t.Sale.ID }, func(ctx context.Context, ids []uuid.UUID) (totals []*Totals, err error) {
		err = db.Snapshot(ctx, func(tx *ent.Tx) error {
			sales, err := tx.Sale.Query().Where(sale.IDIn(ids...)).All(ctx)
			if len(sales) == 0 {
				return err
			}
			t := tally{bySale: map[uuid.UUID]*Totals{}, liveShop: liveShop}
			for i, row := range sales {
				totals = append(totals, &Totals{Sale: row.Unwrap(), Units: map[order.Status]int{}})
				t.bySale[row.ID], t.ids, t.marks = totals[i], append(t.ids, row.ID), append(t.marks, fmt.Sprint("$", i+1))
			}
			if err := t.addOrders(ctx, tx); err != nil {
				return err
			}
			return t.addDisputes(ctx, tx)
		})
		return totals, err
	})
}

// tally adds up the totals of some sales. It need not read every payment, as
// money that an order did not take has refunds of its whole amount, and so adds nothing.
type tally struct {
	bySale   map[uuid.UUID]*Totals
	liveShop bool
	// ids are the sales as arguments, and marks stand for them in a statement.
	ids   []any
	marks []string
}

// addOrders groups by the amounts instead of summing them, as SQLite has no sums beyond 64 bits.
func (t tally) addOrders(ctx context.Context, tx *ent.Tx) error {
	var (
		saleID          uuid.UUID
		status          order.Status
		pretend         bool
		price, refunded int64
		orders, units   int
	)
	return store.ScanRows(ctx, tx, `
		SELECT sale_id, status, pretend, unit_price, refunded, COUNT(*), SUM(quantity) FROM orders
		WHERE sale_id IN (`+strings.Join(t.marks, ", ")+`) GROUP BY sale_id, status, pretend, unit_price, refunded`, t.ids, func() {
		totals := t.bySale[saleID]
		switch {
		case status == order.StatusUnpaid, status == order.StatusCancelled, status == order.StatusExpired:
		case !pretend || !t.liveShop:
			totals.earn(price, units)
			totals.earn(-refunded, orders)
		case status != order.StatusRefunded:
			status = order.StatusHeld
		}
		totals.Units[status] += units
	}, &saleID, &status, &pretend, &price, &refunded, &orders, &units)
}

// addDisputes deducts what banks have taken, and adds back the refunds that stand for the same money.
// It finds each one's sale by a subquery, so that it starts from the few disputes and not from the many orders.
func (t tally) addDisputes(ctx context.Context, tx *ent.Tx) error {
	var (
		saleID          uuid.UUID
		currency        string
		pretend         bool
		taken, refunded int64
	)
	return store.ScanRows(ctx, tx, `
		SELECT sale_id, currency, pretend, taken, refunded FROM (
			SELECT (SELECT o.sale_id FROM orders o WHERE o.id = p.order_id) AS sale_id, p.currency, COALESCE(p.mode, '') = 'TEST' AS pretend,
				CASE WHEN d.status IN ('OPEN', 'LOST') THEN d.amount ELSE 0 END AS taken, COALESCE(r.amount, 0) AS refunded
			FROM disputes d LEFT JOIN payments p ON p.id = d.payment_id LEFT JOIN refunds r ON r.id = d.id AND r.cause = 'DISPUTE'
		) AS disputed WHERE sale_id IN (`+strings.Join(t.marks, ", ")+`)`, t.ids, func() {
		if totals := t.bySale[saleID]; currency == totals.Sale.Currency && (!pretend || !t.liveShop) {
			totals.earn(refunded-taken, 1)
		}
	}, &saleID, &currency, &pretend, &taken, &refunded)
}
