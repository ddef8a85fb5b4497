package apptest

import (
	"database/sql"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

// This file goes behind the API, to set faults up. What a test then expects, it asks the API.

// Requests to Postgres, for a proxy to catch.
var (
	insertsOrder = regexp.MustCompile(`(?i)insert\s+into\s+"?orders`).Match
	updatesOrder = regexp.MustCompile(`(?i)update\s+"?orders`).Match
	commits      = regexp.MustCompile(`COMMIT`).Match
)

// after matches the first request that passes then, once another has passed first.
func after(first, then func([]byte) bool) func([]byte) bool {
	armed := make(chan struct{}, 1)
	return func(request []byte) bool {
		if first(request) {
			select {
			case armed <- struct{}{}:
			default:
			}
			return false
		}
		return len(armed) > 0 && then(request)
	}
}

// newShopWithOwnPostgres is newShop on a server that the test may crash.
func newShopWithOwnPostgres(t *testing.T) (*shop, *testenv.Postgres) {
	t.Helper()
	postgres := testenv.OwnPostgres(t)
	return newShopOn(t, postgres.URL()).withRedis(), postgres
}

// serveThroughProxy starts a process that reaches Postgres through a proxy of its own.
func (s *shop) serveThroughProxy() (*instance, *testenv.Proxy) {
	s.t.Helper()
	proxy := testenv.OwnProxy(s.t, s.databaseURL)
	return s.serveProcess("SECKILL_DATABASE_URL=" + proxy.URL()), proxy
}

func (s *shop) postgres() *sql.DB {
	s.t.Helper()
	db, err := sql.Open("postgres", s.databaseURL)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (s *shop) exec(statement string, args ...any) {
	s.t.Helper()
	db := s.postgres()
	defer db.Close()
	_, err := db.Exec(statement, args...)
	require.NoError(s.t, err)
}

func (s *shop) snapshotRedis() testenv.Snapshot {
	s.t.Helper()
	snapshot, err := s.redis.Snapshot()
	require.NoError(s.t, err)
	return snapshot
}

func (s *shop) restoreRedis(snapshot testenv.Snapshot) {
	s.t.Helper()
	s.redis.Kill()
	require.NoError(s.t, s.redis.StartFrom(snapshot))
}

func (s *shop) emptyRedis() {
	s.t.Helper()
	s.redis.Kill()
	require.NoError(s.t, s.redis.Start())
}

// awaitGate waits until the sale's gate is built.
func (s sale) awaitGate() {
	s.shop.t.Helper()
	s.awaitGateAt(s.shop.redis)
}

// awaitGateAt returns the index of the server that has the sale's gate, once it is built.
func (s sale) awaitGateAt(servers ...*testenv.Redis) (index int) {
	s.shop.t.Helper()
	eventually(s.shop.t, func(c *assert.CollectT) {
		index = slices.IndexFunc(servers, func(server *testenv.Redis) bool {
			keys, _ := server.Do("KEYS", "*:gate:*"+s.id+"*").StringSlice()
			return len(keys) == 1 && server.Do("HGET", keys[0], "ready").Val() == "1"
		})
		assert.GreaterOrEqual(c, index, 0, "a gate that is ready")
	})
	return index
}

// lock takes the sale's row, so that nothing is recorded until unlock.
func (s sale) lock() (unlock func()) {
	t := s.shop.t
	t.Helper()
	tx, err := s.shop.postgres().BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.Exec(`SELECT 1 FROM sales WHERE id = $1 FOR UPDATE`, s.id)
	require.NoError(t, err)
	return func() { require.NoError(t, tx.Rollback()) }
}

func (s sale) isLocked() bool {
	s.shop.t.Helper()
	var locked bool
	row := s.shop.postgres().QueryRow(`SELECT NOT EXISTS (SELECT 1 FROM sales WHERE id = $1 FOR UPDATE SKIP LOCKED)`, s.id)
	require.NoError(s.shop.t, row.Scan(&locked))
	return locked
}

// setPayWindow applies to later orders only. It lets one order expire quickly while the others stay.
func (s sale) setPayWindow(d time.Duration) {
	s.shop.t.Helper()
	s.shop.exec(`UPDATE sales SET pay_within_seconds = $2 WHERE id = $1`, s.id, int(d.Seconds()))
}

// mustQueue spends a path while nothing can be recorded.
func (c client) mustQueue(s sale, path string) outcome {
	c.in.t.Helper()
	o := c.spend(s, path, 1)
	require.Equal(c.in.t, "QUEUED", o.code)
	return o
}
