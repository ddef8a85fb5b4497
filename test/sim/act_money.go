package sim

import (
	"net/http"
	"time"

	"seckill/test/check"
	"seckill/test/stripetest"
)

// payOnline pays at the provider after a while, which may be too late or the wrong amount. Its webhook comes twice, once or never.
func (a *actor) payOnline() {
	o := a.pickOrder("UNPAID")
	if o == nil {
		return
	}
	page := a.call(a.asBuyerOf(o), request{Call: check.Call{Field: "startPayment", Order: o.ID}, args: vars{"orderId": o.ID}}).Payment.URL
	if page == "" || a.chance(15) {
		return
	}
	a.pause(a.upTo(oneOf(a.day, 200*time.Millisecond, 4*time.Second)))
	asked := a.stripe.Session(page)
	if a.chance(4) {
		asked.Amount--
	}
	if !a.stripe.PayAmount(page, asked.Amount) {
		return
	}
	taken := &check.Charge{Order: asked.Order, Reference: asked.ID, At: a.now(), Amount: asked.Amount, Pretend: !asked.Live}
	a.charges = append(a.charges, taken)
	completed := a.stripe.Event(stripetest.Completed, page)
	// The money may move on before the shop has heard that it came.
	if a.chance(12) {
		move := oneOf(a.day, (*actor).dispute, (*actor).refundAtProvider)
		a.spawn(func(a *actor) { move(a, taken) })
	}
	for range oneOf(a.day, 0, 1, 1, 2) {
		a.pause(a.upTo(time.Second))
		a.notify(completed)
	}
	a.readOrder(a.asBuyerOf(o), o.ID)
}

// notify sends an event of the provider's, and reports whether the shop took it.
func (a *actor) notify(body []byte) bool {
	header := http.Header{"Stripe-Signature": {stripetest.Sign(body, stripetest.WebhookSecret, time.Now())}}
	status, _ := a.request(http.MethodPost, "/payments/stripe/webhook", header, body, oneOf(a.day, 0, slow), 0)
	return status/100 == 2
}

func (a *actor) markOrderPaid() { a.bringMoney(a.pickOrder("UNPAID"), a.chance(30)) }

func (a *actor) payLate() { a.bringMoney(a.pickOrder("EXPIRED"), a.chance(90)) }

func (a *actor) bringMoney(o *check.Order, revive bool) {
	if o != nil {
		about := check.Call{Field: "markOrderPaid", Key: a.names.next("receipt")}
		a.changeOrder(a.asMerchantOf(o), o, about, vars{"reference": about.Key, "amount": yuan(o.Total), "revive": revive})
	}
}

// refundOrder is also how pretend orders are cleared.
func (a *actor) refundOrder() {
	if o := a.pickOrder("PAID", "HELD", "SHIPPED", "COMPLETED"); o != nil {
		a.changeOrder(a.asMerchantOf(o), o, check.Call{Field: "refundOrder"}, vars{})
	}
}

// refundParts sends calls at once, with one key or several, that together may ask for more than is left.
func (a *actor) refundParts() {
	o := a.pickOrder("PAID", "HELD", "SHIPPED", "COMPLETED")
	if o == nil || o.Total == 0 {
		return
	}
	var about check.Call
	for range oneOf(a.day, 1, 1, 2, 3) {
		if about.Key == "" || a.chance(50) {
			about = check.Call{Field: "refundOrder", Key: a.names.next("refund"), Amount: a.partOf(o.Total, o.Refunded)}
		}
		sent := about
		a.spawn(func(a *actor) {
			a.changeOrder(a.asMerchantOf(o), o, sent, vars{"amount": yuan(sent.Amount), "idempotencyKey": sent.Key, "reason": sent.Key})
		})
	}
}

func (d *day) partOf(total, refunded int64) int64 {
	return max(1, oneOf(d, 1, total/10, total/3, total/2, total*2/3, total-refunded))
}

func (a *actor) retryRefunds(by *session, o check.Order) {
	for _, p := range o.Payments {
		if p.Owed() > 0 {
			a.call(by, request{Call: check.Call{Field: "retryRefund", Order: o.ID}, args: vars{"paymentId": p.ID}})
		}
	}
}
