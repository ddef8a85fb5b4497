package store_test

import (
	"context"
	"database/sql"
	"sync"
	"testing"
	"time"

	"github.com/lib/pq"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/internal/platform/store"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

// lockUsers keeps every read of the users waiting until the test ends.
func lockUsers(t *testing.T, url string) *sql.DB {
	t.Helper()
	direct, err := sql.Open("postgres", url)
	require.NoError(t, err)
	holder, err := direct.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = holder.Rollback(), direct.Close() })
	_, err = holder.ExecContext(t.Context(), "LOCK TABLE users")
	require.NoError(t, err)
	return direct
}

func waitingForLocks(direct *sql.DB) (count int) {
	_ = direct.QueryRow("SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&count)
	return count
}

func TestPostgresItselfEndsAReadThatTakesTooLong(t *testing.T) {
	t.Parallel()
	for name, through := range map[string]func(testing.TB, string) string{
		"direct": func(_ testing.TB, url string) string { return url }, "pooler": testenv.OwnPgBouncer,
	} {
		t.Run(name, func(t *testing.T) {
			url := migrated.PostgresURL(t)
			db, err := store.Open(t.Context(), through(t, url)+"&statement_timeout=300", 2, store.Upgrade)
			require.NoError(t, err)
			defer db.Close()
			direct := lockUsers(t, url)

			// Nothing cancels this context, as nothing would for an instance that has died.
			_, err = db.User.Query().Count(context.WithoutCancel(t.Context()))

			var failure *pq.Error
			require.ErrorAs(t, err, &failure)
			assert.EqualValues(t, "57014", failure.Code)
			assert.True(t, store.IsOutage(err))
			assert.Zero(t, waitingForLocks(direct))
			_, err = db.Sale.Query().Count(t.Context())
			assert.NoError(t, err, "the connection is fit for the next read")
		})
	}
}

func TestACrowdOfReadersLeavesTheLedgerAConnection(t *testing.T) {
	t.Parallel()
	const pool = 4
	url := migrated.PostgresURL(t)
	db, err := store.Open(t.Context(), url+"&lock_timeout=0", pool, store.Upgrade)
	require.NoError(t, err)
	defer db.Close()
	direct := lockUsers(t, url)
	ctx, hangUp := context.WithCancel(t.Context())
	var crowd sync.WaitGroup
	defer crowd.Wait()
	defer hangUp()
	for range 10 * pool {
		crowd.Go(func() { _, _ = db.User.Query().Count(ctx) })
	}
	require.Eventually(t, func() bool { return waitingForLocks(direct) == pool-1 }, 30*time.Second, 10*time.Millisecond)

	require.NoError(t, db.WriteReserved(t.Context(), func(tx *ent.Tx) error { return tx.Setting.Create().SetID("probe").SetValue("x").Exec(t.Context()) }))

	assert.Equal(t, pool-1, waitingForLocks(direct))
	assert.Equal(t, pool, db.PoolStats().OpenConnections)
}
