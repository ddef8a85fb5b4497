package apptest

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

const failoverCrowd, failoverStock = 150, 120

// rushThrough lets fail strike when a third of the crowd has bought. Buyers follow the retry
// rules. The sale must sell out, to exactly those who were told so, and nobody's outcome may change.
func rushThrough(t *testing.T, sale sale, fail func()) {
	t.Helper()
	buyers := sale.shop.buyers(failoverCrowd)
	paths := takePaths(sale, buyers)
	told := make([]outcome, len(buyers))
	var turn atomic.Int64
	atOnce(16, func(int) any {
		for i := turn.Add(1) - 1; i < failoverCrowd; i = turn.Add(1) - 1 {
			if i == failoverCrowd/3 {
				fail()
			}
			told[i] = buyers[i].settle(buyers[i].spend(sale, paths[i], 1))
			for told[i].code == "INTERRUPTED" {
				paths[i], _ = buyers[i].requestPath(sale)
				if told[i] = (outcome{code: "SOLD_OUT"}); paths[i] != "" {
					told[i] = buyers[i].settle(buyers[i].spend(sale, paths[i], 1))
				}
			}
		}
		return nil
	})

	assert.Equal(t, tally{"ORDERED": failoverStock, "SOLD_OUT": failoverCrowd - failoverStock}, count(told))
	assert.ElementsMatch(t, orderIDs(told), sale.orderIDs())
	for i, first := range told {
		if first.code == "ORDERED" {
			assert.Equal(t, first, buyers[i].settle(buyers[i].spend(sale, paths[i], 1)), "a path buys once")
		}
	}
	require.Empty(t, sale.shop.operator().setStock(sale, failoverStock+2).UserErrors)
	sale.checkBooks(2)
}

// awaitQueueing waits until each instance sells through the gate again, which alone answers QUEUED.
func awaitQueueing(t *testing.T, sale sale) {
	t.Helper()
	require.Empty(t, sale.shop.operator().setStock(sale, 100_000).UserErrors)
	for _, buyer := range sale.shop.buyers(len(sale.shop.running())) {
		eventually(t, func(c *assert.CollectT) {
			path, _ := buyer.requestPath(sale)
			assert.Equal(c, "QUEUED", buyer.spend(sale, path, 1).code)
		})
	}
}

func TestSaleStaysExactWhenSentinelReplacesThePrimary(t *testing.T) {
	t.Parallel()
	sentinel := testenv.OwnSentinel(t)
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve("SECKILL_REDIS_URL=" + sentinel.URL())
	s.serve("SECKILL_REDIS_URL=" + sentinel.URL())
	sale := s.openSale(failoverStock, vars{"perBuyerLimit": nil})
	sale.awaitGateAt(sentinel.Primary)

	rushThrough(t, sale, sentinel.Primary.Kill)

	awaitQueueing(t, sale)
	sale.awaitGateAt(sentinel.Replica)
}

func TestSalesSpreadOverAClusterAndStayExactWhenAPrimaryDies(t *testing.T) {
	t.Parallel()
	cluster := testenv.OwnCluster(t)
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve("SECKILL_REDIS_URL=" + cluster.URL())
	s.serve("SECKILL_REDIS_URL=" + cluster.URL())
	byShard := map[int]sale{}
	for tries := 0; len(byShard) < len(cluster.Primaries); tries++ {
		require.Less(t, tries, 50, "sales should reach every shard")
		opened := s.openSale(failoverStock, vars{"perBuyerLimit": nil})
		byShard[opened.awaitGateAt(cluster.Primaries...)] = opened
	}

	rushThrough(t, byShard[0], cluster.Primaries[0].Kill)

	for _, sale := range byShard {
		awaitQueueing(t, sale)
	}
	byShard[0].awaitGateAt(cluster.Replica)
}

func TestNoOrderIsLostWhenASynchronousStandbyTakesOver(t *testing.T) {
	t.Parallel()
	for _, redis := range []string{"with Redis", "without Redis"} {
		t.Run(redis, func(t *testing.T) {
			t.Parallel()
			pair := testenv.OwnPair(t)
			s := newShopOn(t, pair.URL())
			if redis == "with Redis" {
				s.withRedis()
			}
			s.serve()
			s.serve()

			rushThrough(t, s.openSale(failoverStock, vars{"perBuyerLimit": nil}), func() {
				pair.Primary.Kill()
				assert.NoError(t, pair.Promote())
			})
		})
	}
}
