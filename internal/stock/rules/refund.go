package rules

import (
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/payment"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

// refundRests are the waits between the tries at a refund. A short balance, which is the usual cause of a failure, takes days to fill.
var refundRests = []time.Duration{10 * time.Minute, 2 * time.Hour, 12 * time.Hour, 24 * time.Hour, 48 * time.Hour, 96 * time.Hour}

// Refund undoes a paid order, and makes the return of its money due.
func Refund(reason *string, actor access.Actor) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		if o.Status == order.StatusRefunded {
			return ErrUnchanged
		}
		if err := c.move(o, order.StatusRefunded, actor, reason); err != nil {
			return err
		}
		paid := o.AcceptedPayment()
		if paid == nil {
			return fault.Because(fault.InvalidState, "NO_PAYMENT", "The order has no payment on record. Run seckill audit.")
		}
		if paid = o.edit(paid); paid.Provider == Manual {
			paid.Refund = payment.RefundDone
		} else {
			paid.Refund, paid.DueAt = payment.RefundDue, &c.Now
		}
		return nil
	}}
}

// Each step of a refund that shows gives the order a new version, so that its subscribers hear of it.

func finishRefund(c *Change, o *Order, p *ent.Payment, report Report) error {
	if !report.holdsClaimOn(p) {
		return ErrUnchanged
	}
	p.Refund, p.Problem, p.DueAt, o.Version = payment.RefundDone, "", nil, c.Sale.Version
	return nil
}

func failRefund(c *Change, o *Order, p *ent.Payment, report Report) error {
	if !report.holdsClaimOn(p) {
		return ErrUnchanged
	}
	p.Problem, p.FailedRefunds, o.Version = report.Problem, report.FailedRefunds, c.Sale.Version
	if p.RefundTries++; p.RefundTries <= len(refundRests) {
		p.DueAt = new(c.Now.Add(refundRests[p.RefundTries-1]))
		return nil
	}
	p.Refund, p.DueAt = payment.RefundFailed, nil
	c.addOrderEvent(o.Order, orderevent.KindRefundFailed, Server, Note{Text: &report.Problem})
	return nil
}

func resumeRefund(c *Change, o *Order, p *ent.Payment, report Report) error {
	p.Problem, o.Version = "", c.Sale.Version
	return postpone(c, o, p, report)
}

func reopenRefund(c *Change, o *Order, p *ent.Payment, _ Report) error {
	p.Refund, p.Problem, p.DueAt, o.Version = payment.RefundDue, "", &c.Now, c.Sale.Version
	return nil
}

// RetryRefund starts the tries at a refund that has failed anew, and leaves one that is under way or done alone.
func RetryRefund(paymentID uuid.UUID) OrderChange {
	return OrderChange{apply: func(c *Change, o *Order) error {
		switch p := o.Payment(paymentID); StageOf(p) {
		case RefundResting, RefundGivenUp:
			p = o.edit(p)
			p.RefundTries = 0
			return reopenRefund(c, o, p, Report{})
		case Refunding, Refunded:
			return ErrUnchanged
		default:
			return fault.Because(fault.InvalidState, "NO_REFUND", "This payment has no refund to try again.")
		}
	}}
}
