package ledger_test

import (
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/internal/line"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/audit"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

func TestABuyerHasOnePlaceHoweverOftenTheyJoin(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 5, Limit: 3}, func(t *testing.T, q queue) {
		buyer := q.shop.Buyer()
		twice := q.try(1, buyer, buyer)
		first := twice[0].Place
		assert.Equal(t, first.ID, twice[1].Place.ID, "in one batch")
		again := q.try(2, buyer)[0].Place
		assert.Equal(t, first.ID, again.ID)
		assert.Equal(t, 1, again.Quantity)
		assert.Equal(t, 1, q.shop.Reread(q.sale).Waiting)
		assert.NotEqual(t, first.ID, newQueue(t, q.shop, fixture.Terms{Stock: 1}).try(1, buyer)[0].Place.ID, "in another sale")

		q.start()
		q.serve()
		assert.Equal(t, first.ID, q.try(1, buyer)[0].Place.ID, "after their turn")
		q.serve()
		assert.Len(t, q.winners(), 1)
		q.release(order.StatusCancelled, first)
		assert.NotEqual(t, first.ID, q.try(1, buyer)[0].Place.ID, "once their order is released")
		q.shop.Balanced(q.sale)
	})
}

func TestLeavingAndJoiningAgainHasALimit(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 1}, func(t *testing.T, q queue) {
		buyer := q.shop.Buyer()
		for range rules.MaxJoins {
			p := q.try(1, buyer)[0].Place
			require.Equal(t, line.Waiting, q.seen(p).Status)
			require.Equal(t, p.ID, q.try(1, buyer)[0].Place.ID, "a retry")
			q.leave(p)
			q.leave(p)
		}

		last := q.try(1, q.shop.Buyer(), buyer)

		assert.Nil(t, last[0].Refusal)
		require.NotNil(t, last[1].Refusal)
		assert.Equal(t, fault.InvalidState, last[1].Refusal.Code)
		assert.Nil(t, newQueue(t, q.shop, fixture.Terms{Stock: 1}).try(1, buyer)[0].Refusal, "in another sale")
		q.shop.Balanced(q.sale)
	})
}

func TestALineRefusesWhatItCannotServe(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 2, Limit: 3}, func(t *testing.T, q queue) {
		buyer := q.shop.Buyer()
		assert.Equal(t, fault.LimitReached, q.refusal(4, buyer))
		assert.Equal(t, fault.NotEnoughStock, q.refusal(3, buyer))
		q.setPaused(true)
		assert.Equal(t, fault.Paused, q.refusal(1, buyer))
		q.setPaused(false)

		require.NoError(t, q.shop.DB.Sale.UpdateOne(q.sale).SetWaiting(rules.MaxLine-1).Exec(t.Context()))
		lastTwo := q.try(2, q.shop.Buyers(2)...)
		require.Nil(t, lastTwo[0].Refusal)
		assert.Contains(t, lastTwo[1].Refusal.Message, "full")
		require.NoError(t, q.shop.DB.Sale.UpdateOne(q.sale).SetWaiting(1).Exec(t.Context()))

		q.start()
		q.serve()
		q.pay(lastTwo[0].Place)
		assert.Equal(t, fault.SoldOut, q.refusal(1, buyer))
		q.shop.PassEnd(q.sale)
		assert.Equal(t, fault.Ended, q.refusal(1, buyer))
		q.shop.Balanced(q.sale)
	})
}

func TestWinnersAreTheHeadOfTheDrawAndLateArrivalsStandBehind(t *testing.T) {
	// More than one batch of orders, one page of tickets and one read of places.
	const crowd, stock = 10_600, 600
	eachLine(t, fixture.Terms{Stock: stock, Limit: 1}, func(t *testing.T, q queue) {
		early := q.join(crowd, 1)
		q.leave(early[0])
		q.serve()
		require.Empty(t, q.winners(), "before the start")
		require.Empty(t, q.published(), "before the start")

		// These come before any instance has noticed the start.
		q.start()
		q.leave(early[1])
		late := slices.Concat(q.join(3, 1), q.join(2, 1))
		q.serve()
		drawn := q.shuffled(early[1:])
		waiting := slices.DeleteFunc(slices.Clone(drawn), func(p *ent.Place) bool { return p == early[1] })

		assert.Equal(t, tickets(drawn), q.published(), "one who leaves after the start stays in the draw")
		assert.ElementsMatch(t, tickets(waiting[:stock]), q.winners())
		for i, p := range slices.Concat(waiting[stock:], late) {
			require.Equal(t, i+1, q.seen(p).Position)
		}

		// An ended line answers from its rows and its stored list.
		q.shop.Settle(q.sale)
		assert.Equal(t, []line.Status{line.Ordered, line.Missed, line.Left}, q.statuses(waiting[0], late[0], early[0]))
		assert.Equal(t, 3, q.shop.DB.TicketPage.Query().CountX(t.Context()))
		for range 2 {
			across, err := q.shop.Lines.Tickets(t.Context(), q.shop.Reread(q.sale), 4000)
			require.NoError(t, err)
			assert.Equal(t, tickets(drawn[4000:9000]), across)
			assert.Equal(t, tickets(drawn), q.published())
			// A list that was never stored is read whole once.
			require.Equal(t, 3, q.shop.DB.TicketPage.Delete().ExecX(t.Context()))
		}
		q.shop.Balanced(q.sale)
	})
}

