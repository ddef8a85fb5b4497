package apptest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv/migrated"
)

func TestAnOrderCostsWhatItsVariantDoes(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		in, operator := s.serve(), s.operator()
		goodsID, sizes := operator.createShoes(3)
		require.Zero(t, operator.editVariants(goodsID, vars{"id": sizes[1], "price": cny("299.00")}))
		shoes := s.openSaleOf(goodsID, 5, priced(offering(sizes, 2, 2, 1), "", "199.00", "0"))
		require.Zero(t, operator.setSizeStock(shoes, sizes[1], 3))

		assert.JSONEq(t, `{"lowestPrice": {"amount": "0.00"}, "highestPrice": {"amount": "199.00"}, "goods": {"currentPrice": {"amount": "0.00"}}, "variants": [
			{"price": {"amount": "9.90"}, "variant": {"price": {"amount": "99.00"}}},
			{"price": {"amount": "199.00"}, "variant": {"price": {"amount": "299.00"}}},
			{"price": {"amount": "0.00"}, "variant": {"price": {"amount": "99.00"}}}]}`, in.anonymous().jsonOf("sale", shoes.id,
			`lowestPrice { amount } highestPrice { amount } goods { currentPrice { amount } } variants { price { amount } variant { price { amount } } }`))

		buyers := s.buyers(3)
		paths := takePaths(shoes, buyers)
		outcomes := atOnce(3, func(i int) outcome { return buyers[i].spendOn(shoes, paths[i], vars{"variantId": sizes[i]}) })
		for i, amount := range []string{"9.90", "199.00", "0.00"} {
			require.Equal(t, "ORDERED", outcomes[i].code)
			assert.Equal(t, vars{"total": vars{"amount": amount}}, operator.fieldsOf("order", outcomes[i].purchase.Order.ID, "total { amount }"))
		}
		dear := *outcomes[1].purchase.Order
		assert.NotEmpty(t, operator.act("markOrderPaid", dear.ID, `reference: "short" amount: {amount: "9.90", currency: "CNY"}`))
		operator.takeMoneyFor(*outcomes[0].purchase.Order)
		operator.takeMoneyFor(dear)
		require.Zero(t, operator.refundPart(dear, "100.00", "box"))

		assert.JSONEq(t, `{"totals": {"revenue": {"amount": "108.90"}}}`, operator.jsonOf("sale", shoes.id, "totals { revenue { amount } }"))
		_, orders, err := operator.export(shoes.id, "")
		require.NoError(t, err)
		assert.Regexp(t, dear.ID+`.*199\.00"?,"?199\.00`, orders)
		_, payments, err := operator.download("/money.csv")
		require.NoError(t, err)
		assert.Contains(t, payments, "199.00")
		s.audit()
	})
}

func TestALineChargesForTheChoiceThatItGives(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	operator := s.operator()
	goodsID, sizes := operator.createShoes(2)
	lined := sale{shop: s, goodsID: goodsID}
	lined.id = operator.applyFor(goodsID, 0, priced(offering(sizes, 1, 1), "", "19.90"), vars{"admission": "LINE"}, window(time.Now().Add(time.Hour), time.Hour)).ID
	operator.mustAct("approveSale", lined.id, "")
	for _, buyer := range s.buyers(2) {
		require.Zero(t, buyer.objection(joinLineMutation, changed(vars{"saleId": lined.id}, []vars{{"choices": sizes}})))
	}

	lined.start()

	lined.awaitRemaining(0)
	totals := map[any]string{}
	for _, o := range lined.orders() {
		totals[operator.fieldsOf("order", o.ID, "variantName")["variantName"]] = o.Total.Amount
	}
	assert.Equal(t, map[any]string{"40": "9.90", "41": "19.90"}, totals)
	s.audit()
}

func TestStripeIsAskedForTheVariantsPrice(t *testing.T) {
	t.Parallel()
	s := stripeShop{newShopOn(t, migrated.SQLitePath(t)), stripetest.New(t)}
	s.stripe.SetManagedPayments(false)
	s.serve()
	operator := s.operator()
	goodsID, sizes := operator.createShoes(2)
	tooCheap := operator.applyFor(goodsID, 0, priced(offering(sizes, 1, 1), "", "0.01"))
	assert.Equal(t, "AMOUNT_NOT_TAKEN", operator.objection(approveSaleMutation, vars{"id": tooCheap.ID}).Reason)
	require.Zero(t, operator.objection(updateSaleMutation, vars{"id": tooCheap.ID, "input": priced(offering(sizes, 1, 1), "", "19.90")}))
	require.NoError(t, operator.approveAsRead(tooCheap.ID))

	buyer := s.buyer()
	o := buyer.mustBuySize(sale{shop: s.shop, id: tooCheap.ID}, sizes[1])
	started := must[struct{ Payment struct{ Amount money } }](buyer, `mutation($id: ID!) { startPayment(orderId: $id) { payment { amount { amount currency } } } }`, vars{"id": o.ID})
	assert.Equal(t, cny("19.90"), started.Payment.Amount)
}

func TestAVariantsPriceIsReviewedLikeTheSales(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	operator := s.operator()
	goodsID, sizes := operator.createShoes(2)
	cause := func(refusal userError) string { return refusal.Field + " " + refusal.Reason }
	submit := func(amount string) userError {
		return operator.objection(submitSaleMutation, saleInput(goodsID, 0, priced(offering(sizes, 1, 1), "", amount), vars{"idempotencyKey": "k"}))
	}
	reprice := func(price any) userError { return operator.editVariants(goodsID, vars{"id": sizes[1], "price": price}) }

	assert.Equal(t, "variants[1].price ABOVE_REGULAR_PRICE", cause(submit("99.01")))
	assert.Equal(t, "variants[0].price OTHER_CURRENCY", cause(reprice(money{"5.00", "USD"})))
	require.Zero(t, reprice(cny("299.00")))
	assert.Equal(t, "price VARIANT_PRICES_NEEDED", cause(operator.updateGoods(goodsID, vars{"price": money{"99.00", "USD"}})))

	read := operator.applyFor(goodsID, 0, priced(offering(sizes, 1, 1), "", "150.00"))
	require.Zero(t, operator.setSizeStock(sale{id: read.ID}, sizes[1], 2))
	require.Zero(t, operator.objection(updateSaleMutation, vars{"id": read.ID, "input": priced(offering(sizes, 1, 2), "", "199.00")}))
	history := operator.saleHistory(read.ID)
	assert.Regexp(t, `^price of 41 from .*150\.00.* to .*199\.00`, history[len(history)-1].Note)
	require.Zero(t, reprice(nil))
	assert.Equal(t, "ABOVE_REGULAR_PRICE", operator.objection(approveSaleMutation, vars{"id": read.ID}).Reason)
	read, err := operator.view(sale{id: read.ID})
	require.NoError(t, err)
	require.Zero(t, reprice(cny("250.00")))
	assert.Equal(t, "SALE_CHANGED", operator.objection(approveVersionMutation, vars{"id": read.ID, "version": read.Version}).Reason)
	require.NoError(t, operator.approveAsRead(read.ID))
	assert.Equal(t, "variants BELOW_SALE_PRICE", cause(reprice(cny("198.99"))))
}
