package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/fixture"
)

func TestCopyDrawsByASeedOfItsOwn(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 3}, func(t *testing.T, q queue) {
		places := q.join(30, 1)
		q.leave(places[0])
		drawn := newQueue(t, q.shop, fixture.Terms{Stock: 1})
		drawn.join(3, 1)
		drawn.start()
		drawn.serve()
		original := q.sale.Seed

		require.NoError(t, q.shop.Ledger.Disown(t.Context()))
		q.start()
		q.serve()

		q.sale = q.shop.Reread(q.sale)
		assert.NotEqual(t, original, q.sale.Seed)
		assert.Equal(t, tickets(q.shuffled(places[1:])), q.published())
		assert.ElementsMatch(t, tickets(q.shuffled(places[1:])[:3]), q.winners())
		q.shop.Balanced(q.sale)
		assert.Equal(t, drawn.sale.Seed, q.shop.Reread(drawn.sale).Seed)
		q.shop.Balanced(drawn.sale)
	})
}
