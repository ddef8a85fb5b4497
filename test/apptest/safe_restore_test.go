package apptest

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

// backUp dumps the shop's database. load puts the dump into a new one, and returns its URL.
func (s *shop) backUp(postgres *testenv.Postgres) (load func() string) {
	s.t.Helper()
	require.NoError(s.t, postgres.Run("pg_dump", "--format=custom", "--file=seckill.dump", s.databaseURL))
	return func() string {
		url, err := postgres.NewDatabase()
		require.NoError(s.t, err)
		require.NoError(s.t, postgres.Run("pg_restore", "--single-transaction", "--dbname="+url, "seckill.dump"))
		return url
	}
}

func TestACopyNeverActsAsTheOriginal(t *testing.T) {
	t.Parallel()
	base, postgres := newShopWithOwnPostgres(t)
	s := stripeShop{base, stripetest.New(t)}
	in := s.serve()
	var deliveries atomic.Int64
	warehouse := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { deliveries.Add(1) }))
	defer warehouse.Close()
	require.Zero(t, s.operator().objection(`mutation($input: WebhookInput!) { createWebhook(input: $input) { `+userErrorFields+` } }`,
		vars{"input": vars{"merchantId": s.operator().me().ID, "url": warehouse.URL}}))
	onSale, phone := s.openSale(5, vars{"perBuyerLimit": nil}), s.addUser("buyer")
	buyer, operatorPhone := in.login(phone), s.addUser("operator")
	paid, paidPage := s.buyAndPay(buyer, onSale)
	unpaid := buyer.mustBuy(onSale)
	openPage := buyer.startPayment(unpaid)
	assertFailsNaming(t, s.run(s.command("adopt", "copy")), "--cloned")
	assertFailsNaming(t, s.run(s.command("adopt")), "restore")
	load := s.backUp(postgres)
	require.Zero(t, in.stop())
	delivered := deliveries.Load()

	staging := stripeShop{newShopOn(t, load()), s.stripe}
	staging.redis = s.redis
	assertFailsNaming(t, staging.run(staging.command("serve")), "seckill adopt copy")
	assertFailsNaming(t, staging.tryToAddUser(), "seckill adopt copy")
	staging.mustRun(staging.command("adopt", "copy"))
	staging.exec(`UPDATE orders SET pay_by = now() WHERE status = 'UNPAID'`)
	copied := staging.serve()

	assert.Equal(t, "UNAUTHENTICATED", buyer.at(copied).codeOf(meQuery, nil))
	onStaging := copied.login(operatorPhone)
	require.Empty(t, onStaging.tryOn(paid, refundMutation))
	onStaging.awaitStates(paid, "REFUNDED", "PAID/DONE")
	onStaging.awaitStates(unpaid, "EXPIRED", "CLOSED/NONE")
	staging.audit()
	assert.Equal(t, delivered, deliveries.Load())
	assert.Zero(t, staging.number(`SELECT COUNT(*) FROM webhooks`))
	assert.Empty(t, s.stripe.Refunds(paidPage.URL))
	assert.Equal(t, "open", s.stripe.Session(openPage.URL).Status)

	buyer = buyer.at(s.serve())
	assert.Equal(t, "UNAUTHENTICATED", onStaging.at(buyer.in).codeOf(meQuery, nil))
	eventually(t, func(c *assert.CollectT) {
		gates, _ := s.redis.Do("KEYS", "*:gate:*"+onSale.id+"*").StringSlice()
		assert.Len(c, gates, 2, "each has a gate of its own")
	})
	later, laterPage := s.buyAndPay(buyer, onSale)
	require.Equal(t, http.StatusOK, s.stripe.Send(copied.stripeWebhook(), stripetest.Completed, laterPage.URL))
	assert.Empty(t, s.stripe.Refunds(laterPage.URL), "the copy took the original's payment for a lost one")
	assert.Equal(t, "PAID", buyer.record(later).Status)
}

