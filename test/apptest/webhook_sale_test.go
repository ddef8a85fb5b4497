package apptest

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var withSaleEvents = vars{"saleEvents": true}

func kindsOf(events []feedEvent) (kinds []string) {
	for _, event := range events {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

// awaitKinds waits until the endpoint has accepted just these events, from one of its calls on.
func (e *endpoint) awaitKinds(from int, kinds ...string) []feedEvent {
	e.t.Helper()
	eventually(e.t, func(c *assert.CollectT) { assert.Equal(c, kinds, kindsOf(eventsOfCalls(e.calls()[from:]))) })
	e.await(webhookCaughtUp)
	return eventsOfCalls(e.calls()[from:])
}

func TestAWebhookThatAsksGetsASalesEventsAmongThoseOfItsOrders(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, _ *instance) {
		merchant := s.operator()
		plain := newEndpoint(s.t, httptest.NewServer).attach(s, merchant)
		e := newEndpoint(s.t, httptest.NewServer).attach(s, merchant, withSaleEvents)
		assert.Equal(s.t, []vars{{"saleEvents": false}, {"saleEvents": true}}, must[[]vars](merchant, `{ webhooks { saleEvents } }`, nil))
		raffle := s.openLine(1)
		buyers := joinAll(raffle, s.buyers(3))
		winner := buyers[raffle.startDraw().Tickets[0]]
		require.Zero(s.t, winner.objection(cancelOrderMutation, vars{"id": winner.awaitPlace(raffle, "ORDERED", 0).Order.ID}))
		kinds := []string{"APPROVED", "MOVED", "DRAWN", "CREATED", "SOLD_OUT", "CANCELLED", "CREATED", "ENDED"}
		e.awaitKinds(0, kinds[:7]...)

		s.step("the losers show when the end is told", func(t *testing.T) {
			before, release := len(e.calls()), e.hold()
			merchant.mustAct("endSale", raffle.id, "")
			e.awaitCalls(before + 1)
			assert.Len(t, merchant.entrants(raffle, "MISSED"), 1)
			release()
		})
		events := e.awaitKinds(0, kinds...)

		s.step("each message has one type", func(t *testing.T) {
			for _, c := range e.calls() {
				for _, event := range c.events {
					assert.Equal(t, map[string]string{"sale.events": event.Sale.ID, "order.events": event.Order.Sale.ID}[c.kind], raffle.id)
				}
			}
		})

		s.step("other readers see nothing new", func(t *testing.T) {
			assert.Equal(t, feedIDs(merchant.wholeFeed()), feedIDs(plain.awaitKinds(0, "CREATED", "CANCELLED", "CREATED")))
			behindSoldOut := must[feedPage](merchant, orderEventsQuery, vars{"after": events[4].Cursor})
			assert.Equal(t, kinds[5:7], kindsOf(behindSoldOut.Nodes))
		})

		s.step("a replay starts behind an event of either type", func(t *testing.T) {
			assert.Equal(t, events[7].Cursor, e.await(webhookCaughtUp).Cursor)
			for next, after := range map[int]string{0: "", 2: events[1].Cursor, 4: events[3].Cursor, 5: events[4].Cursor} {
				before := len(e.calls())
				require.Zero(t, merchant.objection(replayWebhookMutation, vars{"id": e.id, "after": after}))
				assert.Equal(t, feedIDs(events[next:]), feedIDs(e.awaitKinds(before, kinds[next:]...)))
			}
			ids := map[string]bool{}
			for _, c := range e.calls() {
				ids[c.id] = true
			}
			assert.Len(t, ids, len(e.calls()))
		})
	})
}

func TestASalesEventIsTriedAgainByAnotherInstanceAndHoldsUpWhatFollows(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	first := s.serve()
	s.openSale(1)
	e := newEndpoint(t, httptest.NewServer).attach(s, s.operator(), withSaleEvents)
	e.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	s.buyer().mustBuy(s.openSale(1))
	waiting := e.await(func(hook webhookView) bool { return webhookWaits(hook) && hook.LagSeconds > 0 })
	assert.Equal(t, 3, waiting.LagEvents)

	e.merchant = e.merchant.at(s.serve())
	first.stop()
	e.answer.Store(nil)
	e.await(webhookCaughtUp)
	calls := e.calls()
	tries := calls[:len(calls)-2]
	require.Greater(t, len(tries), 1)
	for _, try := range tries {
		assert.Equal(t, tries[0].id, try.id)
		assert.Equal(t, tries[0].events, try.events)
	}
	assert.Equal(t, []string{"APPROVED", "CREATED", "SOLD_OUT"}, kindsOf(eventsOfCalls(calls[len(tries)-1:])))
}

func TestASalesEventAfterARestoreIsNotTakenForTheOneThatWasLost(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	merchant := s.operator()
	e := newEndpoint(t, httptest.NewServer).attach(s, merchant, withSaleEvents)
	s.openSale(1)
	replay := vars{"id": e.id, "after": e.awaitKinds(0, "APPROVED")[0].Cursor}

	s.exec(`DELETE FROM milestones; DELETE FROM feeds; UPDATE webhooks SET milestone = 0`)
	assert.Contains(t, merchant.objection(replayWebhookMutation, replay).Message, "beyond the end")
	s.openSale(1, window(time.Now(), time.Second))
	e.awaitKinds(1, "APPROVED", "ENDED")
	assert.NotEqual(t, e.calls()[0].id, e.calls()[1].id)
	assert.Contains(t, merchant.objection(replayWebhookMutation, replay).Message, "does not have")
}
