package ledger

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
)

// Difference is one way in which a sale's books are off.
type Difference struct {
	Sale    uuid.UUID `json:"sale"`
	Problem string    `json:"problem"`
}

func (d Difference) String() string { return fmt.Sprintf("sale %s: %s", d.Sale, d.Problem) }

// Audit checks the books of every sale but rehearsals, and says how many it checked.
func (l *Ledger) Audit(ctx context.Context) (int, []Difference, error) {
	ids, err := l.db.Sale.Query().Where(sale.RehearsalIsNil()).Order(sale.ByID()).IDs(ctx)
	if err != nil {
		return 0, nil, err
	}
	var differences []Difference
	for _, id := range ids {
		found, err := l.AuditSale(ctx, id)
		if err != nil {
			return 0, nil, err
		}
		differences = append(differences, found...)
	}
	return len(ids), differences, nil
}

// orderChecks each count the rows of a sale ($1) that break a rule.
func orderChecks() []struct{ problem, count string } {
	return []struct{ problem, count string }{
		{"%d buyers hold more than the limit", `
			SELECT COUNT(*) FROM (
				SELECT 1 FROM orders o JOIN sales s ON s.id = o.sale_id
				WHERE s.id = $1 AND s.per_buyer_limit > 0 AND NOT o.released
				GROUP BY o.buyer_id, s.per_buyer_limit HAVING SUM(o.quantity) > s.per_buyer_limit) AS buyers`},
		{"%d purchases have both an order and a refusal", `
			SELECT COUNT(*) FROM refusals r JOIN orders o ON o.id = r.id WHERE r.sale_id = $1`},
		{"%d orders hold or have released units against their status", `
			SELECT COUNT(*) FROM orders
			WHERE sale_id = $1 AND status <> 'REFUNDED' AND released <> (status IN ('CANCELLED', 'EXPIRED'))`},
		{"%d orders have a version ahead of the sale's", `
			SELECT COUNT(*) FROM orders o JOIN sales s ON s.id = o.sale_id WHERE s.id = $1 AND o.version > s.version`},
	}
}

// AuditSale recounts one sale's orders against its totals. It reads a snapshot, so it is safe in mid-sale.
func (l *Ledger) AuditSale(ctx context.Context, saleID uuid.UUID) ([]Difference, error) {
	var differences []Difference
	note := func(format string, args ...any) {
		differences = append(differences, Difference{saleID, fmt.Sprintf(format, args...)})
	}
	err := l.db.Snapshot(ctx, func(tx *ent.Tx) error {
		s, err := tx.Sale.Get(ctx, saleID)
		if err != nil {
			return err
		}
		var held, unpaid int
		err = scanRow(ctx, tx, `
			SELECT COALESCE(SUM(CASE WHEN NOT released THEN quantity END), 0),
				COALESCE(SUM(CASE WHEN status = 'UNPAID' THEN quantity END), 0)
			FROM orders WHERE sale_id = $1`, saleID, &held, &unpaid)
		if err != nil {
			return err
		}
		if total := held + s.Remaining + s.Returned; total != s.Stock {
			note("stock is %d, but %d in orders + %d remaining + %d returned make %d", s.Stock, held, s.Remaining, s.Returned, total)
		}
		if unpaid != s.Unpaid {
			note("unpaid is %d, but unpaid orders hold %d", s.Unpaid, unpaid)
		}
		if s.Review == sale.ReviewApproved && !s.Active && s.Remaining != 0 {
			note("it is settled, but still has %d units", s.Remaining)
		}
		for _, check := range orderChecks() {
			var broken int
			if err := scanRow(ctx, tx, check.count, saleID, &broken); err != nil {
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

// scanRow reads the one row of an aggregate over a sale.
func scanRow(ctx context.Context, tx *ent.Tx, query string, saleID uuid.UUID, into ...any) error {
	rows, err := tx.QueryContext(ctx, query, saleID)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
	}
	return rows.Err()
}
