package apptest

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type linePlace struct {
	Ticket, Status       string
	Quantity             int
	Position, UnitsAhead *int
	Order                *order
}

type linePayload struct {
	refusals
	Place *linePlace
}

type lineDraw struct {
	SeedHash, Seed, TicketsHash, Randomness string
	DrawnAt                                 *time.Time
	Tickets                                 []string
	Beacon                                  *lineBeacon
}

type lineBeacon struct {
	Chain, Signature string
	Round            int64
	DueAt            time.Time
	Late, Overdue    bool
}

const (
	linePlaceFields = `ticket status quantity position unitsAhead order { ` + orderFields + ` }`

	joinLineMutation        = `mutation($input: JoinLineInput!) { joinLine(input: $input) { place { ` + linePlaceFields + ` } ` + userErrorFields + ` } }`
	leaveLineMutation       = `mutation($id: ID!) { leaveLine(saleId: $id) { place { ` + linePlaceFields + ` } ` + userErrorFields + ` } }`
	myPlaceQuery            = `query($id: ID!) { myPlace(saleId: $id) { ` + linePlaceFields + ` } }`
	placeStatusSubscription = `subscription($id: ID!) { placeStatus(saleId: $id) { ` + linePlaceFields + ` } }`
	lineDrawQuery           = `query($id: ID!) { sale(id: $id) { draw { seedHash seed ticketsHash randomness drawnAt tickets
		beacon { chain round dueAt signature late overdue } } } }`
)

// openLine approves a LINE sale that starts in an hour, or at startDraw.
func (s *shop) openLine(stock int, changes ...vars) sale {
	s.t.Helper()
	goodsID := s.operator().createGoods()
	terms := append([]vars{{"admission": "LINE"}, window(time.Now().Add(time.Hour), time.Hour)}, changes...)
	opened := sale{shop: s, id: s.operator().applyFor(goodsID, stock, terms...).ID, goodsID: goodsID}
	s.operator().mustAct("approveSale", opened.id, "")
	opened.awaitRemaining(stock)
	return opened
}

// startDraw starts the sale, and returns the draw once every instance shows the same.
func (s sale) startDraw() lineDraw {
	s.shop.t.Helper()
	s.start()
	return s.awaitDraw()
}

func (s sale) start() {
	s.shop.t.Helper()
	require.Zero(s.shop.t, s.shop.operator().reschedule(s, time.Now().Add(200*time.Millisecond)))
}

// drawWhen waits until the first instance shows a draw that is ready.
func (s sale) drawWhen(ready func(lineDraw) bool) (draw lineDraw) {
	s.shop.t.Helper()
	eventually(s.shop.t, func(c *assert.CollectT) {
		shown, err := call[struct{ Draw lineDraw }](s.shop.running()[0].anonymous(), lineDrawQuery, vars{"id": s.id})
		require.NoError(c, err)
		draw = shown.Draw
		assert.True(c, ready(draw), "%+v", draw)
	})
	return draw
}

// ordersOf returns the ids of the orders that the holders of some tickets have got.
func (s sale) ordersOf(holders map[string]client, tickets []string) (ids []string) {
	s.shop.t.Helper()
	for _, ticket := range tickets {
		ids = append(ids, holders[ticket].awaitPlace(s, "ORDERED", 0).Order.ID)
	}
	return ids
}

func (c client) awaitSoldOut(s sale, soldOut bool) {
	c.in.t.Helper()
	eventually(c.in.t, func(collect *assert.CollectT) {
		shown, err := call[vars](c, `query($id: ID!) { myPlace(saleId: $id) { status soldOut } }`, vars{"id": s.id})
		require.NoError(collect, err)
		assert.Equal(collect, vars{"status": "WAITING", "soldOut": soldOut}, shown)
	})
}

func (s sale) awaitDraw() lineDraw {
	s.shop.t.Helper()
	var draws []lineDraw
	for _, in := range s.shop.running() {
		eventually(s.shop.t, func(c *assert.CollectT) {
			shown, err := call[struct{ Draw lineDraw }](in.anonymous(), lineDrawQuery, vars{"id": s.id})
			require.NoError(c, err)
			require.NotNil(c, shown.Draw.DrawnAt)
			draws = append(draws, shown.Draw)
		})
		require.Equal(s.shop.t, draws[0], draws[len(draws)-1])
	}
	return draws[0]
}

// joinInput is a valid JoinLineInput, with changes.
func joinInput(s sale, changes ...vars) vars { return changed(vars{"saleId": s.id}, changes) }

func (c client) mustJoin(s sale, changes ...vars) linePlace {
	c.in.t.Helper()
	payload := must[linePayload](c, joinLineMutation, joinInput(s, changes...))
	require.Empty(c.in.t, payload.UserErrors)
	return *payload.Place
}

// joinAll has the buyers join at once, and returns them by ticket.
func joinAll(s sale, buyers []client) map[string]client {
	s.shop.t.Helper()
	holders := map[string]client{}
	for i, payload := range atOnce(len(buyers), func(i int) linePayload {
		payload, err := call[linePayload](buyers[i], joinLineMutation, joinInput(s))
		assert.NoError(s.shop.t, err)
		return payload
	}) {
		require.NotNil(s.shop.t, payload.Place, payload.UserErrors)
		holders[payload.Place.Ticket] = buyers[i]
	}
	require.Len(s.shop.t, holders, len(buyers))
	return holders
}

// awaitPlace polls until the buyer's place has the status and, if it is WAITING, the position.
func (c client) awaitPlace(s sale, status string, position int) (shown linePlace) {
	c.in.t.Helper()
	eventually(c.in.t, func(collect *assert.CollectT) {
		var err error
		shown, err = call[linePlace](c, myPlaceQuery, vars{"id": s.id})
		require.NoError(collect, err)
		assert.Equal(collect, status, shown.Status)
		assert.Equal(collect, position, shown.position())
	})
	return shown
}

func (p linePlace) position() int {
	if p.Position == nil {
		return 0
	}
	return *p.Position
}

// awaitPosition reads a placeStatus subscription up to the event with the position.
func (s stream) awaitPosition(position int) linePlace {
	s.t.Helper()
	for {
		if shown := next[linePlace](s); shown.position() == position {
			return shown
		}
	}
}

// finalPlace reads a placeStatus subscription to its end.
func (s stream) finalPlace() linePlace {
	s.t.Helper()
	events := s.rest()
	require.NotEmpty(s.t, events)
	shown, err := decode[linePlace](events[len(events)-1])
	require.NoError(s.t, err)
	return shown
}
