package apptest

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv/migrated"
)

func TestARestoreReadsTheRefundsAndDisputesOfWhatItFinds(t *testing.T) {
	t.Parallel()
	base, postgres := newShopWithOwnPostgres(t)
	s := stripeShop{base, stripetest.New(t)}
	s.serve()
	sale, buyer := s.openSale(10, vars{"perBuyerLimit": nil}), s.buyer()
	open, partly, disputed, paidBefore := buyer.mustBuy(sale), buyer.mustBuy(sale), buyer.mustBuy(sale), buyer.mustBuy(sale)
	pay := func(o order) paymentView {
		p := buyer.startPayment(o)
		require.True(t, s.stripe.Pay(p.URL))
		s.tell(stripetest.Completed, p)
		return p
	}
	pay(paidBefore)
	buyer.startPayment(open)
	load := s.backUp(postgres)

	openPage := pay(open)
	pay(partly)
	s.stripe.Dispute(pay(disputed).URL, false)
	lost, lostPage := s.buyAndPay(buyer, sale)
	for _, o := range []order{partly, lost, paidBefore} {
		require.Zero(t, s.operator().refundPart(o, "0.50", o.ID))
		buyer.awaitMoney(o, "PAID", "0.50 MERCHANT DONE")
	}
	require.Empty(t, s.operator().tryOn(open, refundMutation))
	buyer.awaitStates(open, "REFUNDED", "PAID/DONE")
	s.stopAll()

	s.databaseURL = load()
	s.mustRun(s.command("adopt", "restore"))
	buyer = buyer.at(s.serve())
	s.tell(stripetest.Completed, openPage)
	buyer.awaitStates(open, "REFUNDED", "PAID/DONE")
	buyer.awaitMoney(disputed, "HELD", "dispute OPEN")
	for _, o := range []order{open, disputed} {
		assert.NotContains(t, buyer.record(o).kinds(), "PAID", "a warehouse could have seen it as paid")
	}
	for _, o := range []order{partly, paidBefore} {
		buyer.awaitMoney(o, "PAID", "0.50 MERCHANT DONE")
	}
	s.awaitRefunds(lostPage, "succeeded", "succeeded")
	assert.Equal(t, int64(940), s.stripe.Refunds(lostPage.URL)[1].Amount)

	// The merchant cannot tell which calls the backup lacks, and repeats them with their keys.
	require.Zero(t, s.operator().refundPart(partly, "0.50", partly.ID))
	assert.Equal(t, "0.50", buyer.moneyOf(partly).Refunded.Amount)
	s.assertRevenueIsBalance(sale, stripetest.Key)
	s.mustRun(s.with(s.withStripe(nil), "audit", "--provider"))
}

func TestARecoveryGoesOnFromWhereItWas(t *testing.T) {
	t.Parallel()
	const missing, roomy = 250, "SECKILL_STRIPE_RATE=1000"
	s := stripeShop{newShopOn(t, migrated.PostgresURL(t)), stripetest.New(t)}
	s.stripe.SetRate(10_000)
	s.serve()
	_, p := s.buyAndPay(s.buyer(), s.openSale(1))
	s.stopAll()
	s.stripe.AddPaid(p.URL, missing, strangers)
	s.mustRun(s.command("adopt", "restore"))

	// Stripe goes silent once more than a page of them has been refunded.
	var silence sync.Once
	silent := make(chan struct{})
	var watch func()
	watch = func() {
		if s.stripe.Calls(stripetest.CreateRefund) < 150 {
			s.stripe.Before(stripetest.CreateRefund, watch)
			return
		}
		silence.Do(func() {
			s.stripe.Down()
			close(silent)
		})
	}
	watch()
	in := s.serve(roomy)
	receive(t, silent, "the second page")
	in.awaitLog("recovering payments")
	s.stopAll()

	s.stripe.Up()
	before := s.stripe.Calls(stripetest.ListRefunds)
	s.serve(roomy)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, int64(990), s.stripe.Balance()) })
	assert.Less(t, s.stripe.Calls(stripetest.ListRefunds)-before, missing-50, "it read the first page's refunds again")
	for _, session := range s.stripe.Sessions()[1:] {
		require.Len(t, s.stripe.Refunds(session.ID), 1)
	}
}
