package rules

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/place"
	"seckill/ent/sale"
	"seckill/internal/platform/fault"
)

func TestAPurchaseATurnAndARevivalAgreeOnWhoMayTakeUnits(t *testing.T) {
	buyer, person := uuid.New(), uuid.New()
	obstacles := map[string]struct {
		arise func(*Change)
		code  fault.Code
	}{
		"none":           {func(*Change) {}, ""},
		"suspended":      {func(c *Change) { c.Buyers.Suspended[buyer] = true }, fault.AccountSuspended},
		"barred":         {func(c *Change) { c.Buyers.Barred[buyer] = true }, fault.Disqualified},
		"account's unit": {func(c *Change) { c.Buyers.Held[buyer] = 1 }, fault.LimitReached},
		"person's unit":  {func(c *Change) { c.Buyers.Held[person] = 1 }, fault.LimitReached},
		"sold out":       {func(c *Change) { c.Sale.Remaining, c.Sale.Unpaid = 0, 2 }, fault.SoldOut},
		"settled":        {func(c *Change) { c.Sale.Active = false }, fault.Ended},
	}
	for name, obstacle := range obstacles {
		t.Run(name, func(t *testing.T) {
			c := openSale(2, 1, buyer, person)
			obstacle.arise(c)
			assert.Equal(t, obstacle.code, c.Decide(Attempt{Buyer: buyer, Person: person, Quantity: 1}).Refusal)

			c = openSale(2, 1, buyer, person)
			c.Sale.Admission, c.Sale.Waiting = sale.AdmissionLine, 1
			obstacle.arise(c)
			turns, _ := c.Serve([]*ent.Place{{BuyerID: buyer, Person: person, Quantity: 1, Status: place.StatusWaiting}})
			assert.Equal(t, obstacle.code == "", len(turns.Orders) == 1, "a turn")
			assert.Equal(t, name == "suspended" || name == "barred", len(turns.Excluded) == 1)

			c = openSale(2, 1, buyer, person)
			expired := c.must(t, c.buy(t, buyer, person), Expire())
			obstacle.arise(c)
			after, err := c.ChangeOrder(expired, MarkPaid("till", Total(expired.Order), true, Server))
			assert.Equal(t, obstacle.code == "", after.Status == order.StatusPaid, "a revival")
			if obstacle.code != "" {
				assert.Equal(t, "CANNOT_REVIVE", fault.As(err).Reason)
				causes := map[fault.Code]string{
					fault.AccountSuspended: "BUYER_SUSPENDED", fault.Disqualified: "BUYER_BARRED", fault.LimitReached: "OVER_LIMIT",
					fault.SoldOut: "UNITS_TAKEN", fault.Ended: "SETTLED",
				}
				assert.Contains(t, fault.As(err).Values, fault.Value{Name: "cause", Value: causes[obstacle.code]})
				assert.Equal(t, []string{"till"}, after.NotTaken)
			}
		})
	}
}

func TestRevivalsInOneBatchShareOneLimit(t *testing.T) {
	first, second, person := uuid.New(), uuid.New(), uuid.New()
	c := openSale(5, 1, first, second, person)
	a := c.must(t, c.buy(t, first, person), Expire())
	b := c.must(t, c.buy(t, second, person), Expire())

	a = c.must(t, a, MarkPaid("a", Total(a.Order), true, Server))
	b, err := c.ChangeOrder(b, MarkPaid("b", Total(b.Order), true, Server))
	require.ErrorContains(t, err, "more than the limit")

	c.must(t, a, Refund(RefundCall{}, Server))
	assert.Equal(t, order.StatusPaid, c.must(t, b, MarkPaid("b", Total(b.Order), true, Server)).Status)
	assert.Equal(t, 4, c.Sale.Remaining)
	assert.Zero(t, c.Sale.Unpaid)
}
