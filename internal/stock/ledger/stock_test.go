package ledger_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"seckill/ent/order"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

func TestUnitsAndAllowanceReturnOnceHoweverOftenAnOrderIsReleased(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, buyer := shop.Sale(fixture.Terms{Stock: 5, Limit: 2}), shop.Buyer()
		id := shop.Record(sale, fixture.Attempt(buyer, 2))[0].Order.ID
		shop.PassDeadline(id)

		var releases errgroup.Group
		for i := range 10 {
			releases.Go(func() error {
				to := []order.Status{order.StatusCancelled, order.StatusExpired}[i%2]
				return shop.Ledger.ChangeOrders(t.Context(), sale.ID, []uuid.UUID{id, id}, fixture.Release(to))
			})
		}
		require.NoError(t, releases.Wait())

		after := shop.Reread(sale)
		assert.Equal(t, []int{5, 0}, []int{after.Remaining, after.Unpaid})
		assert.Equal(t, []int64{sale.Version + 2, sale.Version + 2}, []int64{after.Version, after.FreedVersion})
		assert.Equal(t, []fault.Code{ordered, fault.LimitReached},
			codes(shop.Record(sale, fixture.Attempt(buyer, 2), fixture.Attempt(buyer, 1))))
		shop.Balanced(sale)
	})
}

func TestReleaseLeavesAloneOrdersThatAreNotDueOrOfAnotherSale(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, other := shop.Sale(fixture.Terms{Stock: 1}), shop.Sale(fixture.Terms{Stock: 1})
		early, foreign := shop.Sell(sale, shop.Buyer())[0], shop.Sell(other, shop.Buyer())[0]
		shop.PassDeadline(foreign)

		err := shop.Ledger.ChangeOrders(t.Context(), sale.ID, []uuid.UUID{early, foreign}, rules.Expire())

		require.ErrorContains(t, err, foreign.String())
		assert.Equal(t, []order.Status{order.StatusUnpaid, order.StatusUnpaid}, []order.Status{shop.OrdersOf(sale)[0].Status, shop.OrdersOf(other)[0].Status})
		assert.Zero(t, shop.Reread(sale).Remaining)
	})
}

func TestSettlingReturnsUnsoldUnitsOnceAndLaterReleasesGoToTheGoods(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale := shop.Sale(fixture.Terms{Stock: 10})
		ids := shop.Sell(sale, shop.Buyers(3)...)
		early, err := shop.Ledger.ChangeSale(t.Context(), sale.ID, rules.Settle())
		require.NoError(t, err)
		assert.True(t, early.Active)
		assert.Equal(t, fixture.GoodsStock-10, shop.InGoods(sale))

		for range 2 {
			assert.False(t, shop.Settle(sale).Active)
			assert.Equal(t, fixture.GoodsStock-3, shop.InGoods(sale))
		}

		err = shop.Ledger.ChangeOrders(t.Context(), sale.ID, ids[:1], rules.Cancel(rules.Server, true))
		require.NoError(t, err)
		after := shop.Reread(sale)
		assert.Equal(t, []int{0, 8, fixture.GoodsStock - 2}, []int{after.Remaining, after.Returned, shop.InGoods(sale)})
		shop.Balanced(sale)
	})
}

func TestApprovalTakesUnitsFromTheGoodsOnce(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale := shop.Pending(fixture.Terms{Stock: fixture.GoodsStock + 1})
		_, err := shop.Ledger.ChangeSale(t.Context(), sale.ID, rules.Approve(nil, rules.Server, nil))
		assert.True(t, fault.Is(err, fault.NotEnoughStock), err)
		_, err = shop.Ledger.ChangeSale(t.Context(), sale.ID, rules.SetStock(uuid.Nil, 7, rules.Server))
		require.NoError(t, err)
		assert.Equal(t, fixture.GoodsStock, shop.InGoods(sale))

		reviewed := int(shop.Reread(sale).Version)
		for range 2 {
			_, err = shop.Ledger.ChangeSale(t.Context(), sale.ID, rules.Approve(&reviewed, rules.Server, nil))
			require.NoError(t, err)
			assert.Equal(t, fixture.GoodsStock-7, shop.InGoods(sale))
		}
	})
}

func TestStockStaysBetweenWhatOrdersHoldAndWhatTheGoodsHave(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale := shop.Sale(fixture.Terms{Stock: 5})
		shop.Sell(sale, shop.Buyers(3)...)

		for _, step := range []struct {
			ask, stock int
			refusal    fault.Code
		}{
			{2, 5, fault.InvalidInput},
			{3, 3, ""},
			{fixture.GoodsStock + 1, 3, fault.NotEnoughStock},
			{fixture.GoodsStock, fixture.GoodsStock, ""},
		} {
			_, err := shop.Ledger.ChangeSale(t.Context(), sale.ID, rules.SetStock(uuid.Nil, step.ask, rules.Server))
			if step.refusal == "" {
				require.NoError(t, err)
			} else {
				require.True(t, fault.Is(err, step.refusal), "stock %d: %v", step.ask, err)
				assert.Equal(t, "stock", fault.As(err).Field)
			}
			after := shop.Reread(sale)
			assert.Equal(t, []int{step.stock, step.stock - 3, fixture.GoodsStock - step.stock},
				[]int{after.Stock, after.Remaining, shop.InGoods(sale)})
		}

		shop.PassEnd(sale)
		_, err := shop.Ledger.ChangeSale(t.Context(), sale.ID, rules.SetStock(uuid.Nil, 4, rules.Server))
		assert.True(t, fault.Is(err, fault.InvalidState), err)
		shop.Balanced(sale)
	})
}

func TestDatabaseRejectsImpossibleStockWhoeverWritesIt(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		shop.Sell(shop.Sale(fixture.Terms{Stock: 5}), shop.Buyer())

		for statement, check := range map[string]string{
			"UPDATE sales SET remaining = -1": "sale_units",
			"UPDATE sales SET unpaid = -1":    "sale_units",
			"UPDATE sales SET returned = -1":  "sale_units",
			"UPDATE sales SET remaining = 5":  "sale_units",
			"UPDATE goods SET stock = -1":     "goods_stock",
			"UPDATE orders SET quantity = 0":  "order_quantity",
		} {
			_, err := shop.DB.ExecContext(t.Context(), statement)
			assert.ErrorContains(t, err, check, statement)
		}
	})
}
