package apptest

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
)

func TestWebhooksThatRepeatReorderOrLiePayOnce(t *testing.T) {
	t.Parallel()
	base, postgres := newShopWithOwnPostgres(t)
	s := stripeShop{base, stripetest.New(t)}
	instances := []*instance{s.serve(), s.serve()}
	hook := instances[0].stripeWebhook()
	sale, buyer := s.openSale(2), s.buyer()
	o := buyer.mustBuy(sale)

	short := buyer.startPayment(o)
	assert.Equal(t, http.StatusBadRequest, s.stripe.SendForged(hook, stripetest.Completed, short.URL))
	s.tell(stripetest.Completed, short)
	assert.Equal(t, []string{"UNPAID", "OPEN/NONE"}, buyer.record(o).states(), "nothing was paid")

	require.True(t, s.stripe.PayAmount(short.URL, 989))
	s.tell(stripetest.Completed, short)
	buyer.awaitStates(o, "UNPAID", "PAID/DONE")

	failed := buyer.startPayment(o)
	require.True(t, s.stripe.PayDelayed(failed.URL))
	s.stripe.FinishDelayed(failed.URL, false)
	s.tell(stripetest.DelayedFailed, failed)
	buyer.awaitStates(o, "UNPAID", "PAID/DONE", "CLOSED/NONE")

	right := buyer.startPayment(o)
	postgres.Kill()
	require.True(t, s.stripe.Pay(right.URL))
	assert.Equal(t, http.StatusServiceUnavailable, s.stripe.Send(hook, stripetest.Completed, right.URL))
	require.NoError(t, postgres.Start())
	for _, in := range instances {
		in.awaitReady()
	}
	eventually(t, func(c *assert.CollectT) {
		statuses := atOnce(5, func(i int) int { return s.stripe.Send(instances[i%2].stripeWebhook(), stripetest.Completed, right.URL) })
		assert.Equal(c, []int{200, 200, 200, 200, 200}, statuses)
	})
	s.tell(stripetest.DelayedFailed, failed)
	s.tell(stripetest.Expired, right)

	r := buyer.record(o)
	assert.Equal(t, []string{"PAID", "PAID/DONE", "CLOSED/NONE", "PAID/NONE"}, r.states())
	assert.Equal(t, []string{"CREATED", "PAYMENT_RETURNED", "PAID"}, r.kinds())
	assert.Empty(t, s.stripe.Refunds(right.URL))
	sale.checkBooks(1)
}

func TestLostWebhookIsMadeUpFor(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	sale, buyer := s.openSale(4, vars{"perBuyerLimit": nil}), s.buyer()
	pay := func(o order) order {
		require.True(t, s.stripe.Pay(buyer.startPayment(o).URL))
		return o
	}
	waiting, cancelled, expiring := pay(buyer.mustBuy(sale)), pay(buyer.mustBuy(sale)), pay(buyer.buyBriefly(sale))

	refusal := buyer.objection(cancelOrderMutation, vars{"id": cancelled.ID})
	assert.Equal(t, "INVALID_STATE", refusal.Code)
	assert.Contains(t, refusal.Message, "is PAID")
	for _, o := range []order{cancelled, expiring, waiting} {
		buyer.awaitStates(o, "PAID", "PAID/NONE")
	}
	sale.checkBooks(1)
}

func TestPaymentIsClosedAtTheDeadlineThatHolds(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	sale, buyer := s.openSale(3, vars{"perBuyerLimit": nil}), s.buyer()
	extended := buyer.buyBriefly(sale)
	kept := buyer.startPayment(extended)
	require.Zero(t, s.operator().extend(extended, extended.PayBy.Add(time.Hour)))
	expiring := buyer.buyBriefly(sale)
	closed := buyer.startPayment(expiring)

	buyer.awaitStates(expiring, "EXPIRED", "CLOSED/NONE")
	assert.False(t, s.stripe.Pay(closed.URL))
	assert.Equal(t, kept, buyer.startPayment(extended))

	require.Zero(t, s.operator().markPaid(extended, "cash", extended.Total))
	buyer.awaitStates(extended, "PAID", "CLOSED/NONE", "PAID/NONE")
	assert.False(t, s.stripe.Pay(kept.URL), "the order could be paid twice")
	sale.checkBooks(2)
}

