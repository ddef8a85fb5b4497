package ledger

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/payment"
	"seckill/ent/sale"
	"seckill/internal/platform/bulk"
	"seckill/internal/stock/rules"
)

// Disown takes from a copy of a shop what belongs to the original.
// No instance may be serving it. If it is interrupted, it must be run again.
func (l *Ledger) Disown(ctx context.Context) error {
	if err := l.disownPayments(ctx); err != nil {
		return err
	}
	undrawn, err := l.db.Sale.Query().Where(sale.SeedNotNil(), sale.AdmissionEQ(sale.AdmissionLine), sale.DrawnAtIsNil(), sale.Or(sale.Active(true), sale.ListClosedAtIsNil())).IDs(ctx)
	if err != nil {
		return err
	}
	// The copy's draw must not give away the original's seed.
	for _, id := range undrawn {
		if err := l.db.Write(ctx, func(tx *ent.Tx) error { return tx.Sale.Update().Where(sale.ID(id)).SetSeed(newSeed()).Exec(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// disownPayments makes every payment one that was taken elsewhere, so that the copy can neither close nor refund it.
func (l *Ledger) disownPayments(ctx context.Context) error {
	for {
		ids, err := l.db.Payment.Query().Where(payment.ProviderNEQ(rules.Manual)).Limit(purgeSize).IDs(ctx)
		if len(ids) == 0 {
			return err
		}
		batch := bulk.Of(len(ids), bulk.ID("id", func(i int) uuid.UUID { return ids[i] }))
		err = l.db.Write(ctx, func(tx *ent.Tx) error {
			return bulk.Exec(ctx, l.db, tx, bulk.Statement{Text: `
				UPDATE payments SET provider = $1, url = NULL, problem = NULL, due_at = NULL,
					status = CASE status WHEN 'OPEN' THEN 'CLOSED' ELSE status END,
					refund = CASE refund WHEN 'NONE' THEN refund ELSE 'DONE' END
				FROM %s WHERE payments.id = a.id`,
				Table: batch, Args: []any{rules.Manual}},
				bulk.Statement{Text: `
				UPDATE refunds SET status = 'DONE', problem = NULL, retry_at = NULL FROM %s WHERE refunds.payment_id = a.id`, Table: batch})
		})
		if err != nil {
			return err
		}
	}
}
