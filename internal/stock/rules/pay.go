package rules

import (
	"time"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/payment"
	"seckill/internal/platform/fault"
)

const (
	// maxAttempts bounds the payments of one order.
	maxAttempts = 20

	// ProviderPatience is for how long a provider is asked in vain to close a payment before its order
	// expires all the same. Only asking counts, so neither a backlog nor downtime of seckill's uses it up.
	ProviderPatience = 20 * time.Second

	// MaxProviderWait is the most that waiting for a pay page adds to the time to pay.
	MaxProviderWait = 15 * time.Minute

	// The wait before a payment is looked at again grows with its age, within these bounds.
	firstCheck = 10 * time.Second
	firstRetry = 2 * time.Second
	lastRetry  = time.Hour
)

// RequirePayable says why a buyer may not be sent to pay an order, and is nil if they may.
func RequirePayable(o *ent.Order, now time.Time) error {
	if err := RequireUnpaid(o); err != nil {
		return err
	}
	if !now.Before(o.PayBy) {
		return fault.Because(fault.OrderReleased, "PAY_TIME_OVER", "The time to pay this order has run out.")
	}
	return nil
}

// StartPayment makes sure that an unpaid order has an open payment. A new one is
// stored before its provider hears of it, so that none is ever unknown here.
// Without a provider, it can only keep a payment that is open already.
func StartPayment(provider string, mode payment.Mode, returnURL string) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		switch err := RequirePayable(o.Order, c.Now); {
		case err != nil:
			return err
		case o.OpenPayment() != nil:
			return ErrUnchanged
		case o.lastAttempt() >= maxAttempts:
			return fault.Because(fault.InvalidState, "TOO_MANY_PAYMENTS", "The order has had {max} tries at paying, which is the limit.", maxAttempts)
		case provider == "":
			return fault.Because(fault.InvalidState, "NO_PROVIDER", "This shop takes no payments here. Pay the merchant directly.")
		}
		p := c.addPayment(o, provider, o.lastAttempt()+1)
		p.Mode, p.ReturnURL, p.DueAt = mode, returnURL, new(nextDue(p, o.Order, c.Now))
		return nil
	}}
}

// addPayment gives the order a payment of its total.
func (c *Change) addPayment(o *Order, provider string, attempt int) *ent.Payment {
	total := Total(o.Order)
	added := &ent.Payment{
		ID: c.NewID(), OrderID: o.ID, Attempt: attempt, Provider: provider, Status: payment.StatusOpen,
		Amount: total.Minor, Currency: total.Currency, Refund: payment.RefundNone, CreatedAt: c.Now,
	}
	o.Payments = append(o.Payments, added)
	return added
}

func (o *Order) lastAttempt() int {
	last := 0
	for _, p := range o.Payments {
		last = max(last, p.Attempt)
	}
	return last
}

// accept makes p, which the change has added or edited, the money that pays the order. The order's status must follow.
func (c *Change) accept(o *Order, p *ent.Payment) {
	p.Status, p.Accepted, p.PaidAt, p.DueAt = payment.StatusPaid, true, &c.Now, nil
	o.PaidAt, o.Pretend = &c.Now, p.Mode == payment.ModeTest
}

// WantsMoney reports whether an order's open payment should stay open.
func WantsMoney(o *ent.Order, now time.Time) bool {
	return o.Status == order.StatusUnpaid && now.Before(o.PayBy)
}

// nextDue says when to ask the provider about an unfinished payment again.
func nextDue(p *ent.Payment, o *ent.Order, now time.Time) time.Time {
	age := now.Sub(p.CreatedAt)
	wait := min(max(age/100, firstRetry), lastRetry)
	switch open := p.Status == payment.StatusOpen; {
	case open && WantsMoney(o, now):
		// This only makes up for a lost webhook.
		wait = min(max(age/2, firstCheck), lastRetry, o.PayBy.Sub(now))
	case open && o.Status == order.StatusUnpaid:
		// The expiry is waiting for the answer, however old the payment is.
		wait = firstRetry
	}
	return now.Add(wait).Truncate(time.Millisecond)
}
