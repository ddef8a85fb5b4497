package rules

import (
	"fmt"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"seckill/ent/dispute"
	"seckill/ent/order"
	"seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
)

// paidOnline makes an order of 100 that the provider has brought the money for, together with what it has said of that since.
func (c *Change) paidOnline(t *testing.T, said Report) *Order {
	t.Helper()
	o := c.buy(t, uuid.New(), uuid.Nil)
	said.Payment, said.Finding, said.Amount, said.Intent = uuid.New(), FoundPaid, Total(o.Order), "pi"
	return c.must(t, o, Recover("STRIPE", said))
}

func (c *Change) hear(t *testing.T, o *Order, said any) *Order {
	t.Helper()
	report := Report{Payment: o.Payments[0].ID, Finding: FoundPaid, Intent: "pi"}
	if made, isRefund := said.(ProviderRefund); isRefund {
		report.Refunds = []ProviderRefund{made}
	} else {
		report.Disputes = []ProviderDispute{said.(ProviderDispute)}
	}
	return c.must(t, o, Record(report))
}

func part(minor int64) OrderChange {
	return Refund(RefundCall{ID: uuid.New(), Amount: &money.Money{Minor: minor, Currency: "CNY"}}, Server)
}

// books has the order's status, the payment's refund, and then each refund that shows.
func books(o *Order) string {
	p := o.Payments[0]
	all := fmt.Sprint(o.Status, " ", p.Refund)
	for _, r := range p.Edges.Refunds {
		if r.Amount > 0 {
			all += fmt.Sprint(", ", r.Amount, " ", r.Cause, " ", r.Status)
		}
	}
	return all
}

func sent(reference string, amount int64) ProviderRefund {
	return ProviderRefund{Reference: reference, Amount: amount, Status: refund.StatusDone}
}

// failed is the refund "a" once it has.
func failed(amount int64) ProviderRefund {
	return ProviderRefund{Reference: "a", Amount: amount, Status: refund.StatusFailed, Problem: "lost card"}
}

func disputed(status dispute.Status) ProviderDispute { return ProviderDispute{"du", 100, status} }

func TestTheBooksFollowTheProvidersWord(t *testing.T) {
	for want, steps := range map[string][]any{
		"PAID NONE, 10 MERCHANT DUE":                       {part(10)},
		"REFUNDED DUE, 10 MERCHANT DUE, 90 MERCHANT DUE":   {part(10), Refund(RefundCall{}, Server)},
		"PAID NONE, 30 PROVIDER DONE":                      {sent("a", 30), sent("a", 30)},
		"REFUNDED DONE, 100 PROVIDER DONE":                 {sent("a", 100), ProviderRefund{Reference: "a", Amount: 100, Status: refund.StatusDue}},
		"REFUNDED DUE, 100 PROVIDER DUE":                   {sent("a", 100), failed(100), sent("a", 100)},
		"PAID NONE, 20 PROVIDER DONE":                      {sent("a", 20), failed(20), sent("b", 20)},
		"PAID NONE, 40 PROVIDER DONE":                      {sent("b", 40), failed(40)},
		"REFUNDED DUE, 95 MERCHANT DUE, 5 PROVIDER DONE":   {part(100), sent("a", 5)},
		"REFUNDED DONE, 100 MERCHANT DONE":                 {part(100), sent("a", 100)},
		"HELD NONE":                                        {disputed(dispute.StatusOpen), disputed(dispute.StatusDropped)},
		"HELD NONE, 10 MERCHANT DUE":                       {disputed(dispute.StatusInquiry), part(10)},
		"PAID NONE":                                        {disputed(dispute.StatusOpen), disputed(dispute.StatusWon), disputed(dispute.StatusOpen)},
		"REFUNDED DONE, 100 DISPUTE DONE":                  {part(100), disputed(dispute.StatusLost)},
		"REFUNDED DONE, 10 PROVIDER DONE, 90 DISPUTE DONE": {sent("a", 10), disputed(dispute.StatusLost)},
		"REFUNDED DUE, 100 MERCHANT DUE":                   {part(100), disputed(dispute.StatusOpen), disputed(dispute.StatusWon)},
	} {
		c := openSale(1, 0)
		o := c.paidOnline(t, Report{})
		for _, step := range steps {
			version, events := o.Version, len(c.OrderEvents)
			if change, isCall := step.(OrderChange); isCall {
				o = c.must(t, o, change)
			} else {
				o = c.hear(t, o, step)
			}
			if o.Version != version && o.Status != order.StatusRefunded {
				assert.Greater(t, len(c.OrderEvents), events, "a new version without an event, on the way to %s", want)
			}
		}
		assert.Equal(t, want, books(o))
		assert.Equal(t, sumOfRefunds(o.Payments[0]), o.Refunded, want)
		assert.Equal(t, o.Status == order.StatusRefunded, c.Sale.Remaining == 1, want)
	}
}

