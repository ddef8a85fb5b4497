package apptest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestCreatingIsSafeToRepeatOnTwoInstancesAtOnce(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		instances := []*instance{s.serve(), s.serve()}
		merchant, key := s.user("merchant"), vars{"idempotencyKey": "import-1"}
		shoes := goodsInput(key, vars{"stock": nil, "variants": []vars{{"name": "40"}}})
		ids := atOnce(8, func(i int) string {
			made, _ := call[goodsPayload](merchant.at(instances[i%2]), createGoodsMutation, shoes)
			return cmp.Or(made.Goods, &goodsView{}).ID
		})
		require.Len(t, slices.Compact(ids), 1)
		require.NotEmpty(t, ids[0])
		assert.Equal(t, "idempotencyKey", must[goodsPayload](merchant, createGoodsMutation, goodsInput(key)).refusal().Field)
		assert.NotEqual(t, ids[0], s.user("merchant").createGoods(key), "another merchant's key")

		terms := saleInput(merchant.createGoods(), 1, key, vars{"endsAt": time.Now().Add(3 * time.Second)})
		ids = atOnce(8, func(i int) string {
			made, _ := call[salePayload](merchant.at(instances[i%2]), submitSaleMutation, terms)
			return cmp.Or(made.Sale, &saleView{}).ID
		})
		require.Len(t, slices.Compact(ids), 1)
		time.Sleep(time.Until(terms["input"].(vars)["endsAt"].(time.Time)))
		assert.Equal(t, ids[0], must[salePayload](merchant, submitSaleMutation, terms).Sale.ID, "when the terms would no longer pass")
		assert.Equal(t, 1, s.number(`SELECT COUNT(*) FROM sales`))
	})
}

func (c client) markPaidLate(o order, reference string) userError {
	c.in.t.Helper()
	return must[refusals](c, `mutation($id: ID!, $reference: String!, $amount: MoneyInput!) {
		markOrderPaid(id: $id, reference: $reference, amount: $amount, revive: true) { `+userErrorFields+` } }`,
		vars{"id": o.ID, "reference": reference, "amount": money{"9.90", "CNY"}}).refusal()
}

func (s *shop) expire(o order) {
	s.t.Helper()
	s.exec(`UPDATE orders SET pay_by = now() WHERE id = $1`, o.ID)
	s.operator().awaitStates(o, "EXPIRED")
}

