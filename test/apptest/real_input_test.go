package apptest

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestSearchFindsEveryWordAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve()
		merchant, ids := s.operator(), map[string]string{}
		for _, name := range []string{"Men's Runner", "小米 手机 14", "Café Søren T-shirt", "100% \uf900\u200d"} {
			ids[name] = merchant.createGoods(vars{"name": name})
			s.openSaleOf(ids[name], 1)
			assert.Equal(t, name, merchant.fieldsOf("goodsDetail", ids[name], "name")["name"])
		}

		for search, name := range map[string]string{
			"men’s": "Men's Runner", "RUNNER mens": "Men's Runner", "小米手机": "小米 手机 14", "手机小米１４": "小米 手机 14",
			"tshirt cafe soren": "Café Søren T-shirt", "%": "100% \uf900\u200d", "\u8c48": "100% \uf900\u200d", "runner 小米": "",
		} {
			want := slices.DeleteFunc([]string{ids[name]}, func(id string) bool { return id == "" })
			for _, field := range []string{"goods", "myGoods"} {
				eventually(t, func(c *assert.CollectT) {
					assert.ElementsMatch(c, want, merchant.list(field, `search: "`+search+`"`), "%s in %s", search, field)
				})
			}
		}
	})
}

type namedValue struct{ Name, Value string }

type reasoned struct {
	Field, Reason string
	Values        []namedValue
}

func (c client) reasons(mutation string) []reasoned {
	c.in.t.Helper()
	return must[struct{ UserErrors []reasoned }](c, `mutation { `+mutation+` { userErrors { field reason values { name value } } } }`, nil).UserErrors
}

func TestEachBadFieldIsRefusedWithItsReasonAndValues(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	merchant, open, none := s.operator(), s.openSale(5, vars{"perBuyerLimit": 5}), []namedValue{}
	assert.Equal(t, []reasoned{
		{"price", "TOO_MANY_DECIMALS", []namedValue{{"currency", "JPY"}, {"decimals", "0"}}},
		{"name", "EMPTY", none}, {"imageUrl", "BAD_PERCENT", none},
		{"stock", "OUT_OF_RANGE", []namedValue{{"min", "0"}, {"max", "1000000000"}}},
	}, merchant.reasons(`createGoods(input: {name: " ", imageUrl: "https://img.example/100%wool.jpg", stock: -1, price: {amount: "1.5", currency: "JPY"}})`))
	assert.Equal(t, []reasoned{{"phone", "BAD_PHONE", []namedValue{{"region", "CN"}}}, {"password", "TOO_SHORT", []namedValue{{"min", "8"}}}},
		merchant.reasons(`register(input: {phone: "12", password: "short"})`))
	assert.Equal(t, "TOO_LONG", merchant.reasons(`register(input: {phone: "13900000000", password: "` + strings.Repeat("x", 129) + `"})`)[0].Reason)

	buyer := s.buyer()
	path := buyer.mustPath(open)
	assert.Equal(t, "BAD_USER_INPUT", buyer.once().spendOn(open, path, vars{"quantity": json.Number("2.5")}).code)
	require.Equal(t, "ORDERED", buyer.settle(buyer.spendOn(open, path, vars{"quantity": json.Number("2.0")})).code)
	require.Equal(t, "ORDERED", buyer.settle(buyer.spendOn(open, buyer.mustPath(open), vars{"quantity": json.Number("10E-1")})).code)
	open.checkBooks(2)
	assert.Equal(t, []reasoned{{"recipient", "EMPTY", none}, {"phone", "NEEDS_COUNTRY_CODE", []namedValue{{"region", "CN"}}}, {"address", "EMPTY", none}},
		buyer.reasons(`setOrderAddress(id: "`+open.orderIDs()[0]+`", input: {recipient: "\u3164", phone: "(415) 555-2671", address: "\u3164"})`))

	require.Empty(t, merchant.setStock(open, 7).UserErrors)
	history := must[struct {
		History []struct{ NoteValues []namedValue }
	}](merchant, `{ sale(id: "`+open.id+`") { history { noteValues { name value } } } }`, nil).History
	assert.Equal(t, []namedValue{{"term", "stock"}, {"from", "5"}, {"to", "7"}}, history[len(history)-1].NoteValues)
}

