package apptest

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestAnOrderKeepsTheSKUThatItWasBoughtAs(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		operator, buyer := s.operator(), s.buyer()
		tea := s.openSaleOf(operator.createGoods(vars{"sku": "FIRST"}), 3, vars{"perBuyerLimit": nil})
		var orders []order
		for _, next := range []any{"SECOND", nil, "LAST"} {
			orders = append(orders, buyer.mustBuy(tea))
			require.Zero(t, operator.updateGoods(tea.goodsID, vars{"sku": next}))
		}

		operator.assertSKU(tea.id, orders[0].ID, "FIRST")
		operator.assertSKU(tea.id, orders[1].ID, "SECOND")
		assert.Equal(t, vars{"sku": nil}, buyer.fieldsOf("order", orders[2].ID, "sku"))
		feed, err := json.Marshal(must[vars](operator, `{ orderEvents { nodes { order { sku } } } }`, nil))
		require.NoError(t, err)
		assert.JSONEq(t, `{"nodes": [{"order": {"sku": "FIRST"}}, {"order": {"sku": "SECOND"}}, {"order": {"sku": null}}]}`, string(feed))
	})
}

func TestStoredOrdersKeepTheirSKUAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"format-1", "format-2"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			var old struct{ Sale string }
			s := loadShop(t, testenv.SQLitePath(t), format, &old, `UPDATE goods SET sku = 'STORED'`)
			in := s.serve(withSandbox)
			operator := in.login(s.addUser("operator"))
			shown := must[struct {
				Goods  goodsView
				Orders struct{ Nodes []order }
			}](operator, `query($id: ID!) { sale(id: $id) { goods { id } orders { nodes { id } } } }`, vars{"id": old.Sale})

			require.Zero(t, operator.updateGoods(shown.Goods.ID, vars{"sku": "NEW"}))

			operator.assertSKU(old.Sale, shown.Orders.Nodes[0].ID, "STORED")
		})
	}
}

func TestVariantsHaveSKUsOfTheirOwnByWhichTheirGoodsAreFound(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		in, operator := s.serve(), s.operator()
		for _, twin := range []string{"TRL-40", " trl-40", "ＴＲＬ－４０"} {
			refusal := operator.objection(createGoodsMutation, goodsInput(vars{"stock": nil, "variants": []vars{{"name": "41", "sku": "TRL-40"}, {"name": "42", "sku": twin}}}))
			assert.Equal(t, "variants[1].sku DUPLICATE", refusal.Field+" "+refusal.Reason, twin)
		}
		operator.createGoods()
		goodsID, sizes := operator.createShoes(3)
		assert.Equal(t, "DUPLICATE", operator.editVariants(goodsID, vars{"id": sizes[0], "sku": "SHOE-42"}).Reason)
		for search, found := range map[string][]string{"SHOE-41": {goodsID}, "shoe-41": {goodsID}, "SHOE-43": nil, "SHOE_41": nil, "sku": nil} {
			assert.ElementsMatch(t, found, operator.list("myGoods", `search: "`+search+`"`), search)
		}
		s.openSaleOf(goodsID, 1, offering(sizes, 1))
		assert.Empty(t, in.anonymous().list("goods", `search: "SHOE-41"`))

		db := s.direct()
		defer db.Close()
		_, err := db.Exec(`UPDATE goods SET variants = replace(variants, 'SHOE-42', 'SHOE-41')`)
		require.NoError(t, err)
		require.Zero(t, operator.editVariants(goodsID, vars{"id": sizes[2], "sku": "SHOE-41", "stockChange": 1}), "twins that are stored")
		assert.Equal(t, variantView{sizes[2], "42", new("SHOE-41"), new(11)}, operator.variantsOf(goodsID)[2])
		assert.Equal(t, "DUPLICATE", operator.editVariants(goodsID, vars{"name": "43", "sku": "SHOE-41"}).Reason)
	})
}

func TestAMerchantOrdersVariantsAndRemovesUnusedOnes(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	operator := s.operator()
	goodsID, sizes := operator.createShoes(3)
	require.Zero(t, operator.editVariants(goodsID, vars{"name": "40.5", "position": 2}, vars{"id": sizes[0], "position": 100}))
	assert.JSONEq(t, `{"stock": 30, "variants": [{"name": "40.5"}, {"name": "41"}, {"name": "42"}, {"name": "40"}]}`, operator.jsonOf("goodsDetail", goodsID, "stock variants { name }"))
	assert.Equal(t, "OUT_OF_RANGE", operator.editVariants(goodsID, vars{"id": sizes[0], "position": 0}).Reason)

	applied := operator.applyFor(goodsID, 0, offering([]string{sizes[2], sizes[1]}, 1, 1))
	assert.JSONEq(t, `{"variants": [{"variant": {"name": "42"}}, {"variant": {"name": "41"}}]}`, operator.jsonOf("sale", applied.ID, "variants { variant { name } }"))
	remove := func(size string) string {
		return operator.editVariants(goodsID, vars{"id": size, "remove": true}).Reason
	}
	assert.Equal(t, "VARIANT_IN_USE", remove(sizes[1]))
	operator.mustAct("withdrawSale", applied.ID, "")
	assert.Empty(t, remove(sizes[1]))
	assert.Empty(t, remove(sizes[1]), "a repeat")
	assert.Equal(t, "UNKNOWN_VARIANT", operator.objection(`mutation($id: ID!) { resubmitSale(id: $id) { `+userErrorFields+` } }`, vars{"id": applied.ID}).Reason)

	ended := s.openSaleOf(goodsID, 1, offering(sizes, 1))
	operator.mustAct("endSale", ended.id, "")
	assert.Equal(t, "VARIANT_IN_USE", remove(sizes[0]))
}

