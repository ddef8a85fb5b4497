package ledger_test

import (
	"database/sql"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"seckill/ent/order"
	"seckill/internal/fixture"
	"seckill/internal/ledger"
	"seckill/internal/testenv"
)

// The test is not parallel, as it counts the process's goroutines.
func TestPurchasesDoNotWaitBehindACrowdThatCancels(t *testing.T) {
	const crowd = 20
	ctx, url := t.Context(), testenv.PostgresURL(t)
	shop := fixture.Open(t, url, "")
	sale := shop.Sale(fixture.Terms{Stock: crowd + 1})
	buyers, latecomer := shop.Buyers(crowd), shop.Buyer()
	orders := shop.Sell(sale, buyers...)
	before := shop.Reread(sale).Version

	db, err := sql.Open("postgres", url)
	require.NoError(t, err)
	defer db.Close()
	barrier, err := db.BeginTx(ctx, nil)
	require.NoError(t, err)
	_, err = barrier.ExecContext(ctx, "SELECT FROM sales FOR UPDATE")
	require.NoError(t, err)

	var calls errgroup.Group
	for i, id := range orders {
		calls.Go(func() error {
			_, err := shop.Ledger.Release(ctx, sale.ID, []uuid.UUID{id}, order.StatusCancelled, buyers[i])
			return err
		})
	}
	awaitWaiters(t, crowd-1)
	var outcomes []ledger.Outcome
	calls.Go(func() (err error) {
		outcomes, _, err = shop.Ledger.Record(ctx, sale.ID, []ledger.Attempt{fixture.Attempt(latecomer, 1)})
		return err
	})
	awaitWaiters(t, crowd)
	require.NoError(t, barrier.Rollback())
	require.NoError(t, calls.Wait())

	assert.LessOrEqual(t, outcomes[0].Order.Version, before+2, "only the cancel that was under way may come first")
}

func awaitWaiters(t *testing.T, count int) {
	t.Helper()
	require.Eventually(t, func() bool {
		var stacks strings.Builder
		return pprof.Lookup("goroutine").WriteTo(&stacks, 2) == nil && strings.Count(stacks.String(), "(*turns).take(") == count
	}, fixture.Patience, fixture.Tick)
}