func TestTheOrderOfTheLineIsSecretUntilTheDraw(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 1}, func(t *testing.T, q queue) {
		for _, p := range q.join(3, 1) {
			seen := q.seen(p)
			assert.Equal(t, line.Waiting, seen.Status)
			assert.Zero(t, seen.Position+seen.UnitsAhead)
		}
		assert.NotEqual(t, q.sale.Seed, newQueue(t, q.shop, fixture.Terms{Stock: 1}).sale.Seed)
	})
}

func TestReturnedUnitsGoToTheNextWithAWholePayWindow(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 1, Limit: 1}, func(t *testing.T, q queue) {
		places := q.draw(q.join(5, 1))
		q.serve()
		for i, giveBack := range []func(){
			func() { q.release(order.StatusCancelled, places[0]) },
			func() {
				q.shop.PassDeadline(q.order(places[1]).ID)
				q.release(order.StatusExpired, places[1])
			},
			func() { q.setStock(2) },
			func() {
				q.pay(places[2])
				_, err := q.shop.Ledger.ChangeOrder(t.Context(), q.order(places[2]), rules.Refund(rules.RefundCall{}, rules.Server))
				require.NoError(t, err)
			},
		} {
			giveBack()
			quick, before := q.join(1, 1)[0], store.Now()
			q.serve()

			require.ElementsMatch(t, tickets(places[:i+2]), q.winners())
			assert.Equal(t, line.Waiting, q.seen(quick).Status)
			made := q.order(places[i+1])
			assert.Equal(t, order.StatusUnpaid, made.Status)
			assert.WithinRange(t, made.PayBy, before.Add(fixture.PayWithin), store.Now().Add(fixture.PayWithin))
		}
		q.shop.Balanced(q.sale)
	})
}

func TestALargeRequestKeepsItsPlaceWhileSmallOnesPass(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 4, Limit: 3}, func(t *testing.T, q queue) {
		q.start()
		// The large requests fill more than a batch.
		holder, large, small := q.join(1, 3)[0], q.join(rules.MaxBatch+1, 2), q.join(2, 1)
		q.serve()
		assert.ElementsMatch(t, []uuid.UUID{holder.ID, small[0].ID}, q.winners())
		assert.Equal(t, 1, q.seen(large[0]).Position)
		assert.Equal(t, 2*len(large), q.seen(small[1]).UnitsAhead)

		q.release(order.StatusCancelled, holder)
		q.serve()
		assert.Equal(t, []line.Status{line.Ordered, line.Waiting, line.Ordered}, q.statuses(large[0], large[1], small[1]))
		q.shop.Balanced(q.sale)
	})
}

func TestAPauseHoldsTheOrdersButNotTheDraw(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 1}, func(t *testing.T, q queue) {
		places := q.join(3, 1)
		q.setPaused(true)
		q.start()
		q.serve()
		places = q.shuffled(places)
		assert.Equal(t, tickets(places), q.published())
		assert.Empty(t, q.winners())

		q.setPaused(false)
		q.serve()
		assert.Equal(t, tickets(places[:1]), q.winners())
		q.shop.Balanced(q.sale)
	})
}

func TestAPlaceOutlastsTheLastPayment(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 1}, func(t *testing.T, q queue) {
		places := q.draw(q.join(3, 1))
		q.serve()
		q.pay(places[0])
		q.serve()
		assert.Equal(t, []line.Status{line.Ordered, line.Waiting, line.Waiting}, q.statuses(places...))
		assert.True(t, q.seen(places[1]).SoldOut)

		_, err := q.shop.Ledger.Disqualify(t.Context(), q.sale.ID, []uuid.UUID{places[0].BuyerID}, "a reseller", rules.Server)
		require.NoError(t, err)
		assert.Equal(t, 1, q.shop.Reread(q.sale).DisqualifiedAfterDraw)
		_, err = q.shop.Ledger.ChangeOrder(t.Context(), q.order(places[0]), rules.Refund(rules.RefundCall{}, rules.Server))
		require.NoError(t, err)
		newcomer := q.join(1, 1)[0]
		q.serve()
		assert.Equal(t, []line.Status{line.Disqualified, line.Ordered, line.Waiting, line.Waiting}, q.statuses(places[0], places[1], places[2], newcomer))
		assert.False(t, q.seen(places[2]).SoldOut)
		assert.NotEqual(t, places[1].ID, q.seen(places[1]).Order)
		assert.Equal(t, tickets(places), q.published())
		q.shop.Balanced(q.sale)
	})
}

