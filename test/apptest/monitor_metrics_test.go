package apptest

import (
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestMetricsAndProfilesAreOnlyOnThePrivateAddress(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in, unmonitored := s.serve(monitored), s.serveProcess()
	for _, path := range []string{"/metrics", "/debug/pprof/", "/debug/pprof/heap", "/debug/pprof/profile?seconds=1"} {
		status, body := in.private(t, path)
		assert.Equal(t, http.StatusOK, status, path)
		assert.NotEmpty(t, body, path)
		assert.Equal(t, http.StatusNotFound, in.status(path), path)
		assert.Equal(t, http.StatusNotFound, unmonitored.status(path), path)
	}
	for _, path := range []string{"/graphql", "/debug/pprof/cmdline"} {
		status, _ := in.private(t, path)
		assert.Equal(t, http.StatusNotFound, status, path)
	}
	assert.NotRegexp(t, announcedMetrics, unmonitored.stdout.String())
	assert.NotContains(t, in.scrape(t), "seckill_redis_up", "without a Redis, nothing should report it down")
	assert.Zero(t, in.stop())

	for _, wrong := range []string{"9464", unreachable(t)} {
		assertFailsNaming(t, s.run(s.command("serve", "--metrics-listen", wrong)), "SECKILL_METRICS_LISTEN")
	}
}

func TestMetricsCountAnswersAndOrders(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		in := s.serve(monitored)
		names := slices.Sorted(maps.Keys(in.scrape(t)))
		sale, buyers := s.openSale(2), s.buyers(3)
		late := buyers[2].mustPath(sale)
		first := buyers[0].mustBuy(sale)
		require.Equal(t, "LIMIT_REACHED", buyers[0].buy(sale).code)
		buyers[1].mustBuy(sale)
		sale.awaitRemaining(0)
		require.Equal(t, "SOLD_OUT", buyers[2].buy(sale).code)
		require.Equal(t, "SOLD_OUT", buyers[2].spend(sale, late, 1).code)
		require.Equal(t, "INVALID_PATH", buyers[2].spend(sale, "made up", 1).code)
		require.Equal(t, "UNAUTHENTICATED", in.anonymous().spend(sale, late, 1).code)

		route, other, won, batches := `{route="gate"}`, `{route="fallback"}`, "QUEUED", 2.0
		if s.redis == nil {
			route, other, won, batches = other, route, "ORDERED", 4
		}
		in.awaitMetrics(series{
			`seckill_answers_total{call="requestPath",code="OK"}`:         4,
			`seckill_answers_total{call="requestPath",code="SOLD_OUT"}`:   1,
			`seckill_answers_total{call="purchase",code="` + won + `"}`:   2,
			`seckill_answers_total{call="purchase",code="LIMIT_REACHED"}`: 1,
			`seckill_answers_total{call="purchase",code="SOLD_OUT"}`:      1,
			`seckill_answers_total{call="purchase",code="INVALID_PATH"}`:  1,
			`seckill_errors_total{code="UNAUTHENTICATED"}`:                1,
			`seckill_orders_total{status="UNPAID"}`:                       2,
			`seckill_call_duration_seconds_count{call="requestPath"}`:     5,
			`seckill_call_duration_seconds_count{call="purchase"}`:        6,
			`seckill_sales_active`:                                        1,
			`seckill_purchases_total` + route:                             4,
			`seckill_purchases_total` + other:                             0,
			`seckill_batch_size_sum` + route:                              batches,
			`seckill_batch_duration_seconds_count` + route:                batches,
		})

		must[orderPayload](buyers[0], cancelOrderMutation, vars{"id": first.ID})
		sale.setPayWindow(time.Second)
		buyers[2].mustBuy(sale)
		in.awaitMetrics(series{
			`seckill_orders_total{status="UNPAID"}`: 3, `seckill_orders_total{status="CANCELLED"}`: 1, `seckill_orders_total{status="EXPIRED"}`: 1,
		})
		added := slices.DeleteFunc(slices.Collect(maps.Keys(in.scrape(t))), func(name string) bool {
			// A worker's series appear as its goroutine starts.
			return slices.Contains(names, name) || strings.HasPrefix(name, "seckill_worker_")
		})
		assert.Empty(t, added, "traffic should add no series")
	})
}

