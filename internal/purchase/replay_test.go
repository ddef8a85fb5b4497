package purchase_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestWinnerOfTheFallbackIsNotRefusedByAGateThatHasYetToHear(t *testing.T) {
	database := migrated.SQLitePath(t)
	shop, cutOff := fixture.Open(t, database, testenv.OwnRedis(t).URL()), fixture.Open(t, database, "")
	sale := shop.Sale(fixture.Terms{Stock: 1})
	shop.Drain(sale)
	winner, other := newPath(t, shop, sale), newPath(t, shop, sale)
	require.Equal(t, ordered, told(winner.buy(t, cutOff, 1)))
	require.NoError(t, shop.Sales.Poll(t.Context()))
	require.NotEqual(t, ordered, told(other.buy(t, shop, 1)))

	assert.Contains(t, []fault.Code{ordered, queued}, told(winner.buy(t, shop, 1)))
}

func TestWinnerIsNotRefusedByAnOldCopyOfASettledSalesGate(t *testing.T) {
	shop := fixture.WithRedis(t)
	sale := shop.Sale(fixture.Terms{Stock: 2})
	shop.Drain(sale)
	old, winner := shop.CopyGate(sale), newPath(t, shop, sale)
	require.Equal(t, queued, told(winner.buy(t, shop, 1)))
	shop.Drain(sale)
	shop.Settle(sale)
	shop.Drain(sale)

	shop.RestoreGate(sale, old)

	assert.Equal(t, ordered, told(winner.buy(t, shop, 1)))
}

func TestQueuedPurchaseThatIsRefusedWhileRedisIsAwayNeverBecomesAnOrder(t *testing.T) {
	database, server := migrated.SQLitePath(t), testenv.OwnRedis(t)
	proxy := testenv.OwnProxy(t, server.URL())
	shop, cutOff := fixture.Open(t, database, server.URL()), fixture.Open(t, database, proxy.URL())
	sale := shop.Sale(fixture.Terms{Stock: 1})
	shop.Drain(sale)
	p := newPath(t, shop, sale)
	require.Equal(t, queued, told(p.buy(t, cutOff, 1)))
	proxy.Cut()
	_, err := cutOff.Ledger.ChangeSale(t.Context(), sale.ID, rules.SetPaused(true, rules.Server))
	require.NoError(t, err)

	answer := told(p.buy(t, cutOff, 1))
	shop.Drain(sale)

	assert.Equal(t, answer == ordered || answer == queued, len(shop.OrdersOf(sale)) == 1, "the buyer was told %s", answer)
}

func TestPurchaseLostInACorruptGateIsInterrupted(t *testing.T) {
	shop := fixture.WithRedis(t)
	sale := shop.Sale(fixture.Terms{Stock: 1})
	shop.Drain(sale)
	p := newPath(t, shop, sale)
	bought, err := p.buy(t, shop, 1)
	require.NoError(t, err)

	shop.OnGate(sale, "SET", "not a hash")

	assert.Equal(t, fault.Interrupted, told(p.result(t, shop, bought.ID)))
}

func TestWinnerWhoWentAroundRedisIsNotRefusedByAnInstanceThatHasYetToPoll(t *testing.T) {
	database, server := migrated.SQLitePath(t), testenv.OwnRedis(t)
	proxy := testenv.OwnProxy(t, server.URL())
	shop, cutOff := fixture.Open(t, database, server.URL()), fixture.Open(t, database, proxy.URL())
	sale := shop.Sale(fixture.Terms{Stock: 1})
	shop.Drain(sale)
	winner, other := newPath(t, shop, sale), newPath(t, shop, sale)
	require.Equal(t, queued, told(other.buy(t, shop, 1)))
	require.NoError(t, shop.Sales.Poll(t.Context()))
	proxy.Cut()

	require.Equal(t, ordered, told(winner.buy(t, cutOff, 1)))
	assert.Equal(t, ordered, told(winner.buy(t, shop, 1)))

	require.NoError(t, shop.Sales.Poll(t.Context()))
	assert.False(t, shop.Sales.TrustsGates(), "while the warning holds")
}
