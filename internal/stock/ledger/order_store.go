package ledger

import (
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/order"
	"seckill/ent/payment"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

const updateOrdersSQL = `
UPDATE orders SET status = a.status, released = a.released, pay_by = a.pay_by, paid_at = a.paid_at,
	recipient = a.recipient, recipient_phone = a.phone, address = a.address, readdressed = a.readdressed,
	carrier = a.carrier, tracking_number = a.tracking, shipped_at = a.shipped_at, pretend = a.pretend, refunded = a.refunded, version = a.version
FROM %s WHERE orders.id = a.id`

const insertPaymentsSQL = `
INSERT INTO payments (id, reference, url, status, amount, currency, accepted, refund, paid_at, due_at,
	intent, mode, failed_references, order_id, attempt, provider, return_url, created_at)
SELECT id, NULLIF(reference, ''), NULLIF(url, ''), status, amount, currency, accepted, refund, paid_at, due_at,
	NULLIF(intent, ''), NULLIF(mode, ''), failed_references, order_id, attempt, provider, NULLIF(return_url, ''), $1
FROM %s`

const updatePaymentsSQL = `
UPDATE payments SET reference = NULLIF(a.reference, ''), url = NULLIF(a.url, ''), status = a.status, amount = a.amount,
	currency = a.currency, accepted = a.accepted, refund = a.refund, paid_at = a.paid_at, due_at = a.due_at,
	unanswered_ms = a.unanswered_ms, waited_until = a.waited_until, problem = NULLIF(a.problem, ''),
	intent = NULLIF(a.intent, ''), mode = NULLIF(a.mode, ''), failed_references = a.failed_references
FROM %s WHERE payments.id = a.id`

// saveOrders writes what differs between the stored orders and the changed ones.
func (t *saleTx) saveOrders(db *store.DB, stored, changed map[uuid.UUID]*rules.Order) error {
	var orders []*ent.Order
	var added, edited []*ent.Payment
	var back returns
	for id, o := range changed {
		if o.Version != stored[id].Version {
			orders = append(orders, o.Order)
		}
		for _, p := range o.Payments {
			if was := stored[id].Payment(p.ID); was == nil {
				added = append(added, p)
				back.of(nil, p)
			} else if was != p {
				edited = append(edited, p)
				back.of(was, p)
			}
		}
	}
	if err := t.addVersioned(bulk.Statement{Text: updateOrdersSQL, Table: orderTable(orders)}); err != nil {
		return err
	}
	t.pending.add(bulk.Statement{Text: updatePaymentsSQL, Table: paymentTable(edited,
		bulk.Number("unanswered_ms", func(i int) int64 { return edited[i].UnansweredMs }),
		bulk.Time("waited_until", func(i int) *time.Time { return edited[i].WaitedUntil }),
		bulk.Text("problem", func(i int) string { return edited[i].Problem }),
	)})
	t.pending.add(bulk.Statement{Text: insertPaymentsSQL, Args: []any{t.Now}, Table: paymentTable(added,
		bulk.ID("order_id", func(i int) uuid.UUID { return added[i].OrderID }),
		bulk.Number("attempt", func(i int) int { return added[i].Attempt }),
		bulk.Text("provider", func(i int) string { return added[i].Provider }),
		bulk.Text("return_url", func(i int) string { return added[i].ReturnURL }),
	)})
	t.saveReturns(db, back)
	return nil
}

func orderTable(orders []*ent.Order) bulk.Table {
	return bulk.Of(len(orders),
		bulk.ID("id", func(i int) uuid.UUID { return orders[i].ID }),
		bulk.Text("status", func(i int) order.Status { return orders[i].Status }),
		bulk.Bool("released", func(i int) bool { return orders[i].Released }),
		bulk.Time("pay_by", func(i int) time.Time { return orders[i].PayBy }),
		bulk.Time("paid_at", func(i int) *time.Time { return orders[i].PaidAt }),
		bulk.OptionalText("recipient", func(i int) *string { return orders[i].Recipient }),
		bulk.OptionalText("phone", func(i int) *string { return orders[i].RecipientPhone }),
		bulk.OptionalText("address", func(i int) *string { return orders[i].Address }),
		bulk.Bool("readdressed", func(i int) bool { return orders[i].Readdressed }),
		bulk.OptionalText("carrier", func(i int) *string { return orders[i].Carrier }),
		bulk.OptionalText("tracking", func(i int) *string { return orders[i].TrackingNumber }),
		bulk.Time("shipped_at", func(i int) *time.Time { return orders[i].ShippedAt }),
		bulk.Bool("pretend", func(i int) bool { return orders[i].Pretend }),
		bulk.Number("refunded", func(i int) int64 { return orders[i].Refunded }),
		bulk.Number("version", func(i int) int64 { return orders[i].Version }),
	)
}

func paymentTable(payments []*ent.Payment, more ...bulk.Column) bulk.Table {
	return bulk.Table{Rows: len(payments), Columns: append([]bulk.Column{
		bulk.ID("id", func(i int) uuid.UUID { return payments[i].ID }),
		bulk.Text("reference", func(i int) string { return payments[i].Reference }),
		bulk.Text("intent", func(i int) string { return payments[i].Intent }),
		bulk.Text("mode", func(i int) payment.Mode { return payments[i].Mode }),
		bulk.List("failed_references", func(i int) column.Texts { return payments[i].FailedReferences }),
		bulk.Text("url", func(i int) string { return payments[i].URL }),
		bulk.Text("status", func(i int) payment.Status { return payments[i].Status }),
		bulk.Number("amount", func(i int) int64 { return payments[i].Amount }),
		bulk.Text("currency", func(i int) string { return payments[i].Currency }),
		bulk.Bool("accepted", func(i int) bool { return payments[i].Accepted }),
		bulk.Text("refund", func(i int) payment.Refund { return payments[i].Refund }),
		bulk.Time("paid_at", func(i int) *time.Time { return payments[i].PaidAt }),
		bulk.Time("due_at", func(i int) *time.Time { return payments[i].DueAt }),
	}, more...)}
}
