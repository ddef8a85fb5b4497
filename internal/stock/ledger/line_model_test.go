package ledger_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/internal/line"
	"seckill/test/fixture"
)

// lineModel is a line as the manual tells it.
type lineModel struct {
	stock, free     int
	started, paused bool
	waiting, unpaid []*ent.Place
	latest          map[uuid.UUID]*ent.Place
	status          map[uuid.UUID]line.Status
	released        map[uuid.UUID]bool
}

func (m *lineModel) obtainable() int {
	units := m.free
	for _, p := range m.unpaid {
		units += p.Quantity
	}
	return units
}

func (m *lineModel) serve() {
	m.waiting = slices.DeleteFunc(m.waiting, func(p *ent.Place) bool {
		if m.started && !m.paused && p.Quantity <= m.free {
			m.free, m.unpaid, m.status[p.BuyerID] = m.free-p.Quantity, append(m.unpaid, p), line.Ordered
		}
		return m.status[p.BuyerID] != line.Waiting
	})
}

func TestALineFollowsItsModelThroughRandomEvents(t *testing.T) {
	const seeds, steps, startAt, stock = 6, 90, 20, 5
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		buyers := shop.Buyers(25)
		for seed := range uint64(seeds) {
			random := rand.New(rand.NewPCG(seed, 0))
			q := newQueue(t, shop, fixture.Terms{Stock: stock, Limit: 3})
			m := lineModel{stock: stock, free: stock, latest: map[uuid.UUID]*ent.Place{}, status: map[uuid.UUID]line.Status{}, released: map[uuid.UUID]bool{}}
			take := func(from *[]*ent.Place) *ent.Place {
				i := random.IntN(len(*from))
				p := (*from)[i]
				*from = slices.Delete(*from, i, i+1)
				return p
			}

			for step := range steps {
				switch event := random.IntN(20); {
				case step == startAt:
					m.started, m.waiting = true, q.draw(m.waiting)
				case event < 9:
					buyer, quantity := buyers[random.IntN(len(buyers))], 1+random.IntN(3)
					result := q.try(quantity, buyer)[0]
					switch {
					case m.status[buyer] == line.Waiting, m.status[buyer] == line.Ordered && !m.released[m.latest[buyer].ID]:
						require.Equal(t, m.latest[buyer].ID, result.Place.ID)
					case m.paused, quantity > m.obtainable():
						require.NotNil(t, result.Refusal)
					default:
						require.Nil(t, result.Refusal)
						m.waiting, m.latest[buyer], m.status[buyer] = append(m.waiting, result.Place), result.Place, line.Waiting
					}
				case event < 11 && len(m.waiting) > 0:
					p := take(&m.waiting)
					q.leave(p)
					m.status[p.BuyerID] = line.Left
				case event < 13 && len(m.unpaid) > 0:
					p := take(&m.unpaid)
					q.release(order.StatusCancelled, p)
					m.free, m.released[p.ID] = m.free+p.Quantity, true
				case event < 17 && len(m.unpaid) > 0:
					q.pay(take(&m.unpaid))
				case event == 18:
					m.stock, m.free = m.stock+2, m.free+2
					q.setStock(m.stock)
				case event == 19 || m.paused:
					m.paused = !m.paused
					q.setPaused(m.paused)
				}
				// The worker may be late.
				if random.IntN(3) == 0 {
					continue
				}
				q.serve()
				m.serve()

				for buyer, p := range m.latest {
					seen := q.seen(p)
					want := line.Place{Ticket: p.ID, Sale: q.sale.ID, Status: m.status[buyer], Quantity: p.Quantity, JoinedAt: seen.JoinedAt}
					if want.SoldOut = want.Status == line.Waiting && m.obtainable() == 0; want.Status == line.Ordered {
						want.Order = q.order(p).ID
					}
					if at := slices.Index(m.waiting, p); at >= 0 && m.started {
						want.Position = at + 1
						for _, ahead := range m.waiting[:at] {
							want.UnitsAhead += ahead.Quantity
						}
					}
					require.Equal(t, want, seen, "seed %d, step %d", seed, step)
				}
			}
			require.Equal(t, m.free, shop.Reread(q.sale).Remaining)
			shop.Balanced(q.sale)
		}
	})
}
