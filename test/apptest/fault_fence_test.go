package apptest

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

func TestFrozenPrimarySellsNothingAndTheSaleGoesOnAtTheNewOne(t *testing.T) {
	t.Parallel()
	for _, scope := range []string{"SYSTEM", "DATABASE postgres"} {
		t.Run(scope, func(t *testing.T) {
			t.Parallel()
			pair := testenv.OwnPair(t)
			s := newShopOn(t, pair.URL()).withRedis()
			s.serve()
			s.serve()
			oldPrimary, standby := newShopOn(t, pair.Primary.URL()), newShopOn(t, pair.Standby.URL())
			old := oldPrimary.postgres()
			ordersAtOld := func() (orders int) {
				assert.NoError(t, old.QueryRow("SELECT COUNT(*) FROM orders").Scan(&orders))
				return orders
			}

			var frozenWith int
			rushThrough(t, s.openSale(failoverStock, vars{"perBuyerLimit": nil}), func() {
				oldPrimary.exec("ALTER " + scope + " SET default_transaction_read_only = on")
				// Commits no longer wait for the standby, so only the fence keeps the old primary from selling.
				oldPrimary.exec("ALTER SYSTEM RESET synchronous_standby_names")
				oldPrimary.exec("SELECT pg_reload_conf()")
				for _, in := range s.running() {
					within(t, time.Second, func(c *assert.CollectT) { assert.Equal(c, http.StatusServiceUnavailable, in.status("/readyz")) })
				}
				oldPrimary.audit()
				standby.audit()
				eventually(t, func(c *assert.CollectT) {
					var behind int
					require.NoError(c, old.QueryRow(`SELECT (SELECT COUNT(*) FROM pg_stat_replication WHERE flush_lsn < pg_current_wal_flush_lsn())
						+ (SELECT COUNT(backend_xid) FROM pg_stat_activity)`).Scan(&behind))
					assert.Zero(c, behind)
				})
				frozenWith = ordersAtOld()
				assert.NoError(t, pair.Promote())
				// The standby has the database's setting too.
				standby.exec("BEGIN READ WRITE; ALTER DATABASE postgres RESET ALL; COMMIT")
			})

			assert.Equal(t, frozenWith, ordersAtOld())
			assert.Less(t, frozenWith, failoverStock)
			for _, in := range s.running() {
				in.awaitReady()
			}
		})
	}
}

func TestSaleStaysExactThroughASwitchoverWithAPgBouncerOnEachNode(t *testing.T) {
	t.Parallel()
	pair := testenv.OwnPair(t)
	s := newShopOn(t, pair.PooledURL(t)).withRedis()
	s.serve()
	s.serve()

	rushThrough(t, s.openSale(failoverStock, vars{"perBuyerLimit": nil}), func() { assert.NoError(t, pair.Switch()) })

	for _, in := range s.running() {
		in.awaitReady()
	}
}
