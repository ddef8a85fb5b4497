package apptest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestACrowdGetsExactlyTheStockOfEachSizeAndOnePairEach(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		s.serve()
		shoes, sizes := s.openShoes([]int{2, 3, 5})
		buyers := s.buyers(30)
		tries := slices.Concat(buyers, buyers, buyers)
		paths := takePaths(shoes, tries)

		outcomes := atOnce(len(tries), func(i int) outcome { return tries[i].spendOn(shoes, paths[i], vars{"variantId": sizes[i/len(buyers)]}) })

		winners := map[string]bool{}
		for _, o := range shoes.orders() {
			winners[o.Buyer.ID] = true
		}
		assert.Len(t, winners, 10)
		for i, units := range []int{2, 3, 5} {
			assert.Equal(t, units, count(outcomes[i*len(buyers):][:len(buyers)])["ORDERED"], "size %d", i)
		}
		shoes.awaitSizes(0, 0, 0)
		s.audit()
	})
}

func TestASizeThatIsGoneLeavesThePathForAnother(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		shoes, sizes := s.openShoes([]int{1, 2}, vars{"perBuyerLimit": 3})
		_, others := s.operator().createShoes(1)
		plain, buyer := s.openSale(1), s.buyer()
		s.buyer().mustBuySize(shoes, sizes[0])
		shoes.awaitSizes(0, 2)
		if s.redis != nil {
			s.emptyRedis()
			shoes.awaitGate()
		}

		assert.Equal(t, "VARIANT_SOLD_OUT", s.running()[0].anonymous().askForPath(shoes, vars{"variantId": sizes[0]}).refusal().Code)
		assert.Equal(t, "variantId", buyer.askForPath(shoes, vars{"variantId": others[0]}).refusal().Field)
		assert.Equal(t, "INVALID_INPUT", buyer.spendOn(plain, buyer.mustPath(plain), vars{"variantId": sizes[1]}).code)
		path := buyer.mustPath(shoes)
		assert.Equal(t, "INVALID_INPUT", buyer.spendOn(shoes, path, nil).code)
		assert.Equal(t, "INVALID_INPUT", buyer.spendOn(shoes, path, vars{"variantId": others[0]}).code)
		assert.Equal(t, "VARIANT_SOLD_OUT", buyer.spendOn(shoes, path, vars{"variantId": sizes[0]}).code)
		assert.Equal(t, "NOT_ENOUGH_STOCK", buyer.spendOn(shoes, path, vars{"variantId": sizes[1], "quantity": 3}).code)
		won := buyer.spendOn(shoes, path, vars{"variantId": sizes[1]})
		require.Equal(t, "ORDERED", won.code)
		assert.Equal(t, won.purchase.Order.ID, buyer.spendOn(shoes, path, vars{"variantId": sizes[0]}).purchase.Order.ID, "a replay with another size")

		require.Zero(t, s.operator().setSizeStock(shoes, sizes[0], 2))
		assert.NotEmpty(t, buyer.askForPath(shoes, vars{"variantId": sizes[0]}).Path, "after a restock")
		s.audit()
	})
}

func TestEveryMoveOfUnitsIsOfTheRightSize(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url).withRedis()
		s.serve()
		merchant, buyers := s.operator(), s.buyers(3)
		shoes, sizes := s.openShoes([]int{2, 3})
		inGoods := func() (stock []int) {
			for _, variant := range merchant.variantsOf(shoes.goodsID) {
				stock = append(stock, *variant.Stock)
			}
			return stock
		}
		assert.Equal(t, []int{8, 7}, inGoods())
		assert.Equal(t, "variantId", merchant.setSizeStock(shoes, nil, 9).Field)
		assert.Contains(t, merchant.setSizeStock(shoes, sizes[0], 11).Message, `"40"`)
		require.Zero(t, merchant.setSizeStock(shoes, sizes[1], 4))

		cancelled, refunded, kept := buyers[0].mustBuySize(shoes, sizes[0]), buyers[1].mustBuySize(shoes, sizes[1]), buyers[2].mustBuySize(shoes, sizes[1])
		shoes.awaitSizes(1, 2)
		assert.Equal(t, "stock", merchant.setSizeStock(shoes, sizes[1], 1).Field)
		buyers[0].mustAct("cancelOrder", cancelled.ID, "")
		shoes.awaitSizes(2, 2)
		merchant.mustAct("markOrderPaid", refunded.ID, `reference: "1", amount: {amount: "9.90", currency: "CNY"}`)

		edit := must[refusals](merchant, updateVariantsMutation, vars{"id": shoes.goodsID, "variants": []vars{
			{"id": sizes[1], "name": "EU 41", "sku": nil, "stockChange": 5}, {"name": "42", "stock": 1},
		}})
		require.Empty(t, edit.UserErrors)
		assert.Equal(t, vars{"variantName": "41", "variantSku": "SHOE-41", "variant": vars{"name": "EU 41"}},
			buyers[2].fieldsOf("order", kept.ID, "variantName variantSku variant { name }"))

		merchant.mustAct("endSale", shoes.id, "")
		eventually(t, func(c *assert.CollectT) { assert.Equal(c, []int{10, 13, 1}, inGoods()) })
		merchant.mustAct("refundOrder", refunded.ID, "")
		eventually(t, func(c *assert.CollectT) { assert.Equal(c, []int{10, 14, 1}, inGoods()) })
		assert.Equal(t, vars{"stock": 25.0}, merchant.fieldsOf("goodsDetail", shoes.goodsID, "stock"))
		s.audit()

		db := s.direct()
		defer db.Close()
		_, err := db.Exec(`UPDATE orders SET variant_id = $1 WHERE id = $2`, sizes[0], kept.ID)
		require.NoError(t, err)
		assert.Contains(t, s.run(s.command("audit")).stdout, "variant "+sizes[0])
	})
}

