package rules

import (
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/payment"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
)

// Stage is how far a payment has come.
type Stage int

// The stages of a payment.
const (
	// Stored is open, but nobody has been given its pay page.
	Stored Stage = iota
	Payable
	Closed
	Paid
	Refunding
	// RefundResting waits for its next try after one has failed.
	RefundResting
	Refunded
	RefundGivenUp
)

// StageOf reads a payment's stage from its row.
func StageOf(p *ent.Payment) Stage {
	switch {
	case p.Refund == payment.RefundDone:
		return Refunded
	case p.Refund == payment.RefundFailed:
		return RefundGivenUp
	case p.Refund == payment.RefundDue && p.Problem != "":
		return RefundResting
	case p.Refund == payment.RefundDue:
		return Refunding
	case p.Status == payment.StatusPaid:
		return Paid
	case p.Status == payment.StatusClosed:
		return Closed
	case p.Reference == "":
		return Stored
	default:
		return Payable
	}
}

// Finding is what has been learned about a payment.
type Finding int

// What there is to learn from a provider.
const (
	// FoundPending means that there is no result yet, or that the provider did not answer.
	FoundPending Finding = iota
	// FoundOpened comes with the pay page.
	FoundOpened
	// FoundNoRoom says that the buyer must wait RetryAfter for a pay page.
	FoundNoRoom
	// FoundRefused says that the provider will make no pay page, with the Problem.
	FoundRefused
	// FoundUnwanted gives up a payment for whose pay page nobody waits any more.
	FoundUnwanted
	FoundClosed
	// FoundPaid comes with the amount.
	FoundPaid
	FoundRefundUnderWay
	FoundRefunded
	// FoundRefundFailed comes with the Problem and FailedRefunds.
	FoundRefundFailed
	// FoundChanged is a notice that does not say enough to act on, so the provider must be asked.
	FoundChanged
	// FoundRefundDoubted is such a notice, which says that a refund has failed.
	FoundRefundDoubted
)

// Report is a finding with its details.
type Report struct {
	Payment        uuid.UUID
	Finding        Finding
	Reference, URL string
	Amount         money.Money
	Problem        string
	FailedRefunds  int
	// Claim is the due time under which the payment loop asked. Once it has moved, there is newer work to do.
	Claim *time.Time
	// Unanswered is the time that was spent in vain on closing the payment.
	Unanswered time.Duration
	// RetryAfter, if set, says when to ask again.
	RetryAfter time.Duration
}

// paymentTransitions are all that a provider's word can do to a payment. A finding
// that a stage does not list changes nothing, so reports may repeat and come in any order.
var paymentTransitions = map[Stage]map[Finding]func(*Change, *Order, *ent.Payment, Report) error{
	Stored: {
		FoundOpened: givePayPage, FoundNoRoom: waitForRoom, FoundRefused: noteRefusal, FoundUnwanted: closePayment,
		FoundPaid: receive, FoundPending: postpone,
	},
	Payable: {FoundClosed: closePayment, FoundPaid: receive, FoundChanged: askNow, FoundRefundDoubted: askNow, FoundPending: postpone},
	Closed:  {FoundPaid: receive},
	Paid:    {},
	Refunding: {
		FoundRefundUnderWay: postpone, FoundRefunded: finishRefund, FoundRefundFailed: failRefund, FoundPending: postpone,
		FoundChanged: askNow, FoundRefundDoubted: askNow,
	},
	// The notices of the last failure must not bring the next try forward.
	RefundResting: {FoundRefundUnderWay: resumeRefund, FoundRefunded: finishRefund, FoundRefundFailed: failRefund, FoundPending: postpone},
	// A bank can still send a refund back.
	Refunded:      {FoundRefundDoubted: reopenRefund},
	RefundGivenUp: {},
}

