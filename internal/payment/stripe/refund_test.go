package stripe_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/refund"
	"seckill/internal/stock/rules"
	"seckill/test/stripetest"
)

func TestOneTryMakesOneRefundHoweverOftenItIsSent(t *testing.T) {
	a := newAccount(t)
	asked := a.refundOf(a.paid(), 500)
	a.DropReplies(stripetest.CreateRefund, 100)
	_, err := a.provider.Refund(t.Context(), asked)
	wantUnknownOutcome(t, err)
	a.DropReplies(stripetest.CreateRefund, 0)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			_, err := a.provider.Refund(t.Context(), asked)
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	made := a.wantRefund(asked, refund.StatusDone, 1)

	listed, err := a.provider.Refunds(t.Context(), asked.Intent)
	require.NoError(t, err)
	assert.Equal(t, []rules.ProviderRefund{{Reference: made.Reference, Refund: asked.Refund, Amount: 500, Status: refund.StatusDone}}, listed)
}

func TestAFailedTrySaysWhyAndTheNextIsAnotherRefund(t *testing.T) {
	a := newAccount(t)
	asked := a.refundOf(a.paid(), price.Minor)
	a.FailNext(stripetest.CreateRefund, http.StatusBadRequest, "balance_insufficient")
	assert.Contains(t, a.wantRefund(asked, refund.StatusFailed, 0).Problem, "balance_insufficient")

	asked.Failures++
	a.SetShortBalance(true)
	assert.Contains(t, a.wantRefund(asked, refund.StatusFailed, 1).Problem, "insufficient_funds")

	asked.Failures++
	a.SetShortBalance(false)
	a.HoldRefunds(true)
	a.wantRefund(asked, refund.StatusDue, 2)
}

func TestAnErrorThatStripeReplaysEndsTheTryWithoutASecondKey(t *testing.T) {
	a := newAccount(t)
	asked := a.refundOf(a.paid(), 500)
	a.FailNext(stripetest.CreateRefund, http.StatusInternalServerError, "")
	_, _ = a.provider.Refund(t.Context(), asked)
	assert.Empty(t, a.wantRefund(asked, refund.StatusFailed, 0).Problem)
}

func TestARefundFromTheDashboardIsListedAndLeavesOnlyTheRest(t *testing.T) {
	a := newAccount(t)
	asked := a.refundOf(a.paid(), price.Minor)
	a.RefundInDashboard(asked.Reference, 999)
	assert.NotEmpty(t, a.wantRefund(asked, refund.StatusFailed, 1).Problem)
	asked.Amount.Minor = 1000
	a.wantRefund(asked, refund.StatusDone, 2)

	listed, err := a.provider.Refunds(t.Context(), asked.Intent)
	require.NoError(t, err)
	require.Len(t, listed, 2)
	assert.Equal(t, rules.ProviderRefund{Reference: listed[0].Reference, Amount: 999, Status: refund.StatusDone}, listed[0])
}
