package apptest

import (
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

// requestsDuring counts the matching requests that pass a proxy while work runs, and the seconds that it began.
func requestsDuring(proxy *testenv.Proxy, pattern string, work func()) (requests, seconds int) {
	var seen atomic.Int64
	matches, start := regexp.MustCompile(pattern).Match, time.Now()
	proxy.DropReply(func(request []byte) bool {
		if matches(request) {
			seen.Add(1)
		}
		return false
	})
	work()
	return int(seen.Load()), int(time.Since(start).Seconds()) + 1
}

// The bounds allow for the instance's own sweeps, which go by the second and not by the call.
func TestWhatReadersCostTheStores(t *testing.T) {
	t.Parallel()
	const rows, calls, queriesPerSecond, commandsPerSecond = 40, 1000, 30, 20
	s := newShop(t)
	postgres, redis := testenv.OwnProxy(t, s.databaseURL), testenv.OwnProxy(t, s.redis.URL())
	in := s.serve("SECKILL_DATABASE_URL="+postgres.URL(), "SECKILL_REDIS_URL="+redis.URL())
	hot, buyers := s.openSale(rows), s.buyers(rows)
	require.Equal(t, tally{"ORDERED": rows}, count(rush(hot, buyers)))
	hot.awaitRemaining(0)

	s.step("sold-out requestPath calls no store", func(t *testing.T) {
		latecomers := s.buyers(calls)
		toPostgres := countQueries(postgres)
		toRedis, seconds := requestsDuring(redis, `.`, func() {
			for _, latecomer := range latecomers {
				require.Equal(t, "SOLD_OUT", latecomer.buy(hot).code)
			}
		})
		assert.LessOrEqual(t, int(toPostgres.Load()), seconds*queriesPerSecond)
		assert.LessOrEqual(t, toRedis, seconds*commandsPerSecond)
	})

	for range rows {
		require.Zero(t, s.operator().objection(approveSaleMutation, s.operator().submit(s.operator().createGoods(), 1)))
	}

	s.step("a list makes no query per row", func(t *testing.T) {
		for table, query := range map[string]string{
			"goods": `{ sales(first: 100) { nodes { goods { name sale { id } } } } }`,
			"users": `{ sale(id: "` + hot.id + `") { orders(first: 100) { nodes { buyer { nickname } sale { id } } } } }`,
		} {
			queries, _ := requestsDuring(postgres, `FROM "`+table+`"`, func() { must[vars](s.operator(), query, nil) })
			assert.Positive(t, queries, table)
			assert.LessOrEqual(t, queries, rows/4, table)
		}
	})

	s.step("a crowd refreshing a page costs a query a second", func(t *testing.T) {
		for _, query := range []string{
			`{ goods { nodes { name currentPrice { amount } sale { status remaining } } } }`,
			`{ goodsDetail(id: "` + hot.goodsID + `") { name sale { remainSeconds } } }`,
			`{ sales { nodes { status remaining } } }`,
		} {
			// The sweeps read no price.
			queries, seconds := requestsDuring(postgres, `"(goods|sales)"\."price"`, func() {
				failures := atOnce(20, func(int) (o outcome) {
					for i := 0; i < 10 && o.code == ""; i++ {
						_, err := call[vars](in.anonymous(), query, nil)
						o.code = errorCode(err)
					}
					return o
				})
				require.Equal(t, tally{"": 20}, count(failures))
			})
			assert.LessOrEqual(t, queries, seconds+1, query)
		}
	})
}
