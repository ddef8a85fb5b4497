package apptest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyALaterActionMakesTheVersionOfAFormStale(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	sale, operator := s.openSale(5), s.operator()
	versionOf := func(id string) any { return operator.fieldsOf("sale", id, "version")["version"] }
	send := func(mutation, arguments, id string, version any) string {
		query := `mutation($id: ID!, $version: Int) { ` + mutation + `(id: $id, version: $version ` + arguments + `) { userErrors { reason } } }`
		for _, refusal := range must[struct{ UserErrors []struct{ Reason string } }](operator, query, vars{"id": id, "version": version}).UserErrors {
			return refusal.Reason
		}
		return ""
	}

	shown := versionOf(sale.id)
	operator.takeMoneyFor(s.buyer().mustBuy(sale))
	assert.Empty(t, send("setSaleStock", "stock: 7", sale.id, shown), "after a purchase and a payment")
	assert.Empty(t, send("setSaleStock", "stock: 7", sale.id, shown), "a repeat")
	assert.Equal(t, "SALE_CHANGED", send("setSaleStock", "stock: 6", sale.id, shown))
	window := fmt.Sprintf("startsAt: %q, endsAt: %q", operator.fieldsOf("sale", sale.id, "startsAt")["startsAt"], time.Now().Add(48*time.Hour).Format(time.RFC3339))
	assert.Equal(t, "SALE_CHANGED", send("rescheduleSale", window, sale.id, shown))
	assert.Empty(t, send("rescheduleSale", window, sale.id, versionOf(sale.id)))
	sale.checkBooks(6)

	applied := operator.applyFor(operator.createGoods(), 5).ID
	shown = versionOf(applied)
	operator.mustAct("rejectSale", applied, `reason: "too dear"`)
	assert.Equal(t, "SALE_CHANGED", send("updateSale", "input: {stock: 4}", applied, shown))
	assert.Equal(t, "SALE_CHANGED", send("resubmitSale", "", applied, shown))
	assert.Empty(t, send("resubmitSale", "", applied, versionOf(applied)))
}
