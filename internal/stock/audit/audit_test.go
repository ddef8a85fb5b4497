package audit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/stock/audit"
	"seckill/test/fixture"
)

func TestAuditNamesEachKindOfCorruption(t *testing.T) {
	kinds := []struct{ statement, problem string }{
		{"UPDATE sales SET remaining = 2 WHERE id = $1", "stock is 5, but 2 in orders + 2 remaining + 0 returned make 4"},
		{"UPDATE sales SET unpaid = 1 WHERE id = $1", "unpaid is 1, but unpaid orders hold 2"},
		{"UPDATE sales SET active = false WHERE id = $1", "it is settled, but still has 3 units"},
		{"UPDATE sales SET per_buyer_limit = 1 WHERE id = $1", "1 buyers hold more than the limit"},
		{"INSERT INTO refusals (id, sale_id, code, version) SELECT id, sale_id, 'SOLD_OUT', version FROM orders WHERE sale_id = $1",
			"2 purchases have both an order and a refusal"},
		{"UPDATE orders SET status = 'CANCELLED' WHERE sale_id = $1", "2 orders hold or have released units against their status"},
		{"UPDATE orders SET released = true WHERE sale_id = $1", "2 orders hold or have released units against their status"},
		{"UPDATE orders SET version = version + 1 WHERE sale_id = $1", "2 orders have a version ahead of the sale's"},
	}
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		buyer, terms := shop.Buyer(), fixture.Terms{Stock: 5, Limit: 2}
		sound := shop.Sale(terms)
		shop.Sell(sound, buyer, buyer)
		var want []audit.Difference
		for _, kind := range kinds {
			sale := shop.Sale(terms)
			shop.Sell(sale, buyer, buyer)
			_, err := shop.DB.ExecContext(t.Context(), kind.statement, sale.ID)
			require.NoError(t, err)
			want = append(want, audit.Difference{Sale: sale.ID, Problem: kind.problem})
		}

		checked, differences, err := audit.All(t.Context(), shop.DB)

		require.NoError(t, err)
		assert.Equal(t, len(kinds)+1, checked)
		assert.Subset(t, differences, want)
		shop.Balanced(sound)
	})
}
