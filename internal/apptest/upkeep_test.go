package apptest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
	s.exec(`DELETE FROM settings WHERE id = 'installation'`)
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
	require.Zero(t, old.stop())

	in := s.serve("SECKILL_SECRET=another " + secret)

	_, err := call[order](in.as(session.AccessToken), orderQuery, vars{"id": bought.ID})
	assert.Equal(t, "UNAUTHENTICATED", errorCode(err))
	renewed := must[sessionPayload](in.anonymous(), refreshMutation, vars{"token": session.RefreshToken})
	require.Empty(t, renewed.UserErrors)
	assert.Equal(t, bought, must[order](in.as(renewed.Session.AccessToken), orderQuery, vars{"id": bought.ID}))
}
