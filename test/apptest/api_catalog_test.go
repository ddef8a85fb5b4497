package apptest

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	rejectSaleMutation = `mutation($id: ID!, $reason: String! = "Too dear") { rejectSale(id: $id, reason: $reason) { ` + salePayloadFields + ` } }`
	pauseSaleMutation  = `mutation($id: ID!) { pauseSale(id: $id) { ` + salePayloadFields + ` } }`
	resumeSaleMutation = `mutation($id: ID!) { resumeSale(id: $id) { ` + salePayloadFields + ` } }`
)

type goodsPage struct {
	Stock        *int
	CurrentPrice money
	Sale         *struct {
		ID, Status    string
		RemainSeconds int
	}
}

func (c client) goodsPage(id string) *goodsPage {
	c.in.t.Helper()
	const query = `query($id: ID!) { goodsDetail(id: $id) { stock currentPrice { amount currency } sale { id status remainSeconds } } }`
	return must[*goodsPage](c, query, vars{"id": id})
}

// submit returns the variables that name the new sale.
func (c client) submit(goodsID string, stock int, changes ...vars) vars {
	c.in.t.Helper()
	payload := must[salePayload](c, submitSaleMutation, saleInput(goodsID, stock, changes...))
	require.Empty(c.in.t, payload.UserErrors)
	return vars{"id": payload.Sale.ID}
}

// schedule is openSaleOf for a sale that may start too late to have a gate yet.
func (s *shop) schedule(goodsID string, start time.Time) sale {
	s.t.Helper()
	approved := must[salePayload](s.operator(), approveSaleMutation, s.operator().submit(goodsID, 1, window(start, time.Hour)))
	require.Empty(s.t, approved.UserErrors)
	return sale{s, approved.Sale.ID, goodsID}
}

func window(from time.Time, length time.Duration) vars {
	return vars{"startsAt": from, "endsAt": from.Add(length)}
}

