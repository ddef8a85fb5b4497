package apptest

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
)

func TestRefundsAreRows(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	instances := []*instance{s.serve(), s.serve()}
	sale, buyer, operator := s.openSale(10, vars{"perBuyerLimit": nil}), s.buyer(), s.operator()

	s.step("an order stands until its refunds reach its total", func(t *testing.T) {
		o, p := s.buyAndPay(buyer, sale)
		require.Zero(t, buyer.setAddress(o))
		require.Zero(t, operator.refundPart(o, "1.00", "box"))
		buyer.awaitMoney(o, "PAID", "1.00 MERCHANT DONE")
		assert.Equal(t, []string{"PAID", "PAID/NONE"}, buyer.record(o).states())
		assert.Contains(t, buyer.record(o).kinds(), "PARTLY_REFUNDED")
		assert.Equal(t, []string{o.ID}, operator.toShip())
		assert.Equal(t, "8.90", sale.revenue())
		sale.awaitRemaining(9)
		r := operator.moneyOf(o)
		assert.Equal(t, "1.00", r.Refunded.Amount)
		assert.Equal(t, operator.me().ID, r.Refunds[0].Actor.ID)
		assert.Equal(t, s.stripe.Refunds(p.URL)[0].ID, r.Refunds[0].Reference)

		require.Empty(t, operator.tryOn(o, refundMutation))
		assert.Equal(t, "REFUNDED", buyer.record(o).Status)
		buyer.awaitMoney(o, "REFUNDED", "1.00 MERCHANT DONE", "8.90 MERCHANT DONE")
		buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
		sale.awaitRemaining(10)
		assert.Zero(t, operator.refundPart(o, "1.00", "box"), "a repeat")
		assert.NotZero(t, operator.refundPart(o, "1.00", "more"))

		s.stripe.FinishNthRefund(p.URL, 0, false)
		s.tell(stripetest.ChargeRefunded, p)
		buyer.awaitMoney(o, "REFUNDED", "1.00 MERCHANT DUE", "8.90 MERCHANT DONE")
		s.skipRest(p, 1)
		buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
		assert.Equal(t, []string{"failed", "succeeded", "succeeded"}, s.refundStatuses(p))
	})

	s.step("a bad amount or key names its field", func(t *testing.T) {
		o, _ := s.buyAndPay(buyer, sale)
		require.Zero(t, operator.refundPart(o, "1.00", "used"))
		for name, bad := range map[string]struct {
			change vars
			field  string
		}{
			"no key":           {vars{"key": nil}, "idempotencyKey"},
			"an empty key":     {vars{"key": ""}, "idempotencyKey"},
			"a long key":       {vars{"key": strings.Repeat("k", 256)}, "idempotencyKey"},
			"a used key":       {vars{"key": "used"}, "idempotencyKey"},
			"more than left":   {vars{"amount": money{"8.91", "CNY"}}, "amount"},
			"nothing":          {vars{"amount": money{"0", "CNY"}}, "amount"},
			"less than zero":   {vars{"amount": money{"-1", "CNY"}}, "amount"},
			"half a fen":       {vars{"amount": money{"0.005", "CNY"}}, "amount"},
			"another currency": {vars{"amount": money{"1.00", "USD"}}, "amount"},
			"a long note":      {vars{"note": strings.Repeat("注", 1001)}, "note"},
		} {
			variables := part(o, "2.00", "new")
			maps.Copy(variables, bad.change)
			refusal := operator.objection(refundPartMutation, variables)
			assert.Equal(t, "INVALID_INPUT", refusal.Code, name)
			assert.Contains(t, refusal.Field, bad.field, name)
		}
		assert.Equal(t, "FORBIDDEN", buyer.refundPart(o, "1.00", "mine").Code)
		buyer.awaitMoney(o, "PAID", "1.00 MERCHANT DONE")
	})

	race := func(o order, key func(i int) string) tally {
		return count(atOnce(8, func(i int) outcome {
			payload, err := call[refusals](operator.at(instances[i%2]), refundPartMutation, part(o, "3.00", key(i)))
			return outcome{code: errorCode(err) + payload.refusal().Code}
		}))
	}
	s.step("one key refunds once on two instances", func(t *testing.T) {
		o, p := s.buyAndPay(buyer, sale)
		assert.Equal(t, tally{"": 8}, race(o, func(int) string { return "same" }))
		buyer.awaitMoney(o, "PAID", "3.00 MERCHANT DONE")
		assert.Len(t, s.stripe.Refunds(p.URL), 1)
	})

	s.step("many keys return no more than was paid", func(t *testing.T) {
		o, p := s.buyAndPay(buyer, sale)
		assert.Equal(t, tally{"": 3, "INVALID_INPUT": 5}, race(o, strconv.Itoa))
		buyer.awaitMoney(o, "PAID", "3.00 MERCHANT DONE", "3.00 MERCHANT DONE", "3.00 MERCHANT DONE")
		assert.Len(t, s.stripe.Refunds(p.URL), 3)
	})

	s.step("a refund shrinks by what the dashboard has returned unheard", func(t *testing.T) {
		o, p := s.buyAndPay(buyer, sale)
		require.True(t, s.stripe.RefundInDashboard(p.URL, 500))
		require.Zero(t, operator.refundPart(o, "6.00", "late"))
		buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
		assert.ElementsMatch(t, []string{"REFUNDED", "5.00 PROVIDER DONE", "4.90 MERCHANT DONE"}, buyer.moneyOf(o).lines())
	})

	s.step("a note is hidden from the buyer, and erased with them", func(t *testing.T) {
		const note = "Rang twice about the box"
		leaving := s.buyer()
		o, _ := s.buyAndPay(leaving, sale)
		require.Zero(t, operator.objection(refundPartMutation, vars{"id": o.ID, "note": note}))
		leaving.awaitStates(o, "REFUNDED", "PAID/DONE")
		assert.Equal(t, note, operator.moneyOf(o).Refunds[0].Note)
		assert.NotContains(t, fmt.Sprint(leaving.fieldsOf("order", o.ID, "refunds { note reason } payments { refunds { note } } history { note }")), note)
		leaving.mustAct("deleteAccount", leaving.me().ID, "")
		assert.Empty(t, operator.moneyOf(o).Refunds[0].Note)
	})

	s.assertRevenueIsBalance(sale, stripetest.Key)
	s.mustRun(s.with(s.withStripe(nil), "audit", "--provider"))
}

