package ledger

import (
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/payment"
	"seckill/internal/stock/rules"
)

const updateOrdersSQL = `
UPDATE orders SET status = a.status, released = a.released, pay_by = a.pay_by, paid_at = a.paid_at,
	recipient = a.recipient, recipient_phone = a.phone, address = a.address, readdressed = a.readdressed,
	carrier = a.carrier, tracking_number = a.tracking, shipped_at = a.shipped_at, version = a.version
FROM %s WHERE orders.id = a.id`

const insertPaymentsSQL = `
INSERT INTO payments (id, reference, url, status, amount, currency, accepted, refund, paid_at, due_at,
	order_id, attempt, provider, return_url, created_at)
SELECT id, NULLIF(reference, ''), NULLIF(url, ''), status, amount, currency, accepted, refund, paid_at, due_at,
	order_id, attempt, provider, NULLIF(return_url, ''), $1
FROM %s`

const updatePaymentsSQL = `
UPDATE payments SET reference = NULLIF(a.reference, ''), url = NULLIF(a.url, ''), status = a.status, amount = a.amount,
	currency = a.currency, accepted = a.accepted, refund = a.refund, paid_at = a.paid_at, due_at = a.due_at,
	unanswered_ms = a.unanswered_ms, waited_until = a.waited_until, problem = NULLIF(a.problem, ''),
	refund_tries = a.refund_tries, failed_refunds = a.failed_refunds
FROM %s WHERE payments.id = a.id`

// saveOrders writes what differs between the stored orders and the changed ones, in three statements at most.
func (l *Ledger) saveOrders(ctx context.Context, t *saleTx, stored, changed map[uuid.UUID]*rules.Order) error {
	var orders []*ent.Order
	var added, edited []*ent.Payment
	for id, o := range changed {
		if o.Version != stored[id].Version {
			orders = append(orders, o.Order)
		}
		for _, p := range o.Payments {
			if was := stored[id].Payment(p.ID); was == nil {
				added = append(added, p)
			} else if was != p {
				edited = append(edited, p)
			}
		}
	}
	if err := l.execVersioned(ctx, t, updateOrdersSQL, orderTable(orders)); err != nil {
		return err
	}
	if err := l.exec(ctx, t.tx, updatePaymentsSQL, paymentTable(edited,
		numberColumn("unanswered_ms", func(i int) int64 { return edited[i].UnansweredMs }),
		timeColumn("waited_until", func(i int) *time.Time { return edited[i].WaitedUntil }),
		textColumn("problem", func(i int) string { return edited[i].Problem }),
		numberColumn("refund_tries", func(i int) int { return edited[i].RefundTries }),
		numberColumn("failed_refunds", func(i int) int { return edited[i].FailedRefunds }),
	)); err != nil {
		return err
	}
	return l.exec(ctx, t.tx, insertPaymentsSQL, paymentTable(added,
		idColumn("order_id", func(i int) uuid.UUID { return added[i].OrderID }),
		numberColumn("attempt", func(i int) int { return added[i].Attempt }),
		textColumn("provider", func(i int) string { return added[i].Provider }),
		textColumn("return_url", func(i int) string { return added[i].ReturnURL }),
	), t.Now)
}

func orderTable(orders []*ent.Order) table {
	return table{len(orders), []batchColumn{
		idColumn("id", func(i int) uuid.UUID { return orders[i].ID }),
		textColumn("status", func(i int) order.Status { return orders[i].Status }),
		boolColumn("released", func(i int) bool { return orders[i].Released }),
		timeColumn("pay_by", func(i int) time.Time { return orders[i].PayBy }),
		timeColumn("paid_at", func(i int) *time.Time { return orders[i].PaidAt }),
		optionalTextColumn("recipient", func(i int) *string { return orders[i].Recipient }),
		optionalTextColumn("phone", func(i int) *string { return orders[i].RecipientPhone }),
		optionalTextColumn("address", func(i int) *string { return orders[i].Address }),
		boolColumn("readdressed", func(i int) bool { return orders[i].Readdressed }),
		optionalTextColumn("carrier", func(i int) *string { return orders[i].Carrier }),
		optionalTextColumn("tracking", func(i int) *string { return orders[i].TrackingNumber }),
		timeColumn("shipped_at", func(i int) *time.Time { return orders[i].ShippedAt }),
		numberColumn("version", func(i int) int64 { return orders[i].Version }),
	}}
}

func paymentTable(payments []*ent.Payment, more ...batchColumn) table {
	return table{len(payments), append([]batchColumn{
		idColumn("id", func(i int) uuid.UUID { return payments[i].ID }),
		textColumn("reference", func(i int) string { return payments[i].Reference }),
		textColumn("url", func(i int) string { return payments[i].URL }),
		textColumn("status", func(i int) payment.Status { return payments[i].Status }),
		numberColumn("amount", func(i int) int64 { return payments[i].Amount }),
		textColumn("currency", func(i int) string { return payments[i].Currency }),
		boolColumn("accepted", func(i int) bool { return payments[i].Accepted }),
		textColumn("refund", func(i int) payment.Refund { return payments[i].Refund }),
		timeColumn("paid_at", func(i int) *time.Time { return payments[i].PaidAt }),
		timeColumn("due_at", func(i int) *time.Time { return payments[i].DueAt }),
	}, more...)}
}