func TestASaleThatEndsUnservedSellsNothingAndSendsEveryoneHome(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		called, settled := newQueue(t, shop, fixture.Terms{Stock: 1}), newQueue(t, shop, fixture.Terms{Stock: 1})
		a, b := called.join(1, 1)[0], settled.join(1, 1)[0]

		// One has no instance running in its whole window; the other is called off before its start.
		settled.start()
		shop.Settle(settled.sale)
		_, err := shop.Ledger.ChangeSale(t.Context(), called.sale.ID, rules.End(rules.Server))
		require.NoError(t, err)
		called.serve()

		assert.Equal(t, []line.Status{line.Missed, line.Missed}, slices.Concat(called.statuses(a), settled.statuses(b)))
		for _, q := range []queue{called, settled} {
			assert.Empty(t, q.winners())
			assert.Empty(t, q.published(), "a list that was never closed")
			assert.False(t, rules.ShowsSeed(shop.Reread(q.sale)))
			shop.Balanced(q.sale)
		}
	})
}

func TestNobodyLosesTheirPlaceWhileTheDatabaseRejectsOrders(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 2}, func(t *testing.T, q queue) {
		rename := func(from, to string) {
			_, err := q.shop.DB.ExecContext(t.Context(), "ALTER TABLE "+from+" RENAME TO "+to)
			require.NoError(t, err)
		}
		places := q.draw(q.join(3, 1))

		rename("order_events", "elsewhere")
		assert.Error(t, q.shop.ServeLines())
		assert.Equal(t, []line.Status{line.Waiting, line.Waiting, line.Waiting}, q.statuses(places...))

		rename("elsewhere", "order_events")
		q.serve()
		assert.ElementsMatch(t, tickets(places[:2]), q.winners())
		q.shop.Balanced(q.sale)
	})
}

func TestAuditNamesEachKindOfCorruptionOfALine(t *testing.T) {
	// Each line has, in this order, a winner, one who waits, and one who left. $1 is the ticket of the one named.
	const winner, waiter, leaver = 0, 1, 2
	kinds := []struct {
		who                int
		statement, problem string
	}{
		{waiter, "UPDATE places SET drawn = false, rank = -1 WHERE id = $1", "1 orders passed over a buyer further ahead"},
		{leaver, "UPDATE places SET drawn = false, rank = -1 WHERE id = $1", "1 orders passed over a buyer further ahead"},
		{winner, "UPDATE places SET drawn = false, rank = 1 WHERE id = $1", "1 places stand among the draw without being in it"},
		{waiter, "UPDATE places SET drawn = false WHERE id = $1", "its 2 tickets are not the list whose hash was published"},
		{waiter, "UPDATE ticket_pages SET tickets = substr(tickets, 17) WHERE sale_id = (SELECT sale_id FROM places WHERE id = $1)", "its stored list is not its tickets in the order of its key"},
		{waiter, `UPDATE sales SET beacon = '{"round":1}' WHERE id = (SELECT sale_id FROM places WHERE id = $1)`, "its randomness is not that of its beacon's round"},
		{waiter, "DELETE FROM places WHERE id = $1", "waiting is 1, but 0 places are"},
		{winner, "DELETE FROM places WHERE id = $1", "1 orders did not come from a place in the line"},
		{leaver, "UPDATE places SET status = 'ORDERED' WHERE id = $1", "1 places are ORDERED without an order"},
		{waiter, "UPDATE places SET buyer_id = (SELECT buyer_id FROM orders WHERE sale_id = places.sale_id) WHERE id = $1", "1 buyers have more than one place"},
	}
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		for _, kind := range kinds {
			q := newQueue(t, shop, fixture.Terms{Stock: 1})
			places := q.draw(q.join(3, 1))
			q.serve()
			q.leave(places[leaver])
			shop.Balanced(q.sale)

			_, err := shop.DB.ExecContext(t.Context(), kind.statement, places[kind.who].ID)
			require.NoError(t, err)

			differences, err := audit.Sale(t.Context(), shop.DB, q.sale.ID)
			require.NoError(t, err)
			assert.Contains(t, differences, audit.Difference{Sale: q.sale.ID, Problem: kind.problem}, kind.statement)
		}
	})
}

func TestAuditCatchesSomeonePassedOverThoughEveryRankIsRight(t *testing.T) {
	eachLine(t, fixture.Terms{Stock: 1}, func(t *testing.T, q queue) {
		places := q.draw(q.join(2, 1))
		exec := func(statement string, ticket uuid.UUID) {
			_, err := q.shop.DB.ExecContext(t.Context(), statement, ticket)
			require.NoError(t, err)
		}
		exec("UPDATE places SET status = 'LEFT' WHERE id = $1", places[0].ID)
		q.serve()
		exec("UPDATE places SET status = 'WAITING' WHERE id = $1", places[0].ID)
		exec("UPDATE places SET free = 0 WHERE id = $1", places[1].ID)

		differences, err := audit.Sale(t.Context(), q.shop.DB, q.sale.ID)

		require.NoError(t, err)
		assert.Equal(t, []audit.Difference{{Sale: q.sale.ID, Problem: "1 orders passed over a buyer further ahead"}}, differences)
	})
}
