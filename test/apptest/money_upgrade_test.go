package apptest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv"
)

// storedSession is what the second release asked of Stripe for one payment, and what came of it.
type storedSession struct {
	Request string
	Live    bool
	Paid    int64
	Refunds []struct{ Request, Status string }
}

// replay gives the stand-in the session, and returns it.
func (s stripeShop) replay(stored storedSession) stripetest.Session {
	s.t.Helper()
	key := stripetest.Key
	if stored.Live {
		key = stripetest.LiveKey
	}
	post := func(path, form string) {
		request := httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, path, strings.NewReader(form))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.Header.Set("Authorization", "Bearer "+key)
		reply := httptest.NewRecorder()
		s.stripe.ServeHTTP(reply, request)
		require.Equal(s.t, http.StatusOK, reply.Code, reply.Body)
	}
	post("/v1/checkout/sessions", stored.Request)
	sessions := s.stripe.Sessions()
	made := sessions[len(sessions)-1]
	if stored.Paid > 0 {
		require.True(s.t, s.stripe.PayAmount(made.ID, stored.Paid))
	}
	s.stripe.HoldRefunds(true)
	defer s.stripe.HoldRefunds(false)
	for _, refund := range stored.Refunds {
		post("/v1/refunds", refund.Request)
		if refund.Status != "pending" {
			s.stripe.FinishRefund(made.ID, refund.Status == "succeeded")
		}
	}
	return made
}

// testdata/format-2-money has a shop that the second release ran with the sandbox, a test key and a live key in turn.
func TestPaymentsAndRefundsOfTheSecondReleaseOpenWholeAndGoOn(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		var old struct {
			Sale     string
			Orders   map[string]string
			Sessions []storedSession
		}
		s := stripeShop{loadShop(t, url, "format-2-money", &old), stripetest.New(t)}
		s.stripe.SetRate(1000)
		s.stripe.SetManagedPayments(false)
		pages := map[string]paymentView{}
		for _, stored := range old.Sessions {
			made := s.replay(stored)
			pages[made.Order] = paymentView{URL: made.URL}
		}
		named := func(name string) (order, paymentView) { return order{ID: old.Orders[name]}, pages[old.Orders[name]] }
		live := s.withKey(stripetest.LiveKey)
		s.restart(live...)
		operator, running := s.operator(), sale{shop: s.shop, id: old.Sale}

		for name, want := range map[string][]string{
			"sandbox": {"HELD", "PAID/NONE"}, "test": {"HELD", "PAID/NONE"}, "sandboxRefunded": {"REFUNDED", "PAID/DONE"},
			"paid": {"PAID", "PAID/NONE"}, "refunded": {"REFUNDED", "PAID/DONE"}, "pending": {"REFUNDED", "PAID/DUE"},
			"failed": {"REFUNDED", "PAID/FAILED"}, "returned": {"UNPAID", "PAID/DONE"}, "open": {"UNPAID", "OPEN/NONE"},
		} {
			o, _ := named(name)
			assert.Equal(t, want, operator.record(o).states(), name)
			assert.Equal(t, name != "test" && !strings.HasPrefix(name, "sandbox"), operator.moneyOf(o).Payments[0].Real, name)
		}
		assert.Equal(t, "9.90", running.revenue())
		s.audit()

		o, p := named("refunded")
		s.tell(stripetest.RefundUpdated, p)
		r := operator.moneyOf(o)
		require.Equal(t, []string{"REFUNDED", "9.90 MERCHANT DONE"}, r.lines())
		assert.Equal(t, []string{"9.90", "Changed their mind"}, []string{r.Refunded.Amount, r.Refunds[0].Reason})
		assert.NotEmpty(t, r.Refunds[0].Actor.ID)

		o, p = named("pending")
		s.stripe.FinishRefund(p.URL, true)
		s.tell(stripetest.RefundUpdated, p)
		operator.awaitMoney(o, "REFUNDED", "9.90 MERCHANT DONE")
		assert.Len(t, s.stripe.Refunds(p.URL), 1)

		o, p = named("failed")
		require.Zero(t, operator.objection(retryRefundMutation, vars{"id": operator.moneyOf(o).Payments[0].ID}))
		operator.awaitMoney(o, "REFUNDED", "9.90 MERCHANT DONE")
		assert.Len(t, s.stripe.Refunds(p.URL), 8)

		o, p = named("paid")
		s.stripe.Dispute(p.URL, false)
		s.tell(stripetest.DisputeCreated, p)
		operator.awaitMoney(o, "HELD", "dispute OPEN")

		o, p = named("open")
		require.True(t, s.stripe.Pay(p.URL))
		s.tell(stripetest.Completed, p)
		operator.awaitMoney(o, "PAID")

		s.assertRevenueIsBalance(running, stripetest.LiveKey)
		s.stopAll()
		s.mustRun(s.with(live, "audit", "--provider"))
		assertFailsNaming(t, s.run(s.with([]string{withSandbox, atHome}, "serve")), "seckill adopt copy")
	})
}
