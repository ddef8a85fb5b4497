package apptest

import (
	"encoding/csv"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// export downloads a sale's orders.
func (c client) export(saleID, query string) (status int, body string, err error) {
	c.in.t.Helper()
	return c.download("/sales/" + saleID + "/orders.csv" + query)
}

// download gets a file. The error is that of a download that broke off.
func (c client) download(path string) (status int, body string, err error) {
	t := c.in.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.in.url+path, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	reply, err := c.in.http.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	raw, err := io.ReadAll(reply.Body)
	return reply.StatusCode, string(raw), err
}

func (c client) sheet(saleID, query string) []map[string]string {
	c.in.t.Helper()
	return c.sheetAt("/sales/" + saleID + "/orders.csv" + query)
}

// sheetAt is an export's rows, each by column name.
func (c client) sheetAt(path string) []map[string]string {
	t := c.in.t
	t.Helper()
	status, body, err := c.download(path)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status, body)
	body, marked := strings.CutPrefix(body, "\uFEFF")
	require.True(t, marked, "the byte order mark")
	records, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	require.NoError(t, err)
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = map[string]string{}
		for column, name := range records[0] {
			rows[i][name] = record[column]
		}
	}
	return rows
}

func TestAnExportKeepsTextAndDigitsAsTheyAre(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		t, merchant, buyer := s.t, s.user("merchant"), s.buyer()
		sold := s.openSaleOf(merchant.createGoods(vars{"name": "紫砂壶", "sku": "007"}), 20, vars{"perBuyerLimit": nil})
		require.Empty(t, merchant.sheet(sold.id, ""))

		shipped := buyer.mustBuy(sold)
		buyer.addressOrder(shipped, "收件人", "北京市, \"茶街\" 1号\n3楼")
		merchant.takeMoneyFor(shipped)
		merchant.mustAct("shipOrder", shipped.ID, `carrier: "顺丰" trackingNumber: "0012345678901234567890"`)
		rows := merchant.sheet(sold.id, "")
		require.Len(t, rows, 1)
		require.Subset(t, rows[0], map[string]string{
			"order_id": shipped.ID, "status": "SHIPPED", "sku": "\t007", "goods": "紫砂壶", "quantity": "1", "total": "9.90",
			"recipient": "收件人", "phone": "\t+8613800138000", "address": "北京市, \"茶街\" 1号 3楼",
			"carrier": "顺丰", "tracking_number": "\t0012345678901234567890",
		})

		cells := map[string]string{
			"=1+1": "\t=1+1", "+1+1": "\t+1+1", "-1+1": "\t-1+1", "@SUM(1)": "\t@SUM(1)", "＝1+1": "\t＝1+1",
			`",=1+1`: "\t\",=1+1", "3-4": "\t3-4", "a\t=1+1": "a =1+1", "a;=1+1": "\ta;'=1+1",
		}
		want := map[string]string{}
		for typed, cell := range cells {
			o := buyer.mustBuy(sold)
			buyer.addressOrder(o, typed, typed)
			want[o.ID] = cell
		}
		require.Zero(t, buyer.objection(updateProfileMutation, vars{"input": vars{"nickname": "=2+2"}}))
		rows = merchant.sheet(sold.id, "?status=unpaid,+PAID&status=EXPIRED")
		require.Len(t, rows, len(cells))
		for _, row := range rows {
			require.Subset(t, row, map[string]string{"recipient": want[row["order_id"]], "address": want[row["order_id"]], "buyer": "\t=2+2"})
		}

		for _, refused := range []struct {
			who       client
			id, query string
			status    int
		}{
			{in.anonymous(), sold.id, "", http.StatusUnauthorized},
			{buyer, sold.id, "", http.StatusForbidden},
			{s.user("merchant"), sold.id, "", http.StatusNotFound},
			{merchant, nobodysID, "", http.StatusNotFound},
			{merchant, "7", "", http.StatusNotFound},
			{merchant, sold.id, "?status=LOST", http.StatusBadRequest},
			{merchant, sold.id, "?Status=PAID", http.StatusBadRequest},
			{merchant, sold.id, "?status=PAID;SHIPPED", http.StatusBadRequest},
		} {
			status, body, _ := refused.who.export(refused.id, refused.query)
			require.Equal(t, refused.status, status, body)
		}
	})
}

func TestALongExportIsWholeOrVisiblyBroken(t *testing.T) {
	t.Parallel()
	const orders = 1201
	s := newShop(t)
	s.serve()
	sold := s.openSale(1)
	first := s.buyer().mustBuy(sold)
	// The copies share an instant, as the orders of one batch do.
	s.exec(`INSERT INTO orders (id, status, goods_name, unit_price, currency, quantity, channel, created_at, pay_by, version, sale_id, buyer_id)
		SELECT gen_random_uuid(), status, goods_name, unit_price, currency, quantity, channel, created_at, pay_by, version, sale_id, buyer_id
		FROM orders, generate_series(2, $1::int)`, orders)
	rows, ids := s.operator().sheet(sold.id, ""), map[string]bool{}
	for _, row := range rows {
		ids[row["order_id"]] = true
	}
	require.Len(t, rows, orders)
	require.Len(t, ids, orders)

	// The driver cannot read this time, which puts a failure on the last page.
	s.exec(`UPDATE orders SET created_at = 'infinity' WHERE id = $1`, first.ID)
	status, body, err := s.operator().export(sold.id, "")
	require.Equal(t, http.StatusOK, status)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.Regexp(t, "\r\nERROR: .*incomplete.*\r\n$", body)
}
