package apptest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMerchantSeesTheirOwnShopAndNoOther(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		merchant, rival, operator := s.user("merchant"), s.user("merchant"), s.operator()
		merchantID := `merchantId: "` + merchant.me().ID + `"`
		ours := s.openSaleOf(merchant.createGoods(), 100, vars{"perBuyerLimit": nil})
		theirs := s.openSaleOf(rival.createGoods(), 5)
		draft := merchant.createGoods()
		later := merchant.applyFor(draft, 1, window(time.Now().Add(2*time.Hour), time.Hour)).ID
		sooner := merchant.applyFor(draft, 1, window(time.Now().Add(time.Hour), time.Hour)).ID

		buyer := s.buyer()
		buy := func(units int) order {
			bought := buyer.buyUnits(ours, units)
			require.Equal(s.t, "ORDERED", bought.code)
			return *bought.purchase.Order
		}
		paid, shipped, cancelled, refunded, unpaid := buy(1), buy(2), buy(4), buy(8), buy(16)
		for _, o := range []order{paid, shipped, refunded} {
			merchant.takeMoneyFor(o)
		}
		buyer.addressOrder(shipped, "Recipient", "1 Tea Street")
		merchant.mustAct("shipOrder", shipped.ID, `carrier: "Post" trackingNumber: "1"`)
		merchant.mustAct("refundOrder", refunded.ID, "")
		buyer.mustAct("cancelOrder", cancelled.ID, "")
		theirOrder := buyer.mustBuy(theirs)

		s.step("lists are paged and filtered", func(t *testing.T) {
			require.Equal(t, []string{draft, ours.goodsID}, merchant.list("myGoods", ""))
			require.Equal(t, []string{sooner, later, ours.id}, merchant.list("mySales", ""))
			require.Equal(t, []string{sooner, later}, merchant.list("mySales", "review: [PENDING]"))
			require.Equal(t, []string{ours.id}, merchant.list("mySales", "status: [OPEN, UPCOMING]"))
			require.Equal(t, []string{ours.id}, merchant.list("mySales", `goodsId: "`+ours.goodsID+`"`))
			require.Equal(t, []string{unpaid.ID, refunded.ID, cancelled.ID, shipped.ID, paid.ID}, merchant.list("merchantOrders", ""))
			require.Equal(t, []string{paid.ID}, merchant.list("merchantOrders", "status: [PAID, SHIPPED] hasAddress: false"))
			require.Equal(t, []string{shipped.ID}, merchant.list("merchantOrders", `hasAddress: true buyerId: "`+paid.Buyer.ID+`"`))
			require.Empty(t, merchant.list("merchantOrders", `buyerId: "`+nobodysID+`"`))
			require.Equal(t, []string{sooner, later}, operator.list("reviewQueue", merchantID))
			require.Len(t, operator.list("merchantOrders", ""), 6)
			require.Len(t, operator.list("myGoods", merchantID), 2)
		})

		s.step("totals count units by what became of them", func(t *testing.T) {
			const fields = `totals { paid toShip unpaid expired cancelled refunded free returned revenue { amount currency } }`
			require.Equal(t, vars{
				"paid": 3.0, "toShip": 1.0, "unpaid": 16.0, "expired": 0.0, "cancelled": 4.0, "refunded": 8.0, "free": 81.0, "returned": 0.0,
				"revenue": vars{"amount": "29.70", "currency": "CNY"},
			}, merchant.fieldsOf("sale", ours.id, fields)["totals"])
			require.Equal(t, vars{"amount": "0.00"}, merchant.fieldsOf("sale", later, "totals { revenue { amount } }")["totals"].(vars)["revenue"])
		})

		s.step("a rival sees and changes nothing", func(t *testing.T) {
			require.Equal(t, []string{theirs.goodsID}, rival.list("myGoods", ""))
			require.Equal(t, []string{theirs.id}, rival.list("mySales", ""))
			require.Equal(t, []string{theirOrder.ID}, rival.list("merchantOrders", ""))
			require.Empty(t, rival.list("merchantOrders", `saleId: "`+ours.id+`"`))
			require.Empty(t, rival.list("mySales", `goodsId: "`+draft+`"`))
			for who, code := range map[client]string{rival: "FORBIDDEN", buyer: "FORBIDDEN", in.anonymous(): "UNAUTHENTICATED"} {
				for _, list := range []string{"myGoods", "mySales", "merchantOrders", "reviewQueue"} {
					require.Equal(t, code, who.objection(`{ `+list+`(`+merchantID+`) { nodes { id } } }`, nil).Code, list)
				}
				for _, field := range []string{"totals { paid }", "history { kind }", "merchant { id }"} {
					require.Equal(t, code, who.objection(`{ sale(id: "`+ours.id+`") { `+field+` } }`, nil).Code, field)
				}
			}
			for who, code := range map[client]string{rival: "NOT_FOUND", buyer: "FORBIDDEN", in.anonymous(): "UNAUTHENTICATED"} {
				require.Equal(t, code, who.updateGoods(ours.goodsID, vars{"name": "Mine"}).Code)
				require.Equal(t, code, who.act("updateSale", later, "input: {stock: 2}"))
				require.Equal(t, code, who.reschedule(ours, time.Now()).Code)
				for _, verb := range []string{"withdrawSale", "resubmitSale", "endSale"} {
					require.Equal(t, code, who.act(verb, later, ""), verb)
				}
			}
		})

		s.step("expired units are counted and are free again", func(t *testing.T) {
			brief := s.openSaleOf(merchant.createGoods(), 2, vars{"payWithinSeconds": 1})
			within(t, time.Until(buyer.mustBuy(brief).PayBy)+2*time.Second, func(c *assert.CollectT) {
				assert.Equal(c, vars{"expired": 1.0, "free": 2.0}, merchant.fieldsOf("sale", brief.id, "totals { expired free }")["totals"])
			})
		})
	})
}