// listed returns the ids of all of a shop's orders that some arguments let through, read two at a time.
func (c client) listed(arguments string) (ids []string) {
	c.in.t.Helper()
	type page struct {
		Nodes    []struct{ ID string }
		PageInfo struct {
			HasNextPage bool
			EndCursor   string
		}
	}
	for p, more := (page{}), true; more; more = p.PageInfo.HasNextPage {
		p = must[page](c, `query($after: String) { merchantOrders(first: 2, after: $after `+arguments+`) { nodes { id } pageInfo { hasNextPage endCursor } } }`,
			vars{"after": p.PageInfo.EndCursor})
		for _, node := range p.Nodes {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

func TestLateMoneyRevivesAnOrderOrLeavesATrace(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	merchant, open, b := s.operator(), s.openSale(2), s.buyers(3)
	first, second := b[0].mustBuy(open), b[1].mustBuy(open)
	s.expire(first)
	s.expire(second)

	for range 2 {
		assert.Equal(t, "ORDER_RELEASED", merchant.markPaid(first, "basket 7", first.Total).Code)
	}
	assert.Equal(t, []string{"CREATED", "EXPIRED", "PAYMENT_NOT_TAKEN"}, merchant.record(first).kinds())
	open.awaitRemaining(2)
	again := b[1].mustBuy(open)
	assert.Contains(t, merchant.markPaidLate(second, "basket 7").Message, "more than the limit")

	for range 2 {
		require.Zero(t, merchant.markPaidLate(first, "basket 7"))
	}
	assert.Equal(t, "PAID", merchant.record(first).states()[0])
	assert.Equal(t, []string{second.ID, first.ID}, merchant.listed(`reference: "basket 7"`))
	assert.Contains(t, merchant.markPaidLate(second, "basket 8").Message, "not free")
	b[1].mustAct("cancelOrder", again.ID, "")
	assert.Equal(t, "ORDER_RELEASED", merchant.markPaidLate(again, "basket 9").Code, "a cancelled order")
	assert.Equal(t, "LIMIT_REACHED", b[0].buy(open).code)
	open.checkBooks(1)

	drawn := s.openLine(3, vars{"perBuyerLimit": 3})
	drawn.startDraw()
	b[0].mustJoin(drawn)
	lapsed := *b[0].awaitPlace(drawn, "ORDERED", 0).Order
	b[1].mustJoin(drawn)
	drawn.awaitRemaining(1)
	b[2].mustJoin(drawn, vars{"quantity": 3})
	s.expire(lapsed)
	assert.Contains(t, merchant.markPaidLate(lapsed, "basket 10").Message, "waiting for them")
}

func TestAKeyReachesOnlyItsScopesByAnyRoute(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	merchant, buyer := s.user("merchant"), s.buyer()
	open := s.saleBy(merchant, 1)
	o, hidden := buyer.mustBuy(open), merchant.applyFor(merchant.createGoods(), 1)
	keys := map[string]client{}
	for _, scope := range []string{"CATALOG", "ORDERS", "PAYMENTS", "ENTRANTS"} {
		keys[scope] = in.as(must[struct{ Secret string }](merchant, `mutation { createApiKey(input: {name: "`+scope+` key", scopes: `+scope+`}) { secret } }`, nil).Secret)
	}
	pay := `mutation { markOrderPaid(id: "` + o.ID + `", reference: "1", amount: {amount: "9.90", currency: "CNY"}) { order { %s } } }`
	_, err := call[vars](keys["PAYMENTS"], fmt.Sprintf(pay, "... on Order { address { phone } }"), nil)
	require.ErrorContains(t, err, "scope ORDERS")
	require.Equal(t, []string{"UNPAID"}, merchant.record(o).states(), "a refused mutation did act")

	for operation, needed := range map[string]string{
		fmt.Sprintf(pay, "status"):                                                "PAYMENTS",
		`{ myGoods { nodes { id } } }`:                                            "CATALOG",
		`{ sale(id: "` + hidden.ID + `") { id } }`:                                "CATALOG",
		`{ sale(id: "` + open.id + `") { funnel { paths } } }`:                    "CATALOG",
		`mutation { pauseSale(id: "` + open.id + `") { sale { id } } }`:           "CATALOG",
		`{ sales { nodes { orders { nodes { address { phone } } } } } }`:          "ORDERS",
		`{ orderEvents { nodes { id } } }`:                                        "ORDERS",
		`{ sale(id: "` + open.id + `") { entrants { nodes { buyer { id } } } } }`: "ENTRANTS",
	} {
		for scope, key := range keys {
			if _, err := call[vars](key, strings.Replace(operation, "{ sales {", "{ sales(status: [SOLD_OUT, PAUSED]) {", 1), nil); scope == needed {
				assert.NoError(t, err, operation)
			} else {
				assert.ErrorContains(t, err, "FORBIDDEN: ", "%s by %s", operation, scope)
				assert.ErrorContains(t, err, "scope "+needed, "%s by %s", operation, scope)
			}
		}
	}
	for scope, want := range map[string]int{"ORDERS": http.StatusOK, "PAYMENTS": http.StatusForbidden} {
		status, _, _ := keys[scope].export(open.id, "")
		assert.Equal(t, want, status)
	}
	assert.Contains(t, fmt.Sprint(merchant.fieldsOf("order", o.ID, "history { apiKey { name } }")), "PAYMENTS key")
	assert.Contains(t, fmt.Sprint(merchant.fieldsOf("sale", open.id, "history { apiKey { name } }")), "CATALOG key")
	assert.NotContains(t, fmt.Sprint(buyer.fieldsOf("order", o.ID, "history { apiKey { name } }")), "key]")
}

func TestASaleThatSoldOutAtAnUnknownTimeIsNotGivenOne(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	open := s.openSale(1)
	s.buyer().mustBuy(open)
	s.exec(`UPDATE sales SET sold_out_at = NULL`)
	s.operator().mustAct("pauseSale", open.id, "")
	assert.Equal(t, vars{"soldOutAt": nil, "paused": true}, s.operator().fieldsOf("sale", open.id, "soldOutAt paused"))
}

func TestFiguresExplainASaleAfterItsEnd(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	leaving := s.serve()
	open, b := s.openSale(2), s.buyers(8)
	b[0].mustBuy(open)
	require.Equal(t, "LIMIT_REACHED", b[0].buy(open).code)
	assert.Nil(t, s.operator().fieldsOf("sale", open.id, "soldOutAt")["soldOutAt"])
	last := b[1].mustBuy(open)
	open.awaitRemaining(0)
	for _, late := range b[2:] {
		require.Equal(t, "SOLD_OUT", late.buy(open).code)
	}
	leaving.stop()
	s.operator().mustAct("cancelOrder", last.ID, "")
	s.operator().mustAct("endSale", open.id, "")
	open.awaitRemaining(0)

	assert.NotNil(t, s.operator().fieldsOf("sale", open.id, "soldOutAt")["soldOutAt"])
	within(t, 5*time.Second, func(c *assert.CollectT) {
		assert.Equal(c, vars{"sold": 1.0, "funnel": vars{"paths": 3.0, "purchases": 2.0, "joins": 0.0, "refusals": []any{
			vars{"code": "SOLD_OUT", "count": 6.0}, vars{"code": "LIMIT_REACHED", "count": 1.0},
		}}}, s.operator().fieldsOf("sale", open.id, "sold funnel { paths purchases joins refusals { code count } }"))
	})
}

func TestADayOfSalesIsListedBySlotAndARunningOneCanBeLonger(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	ten := time.Now().Add(time.Hour).Truncate(time.Second)
	running, atTen := s.openSale(1), s.openSale(1, window(ten, time.Hour))
	s.openSale(1, window(ten.Add(time.Hour), time.Hour))
	list := func(variables vars) string {
		return fmt.Sprint(must[vars](in.anonymous(), `query($from: Time, $before: Time, $goods: ID) {
			sales(startsFrom: $from, startsBefore: $before, goodsId: $goods) { nodes { id } } }`, variables)["nodes"])
	}
	assert.Equal(t, "[map[id:"+atTen.id+"]]", list(vars{"from": ten, "before": ten.Add(time.Hour)}))
	assert.Equal(t, "[map[id:"+running.id+"]]", list(vars{"goods": running.goodsID}))

	shown, err := in.anonymous().view(running)
	require.NoError(t, err)
	assert.Equal(t, "startsAt", s.operator().reschedule(running, time.Now()).Field)
	s.operator().mustAct("rescheduleSale", running.id, fmt.Sprintf("startsAt: %q, endsAt: %q", shown.StartsAt.Format(time.RFC3339Nano), ten.Add(time.Hour).Format(time.RFC3339)))
	running.await(func(c *assert.CollectT, shown saleView) {
		assert.WithinDuration(c, ten.Add(time.Hour), shown.EndsAt, 0)
	})

	s.operator().mustAct("updateGoods", running.goodsID, "input: {stockChange: -9}")
	assert.Equal(t, vars{"stock": float64(goodsStock - 10)}, s.operator().fieldsOf("goodsDetail", running.goodsID, "stock"))
	assert.Equal(t, "INVALID_INPUT", s.operator().act("updateGoods", running.goodsID, "input: {stockChange: -999999}"))
}

func TestAShopsOrdersComeInOrderAcrossSalesAndStatuses(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve("SECKILL_BUYER_RATE=0")
		merchant := s.user("merchant")
		sales, b := []sale{s.saleBy(merchant, 9), s.saleBy(merchant, 9), s.openSale(9)}, s.buyers(9)
		var all, ready []string
		for i, buyer := range b {
			buyer.mustBuy(sales[2])
			o := buyer.mustBuy(sales[i%2])
			if all = append(all, o.ID); i%3 > 0 {
				require.Zero(t, merchant.markPaid(o, "basket", o.Total))
			}
			if i%3 == 2 {
				require.Zero(t, buyer.setAddress(o))
				ready = append(ready, o.ID)
			}
		}

		assert.Equal(t, all, merchant.listed("oldestFirst: true"))
		assert.Equal(t, ready, merchant.listed("oldestFirst: true, status: PAID, hasAddress: true"))
		assert.Len(t, merchant.listed("refund: NONE"), 6)
		assert.Empty(t, merchant.listed(`saleId: "`+sales[2].id+`"`))
		assert.Equal(t, all[4:5], merchant.listed(`number: " #`+strings.ToUpper(all[4][28:])+`"`))
		assert.Equal(t, len(ready), must[int](merchant, `{ ordersToShip }`, nil))
		slices.Reverse(all)
		assert.Equal(t, all, merchant.listed(""))
	})
}
