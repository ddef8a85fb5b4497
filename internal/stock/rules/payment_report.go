package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/payment"
	"seckill/ent/refund"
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
)

// StageOf reads a payment's stage from its row.
func StageOf(p *ent.Payment) Stage {
	switch {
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
	// FoundPaid comes with the amount, and with some or all of the payment's refunds and disputes.
	FoundPaid
	// FoundChanged is a notice that does not say enough to act on, so the provider must be asked.
	FoundChanged
	// FoundOutOfReach gives up what is unfinished, as the shop no longer has the payment's provider.
	FoundOutOfReach
)

// Report is a finding with its details.
type Report struct {
	Payment        uuid.UUID
	Finding        Finding
	Reference, URL string
	Intent         string
	Mode           payment.Mode
	Amount         money.Money
	Refunds        []ProviderRefund
	Disputes       []ProviderDispute
	Problem        string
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
		FoundPaid: receive, FoundPending: postpone, FoundOutOfReach: closePayment,
	},
	Payable: {FoundClosed: closePayment, FoundPaid: receive, FoundChanged: askNow, FoundPending: postpone, FoundOutOfReach: closePayment},
	Closed:  {FoundPaid: receive},
	Paid:    {FoundPaid: noteReturns, FoundChanged: askNow, FoundPending: postpone, FoundOutOfReach: giveUpRefunds},
}

// Record notes what a provider has said of one of an order's payments.
func Record(report Report) OrderChange {
	return OrderChange{NeedsRefunds, func(c *Change, o *Order) error {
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

// Recover is Record for money that came by a payment whose row the database has lost.
func Recover(provider string, paid Report) OrderChange {
	return OrderChange{NeedsRefunds, func(c *Change, o *Order) error {
		if o.Payment(paid.Payment) == nil {
			c.addPayment(o, provider, o.lastAttempt()+1).ID = paid.Payment
		}
		return Record(paid).apply(c, o)
	}}
}

// IsNews reports whether a payment that is paid, and has its refunds and disputes, lacks any of the report.
func (r Report) IsNews(p *ent.Payment) bool {
	return p.Intent != r.Intent ||
		slices.ContainsFunc(r.Refunds, func(said ProviderRefund) bool { return said.Reference == "" || !KnowsRefund(p, said) }) ||
		slices.ContainsFunc(r.Disputes, func(said ProviderDispute) bool { return !KnowsDispute(p, said) })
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
	p.Reference, p.Amount, p.Currency, p.Mode = report.Reference, report.Amount.Minor, report.Amount.Currency, cmp.Or(p.Mode, report.Mode)
	if o.Status == order.StatusUnpaid && report.Amount == Total(o.Order) {
		c.accept(o, p)
	} else {
		p.Status, p.PaidAt, p.DueAt = payment.StatusPaid, &c.Now, nil
		c.addRefund(p, uuid.Nil, p.Amount, refund.CauseUnwanted)
		c.addOrderEvent(o.Order, orderevent.KindPaymentReturned, Server, worded("{amount}", report.Amount))
	}
	return c.noteStatement(o, p, report)
}

// noteReturns notes the refunds and disputes of a payment that is known to be paid.
func noteReturns(c *Change, o *Order, p *ent.Payment, report Report) error {
	if report.holdsClaimOn(p) {
		p.DueAt = nil
	} else if !report.IsNews(p) {
		return ErrUnchanged
	}
	return c.noteStatement(o, p, report)
}

func (c *Change) noteStatement(o *Order, p *ent.Payment, report Report) error {
	return c.changeMoney(o, p, Server, worded("{cause}", "refunded at the provider"), func(p *ent.Payment) {
		p.Intent = cmp.Or(p.Intent, report.Intent)
		for _, said := range report.Disputes {
			c.noteDispute(p, said)
		}
		c.noteRefunds(p, report.Refunds)
	})
}

// giveUpRefunds counts those of pretend money as done, as nobody is owed anything.
func giveUpRefunds(c *Change, o *Order, p *ent.Payment, _ Report) error {
	err := c.changeMoney(o, p, Server, Note{}, func(p *ent.Payment) {
		for _, r := range p.Edges.Refunds {
			if p.Mode == payment.ModeTest {
				r.Status, r.Problem, r.RetryAt = refund.StatusDone, "", nil
			} else if r.Status == refund.StatusDue {
				r.Status, r.Problem, r.RetryAt = refund.StatusFailed, "The shop has left the account that took this payment. Refund it there.", nil
			}
		}
	})
	o.Payment(p.ID).DueAt = nil
	return err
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
