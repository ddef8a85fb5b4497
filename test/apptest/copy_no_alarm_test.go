package apptest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv"
)

func TestNoOutageMakesAShopLookLikeACopy(t *testing.T) {
	t.Parallel()
	pair := testenv.OwnPair(t)
	s := stripeShop{newShopOn(t, pair.URL()).withRedis(), stripetest.New(t)}
	in := s.serveProcess()
	onSale, buyer := s.openSale(20, vars{"perBuyerLimit": nil}), s.buyer()
	old := s.snapshotRedis()
	s.buyAndPay(buyer, onSale)
	in.Kill()
	sells := func() {
		t.Helper()
		in = s.serve()
		buyer.at(in).mustBuy(onSale)
		assert.NotContains(t, in.log.String(), "seckill adopt")
		s.stopAll()
	}

	sells() // after a crash
	sells() // after a restart
	s.restoreRedis(old)
	sells()
	s.emptyRedis()
	sells()
	s.redis.Freeze()
	sells()
	s.redis.Thaw()
	s.stripe.Down()
	sells()
	s.stripe.Up()

	stayed := s.serve()
	pair.Primary.Kill()
	require.NoError(t, pair.Promote())
	buyer.at(stayed).mustBuy(onSale)
	sells()
	s.audit()
}

func TestAnInstanceJoinsOneThatServesThoughCommitsWereLost(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	first := s.serve()
	onSale, buyer := s.openSale(5, vars{"perBuyerLimit": nil}), s.buyer()
	_, page := s.buyAndPay(buyer, onSale)
	s.stripe.AddPaid(page.URL, 1, strangers)

	joined := s.serve()
	joined.awaitLog("that this database lacks")
	buyer.at(joined).mustBuy(onSale)
	buyer.at(first).mustBuy(onSale)
	assert.Empty(t, s.stripe.Refunds(s.stripe.Sessions()[1].ID))
}

func TestAShopGoesOnWhenItsClusterHasANewNumberOrHidesIt(t *testing.T) {
	t.Parallel()
	postgres := testenv.OwnPostgres(t)
	admin := newShopOn(t, postgres.URL())
	admin.exec(`CREATE ROLE shop LOGIN; GRANT ALL ON SCHEMA public TO shop`)
	s := newShopOn(t, strings.Replace(postgres.URL(), "postgres@", "shop@", 1))
	first := s.serve()
	onSale, buyer := s.openSale(5, vars{"perBuyerLimit": nil}), s.buyer()
	goesOn := func(storedNumber string) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, 1, admin.number(`SELECT COUNT(*) FROM settings WHERE id = 'home' AND value::jsonb ->> 'Cluster' `+storedNumber))
		})
		buyer.at(s.serve()).mustBuy(onSale)
		buyer.at(first).mustBuy(onSale)
	}

	// To the shop, pg_upgrade is a stored number that is not the cluster's.
	admin.exec(`UPDATE settings SET value = jsonb_set(value::jsonb, '{Cluster}', '"1"')::text WHERE id = 'home'`)
	goesOn(`<> '1'`)
	admin.exec(`REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC`)
	goesOn(`IS NULL`)

	s.stopAll()
	dumped := newShopOn(t, admin.backUp(postgres)())
	dumped.assertRefusesToServe("seckill adopt copy")
}

func TestAPersonKeepsTheirUnitsThroughANewSecret(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	old := s.serve()
	key, phones := s.operator().rotatePassSecret(), []string{s.addUser("buyer"), s.addUser("buyer")}
	members := s.openSale(5, membersOnly)
	buy := func(buyer client, person string) string {
		return buyer.spendOn(members, buyer.askForPath(members, passFor(buyer, members, key, vars{"person": person})).Path, nil).code
	}
	require.Equal(t, "ORDERED", buy(old.login(phones[0]), "card 4242"))

	const another = "SECKILL_SECRET=another " + secret
	s.mustRun(s.with([]string{another}, "adopt", "secret"))
	receive(t, old.Exited(), "the instance with the old secret to stop")
	second := s.serve(another).login(phones[1])
	assert.Equal(t, "LIMIT_REACHED", buy(second, "card 4242"))
	assert.Equal(t, "ORDERED", buy(second, "card 5555"))
}
