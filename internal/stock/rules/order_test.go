package rules

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/order"
	"seckill/ent/payment"
	"seckill/internal/platform/fault"
)

func TestTheTableHasTheDocumentedChangesOfStatusAndNoOthers(t *testing.T) {
	var pairs []string
	for from, next := range transitions {
		for _, to := range next {
			pairs = append(pairs, string(from+" to "+to))
		}
	}
	assert.ElementsMatch(t, []string{
		"UNPAID to PAID", "UNPAID to CANCELLED", "UNPAID to EXPIRED", "EXPIRED to PAID", "PAID to SHIPPED", "PAID to REFUNDED",
		"SHIPPED to COMPLETED", "SHIPPED to REFUNDED", "COMPLETED to REFUNDED",
		"PAID to HELD", "HELD to PAID", "HELD to REFUNDED", "UNPAID to HELD", "UNPAID to REFUNDED",
	}, pairs)
}

func TestAVersionFromEarlierInTheBatchShipsNothing(t *testing.T) {
	c := openSale(2, 0)
	o := c.must(t, c.buy(t, uuid.New(), uuid.Nil), SetAddress(Address{"A", "+8613800138000", "Old Road"}, Server))
	c.Sale.Version++

	paid := c.must(t, o, MarkPaid("till", Total(o.Order), false, Server))
	moved := c.must(t, paid, SetAddress(Address{"A", "+8613800138000", "New Road"}, Server))
	assert.Greater(t, moved.Version, paid.Version)

	for _, seen := range []*int{new(int(paid.Version)), nil} {
		_, err := c.ChangeOrder(moved, Ship(Shipment{"Post", "1", seen}, Server))
		require.Error(t, err)
		assert.Equal(t, "ORDER_CHANGED", fault.As(err).Reason)
	}
	assert.Equal(t, moved.Version, c.Sale.Version, "a refusal uses up no version")
	assert.Equal(t, order.StatusShipped, c.must(t, moved, Ship(Shipment{"Post", "1", new(int(moved.Version))}, Server)).Status)
}

func TestAProvidersLateMoneyRevivesNoOrder(t *testing.T) {
	c := openSale(1, 0)
	o := c.must(t, c.buy(t, uuid.New(), uuid.Nil), Expire())

	o = c.must(t, o, Recover("STRIPE", Report{Payment: uuid.New(), Finding: FoundPaid, Amount: Total(o.Order)}))

	assert.Equal(t, order.StatusExpired, o.Status)
	assert.Equal(t, payment.RefundDue, o.Payments[0].Refund)
}

func TestAnOpenOrderOfAnErasedBuyerTakesNoAddress(t *testing.T) {
	c := openSale(1, 0)
	o := c.buy(t, uuid.New(), uuid.Nil)
	o.BuyerErased = true

	_, err := c.ChangeOrder(o, SetAddress(Address{"A", "+8613800138000", "A Road"}, Server))

	require.Error(t, err)
	assert.Equal(t, "BUYER_DELETED", fault.As(err).Reason)
}
