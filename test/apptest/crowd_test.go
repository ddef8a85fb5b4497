package apptest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestASharedAnswerFollowsEveryChangeAtOnce(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	open, operator, buyer := s.openSale(5), s.operator(), s.buyer()
	const fields = `status remaining goods { name currentPrice { amount } }`
	queries := []string{
		salePage(open.id, fields), `{ sales { nodes { ` + fields + ` } } }`,
		`{ goods { nodes { sale { ` + fields + ` } } } }`, `{ goodsDetail(id: "` + open.goodsID + `") { sale { ` + fields + ` } } }`,
	}
	shows := func(want ...string) {
		t.Helper()
		for _, query := range queries {
			for range 2 {
				posted, err := buyer.send(query, nil)
				require.NoError(t, err)
				for _, text := range want {
					assert.Contains(t, string(posted.Data), text, query)
					assert.Contains(t, in.anonymous().get(query).body, text, query)
				}
			}
		}
	}

	shows(`"remaining":5`, `"9.90"`)
	buyer.mustBuy(open)
	shows(`"remaining":4`)
	require.Zero(t, operator.updateGoods(open.goodsID, vars{"name": "Kettle"}))
	shows(`"Kettle"`)
	operator.mustAct("pauseSale", open.id, "")
	shows(`"PAUSED"`, `"99.00"`)
}

func TestAnAnswerThatAskedWhoIsCallingGoesToNobodyElse(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	operator, open := s.operator(), s.openSale(5)
	pending := operator.applyFor(operator.createGoods(), 1).ID
	for query, secret := range map[string]string{salePage(pending, "id"): pending, salePage(open.id, "viewer { allowance }"): `"allowance":1`} {
		for range 2 {
			assert.NotContains(t, in.anonymous().get(query).body, secret)
			assert.Contains(t, operator.get(query).body, secret)
		}
	}
}

func TestSharedAnswersCountAgainstTheRateLimit(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve("SECKILL_BUYER_RATE=1")
	eager, other := s.buyer().once(), s.buyer()
	var answered int
	began := time.Now()
	for range 30 {
		if eager.objection(`{ a: sales { nodes { id } } b: paymentProvider }`, nil).Code != "RATE_LIMITED" {
			answered++
		}
	}
	assert.GreaterOrEqual(t, answered, 2)
	assert.LessOrEqual(t, float64(2*answered), 5+time.Since(began).Seconds(), "each of its two fields counts")
	assert.Zero(t, other.at(in).once().objection(`{ a: sales { nodes { id } } b: paymentProvider }`, nil))
}

func TestTheWaitForTheStartIsExactInEveryAnswer(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	start, buyer := time.Now().Add(time.Hour).Truncate(time.Millisecond), s.buyer()
	coming := s.openSale(1, window(start, time.Hour))
	atOnce(8, func(int) bool {
		for range 25 {
			most := time.Until(start).Milliseconds() + 1
			left := int64(buyer.askForPath(coming, nil).refusal().RetryAfterMs)
			assert.LessOrEqual(t, left, most)
			assert.GreaterOrEqual(t, left, time.Until(start).Milliseconds())
		}
		return true
	})
}

func TestACrowdThatLooksAtOnceSeesEachItsOwnOrders(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve()
		sales, buyers := []sale{s.openSale(50, vars{"perBuyerLimit": 3}), s.openSale(50, vars{"perBuyerLimit": 3})}, s.buyers(12)
		// Buyer i has i%4 orders in the first sale, and one in the second.
		latest := make([][]any, len(buyers))
		for i, buyer := range buyers {
			buyer.mustBuy(sales[1])
			latest[i] = []any{}
			for range i % 4 {
				latest[i] = append([]any{map[string]any{"id": buyer.mustBuy(sales[0]).ID}}, latest[i]...)
			}
		}

		atOnce(len(buyers), func(i int) bool {
			viewer := buyers[i].fieldsOf("sale", sales[0].id, `viewer { allowance orders { id } }`)["viewer"]
			assert.EqualValues(t, map[string]any{"allowance": float64(3 - i%4), "orders": latest[i]}, viewer)
			page := must[vars](buyers[i], `query($id: ID) { myOrders(saleId: $id, first: 2, status: [UNPAID]) { nodes { id } pageInfo { hasNextPage } } }`, vars{"id": sales[0].id})
			assert.Equal(t, fmt.Sprint(latest[i][:min(i%4, 2)], vars{"hasNextPage": i%4 > 2}), fmt.Sprint(page["nodes"], page["pageInfo"]))
			return true
		})
	})
}
