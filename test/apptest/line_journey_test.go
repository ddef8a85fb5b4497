package apptest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestALineIsADrawAWaitingRoomAndAWaitingList(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		t, operator := s.t, s.operator()
		if s.redis != nil {
			s.serve()
		}
		lined := s.openLine(2, vars{"perBuyerLimit": 2})
		id := vars{"id": lined.id}
		buyers := s.buyers(7)
		holders := joinAll(lined, buyers[:5])

		// Before the start, nothing gives the order away.
		before := must[struct{ Draw lineDraw }](in.anonymous(), lineDrawQuery, id).Draw
		assert.Equal(t, lineDraw{SeedHash: before.SeedHash, Tickets: []string{}}, before)
		assert.Nil(t, must[*linePlace](buyers[5], myPlaceQuery, id))
		streams := map[string]stream{}
		for ticket, buyer := range holders {
			if len(streams)%2 == 0 {
				streams[ticket] = buyer.subscribeSSE(placeStatusSubscription, id)
			} else {
				streams[ticket] = buyer.connect().subscribe(placeStatusSubscription, id)
			}
			assert.Equal(t, linePlace{Ticket: ticket, Status: "WAITING", Quantity: 1}, next[linePlace](streams[ticket]))
		}

		draw := lined.startDraw()
		assert.Equal(t, before.SeedHash, draw.SeedHash)
		drawn := draw.Tickets
		require.Len(t, drawn, 5)
		first, second := streams[drawn[0]].finalPlace(), holders[drawn[1]].awaitPlace(lined, "ORDERED", 0)
		require.Equal(t, "ORDERED", first.Status)
		assert.Equal(t, "UNPAID", first.Order.Status)
		assert.Equal(t, holders[drawn[0]].me().ID, first.Order.Buyer.ID)
		assert.Equal(t, 2, *streams[drawn[4]].awaitPosition(3).UnitsAhead)

		// Late arrivals stand behind, in order, and know it at once.
		late, later := buyers[5].mustJoin(lined, vars{"quantity": 2}), buyers[6].mustJoin(lined)
		assert.Equal(t, []int{4, 3, 5, 5}, []int{late.position(), *late.UnitsAhead, later.position(), *later.UnitsAhead})
		_, code := buyers[6].requestPath(lined)
		assert.Equal(t, "LINE_ONLY", code)

		assert.Equal(t, "LEFT", must[linePayload](holders[drawn[3]], leaveLineMutation, id).Place.Status)
		assert.Equal(t, "LEFT", streams[drawn[3]].finalPlace().Status)
		streams[drawn[4]].awaitPosition(2)

		// A unit that comes back goes to the next, whose time to pay starts then.
		cancelledAt := time.Now().Truncate(time.Millisecond)
		holders[drawn[1]].mustAct("cancelOrder", second.Order.ID, "")
		third := streams[drawn[2]].finalPlace()
		require.Equal(t, "ORDERED", third.Status)
		assert.WithinRange(t, third.Order.PayBy.Add(-5*time.Minute), cancelledAt, time.Now())
		assert.Equal(t, "INVALID_STATE", holders[drawn[2]].objection(leaveLineMutation, id).Code)
		assert.Equal(t, 3, *buyers[6].awaitPlace(lined, "WAITING", 3).UnitsAhead)

		// The shop can tell the winners from its feed.
		var created []string
		for _, event := range operator.wholeFeed() {
			if event.Kind == "CREATED" {
				assert.NotContains(t, drawn, event.Order.ID, "the public list gives no order's id away")
				assert.Equal(t, holders[drawn[len(created)]].me().ID, event.Order.Buyer.ID)
				created = append(created, event.Order.ID)
			}
		}
		assert.Equal(t, lined.ordersOf(holders, drawn[:3]), created)

		// Once all is paid for, everyone is told.
		operator.takeMoneyFor(*first.Order)
		buyers[6].awaitPlace(lined, "WAITING", 3)
		buyers[6].awaitSoldOut(lined, false)
		operator.takeMoneyFor(*third.Order)
		buyers[6].awaitSoldOut(lined, true)
		buyers[6].awaitPlace(lined, "WAITING", 3)
		assert.Equal(t, "SOLD_OUT", s.buyer().objection(joinLineMutation, joinInput(lined)).Code)
		operator.mustAct("endSale", lined.id, "")
		assert.Equal(t, linePlace{Ticket: drawn[4], Status: "MISSED", Quantity: 1}, streams[drawn[4]].finalPlace())
		buyers[5].awaitPlace(lined, "MISSED", 0)
		assert.Equal(t, draw, lined.awaitDraw(), "the draw never changes")
		s.audit()
	})
}

