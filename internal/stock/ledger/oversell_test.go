package ledger_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"seckill/internal/stock/audit"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
	"seckill/test/testenv/migrated"
)

const contestedStock = 10

func TestTwoInstancesCannotOversell(t *testing.T) {
	sold, differences := contest(t, func(*ledger.Ledger) {})

	assert.Equal(t, contestedStock, sold)
	assert.Empty(t, differences)
}

func TestTwoInstancesOversellOnceTheRowLockIsTakenAway(t *testing.T) {
	sold, differences := contest(t, (*ledger.Ledger).TakeAwayRowLock)

	assert.Equal(t, 2*contestedStock, sold)
	assert.NotEmpty(t, differences)
}

// contest has two instances each try to sell the whole stock. Inserts are held
// up until both have gone as far as they can, so the race does not depend on luck.
func contest(t *testing.T, prepare func(*ledger.Ledger)) (sold int, differences []audit.Difference) {
	t.Helper()
	ctx, url := t.Context(), migrated.PostgresURL(t)
	shops := []*fixture.Shop{fixture.Open(t, url, ""), fixture.Open(t, url, "")}
	sale := shops[0].Sale(fixture.Terms{Stock: contestedStock})

	db, err := sql.Open("postgres", url)
	require.NoError(t, err)
	defer db.Close()
	// This key would refuse the second writer of a version, and so hide whether the lock works.
	_, err = db.ExecContext(ctx, "ALTER TABLE past_revisions DROP CONSTRAINT past_revisions_pkey")
	require.NoError(t, err)
	barrier, err := db.BeginTx(ctx, nil)
	require.NoError(t, err)
	_, err = barrier.ExecContext(ctx, "LOCK TABLE orders IN SHARE MODE")
	require.NoError(t, err)

	var rush errgroup.Group
	for _, shop := range shops {
		prepare(shop.Ledger)
		var attempts []rules.Attempt
		for _, buyer := range shop.Buyers(2 * contestedStock) {
			attempts = append(attempts, fixture.Attempt(buyer, 1))
		}
		rush.Go(func() error {
			_, _, err := shop.Ledger.Record(ctx, sale.ID, attempts)
			return err
		})
	}
	require.Eventually(t, func() bool {
		var waiting int
		err := db.QueryRowContext(ctx,
			"SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&waiting)
		return err == nil && waiting == len(shops)
	}, fixture.Patience, fixture.Tick)
	require.NoError(t, barrier.Rollback())
	require.NoError(t, rush.Wait())

	differences, err = audit.Sale(ctx, shops[0].DB, sale.ID)
	require.NoError(t, err)
	return len(shops[0].OrdersOf(sale)), differences
}
