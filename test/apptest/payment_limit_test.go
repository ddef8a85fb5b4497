package apptest

import (
	"cmp"
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
)

var (
	winners      = flag.Int("winners", 150, "how many winners ask Stripe for a pay page at once")
	loseWebhooks = flag.Bool("lose-webhooks", true, "whether every third of their webhooks is lost")
)

// The time to pay is shorter than the wait for a pay page. Every third webhook is lost, so closing needs calls too.
// Every winner must ask before the deadline, so no other test runs beside this one.
func TestWinnersWhoWaitForStripesRateLimitLoseNoOrder(t *testing.T) {
	s := newStripeShop(t)
	instances := []*instance{s.serve(), s.serve()}
	sale, buyers := s.openSale(*winners), s.buyers(*winners)
	won := rush(sale, buyers)
	require.Equal(t, tally{"ORDERED": *winners}, count(won))
	deadline := time.Now().Add(shortWindow + time.Duration(*winners)*5*time.Millisecond)
	s.exec(`UPDATE orders SET pay_by = $1`, deadline)

	began := time.Now()
	paid := atOnce(*winners, func(i int) outcome {
		for {
			// A buyer's waits can add up to more than the harness's patience with one call.
			reply, err := buyers[i].once().send(startPaymentMutation, vars{"id": won[i].purchase.Order.ID})
			payload, refused := decode[paymentPayload](reply)
			switch code := errorCode(cmp.Or(err, refused)) + payload.refusal().Code; {
			case code == "BUSY":
				time.Sleep(time.Duration(reply.Errors[0].Extensions.RetryAfterMs) * time.Millisecond)
				continue
			case code != "":
				return outcome{code: code}
			case !s.stripe.Pay(payload.Payment.URL):
				return outcome{code: "a closed page"}
			case i%3 != 0 || !*loseWebhooks:
				s.stripe.Send(instances[i%2].stripeWebhook(), stripetest.Completed, payload.Payment.URL)
			}
			return outcome{code: "charged"}
		}
	})
	t.Logf("%d winners were charged in %v", *winners, time.Since(began))

	require.Equal(t, tally{"charged": *winners}, count(paid))
	require.True(t, time.Now().After(deadline), "nobody had to wait past the deadline")
	sale.await(func(c *assert.CollectT, shown saleView) { assert.Zero(c, shown.Unpaid) })
	for _, o := range sale.orders() {
		require.Equal(t, "PAID", o.Status)
	}
	t.Logf("Stripe had %d creations, %d reads and %d closings, and answered 429 %d times", s.stripe.Calls(stripetest.CreateSession),
		s.stripe.Calls(stripetest.GetSession), s.stripe.Calls(stripetest.ExpireSession), s.stripe.Throttled())
	assert.Less(t, s.stripe.Throttled(), *winners/10)
	assert.Len(t, s.stripe.Sessions(), *winners)
	s.audit()
}

func TestA429IsBusyAndTheWaitIsAddedUpToFifteenMinutes(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	sale, buyer := s.openSale(1), s.buyer()
	o := buyer.mustBuy(sale)
	s.stripe.SetRate(0)
	wait := func() time.Time {
		refusal := buyer.once().objection(startPaymentMutation, vars{"id": o.ID})
		require.Equal(t, "BUSY", refusal.Code)
		return buyer.record(o).PayBy
	}

	assert.True(t, wait().After(o.PayBy))

	latest := o.PayBy.Add(15 * time.Minute)
	s.exec(`UPDATE orders SET pay_by = $1`, latest.Add(-time.Millisecond))
	s.exec(`UPDATE payments SET waited_until = NULL`)
	assert.WithinDuration(t, latest, wait(), time.Millisecond)
	s.stripe.SetRate(stripetest.Rate)
	assert.NotEmpty(t, buyer.startPayment(o).URL)
}

func TestAPriceThatStripeDoesNotTakeIsRefusedAtApprovalOrExplainedLater(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	in := s.serve(monitored)
	operator := s.operator()
	tooCheap := operator.applyFor(operator.createGoods(), 1, vars{"price": money{"1.00", "CNY"}})
	assert.Contains(t, operator.objection(approveSaleMutation, vars{"id": tooCheap.ID}).Message, "no payment under CNY 2.00")
	s.openSale(1, vars{"price": money{"0", "CNY"}})

	buyer := s.buyer()
	o := buyer.mustBuy(s.openSale(1, vars{"price": money{"3.00", "CNY"}}))
	refusal := buyer.objection(startPaymentMutation, vars{"id": o.ID})

	assert.Equal(t, "INVALID_STATE total", refusal.Code+" "+refusal.Field)
	r := operator.record(o)
	assert.Contains(t, r.Payments[0].Problem, "less than the smallest payment")
	assert.Equal(t, []string{"CREATED", "PAYMENT_REFUSED"}, r.kinds())
	assert.Contains(t, in.log.String(), "less than the smallest payment")
	in.awaitMetrics(series{"seckill_payments_refused_total": 1})
}

func TestALiveKeyNeedsAPublicURL(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	live := []string{"SECKILL_STRIPE_URL=" + s.stripe.URL, "SECKILL_STRIPE_KEY=sk_live_x", "SECKILL_STRIPE_WEBHOOK_SECRET=whsec_x"}
	for _, url := range []string{"", "http://127.0.0.1:8080", "http://localhost", "http://0.0.0.0"} {
		assertFailsNaming(t, s.run(s.with(append(live, "SECKILL_PUBLIC_URL="+url), "serve")), "SECKILL_PUBLIC_URL")
	}
}
