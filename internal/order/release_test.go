package order_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

// pin makes the database reject every change to one order.
func pin(t *testing.T, shop *fixture.Shop, id uuid.UUID) {
	t.Helper()
	statement := "CREATE TRIGGER pinned BEFORE UPDATE ON orders WHEN OLD.id = '%s' BEGIN SELECT RAISE(ABORT, 'pinned'); END"
	if shop.DB.Postgres {
		statement = "ALTER TABLE orders ADD CONSTRAINT pinned CHECK (id <> '%s') NOT VALID"
	}
	_, err := shop.DB.ExecContext(t.Context(), fmt.Sprintf(statement, id))
	require.NoError(t, err)
}

func TestOrderThatCannotBeChangedDoesNotStopTheOthersExpiring(t *testing.T) {
	const due = rules.MaxBatch + 100
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, other := shop.Sale(fixture.Terms{Stock: due}), shop.Sale(fixture.Terms{Stock: 2})
		ids := shop.Sell(sale, shop.Buyers(due)...)
		shop.PassDeadline(append(ids, shop.Sell(other, shop.Buyers(2)...)[0])...)
		pin(t, shop, ids[0])

		for range 2 {
			require.ErrorContains(t, shop.Orders.ExpireDue(t.Context()), ids[0].String())
			assert.Equal(t, due-1, shop.Reread(sale).Remaining)
			assert.Equal(t, 1, shop.Reread(other).Remaining)
		}
		shop.Balanced(sale)
	})
}

func TestABacklogOfExpiriesLetsAnotherSalesOrderPass(t *testing.T) {
	const backlog = 7 * rules.MaxBatch
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		hot, quiet := shop.Sale(fixture.Terms{Stock: backlog}), shop.Sale(fixture.Terms{Stock: 1})
		buyer := shop.Buyer()
		shop.PassDeadline(shop.Sell(hot, slices.Repeat([]uuid.UUID{buyer}, backlog)...)...)
		shop.PassDeadline(shop.Sell(quiet, buyer)...)
		expired, ahead := 0, 0
		shop.Sales.OnChange(func(sale *ent.Sale) {
			if sale.ID == hot.ID {
				expired = sale.Remaining
			} else {
				ahead = expired
			}
		})

		require.NoError(t, shop.Orders.ExpireDue(t.Context()))

		assert.Equal(t, backlog, expired)
		assert.Equal(t, 1, shop.Reread(quiet).Remaining)
		assert.LessOrEqual(t, ahead, 4*rules.MaxBatch)
	})
}
