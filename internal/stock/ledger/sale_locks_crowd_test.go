package ledger_test

import (
	"database/sql"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"seckill/internal/platform/access"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
	"seckill/test/testenv/migrated"
)

// The test is not parallel, as it counts the process's goroutines.
func TestPurchasesDoNotWaitBehindACrowdThatCancels(t *testing.T) {
	const crowd = 20
	ctx, url := t.Context(), migrated.PostgresURL(t)
	shop := fixture.Open(t, url, "")
	sale := shop.Sale(fixture.Terms{Stock: crowd + 1})
	buyers, latecomer := shop.Buyers(crowd), shop.Buyer()
	shop.Sell(sale, buyers...)
	before := shop.Reread(sale).Version

	db, err := sql.Open("postgres", url)
	require.NoError(t, err)
	defer db.Close()
	barrier, err := db.BeginTx(ctx, nil)
	require.NoError(t, err)
	_, err = barrier.ExecContext(ctx, "SELECT FROM sales FOR UPDATE")
	require.NoError(t, err)

	var calls errgroup.Group
	for i, o := range shop.OrdersOf(sale) {
		calls.Go(func() error {
			_, err := shop.Ledger.ChangeOrder(ctx, o, rules.Cancel(access.Actor{User: o.BuyerID}, false))
			return err
		})
		if i == 0 {
			awaitGoroutines(t, "(*Ledger).lockSale(", 1)
		}
	}
	awaitGoroutines(t, "(*Ledger).ChangeOrder(", crowd)
	var outcomes []rules.Outcome
	calls.Go(func() (err error) {
		outcomes, _, err = shop.Ledger.Record(ctx, sale.ID, []rules.Attempt{fixture.Attempt(latecomer, 1)})
		return err
	})
	awaitGoroutines(t, "(*saleLocks).take(", 1)
	require.NoError(t, barrier.Rollback())
	require.NoError(t, calls.Wait())

	assert.LessOrEqual(t, outcomes[0].Order.Version, before+2, "only the cancel that was under way may come first")
	assert.Equal(t, before+3, shop.Reread(sale).Version, "the other cancels share one commit")
}

func awaitGoroutines(t *testing.T, inFunction string, count int) {
	t.Helper()
	require.Eventually(t, func() bool {
		var stacks strings.Builder
		return pprof.Lookup("goroutine").WriteTo(&stacks, 2) == nil && strings.Count(stacks.String(), inFunction) == count
	}, fixture.Patience, fixture.Tick)
}
