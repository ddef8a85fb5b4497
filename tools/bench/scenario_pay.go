package main

import (
	"context"
	"fmt"

	"seckill/internal/apiclient"
)

const (
	unpaid    = "UNPAID"
	paid      = "PAID"
	cancelled = "CANCELLED"
	expired   = "EXPIRED"

	markPaidOperation = `mutation MarkOrderPaid($id: ID!, $reference: String!, $amount: MoneyInput!) { markOrderPaid(id: $id, reference: $reference, amount: $amount) { order { id status } userErrors { code } } }`
	cancelOperation   = `mutation CancelOrder($id: ID!) { cancelOrder(id: $id) { order { id status } userErrors { code } } }`
)

var (
	pay = scenario{
		name:    "pay",
		title:   "markOrderPaid, orders of one sale",
		size:    func(o options) int { return o.Orders },
		run:     measureChange((*crowd).markPaid),
		targets: []target{rateAtLeast(0.12, "bare"), memoryTarget},
	}
	cancelling = scenario{
		name:    "cancel",
		title:   "cancelOrder, orders of one sale",
		size:    func(o options) int { return o.Orders },
		run:     measureChange((*crowd).cancel),
		targets: []target{rateAtLeast(0.12, "bare"), memoryTarget},
	}
	// One API key reports every payment, which its default limit of 100 calls a second would not allow.
	merchantShop = shopOptions{redis: true, profileTimed: true, flags: []string{"--key-rate", "0"}}
)

func measureChange(change func(*crowd, context.Context) (sample, error)) func(context.Context, *environment, string, int) (sample, error) {
	return func(ctx context.Context, env *environment, name string, orders int) (sample, error) {
		s, err := env.openShop(ctx, name, merchantShop)
		if err != nil {
			return sample{}, err
		}
		defer s.close()
		c, err := s.newCrowdWithOrders(ctx, orders, nil)
		if err != nil {
			return sample{}, err
		}
		measured, err := change(c, ctx)
		if err != nil {
			return sample{}, err
		}
		return s.finish(ctx, measured)
	}
}

// markPaid reports each order's payment as the merchant's own system would.
func (c *crowd) markPaid(ctx context.Context) (sample, error) {
	key, err := c.mutate(ctx, `mutation { createApiKey(input: { name: "Payments" }) { secret userErrors { code message } } }`, nil)
	if err != nil {
		return sample{}, err
	}
	return c.changeOrders(ctx, paid, func(i int) apiclient.Request {
		return c.endpoint.Request(key.Secret, markPaidOperation, apiclient.Variables{"id": c.orders[i], "reference": fmt.Sprint("transfer-", i), "amount": salePrice})
	})
}

// cancel has each buyer cancel their own order.
func (c *crowd) cancel(ctx context.Context) (sample, error) {
	return c.changeOrders(ctx, cancelled, func(i int) apiclient.Request {
		return c.endpoint.Request(c.env.buyers[i], cancelOperation, apiclient.Variables{"id": c.orders[i]})
	})
}

// changeOrders times one request for each order, which must leave it in the status.
func (c *crowd) changeOrders(ctx context.Context, status string, request func(i int) apiclient.Request) (sample, error) {
	requests := make([]apiclient.Request, len(c.orders))
	for i := range requests {
		requests[i] = request(i)
	}
	sent, err := c.timeCalls(ctx, c.env.options.Connections, len(requests), c.insistOnEach(requests))
	if err != nil {
		return sample{}, err
	}
	c.changedAt = sent.Start.Add(sent.Elapsed)
	for i, response := range sent.Responses {
		fields, err := apiclient.Decode[map[string]struct{ Order shownOrder }](response)
		if want := (shownOrder{c.orders[i], status}); err != nil || (fields["markOrderPaid"].Order != want && fields["cancelOrder"].Order != want) {
			return sample{}, wrongAnswer(i, response, "the order as "+status)
		}
	}
	return newSample(sent, sent.Elapsed), c.checkStatus(ctx, len(sent.Responses), status)
}

type shownOrder struct{ ID, Status string }
