package ledger_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/fault"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

func TestChangesComeInBoundedChunksThatMissNothing(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, buyers := shop.Sale(fixture.Terms{Stock: 4000, Limit: 1}), shop.Buyers(3000)
		wantDecided, wantHeld := map[uuid.UUID]bool{}, map[uuid.UUID]int{}
		var orders []uuid.UUID
		// Batches of 430 make a chunk end in the middle of a version.
		for chunk := range slices.Chunk(buyers, 430) {
			orders = append(orders, shop.Sell(sale, chunk...)...)
		}
		for chunk := range slices.Chunk(buyers, 430) {
			var again []rules.Attempt
			for _, buyer := range chunk {
				again = append(again, queued(fixture.Attempt(buyer, 1)))
				wantDecided[again[len(again)-1].ID] = true
			}
			require.Equal(t, fault.LimitReached, shop.Record(sale, again...)[0].Refusal)
		}
		err := shop.Ledger.ChangeOrders(t.Context(), sale.ID, orders[:rules.MaxBatch], rules.Cancel(rules.Server, true))
		require.NoError(t, err)
		for i, id := range orders {
			wantDecided[id], wantHeld[buyers[i]] = true, min(i/rules.MaxBatch, 1)
		}

		decided, held := map[uuid.UUID]bool{}, map[uuid.UUID]int{}
		var changes ledger.Changes
		for !changes.Complete {
			from := changes.To
			changes, _, err = shop.Ledger.ChangesSince(t.Context(), sale.ID, from)
			require.NoError(t, err)
			require.Equal(t, from, changes.From)
			require.Greater(t, changes.To.Version, from.Version)
			require.LessOrEqual(t, len(changes.Decided), 4*rules.MaxBatch)
			for _, id := range changes.Decided {
				decided[id] = true
			}
			maps.Copy(held, changes.Held)
		}

		assert.True(t, maps.Equal(wantDecided, decided), "%d of %d purchases", len(decided), len(wantDecided))
		assert.True(t, maps.Equal(wantHeld, held), "the buyers' units differ")
		assert.Equal(t, 1500, changes.Remaining)
		assert.Equal(t, ledger.MarkOf(shop.Reread(sale)), changes.To)
	})
}

func TestChangesLeaveOutWhatCameBeforeButCountItInWhatABuyerHolds(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, b := shop.Sale(fixture.Terms{Stock: 5, Limit: 2}), shop.Buyers(2)
		shop.Sell(sale, b...)
		from := ledger.MarkOf(shop.Reread(sale))
		later := shop.Sell(sale, b[0])

		changes, _, err := shop.Ledger.ChangesSince(t.Context(), sale.ID, from)

		require.NoError(t, err)
		assert.Equal(t, ledger.Changes{
			From: from, To: ledger.MarkOf(shop.Reread(sale)), Complete: true, Remaining: 2, Decided: later, Held: map[uuid.UUID]int{b[0]: 2},
		}, changes)
	})
}