func TestJoiningALine(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	a, b := s.serve(), s.serve()
	lined := s.openLine(2, vars{"perBuyerLimit": 3})
	id := vars{"id": lined.id}

	s.step("many tabs at two instances get one place", func(t *testing.T) {
		buyer := s.buyer()
		tickets := count(atOnce(20, func(i int) outcome {
			payload, err := call[linePayload](buyer.at(s.instances[i%2]), joinLineMutation, joinInput(lined))
			if err != nil || payload.Place == nil {
				return outcome{}
			}
			return outcome{code: payload.Place.Ticket}
		}))
		assert.Equal(t, tally{buyer.mustJoin(lined).Ticket: 20}, tickets)
	})

	s.step("one instance knows at once of a place from another", func(t *testing.T) {
		buyer := s.buyer()
		assert.Equal(t, "NOT_FOUND", buyer.objection(leaveLineMutation, id).Code)
		assert.Equal(t, "NOT_FOUND", buyer.subscribeSSE(placeStatusSubscription, id).event().code())
		var tickets []string
		for range 3 {
			joined := buyer.at(a).mustJoin(lined)
			assert.NotContains(t, tickets, joined.Ticket)
			tickets = append(tickets, joined.Ticket)
			assert.Equal(t, joined, must[linePlace](buyer.at(b), myPlaceQuery, id))
			for range 2 {
				assert.Equal(t, "LEFT", must[linePayload](buyer.at(b), leaveLineMutation, id).Place.Status)
			}
		}
	})

	s.step("each refusal names its cause", func(t *testing.T) {
		buyer := s.buyer()
		pending := s.operator().applyFor(s.operator().createGoods(), 1, vars{"admission": "LINE"})
		for _, refused := range []struct {
			change      vars
			code, field string
		}{
			{vars{"quantity": 0}, "INVALID_INPUT", "quantity"},
			{vars{"quantity": 1_000_001}, "INVALID_INPUT", "quantity"},
			{vars{"quantity": 4}, "LIMIT_REACHED", "quantity"},
			{vars{"quantity": 3}, "NOT_ENOUGH_STOCK", "quantity"},
			{vars{"saleId": "teapot"}, "INVALID_INPUT", "saleId"},
			{vars{"saleId": nobodysID}, "NOT_FOUND", "saleId"},
			{vars{"saleId": pending.ID}, "NOT_FOUND", "saleId"},
			{vars{"saleId": s.openSale(1).id}, "INVALID_STATE", ""},
		} {
			got := buyer.objection(joinLineMutation, joinInput(lined, refused.change))
			assert.Equal(t, []string{refused.code, refused.field}, []string{got.Code, got.Field}, refused.change)
		}
		assert.Equal(t, "UNAUTHENTICATED", a.anonymous().objection(joinLineMutation, joinInput(lined)).Code)
		assert.Nil(t, must[*linePlace](buyer, myPlaceQuery, id))
		_, code := buyer.requestPath(lined)
		assert.Equal(t, "LINE_ONLY", code)
	})

	s.step("the captcha is asked for from approval on, and a retry needs no second one", func(t *testing.T) {
		guarded, buyer := s.openLine(1, bothKinds), s.buyer()
		answering := func(id, answer string) vars { return vars{"captcha": vars{"id": id, "answer": answer}} }
		refusal := func(c client, changes ...vars) string {
			return c.objection(joinLineMutation, joinInput(guarded, changes...)).Code
		}
		assert.Equal(t, "CAPTCHA_REQUIRED", refusal(buyer))
		assert.Equal(t, "CAPTCHA_WRONG", refusal(buyer, answering(buyer.requestCaptcha(guarded, "PICTURE").Captcha.ID, "1")))
		solved := answering(buyer.solvedWork(guarded))
		assert.Equal(t, "INVALID_CAPTCHA", refusal(s.buyer(), solved))

		assert.Equal(t, buyer.mustJoin(guarded, solved), buyer.at(b).mustJoin(guarded, solved))
		require.Zero(t, buyer.objection(leaveLineMutation, vars{"id": guarded.id}))
		assert.Equal(t, "CAPTCHA_USED", refusal(buyer, solved), "a new ticket takes a new captcha")
	})

	s.step("joining counts against the buyer's rate", func(t *testing.T) {
		buyer := s.buyer().at(s.serve("SECKILL_BUYER_RATE=1"))
		codes := count(atOnce(60, func(int) outcome { return outcome{code: buyer.codeOf(joinLineMutation, joinInput(lined))} }))
		assert.Positive(t, codes[""])
		assert.Greater(t, codes["RATE_LIMITED"], 20)
	})

	s.step("the list of tickets is priced by its length", func(t *testing.T) {
		assert.Equal(t, "BAD_USER_INPUT", a.anonymous().codeOf(`{ sales { nodes { draw { tickets } } } }`, nil))
		assert.Equal(t, "offset", a.anonymous().objection(`query($id: ID!) { sale(id: $id) { draw { tickets(offset: -1) } } }`, id).Field)
	})
	s.audit()
}