func TestRevenueIsExactBeyond64BitsAndRehearsalsAreNotListed(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	operator, dearest := s.operator(), money{"9999999999.99", "CNY"}
	huge := s.openSaleOf(operator.createGoods(vars{"price": dearest, "stock": nil}), 1_000_000_000, vars{"price": dearest})
	s.buyer().mustBuy(huge)
	s.exec(`UPDATE orders SET status = 'PAID', quantity = 999999999`)
	require.Equal(t, vars{"revenue": vars{"amount": "9999999989990000000.01"}},
		operator.fieldsOf("sale", huge.id, "totals { revenue { amount } }")["totals"])

	operator.applyFor(huge.goodsID, 1)
	lists := []string{"myGoods", "mySales", "merchantOrders", "reviewQueue"}
	for _, list := range lists {
		require.NotEmpty(t, operator.list(list, ""), list)
	}
	s.exec(`UPDATE goods SET rehearsal = id; UPDATE sales SET rehearsal = id`)
	for _, list := range lists {
		require.Empty(t, operator.list(list, ""), list)
	}
}

func TestAListOfSalesCountsTotalsAndReadsHistoriesInBatches(t *testing.T) {
	t.Parallel()
	const sales = 60
	s := newShop(t)
	_, proxy := s.serveThroughProxy()
	goodsID := s.operator().createGoods()
	for range sales {
		s.operator().applyFor(goodsID, 1)
	}
	for _, statement := range []string{`GROUP BY sale_id, status`, `FROM disputes d`, `FROM "sale_events"`} {
		queries, _ := requestsDuring(proxy, statement, func() {
			listed := must[listPage](s.operator(), `{ mySales(first: 100) { nodes { id totals { paid } history { kind } } } }`, nil)
			require.Len(t, listed.Nodes, sales)
		})
		require.Positive(t, queries, statement)
		require.Less(t, queries, sales/4, statement)
	}
}
