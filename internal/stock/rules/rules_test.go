package rules

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/sale"
)

var noon = time.Date(2030, time.June, 18, 12, 0, 0, 0, time.UTC)

// openSale begins a change to a sale that runs from noon for an hour. Buyers have held nothing so far.
func openSale(stock, limit int, holders ...uuid.UUID) *Change {
	c := &Change{
		Now: noon, NewID: uuid.New, RequireFormat: func() error { return nil }, Goods: &ent.Goods{Price: 200, Currency: "CNY"},
		Buyers: Standings{Suspended: map[uuid.UUID]bool{}, Barred: map[uuid.UUID]bool{}, Held: map[uuid.UUID]int{}},
		Sale: &ent.Sale{
			Review: sale.ReviewApproved, Active: true, Admission: sale.AdmissionFirstCome, Price: 100, Currency: "CNY", Version: 2,
			Stock: stock, Remaining: stock, PerBuyerLimit: limit, StartsAt: noon, EndsAt: noon.Add(time.Hour),
		},
	}
	for _, holder := range holders {
		c.Buyers.Held[holder] = 0
	}
	return c
}

// buy makes an order for one unit, as an earlier version of the sale did.
func (c *Change) buy(t *testing.T, buyer, person uuid.UUID) *Order {
	t.Helper()
	outcome := c.Decide(Attempt{ID: uuid.New(), Buyer: buyer, Person: person, Quantity: 1, Channel: order.ChannelWeb})
	require.Empty(t, outcome.Refusal)
	c.Sale.Version++
	return &Order{Order: outcome.Order}
}

func (c *Change) must(t *testing.T, o *Order, change OrderChange) *Order {
	t.Helper()
	after, err := c.ChangeOrder(o, change)
	require.NoError(t, err)
	return after
}
