package apptest

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEditDoesNotCorruptALiveSale(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	other := s.serve()
	live := s.openSale(5)
	for _, buyer := range s.buyers(3) {
		buyer.mustBuy(live)
	}

	editor := s.operator().at(other)
	require.Zero(t, editor.updateGoods(live.goodsID, vars{"name": "Kettle", "price": money{"50.00", "CNY"}, "stock": 2}))
	require.Equal(t, "stock", editor.setStock(live, 2).refusal().Field)
	for _, price := range []money{{"9.89", "CNY"}, {"50.00", "USD"}} {
		refused := editor.updateGoods(live.goodsID, vars{"name": "Urn", "price": price})
		require.Equal(t, []string{"INVALID_INPUT", "price"}, []string{refused.Code, refused.Field})
	}
	require.Equal(t, "INVALID_STATE", editor.act("updateSale", live.id, `input: {stock: 2}`))

	require.Equal(t, vars{"name": "Kettle", "stock": 2.0}, editor.fieldsOf("goodsDetail", live.goodsID, "name stock"))
	require.Len(t, live.orders(), 3)
	for _, o := range live.orders() {
		require.Equal(t, "Teapot", o.GoodsName)
		require.Equal(t, money{"9.90", "CNY"}, o.UnitPrice)
	}
	live.checkBooks(2)
}

