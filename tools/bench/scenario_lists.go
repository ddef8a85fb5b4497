package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/internal/apiclient"
	"seckill/internal/platform/page"
	"seckill/internal/platform/terms"
	"seckill/tools/bench/load"
)

const (
	listedSales = 200
	slowestPage = "the slowest page, ms"
	pagesRead   = 5
)

// listCalls are the starts of the fields that are timed. LARGEST is the sale with the most orders.
var listCalls = []string{
	"merchantOrders(", "merchantOrders(oldestFirst: true, ", "merchantOrders(status: PAID, ", "merchantOrders(status: REFUNDED, ",
	"merchantOrders(status: COMPLETED, hasAddress: false, ", "merchantOrders(refund: FAILED, ", `merchantOrders(reference: "none", `,
	"merchantOrders(saleId: LARGEST, ", "merchantOrders(saleId: LARGEST, status: PAID, ",
	`merchantOrders(number: "0123abcd", `, `merchantOrders(search: "#0123ABCD", `, `merchantOrders(search: "138 0000 4321", `,
	`merchantOrders(search: "sf-4321", `, `merchantOrders(search: "王", `, `merchantOrders(search: "王伟", `,
	`merchantOrders(search: "王 李", `, `merchantOrders(search: "王", status: PAID, `, `merchantOrders(search: "王", saleId: LARGEST, `,
	"myOrders(", "mySales(", "myGoods(", "sales(", "goods(",
}

var lists = scenario{
	name:    "lists",
	title:   "pages of lists among a million orders",
	size:    func(options) int { return len(listCalls) * 2 * pagesRead },
	run:     measureLists,
	targets: []target{figureAtMost(50, slowestPage)},
}

// fillOrdersSQL writes a shop's past: the sales one after another, nearly all orders complete, and few of the other statuses.
// Half of the orders are of one sale, and a seventh of the recipients have one surname.
const fillOrdersSQL = `
WITH sale AS (SELECT array_agg(id ORDER BY id) AS ids FROM sales), buyer AS (SELECT array_agg(id) AS ids FROM users WHERE role = 'BUYER')
INSERT INTO orders (id, sale_id, buyer_id, status, released, goods_name, unit_price, currency, quantity, channel,
	created_at, pay_by, recipient, recipient_phone, address, tracking_number, version)
SELECT gen_random_uuid(), sale.ids[1 + GREATEST(0, (2 * n - $1 - 1) * cardinality(sale.ids) / $1)], buyer.ids[1 + n % cardinality(buyer.ids)],
	CASE WHEN n % 50000 = 0 THEN 'PAID' WHEN n % 10 = 0 THEN 'EXPIRED' ELSE 'COMPLETED' END, false, 'Kettle', 990, 'CNY', 1, 'WEB',
	date_trunc('second', now()) - ($1 - n) * interval '1 second', now(),
	substr('王李张刘陈杨黄', 1 + (n % 7)::int, 1) || substr('伟芳娜敏静丽强磊军洋勇', 1 + (n % 11)::int, 1), '+86' || 13800000000 + n,
	CASE WHEN n % 10 <> 0 THEN 'Address' END, 'SF' || n, 1
FROM generate_series(1, $1::bigint) AS n, sale, buyer`

// fillOrders makes the sales of fillOrdersSQL with their orders, and returns the sales' ids.
func (s *shop) fillOrders(ctx context.Context, orders int) (sales []string, err error) {
	for range listedSales {
		id, err := s.approveSale(ctx, 1, time.Now(), nil)
		if err != nil {
			return nil, err
		}
		sales = append(sales, id)
	}
	_, err = s.db.ExecContext(ctx, fillOrdersSQL, orders)
	return sales, err
}

// measureLists reads the first pages of each list, and pages from the middle of time, one call at a time.
func measureLists(ctx context.Context, env *environment, name string, _ int) (sample, error) {
	s, err := env.openShop(ctx, name, shopOptions{flags: []string{"--buyer-rate", "0"}})
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	sales, err := s.fillOrders(ctx, env.options.Listed)
	if err == nil {
		err = terms.Rebuild(ctx, s.db, true)
	}
	if err == nil {
		_, err = s.db.ExecContext(ctx, "VACUUM ANALYZE")
	}
	if err != nil {
		return sample{}, err
	}
	s.conn.Close()

	middle := page.At(time.Now().Add(-time.Duration(env.options.Listed/2)*time.Second), uuid.Max).String()
	sent, slowest := load.Results{Start: time.Now()}, ""
	for _, list := range listCalls {
		list = strings.Replace(list, "LARGEST", strconv.Quote(sales[0]), 1)
		token := s.operator
		if list == "myOrders(" {
			token = env.buyers[0]
		}
		for _, after := range []string{"", middle} {
			for range pagesRead {
				began := time.Now()
				response, err := s.conn.Do(ctx, s.endpoint.Request(token,
					`query($after: String) { list: `+list+`first: 100, after: $after) { nodes { id } pageInfo { endCursor } } }`, apiclient.Variables{"after": after}))
				took := time.Since(began)
				answer, readErr := apiclient.Decode[struct {
					List struct{ PageInfo struct{ EndCursor string } }
				}](response)
				if err := cmp.Or(err, readErr); err != nil {
					return sample{}, fmt.Errorf("%s): %w", list, err)
				}
				if len(sent.Latencies) == 0 || took > slices.Max(sent.Latencies) {
					slowest = list
				}
				sent.Responses, sent.Latencies, after = append(sent.Responses, response), append(sent.Latencies, took), answer.List.PageInfo.EndCursor
			}
		}
	}
	fmt.Fprintf(os.Stderr, "  the slowest page was of %s…)\n", slowest)
	took := slices.Max(sent.Latencies)
	measured := newSample(sent, time.Since(sent.Start))
	measured.Figures = map[string]float64{slowestPage: float64(took) / float64(time.Millisecond)}
	measured.PeakMB, err = s.stop()
	return measured, err
}
