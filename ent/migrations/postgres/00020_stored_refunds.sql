-- +goose Up

-- Each statement leaves alone what it has already done.

UPDATE payments SET mode = CASE
    WHEN provider = 'SANDBOX' OR substr(reference, 1, 8) = 'cs_test_' OR reference = CAST(id AS text) THEN 'TEST' ELSE 'LIVE' END
WHERE mode IS NULL AND attempt > 0 AND (reference IS NOT NULL OR provider = 'SANDBOX');

UPDATE orders SET pretend = true WHERE NOT pretend AND id IN (SELECT order_id FROM payments WHERE mode = 'TEST' AND accepted);

INSERT INTO refunds (id, payment_id, amount, status, cause, created_at, actor_id, key_id, reason, problem, failures, tries, retry_at)
SELECT p.id, p.id, p.amount, p.refund, CASE WHEN p.accepted THEN 'MERCHANT' ELSE 'UNWANTED' END, COALESCE(e.at, p.paid_at, p.created_at),
    e.actor_id, e.key_id, e.note, p.problem, p.refund_tries, p.refund_tries, CASE WHEN p.problem IS NOT NULL THEN p.due_at END
FROM payments p LEFT JOIN order_events e ON p.accepted AND e.order_id = p.order_id AND e.kind = 'REFUNDED'
WHERE p.refund <> 'NONE' AND NOT EXISTS (SELECT 1 FROM refunds r WHERE r.payment_id = p.id);

UPDATE refunds SET status = p.refund, problem = p.problem FROM payments p
WHERE p.id = refunds.payment_id AND refunds.status = 'DUE' AND p.refund IN ('DONE', 'FAILED') AND p.due_at IS NULL;

UPDATE orders SET refunded = p.amount FROM payments p
WHERE p.order_id = orders.id AND p.accepted AND p.refund <> 'NONE' AND orders.refunded = 0;