func TestMoneyThatARestoredDatabaseLacksPaysItsOrderOrIsRefunded(t *testing.T) {
	t.Parallel()
	base, postgres := newShopWithOwnPostgres(t)
	s := stripeShop{base, stripetest.New(t)}
	in := s.serve()
	onSale, buyer := s.openSale(10, vars{"perBuyerLimit": nil}), s.buyer()
	paidBefore, paidAfter, cancelled := buyer.mustBuy(onSale), buyer.mustBuy(onSale), buyer.mustBuy(onSale)
	load := s.backUp(postgres)

	early := buyer.startPayment(paidBefore)
	require.True(t, s.stripe.Pay(early.URL))
	s.tell(stripetest.Completed, early)
	_, earlyWithoutOrder := s.buyAndPay(buyer, onSale)
	late, lateWithoutOrder, unwanted := buyer.startPayment(paidAfter), buyer.startPayment(buyer.mustBuy(onSale)), buyer.startPayment(cancelled)
	require.Zero(t, in.stop())
	s.databaseURL = load()
	s.mustRun(s.command("adopt", "restore"))
	buyer = buyer.at(s.serve())

	buyer.awaitStates(paidBefore, "PAID", "PAID/NONE")
	s.awaitRefunds(earlyWithoutOrder, "succeeded")

	require.Empty(t, buyer.tryOn(cancelled, cancelOrderMutation))
	for _, page := range []paymentView{late, lateWithoutOrder, unwanted} {
		require.True(t, s.stripe.Pay(page.URL))
		s.tell(stripetest.Completed, page)
		s.tell(stripetest.Completed, page)
	}
	buyer.awaitStates(paidAfter, "PAID", "PAID/NONE")
	buyer.awaitStates(cancelled, "CANCELLED", "PAID/DONE")
	s.awaitRefunds(lateWithoutOrder, "succeeded")

	s.stripe.FinishRefund(lateWithoutOrder.URL, false)
	s.tell(stripetest.RefundFailed, lateWithoutOrder)
	s.awaitRefunds(lateWithoutOrder, "failed", "succeeded")
	assert.Empty(t, append(s.stripe.Refunds(early.URL), s.stripe.Refunds(late.URL)...))
	onSale.checkBooks(8)
}

func TestAGateFromAnotherHistoryIsRebuiltWhateverItsVersion(t *testing.T) {
	t.Parallel()
	for name, commitsSince := range map[string]int{"ahead": 0, "at the same version": 1, "behind": 3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			in := s.serve()
			onSale, buyers := s.openSale(10), s.buyers(1+commitsSince)
			s.exec(`CREATE TABLE kept AS TABLE sales; CREATE TABLE kept_revisions AS TABLE past_revisions`)
			buyers[0].mustBuy(onSale)
			require.Zero(t, in.stop())

			// The last commit is lost, and the database goes on without Redis.
			s.exec(`DELETE FROM order_events; DELETE FROM milestones; DELETE FROM feeds; DELETE FROM orders;
				DELETE FROM past_revisions WHERE id NOT IN (SELECT id FROM kept_revisions);
				UPDATE sales SET (version, revision, remaining, unpaid) = (SELECT version, revision, remaining, unpaid FROM kept)`)
			alone := s.serve("SECKILL_REDIS_URL=")
			for _, buyer := range buyers[1:] {
				buyer.at(alone).mustBuy(onSale)
			}
			require.Zero(t, alone.stop())
			in = s.serve()

			eventually(t, func(c *assert.CollectT) { assert.Contains(c, in.log.String(), "rebuilding a gate") })
			assert.Contains(t, in.log.String(), "commits were lost")
			onSale.awaitGate()
			buyers[0].at(in).mustBuy(onSale)
			onSale.checkBooks(9 - commitsSince)
		})
	}
}

func TestARunningInstanceNoticesThatASaleHasGoneBack(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	in := s.serve()
	onSale := s.openSale(3)
	page := in.anonymous().connect().subscribe(saleStatusSubscription, vars{"id": onSale.id})
	require.Equal(t, 3, next[saleView](page).Remaining)

	s.exec(`UPDATE sales SET revision = gen_random_uuid(), stock = 5, remaining = 5`)

	onSale.awaitRemaining(5)
	assert.Equal(t, 5, next[saleView](page).Remaining, "an open page hears of it")
	assert.Contains(t, in.log.String(), "commits were lost")
}

func TestACopyThatLooksLikeItsOriginalIsAdoptedOnlyAsCloned(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	s.operator().rotatePassSecret()
	require.Zero(t, in.stop())
	secrets := func() int { return s.number(`SELECT COUNT(pass_secret) FROM users`) }

	assertFailsNaming(t, s.run(s.command("adopt", "copy")), "--cloned")
	assert.Equal(t, 1, secrets())
	s.mustRun(s.command("adopt", "copy", "--cloned"))
	assert.Zero(t, secrets())
}
