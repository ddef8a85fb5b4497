package ledger_test

import (
	"crypto/sha256"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/column"
	"seckill/ent/order"
	"seckill/internal/line"
	"seckill/internal/stock/rules"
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
		hash := sha256.Sum256(q.sale.Seed)
		assert.Empty(t, line.Draw{SeedHash: hash[:], Seed: q.sale.Seed, Tickets: q.published()}.Differences(line.Noted{Ticket: places[1].ID}))
		assert.ElementsMatch(t, tickets(q.shuffled(places[1:])[:3]), q.orderIDs())
		q.shop.Balanced(q.sale)
		assert.Equal(t, drawn.sale.Seed, q.shop.Reread(drawn.sale).Seed)
		q.shop.Balanced(drawn.sale)
	})
}

func TestCopyServesVariantsByItsNewRanks(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 2}, func(t *testing.T, q queue) {
		one := column.Units{Stock: 1, Remaining: 1}
		sizes := column.SaleVariants{{ID: uuid.New(), Units: one}, {ID: uuid.New(), Units: one}}
		require.NoError(t, q.shop.DB.Sale.UpdateOneID(q.sale.ID).SetVariants(sizes).Exec(t.Context()))
		var requests []rules.JoinRequest
		for _, buyer := range q.shop.Buyers(5) {
			requests = append(requests, rules.JoinRequest{Buyer: buyer, Quantity: 1, Channel: order.ChannelWeb, Choices: []uuid.UUID{sizes[0].ID, sizes[1].ID}})
		}
		_, err := q.shop.Ledger.Join(t.Context(), q.sale.ID, requests)
		require.NoError(t, err)

		require.NoError(t, q.shop.Ledger.Disown(t.Context()))

		choices, err := q.shop.DB.Choice.Query().All(t.Context())
		require.NoError(t, err)
		require.Len(t, choices, 10)
		for _, c := range choices {
			assert.Equal(t, rules.Rank(q.shop.Reread(q.sale).Seed, c.PlaceID), c.Rank)
			assert.NotEqual(t, rules.Rank(q.sale.Seed, c.PlaceID), c.Rank)
		}
	})
}
