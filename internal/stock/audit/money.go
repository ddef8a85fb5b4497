package audit

// Parts of statements about an order o and a payment p.
const (
	ordersWhere   = `SELECT COUNT(*) FROM orders o WHERE o.sale_id = $1 AND `
	paymentsWhere = `SELECT COUNT(*) FROM payments p JOIN orders o ON o.id = p.order_id WHERE o.sale_id = $1 AND `
	refundedOfP   = `(SELECT COALESCE(SUM(r.amount), 0) FROM refunds r WHERE r.payment_id = p.id)`
	acceptedOfO   = ` FROM payments p WHERE p.order_id = o.id AND p.accepted`
	// lostOfP asks for the refund, which stays if the bank later decides for the shop after all.
	lostOfP = `EXISTS (SELECT 1 FROM refunds r WHERE r.payment_id = p.id AND r.cause = 'DISPUTE')`
)

// hasRefund is true of a payment with a refund in a status. Adding nothing to the column keeps a planner off its index.
func hasRefund(status string) string {
	return `EXISTS (SELECT 1 FROM refunds r WHERE r.payment_id = p.id AND r.amount > 0 AND r.status || '' = '` + status + `')`
}

// hasDispute is true of an order whose payment has a dispute in one of some statuses.
func hasDispute(statuses string) string {
	return `EXISTS (SELECT 1` + acceptedOfO + ` AND EXISTS (SELECT 1 FROM disputes d WHERE d.payment_id = p.id AND d.status IN (` + statuses + `)))`
}

func moneyChecks() []check {
	disputed := hasDispute(`'INQUIRY', 'OPEN'`)
	lost := hasDispute(`'LOST'`) + ` OR EXISTS (SELECT 1` + acceptedOfO + ` AND ` + lostOfP + `)`
	due, failed := hasRefund("DUE"), hasRefund("FAILED")
	return []check{
		{"%d orders do not have one payment of their total if paid, and none if not", ordersWhere + `
			CASE WHEN o.status IN ('UNPAID', 'CANCELLED', 'EXPIRED') THEN 0 ELSE 1 END <> (
				SELECT COALESCE(SUM(CASE WHEN p.status = 'PAID' AND p.amount = o.unit_price * o.quantity
					AND p.currency = o.currency THEN 1 ELSE 2 END), 0)` + acceptedOfO + `)`},
		{"%d orders differ from their payment in how much is refunded", ordersWhere +
			`o.refunded <> COALESCE((SELECT SUM(` + refundedOfP + `)` + acceptedOfO + `), 0)`},
		{"%d orders differ from their payment in whether the money is pretend", ordersWhere +
			`o.pretend <> EXISTS (SELECT 1` + acceptedOfO + ` AND p.mode || '' = 'TEST')`},
		// The refunds of an order that cost nothing reach its total from the start.
		{"%d orders are REFUNDED without full refunds or a lost dispute, or the other way round", ordersWhere +
			`o.unit_price > 0 AND (o.status = 'REFUNDED') <> (o.refunded >= o.unit_price * o.quantity OR ` + lost + `)`},
		{"%d orders are PAID although their payment is disputed", ordersWhere + `o.status = 'PAID' AND ` + disputed},
		{"%d orders are HELD without a dispute or pretend money, or after they were shipped", ordersWhere +
			`o.status = 'HELD' AND (o.shipped_at IS NOT NULL OR NOT (o.pretend OR ` + disputed + `))`},
		{"%d payments are paid at no time", paymentsWhere + `p.status = 'PAID' AND p.paid_at IS NULL`},
		{"%d payments have more refunded than was paid", paymentsWhere + refundedOfP + ` > p.amount`},
		{"%d payments that their order did not take are not refunded in full", paymentsWhere +
			`p.status = 'PAID' AND NOT p.accepted AND ` + refundedOfP + ` < p.amount`},
		{"%d payments have a refund of money that never came", paymentsWhere +
			`p.status <> 'PAID' AND (p.refund <> 'NONE' OR ` + refundedOfP + ` > 0)`},
		{"%d payments have a refund status that their refunds do not bear out", paymentsWhere + `p.status = 'PAID' AND NOT CASE
			WHEN p.amount = 0 THEN (p.refund <> 'NONE') = (o.status = 'REFUNDED' OR NOT p.accepted)
			WHEN ` + refundedOfP + ` < p.amount AND NOT ` + lostOfP + ` THEN p.refund = 'NONE'
			WHEN p.refund = 'DUE' THEN ` + due + `
			WHEN p.refund = 'FAILED' THEN ` + failed + `
			ELSE p.refund = 'DONE' AND NOT ` + due + ` AND NOT ` + failed + ` END`},
		{"%d payments are unfinished, and will never be looked at again", paymentsWhere +
			`p.due_at IS NULL AND (p.status = 'OPEN' OR p.refund = 'DUE' OR ` + due + `)`},
	}
}
