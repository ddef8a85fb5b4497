package main

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"seckill/test/check"
	"seckill/test/stripetest"
)

// win is an order that its buyer has heard of.
type win struct {
	buyer, order string
	units        int
}

// conclude pays for an order, cancels it, does both at once, or lets it expire.
func (d *drill) conclude(ctx context.Context, random *rand.Rand, w win) {
	var clicks sync.WaitGroup
	defer clicks.Wait()
	cancelAfter := func(wait time.Duration) {
		clicks.Go(func() {
			pause(ctx, wait)
			d.cancel(ctx, w)
		})
	}
	pause(ctx, between(random, 0, payWithin/2))
	switch random.IntN(8) {
	case 0:
		d.payMerchant(ctx, w)
	case 1, 2:
		d.payOnline(ctx, random, w)
	case 3:
		cancelAfter(0)
	case 4:
		cancelAfter(0)
		d.payMerchant(ctx, w)
	case 5:
		cancelAfter(between(random, 0, payWithin/2))
		d.payOnline(ctx, random, w)
	case 6:
		wait := between(random, 0, payWithin/2)
		clicks.Go(func() {
			pause(ctx, wait)
			d.payMerchant(ctx, w)
		})
		d.payOnline(ctx, random, w)
	default:
	}
}

func (d *drill) cancel(ctx context.Context, w win) {
	d.ask(ctx, call{Field: "cancelOrder", Caller: w.buyer, Order: w.order}, `mutation($id: ID!) { cancelOrder(id: $id) `+orderPayload+` }`, variables{"id": w.order})
}

func (d *drill) payMerchant(ctx context.Context, w win) {
	d.ask(ctx, call{Field: "markOrderPaid", Caller: d.operator, Order: w.order, Key: w.order},
		`mutation($id: ID!, $reference: String!, $amount: MoneyInput!) { markOrderPaid(id: $id, reference: $reference, amount: $amount) `+orderPayload+` }`,
		variables{"id": w.order, "reference": w.order, "amount": yuan(unitPrice * w.units)})
}

// payOnline pays at the provider after a while, which may be too late. Its webhook comes up to three times, or never.
func (d *drill) payOnline(ctx context.Context, random *rand.Rand, w win) {
	got := d.ask(ctx, call{Field: "startPayment", Caller: w.buyer, Order: w.order},
		`mutation($id: ID!) { startPayment(orderId: $id) { payment { url } `+refusalFields+` } }`, variables{"id": w.order})
	provider, page := d.servers.provider, got.Payment.URL
	if page == "" || !pause(ctx, between(random, 0, payWithin/2)) {
		return
	}
	at := d.notes.now()
	if !provider.Pay(page) {
		return
	}
	paid := provider.Session(page)
	d.notes.write(func(h *check.History) {
		h.Charges = append(h.Charges, check.Charge{Order: w.order, Reference: paid.ID, At: at, Amount: paid.Amount})
	})
	for range random.IntN(4) {
		pause(ctx, between(random, 0, payWithin/2))
		if endpoint := d.servers.instances[random.IntN(instanceCount)].endpoint.Load(); endpoint != nil {
			provider.Send(endpoint.Origin()+"/payments/stripe/webhook", stripetest.Completed, page)
		}
	}
}