func TestMetricsShowOutagesAndTheQueueTheyLeave(t *testing.T) {
	t.Parallel()
	s, postgres := newShopWithOwnPostgres(t)
	in := s.serve(monitored)
	sale, buyers := s.openSale(9), s.buyers(4)
	paths := takePaths(sale, buyers)
	in.awaitMetrics(series{"seckill_redis_up": 1, "seckill_queue_depth": 0, "seckill_queue_age_seconds": 0})
	in.awaitAbove(series{"seckill_redis_connections": 0, "seckill_redis_connections_idle": 0, "seckill_database_connections": 0})

	postgres.Kill()
	buyers[0].mustQueue(sale, paths[0])
	buyers[1].mustQueue(sale, paths[1])
	require.Equal(t, "UNAVAILABLE", buyers[0].once().codeOf(`{ myOrders { nodes { id } } }`, nil))
	in.awaitMetrics(series{"seckill_queue_depth": 2, `seckill_errors_total{code="UNAVAILABLE"}`: 1, `seckill_orders_total{status="UNPAID"}`: 0})
	in.awaitAbove(series{"seckill_queue_age_seconds": 1, `seckill_worker_rounds_total{result="failed",worker="polling sales"}`: 0})
	require.NoError(t, postgres.Start())
	in.awaitMetrics(series{
		"seckill_queue_depth": 0, "seckill_queue_age_seconds": 0, `seckill_orders_total{status="UNPAID"}`: 2,
		`seckill_batch_size_sum{route="gate"}`: 2, `seckill_batch_size_count{route="gate"}`: 1,
	})

	postgres.Kill()
	lost := buyers[2].mustQueue(sale, paths[2])
	s.redis.Kill()
	in.awaitMetrics(series{"seckill_redis_up": 0})
	require.NoError(t, postgres.Start())
	require.Equal(t, "INTERRUPTED", buyers[2].settle(lost).code)
	buyers[3].mustBuy(sale)
	in.awaitMetrics(series{`seckill_refusals_total{code="INTERRUPTED"}`: 1})
	in.awaitAbove(series{`seckill_purchases_total{route="fallback"}`: 0})
	require.NoError(t, s.redis.Start())
	in.awaitMetrics(series{"seckill_redis_up": 1})
}

func TestMetricsShowAFullPool(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	in := s.serve(monitored, "SECKILL_DATABASE_POOL=2")
	a, b, buyer := s.openSale(1), s.openSale(1), s.buyer()
	pathA, pathB := buyer.mustPath(a), buyer.mustPath(b)
	waited := in.scrape(t)["seckill_database_wait_seconds_total"]

	unlockA, unlockB := a.lock(), b.lock()
	bought := inBackground(func() []outcome {
		return atOnce(2, func(i int) outcome { return buyer.spend([]sale{a, b}[i], []string{pathA, pathB}[i], 1) })
	})
	in.awaitMetrics(series{"seckill_database_connections_in_use": 2, "seckill_database_connections_limit": 2})
	// The workers now wait too, which counts once a lock's timeout lets them in.
	in.awaitAbove(series{"seckill_database_wait_seconds_total": waited})
	unlockA()
	unlockB()
	assert.Equal(t, tally{"ORDERED": 2}, count(receive(t, bought, "the purchases")))
	in.awaitMetrics(series{"seckill_database_connections_in_use": 0})
}

func TestMetricsCountSubscribers(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve(monitored, "SECKILL_MAX_STREAMS=7")
	id := vars{"id": s.openSale(1).id}
	socket := in.anonymous().connect()
	next[saleView](socket.subscribe(saleStatusSubscription, id))
	next[saleView](socket.subscribe(saleStatusSubscription, id))
	next[saleView](in.anonymous().subscribeSSE(saleStatusSubscription, id))
	in.awaitMetrics(series{"seckill_subscriptions": 3, "seckill_streams": 2, "seckill_streams_limit": 7})

	require.NoError(t, socket.conn.CloseNow())
	in.awaitMetrics(series{"seckill_subscriptions": 1, "seckill_streams": 1})
}

func TestAlertsAndTheManualNameRealSeries(t *testing.T) {
	t.Parallel()
	exported := newShop(t).serve(monitored).seriesNames()
	for _, file := range []string{"deploy/alerts.yml", "deploy/alerts_test.yml", "docs/monitoring.md"} {
		text, err := os.ReadFile("../../" + file)
		require.NoError(t, err)
		assertNamesRealSeries(t, exported, file, string(text))
	}
	manual, err := os.ReadFile("../../docs/monitoring.md")
	require.NoError(t, err)
	own := regexp.MustCompile(`^(seckill_\w+?)(_bucket|_sum|_count)?(\{|$)`)
	for _, have := range exported {
		if name := own.FindStringSubmatch(have); name != nil {
			assert.True(t, strings.Contains(string(manual), "`"+name[1]+"`"), "the manual lacks %s", name[1])
		}
	}
}

var seriesSelector = regexp.MustCompile(`\b((?:seckill|process|go)_\w+)(\{[^}]*\})?`)

func (in *instance) seriesNames() []string {
	in.awaitAbove(series{`seckill_worker_rounds_total{result="ok",worker="polling sales"}`: 0})
	return slices.Collect(maps.Keys(in.scrape(in.t)))
}

func assertNamesRealSeries(t *testing.T, exported []string, file, text string) {
	t.Helper()
	label := regexp.MustCompile(`\w+="[^"]*"`)
	named := seriesSelector.FindAllStringSubmatch(text, -1)
	require.NotEmpty(t, named, file)
	for _, match := range named {
		assert.True(t, slices.ContainsFunc(exported, func(have string) bool {
			name, _, _ := strings.Cut(have, "{")
			lacks := func(pair string) bool {
				addedByPrometheus := strings.HasPrefix(pair, "job=") || strings.HasPrefix(pair, "instance=")
				return !addedByPrometheus && !strings.Contains(have, pair)
			}
			isHistogram := file == "docs/monitoring.md" && name == match[1]+"_bucket"
			return (name == match[1] || isHistogram) && !slices.ContainsFunc(label.FindAllString(match[2], -1), lacks)
		}), "%s names %s", file, match[0])
	}
}
