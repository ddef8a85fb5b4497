package apptest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestAuditNamesEachSaleWhoseBooksAreOff(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	buyer := s.buyer()
	sell := func() string {
		opened := s.openSale(5, vars{"perBuyerLimit": 2})
		require.Equal(t, "ORDERED", buyer.buyUnits(opened, 2).code)
		return opened.id
	}
	sound, lostUnit, wrongUnpaid, overLimit, wrongPrice := sell(), sell(), sell(), sell(), sell()
	assert.Equal(t, "The books balance. Sales checked: 5.\n", s.mustRun(s.command("audit")))

	s.exec(`UPDATE sales SET remaining = 2 WHERE id = $1`, lostUnit)
	s.exec(`UPDATE sales SET unpaid = 1 WHERE id = $1`, wrongUnpaid)
	s.exec(`UPDATE sales SET per_buyer_limit = 1 WHERE id = $1`, overLimit)
	s.exec(`UPDATE orders SET unit_price = 1 WHERE sale_id = $1`, wrongPrice)
	report := s.run(s.command("audit"))
	assert.Equal(t, 1, report.code)
	assert.Contains(t, report.stdout, lostUnit+": stock is 5")
	assert.Contains(t, report.stdout, wrongUnpaid+": unpaid is 1")
	assert.Contains(t, report.stdout, overLimit+": 1 buyers hold more than the limit")
	assert.Regexp(t, wrongPrice+`: the price is .*9\.90.*, but some orders have another`, report.stdout)
	assert.NotContains(t, report.stdout, sound)
}
