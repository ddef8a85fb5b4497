package apptest

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
)

func TestADisputeHoldsItsOrder(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	in := s.serve(monitored)
	sale, buyer, operator := s.openSale(10, vars{"perBuyerLimit": nil}), s.buyer(), s.operator()
	dispute := func(inquiry bool) (order, paymentView) {
		o, p := s.buyAndPay(buyer, sale)
		require.Zero(s.t, buyer.setAddress(o))
		s.stripe.Dispute(p.URL, inquiry)
		s.tell(stripetest.DisputeCreated, p)
		buyer.awaitStates(o, "HELD", "PAID/NONE")
		return o, p
	}
	move := func(p paymentView, status, event string) {
		s.stripe.MoveDispute(p.URL, status)
		s.tell(event, p)
	}

	s.step("until it is won", func(t *testing.T) {
		o, p := dispute(false)
		s.tell(stripetest.FundsWithdrawn, p)
		assert.Empty(t, operator.toShip())
		assert.Zero(t, must[int](operator, `{ ordersToShip }`, nil))
		assert.Equal(t, "INVALID_STATE", operator.ship(o, "Post", "1").Code)
		assert.Equal(t, "INVALID_STATE", operator.tryOn(o, refundMutation))
		assert.NotEmpty(t, buyer.act("deleteAccount", buyer.me().ID, ""))
		assert.Equal(t, "0.00", sale.revenue())
		for _, event := range operator.wholeFeed() {
			assert.Equal(t, "HELD", event.Order.Status)
		}
		in.awaitMetrics(series{"seckill_disputes_total": 1})
		sale.awaitRemaining(9)
		s.audit()

		stale := s.stripe.Event(stripetest.DisputeUpdated, p.URL)
		move(p, stripetest.Won, stripetest.DisputeClosed)
		buyer.awaitMoney(o, "PAID", "dispute WON")
		require.Equal(t, http.StatusOK, s.stripe.Post(in.stripeWebhook(), stale, stripetest.Sign(stale, stripetest.WebhookSecret, time.Now())))
		assert.Equal(t, []string{"CREATED", "PAID", "ADDRESS_CHANGED", "HELD", "DISPUTED", "FREED", "DISPUTE_CLOSED"}, buyer.record(o).kinds())
		assert.Equal(t, "9.90", sale.revenue())
		assert.Zero(t, operator.ship(o, "Post", "1"))
	})

	s.step("until its inquiry closes", func(t *testing.T) {
		o, p := dispute(true)
		move(p, stripetest.InquiryClosed, stripetest.DisputeClosed)
		buyer.awaitMoney(o, "PAID", "dispute DROPPED")
		assert.Equal(t, []string{o.ID}, operator.toShip())
	})

	s.step("and an inquiry can be ended by a refund", func(t *testing.T) {
		o, _ := dispute(true)
		require.Empty(t, operator.tryOn(o, refundMutation))
		buyer.awaitMoney(o, "REFUNDED", "9.90 MERCHANT DONE", "dispute INQUIRY")
	})

	s.step("and a lost one ends it", func(t *testing.T) {
		o, p := dispute(true)
		move(p, stripetest.NeedsResponse, stripetest.DisputeUpdated)
		buyer.awaitMoney(o, "HELD", "dispute OPEN")
		move(p, stripetest.Lost, stripetest.DisputeClosed)
		buyer.awaitMoney(o, "REFUNDED", "9.90 DISPUTE DONE", "dispute LOST")
		assert.Empty(t, s.stripe.Refunds(p.URL))
		sale.awaitRemaining(8)
	})

	s.step("unless it is shipped, and then its unit stays sold", func(t *testing.T) {
		o, p := s.buyAndPay(buyer, sale)
		require.Zero(t, buyer.setAddress(o))
		require.Zero(t, operator.ship(o, "Post", "2"))
		s.stripe.Dispute(p.URL, false)
		s.tell(stripetest.DisputeCreated, p)
		buyer.awaitMoney(o, "SHIPPED", "dispute OPEN")
		move(p, stripetest.Lost, stripetest.DisputeClosed)
		buyer.awaitMoney(o, "REFUNDED", "9.90 DISPUTE DONE", "dispute LOST")
		sale.awaitRemaining(7)
	})

	s.step("and a refund that meets an unheard one waits for its end", func(t *testing.T) {
		for outcome, want := range map[string][]string{
			stripetest.Won:  {"REFUNDED", "9.90 MERCHANT DONE", "dispute WON"},
			stripetest.Lost: {"REFUNDED", "9.90 DISPUTE DONE", "dispute LOST"},
		} {
			o, p := s.buyAndPay(buyer, sale)
			s.stripe.Dispute(p.URL, false)
			require.Empty(t, operator.tryOn(o, refundMutation))
			buyer.awaitMoney(o, "REFUNDED", "9.90 MERCHANT DUE", "dispute OPEN")
			move(p, outcome, stripetest.DisputeClosed)
			buyer.awaitMoney(o, want...)
		}
	})

	s.assertRevenueIsBalance(sale, stripetest.Key)
	s.mustRun(s.with(s.withStripe(nil), "audit", "--provider"))
}