func TestOrderPaidWhileEveryServerWasDownDoesNotExpire(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	in := s.serveProcess()
	sale, buyer := s.openSale(2), s.buyer()
	o := buyer.mustBuy(sale)
	p := buyer.startPayment(o)
	in.Kill()
	require.True(t, s.stripe.Pay(p.URL))

	// A day passes, and the first try at asking Stripe fails.
	s.exec(`UPDATE orders SET pay_by = pay_by - interval '1 day'`)
	s.exec(`UPDATE payments SET created_at = created_at - interval '1 day', due_at = due_at - interval '1 day'`)
	s.stripe.Down()
	s.awaitCall(stripetest.GetSession, func() { in = s.serve() })
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, in.log.String(), "reconciling payments fails") })
	s.stripe.Up()

	buyer.at(in).awaitStates(o, "PAID", "PAID/NONE")
	sale.checkBooks(1)
}

func TestSilentProviderHoldsAnExpiryFor30SecondsAndLateMoneyGoesBackOnce(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	instances := []*instance{s.serve(), s.serve()}
	sale, buyers := s.openSale(2), s.buyers(3)
	a, b := buyers[0], buyers[1]
	held := a.buyBriefly(sale)
	p := a.startPayment(held)
	s.stripe.Hang()

	other := buyers[2].buyBriefly(sale)
	buyers[2].awaitStates(other, "EXPIRED")
	assert.Equal(t, "UNPAID", a.record(held).Status, "one expiry waits for the provider, and holds up no other")
	assert.Equal(t, "ORDER_RELEASED", a.tryOn(held, startPaymentMutation))
	soonAfter(t, time.Until(held.PayBy.Add(30*time.Second)), func(c *assert.CollectT) {
		shown, err := call[order](a, orderQuery, vars{"id": held.ID})
		require.NoError(c, err)
		assert.Equal(c, "EXPIRED", shown.Status)
	})
	sale.awaitRemaining(2)
	buyers[2].mustBuy(sale)
	taken := b.mustBuy(sale)

	require.True(t, s.stripe.Pay(p.URL))
	s.stripe.Up()
	statuses := atOnce(2, func(i int) int { return s.stripe.Send(instances[i].stripeWebhook(), stripetest.Completed, p.URL) })
	assert.Equal(t, []int{200, 200}, statuses)
	a.awaitStates(held, "EXPIRED", "PAID/DONE")
	s.tell(stripetest.Completed, p)
	assert.Equal(t, []string{"EXPIRED", "PAID/DONE"}, a.record(held).states())

	assert.Equal(t, []string{"succeeded"}, s.refundStatuses(p))
	assert.Equal(t, []string{"CREATED", "EXPIRED", "PAYMENT_RETURNED"}, a.record(held).kinds())
	assert.Equal(t, "UNPAID", b.record(taken).Status)
	sale.checkBooks(0)
}

func TestCancelGoesAheadWithoutTheProvider(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*stripetest.Server){"down": (*stripetest.Server).Down, "silent": (*stripetest.Server).Hang} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStripeShop(t)
			s.serve()
			sale, buyer := s.openSale(1), s.buyer()
			o := buyer.mustBuy(sale)
			p := buyer.startPayment(o)
			fail(s.stripe)

			cancelled := inBackground(func() error {
				_, err := call[orderPayload](buyer.once(), cancelOrderMutation, vars{"id": o.ID})
				return err
			})
			soonAfter(t, 3*time.Second, func(c *assert.CollectT) { assert.Len(c, cancelled, 1) })
			require.NoError(t, <-cancelled)
			assert.Equal(t, []string{"CANCELLED", "OPEN/NONE"}, buyer.record(o).states())
			sale.checkBooks(1)

			s.stripe.Up()
			buyer.awaitStates(o, "CANCELLED", "CLOSED/NONE")
			assert.False(t, s.stripe.Pay(p.URL))
		})
	}
}

