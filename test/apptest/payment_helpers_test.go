package apptest

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
)

type paymentView struct {
	ID, Provider, Status, URL, Reference, Refund, Problem string
	Amount                                                money
}

type paymentPayload struct {
	refusals
	Payment paymentView
}

type addressView struct{ Recipient, Phone, Address string }

// orderRecord is all that has happened to an order.
type orderRecord struct {
	Status   string
	PayBy    time.Time
	PaidAt   *time.Time
	Payments []paymentView
	Address  *addressView
	Shipment *struct{ Carrier, TrackingNumber string }
	History  []struct {
		Kind, Note string
		Actor      struct{ ID string }
	}
}

func (r orderRecord) kinds() (kinds []string) {
	for _, event := range r.History {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

// states are the order's status, and then each payment's status and refund.
func (r orderRecord) states() []string {
	states := []string{r.Status}
	for _, p := range r.Payments {
		states = append(states, p.Status+"/"+p.Refund)
	}
	return states
}

const (
	paymentFields    = `id provider status url reference refund problem amount { amount currency }`
	orderRecordQuery = `query($id: ID!) { order(id: $id) { status payBy paidAt payments { ` + paymentFields + ` }
		address { recipient phone address } shipment { carrier trackingNumber } history { kind note actor { id } } } }`

	startPaymentMutation = `mutation($id: ID!, $returnUrl: String) {
		startPayment(orderId: $id, returnUrl: $returnUrl) { payment { ` + paymentFields + ` } ` + userErrorFields + ` } }`
	markPaidMutation = `mutation($id: ID!, $reference: String!, $amount: MoneyInput!) {
		markOrderPaid(id: $id, reference: $reference, amount: $amount) { ` + userErrorFields + ` } }`
	extendMutation     = `mutation($id: ID!, $payBy: Time!) { extendOrderDeadline(id: $id, payBy: $payBy) { ` + userErrorFields + ` } }`
	refundMutation     = `mutation($id: ID!, $reason: String) { refundOrder(id: $id, reason: $reason) { ` + userErrorFields + ` } }`
	setAddressMutation = `mutation($id: ID!, $input: AddressInput!) { setOrderAddress(id: $id, input: $input) { ` + userErrorFields + ` } }`
	shipMutation       = `mutation($id: ID!, $carrier: String!, $number: String!) {
		shipOrder(id: $id, carrier: $carrier, trackingNumber: $number) { ` + userErrorFields + ` } }`
	confirmMutation = `mutation($id: ID!) { confirmReceipt(id: $id) { ` + userErrorFields + ` } }`

	withSandbox = "SECKILL_SANDBOX_PAYMENTS=true"
	// shortWindow is long enough to start a payment in, on a busy machine.
	shortWindow = 4 * time.Second
)

func (c client) record(o order) orderRecord {
	c.in.t.Helper()
	return must[orderRecord](c, orderRecordQuery, vars{"id": o.ID})
}

// awaitStates waits for the order's record to have these states.
func (c client) awaitStates(o order, states ...string) {
	c.in.t.Helper()
	eventually(c.in.t, func(collect *assert.CollectT) {
		r, err := call[orderRecord](c, orderRecordQuery, vars{"id": o.ID})
		require.NoError(collect, err)
		assert.Equal(collect, states, r.states())
	})
}

func (c client) startPayment(o order) paymentView {
	c.in.t.Helper()
	payload := must[paymentPayload](c, startPaymentMutation, vars{"id": o.ID})
	require.Empty(c.in.t, payload.UserErrors)
	return payload.Payment
}

// tryOn runs a mutation of an order, and returns the code of its objection, if any.
func (c client) tryOn(o order, mutation string) string {
	c.in.t.Helper()
	return c.objection(mutation, vars{"id": o.ID}).Code
}

func (c client) markPaid(o order, reference string, amount money) userError {
	c.in.t.Helper()
	return c.objection(markPaidMutation, vars{"id": o.ID, "reference": reference, "amount": amount})
}

func (c client) extend(o order, payBy time.Time) userError {
	c.in.t.Helper()
	return c.objection(extendMutation, vars{"id": o.ID, "payBy": payBy})
}

// setAddress sends a valid AddressInput, with changes.
func (c client) setAddress(o order, changes ...vars) userError {
	c.in.t.Helper()
	variables := changed(vars{"recipient": "收件人", "phone": "138 0013 8000", "address": "示例路 1 号"}, changes)
	variables["id"] = o.ID
	return c.objection(setAddressMutation, variables)
}

func (c client) ship(o order, carrier, number string) userError {
	c.in.t.Helper()
	return c.objection(shipMutation, vars{"id": o.ID, "carrier": carrier, "number": number})
}

// saleBy opens a sale that belongs to the merchant.
func (s *shop) saleBy(merchant client, stock int, changes ...vars) sale {
	s.t.Helper()
	submitted := must[salePayload](merchant, submitSaleMutation, saleInput(merchant.createGoods(), stock, changes...))
	require.Empty(s.t, submitted.UserErrors)
	require.Zero(s.t, s.operator().objection(approveSaleMutation, vars{"id": submitted.Sale.ID}))
	opened := sale{shop: s, id: submitted.Sale.ID, goodsID: submitted.Sale.Goods.ID}
	opened.awaitRemaining(stock)
	return opened
}

// buyBriefly makes an order that expires after shortWindow, in a sale whose later orders do not.
func (c client) buyBriefly(s sale) order {
	c.in.t.Helper()
	s.setPayWindow(shortWindow)
	defer s.setPayWindow(time.Hour)
	return c.mustBuy(s)
}

// browse opens or submits a page as a browser does, and returns where that ends.
func (in *instance) browse(method, url string) string {
	in.t.Helper()
	request, err := http.NewRequestWithContext(in.t.Context(), method, url, nil)
	require.NoError(in.t, err)
	reply, err := in.http.Do(request)
	require.NoError(in.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(in.t, err)
	require.Equal(in.t, http.StatusOK, reply.StatusCode)
	return string(body)
}

// stripeShop is a shop with a Stripe account, whose webhooks are lost unless a test sends them.
type stripeShop struct {
	*shop
	stripe *stripetest.Server
}

func newStripeShop(t *testing.T) stripeShop {
	t.Helper()
	return stripeShop{newShop(t), stripetest.New(t)}
}

func (s stripeShop) serve(env ...string) *instance {
	s.t.Helper()
	return s.shop.serve(s.withStripe(env)...)
}

func (s stripeShop) serveProcess() *instance {
	s.t.Helper()
	return s.shop.serveProcess(s.withStripe(nil)...)
}

func (s stripeShop) withStripe(env []string) []string {
	return append(env, "SECKILL_STRIPE_URL="+s.stripe.URL, "SECKILL_STRIPE_KEY="+stripetest.Key, "SECKILL_STRIPE_WEBHOOK_SECRET="+stripetest.WebhookSecret)
}

func (in *instance) stripeWebhook() string { return in.url + "/payments/stripe/webhook" }

func (s stripeShop) tell(event string, p paymentView) {
	s.t.Helper()
	require.Equal(s.t, http.StatusOK, s.stripe.Send(s.running()[0].stripeWebhook(), event, p.URL))
}

// buyAndPay makes an order and pays it, with a webhook.
func (s stripeShop) buyAndPay(buyer client, of sale) (order, paymentView) {
	s.t.Helper()
	o := buyer.mustBuy(of)
	p := buyer.startPayment(o)
	require.True(s.t, s.stripe.Pay(p.URL))
	s.tell(stripetest.Completed, p)
	require.Equal(s.t, []string{"PAID", "PAID/NONE"}, buyer.record(o).states())
	return o, p
}

func (s stripeShop) refundStatuses(p paymentView) (statuses []string) {
	for _, refund := range s.stripe.Refunds(p.URL) {
		statuses = append(statuses, refund.Status)
	}
	return statuses
}

func (s stripeShop) awaitRefunds(p paymentView, statuses ...string) {
	s.t.Helper()
	eventually(s.t, func(c *assert.CollectT) { assert.Equal(c, statuses, s.refundStatuses(p)) })
}

// awaitCall runs cause, and waits until Stripe has had one more such call than before.
func (s stripeShop) awaitCall(kind stripetest.Call, cause func()) {
	s.t.Helper()
	before := s.stripe.Calls(kind)
	cause()
	eventually(s.t, func(c *assert.CollectT) { assert.Greater(c, s.stripe.Calls(kind), before, kind) })
}
