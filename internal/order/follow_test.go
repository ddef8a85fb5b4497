package order_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/internal/platform/access"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

func TestAChangeWakesOnlyTheWatchersOfItsOrder(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		const watchers, paid = 50, 3
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		sale := shop.Sale(fixture.Terms{Stock: watchers})
		shop.Sell(sale, shop.Buyers(watchers)...)
		orders, streams := shop.OrdersOf(sale), make([]<-chan *ent.Order, watchers)
		var reads atomic.Int64
		for i, o := range orders {
			var err error
			streams[i], err = shop.Orders.Follow(ctx, func() (access.Caller, error) {
				reads.Add(1)
				return fixture.As(o.BuyerID), nil
			}, o.ID)
			require.NoError(t, err)
			require.Equal(t, entorder.StatusUnpaid, (<-streams[i]).Status)
		}
		reads.Store(0)

		for i, o := range orders[:paid] {
			_, err := shop.Ledger.ChangeOrder(ctx, o, rules.MarkPaid("till", rules.Total(o), false, rules.Server))
			require.NoError(t, err)
			select {
			case next := <-streams[i]:
				assert.Equal(t, entorder.StatusPaid, next.Status)
			case <-time.After(fixture.Patience):
				require.Fail(t, "the watcher heard nothing")
			}
		}

		assert.EqualValues(t, paid, reads.Load())
	})
}

func TestAWatcherHearsOfAChangeWhoseVersionTheDatabaseHadUsedAndLost(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale := shop.Sale(fixture.Terms{Stock: 1})
		shop.Sell(sale, shop.Buyer())
		o, lost := shop.OrdersOf(sale)[0], shop.Reread(sale)
		lost.Version, lost.Revision = lost.Version+1, uuid.New()
		shop.Sales.Announce(lost)
		stream, err := shop.Orders.Follow(t.Context(), func() (access.Caller, error) { return fixture.As(o.BuyerID), nil }, o.ID)
		require.NoError(t, err)
		require.Equal(t, entorder.StatusUnpaid, (<-stream).Status)

		_, err = shop.Ledger.ChangeOrder(t.Context(), o, rules.MarkPaid("till", rules.Total(o), false, rules.Server))
		require.NoError(t, err)

		select {
		case next := <-stream:
			assert.Equal(t, entorder.StatusPaid, next.Status)
		case <-time.After(fixture.Patience):
			require.Fail(t, "the watcher heard nothing")
		}
	})
}
