package apptest

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func salePage(id, fields string) string { return `{ sale(id: "` + id + `") { ` + fields + ` } }` }

func TestOnlyPublicAnswersMayBeCached(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	open, operator := s.openSale(5), s.operator()
	hidden := operator.createGoods()
	pending := must[salePayload](operator, submitSaleMutation, saleInput(hidden, 1)).Sale.ID
	page := salePage(open.id, `__typename remaining ... { goods { name price { amount } } }`)

	first := in.anonymous().get(page)
	tag := first.header.Get("ETag")
	require.NotEmpty(t, tag)
	assert.Equal(t, "public, max-age=1", first.header.Get("Cache-Control"))
	assert.Equal(t, "Accept", first.header.Get("Vary"))
	assert.Equal(t, tag, operator.get(page).header.Get("ETag"), "a token makes no difference")
	assert.NotEqual(t, tag, operator.get(page, "Accept", "application/graphql-response+json").header.Get("ETag"))
	for _, held := range []string{tag, "W/" + tag, `"other", ` + tag} {
		again := in.anonymous().get(page, "If-None-Match", held)
		assert.Equal(t, http.StatusNotModified, again.status)
		assert.Equal(t, "public, max-age=1", again.header.Get("Cache-Control"))
	}
	s.buyer().mustBuy(open)
	open.awaitRemaining(4)
	assert.Contains(t, in.anonymous().get(page, "If-None-Match", tag).body, `"remaining":4`)

	assert.Contains(t, operator.get(salePage(pending, "id")).body, pending)
	for _, query := range []string{
		`{ serverTime }`,
		`{ sales: serverTime }`,
		`{ me { id } }`,
		`{ myOrders { nodes { id } } }`,
		salePage(open.id, `remaining: remainSeconds`),
		salePage(open.id, `goods { sale { ...f } }`) + ` fragment f on Sale { ... { remainSeconds } }`,
		salePage(open.id, `orders { nodes { id } }`),
		salePage(pending, "id"),
		`{ goodsDetail(id: "` + hidden + `") { id } }`,
		salePage("no id", "id"),
		`{ unknown }`,
	} {
		for _, c := range []client{in.anonymous(), operator} {
			reply := c.get(query, "If-None-Match", "*")
			assert.Equal(t, http.StatusOK, reply.status, query)
			assert.Equal(t, "no-store", reply.header.Get("Cache-Control"), query)
			assert.Empty(t, reply.header.Get("ETag"), query)
		}
	}
}

// behindNginx runs deploy/nginx.conf with only its addresses and its folder
// changed. It returns the instance as seen through it, and shows watch each request that gets past.
func behindNginx(t *testing.T, in *instance, watch func(*http.Request)) *instance {
	target, err := url.Parse(in.url)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	tap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		watch(r)
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(tap.Close)

	file, err := os.ReadFile("../../deploy/nginx.conf")
	require.NoError(t, err)
	accessLog := filepath.Join(t.TempDir(), "access.log")
	address := testenv.OwnNginx(t, func(address, dir string) string {
		site := string(file)
		for shipped, ours := range map[string]string{
			"server 127.0.0.1:8080;":     "server " + tap.Listener.Addr().String() + ";",
			"listen 80;":                 "listen " + address + ";",
			"/var/cache/nginx-seckill":   dir + "/cache",
			"/var/log/nginx/seckill.log": accessLog,
		} {
			require.Equal(t, 1, strings.Count(site, shipped), shipped)
			site = strings.Replace(site, shipped, ours, 1)
		}
		return site
	})
	return &instance{t: t, url: address, http: newHTTPClient(), done: in.done, accessLog: accessLog}
}

func TestNginxTakesTheCrowdsRefreshesAndPassesTheRest(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	open, buyers := s.openSale(5), s.buyers(2)
	var reached atomic.Int64
	front := behindNginx(t, in, func(r *http.Request) {
		reached.Add(1)
		assert.Equal(t, "127.0.0.1", r.Header.Get("X-Forwarded-For"))
	})
	follow := `subscription { saleStatus(saleId: "` + open.id + `") { remaining } }`
	streams := []stream{front.anonymous().subscribeSSE(follow, nil), front.anonymous().connect().subscribe(follow, nil)}
	for _, events := range streams {
		require.Equal(t, 5, next[saleView](events).Remaining)
	}
	assert.Equal(t, http.StatusSwitchingProtocols, front.handshake(front.url))

	const crowd, refreshes = 50, 200
	page, visitors := salePage(open.id, "remaining"), []client{front.anonymous(), buyers[0].at(front)}
	reached.Store(0)
	start := time.Now()
	// On a starved machine a first answer could outlast the lock, and let the crowd through.
	front.anonymous().get(page)
	atOnce(crowd, func(i int) bool {
		for range refreshes {
			if !assert.JSONEq(t, `{"data":{"sale":{"remaining":5}}}`, visitors[i%2].get(page).body) {
				return false
			}
		}
		return true
	})
	took := time.Since(start)
	t.Logf("%d refreshes in %s reached the server %d times", crowd*refreshes, took, reached.Load())
	assert.LessOrEqual(t, reached.Load(), 2+int64(took.Seconds()), "one a second")

	buyers[0].at(front).mustBuy(open)
	for _, events := range streams {
		assert.Equal(t, 4, next[saleView](events).Remaining)
	}
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, front.anonymous().get(page).body, `"remaining":4`) })
	for _, buyer := range buyers {
		assert.Contains(t, buyer.at(front).get(`{ me { id } }`).body, buyer.me().ID)
	}
}
