package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/order"
	"seckill/internal/line"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

// shopWithClock returns a shop, and what sets its database's clock.
func shopWithClock(t *testing.T) (*fixture.Shop, func(ahead time.Duration)) {
	url, set := testenv.SettableClock(t, migrated.PostgresURL(t))
	shop := fixture.Open(t, url, "")
	return shop, func(ahead time.Duration) {
		set(ahead)
		_, err := shop.DB.MeasureClock(t.Context())
		require.NoError(t, err)
	}
}

func TestNothingFinalHappensBeforeTheDatabasesClockSaysSo(t *testing.T) {
	shop, setClock := shopWithClock(t)
	ctx := t.Context()
	setClock(-10 * time.Minute)
	sale := shop.Sale(fixture.Terms{Stock: 2})
	unpaid := shop.Sell(sale, shop.Buyer())
	q := newQueue(t, shop, fixture.Terms{Stock: 1})
	q.join(1, 1)
	// By the instance's clock, the order's deadline and both of these have passed.
	passed := time.Now().Add(-time.Minute)
	require.NoError(t, shop.DB.Sale.UpdateOneID(q.sale.ID).SetStartsAt(passed).AddVersion(1).Exec(ctx))
	require.NoError(t, shop.DB.Sale.UpdateOneID(sale.ID).SetEndsAt(passed).AddVersion(1).Exec(ctx))
	sweep := func() {
		require.NoError(t, shop.Sales.Poll(ctx))
		require.NoError(t, shop.Orders.ExpireDue(ctx))
		require.NoError(t, shop.Catalog.SettleEnded(ctx))
		q.serve()
	}

	sweep()
	require.NoError(t, shop.Ledger.ChangeOrders(ctx, sale.ID, unpaid, rules.Expire()))
	_, _, err := shop.Ledger.Serve(ctx, q.sale.ID, nil)
	require.NoError(t, err)
	assert.Nil(t, shop.Reread(q.sale).ListClosedAt)
	assert.Equal(t, order.StatusUnpaid, shop.OrdersOf(sale)[0].Status)
	assert.Nil(t, shop.Reread(q.sale).DrawnAt)
	assert.True(t, shop.Reread(sale).Active)

	setClock(0)
	sweep()
	assert.Equal(t, order.StatusExpired, shop.OrdersOf(sale)[0].Status)
	assert.NotNil(t, shop.Reread(q.sale).DrawnAt)
	assert.False(t, shop.Reread(sale).Active)
}

func TestBuyerSeesTheirLatestPlaceThoughItIsDatedEarlier(t *testing.T) {
	shop, setClock := shopWithClock(t)
	q := newQueue(t, shop, fixture.Terms{Stock: 1})
	first := q.join(1, 1)[0]
	q.leave(first)
	setClock(-10 * time.Minute)
	second := q.try(1, first.BuyerID)[0].Place

	assert.WithinDuration(t, second.JoinedAt, time.Unix(second.ID.Time().UnixTime()), time.Minute, "ids are dated by the same clock")
	require.True(t, second.JoinedAt.Before(first.JoinedAt))
	assert.Equal(t, second.ID, q.seen(first).Ticket)
	assert.Equal(t, line.Waiting, q.seen(first).Status)
}
