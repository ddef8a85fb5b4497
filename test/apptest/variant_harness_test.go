package apptest

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type variantView struct {
	ID, Name string
	SKU      *string
	Stock    *int
}

const updateVariantsMutation = `mutation($id: ID!, $variants: [VariantChanges!]) { updateGoods(id: $id, input: {variants: $variants}) { ` + userErrorFields + ` } }`

// createShoes makes goods in sizes from 40 up, with ten pairs of each, and returns their id and those of the sizes.
func (c client) createShoes(sizes int) (goodsID string, ids []string) {
	c.in.t.Helper()
	var variants []vars
	for i := range sizes {
		variants = append(variants, vars{"name": fmt.Sprint(40 + i), "sku": fmt.Sprint("SHOE-", 40+i), "stock": 10})
	}
	goodsID = c.createGoods(vars{"stock": nil, "variants": variants})
	for _, variant := range c.variantsOf(goodsID) {
		ids = append(ids, variant.ID)
	}
	return goodsID, ids
}

func (c client) variantsOf(goodsID string) []variantView {
	c.in.t.Helper()
	return must[struct{ Variants []variantView }](c, `query($id: ID!) { goodsDetail(id: $id) { variants { id name sku stock } } }`, vars{"id": goodsID}).Variants
}

// offering is the part of a SaleInput that offers so many units of each size.
func offering(sizes []string, units ...int) vars {
	total, variants := 0, []vars{}
	for i, stock := range units {
		total, variants = total+stock, append(variants, vars{"variantId": sizes[i], "stock": stock})
	}
	return vars{"stock": total, "variants": variants}
}

// openShoes opens a sale with so many units of each size.
func (s *shop) openShoes(units []int, changes ...vars) (sale, []string) {
	s.t.Helper()
	goodsID, sizes := s.operator().createShoes(len(units))
	terms := offering(sizes, units...)
	if len(changes) == 0 || changes[0]["admission"] == nil {
		return s.openSaleOf(goodsID, terms["stock"].(int), append(changes, terms)...), sizes
	}
	opened := sale{shop: s, goodsID: goodsID}
	opened.id = s.operator().applyFor(goodsID, 0, append(changes, terms, window(time.Now().Add(time.Hour), time.Hour))...).ID
	s.operator().mustAct("approveSale", opened.id, "")
	opened.awaitRemaining(terms["stock"].(int))
	return opened, sizes
}

// spendOn is spend with further fields of PurchaseInput, and waits for the outcome.
func (c client) spendOn(s sale, path string, more vars) outcome {
	payload, err := call[purchasePayload](c, purchaseMutation, changed(vars{"saleId": s.id, "path": path}, []vars{more}))
	switch {
	case err != nil:
		return outcome{code: errorCode(err)}
	case payload.Purchase == nil:
		return outcome{code: payload.refusal().Code}
	}
	return c.settle(outcomeOf(*payload.Purchase))
}

func (c client) mustBuySize(s sale, size string) order {
	c.in.t.Helper()
	var o outcome
	eventually(c.in.t, func(collect *assert.CollectT) {
		path, _ := c.requestPath(s)
		o = c.spendOn(s, path, vars{"variantId": size})
		assert.Equal(collect, "ORDERED", o.code)
	})
	return *o.purchase.Order
}

// askForPath is requestPath with further fields of its input.
func (c client) askForPath(s sale, more vars) pathPayload {
	c.in.t.Helper()
	return must[pathPayload](c, `mutation($input: RequestPathInput!) { requestPath(input: $input) { path `+userErrorFields+` } }`, changed(vars{"saleId": s.id}, []vars{more}))
}

// awaitSizes waits until every instance shows so many units of each size as free.
func (s sale) awaitSizes(free ...int) {
	s.shop.t.Helper()
	for _, in := range s.shop.running() {
		eventually(s.shop.t, func(c *assert.CollectT) {
			shown, err := call[struct{ Variants []struct{ Remaining int } }](in.anonymous(), `query($id: ID!) { sale(id: $id) { variants { remaining } } }`, vars{"id": s.id})
			require.NoError(c, err)
			var got []int
			for _, variant := range shown.Variants {
				got = append(got, variant.Remaining)
			}
			assert.Equal(c, free, got)
		})
	}
}

func (c client) setSizeStock(s sale, size any, stock int) userError {
	c.in.t.Helper()
	return must[refusals](c, `mutation($id: ID!, $size: ID, $stock: Int!) { setSaleStock(id: $id, variantId: $size, stock: $stock) { `+userErrorFields+` } }`,
		vars{"id": s.id, "size": size, "stock": stock}).refusal()
}

func cny(amount string) money { return money{amount, "CNY"} }

// priced gives the variants of an offering their own prices, but for those that are empty.
func priced(terms vars, amounts ...string) vars {
	for i, amount := range amounts {
		if amount != "" {
			terms["variants"].([]vars)[i]["price"] = cny(amount)
		}
	}
	return terms
}

func (c client) editVariants(goodsID string, changes ...vars) userError {
	c.in.t.Helper()
	return c.updateGoods(goodsID, vars{"variants": changes})
}

// jsonOf is fieldsOf as JSON.
func (c client) jsonOf(root, id, fields string) string {
	c.in.t.Helper()
	encoded, err := json.Marshal(c.fieldsOf(root, id, fields))
	require.NoError(c.in.t, err)
	return string(encoded)
}

// assertSKU reads an order's SKU in the API and in its sale's export.
func (c client) assertSKU(saleID, orderID, sku string) {
	c.in.t.Helper()
	assert.Equal(c.in.t, vars{"sku": sku}, c.fieldsOf("order", orderID, "sku"))
	_, file, err := c.export(saleID, "")
	require.NoError(c.in.t, err)
	assert.Regexp(c.in.t, orderID+`"?,"?\w+"?,"?\t`+sku+`"?,`, file)
}