func TestUnfinishedClosesAndRefundsSurviveAKill(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	in := s.serveProcess()
	sale, buyer := s.openSale(3, vars{"perBuyerLimit": nil}), s.buyer()
	refunded, paid := s.buyAndPay(buyer, sale)
	closing, late := buyer.mustBuy(sale), buyer.mustBuy(sale)
	open, paidLate := buyer.startPayment(closing), buyer.startPayment(late)

	s.stripe.Down()
	require.Empty(t, buyer.tryOn(closing, cancelOrderMutation))
	require.Empty(t, buyer.tryOn(late, cancelOrderMutation))
	require.Empty(t, s.operator().tryOn(refunded, refundMutation))
	s.audit()
	in.Kill()
	require.True(t, s.stripe.Pay(paidLate.URL))
	s.stripe.Up()

	// The next instance dies too, with its first refund sent and unanswered.
	arrived, killed := make(chan struct{}), make(chan struct{})
	s.stripe.Before(stripetest.CreateRefund, func() {
		close(arrived)
		select {
		case <-killed:
		case <-t.Context().Done():
		}
	})
	in = s.serveProcess()
	receive(t, arrived, "a refund")
	in.Kill()
	close(killed)
	s.emptyRedis()
	buyer = buyer.at(s.serve())
	s.serve()

	buyer.awaitStates(closing, "CANCELLED", "CLOSED/NONE")
	buyer.awaitStates(late, "CANCELLED", "PAID/DONE")
	buyer.awaitStates(refunded, "REFUNDED", "PAID/DONE")
	assert.False(t, s.stripe.Pay(open.URL))
	assert.Equal(t, []string{"succeeded"}, s.refundStatuses(paid))
	assert.Equal(t, []string{"succeeded"}, s.refundStatuses(paidLate))
	sale.checkBooks(3)
}

func TestRefundingTwiceAndThenCancellingReturnsOneUnit(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	instances := []*instance{s.serve(), s.serve()}
	sale, buyers, operator := s.openSale(3), s.buyers(3), s.operator()
	// Units that stay sold leave room for a second return to show, short of the stock's CHECK.
	require.Equal(t, tally{"ORDERED": 2}, count(rush(sale, buyers[1:])))
	o, p := s.buyAndPay(buyers[0], sale)

	codes := atOnce(6, func(i int) outcome {
		payload, err := call[refusals](operator.at(instances[i%2]), refundMutation, vars{"id": o.ID})
		return outcome{code: errorCode(err) + payload.refusal().Code}
	})
	assert.Equal(t, tally{"": 6}, count(codes))
	assert.Equal(t, "INVALID_STATE", buyers[0].tryOn(o, cancelOrderMutation))
	buyers[0].awaitStates(o, "REFUNDED", "PAID/DONE")
	assert.Equal(t, []string{"succeeded"}, s.refundStatuses(p))

	sale.awaitRemaining(1)
	again := buyers[0].mustBuy(sale)
	require.Empty(t, buyers[0].tryOn(again, cancelOrderMutation))
	sale.checkBooks(1)
}

func TestPayingAndCancellingAtOnceKeepsMoneyAndUnitTogether(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	hooks := []string{s.serve().stripeWebhook(), s.serve().stripeWebhook()}
	const crowd = 12
	sale, buyers := s.openSale(crowd), s.buyers(crowd)
	orders, urls := make([]order, crowd), make([]string, crowd)
	for i, buyer := range buyers {
		orders[i] = buyer.mustBuy(sale)
		urls[i] = buyer.startPayment(orders[i]).URL
	}
	paid := atOnce(2*crowd, func(n int) bool {
		i := n % crowd
		if n >= crowd {
			_, err := call[orderPayload](buyers[i], cancelOrderMutation, vars{"id": orders[i].ID})
			return assert.NoError(t, err)
		}
		// Reading the order first gives the cancel a chance to win.
		_, _ = call[order](buyers[i], orderQuery, vars{"id": orders[i].ID})
		return s.stripe.Pay(urls[i]) && assert.Equal(t, http.StatusOK, s.stripe.Send(hooks[(i+1)%2], stripetest.Completed, urls[i]))
	})
	free := 0
	for i, buyer := range buyers {
		if paid[i] {
			buyer.awaitStates(orders[i], "PAID", "PAID/NONE")
		} else {
			buyer.awaitStates(orders[i], "CANCELLED", "CLOSED/NONE")
			free++
		}
	}
	sale.checkBooks(free)
}
