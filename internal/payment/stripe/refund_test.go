package stripe_test

import (
	"net/http"
	"sync"
	"testing"

	"seckill/internal/payment"
	"seckill/internal/payment/stripetest"
)

func TestARefundIsNotSentAgainAfterItsKeyIsForgotten(t *testing.T) {
	a := newAccount(t)
	reference := a.paid()
	a.DropReplies(stripetest.CreateRefund, 100)
	_, err := a.provider.Refund(t.Context(), reference)
	wantUnknownOutcome(t, err)
	a.ForgetKeys()
	sent := a.Calls(stripetest.CreateRefund)
	a.wantRefund(reference, payment.RefundDone, 1)
	if a.Calls(stripetest.CreateRefund) != sent {
		t.Fatal("the refund was sent again")
	}
	a.wantCheck(reference, paid)
}

func TestRefundsAtOnceMakeOne(t *testing.T) {
	a := newAccount(t)
	reference := a.paid()
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if state, err := a.provider.Refund(t.Context(), reference); err != nil || state != payment.RefundDone {
				t.Errorf("Refund = %v, %v", state, err)
			}
		})
	}
	callers.Wait()
	a.wantRefund(reference, payment.RefundDone, 1)
}

func TestAPendingRefundIsAwaitedAndAFailedOneIsMadeAgain(t *testing.T) {
	a := newAccount(t)
	reference := a.paid()
	a.HoldRefunds(true)
	a.wantRefund(reference, payment.RefundPending, 1)
	a.wantRefund(reference, payment.RefundPending, 1)
	a.FinishRefund(reference, false)
	a.wantRefund(reference, payment.RefundPending, 2)
	a.FinishRefund(reference, true)
	a.wantRefund(reference, payment.RefundDone, 2)
}

func TestRefundsThatKeepFailingAreGivenUp(t *testing.T) {
	a := newAccount(t)
	reference := a.paid()
	for n := range 5 {
		a.wantRefund(reference, payment.RefundDone, n+1)
		a.FinishRefund(reference, false)
	}
	_, err := a.provider.Refund(t.Context(), reference)
	wantRefusal(t, err, "another way")
}

func TestRefundsFromTheDashboardCount(t *testing.T) {
	a := newAccount(t)
	part, raced := a.paid(), a.paid()
	a.RefundInDashboard(part, 999)
	a.wantRefund(part, payment.RefundDone, 2)
	if rest := a.Refunds(part)[1].Amount; rest != 1000 {
		t.Fatalf("refunded %d, want the remaining 1000", rest)
	}
	a.Before(stripetest.CreateRefund, func() { a.RefundInDashboard(raced, price.Minor) })
	a.wantRefund(raced, payment.RefundDone, 1)
}

func TestARefusedRefundCanBeTriedAgain(t *testing.T) {
	a := newAccount(t)
	reference := a.paid()
	a.FailNext(stripetest.CreateRefund, http.StatusBadRequest, "balance_insufficient")
	_, err := a.provider.Refund(t.Context(), reference)
	wantRefusal(t, err, "balance_insufficient")
	a.wantRefund(reference, payment.RefundDone, 1)
}

func TestAnUnpaidPaymentIsNotRefunded(t *testing.T) {
	a := newAccount(t)
	_, err := a.provider.Refund(t.Context(), a.start(request(price)))
	wantRefusal(t, err, "not been paid")
}
