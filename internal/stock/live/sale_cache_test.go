package live_test

import (
	"context"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func shown(t *testing.T, shop *fixture.Shop, id uuid.UUID) *ent.Sale {
	t.Helper()
	sale, err := shop.Sales.Sale(t.Context(), id)
	require.NoError(t, err)
	return sale
}

func TestPollFollowsASaleOfAnotherInstanceFromApprovalToSettling(t *testing.T) {
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		here, there := fixture.Open(t, url, ""), fixture.Open(t, url, "")
		var heard []int
		here.Sales.OnChange(func(sale *ent.Sale) { heard = append(heard, sale.Remaining) })
		poll := func() { require.NoError(t, here.Sales.Poll(t.Context())) }

		sale := there.Sale(fixture.Terms{Stock: 3})
		poll()
		poll()
		assert.Len(t, here.Sales.ActiveOf(sale.GoodsID), 1)
		there.Sell(sale, there.Buyer())
		poll()
		assert.Equal(t, 2, shown(t, here, sale.ID).Remaining)
		there.Settle(sale)
		poll()

		assert.Equal(t, []int{3, 2, 0}, heard)
		assert.Empty(t, here.Sales.Active())
		assert.Empty(t, here.Sales.ActiveOf(sale.GoodsID))
		assert.False(t, shown(t, here, sale.ID).Active)
	})
}

func TestLateNoticeDoesNotTurnTheBoardBack(t *testing.T) {
	shop := fixture.Open(t, migrated.SQLitePath(t), "")
	old := shop.Sale(fixture.Terms{Stock: 3})
	shop.Sell(old, shop.Buyer())

	shop.Sales.Announce(old)

	assert.Equal(t, 2, shown(t, shop, old.ID).Remaining)
	assert.Equal(t, 2, shop.Sales.Newest(old).Remaining)
}

func TestBoardFollowsADatabaseThatWasPutBack(t *testing.T) {
	shop := fixture.Open(t, migrated.SQLitePath(t), "")
	sale := shop.Sale(fixture.Terms{Stock: 3})
	ahead, unknown := *sale, *sale
	ahead.Version, ahead.Remaining, unknown.ID = sale.Version+5, 0, uuid.New()
	shop.Sales.Announce(&ahead)
	shop.Sales.Announce(&unknown)

	require.NoError(t, shop.Sales.Poll(t.Context()))

	assert.Equal(t, 3, shown(t, shop, sale.ID).Remaining)
	assert.Nil(t, shown(t, shop, unknown.ID))
}

func TestWithoutTheDatabaseActiveSalesAreShownAndOthersAreNotCalledMissing(t *testing.T) {
	shop := fixture.Open(t, migrated.SQLitePath(t), "")
	sale := shop.Sale(fixture.Terms{Stock: 3})
	require.NoError(t, shop.DB.Close())

	require.Error(t, shop.Sales.Poll(t.Context()))

	assert.Equal(t, 3, shown(t, shop, sale.ID).Remaining)
	_, err := shop.Sales.Sale(t.Context(), uuid.New())
	assert.Error(t, err)
}

func TestHintsCarryAChangeToAnotherInstanceWithoutAPoll(t *testing.T) {
	database, redis := migrated.SQLitePath(t), testenv.OwnRedis(t).URL()
	here, there := fixture.Open(t, database, redis), fixture.Open(t, database, redis)
	ctx, stop := context.WithCancel(t.Context())
	var exchanges sync.WaitGroup
	defer exchanges.Wait()
	defer stop()
	exchanges.Go(func() { here.Sales.ExchangeHints(ctx) })
	exchanges.Go(func() { there.Sales.ExchangeHints(ctx) })

	sale := there.Sale(fixture.Terms{Stock: 3})

	// A hint sent before the other instance listens is lost, so it is repeated.
	assert.Eventually(t, func() bool {
		there.Sales.Announce(sale)
		return len(here.Sales.Active()) == 1
	}, fixture.Patience, fixture.Tick)
}
