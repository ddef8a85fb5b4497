package apptest

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
)

const retryRefundMutation = `mutation($id: ID!) { retryRefund(paymentId: $id) { ` + userErrorFields + ` } }`

func TestRefundIsDueUntilOneHasSucceeded(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	sale, buyer := s.openSale(1), s.buyer()
	o, p := s.buyAndPay(buyer, sale)
	s.stripe.HoldRefunds(true)
	s.stripe.FailNext(stripetest.CreateRefund, http.StatusBadRequest, "balance_insufficient")

	require.Empty(t, s.operator().tryOn(o, refundMutation))
	s.skipRest(p, 1)
	s.awaitRefunds(p, "pending")
	assert.Equal(t, []string{"REFUNDED", "PAID/DUE"}, buyer.record(o).states())
	s.audit()

	s.stripe.FinishRefund(p.URL, false)
	s.tell(stripetest.RefundFailed, p)
	s.skipRest(p, 2)
	s.awaitRefunds(p, "failed", "pending")
	s.stripe.FinishRefund(p.URL, true)
	s.tell(stripetest.RefundUpdated, p)
	buyer.awaitStates(o, "REFUNDED", "PAID/DONE")

	// A bank can send a refund back days later.
	s.stripe.HoldRefunds(false)
	s.stripe.FinishRefund(p.URL, false)
	s.tell(stripetest.RefundFailed, p)
	s.skipRest(p, 3)
	s.awaitRefunds(p, "failed", "failed", "succeeded")
	buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
	sale.checkBooks(1)
}

func TestARefundThatFailsForAWeekIsShownAndCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	const tries = 7
	s := newStripeShop(t)
	in := s.serve(monitored)
	sale, buyer, operator := s.openSale(1), s.buyer(), s.operator()
	o, p := s.buyAndPay(buyer, sale)
	s.stripe.SetShortBalance(true)

	require.Empty(t, operator.tryOn(o, refundMutation))
	var rested time.Duration
	for try := 1; try < tries; try++ {
		rested += s.skipRest(p, try)
	}
	buyer.awaitStates(o, "REFUNDED", "PAID/FAILED")

	assert.Greater(t, rested, 7*24*time.Hour)
	assert.Equal(t, slices.Repeat([]string{"failed"}, tries), s.refundStatuses(p))
	r := operator.record(o)
	assert.Contains(t, r.Payments[0].Problem, "insufficient_funds")
	assert.Contains(t, r.kinds(), "REFUND_FAILED")
	listed := must[struct{ Nodes []order }](operator, `{ merchantOrders(refund: FAILED) { nodes { id } } }`, nil)
	assert.Equal(t, []order{{ID: o.ID}}, listed.Nodes)
	in.awaitMetrics(series{"seckill_refunds_failed_total": 1})
	assert.Contains(t, s.mustRun(s.command("audit")), "failed for good: 1")
	var due *time.Time
	require.NoError(t, s.postgres().QueryRow(`SELECT due_at FROM payments`).Scan(&due))
	assert.Nil(t, due, "it is still polled")

	s.stripe.SetShortBalance(false)
	require.Zero(t, operator.objection(retryRefundMutation, vars{"id": p.ID}))
	buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
	assert.Zero(t, operator.objection(retryRefundMutation, vars{"id": p.ID}), "a repeat")
	assert.Len(t, s.stripe.Refunds(p.URL), tries+1)
}
