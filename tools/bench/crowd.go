package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/lib/pq"

	"seckill/internal/apiclient"
	"seckill/internal/platform/fault"
	"seckill/tools/bench/load"
)

const (
	startPaymentOperation = `mutation StartPayment($id: ID!) { startPayment(orderId: $id) { payment { url } userErrors { code } } }`

	maxTries   = 50
	retryPause = 100 * time.Millisecond
)

// crowd is the first buyers and a sale with a unit for each. Its steps are of type load.Call.
// They only peek at an answer for what the next request needs, and the checks follow the clock.
type crowd struct {
	*shop
	saleID                 string
	pathRequests           []apiclient.Request
	purchase, startPayment apiclient.Template

	// What each buyer has learnt so far.
	pathTook []time.Duration
	orders   []string
	payPages []string

	// changedAt is when changeOrders had its last answer.
	changedAt time.Time
}

// newCrowd opens a sale, with terms as further fields of its SaleInput.
func (s *shop) newCrowd(ctx context.Context, buyers int, terms apiclient.Variables) (*crowd, error) {
	saleID, err := s.openSaleWith(ctx, buyers, terms)
	if err != nil {
		return nil, err
	}
	c := &crowd{
		shop: s, saleID: saleID, pathRequests: make([]apiclient.Request, buyers),
		purchase:     s.endpoint.PurchaseTemplate(saleID, apiclient.LongestWait),
		startPayment: s.endpoint.Template(startPaymentOperation, apiclient.Variables{"id": apiclient.Blank}),
		pathTook:     make([]time.Duration, buyers), orders: make([]string, buyers), payPages: make([]string, buyers),
	}
	for i := range c.pathRequests {
		c.pathRequests[i] = s.endpoint.RequestPath(s.env.buyers[i], saleID)
	}
	return c, nil
}

// newCrowdWithOrders returns a crowd in which everyone has an unpaid order.
func (s *shop) newCrowdWithOrders(ctx context.Context, buyers int, terms apiclient.Variables) (*crowd, error) {
	c, err := s.newCrowd(ctx, buyers, terms)
	if err == nil {
		_, err = c.rush(ctx, 0)
	}
	return c, err
}

// rush has the buyers buy as fast as they are answered, and checks their orders.
func (c *crowd) rush(ctx context.Context, limit time.Duration) (load.Results, error) {
	sent, err := load.FireCalls(ctx, c.endpoint, c.env.options.Crowd, len(c.orders), limit, c.buy)
	if err != nil {
		return sent, err
	}
	return sent, c.checkOrdered(ctx, sent)
}

// buy takes a buyer from requestPath to an order, and follows the result only if the purchase says QUEUED.
func (c *crowd) buy(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
	token, start := c.env.buyers[i], time.Now()
	response, err := c.insist(ctx, conn, c.pathRequests[i])
	if err != nil {
		return response, err
	}
	c.pathTook[i] = time.Since(start)
	path := apiclient.Peek(response, `"path":"`)
	if path == "" {
		return response, wrongAnswer(i, response, "a path")
	}

	response, err = c.insist(ctx, conn, c.purchase.Fill(token, path))
	if err == nil && apiclient.Peek(response, `"status":"`) == apiclient.Queued {
		response, err = c.insist(ctx, conn, from(i, c.endpoint.OrderResult(token, apiclient.Peek(response, `"id":"`))))
	}
	if c.orders[i] = apiclient.Peek(response, `"order":{"id":"`); err == nil && c.orders[i] == "" {
		err = wrongAnswer(i, response, apiclient.Ordered)
	}
	return response, err
}

// openPayment gets a buyer who has an order the address of a pay page.
func (c *crowd) openPayment(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
	response, err := c.insist(ctx, conn, c.startPayment.Fill(c.env.buyers[i], c.orders[i]))
	if err != nil {
		return response, err
	}
	page, err := url.Parse(apiclient.Peek(response, `"url":"`))
	if err != nil || page.Path == "" {
		return response, wrongAnswer(i, response, "a pay page")
	}
	c.payPages[i] = page.RequestURI()
	return response, nil
}

// insist sends a request again for as long as the server asks for that. The waits count, as they would for a buyer.
func (s *shop) insist(ctx context.Context, conn *apiclient.Conn, request apiclient.Request) (apiclient.Response, error) {
	for try := 1; ; try++ {
		response, err := conn.Do(ctx, request)
		response = apiclient.LastEvent(response)
		code := fault.Code(apiclient.Peek(response, `"code":"`))
		if again := code == fault.Busy || code == fault.Unavailable || response.Status == http.StatusServiceUnavailable; !again || try == maxTries {
			return response, err
		}
		s.retries.Add(1)
		pause := retryPause
		if _, err := apiclient.Decode[struct{}](response); fault.As(err) != nil {
			pause = max(pause, fault.As(err).RetryAfter)
		}
		time.Sleep(pause)
	}
}

func (s *shop) insistOnEach(requests []apiclient.Request) load.Call {
	return func(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
		return s.insist(ctx, conn, requests[i])
	}
}

// checkOrdered reads the last answers of buy in full, and looks for their orders in Postgres.
func (c *crowd) checkOrdered(ctx context.Context, sent load.Results) error {
	for i, response := range sent.Responses {
		if purchase, err := apiclient.ReadPurchase(response); err != nil || purchase.Status != apiclient.Ordered || purchase.Order.ID != c.orders[i] {
			return wrongAnswer(i, response, apiclient.Ordered)
		}
	}
	buyers := len(sent.Responses)
	return checkOrders(ctx, c.shop, c.saleID, buyers, c.orders[:buyers])
}

// checkStatus fails unless Postgres has the orders of the first buyers in the status, and no other of the sale.
func (c *crowd) checkStatus(ctx context.Context, buyers int, status string) error {
	var stored, found int
	err := c.db.QueryRowContext(ctx, `
		SELECT count(*), count(*) FILTER (WHERE id IN (SELECT unnest($3::uuid[])))
		FROM orders WHERE sale_id = $1 AND status = $2`, c.saleID, status, pq.Array(c.orders[:buyers])).Scan(&stored, &found)
	if err == nil && (stored != buyers || found != buyers) {
		err = fmt.Errorf("%d orders should be %s, but Postgres has %d of those so, and %d others", buyers, status, found, stored-found)
	}
	return err
}

func (c *crowd) countStatus(ctx context.Context, status string) (count int, err error) {
	err = c.db.QueryRowContext(ctx, `SELECT count(*) FROM orders WHERE sale_id = $1 AND status = $2`, c.saleID, status).Scan(&count)
	return count, err
}
