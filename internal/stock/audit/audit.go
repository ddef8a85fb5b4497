// Package audit recounts the books from their rows. It changes nothing, and takes no lock.
package audit

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/refund"
	"seckill/ent/sale"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// Difference is one way in which a sale's books are off.
type Difference struct {
	Sale    uuid.UUID `json:"sale"`
	Problem string    `json:"problem"`
}

func (d Difference) String() string { return fmt.Sprintf("sale %s: %s", d.Sale, d.Problem) }

// All checks the books of every sale but rehearsals, and says how many it checked.
func All(ctx context.Context, db *store.DB) (int, []Difference, error) {
	ids, err := store.RealSales(db.Sale).Order(sale.ByID()).IDs(ctx)
	if err != nil {
		return 0, nil, err
	}
	var differences []Difference
	for _, id := range ids {
		found, err := Sale(ctx, db, id)
		if err != nil {
			return 0, nil, err
		}
		differences = append(differences, found...)
	}
	return len(ids), differences, nil
}

// FailedRefunds counts the refunds that have been given up on.
func FailedRefunds(ctx context.Context, db *store.DB) (int, error) {
	return db.Refund.Query().Where(refund.StatusEQ(refund.StatusFailed), refund.AmountGT(0)).Count(ctx)
}

// check counts the rows of a sale ($1) that break a rule.
type check struct{ problem, count string }

func orderChecks() []check {
	return []check{
		{"%d buyers hold more than the limit", `
			SELECT COUNT(*) FROM (
				SELECT 1 FROM orders o JOIN sales s ON s.id = o.sale_id
				WHERE s.id = $1 AND s.per_buyer_limit > 0 AND NOT o.released
				GROUP BY o.buyer_id, s.per_buyer_limit HAVING SUM(o.quantity) > s.per_buyer_limit) AS buyers`},
		{"%d persons hold more than the limit", `
			SELECT COUNT(*) FROM (
				SELECT 1 FROM orders o JOIN sales s ON s.id = o.sale_id
				WHERE s.id = $1 AND s.per_buyer_limit > 0 AND NOT o.released AND o.person IS NOT NULL
				GROUP BY o.person, s.per_buyer_limit HAVING SUM(o.quantity) > s.per_buyer_limit) AS persons`},
		{"%d purchases have both an order and a refusal", `
			SELECT COUNT(*) FROM refusals r JOIN orders o ON o.id = r.id WHERE r.sale_id = $1`},
		{"%d orders hold or have released units against their status", `
			SELECT COUNT(*) FROM orders
			WHERE sale_id = $1
				AND released <> (status IN ('CANCELLED', 'EXPIRED') OR (status = 'REFUNDED' AND shipped_at IS NULL))`},
		{"%d orders differ from the end of their history", `
			SELECT COUNT(*) FROM orders o WHERE o.sale_id = $1 AND o.status <> COALESCE(
				(SELECT e.status FROM order_events e WHERE e.order_id = o.id ORDER BY e.position DESC LIMIT 1), '')`},
		{"%d orders have a version ahead of the sale's", `
			SELECT COUNT(*) FROM orders o JOIN sales s ON s.id = o.sale_id WHERE s.id = $1 AND o.version > s.version`},
	}
}

// Sale recounts one sale's orders against its totals. It reads a snapshot, so it is safe in mid-sale.
func Sale(ctx context.Context, db *store.DB, saleID uuid.UUID) ([]Difference, error) {
	var differences []Difference
	note := func(format string, args ...any) {
		differences = append(differences, Difference{saleID, fmt.Sprintf(format, args...)})
	}
	err := db.Snapshot(ctx, func(tx *ent.Tx) error {
		s, err := tx.Sale.Get(ctx, saleID)
		if err != nil {
			return err
		}
		if err := recountUnits(ctx, tx, s, note); err != nil {
			return err
		}
		if s.Review == sale.ReviewApproved && !s.Active && s.Remaining != 0 {
			note("it is settled, but still has %d units", s.Remaining)
		}
		checks := append(orderChecks(), moneyChecks()...)
		if s.Admission == sale.AdmissionLine {
			if err := walkLine(ctx, tx, s, note); err != nil {
				return err
			}
			checks = append(checks, lineChecks()...)
		}
		for _, check := range checks {
			var broken int
			if err := store.ScanRow(ctx, tx, check.count, []any{saleID}, &broken); err != nil {
				return err
			}
			if broken > 0 {
				note(check.problem, broken)
			}
		}
		return nil
	})
	return differences, err
}

// recountUnits recounts the orders of each variant against its counts, and those against the sale's.
func recountUnits(ctx context.Context, tx *ent.Tx, s *ent.Sale, note func(string, ...any)) error {
	type tally struct {
		held, unpaid    int
		lowest, highest int64
	}
	var (
		variant uuid.NullUUID
		row     tally
	)
	inOrders := map[uuid.UUID]tally{}
	err := store.ScanRows(ctx, tx, `
		SELECT variant_id, COALESCE(SUM(CASE WHEN NOT released THEN quantity END), 0), COALESCE(SUM(CASE WHEN status = 'UNPAID' THEN quantity END), 0),
			MIN(unit_price), MAX(unit_price)
		FROM orders WHERE sale_id = $1 GROUP BY variant_id`, []any{s.ID}, func() { inOrders[variant.UUID] = row }, &variant, &row.held, &row.unpaid, &row.lowest, &row.highest)
	for _, v := range rules.VariantsOf(s) {
		of := ""
		found, ordered := inOrders[v.ID]
		if delete(inOrders, v.ID); v.ID != uuid.Nil {
			of = fmt.Sprintf("variant %s: ", v.ID)
		}
		if total := found.held + v.Remaining + v.Returned; total != v.Stock || v.Remaining < 0 {
			note("%sstock is %d, but %d in orders + %d remaining + %d returned make %d", of, v.Stock, found.held, v.Remaining, v.Returned, total)
		}
		if price := rules.PriceOf(s, v.ID); ordered && (found.lowest != price.Minor || found.highest != price.Minor) {
			note("%sthe price is %s, but some orders have another", of, price)
		}
		if found.unpaid != v.Unpaid {
			note("%sunpaid is %d, but unpaid orders hold %d", of, v.Unpaid, found.unpaid)
		}
	}
	if len(inOrders) > 0 {
		note("it has orders of %d variants that it does not offer", len(inOrders))
	}
	if sum := rules.VariantsOf(s).Sum(); sum != rules.UnitsOf(s, uuid.Nil) {
		note("its counts are %+v, but those of its variants add up to %+v", rules.UnitsOf(s, uuid.Nil), sum)
	}
	return err
}
