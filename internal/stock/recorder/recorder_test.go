package recorder_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/gate"
	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

// offer has each buyer try for one unit at the gate, and returns the purchases and a letter for each verdict.
func offer(t *testing.T, shop *fixture.Shop, sale *ent.Sale, buyers ...uuid.UUID) ([]uuid.UUID, string) {
	t.Helper()
	ids, entries := make([]uuid.UUID, len(buyers)), make([]gate.Entry, len(buyers))
	for i, buyer := range buyers {
		ids[i] = uuid.New()
		entries[i] = gate.Entry{ID: ids[i], Buyer: buyer, Quantity: 1}
	}
	verdicts, _, err := shop.Gate.Admit(t.Context(), shop.Reread(sale), entries)
	require.NoError(t, err)
	return ids, string(verdicts)
}

func TestCorruptGateIsNoticedAndRebuilt(t *testing.T) {
	shop := fixture.WithRedis(t)
	for name, command := range map[string][]any{
		"another type":       {"SET", "text"},
		"unreadable version": {"HSET", "version", "many"},
		"future version":     {"HSET", "version", 1000},
		"short entry":        {"HSET", "Q0", "short", "tail", 1, "queued", 1},
		"unreadable entry":   {"HSET", "Q0", "an entry that is long enough, but has no quantity", "tail", 1, "queued", 1},
	} {
		t.Run(name, func(t *testing.T) {
			shop := shop.For(t)
			sale, b := shop.Sale(fixture.Terms{Stock: 2, Limit: 1}), shop.Buyers(3)
			shop.Sell(sale, b[0])
			shop.Drain(sale)
			shop.OnGate(sale, command[0].(string), command[1:]...)

			require.Len(t, shop.Gate.Unsettled(t.Context(), []*ent.Sale{shop.Reread(sale)}), 1)
			shop.Drain(sale)

			_, verdicts := offer(t, shop, sale, b...)
			assert.Equal(t, "LQS", verdicts)
			assert.False(t, shop.Redis.DownFor(0), "one bad key counted as an outage")
		})
	}
}

func TestLargeGateStaysColdUntilItsLastChunk(t *testing.T) {
	shop := fixture.WithRedis(t)
	sale, buyers := shop.Sale(fixture.Terms{Stock: 2501, Limit: 1}), shop.Buyers(2502)
	shop.Sell(sale, buyers[:2500]...)

	more, err := shop.Recorder.Step(t.Context(), sale.ID)
	require.NoError(t, err)
	require.True(t, more)
	_, verdicts := offer(t, shop, sale, buyers[2499:]...)
	assert.Equal(t, "CCC", verdicts)

	shop.Drain(sale)
	_, verdicts = offer(t, shop, sale, slices.Concat(buyers[:1], buyers[2499:])...)
	assert.Equal(t, "LLQS", verdicts)
}

func TestPurchasesThatCannotBeStoredAreInterruptedAndGiveTheirUnitsBack(t *testing.T) {
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		shop := fixture.Open(t, url, testenv.OwnRedis(t).URL())
		sale, buyers := shop.Sale(fixture.Terms{Stock: 7}), shop.Buyers(7)
		buyers[0], buyers[4] = uuid.New(), uuid.New()
		shop.Drain(sale)
		ids, _ := offer(t, shop, sale, buyers...)

		shop.Drain(sale)

		outcomes, err := shop.Ledger.Outcomes(t.Context(), ids)
		require.NoError(t, err)
		assert.Equal(t, []fault.Code{fault.Interrupted, fault.Interrupted}, []fault.Code{outcomes[0].Refusal, outcomes[4].Refusal})
		assert.Len(t, shop.OrdersOf(sale), 5)
		_, verdicts := offer(t, shop, sale, shop.Buyers(3)...)
		assert.Equal(t, "QQS", verdicts)
	})
}

func TestStragglersOfASettledSaleAreRefusedAndItsGateGoes(t *testing.T) {
	shop := fixture.WithRedis(t)
	sale := shop.Sale(fixture.Terms{Stock: 1})
	shop.Drain(sale)
	ids, _ := offer(t, shop, sale, shop.Buyer())
	shop.Settle(sale)

	shop.Drain(sale)

	outcomes, err := shop.Ledger.Outcomes(t.Context(), ids)
	require.NoError(t, err)
	assert.Equal(t, fault.Ended, outcomes[0].Refusal)
	assert.Equal(t, fixture.GoodsStock, shop.InGoods(sale))
	assert.Empty(t, shop.CopyGate(sale))
}

func TestARecorderLeavesAClaimedQueueAloneAndTakesOverFromOneThatFroze(t *testing.T) {
	shop := fixture.WithRedis(t)
	sale := shop.Sale(fixture.Terms{Stock: 2})
	shop.Drain(sale)
	offer(t, shop, sale, shop.Buyers(2)...)
	claimed := time.Now().Truncate(time.Millisecond)
	_, err := shop.Gate.Claim(t.Context(), sale.ID, 2, "frozen")
	require.NoError(t, err)

	shop.Drain(sale)

	orders := shop.OrdersOf(sale)
	require.Len(t, orders, 2)
	assert.GreaterOrEqual(t, orders[0].CreatedAt.Sub(claimed), gate.ClaimLife, "recorded while another had the claim")
}
