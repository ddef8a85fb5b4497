package order_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	entorder "seckill/ent/order"
	"seckill/ent/payment"
	"seckill/internal/order"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

func TestOnlyTimeSpentAskingAProviderLetsAnOrderWithAnOpenPaymentExpire(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		ctx, sale := t.Context(), shop.Sale(fixture.Terms{Stock: 1})
		shop.Sell(sale, shop.Buyer())
		o := shop.OrdersOf(sale)[0]
		started, err := shop.Ledger.ChangeOrder(ctx, o, rules.StartPayment("SANDBOX", "", ""))
		require.NoError(t, err)
		id := started.OpenPayment().ID
		shop.DB.Order.UpdateOneID(o.ID).SetPayBy(store.Now().Add(-24 * time.Hour)).ExecX(ctx)
		shop.DB.Payment.UpdateOneID(id).SetReference("session").ExecX(ctx)
		askFor := func(unanswered time.Duration) entorder.Status {
			claim := shop.DB.Payment.GetX(ctx, id).DueAt
			_, err := shop.Ledger.ChangeOrder(ctx, o, rules.Record(rules.Report{Payment: id, Claim: claim, Unanswered: unanswered}))
			require.NoError(t, err)
			found := shop.DB.Order.Query().Where(order.Overdue(store.Now())).ExistX(ctx)
			after, err := shop.Ledger.ChangeOrder(ctx, o, rules.Expire())
			require.NoError(t, err)
			assert.Equal(t, after.Status == entorder.StatusExpired, found, "the sweep and the rule agree")
			return after.Status
		}

		for range 15 {
			require.Equal(t, entorder.StatusUnpaid, askFor(0), "seckill held the call back")
		}
		require.Equal(t, entorder.StatusUnpaid, askFor(rules.ProviderPatience/2))
		require.Equal(t, entorder.StatusExpired, askFor(rules.ProviderPatience/2))
		assert.Equal(t, payment.StatusOpen, shop.DB.Payment.GetX(ctx, id).Status)
		shop.Balanced(sale)
	})
}
