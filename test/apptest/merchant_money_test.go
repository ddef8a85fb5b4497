package apptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
)

func TestTheExportsOfAllSalesKeepToTheCallersRights(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		t, merchant, other, buyer := s.t, s.user("merchant"), s.user("merchant"), s.buyer()
		first, second, foreign := s.saleBy(merchant, 5), s.saleBy(merchant, 5), s.saleBy(other, 5)
		unpaid, paid := buyer.mustBuy(second), buyer.mustBuy(first)
		merchant.mustAct("markOrderPaid", paid.ID, `reference: "=1+1" amount: {amount: "9.90", currency: "`+paid.Total.Currency+`"}`)
		other.takeMoneyFor(buyer.mustBuy(foreign))

		number := "\t" + strings.ToUpper(paid.ID[28:])
		orders := merchant.sheetAt("/orders.csv")
		require.Len(t, orders, 2)
		assert.Subset(t, orders[0], map[string]string{"order_id": paid.ID, "order_number": number, "sale_id": first.id, "real": "true", "refunded": "0.00"})
		assert.Subset(t, orders[1], map[string]string{"order_id": unpaid.ID, "real": ""})
		lines := merchant.sheetAt("/money.csv?timeZone=Asia/Shanghai&from=" + time.Now().AddDate(0, 0, -2).Format(time.DateOnly))
		require.Len(t, lines, 1)
		assert.Subset(t, lines[0], map[string]string{
			"kind": "PAYMENT", "amount": "9.90", "provider": "MANUAL", "reference": "\t=1+1", "real": "true", "order_number": number, "sale_id": first.id,
		})
		assert.Regexp(t, `\+08:00$`, lines[0]["time"])
		assert.Len(t, s.operator().sheetAt("/money.csv"), 2)

		key := func(scope string) client {
			return in.as(must[struct{ Secret string }](merchant, `mutation { createApiKey(input: {name: "Books", scopes: `+scope+`}) { secret } }`, nil).Secret)
		}
		for _, call := range []struct {
			who           client
			query         string
			orders, money int
		}{
			{in.anonymous(), "", http.StatusUnauthorized, http.StatusUnauthorized},
			{buyer, "", http.StatusForbidden, http.StatusForbidden},
			{key("CATALOG"), "", http.StatusForbidden, http.StatusForbidden},
			{key("PAYMENTS"), "", http.StatusForbidden, http.StatusOK},
			{key("ORDERS"), "", http.StatusOK, http.StatusOK},
			{merchant, "?merchantId=" + other.me().ID, http.StatusForbidden, http.StatusForbidden},
			{merchant, "?saleId=" + foreign.id, http.StatusNotFound, http.StatusNotFound},
			{merchant, "?from=01/02/2030", http.StatusBadRequest, http.StatusBadRequest},
			{merchant, "?status=PAID", http.StatusOK, http.StatusBadRequest},
			{merchant, "?number=7", http.StatusBadRequest, http.StatusBadRequest},
		} {
			for path, want := range map[string]int{"/orders.csv": call.orders, "/money.csv": call.money} {
				status, body, _ := call.who.download(path + call.query)
				assert.Equal(t, want, status, "%s%s: %s", path, call.query, body)
			}
		}
	})
}

func TestTheMoneyFileTheTotalsAndWebhooksFollowStripe(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	merchant, buyer := s.user("merchant"), s.buyer()
	sold := s.saleBy(merchant, 5)
	o, p := s.buyAndPay(buyer, sold)
	shows := func(revenue string, held int, want ...string) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			totals, _ := json.Marshal(merchant.fieldsOf("sale", sold.id, "totals { held revenue { amount } }"))
			assert.JSONEq(c, fmt.Sprintf(`{"totals": {"held": %d, "revenue": {"amount": %q}}}`, held, revenue), string(totals))
		})
		var lines []string
		for _, line := range merchant.sheetAt("/money.csv") {
			lines = append(lines, line["kind"]+" "+line["amount"])
		}
		require.Equal(t, want, lines)
	}
	s.stripe.RefundInDashboard(p.URL, 90)
	s.tell(stripetest.RefundCreated, p)
	shows("9.00", 0, "PAYMENT 9.90", "REFUND -0.90")
	s.stripe.Dispute(p.URL, false)
	s.tell(stripetest.DisputeCreated, p)
	shows("-0.90", 1, "PAYMENT 9.90", "REFUND -0.90", "DISPUTE -9.90")
	s.stripe.MoveDispute(p.URL, "won")
	s.tell(stripetest.DisputeClosed, p)
	shows("9.00", 0, "PAYMENT 9.90", "REFUND -0.90", "DISPUTE -9.90", "DISPUTE_WON 9.90")

	lines := merchant.sheetAt("/money.csv")
	for _, reference := range []string{lines[0]["reference"], lines[0]["intent"], lines[1]["reference"]} {
		require.NotEmpty(t, reference)
		found := merchant.sheetAt("/orders.csv?reference=" + strings.TrimSpace(reference))
		require.Len(t, found, 1)
		assert.Subset(t, found[0], map[string]string{"order_id": o.ID, "real": "false", "refunded": "0.90"})
	}

	e := newEndpoint(t, httptest.NewServer).attach(s.shop, merchant)
	buyer.addressOrder(o, "Front desk", "1 Example Street")
	e.awaitCalls(1)
	sent, currency := e.calls()[0].events[0].Order, o.Total.Currency
	assert.Equal(t, money{"0.90", currency}, sent.Refunded)
	assert.Equal(t, []feedPayment{{"STRIPE", "PAID", money{"9.90", currency}, false}}, sent.Payments)
	assert.Equal(t, merchant.wholeFeed()[0].Order, sent, "a webhook has GraphQL's names")
	s.audit()
}
