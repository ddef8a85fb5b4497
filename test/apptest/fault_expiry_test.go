package apptest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnpaidOrderExpiresThoughEveryServerAndRedisWereLost(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	a, b := s.serveProcess(), s.serveProcess()
	sale := s.openSale(2, vars{"payWithinSeconds": 2})
	buyer := s.buyer()
	unpaid := buyer.mustBuy(sale)

	a.Kill()
	b.Kill()
	s.emptyRedis()
	sale.setPayWindow(time.Hour)
	buyer = buyer.at(s.serve())

	within(t, max(0, time.Until(unpaid.PayBy))+2*time.Second, func(c *assert.CollectT) {
		shown, err := call[order](buyer, orderQuery, vars{"id": unpaid.ID})
		require.NoError(c, err)
		assert.Equal(c, "EXPIRED", shown.Status)
	})
	assert.False(t, time.Now().Before(unpaid.PayBy), "the order expired early")
	within(t, 2*time.Second, func(c *assert.CollectT) {
		assert.Equal(c, "ORDERED", buyer.buy(sale).code, "the allowance should be back")
	})
	sale.checkBooks(1)
}

func TestTenCancelsReturnOneUnit(t *testing.T) {
	t.Parallel()
	cancelTenTimes := func(t *testing.T, payWindow time.Duration, wait func(order)) (status string) {
		s := newShop(t)
		instances := []*instance{s.serve(), s.serve()}
		sale := s.openSale(4)
		buyers := s.buyers(3)
		// Units that stay sold leave room for a second return to show, short of the stock's CHECK.
		require.Equal(t, tally{"ORDERED": 2}, count(rush(sale, buyers[1:])))
		sale.setPayWindow(payWindow)
		unwanted := buyers[0].mustBuy(sale)
		sale.setPayWindow(time.Hour)
		id := vars{"id": unwanted.ID}

		wait(unwanted)
		errs := atOnce(10, func(i int) error {
			_, err := call[orderPayload](buyers[0].at(instances[i%2]), cancelOrderMutation, id)
			return err
		})

		assert.Equal(t, make([]error, 10), errs)
		sale.checkBooks(2)
		return must[order](buyers[0], orderQuery, id).Status
	}

	t.Run("before the deadline", func(t *testing.T) {
		t.Parallel()
		assert.Equal(t, "CANCELLED", cancelTenTimes(t, time.Hour, func(order) {}))
	})
	t.Run("at the deadline", func(t *testing.T) {
		t.Parallel()
		status := cancelTenTimes(t, time.Second, func(o order) { time.Sleep(time.Until(o.PayBy)) })
		assert.Contains(t, []string{"CANCELLED", "EXPIRED"}, status)
	})
}
