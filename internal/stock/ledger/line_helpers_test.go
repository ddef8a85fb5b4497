package ledger_test

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/place"
	"seckill/ent/sale"
	"seckill/internal/line"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

// queue is a LINE sale in a shop whose workers do not run.
type queue struct {
	t    *testing.T
	shop *fixture.Shop
	sale *ent.Sale
}

func eachLine(t *testing.T, terms fixture.Terms, test func(t *testing.T, q queue)) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) { test(t, newQueue(t, shop, terms)) })
}

// newQueue approves a sale that has not started.
func newQueue(t *testing.T, shop *fixture.Shop, terms fixture.Terms) queue {
	t.Helper()
	id := shop.Pending(terms).ID
	require.NoError(t, shop.DB.Sale.UpdateOneID(id).SetAdmission(sale.AdmissionLine).SetStartsAt(store.Now().Add(30*time.Minute)).Exec(t.Context()))
	approved, err := shop.Ledger.ChangeSale(t.Context(), id, rules.Approve(nil, rules.Server, nil))
	require.NoError(t, err)
	return queue{t, shop, approved}
}

// start lets the start pass. Nothing has been drawn yet.
func (q queue) start() {
	q.t.Helper()
	_, err := q.shop.Ledger.ChangeSale(q.t.Context(), q.sale.ID, rules.Reschedule(store.Now().Add(-time.Hour), q.sale.EndsAt, rules.Server))
	require.NoError(q.t, err)
}

func (q queue) serve() {
	q.t.Helper()
	require.NoError(q.t, q.shop.ServeLines())
}

func (q queue) try(quantity int, buyers ...uuid.UUID) (results []rules.JoinResult) {
	q.t.Helper()
	for chunk := range slices.Chunk(buyers, rules.MaxBatch) {
		var requests []rules.JoinRequest
		for _, buyer := range chunk {
			requests = append(requests, rules.JoinRequest{Buyer: buyer, Quantity: quantity, Channel: order.ChannelWeb})
		}
		batch, err := q.shop.Ledger.Join(q.t.Context(), q.sale.ID, requests)
		require.NoError(q.t, err)
		results = append(results, batch...)
	}
	return results
}

func (q queue) refusal(quantity int, buyer uuid.UUID) fault.Code {
	q.t.Helper()
	refusal := q.try(quantity, buyer)[0].Refusal
	require.NotNil(q.t, refusal)
	return refusal.Code
}

// join has new buyers join, and returns their places.
func (q queue) join(buyers, quantity int) (places []*ent.Place) {
	q.t.Helper()
	for _, result := range q.try(quantity, q.shop.Buyers(buyers)...) {
		require.Nil(q.t, result.Refusal)
		places = append(places, result.Place)
	}
	return places
}

func (q queue) leave(p *ent.Place) {
	q.t.Helper()
	require.NoError(q.t, q.shop.Ledger.Leave(q.t.Context(), q.sale.ID, p.BuyerID))
}

func (q queue) release(to order.Status, places ...*ent.Place) {
	q.t.Helper()
	for _, p := range places {
		_, err := q.shop.Ledger.ChangeOrder(q.t.Context(), q.order(p), fixture.Release(to))
		require.NoError(q.t, err)
	}
}

func (q queue) order(p *ent.Place) *ent.Order {
	q.t.Helper()
	o, err := q.shop.DB.Order.Get(q.t.Context(), q.shop.DB.Place.GetX(q.t.Context(), p.ID).OrderID)
	require.NoError(q.t, err)
	return o
}

func (q queue) pay(p *ent.Place) {
	q.t.Helper()
	o := q.order(p)
	_, err := q.shop.Ledger.ChangeOrder(q.t.Context(), o, rules.MarkPaid("till", rules.Total(o), false, rules.Server))
	require.NoError(q.t, err)
}

func (q queue) setStock(stock int) {
	q.t.Helper()
	_, err := q.shop.Ledger.ChangeSale(q.t.Context(), q.sale.ID, rules.SetStock(uuid.Nil, stock, rules.Server))
	require.NoError(q.t, err)
}

func (q queue) setPaused(paused bool) {
	q.t.Helper()
	_, err := q.shop.Ledger.ChangeSale(q.t.Context(), q.sale.ID, rules.SetPaused(paused, rules.Server))
	require.NoError(q.t, err)
}

// seen is the latest place of p's buyer, as the buyer is told it.
func (q queue) seen(p *ent.Place) line.Place {
	q.t.Helper()
	seen, err := q.shop.Lines.Place(q.t.Context(), fixture.As(p.BuyerID), q.sale.ID)
	require.NoError(q.t, err)
	return *seen
}

func (q queue) statuses(places ...*ent.Place) (statuses []line.Status) {
	q.t.Helper()
	for _, p := range places {
		statuses = append(statuses, q.seen(p).Status)
	}
	return statuses
}

// winners returns the tickets that have had an order.
func (q queue) winners() (ids []uuid.UUID) {
	for _, o := range q.shop.OrdersOf(q.sale) {
		ids = append(ids, q.shop.DB.Place.Query().Where(place.BuyerID(o.BuyerID), place.OrderID(o.ID)).OnlyIDX(q.t.Context()))
	}
	return ids
}

// draw lets the start pass and draws, but gives nobody a turn. It returns the places, which must be the whole list, in the order drawn.
func (q queue) draw(places []*ent.Place) []*ent.Place {
	q.t.Helper()
	q.start()
	_, _, err := q.shop.Ledger.Serve(q.t.Context(), q.sale.ID, nil)
	require.NoError(q.t, err)
	ascending := tickets(places)
	rules.SortTickets(ascending, nil)
	_, err = q.shop.Ledger.ChangeSale(q.t.Context(), q.sale.ID, rules.Seal(rules.TicketsHash(ascending), []byte("fresh")))
	require.NoError(q.t, err)
	return q.shuffled(places)
}

// published is the draw's whole list of tickets.
func (q queue) published() (all []uuid.UUID) {
	q.t.Helper()
	for {
		page, err := q.shop.Lines.Tickets(q.t.Context(), q.shop.Reread(q.sale), len(all))
		require.NoError(q.t, err)
		if len(page) == 0 {
			return all
		}
		all = append(all, page...)
	}
}

// shuffled puts places in the order that the manual describes, without the ledger's help.
func (q queue) shuffled(places []*ent.Place) []*ent.Place {
	drawn := q.shop.Reread(q.sale)
	key := sha256.Sum256(slices.Concat(drawn.Seed, drawn.TicketsHash, drawn.Randomness))
	return slices.SortedFunc(slices.Values(places), func(a, b *ent.Place) int {
		hashA, hashB := sha256.Sum256(slices.Concat(key[:], a.ID[:])), sha256.Sum256(slices.Concat(key[:], b.ID[:]))
		return bytes.Compare(hashA[:], hashB[:])
	})
}

func tickets(places []*ent.Place) (ids []uuid.UUID) {
	for _, p := range places {
		ids = append(ids, p.ID)
	}
	return ids
}