func TestMoneyThatIsGoneOrDisputedOnArrivalNeverShowsAsPaid(t *testing.T) {
	for want, said := range map[string]Report{
		"REFUNDED DONE, 100 PROVIDER DONE": {Refunds: []ProviderRefund{sent("a", 100)}},
		"HELD NONE":                        {Disputes: []ProviderDispute{disputed(dispute.StatusOpen)}},
	} {
		c := openSale(1, 0)
		assert.Equal(t, want, books(c.paidOnline(t, said)))
		assert.Zero(t, c.Sale.Unpaid)
		for _, event := range c.OrderEvents {
			assert.NotEqual(t, order.StatusPaid, event.Status)
		}
	}
}

func TestAnOrderWhoseDisputeIsOutOfReachCanBeEnded(t *testing.T) {
	c := openSale(1, 0)
	o := c.hear(t, c.paidOnline(t, Report{}), disputed(dispute.StatusOpen))
	o = c.must(t, o, Record(Report{Payment: o.Payments[0].ID, Finding: FoundOutOfReach}))
	assert.Equal(t, order.StatusRefunded, c.must(t, o, Refund(RefundCall{}, Server)).Status)
}

func TestARefundWaitsForAnOpenDispute(t *testing.T) {
	c := openSale(1, 0)
	o := c.hear(t, c.must(t, c.paidOnline(t, Report{}), part(10)), disputed(dispute.StatusOpen))
	assert.Nil(t, NextRefund(o.Payments[0], noon))
	_, err := c.ChangeOrder(o, part(10))
	assert.Equal(t, "DISPUTED", fault.As(err).Reason)
	assert.NotNil(t, NextRefund(c.hear(t, o, disputed(dispute.StatusWon)).Payments[0], noon))
}

func TestALiveShopClearsAPretendOrderThatIsDisputed(t *testing.T) {
	for mode, want := range map[payment.Mode]string{payment.ModeTest: "REFUNDED DONE, 100 MERCHANT DONE", payment.ModeLive: "HELD NONE"} {
		c := openSale(1, 0)
		o := c.paidOnline(t, Report{Mode: mode, Disputes: []ProviderDispute{disputed(dispute.StatusOpen)}})
		assert.Error(t, Refund(RefundCall{}, Server).apply(c, o), "a shop that is being tried sees what a dispute does")
		err := Refund(RefundCall{Live: true}, Server).apply(c, o)
		assert.Equal(t, mode == payment.ModeLive, err != nil, err)
		assert.Equal(t, want, books(o))
	}
}

func TestARefundThatIsHeardOfBeforeTheFailureThatMadeRoomForItCountsInFull(t *testing.T) {
	c := openSale(1, 0)
	o := c.hear(t, c.paidOnline(t, Report{Refunds: []ProviderRefund{sent("a", 100)}}), sent("b", 60))
	read := Report{Payment: o.Payments[0].ID, Finding: FoundPaid, Intent: "pi", Refunds: []ProviderRefund{sent("b", 60), failed(100)}}
	assert.Equal(t, "REFUNDED DUE, 40 PROVIDER DUE, 60 PROVIDER DONE", books(c.must(t, o, Record(read))))
}

func TestANewRefundOfASecondPaymentIsAnEventOfThePaidOrder(t *testing.T) {
	c := openSale(1, 0)
	o := c.paidOnline(t, Report{})
	second := Report{Payment: uuid.New(), Finding: FoundPaid, Amount: Total(o.Order), Intent: "pi2", Refunds: []ProviderRefund{sent("a", 100)}}
	o = c.must(t, o, Recover("STRIPE", second))
	c.OrderEvents, second.Refunds = nil, []ProviderRefund{sent("b", 60)}
	c.must(t, o, Record(second))
	assert.NotEmpty(t, c.OrderEvents)
}
