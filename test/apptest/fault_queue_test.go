package apptest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPurchaseLostWithRedisNeverComesBackAsAnOrder(t *testing.T) {
	t.Parallel()
	s, postgres := newShopWithOwnPostgres(t)
	s.serve()
	s.serve()
	sale := s.openSale(3)
	buyer := s.buyer()
	path := buyer.mustPath(sale)

	postgres.Kill()
	queued := buyer.mustQueue(sale, path)
	holdingThePurchase := s.snapshotRedis()
	s.emptyRedis()
	assert.Contains(t, []string{"QUEUED", "UNAVAILABLE"}, buyer.once().poll(queued.purchase.ID).code,
		"nothing is final until the database has it")
	require.NoError(t, postgres.Start())
	require.Equal(t, "INTERRUPTED", buyer.settle(queued).code)

	s.restoreRedis(holdingThePurchase)

	// These orders stand behind the revived purchase in the queue, and take its unit.
	sale.checkBooks(3)
	assert.Equal(t, "INTERRUPTED", buyer.poll(queued.purchase.ID).code)
	assert.Equal(t, "INTERRUPTED", buyer.settle(buyer.spend(sale, path, 1)).code)
}

func TestUnitQueuedPastTheEndIsOrderedOrReturnedButNotBoth(t *testing.T) {
	t.Parallel()
	for name, late := range map[string]time.Duration{
		"Postgres back at the end":           0,
		"Postgres back when settling is due": 3 * time.Second,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, postgres := newShopWithOwnPostgres(t)
			s.serve()
			s.serve()
			buyer := s.buyer()
			goods := s.operator().createGoods(vars{"stock": 5})
			endsAt := time.Now().Add(2*time.Second + slack)
			sale := s.openSaleOf(goods, 3, vars{"endsAt": endsAt})
			path := buyer.mustPath(sale)

			postgres.Kill()
			queued := buyer.mustQueue(sale, path)
			time.Sleep(time.Until(endsAt) + late)
			require.NoError(t, postgres.Start())

			result := buyer.settle(queued)
			require.Contains(t, []string{"ORDERED", "ENDED"}, result.code)
			assert.ElementsMatch(t, orderIDs([]outcome{result}), sale.orderIDs())
			unsold := 5 - len(sale.orders())
			sale.await(func(c *assert.CollectT, shown saleView) {
				assert.Equal(c, "ENDED", shown.Status)
				assert.Equal(c, vars{"stock": float64(unsold)}, s.operator().fieldsOf("goodsDetail", goods, "stock"), "the stock of the goods")
			})
			s.openSaleOf(goods, unsold, vars{"startsAt": time.Now()}).checkBooks(unsold)
		})
	}
}

func TestPurchaseThatCannotBeInsertedDoesNotBlockOthers(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		sale := s.openSale(8)
		buyers := s.buyers(6)
		s.exec(fmt.Sprintf(`ALTER TABLE orders ADD CHECK (buyer_id <> '%s')`, buyers[0].me().ID))
		paths := takePaths(sale, buyers)

		var outcomes []outcome
		if s.redis != nil {
			// The bad purchase heads the queue, with the rest behind it, before any is recorded.
			unlock := sale.lock()
			for i, buyer := range buyers {
				outcomes = append(outcomes, buyer.mustQueue(sale, paths[i]))
			}
			unlock()
			for i, buyer := range buyers {
				outcomes[i] = buyer.settle(outcomes[i])
			}
		} else {
			outcomes = atOnce(len(buyers), func(i int) outcome { return buyers[i].spend(sale, paths[i], 1) })
		}

		assert.Equal(t, "INTERRUPTED", outcomes[0].code)
		assert.Equal(t, tally{"ORDERED": 5}, count(outcomes[1:]))
		sale.checkBooks(3)
	})
}