func TestAMerchantRunsALine(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	s.serve()
	lined, operator := s.openLine(1), s.operator()
	holders := joinAll(lined, s.buyers(6))
	operator.mustAct("pauseSale", lined.id, "")
	drawn := lined.startDraw().Tickets
	nth := func(i int) client { return holders[drawn[i]] }

	s.step("a pause holds orders and newcomers, and keeps every place", func(t *testing.T) {
		assert.Equal(t, "PAUSED", s.buyer().objection(joinLineMutation, joinInput(lined)).Code)
		assert.Equal(t, 1, nth(0).mustJoin(lined).position())
		assert.Empty(t, lined.orders())
		lined.setPayWindow(time.Second)
		operator.mustAct("resumeSale", lined.id, "")
		nth(0).awaitPlace(lined, "ORDERED", 0)
	})

	s.step("an order that expires passes its unit on", func(t *testing.T) {
		nth(1).awaitPlace(lined, "ORDERED", 0)
		assert.Equal(t, "EXPIRED", nth(0).awaitPlace(lined, "ORDERED", 0).Order.Status)
	})

	s.step("everyone had a turn, in order", func(t *testing.T) {
		nth(5).awaitPlace(lined, "ORDERED", 0)
		lined.awaitRemaining(1)
		lined.setPayWindow(time.Hour)
		assert.ElementsMatch(t, lined.ordersOf(holders, drawn), lined.orderIDs())
	})

	late := s.buyers(4)
	s.step("a deleted account gives up its place, and new stock goes to the next", func(t *testing.T) {
		for _, buyer := range late {
			buyer.mustJoin(lined)
		}
		late[3].awaitPlace(lined, "WAITING", 3)
		late[1].mustAct("deleteAccount", late[1].me().ID, "")
		late[3].awaitPlace(lined, "WAITING", 2)
		require.Empty(t, operator.setStock(lined, 2).UserErrors)
		late[2].awaitPlace(lined, "ORDERED", 0)
	})

	s.step("the end sends the rest home, and leaves the orders", func(t *testing.T) {
		watching := late[3].subscribeSSE(placeStatusSubscription, vars{"id": lined.id})
		watching.awaitPosition(1)
		operator.mustAct("endSale", lined.id, "")
		assert.Equal(t, "MISSED", watching.finalPlace().Status)
		assert.Equal(t, "ENDED", late[3].objection(joinLineMutation, joinInput(lined)).Code)
		assert.Equal(t, "UNPAID", late[2].awaitPlace(lined, "ORDERED", 0).Order.Status)
	})
	s.audit()
}

func TestWatchingAPlaceCostsNoQuery(t *testing.T) {
	t.Parallel()
	const crowd, polls = 200, 3
	s := newShop(t)
	_, postgres := s.serveThroughProxy()
	lined := s.openLine(1)
	id := vars{"id": lined.id}
	holders := joinAll(lined, s.buyers(crowd+2))
	drawn := lined.startDraw().Tickets
	won := holders[drawn[0]].awaitPlace(lined, "ORDERED", 0)

	reads, _ := requestsDuring(postgres, `(?i)from\s+"?places`, func() {
		streams := make([]stream, crowd)
		for i, ticket := range drawn[2:] {
			for range polls {
				require.Equal(t, i+2, must[linePlace](holders[ticket], myPlaceQuery, id).position())
			}
			streams[i] = holders[ticket].subscribeSSE(placeStatusSubscription, id)
			streams[i].awaitPosition(i + 2)
		}
		holders[drawn[0]].mustAct("cancelOrder", won.Order.ID, "")
		for i, watching := range streams {
			watching.awaitPosition(i + 1)
		}
	})

	// The cancellation and the next order are a read each, and finding the next buyer is another.
	assert.Positive(t, reads)
	assert.Less(t, reads, 10)
}