func TestNoUnitAppearsOrVanishesWhenGoodsGetVariants(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	operator := s.operator()
	plain := s.openSaleOf(operator.createGoods(vars{"stock": 501}), 1)
	o := s.buyer().mustBuy(plain)
	operator.takeMoneyFor(o)
	operator.mustAct("endSale", plain.id, "")
	awaitStock := func(want string) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			assert.JSONEq(c, want, operator.jsonOf("goodsDetail", plain.goodsID, "stock unassignedStock variants { stock }"))
		})
	}

	for _, unsaid := range []vars{{"name": "S"}, {"name": "S", "stockChange": 5}} {
		assert.Equal(t, "STOCK_NEEDED", operator.editVariants(plain.goodsID, unsaid).Reason, unsaid)
	}
	eventually(t, func(c *assert.CollectT) {
		assert.Zero(c, operator.editVariants(plain.goodsID, vars{"name": "S", "stock": 500}), "once the sale is settled")
	})
	require.Zero(t, operator.editVariants(plain.goodsID, vars{"name": "M"}))
	require.Empty(t, operator.tryOn(o, refundMutation))
	awaitStock(`{"stock": 500, "unassignedStock": 1, "variants": [{"stock": 500}, {"stock": 0}]}`)

	medium := operator.variantsOf(plain.goodsID)[1].ID
	require.Zero(t, operator.updateGoods(plain.goodsID, vars{"title": "Any other edit"}))
	assert.Equal(t, "OUT_OF_RANGE", operator.editVariants(plain.goodsID, vars{"id": medium, "assign": 2}).Reason)
	require.Zero(t, operator.editVariants(plain.goodsID, vars{"id": medium, "assign": 1}))
	awaitStock(`{"stock": 501, "unassignedStock": 0, "variants": [{"stock": 500}, {"stock": 1}]}`)
	s.audit()
}

func TestThePublicSeesOnlyWhatIsOnOffer(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in, operator := s.serve(), s.operator()
	goodsID, sizes := operator.createShoes(2)
	shoes, buyer := s.openSaleOf(goodsID, 2, offering(sizes, 2)), s.buyer()
	operator.applyFor(goodsID, 0, offering(sizes, 1, 1), window(time.Now().Add(2*time.Hour), time.Hour))
	o := buyer.mustBuySize(shoes, sizes[0])
	const following = `subscription($id: ID!) { saleStatus(saleId: $id) { goods { variants { sku } } } }`
	page := salePage(shoes.id, "goods { variants { sku } }")

	for _, outsider := range []client{in.anonymous(), buyer, s.user("merchant")} {
		// The merchant asks first each time, so that an answer that was kept would be theirs.
		own := operator.get(page)
		assert.Contains(t, own.body, "SHOE-41")
		assert.Equal(t, "no-store", own.header.Get("Cache-Control"))
		assert.NotContains(t, outsider.get(page).body, "SHOE-41")
		assert.Contains(t, fmt.Sprint(next[vars](operator.subscribeSSE(following, vars{"id": shoes.id}))), "SHOE-41")
		assert.Equal(t, vars{"goods": vars{"variants": []any{vars{"sku": "SHOE-40"}}}}, next[vars](outsider.subscribeSSE(following, vars{"id": shoes.id})))

		const fields = "goods { stock unassignedStock variants { stock } } variants { variant { stock } }"
		assert.JSONEq(t, `{"goods": {"stock": 18, "unassignedStock": 0, "variants": [{"stock": 8}, {"stock": 10}]}, "variants": [{"variant": {"stock": 8}}]}`, operator.jsonOf("sale", shoes.id, fields))
		assert.JSONEq(t, `{"goods": {"stock": null, "unassignedStock": null, "variants": [{"stock": null}]}, "variants": [{"variant": {"stock": null}}]}`, outsider.jsonOf("sale", shoes.id, fields))
	}
	assert.JSONEq(t, `{"variant": {"stock": null}}`, buyer.jsonOf("order", o.ID, "variant { stock }"))
	assert.Equal(t, "no-store", operator.get(salePage(shoes.id, "goods { stock }")).header.Get("Cache-Control"))
	assert.Equal(t, buyer.askForPath(shoes, vars{"variantId": uuid.NewString()}).refusal(), buyer.askForPath(shoes, vars{"variantId": sizes[1]}).refusal())
}
