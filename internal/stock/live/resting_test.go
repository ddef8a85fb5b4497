package live_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"seckill/test/fixture"
	"seckill/test/testenv/migrated"
)

func TestSettledSaleIsReadFromTheCache(t *testing.T) {
	shop := fixture.Open(t, migrated.SQLitePath(t), "")
	sale := shop.Settle(shop.Sale(fixture.Terms{Stock: 1}))

	// Each query makes a new row, so the same row twice came from the cache.
	for range 10 {
		first, _ := shop.Sales.Sale(t.Context(), sale.ID)
		second, _ := shop.Sales.Sale(t.Context(), sale.ID)
		if first != nil && first == second {
			return
		}
	}
	assert.Fail(t, "every read is a query")
}
