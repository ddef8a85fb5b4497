package store_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/store"
	"seckill/test/testenv"
)

func TestFenceStopsOpenConnectionsUntilItIsLifted(t *testing.T) {
	t.Parallel()
	server := testenv.OwnPostgres(t)
	admin, err := sql.Open("postgres", server.URL()+"&default_transaction_read_only=off")
	require.NoError(t, err)
	defer admin.Close()
	run := func(statements ...string) {
		for _, statement := range statements {
			_, err := admin.Exec(statement)
			require.NoError(t, err)
		}
	}
	for _, url := range []string{server.URL(), testenv.OwnPgBouncer(t, server.URL())} {
		db, err := store.Open(t.Context(), url, 4, store.Upgrade)
		require.NoError(t, err)
		write := func() error { return db.ReplaceSettings(t.Context(), map[string]string{"probe": "x"}) }
		for _, scope := range []string{"SYSTEM", "DATABASE postgres", "ROLE postgres", "ROLE postgres IN DATABASE postgres", "ROLE ALL"} {
			require.NoError(t, write(), scope)
			run("ALTER "+scope+" SET default_transaction_read_only = on", "SELECT pg_reload_conf()")
			if scope == "SYSTEM" { // A reload takes a moment to reach each session.
				require.Eventually(t, func() bool { return db.Ping(t.Context()) != nil }, 30*time.Second, 10*time.Millisecond)
			}
			err := write()
			assert.True(t, store.IsOutage(err), "%s: %v", scope, err)
			assert.ErrorContains(t, db.Ping(t.Context()), "default_transaction_read_only", scope)

			// A pooler keeps the sessions that it opens now, and they stay read-only.
			run("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()")
			require.EventuallyWithT(t, func(c *assert.CollectT) {
				reader, err := store.Open(t.Context(), url, 2, store.Read)
				require.NoError(c, err)
				defer reader.Close()
				_, err = reader.Setting.Get(t.Context(), "probe")
				assert.NoError(c, err)
			}, 30*time.Second, 10*time.Millisecond, scope)

			run("ALTER "+scope+" RESET default_transaction_read_only", "SELECT pg_reload_conf()")
			require.Eventually(t, func() bool { return write() == nil }, 30*time.Second, 10*time.Millisecond, scope)
		}

		run("ALTER DATABASE postgres SET default_transaction_read_only = on", "ALTER ROLE postgres SET default_transaction_read_only = off")
		assert.NoError(t, write(), "the role's setting wins, as in Postgres")
		run("ALTER DATABASE postgres RESET ALL", "ALTER ROLE postgres RESET ALL")
		require.NoError(t, db.Close())
	}
}
