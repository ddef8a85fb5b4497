package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/stock/rules"
	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestABatchMakesAtMostSixRoundTrips(t *testing.T) {
	proxy := testenv.OwnProxy(t, migrated.PostgresURL(t))
	shop := fixture.Open(t, proxy.URL(), "")
	sale, buyers := shop.Sale(fixture.Terms{Stock: 4, Limit: 1}), shop.Buyers(4)
	tripsOf := func(batch func()) int64 {
		before := proxy.Requests()
		batch()
		return proxy.Requests() - before
	}

	assert.EqualValues(t, 6, tripsOf(func() { shop.Sell(sale, buyers[:3]...) }))
	assert.EqualValues(t, 8, tripsOf(func() { shop.Sell(sale, buyers[3]) }), "the one that first sells out also stores that event")

	o := shop.OrdersOf(sale)[0]
	for want, change := range []rules.OrderChange{rules.MarkPaid("till", rules.Total(o), false, rules.Server), rules.Refund(rules.RefundCall{}, rules.Server)} {
		assert.EqualValues(t, 5+want, tripsOf(func() {
			_, err := shop.Ledger.ChangeOrder(t.Context(), o, change)
			require.NoError(t, err)
		}), "reading payments takes one more")
	}
	shop.Balanced(sale)
}