// Record notes what a provider has said of one of an order's payments.
func Record(report Report) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		p := o.Payment(report.Payment)
		if p == nil {
			return fault.Missing("id", "payment of this order")
		}
		if transition := paymentTransitions[StageOf(p)][report.Finding]; transition != nil {
			return transition(c, o, o.edit(p), report)
		}
		return ErrUnchanged
	}}
}

// Recover notes money that a provider has taken for an order, by a payment whose row the database has lost.
func Recover(provider string, paid Report) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		if o.Payment(paid.Payment) != nil {
			return ErrUnchanged
		}
		p := c.addPayment(o, provider, o.lastAttempt()+1)
		p.ID = paid.Payment
		return receive(c, o, p, paid)
	}}
}

// givePayPage keeps the page from a buyer whose money is no longer wanted.
func givePayPage(_ *Change, o *Order, p *ent.Payment, report Report) error {
	p.Reference, p.URL = report.Reference, report.URL
	return RequireUnpaid(o.Order)
}

// waitForRoom moves the order's deadline by the time that its buyer is told to wait, up to MaxProviderWait in all.
func waitForRoom(c *Change, o *Order, p *ent.Payment, report Report) error {
	from, until := c.Now, c.Now.Add(report.RetryAfter).Truncate(time.Millisecond)
	if p.WaitedUntil != nil && p.WaitedUntil.After(from) {
		from = *p.WaitedUntil
	}
	more := min(until.Sub(from), c.firstDeadline(o).Add(MaxProviderWait).Sub(o.PayBy))
	if o.Status != order.StatusUnpaid || more <= 0 {
		return ErrUnchanged
	}
	o.PayBy, p.WaitedUntil = o.PayBy.Add(more), &until
	c.addOrderEvent(o.Order, orderevent.KindDeadlineExtended, Server, worded("until {until}, for the wait at the {waitedFor}", stamp(o.PayBy), "payment provider"))
	return nil
}

func noteRefusal(c *Change, o *Order, p *ent.Payment, report Report) error {
	p.Problem = report.Problem
	c.addOrderEvent(o.Order, orderevent.KindPaymentRefused, Server, Note{Text: &report.Problem})
	return closePayment(c, o, p, report)
}

func closePayment(_ *Change, _ *Order, p *ent.Payment, _ Report) error {
	p.Status, p.DueAt = payment.StatusClosed, nil
	return nil
}

// receive pays the order if that is unpaid and the amount is its total. Any other money is due to be refunded.
func receive(c *Change, o *Order, p *ent.Payment, report Report) error {
	p.Reference, p.Amount, p.Currency = report.Reference, report.Amount.Minor, report.Amount.Currency
	if o.Status == order.StatusUnpaid && report.Amount == Total(o.Order) {
		return c.accept(o, p, Server, nil)
	}
	p.Status, p.PaidAt, p.Refund, p.DueAt = payment.StatusPaid, &c.Now, payment.RefundDue, &c.Now
	c.addOrderEvent(o.Order, orderevent.KindPaymentReturned, Server, worded("{amount}", report.Amount))
	return nil
}

func askNow(c *Change, _ *Order, p *ent.Payment, _ Report) error {
	p.DueAt = &c.Now
	return nil
}

func postpone(c *Change, o *Order, p *ent.Payment, report Report) error {
	if !report.holdsClaimOn(p) {
		return ErrUnchanged
	}
	if report.Unanswered > 0 && !c.Now.Before(o.PayBy) {
		p.UnansweredMs += (report.Unanswered + firstRetry).Milliseconds()
	}
	p.DueAt = new(nextDue(p, o.Order, c.Now))
	if report.RetryAfter > 0 {
		p.DueAt = new(c.Now.Add(report.RetryAfter).Truncate(time.Millisecond))
	}
	return nil
}

func (r Report) holdsClaimOn(p *ent.Payment) bool {
	return r.Claim != nil && p.DueAt != nil && r.Claim.Equal(*p.DueAt)
}
