package ledger_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/order"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

// ordered stands for an order among refusal codes.
const ordered fault.Code = "ORDERED"

func codes(outcomes []rules.Outcome) []fault.Code {
	found := make([]fault.Code, len(outcomes))
	for i, outcome := range outcomes {
		if found[i] = outcome.Refusal; outcome.Order != nil {
			found[i] = ordered
		}
	}
	return found
}

func queued(attempt rules.Attempt) rules.Attempt {
	attempt.Queued = true
	return attempt
}

func refused(attempt rules.Attempt, code fault.Code) rules.Attempt {
	attempt.Refuse = code
	return attempt
}

func TestBatchIsDecidedInOrderAndEachRefusalHasItsFirstReason(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, b := shop.Sale(fixture.Terms{Stock: 4, Limit: 2}), shop.Buyers(4)

		assert.Equal(t, []fault.Code{
			fault.Paused, ordered, fault.LimitReached, ordered, fault.NotEnoughStock, ordered, fault.SoldOut, fault.LimitReached,
		}, codes(shop.Record(sale,
			refused(fixture.Attempt(b[0], 1), fault.Paused),
			fixture.Attempt(b[0], 2), fixture.Attempt(b[0], 1),
			fixture.Attempt(b[1], 1),
			fixture.Attempt(b[2], 2), fixture.Attempt(b[2], 1),
			fixture.Attempt(b[3], 1), fixture.Attempt(b[0], 1),
		)))
		after := shop.Reread(sale)
		assert.Equal(t, []int{0, 4}, []int{after.Remaining, after.Unpaid})
		assert.Equal(t, sale.Version+1, after.Version)

		shop.Settle(sale)
		assert.Equal(t, []fault.Code{fault.Ended, fault.PathExpired},
			codes(shop.Record(sale, fixture.Attempt(b[0], 1), refused(fixture.Attempt(b[0], 1), fault.PathExpired))))
		shop.Balanced(sale)
	})
}

func TestLimitCountsEarlierBatchesOfTheSameSaleOnly(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, buyer := shop.Sale(fixture.Terms{Stock: 9, Limit: 2}), shop.Buyer()
		shop.Sell(shop.Sale(fixture.Terms{Stock: 9}), buyer, buyer, buyer)
		shop.Sell(sale, buyer)

		assert.Equal(t, []fault.Code{fault.LimitReached, ordered},
			codes(shop.Record(sale, fixture.Attempt(buyer, 2), fixture.Attempt(buyer, 1))))
	})
}

func TestOrderIsStoredAsItWasAnswered(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, attempt := shop.Sale(fixture.Terms{Stock: 5}), fixture.Attempt(shop.Buyer(), 3)
		attempt.Channel = order.ChannelIOS

		answered := shop.Record(sale, attempt)[0].Order

		stored := shop.OrdersOf(sale)[0]
		stored.CreatedAt, stored.PayBy = stored.CreatedAt.UTC(), stored.PayBy.UTC()
		assert.Equal(t, answered.String(), stored.String())
		assert.Equal(t,
			[]any{attempt.ID, attempt.Buyer, 3, order.ChannelIOS, order.StatusUnpaid, fixture.GoodsName, int64(fixture.Price), fixture.PayWithin},
			[]any{stored.ID, stored.BuyerID, stored.Quantity, stored.Channel, stored.Status, stored.GoodsName, stored.UnitPrice, stored.PayBy.Sub(stored.CreatedAt)})
	})
}

func TestRepeatedPurchaseKeepsItsOutcomeInsideAndAcrossBatches(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale := shop.Sale(fixture.Terms{Stock: 3})
		winner, loser := fixture.Attempt(shop.Buyer(), 1), queued(fixture.Attempt(shop.Buyer(), 3))
		greedier, humbler := winner, loser
		greedier.Quantity, humbler.Quantity = 2, 1
		batch := []rules.Attempt{winner, loser, greedier, humbler, queued(refused(winner, fault.Interrupted))}

		for range 2 {
			outcomes := shop.Record(sale, batch...)
			require.Equal(t, []fault.Code{ordered, fault.NotEnoughStock, ordered, fault.NotEnoughStock, ordered}, codes(outcomes))
			assert.Equal(t, 1, outcomes[2].Order.Quantity)
		}
		assert.Len(t, shop.OrdersOf(sale), 1)
		assert.Equal(t, 2, shop.Reread(sale).Remaining)
		shop.Balanced(sale)
	})
}

func TestOnlyTheRefusalOfAQueuedPurchaseIsStoredAndFinal(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, buyer := shop.Sale(fixture.Terms{Stock: 1}), shop.Buyer()
		shop.Sell(sale, buyer)
		direct, fromQueue := fixture.Attempt(buyer, 1), queued(fixture.Attempt(buyer, 1))

		assert.Equal(t, []rules.Outcome{{Refusal: fault.SoldOut}, {Refusal: fault.SoldOut, Final: true}},
			shop.Record(sale, direct, fromQueue))
		stored, err := shop.Ledger.Outcomes(t.Context(), []uuid.UUID{direct.ID, fromQueue.ID})
		require.NoError(t, err)
		assert.Equal(t, []rules.Outcome{{}, {Refusal: fault.SoldOut, Final: true}}, stored)

		_, err = shop.Ledger.ChangeSale(t.Context(), sale.ID, rules.SetStock(uuid.Nil, 3, rules.Server))
		require.NoError(t, err)
		assert.Equal(t, []fault.Code{ordered, fault.SoldOut}, codes(shop.Record(sale, direct, fromQueue)))
	})
}

func TestBatchThatChangesNothingWritesNothing(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, winner := shop.Sale(fixture.Terms{Stock: 1}), fixture.Attempt(shop.Buyer(), 1)
		shop.Record(sale, winner)
		before := shop.Reread(sale)

		_, changes, err := shop.Ledger.Record(t.Context(), sale.ID, []rules.Attempt{winner, fixture.Attempt(winner.Buyer, 1)})

		require.NoError(t, err)
		assert.Equal(t, before.String(), shop.Reread(sale).String())
		assert.Zero(t, shop.DB.Refusal.Query().CountX(t.Context()))
		assert.Equal(t, []int64{before.Version, before.Version}, []int64{changes.From.Version, changes.To.Version})
		assert.Equal(t, []uuid.UUID{winner.ID}, changes.Decided)
	})
}

func TestBatchThatCannotBeStoredLeavesNoTrace(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, nobody := shop.Sale(fixture.Terms{Stock: 5}), uuid.New()

		_, _, err := shop.Ledger.Record(t.Context(), sale.ID, []rules.Attempt{fixture.Attempt(shop.Buyer(), 1), fixture.Attempt(nobody, 1)})

		require.Error(t, err)
		assert.Empty(t, shop.OrdersOf(sale))
		assert.Equal(t, 5, shop.Reread(sale).Remaining)
		assert.Equal(t, 5, shop.Sales.Active()[0].Remaining)
	})
}
