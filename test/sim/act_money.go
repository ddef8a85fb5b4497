package sim

import (
	"net/http"
	"slices"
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
	a.history.Charges = append(a.history.Charges, check.Charge{Order: asked.Order, Reference: asked.ID, At: a.now(), Amount: asked.Amount})
	for range oneOf(a.day, 0, 1, 1, 2) {
		a.pause(a.upTo(time.Second))
		a.notify(stripetest.Completed, page)
	}
	a.readOrder(a.asBuyerOf(o), o.ID)
}

// notify sends an event of the provider's, and reports whether the shop took it.
func (a *actor) notify(event, session string) bool {
	body := a.stripe.Event(event, session)
	header := http.Header{"Stripe-Signature": {stripetest.Sign(body, stripetest.WebhookSecret, time.Now())}}
	status, _ := a.post("/payments/stripe/webhook", header, body, oneOf(a.day, 0, slow), 0)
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

func (a *actor) refundOrder() {
	if o := a.pickOrder("PAID", "SHIPPED", "COMPLETED"); o != nil {
		a.changeOrder(a.asMerchantOf(o), o, check.Call{Field: "refundOrder"}, vars{})
	}
}

// failRefund has a refund that succeeded fail at the bank, and the merchant try it again.
func (a *actor) failRefund() {
	if len(a.history.Charges) == 0 {
		return
	}
	taken := oneOf(a.day, a.history.Charges...)
	if refunds := a.stripe.Refunds(taken.Reference); len(refunds) == 0 || refunds[len(refunds)-1].Status != "succeeded" {
		return
	}
	a.stripe.FinishRefund(taken.Reference, false)
	// The provider sends an event until it is taken.
	for tries := 0; !a.notify(stripetest.RefundFailed, taken.Reference) && tries < 30; tries++ {
		a.pause(time.Second)
	}
	a.pause(a.upTo(2 * time.Second))
	o := a.order(taken.Order)
	a.readOrder(a.asMerchantOf(o), o.ID)
	a.retryRefunds(a.asMerchantOf(o), *o)
}

func (a *actor) retryRefunds(by *session, o check.Order) {
	for _, p := range o.Payments {
		if slices.Contains([]string{"DUE", "FAILED"}, p.Refund) {
			a.call(by, request{Call: check.Call{Field: "retryRefund", Order: o.ID}, args: vars{"paymentId": p.ID}})
		}
	}
}