func TestReviewAndStock(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		nobody, buyer, merchant, rival, operator := in.anonymous(), s.buyer(), s.user("merchant"), s.user("merchant"), s.operator()

		s.step("a sale is its merchant's secret until it is approved", func(t *testing.T) {
			goods := merchant.createGoods()
			id := merchant.submit(goods, 5)
			for _, outsider := range []client{nobody, in.as("stale"), buyer, rival} {
				assert.Nil(t, must[*saleView](outsider, saleQuery, id))
				assert.Nil(t, outsider.goodsPage(goods))
			}
			for _, insider := range []client{merchant, operator} {
				assert.Equal(t, "UPCOMING", must[saleView](insider, saleQuery, id).Status)
				assert.Nil(t, insider.goodsPage(goods).Sale)
			}
			assert.Empty(t, append(nobody.list("goods", ""), nobody.list("sales", "")...))
			assert.Equal(t, "NOT_FOUND", buyer.objection(requestPathMutation, id).Code)
			_, err := decode[saleView](nobody.connect().subscribe(saleStatusSubscription, id).event())
			assert.Equal(t, "NOT_FOUND", errorCode(err))

			require.Zero(t, operator.objection(approveSaleMutation, id))
			assert.Equal(t, "OPEN", must[saleView](nobody, saleQuery, id).Status)
			assert.Equal(t, []string{goods}, nobody.list("goods", ""))
		})

		s.step("each role is kept to its own work", func(t *testing.T) {
			goods := merchant.createGoods()
			id := merchant.submit(goods, 5)
			assert.Equal(t, "UNAUTHENTICATED", nobody.objection(createGoodsMutation, goodsInput()).Code)
			assert.Equal(t, "FORBIDDEN", buyer.objection(createGoodsMutation, goodsInput()).Code)
			assert.Equal(t, "FORBIDDEN", buyer.objection(pauseSaleMutation, id).Code)
			assert.Equal(t, "FORBIDDEN", merchant.objection(approveSaleMutation, id).Code)
			assert.Equal(t, "FORBIDDEN", merchant.objection(rejectSaleMutation, id).Code)
			assert.Equal(t, "NOT_FOUND", rival.objection(submitSaleMutation, saleInput(goods, 1)).Code)
			assert.Equal(t, "NOT_FOUND", rival.objection(pauseSaleMutation, id).Code)
			assert.Equal(t, "NOT_FOUND", rival.objection(setSaleStockMutation, vars{"id": id["id"], "stock": 1}).Code)
			assert.Equal(t, "NOT_FOUND", operator.objection(approveSaleMutation, vars{"id": nobodysID}).Code)
		})

		s.step("a rejection is final and tells the merchant why", func(t *testing.T) {
			id := merchant.submit(merchant.createGoods(), 5)
			require.Zero(t, operator.objection(rejectSaleMutation, id))
			assert.Equal(t, vars{"review": "REJECTED", "reviewNote": "Too dear"},
				must[vars](merchant, `query($id: ID!) { sale(id: $id) { review reviewNote } }`, id))
			assert.Nil(t, must[*saleView](nobody, saleQuery, id))
			assert.Equal(t, "INVALID_STATE", operator.objection(approveSaleMutation, id).Code)
			assert.Equal(t, "INVALID_STATE", merchant.objection(pauseSaleMutation, id).Code)
		})

		s.step("units move between the goods and the sale, once", func(t *testing.T) {
			goods := merchant.createGoods(vars{"stock": 10})
			assert.NotZero(t, operator.objection(approveSaleMutation, merchant.submit(goods, 11)))
			id := merchant.submit(goods, 6)
			for range 2 {
				assert.Equal(t, 4, *must[salePayload](operator, approveSaleMutation, id).Sale.Goods.Stock)
			}
			approved := sale{s, id["id"].(string), goods}
			assert.Equal(t, 0, *merchant.setStock(approved, 10).Sale.Goods.Stock)
			assert.NotEmpty(t, merchant.setStock(approved, 11).UserErrors)
			assert.Equal(t, 8, *merchant.setStock(approved, 2).Sale.Goods.Stock)
			assert.Nil(t, merchant.goodsPage(s.openSaleOf(merchant.createGoods(vars{"stock": nil}), 500).goodsID).Stock)
		})

		s.step("windows may touch but not overlap, and goods show the nearest", func(t *testing.T) {
			goods, noon := merchant.createGoods(), time.Now().Add(10*time.Hour)
			s.schedule(goods, noon)
			for _, start := range []time.Time{noon, noon.Add(time.Hour - time.Millisecond), noon.Add(time.Millisecond - time.Hour)} {
				assert.Equal(t, "INVALID_STATE", operator.objection(approveSaleMutation, merchant.submit(goods, 1, window(start, time.Hour))).Code)
			}
			nearest := s.schedule(goods, noon.Add(-time.Hour))
			s.schedule(goods, noon.Add(time.Hour))
			assert.Equal(t, nearest.id, nobody.goodsPage(goods).Sale.ID)
			assert.InDelta(t, 9*3600, nobody.goodsPage(goods).Sale.RemainSeconds, patience.Seconds())

			running := s.openSaleOf(goods, 1)
			assert.Equal(t, running.id, nobody.goodsPage(goods).Sale.ID)
			assert.InDelta(t, 3600, nobody.goodsPage(goods).Sale.RemainSeconds, patience.Seconds())
		})

		s.step("subscribers and the price follow a sale through its life", func(t *testing.T) {
			goods, start := merchant.createGoods(vars{"stock": 10}), time.Now().Add(2*time.Second).Truncate(time.Millisecond)
			life := s.openSaleOf(goods, 1, window(start, 5*time.Second))
			id := vars{"id": life.id}
			streams := []stream{nobody.connect().subscribe(saleStatusSubscription, id), nobody.subscribeSSE(saleStatusSubscription, id)}
			expect := func(status, price string) {
				t.Helper()
				for _, events := range streams {
					require.Equal(t, status, next[saleView](events).Status)
				}
				assert.Equal(t, price, nobody.goodsPage(goods).CurrentPrice.Amount, status)
			}

			expect("UPCOMING", "99.00")
			expect("OPEN", "9.90")
			assert.False(t, time.Now().Before(start), "it opened early")
			require.Zero(t, merchant.objection(pauseSaleMutation, id))
			expect("PAUSED", "99.00")
			require.Zero(t, merchant.objection(resumeSaleMutation, id))
			expect("OPEN", "9.90")
			buyer.mustBuy(life)
			expect("SOLD_OUT", "99.00")
			merchant.setStock(life, 4)
			expect("OPEN", "9.90")
			late := buyer.mustPath(life)
			expect("ENDED", "99.00")

			assert.Equal(t, "ENDED", buyer.buy(life).code)
			assert.Equal(t, "ENDED", buyer.spend(life, late, 1).code)
			assert.Equal(t, "INVALID_STATE", merchant.setStock(life, 5).refusal().Code)
			assert.NotContains(t, nobody.list("sales", ""), life.id)
			assert.Equal(t, []string{life.id}, nobody.list("sales", "status: ENDED"))
			eventually(t, func(c *assert.CollectT) { assert.Equal(c, 9, *merchant.goodsPage(goods).Stock, "the unsold units") })
			last := nobody.goodsPage(goods).Sale
			assert.Equal(t, []any{life.id, "ENDED", 0}, []any{last.ID, last.Status, last.RemainSeconds})
		})
	})
}

