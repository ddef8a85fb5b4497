package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/dispute"
	"seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

const insertRefundsSQL = `
INSERT INTO refunds (id, amount, status, reference, problem, failures, tries, retry_at,
	payment_id, cause, created_at, actor_id, key_id, reason, note, input_hash)
SELECT id, amount, status, NULLIF(reference, ''), NULLIF(problem, ''), failures, tries, retry_at,
	payment_id, cause, $1, actor_id, key_id, reason, note, `

const updateRefundsSQL = `
UPDATE refunds SET amount = a.amount, status = a.status, reference = NULLIF(a.reference, ''), problem = NULLIF(a.problem, ''),
	failures = a.failures, tries = a.tries, retry_at = a.retry_at
FROM %s WHERE refunds.id = a.id`

const upsertDisputesSQL = `
INSERT INTO disputes (id, payment_id, reference, amount, status, opened_at, closed_at)
SELECT id, payment_id, reference, amount, status, opened_at, closed_at FROM %s WHERE true
ON CONFLICT (id) DO UPDATE SET amount = excluded.amount, status = excluded.status, opened_at = excluded.opened_at, closed_at = excluded.closed_at`

// readReturns gives the paid payments of some orders their refunds and disputes. Most can have neither, and cost no read.
func (t *saleTx) readReturns(ctx context.Context, orders []*rules.Order) (err error) {
	paid := map[uuid.UUID]*ent.Payment{}
	var refunded, atProvider []uuid.UUID
	for _, o := range orders {
		for _, p := range o.Payments {
			if paid[p.ID] = p; p.Refund != payment.RefundNone || (p.Accepted && o.Refunded > 0) {
				refunded = append(refunded, p.ID)
			}
			if p.Intent != "" {
				atProvider = append(atProvider, p.ID)
			}
		}
	}
	if len(refunded) > 0 {
		var refunds []*ent.Refund
		refunds, err = t.tx.Refund.Query().Where(store.IDIn(refund.FieldPaymentID, refunded)).Order(refund.ByCreatedAt(), refund.ByID()).All(ctx)
		for _, r := range refunds {
			paid[r.PaymentID].Edges.Refunds = append(paid[r.PaymentID].Edges.Refunds, r)
		}
	}
	if err != nil || len(atProvider) == 0 {
		return err
	}
	disputes, err := t.tx.Dispute.Query().Where(store.IDIn(dispute.FieldPaymentID, atProvider)).Order(dispute.ByID()).All(ctx)
	for _, d := range disputes {
		paid[d.PaymentID].Edges.Disputes = append(paid[d.PaymentID].Edges.Disputes, d)
	}
	return err
}

// returns are the refunds and disputes that a batch writes.
type returns struct {
	added, edited []*ent.Refund
	disputes      []*ent.Dispute
}

// of adds those of a payment, which was nil before if it is new. The rules only ever append to both lists.
func (r *returns) of(before, p *ent.Payment) {
	stored := 0
	if before != nil {
		stored = len(before.Edges.Refunds)
	}
	r.edited, r.added = append(r.edited, p.Edges.Refunds[:stored]...), append(r.added, p.Edges.Refunds[stored:]...)
	r.disputes = append(r.disputes, p.Edges.Disputes...)
}

func (t *saleTx) saveReturns(db *store.DB, r returns) {
	added, disputes := r.added, r.disputes
	t.pending.add(bulk.Statement{Text: updateRefundsSQL, Table: refundTable(r.edited)})
	hash := bulk.Bytes(db, "NULLIF(input_hash, '')")
	t.pending.add(bulk.Statement{Text: insertRefundsSQL + hash + " FROM %s", Args: []any{t.Now}, Table: refundTable(added,
		bulk.ID("payment_id", func(i int) uuid.UUID { return added[i].PaymentID }),
		bulk.Text("cause", func(i int) refund.Cause { return added[i].Cause }),
		bulk.OptionalID("actor_id", func(i int) uuid.UUID { return *cmp.Or(added[i].ActorID, &uuid.Nil) }),
		bulk.OptionalID("key_id", func(i int) uuid.UUID { return *cmp.Or(added[i].KeyID, &uuid.Nil) }),
		bulk.OptionalText("reason", func(i int) *string { return added[i].Reason }),
		bulk.OptionalText("note", func(i int) *string { return added[i].Note }),
		bulk.Hex("input_hash", func(i int) []byte { return added[i].InputHash }),
	)})
	t.pending.add(bulk.Statement{Text: upsertDisputesSQL, Table: bulk.Of(len(disputes),
		bulk.ID("id", func(i int) uuid.UUID { return disputes[i].ID }),
		bulk.ID("payment_id", func(i int) uuid.UUID { return disputes[i].PaymentID }),
		bulk.Text("reference", func(i int) string { return disputes[i].Reference }),
		bulk.Number("amount", func(i int) int64 { return disputes[i].Amount }),
		bulk.Text("status", func(i int) dispute.Status { return disputes[i].Status }),
		bulk.Time("opened_at", func(i int) time.Time { return disputes[i].OpenedAt }),
		bulk.Time("closed_at", func(i int) *time.Time { return disputes[i].ClosedAt }),
	)})
}

func refundTable(refunds []*ent.Refund, more ...bulk.Column) bulk.Table {
	return bulk.Table{Rows: len(refunds), Columns: append([]bulk.Column{
		bulk.ID("id", func(i int) uuid.UUID { return refunds[i].ID }),
		bulk.Number("amount", func(i int) int64 { return refunds[i].Amount }),
		bulk.Text("status", func(i int) refund.Status { return refunds[i].Status }),
		bulk.Text("reference", func(i int) string { return refunds[i].Reference }),
		bulk.Text("problem", func(i int) string { return refunds[i].Problem }),
		bulk.Number("failures", func(i int) int { return refunds[i].Failures }),
		bulk.Number("tries", func(i int) int { return refunds[i].Tries }),
		bulk.Time("retry_at", func(i int) *time.Time { return refunds[i].RetryAt }),
	}, more...)}
}
