package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"seckill/ent"
	"seckill/ent/dispute"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/internal/platform/access"
	"seckill/internal/platform/money"
)

// The provider's events say when a refund or a dispute ends, so it is asked only in case one is lost.
const (
	firstLook = time.Minute
	lastLook  = 24 * time.Hour
)

// changeMoney is the way of every change to the refunds and disputes of a payment. It lets edit change a
// copy, and then brings the payment's summary, its due time and its order into line. If that ends the order, note says why.
func (c *Change) changeMoney(o *Order, before *ent.Payment, actor access.Actor, note Note, edit func(*ent.Payment)) error {
	p := o.edit(before)
	if p.Refund != payment.RefundNone && len(p.Edges.Refunds) == 0 {
		// An instance of release 2 has made it due during an upgrade.
		c.addRefund(p, p.ID, p.Amount, refund.CauseMerchant).Status = refund.Status(p.Refund)
	}
	edit(p)
	fitRefunds(p)
	sumUpRefunds(p)
	if rows := len(p.Edges.Refunds); len(p.Edges.Disputes) > 0 || rows > 1 || (rows == 1 && p.Refund == payment.RefundNone) {
		if err := c.RequireFormat(); err != nil {
			return err
		}
	}
	if p.DueAt == nil || p.DueAt.After(c.Now) {
		p.DueAt = nextLook(p, c.Now)
	}
	if p.Accepted {
		o.Refunded = sumOfRefunds(p)
		if err := c.followMoney(o, before, p, actor, note); err != nil {
			return err
		}
	}
	c.tellOfRefunds(o, before, p, actor)
	c.tellOfDisputes(o, before, p)
	return nil
}

func sumUpRefunds(p *ent.Payment) {
	p.Problem = ""
	if troubled := findRefund(p, func(r *ent.Refund) bool { return r.Problem != "" }); troubled != nil {
		p.Problem = troubled.Problem
	}
	some := func(matches func(*ent.Refund) bool) bool { return slices.ContainsFunc(p.Edges.Refunds, matches) }
	switch {
	case len(p.Edges.Refunds) == 0, sumOfRefunds(p) < p.Amount && !some(func(r *ent.Refund) bool { return r.Cause == refund.CauseDispute }):
		p.Refund = payment.RefundNone
	case some(func(r *ent.Refund) bool { return r.Status == refund.StatusFailed }):
		p.Refund = payment.RefundFailed
	case some(func(r *ent.Refund) bool { return r.Status == refund.StatusDue }):
		p.Refund = payment.RefundDue
	default:
		p.Refund = payment.RefundDone
	}
}

// nextLook says when to turn to the provider about a payment that is paid. It is nil if nothing is unfinished.
func nextLook(p *ent.Payment, now time.Time) *time.Time {
	var times []time.Time
	if IsDisputed(p) && p.Provider != Manual {
		times = append(times, now.Add(lastLook))
	}
	for _, r := range p.Edges.Refunds {
		switch {
		case r.Status != refund.StatusDue, !IsSent(r) && hasDispute(p, dispute.StatusOpen):
		case IsSent(r):
			times = append(times, now.Add(min(max(now.Sub(r.CreatedAt), firstLook), lastLook)))
		default:
			times = append(times, *cmp.Or(r.RetryAt, &now))
		}
	}
	if len(times) == 0 {
		return nil
	}
	return new(slices.MinFunc(times, time.Time.Compare))
}

// followMoney gives an order the status that the payment which paid it calls for. Money
// that has gone back or is disputed by the time that it is heard of never makes its order PAID.
func (c *Change) followMoney(o *Order, before, p *ent.Payment, actor access.Actor, note Note) error {
	awaitsShipping := o.Status == order.StatusUnpaid || o.Status == order.StatusPaid
	switch {
	case o.Status == order.StatusRefunded:
		return nil
	case hasDispute(p, dispute.StatusLost):
		return c.move(o, order.StatusRefunded, Server, worded("{cause}", "dispute lost"))
	case p.Refund != payment.RefundNone:
		return c.move(o, order.StatusRefunded, actor, note)
	case IsDisputed(p) && awaitsShipping:
		return c.move(o, order.StatusHeld, Server, worded("{cause}", "dispute"))
	case o.Status == order.StatusUnpaid, o.Status == order.StatusHeld && IsDisputed(before) && !IsDisputed(p):
		return c.move(o, order.StatusPaid, Server, Note{})
	default:
		return nil
	}
}

// tellOfRefunds gives the order a new version for each step of a refund that shows. While the order
// stands, that is an event too, as a warehouse whose version has gone stale waits for one.
func (c *Change) tellOfRefunds(o *Order, before, p *ent.Payment, actor access.Actor) {
	for _, r := range p.Edges.Refunds {
		was, amount := findRefund(before, func(was *ent.Refund) bool { return was.ID == r.ID }), money.Money{Minor: r.Amount, Currency: p.Currency}
		if was != nil && was.Status == r.Status && was.Problem == r.Problem && was.Amount == r.Amount {
			continue
		}
		switch o.Version = c.Sale.Version; {
		case r.Status == refund.StatusFailed && (was == nil || was.Status != r.Status):
			c.addOrderEvent(o.Order, orderevent.KindRefundFailed, Server, Note{Text: new(r.Problem)})
		case !standsPaid(o.Order):
		case was == nil && p.Accepted:
			c.addOrderEvent(o.Order, orderevent.KindPartlyRefunded, actor, worded("{amount}", amount))
		default:
			c.addOrderEvent(o.Order, orderevent.KindRefundChanged, Server, worded("{amount} {state}", amount, stateOf(r)))
		}
	}
}

func stateOf(r *ent.Refund) string {
	switch {
	case IsSent(r):
		return "sent"
	case r.Problem != "":
		return "failed"
	default:
		return "tried again"
	}
}

func (c *Change) tellOfDisputes(o *Order, before, p *ent.Payment) {
	for _, d := range p.Edges.Disputes {
		switch status := strings.ToLower(string(d.Status)); {
		case KnowsDispute(before, ProviderDispute{Reference: d.Reference, Status: d.Status}):
		case d.ClosedAt == nil:
			c.addOrderEvent(o.Order, orderevent.KindDisputed, Server, worded("{amount}, {stage}", money.Money{Minor: d.Amount, Currency: p.Currency}, status))
		default:
			c.addOrderEvent(o.Order, orderevent.KindDisputeClosed, Server, worded("{outcome}", status))
		}
	}
}