func TestLists(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		nobody, now := in.anonymous(), time.Now().Truncate(time.Second)
		var goods, sales []string
		var opened []sale
		for i, name := range []string{"100% cotton", "snake_case", `C:\tea`, "ＩＰｈｏｎｅ １５", "Straße Éclair", "降噪耳机", "1000 snakescases"} {
			// Three sales share a start, and one starts on a whole second.
			start := now.Add([]time.Duration{-time.Minute, -59900 * time.Millisecond, -time.Second, -time.Second, -time.Second, time.Hour, 2 * time.Hour}[i])
			id := s.operator().createGoods(vars{"name": name, "title": "No. " + strconv.Itoa(i)})
			opened = append(opened, s.schedule(id, start))
			goods, sales = append(goods, id), append(sales, opened[i].id)
		}

		s.step("pages hold every row once and in order", func(t *testing.T) {
			latestFirst := slices.Clone(goods)
			slices.Reverse(latestFirst)
			assert.Equal(t, latestFirst, nobody.list("goods", ""))
			assert.Equal(t, sales, nobody.list("sales", ""))
			assert.False(t, must[listPage](nobody, `{ goods(first: 7) `+listFields+` }`, nil).PageInfo.HasNextPage)
		})

		s.step("search takes text literally, in any case and width", func(t *testing.T) {
			for search, want := range map[string]int{
				"%": 0, "100％ cotton": 0, "_": 1, `\`: 2, "iphone 15": 3, " IPHONE\u3000 15 ": 3, "ｃｏｔｔｏｎ": 0,
				"STRASSE": 4, "e\u0301clair": 4, "耳机": 5, "no. 6": 6,
			} {
				assert.Equal(t, goods[want:want+1], nobody.list("goods", "search: "+strconv.Quote(search)), search)
			}
			// Beside a word, punctuation only ends that word.
			assert.Equal(t, []string{goods[6], goods[4], goods[2], goods[1]}, nobody.list("goods", `search: "e_c"`))
			assert.Equal(t, []string{goods[6], goods[0]}, nobody.list("goods", `search: "100％"`))
			assert.Empty(t, nobody.list("goods", `search: "' OR 1=1 --"`))
			assert.Len(t, nobody.list("goods", `search: " "`), len(goods))
		})

		s.step("sales are filtered by status", func(t *testing.T) {
			s.buyer().mustBuy(opened[0])
			opened[0].awaitRemaining(0)
			require.Zero(t, s.operator().objection(pauseSaleMutation, vars{"id": sales[1]}))
			for filter, want := range map[string][]string{
				"SOLD_OUT": sales[:1], "[PAUSED]": sales[1:2], "[OPEN, OPEN]": sales[2:5], "[UPCOMING, OPEN]": sales[2:], "[ENDED]": nil, "[]": sales,
			} {
				assert.Equal(t, want, nobody.list("sales", "status: "+filter), filter)
			}
		})
	})
}
