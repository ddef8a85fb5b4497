package apptest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

// These tests follow the steps in docs/scaling.md.

func TestRestoredBackupSellsWhatItHadLeftThoughRedisIsAhead(t *testing.T) {
	t.Parallel()
	s, postgres := newShopWithOwnPostgres(t)
	in := s.serve()
	sale := s.openSale(3)
	buyers := s.buyers(3)
	kept := buyers[0].mustBuy(sale)
	require.NoError(t, postgres.Run("pg_dump", "--format=custom", "--file=seckill.dump", s.databaseURL))
	require.Equal(t, tally{"ORDERED": 2}, count(rush(sale, buyers[1:])))
	require.Zero(t, in.stop())

	var err error
	s.databaseURL, err = postgres.NewDatabase()
	require.NoError(t, err)
	require.NoError(t, postgres.Run("pg_restore", "--single-transaction", "--dbname="+s.databaseURL, "seckill.dump"))
	assertFailsNaming(t, s.run(s.command("serve")), "seckill adopt restore")
	s.audit()
	s.mustRun(s.command("adopt", "restore"))
	in = s.serve()

	sale.awaitRemaining(2)
	assert.Equal(t, []string{kept.ID}, sale.orderIDs())
	buyers[1].at(in).mustBuy(sale)
	sale.checkBooks(1)
}

func TestNewSecretVoidsAccessTokensButKeepsSessionsAndOrders(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	old := s.serve()
	sale := s.openSale(1)
	session := must[sessionPayload](old.anonymous(), loginMutation, credentials(s.addUser("buyer"))).Session
	bought := old.as(session.AccessToken).mustBuy(sale)
	another := []string{"SECKILL_SECRET=another " + secret}
	for _, command := range [][]string{{"serve"}, {"users", "generate", "--count=1"}} {
		assertFailsNaming(t, s.run(s.with(another, command...)), "SECKILL_SECRET")
		assertFailsNaming(t, s.run(s.with([]string{"SECKILL_SECRET="}, command...)), "SECKILL_SECRET")
	}

	s.mustRun(s.with(another, "adopt", "secret"))
	receive(t, old.Exited(), "the instance with the old secret to stop")
	in := s.serve(another...)

	_, err := call[order](in.as(session.AccessToken), orderQuery, vars{"id": bought.ID})
	assert.Equal(t, "UNAUTHENTICATED", errorCode(err))
	renewed := must[sessionPayload](in.anonymous(), refreshMutation, vars{"token": session.RefreshToken})
	require.Empty(t, renewed.UserErrors)
	assert.Equal(t, bought, must[order](in.as(renewed.Session.AccessToken), orderQuery, vars{"id": bought.ID}))
}

func TestAnotherPhoneRegionOrIssuerStopsACommandUntilItIsAdopted(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	first := newIdentityProvider(t)
	in := s.serve(first.trusted()...)
	in.loginWith(first.token("a", nil))
	require.Zero(t, in.stop())
	region, issuer := []string{"SECKILL_PHONE_REGION=us"}, newIdentityProvider(t).trusted()

	add := s.with(region, "users", "add", "--phone", "415 555 2671", "--password-stdin")
	add.Stdin = strings.NewReader(password)
	assertFailsNaming(t, s.run(add), "SECKILL_PHONE_REGION")
	assertFailsNaming(t, s.run(s.with(region, "serve")), "SECKILL_PHONE_REGION")
	assertFailsNaming(t, s.run(s.with(issuer, "serve")), "SECKILL_OIDC_ISSUER")

	s.mustRun(s.with(region, "adopt", "phone-region"))
	s.mustRun(s.with(issuer, "adopt", "oidc-issuer"))
	assert.Equal(t, "+14155552671", s.serve(append(region, issuer...)...).register("415 555 2671").me().Phone)
}