func TestRefundsInTheDashboardReachTheirOrders(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	sale, buyer, operator := s.openSale(10, vars{"perBuyerLimit": nil}), s.buyer(), s.operator()

	s.step("a whole one ends the order, and is owed again if it fails", func(t *testing.T) {
		o, p := s.buyAndPay(buyer, sale)
		require.Zero(t, buyer.setAddress(o))
		require.True(t, s.stripe.RefundInDashboard(p.URL, 990))
		s.tell(stripetest.RefundCreated, p)
		s.tell(stripetest.ChargeRefunded, p)
		buyer.awaitMoney(o, "REFUNDED", "9.90 PROVIDER DONE")
		assert.Equal(t, []string{"CREATED", "PAID", "ADDRESS_CHANGED", "REFUNDED"}, buyer.record(o).kinds())
		assert.Equal(t, "INVALID_STATE", operator.ship(o, "Post", "1").Code)
		assert.Equal(t, "0.00", sale.revenue())
		sale.awaitRemaining(10)

		s.stripe.FinishRefund(p.URL, false)
		s.tell(stripetest.RefundFailed, p)
		buyer.awaitStates(o, "REFUNDED", "PAID/DUE")
		s.skipRest(p, 1)
		buyer.awaitMoney(o, "REFUNDED", "9.90 PROVIDER DONE")
		assert.Equal(t, []string{"failed", "succeeded"}, s.refundStatuses(p))
	})

	s.step("a part is a partial refund, and each new version has an event", func(t *testing.T) {
		o, p := s.buyAndPay(buyer, sale)
		s.stripe.HoldRefunds(true)
		defer s.stripe.HoldRefunds(false)
		require.True(t, s.stripe.RefundInDashboard(p.URL, 200))
		s.tell(stripetest.RefundCreated, p)
		buyer.awaitMoney(o, "PAID", "2.00 PROVIDER DUE")
		s.stripe.FinishRefund(p.URL, true)
		s.tell(stripetest.RefundUpdated, p)
		buyer.awaitMoney(o, "PAID", "2.00 PROVIDER DONE")
		assert.Equal(t, []string{"CREATED", "PAID", "PARTLY_REFUNDED", "REFUND_CHANGED"}, buyer.record(o).kinds())
	})

	s.step("one that is heard of before its payment keeps the order from being paid", func(t *testing.T) {
		o := buyer.mustBuy(sale)
		p := buyer.startPayment(o)
		require.True(t, s.stripe.Pay(p.URL))
		require.True(t, s.stripe.RefundInDashboard(p.URL, 990))
		s.tell(stripetest.RefundCreated, p)
		s.tell(stripetest.Completed, p)
		buyer.awaitMoney(o, "REFUNDED", "9.90 PROVIDER DONE")
	})

	s.step("a pending refund is not asked about again for a minute", func(t *testing.T) {
		o, p := s.buyAndPay(buyer, sale)
		s.stripe.HoldRefunds(true)
		require.Empty(t, operator.tryOn(o, refundMutation))
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, 1, s.number(`SELECT COUNT(*) FROM payments WHERE refund = 'DUE' AND due_at > now() + interval '45 seconds'`))
		})
		s.stripe.FinishRefund(p.URL, true)
		s.tell(stripetest.RefundUpdated, p)
		buyer.awaitStates(o, "REFUNDED", "PAID/DONE")
	})

	s.assertRevenueIsBalance(sale, stripetest.Key)
	s.audit()
}