func TestARefusalOfAWholeRequestOrSettingNamesItsCause(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve()
	for cause, sent := range map[string]struct{ encoding, body string }{
		"compressed": {"gzip", "\x1f\x8b"}, "gzip": {"", "\x1f\x8b"}, "encoding": {"", "\xff\xfe{\x00"}, "batch": {"", `[{"query": "{ serverTime }"}]`}, "not valid JSON": {"", "{query}"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, in.url+"/graphql", strings.NewReader(sent.body))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Content-Encoding": {sent.encoding}}
		response, err := in.http.Do(request)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		assert.Contains(t, string(body), cause)
	}
	assertFailsNaming(t, s.run(s.command("audit", "--database-url", `"postgres://shop@127.0.0.1/shop"`)), "quotes")
}

func TestASaleInAWithdrawnCurrencyReadsAndIsPaidAsItWasStored(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	first := s.serve()
	merchant, open := s.operator(), s.openSale(1)
	o := s.buyer().mustBuy(open)
	first.stop()
	s.exec(`UPDATE goods SET currency = 'BGN'; UPDATE sales SET currency = 'BGN'; UPDATE orders SET currency = 'BGN'`)
	merchant = merchant.at(s.serve())

	assert.Equal(t, vars{"price": vars{"amount": "9.90", "currency": "BGN"}}, merchant.fieldsOf("sale", open.id, "price { amount currency }"))
	assert.Zero(t, merchant.markPaid(o, "late", money{"9.90", "BGN"}))
	assert.Equal(t, "9.90", merchant.sheet(open.id, "")[0]["total"])
	assert.Equal(t, "UNKNOWN_CURRENCY", merchant.reasons(`createGoods(input: {name: "New", price: {amount: "1", currency: "BGN"}})`)[0].Reason)
}

func TestAnExportKeepsItsCellsAndItsLimits(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	in := s.serve()
	merchant, open := s.operator(), s.openSale(1)
	merchant.addressOrder(s.buyer().mustBuy(open), "May 1", "Flat 2; 14 Mill Lane")
	_, body, err := merchant.export(open.id, "?timeZone=Asia/Shanghai")
	require.NoError(t, err)
	for _, cell := range []string{"\"\tMay 1\"", "\"\tFlat 2; 14 Mill Lane\"", "+08:00,"} {
		assert.Contains(t, body, cell)
	}
	status, _, _ := merchant.export(open.id, "?timeZone=Mars")
	assert.Equal(t, http.StatusBadRequest, status)

	get := func(from *instance, token string) (status int, retryAfter string) {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, from.url+"/sales/"+open.id+"/orders.csv", nil)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := from.http.Do(request)
		if !assert.NoError(t, err) {
			return 0, ""
		}
		defer response.Body.Close()
		return response.StatusCode, response.Header.Get("Retry-After")
	}
	tx, err := s.postgres().BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.Exec(`LOCK TABLE goods`)
	require.NoError(t, err)
	statuses := make(chan int, 10)
	for range 10 {
		go func() {
			status, _ := get(in, merchant.token)
			statuses <- status
		}()
	}
	for range 7 {
		assert.Equal(t, http.StatusTooManyRequests, receive(t, statuses, "a refusal"))
	}
	require.NoError(t, tx.Rollback())
	for range 3 {
		assert.Equal(t, http.StatusOK, receive(t, statuses, "an export"))
	}

	strict := s.serve("SECKILL_KEY_RATE=1", "SECKILL_BUYER_RATE=1")
	key := must[struct{ Secret string }](merchant, `mutation { createApiKey(input: {name: "export"}) { secret } }`, nil).Secret
	for _, token := range []string{key, merchant.token} {
		eventually(t, func(c *assert.CollectT) {
			status, retryAfter := get(strict, token)
			assert.Equal(c, http.StatusTooManyRequests, status)
			assert.NotEmpty(c, retryAfter)
		})
	}
}

func TestAJoinThatFailsKeepsItsCaptcha(t *testing.T) {
	t.Parallel()
	s, postgres := newShopWithOwnPostgres(t)
	s.serve()
	other := s.serve()
	drawn, buyer := s.openLine(1, bothKinds), s.buyer()
	id, answer := buyer.solvedWork(drawn)
	solved := vars{"captcha": vars{"id": id, "answer": answer}}

	postgres.Kill()
	_, err := call[linePayload](buyer.once(), joinLineMutation, joinInput(drawn, solved))
	require.Equal(t, "UNAVAILABLE", errorCode(err))
	require.NoError(t, postgres.Start())
	other.awaitReady()
	assert.Equal(t, "WAITING", buyer.at(other).mustJoin(drawn, solved).Status)
}
