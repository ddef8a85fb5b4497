package apptest

import (
	"maps"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sale is an approved sale of a shop.
type sale struct {
	shop        *shop
	id, goodsID string
}

type money struct {
	Amount   string `json:"amount"`
	Currency string `json:"currency"`
}

type goodsView struct {
	ID    string
	Stock *int
}

type saleView struct {
	ID, Status                        string
	Stock, Remaining, Unpaid, Version int
	StartsAt, EndsAt                  time.Time
	Price                             money
	Goods                             goodsView
}

type goodsPayload struct {
	refusals
	Goods *goodsView
}

type salePayload struct {
	refusals
	Sale *saleView
}

const (
	saleFields = `id status stock remaining unpaid version startsAt endsAt price { amount currency } goods { id }`
	// The goods' stock is not among saleFields, as no answer that has it is shared.
	salePayloadFields = `sale { ` + saleFields + ` goods { stock } } ` + userErrorFields

	createGoodsMutation  = `mutation($input: GoodsInput!) { createGoods(input: $input) { goods { id stock } ` + userErrorFields + ` } }`
	submitSaleMutation   = `mutation($input: SaleInput!) { submitSale(input: $input) { ` + salePayloadFields + ` } }`
	approveSaleMutation  = `mutation($id: ID!) { approveSale(id: $id) { ` + salePayloadFields + ` } }`
	setSaleStockMutation = `mutation($id: ID!, $stock: Int!) { setSaleStock(id: $id, stock: $stock) { ` + salePayloadFields + ` } }`
	saleQuery            = `query($id: ID!) { sale(id: $id) { ` + saleFields + ` } }`

	// goodsStock is what goods start with, unless a test says otherwise.
	goodsStock = 100_000
)

// goodsInput is a valid GoodsInput, with changes.
func goodsInput(changes ...vars) vars {
	return changed(vars{"name": "Teapot", "price": money{"99.00", "CNY"}, "stock": goodsStock}, changes)
}

// saleInput is a valid SaleInput for an open sale with a limit of one, with changes.
func saleInput(goodsID string, stock int, changes ...vars) vars {
	return changed(vars{
		"goodsId":  goodsID,
		"price":    money{"9.90", "CNY"},
		"stock":    stock,
		"startsAt": time.Now().Add(-time.Minute),
		"endsAt":   time.Now().Add(time.Hour),
	}, changes)
}

func changed(input vars, changes []vars) vars {
	for _, change := range changes {
		maps.Copy(input, change)
	}
	return vars{"input": input}
}

// createGoods returns the id of new goods.
func (c client) createGoods(changes ...vars) string {
	c.in.t.Helper()
	payload := must[goodsPayload](c, createGoodsMutation, goodsInput(changes...))
	require.Empty(c.in.t, payload.UserErrors)
	return payload.Goods.ID
}

// openSale puts new goods on sale. Changes are fields of SaleInput.
func (s *shop) openSale(stock int, changes ...vars) sale {
	s.t.Helper()
	return s.openSaleOf(s.operator().createGoods(), stock, changes...)
}

// openSaleOf submits and approves a sale, and waits until every instance, and the gate, has it.
func (s *shop) openSaleOf(goodsID string, stock int, changes ...vars) sale {
	s.t.Helper()
	submitted := must[salePayload](s.operator(), submitSaleMutation, saleInput(goodsID, stock, changes...))
	require.Empty(s.t, submitted.UserErrors)
	approved := must[salePayload](s.operator(), approveSaleMutation, vars{"id": submitted.Sale.ID})
	require.Empty(s.t, approved.UserErrors)

	opened := sale{shop: s, id: submitted.Sale.ID, goodsID: goodsID}
	opened.awaitRemaining(stock)
	if s.redis != nil {
		opened.awaitGate()
	}
	return opened
}

// view is the sale as the client's instance shows it.
func (c client) view(s sale) (saleView, error) {
	return call[saleView](c, saleQuery, vars{"id": s.id})
}

func (c client) setStock(s sale, stock int) salePayload {
	c.in.t.Helper()
	return must[salePayload](c, setSaleStockMutation, vars{"id": s.id, "stock": stock})
}

// await waits until the sale passes check on every running instance.
func (s sale) await(check func(c *assert.CollectT, shown saleView)) {
	s.shop.t.Helper()
	for _, in := range s.shop.running() {
		eventually(s.shop.t, func(c *assert.CollectT) {
			shown, err := in.anonymous().view(s)
			require.NoError(c, err)
			require.Equal(c, s.id, shown.ID)
			check(c, shown)
		})
	}
}

func (s sale) awaitRemaining(units int) {
	s.shop.t.Helper()
	s.await(func(c *assert.CollectT, shown saleView) { assert.Equal(c, units, shown.Remaining, "remaining") })
}

// orders are all the orders of the sale, in any status.
func (s sale) orders() []order {
	s.shop.t.Helper()
	const query = `query($id: ID!, $after: String) { sale(id: $id) {
		orders(first: 100, after: $after) { nodes { ` + orderFields + ` } pageInfo { hasNextPage endCursor } } } }`
	type page struct {
		Nodes    []order
		PageInfo struct {
			HasNextPage bool
			EndCursor   string
		}
	}
	var all []order
	for variables := (vars{"id": s.id}); ; {
		p := must[struct{ Orders page }](s.shop.operator(), query, variables).Orders
		all = append(all, p.Nodes...)
		if !p.PageInfo.HasNextPage {
			return all
		}
		variables["after"] = p.PageInfo.EndCursor
	}
}

// checkBooks ends a scenario: the audit passes, every instance shows free units,
// and new buyers get exactly that many. It leaves the sale sold out.
func (s sale) checkBooks(free int) {
	t := s.shop.t
	t.Helper()
	s.awaitRemaining(free)
	s.shop.audit()

	newcomers := s.shop.buyers(free + len(s.shop.running()))
	for _, buyer := range newcomers[:free] {
		within(t, 2*time.Second, func(c *assert.CollectT) {
			assert.Equal(c, "ORDERED", buyer.buy(s).code, "a unit shown as free")
		})
	}
	for _, buyer := range newcomers[free:] {
		require.Equal(t, "SOLD_OUT", buyer.buy(s).code, "a unit beyond those shown as free")
	}
	s.shop.audit()
}
