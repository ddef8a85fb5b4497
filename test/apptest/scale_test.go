package apptest

import (
	"bytes"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

// copyRow inserts n copies of a row, with new ids and the fields of a JSON object changed.
func (s *shop) copyRow(table, id string, n int, changes string) {
	s.t.Helper()
	s.exec(strings.ReplaceAll(`
		WITH copies AS MATERIALIZED (
			SELECT jsonb_populate_record(original, $3::jsonb || jsonb_build_object('id', gen_random_uuid())) AS copy
			FROM TABLE_NAME original, generate_series(1, $2) WHERE id = $1)
		INSERT INTO TABLE_NAME SELECT (copy).* FROM copies`, "TABLE_NAME", table), id, n, changes)
}

// rowsRead waits until nothing else is connected, as Postgres adds a connection's counts when it ends.
func (s *shop) rowsRead() (rows float64) {
	s.t.Helper()
	db := s.postgres()
	defer db.Close()
	eventually(s.t, func(c *assert.CollectT) {
		var others int
		require.NoError(c, db.QueryRow(`SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()`).Scan(&others))
		assert.Zero(c, others)
	})
	require.NoError(s.t, db.QueryRow(`SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + sum(idx_tup_read) FROM pg_stat_user_indexes`).Scan(&rows))
	return rows
}

// countRequests counts what passes a proxy and holds the text.
func countRequests(proxy *testenv.Proxy, text string) *atomic.Int64 {
	var count atomic.Int64
	proxy.BeforeReply(func(request []byte) bool {
		count.Add(int64(bytes.Count(bytes.ToLower(request), []byte(text))))
		return false
	}, nil)
	return &count
}

// countQueries leaves out each BEGIN, which asks for the server's role in the same round trip.
func countQueries(proxy *testenv.Proxy) *atomic.Int64 {
	var count atomic.Int64
	proxy.BeforeReply(func(request []byte) bool {
		if text := bytes.ToLower(request); bytes.Contains(text, []byte("select ")) && !bytes.Contains(text, []byte("begin")) {
			count.Add(1)
		}
		return false
	}, nil)
	return &count
}

// A Redis reply that is late would start rebuilds, so no other test runs beside this one.
func TestIdleSalesCostNoQueryOrGoroutineOfTheirOwn(t *testing.T) {
	const open, lines, ended, ticks = 200, 20, 10_000, 6
	const polls = `seckill_worker_rounds_total{result="ok",worker="polling sales"}`
	const sweeps = `seckill_worker_rounds_total{result="ok",worker="sweeping gates"}`
	s := newShop(t)
	first := s.serve(monitored)
	sale := s.openSale(5)
	order := s.buyer().mustBuy(sale)
	goroutines := first.scrape(t)["go_goroutines"]
	require.Zero(t, first.stop())
	s.copyRow("sales", sale.id, open-lines-1, `{}`)
	s.copyRow("sales", sale.id, lines, `{"admission": "LINE", "drawn_at": "2020-01-01T00:00:00Z"}`)
	s.copyRow("sales", sale.id, ended, `{"active": false, "remaining": 0, "ends_at": "2020-01-01T00:00:00Z"}`)
	s.copyRow("orders", order.ID, ended, `{"status": "COMPLETED", "pay_by": "2020-01-01T00:00:00Z", "version": 0}`)
	s.copyRow("orders", order.ID, ended, `{"version": 0}`)
	s.exec(`ANALYZE`)
	rowsBefore := s.rowsRead()

	postgres, redis := testenv.OwnProxy(t, s.databaseURL), testenv.OwnProxy(t, s.redis.URL())
	selects, scripts := countQueries(postgres), countRequests(redis, "\r\neval")
	in := s.serve(monitored, "SECKILL_DATABASE_URL="+postgres.URL(), "SECKILL_REDIS_URL="+redis.URL())
	in.awaitMetrics(series{"seckill_sales_active": open})
	// The gates are built once two sweeps pass without a script.
	eventually(t, func(c *assert.CollectT) {
		run := scripts.Load()
		in.awaitAbove(series{sweeps: in.scrape(c)[sweeps] + 1})
		assert.Equal(c, run, scripts.Load())
		assert.GreaterOrEqual(c, run, int64(open-lines))
	})

	before := in.scrape(t)
	selects.Store(0)
	commands := countRequests(redis, "seckill:")
	in.awaitAbove(series{polls: before[polls] + ticks})
	queries, keys, after := float64(selects.Load()), float64(commands.Load()), in.scrape(t)
	require.Zero(t, in.stop())

	// A round counts when it ends, so one of each worker may be under way.
	rounds := 0.0
	for name := range after {
		if strings.HasPrefix(name, `seckill_worker_rounds_total{result="ok"`) && !strings.Contains(name, "serving lines") {
			rounds += after[name] - before[name] + 1
		}
	}
	rows := s.rowsRead() - rowsBefore
	t.Logf("%v queries and %v Redis commands in %v rounds; %v rows in %v polls", queries, keys, rounds, rows, after[polls])
	assert.GreaterOrEqual(t, queries, float64(ticks))
	assert.LessOrEqual(t, queries, rounds, "a round should be one query at most")
	assert.LessOrEqual(t, keys, (open-lines)*(after[sweeps]-before[sweeps]+1), "a sweep should read each open gate once, and no other")
	assert.Less(t, after["go_goroutines"], goroutines+open/4)
	assert.Greater(t, rows, float64(open))
	// Starting up reads the open sales a few more times, and Postgres may scan the table to fetch so many at once.
	assert.Less(t, rows, ended+open*(2*after[polls]+10), "no round should read ended sales or their orders")
}

func TestAQuietSaleSellsWhileAHotOneHasTakenEveryPlace(t *testing.T) {
	t.Parallel()
	const capacity, crowd = 32, 40
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve("SECKILL_CAPACITY=32")
	hot, quiet, buyers := s.openSale(crowd), s.openSale(1), s.buyers(crowd+1)
	for hot.id[33:] == quiet.id[33:] {
		// One pair in 4,096 shares a count.
		quiet = s.openSale(1)
	}
	paths := takePaths(hot, buyers)

	unlock := hot.lock()
	answers := make(chan outcome, crowd)
	for i, buyer := range buyers[:crowd] {
		go func() { answers <- buyer.once().spend(hot, paths[i], 1) }()
	}
	for range crowd - capacity {
		require.Equal(t, "BUSY", receive(t, answers, "an answer while the sale is locked").code)
	}
	assert.Equal(t, "ORDERED", buyers[crowd].once().buy(quiet).code)
	unlock()

	for range capacity {
		assert.Equal(t, "ORDERED", receive(t, answers, "the purchases that had a place").code)
	}
}