func TestWrongVariantsAreRefusedByName(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	merchant := s.operator()
	goodsID, sizes := merchant.createShoes(2)
	_, others := merchant.createShoes(1)

	for field, change := range map[string]vars{
		"variants[1].name":  {"stock": nil, "variants": []vars{{"name": "XL"}, {"name": "ｘｌ"}}},
		"variants[0].stock": {"stock": nil, "variants": []vars{{"name": "XL", "stock": -1}}},
		"variants":          {"stock": nil, "variants": slices.Repeat([]vars{{"name": "XL"}}, 101)},
		"stock":             {"stock": 5, "variants": []vars{{"name": "XL", "stock": 4}}},
	} {
		assert.Equal(t, field, must[goodsPayload](merchant, createGoodsMutation, goodsInput(change)).refusal().Field)
	}
	for field, change := range map[string]vars{
		"variants":              nil,
		"variants[0].variantId": offering(others, 1),
		"variants[1].variantId": offering([]string{sizes[0], sizes[0]}, 1, 1),
		"stock":                 {"variants": offering(sizes, 1, 1)["variants"]},
	} {
		assert.Equal(t, field, must[salePayload](merchant, submitSaleMutation, saleInput(goodsID, 1, change)).refusal().Field)
	}
	running := s.openSale(1)
	assert.Equal(t, "INVALID_STATE", must[refusals](merchant, updateVariantsMutation, vars{"id": running.goodsID, "variants": []vars{{"name": "XL", "stock": 1}}}).refusal().Code)
}

func TestALineGivesEachTheFirstChoiceThatIsLeft(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	s.serve()
	shoes, sizes := s.openShoes([]int{1, 1, 1}, vars{"admission": "LINE"})
	shoes.startDraw()
	b := s.buyers(5)
	join := func(buyer client, choices ...string) { buyer.mustJoin(shoes, vars{"choices": choices}) }
	sizeOf := func(buyer client) any {
		return buyer.fieldsOf("order", buyer.awaitPlace(shoes, "ORDERED", 0).Order.ID, "variantName")["variantName"]
	}
	for _, choices := range [][]string{nil, {sizes[0], sizes[0]}, {shoes.id}, slices.Repeat(sizes, 2)} {
		assert.Equal(t, "choices", must[linePayload](b[0], joinLineMutation, joinInput(shoes, vars{"choices": choices})).refusal().Field)
	}

	join(b[0], sizes[0], sizes[1])
	join(b[1], sizes[0])
	join(b[2], sizes[0], sizes[1])
	join(b[3], sizes[1], sizes[0])
	join(b[4], sizes[0], sizes[2])

	assert.Equal(t, []any{"40", "41", "42"}, []any{sizeOf(b[0]), sizeOf(b[2]), sizeOf(b[4])})
	b[3].awaitPlace(shoes, "WAITING", 2)
	assert.Equal(t, vars{"choices": []any{vars{"name": "41"}, vars{"name": "40"}}}, must[vars](b[3], `query($id: ID!) { myPlace(saleId: $id) { choices { name } } }`, vars{"id": shoes.id}))
	b[0].mustAct("cancelOrder", b[0].awaitPlace(shoes, "ORDERED", 0).Order.ID, "")
	assert.Equal(t, "40", sizeOf(b[1]))
	b[3].awaitPlace(shoes, "WAITING", 1)
	s.audit()
}

func TestARehearsalWithVariantsBalances(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	in := s.serve()
	for _, more := range [][]string{{"--buyers", "60", "--stock", "50"}, {"--buyers", "900", "--stock", "700", "--line"}} {
		assert.Contains(t, s.mustRun(s.command(append([]string{"rehearse", "--url", in.url + "/graphql", "--variants", "7"}, more...)...)), "The books balance")
	}
	assert.Zero(t, s.number(`SELECT (SELECT COUNT(*) FROM places) + (SELECT COUNT(*) FROM ticket_pages)`))
}

func TestASizeKeepsTheNameThatWasApprovedUntilItsSaleEnds(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	merchant := s.user("merchant")
	goodsID, sizes := merchant.createShoes(2)
	shoes := s.openSaleOf(goodsID, 2, offering(sizes, 1, 1))
	change := func(who client, variant vars) userError {
		return who.objection(updateVariantsMutation, vars{"id": goodsID, "variants": []vars{variant}})
	}

	assert.Contains(t, change(merchant, vars{"id": sizes[0], "name": "The box alone"}).Message, "only an operator")
	assert.Zero(t, change(merchant, vars{"id": sizes[0], "sku": "NEW", "stockChange": 1}))
	assert.Zero(t, change(merchant, vars{"name": "42"}))
	assert.Zero(t, change(s.operator(), vars{"id": sizes[0], "name": "EU 40"}))
	merchant.mustAct("endSale", shoes.id, "")
	assert.Zero(t, change(merchant, vars{"id": sizes[1], "name": "EU 41"}))
}