func TestAMerchantEditsGoodsAndSales(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, _ *instance) {
		merchant, operator := s.user("merchant"), s.operator()

		s.step("only the fields that are sent change", func(t *testing.T) {
			id := merchant.createGoods(vars{"sku": "T-1", "title": "Yixing clay", "detail": "Small"})
			require.Zero(t, merchant.updateGoods(id, vars{"name": " 紫砂壶 ", "detail": nil, "stock": nil}))
			require.Zero(t, merchant.updateGoods(id, vars{}))
			require.Equal(t, vars{"name": "紫砂壶", "sku": "T-1", "title": "Yixing clay", "detail": nil, "stock": nil},
				merchant.fieldsOf("goodsDetail", id, "name sku title detail stock"))
			for _, search := range []string{"紫砂", "YIXING", "ｔ-1", "t–١"} {
				require.Equal(t, []string{id}, merchant.list("myGoods", `search: "`+search+`"`), search)
			}
			require.Empty(t, merchant.list("myGoods", `search: "teapot"`))
			persian := merchant.createGoods(vars{"sku": "K–۷"})
			require.Equal(t, []string{persian}, merchant.list("myGoods", `search: "k–۷"`))
			for field, value := range (vars{"name": nil, "price": nil, "stock": -1, "imageUrl": "teapot.png"}) {
				require.Equal(t, field, merchant.updateGoods(id, vars{field: value}).Field)
			}
		})

		s.step("edits and approvals at the same time all hold", func(t *testing.T) {
			id := merchant.createGoods(vars{"stock": 100})
			var applications []saleView
			for i := range 8 {
				applications = append(applications, merchant.applyFor(id, 10, window(time.Now().Add(time.Duration(i+1)*time.Hour), time.Minute)))
			}
			for _, err := range atOnce(16, func(i int) (err error) {
				if i < 8 {
					err = operator.approveAsRead(applications[i].ID)
				} else {
					_, err = call[goodsPayload](operator, updateGoodsMutation, vars{"id": id, "input": vars{[]string{"sku", "title"}[i%2]: "new"}})
				}
				return err
			}) {
				require.NoError(t, err)
			}
			require.Equal(t, vars{"stock": 20.0, "sku": "new", "title": "new"}, merchant.fieldsOf("goodsDetail", id, "stock sku title"))
		})

		s.step("stock that could outgrow an Int is refused", func(t *testing.T) {
			const billion = 1_000_000_000
			id := merchant.createGoods(vars{"stock": nil})
			for i := range 2 {
				operator.mustAct("approveSale", merchant.applyFor(id, billion, window(time.Now().Add(time.Duration(i+1)*time.Hour), time.Minute)).ID, "")
			}
			require.Equal(t, "stock", merchant.updateGoods(id, vars{"stock": billion}).Field)
		})

		s.step("an application is edited, withdrawn and resubmitted", func(t *testing.T) {
			application := merchant.applyFor(merchant.createGoods(), 5)
			id := application.ID
			edit := vars{"id": id, "input": vars{"stock": 7, "price": money{"8", "CNY"}, "perBuyerLimit": nil}}
			edited := must[salePayload](merchant, updateSaleMutation, edit).Sale
			require.Equal(t, 7, edited.Remaining)
			require.Equal(t, application.EndsAt, edited.EndsAt)
			require.Equal(t, edited.Version, must[salePayload](merchant, updateSaleMutation, edit).Sale.Version)
			for field, value := range (vars{"stock": nil, "price": money{"100", "CNY"}, "endsAt": application.StartsAt, "perBuyerLimit": 0}) {
				require.Equal(t, field, merchant.objection(updateSaleMutation, vars{"id": id, "input": vars{field: value}}).Field)
			}
			require.Equal(t, "version", operator.objection(approveVersionMutation, vars{"id": id, "version": application.Version}).Field)

			merchant.mustAct("withdrawSale", id, "")
			merchant.mustAct("withdrawSale", id, "")
			require.Equal(t, "INVALID_STATE", operator.act("approveSale", id, ""))
			require.NotContains(t, operator.list("reviewQueue", ""), id)
			merchant.mustAct("resubmitSale", id, "")
			operator.mustAct("rejectSale", id, `reason: "Too few"`)
			merchant.mustAct("resubmitSale", id, "")
			reviewed := operator.fieldsOf("sale", id, "reviewNote perBuyerLimit version")
			require.Nil(t, reviewed["reviewNote"])
			require.Nil(t, reviewed["perBuyerLimit"])
			require.Zero(t, operator.objection(approveVersionMutation, vars{"id": id, "version": reviewed["version"]}))
			require.Equal(t, "INVALID_STATE", merchant.act("withdrawSale", id, ""))
			require.Equal(t, "INVALID_STATE", merchant.act("resubmitSale", id, ""))
			merchant.mustAct("pauseSale", id, "")
			merchant.mustAct("resumeSale", id, "")
			merchant.mustAct("setSaleStock", id, "stock: 9")

			m, o := struct{ ID string }{merchant.me().ID}, struct{ ID string }{operator.me().ID}
			require.Equal(t, []saleEvent{
				{"SUBMITTED", "", m},
				{"EDITED", "price from CNY 9.90 to CNY 8.00; stock from 5 to 7; perBuyerLimit from 1 to none", m},
				{"WITHDRAWN", "", m}, {"RESUBMITTED", "", m}, {"REJECTED", "Too few", o}, {"RESUBMITTED", "", m},
				{"APPROVED", "", o}, {"PAUSED", "", m}, {"RESUMED", "", m}, {"STOCK_CHANGED", "stock from 7 to 9", m},
			}, merchant.saleHistory(id))

			for range 100 {
				merchant.mustAct("pauseSale", id, "")
				merchant.mustAct("resumeSale", id, "")
			}
			history := merchant.saleHistory(id)
			require.Len(t, history, 200)
			require.Equal(t, "PAUSED", history[0].Kind)
		})

		s.step("an application that no longer suits its goods is not approved", func(t *testing.T) {
			for _, price := range []money{{"5", "CNY"}, {"99", "USD"}} {
				goodsID := merchant.createGoods()
				id := merchant.applyFor(goodsID, 1).ID
				require.Zero(t, merchant.updateGoods(goodsID, vars{"price": price}))
				require.Equal(t, "INVALID_STATE", operator.act("approveSale", id, ""))
				require.Zero(t, merchant.objection(updateSaleMutation, vars{"id": id, "input": vars{"price": price}}))
				require.NoError(t, operator.approveAsRead(id))
			}
		})

		s.step("sales move and end, and the goods show the one that ended last", func(t *testing.T) {
			goodsID, now := merchant.createGoods(vars{"stock": 10}), time.Now()
			schedule := func(in time.Duration) sale {
				id := merchant.applyFor(goodsID, 3, window(now.Add(in), time.Hour)).ID
				operator.mustAct("approveSale", id, "")
				return sale{s, id, goodsID}
			}
			first, second := schedule(2*time.Hour), schedule(4*time.Hour)
			require.Equal(t, "INVALID_STATE", merchant.reschedule(first, now.Add(210*time.Minute)).Code)
			require.Equal(t, "endsAt", merchant.reschedule(first, now.Add(-2*time.Hour)).Field)
			require.Zero(t, merchant.reschedule(first, now.Add(5*time.Hour)), "a window may begin where another ends")

			merchant.mustAct("endSale", first.id, "")
			require.Zero(t, merchant.reschedule(second, now.Add(-time.Minute)), "a sale that was called off takes up no time")
			buyer := s.buyer()
			won, path := buyer.mustBuy(second), buyer.mustPath(second)
			require.Equal(t, "INVALID_STATE", merchant.reschedule(second, now.Add(time.Hour)).Code)
			merchant.mustAct("endSale", second.id, "")
			merchant.mustAct("endSale", second.id, "")
			require.Equal(t, "ENDED", buyer.spend(second, path, 1).code)

			eventually(t, func(c *assert.CollectT) {
				assert.Equal(c, vars{"stock": 9.0, "sale": vars{"id": second.id}}, merchant.fieldsOf("goodsDetail", goodsID, "stock sale { id }"))
			})
			merchant.takeMoneyFor(won)
			var kinds []string
			for _, event := range merchant.saleHistory(second.id) {
				kinds = append(kinds, event.Kind)
			}
			require.Equal(t, []string{"SUBMITTED", "APPROVED", "RESCHEDULED", "ENDED_EARLY", "SETTLED"}, kinds)
			require.Zero(t, merchant.updateGoods(goodsID, vars{"price": money{"1", "USD"}}), "ended sales bind no price")
			s.audit()
		})
	})
}

func TestTheGateLivesAsLongAsAMovedSale(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	moved := s.openSale(2, window(time.Now().Add(5*time.Minute), time.Minute))
	rdb := redis.NewClient(&redis.Options{Addr: s.redis.Addr()})
	defer rdb.Close()
	key := rdb.Keys(t.Context(), "*:gate:*"+moved.id+"*").Val()[0]
	before := rdb.TTL(t.Context(), key).Val()

	require.Zero(t, s.operator().reschedule(moved, time.Now().Add(24*time.Hour)))
	require.Zero(t, s.operator().reschedule(moved, time.Now()))
	eventually(t, func(c *assert.CollectT) {
		assert.InDelta(c, (before + 54*time.Minute).Minutes(), rdb.TTL(t.Context(), key).Val().Minutes(), 2)
	})
	moved.checkBooks(2)
}
