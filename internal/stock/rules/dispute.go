package rules

import (
	"slices"
	"time"

	"seckill/ent"
	"seckill/ent/dispute"
	"seckill/ent/order"
	"seckill/ent/refund"
)

// disputeStages are in the only order in which a dispute can pass through them, so what is said of one may repeat and come in any order.
var disputeStages = []dispute.Status{dispute.StatusInquiry, dispute.StatusDropped, dispute.StatusOpen, dispute.StatusLost, dispute.StatusWon}

// ProviderDispute is a dispute as its provider had it at some time.
type ProviderDispute struct {
	Reference string
	Amount    int64
	Status    dispute.Status
}

// KnowsDispute reports whether a payment's rows already hold all that the provider has said.
func KnowsDispute(p *ent.Payment, said ProviderDispute) bool {
	d := findDispute(p, func(d *ent.Dispute) bool { return d.Reference == said.Reference })
	return d != nil && slices.Index(disputeStages, d.Status) >= slices.Index(disputeStages, said.Status)
}

// IsDisputed reports whether a bank has yet to decide about a payment.
func IsDisputed(p *ent.Payment) bool { return hasDispute(p, dispute.StatusInquiry, dispute.StatusOpen) }

func (c *Change) noteDispute(p *ent.Payment, said ProviderDispute) {
	if KnowsDispute(p, said) {
		return
	}
	d := findDispute(p, func(d *ent.Dispute) bool { return d.Reference == said.Reference })
	if d == nil {
		d = &ent.Dispute{ID: c.NewID(), PaymentID: p.ID, Reference: said.Reference, OpenedAt: c.Now}
		p.Edges.Disputes = append(p.Edges.Disputes, d)
	} else if !isWithdrawn(d.Status) && isWithdrawn(said.Status) {
		d.OpenedAt = c.Now
	}
	d.Status, d.Amount, d.ClosedAt = said.Status, said.Amount, nil
	if d.Status != dispute.StatusInquiry && d.Status != dispute.StatusOpen {
		d.ClosedAt = new(slices.MaxFunc([]time.Time{c.Now, d.OpenedAt.Add(time.Millisecond)}, time.Time.Compare))
	}
	if d.Status == dispute.StatusLost {
		c.addRefund(p, d.ID, d.Amount, refund.CauseDispute).Status = refund.StatusDone
	}
}

// isWithdrawn reports whether the provider has, at some time, taken the money of a dispute with this status.
func isWithdrawn(status dispute.Status) bool {
	return status != dispute.StatusInquiry && status != dispute.StatusDropped
}

func hasDispute(p *ent.Payment, statuses ...dispute.Status) bool {
	return findDispute(p, func(d *ent.Dispute) bool { return slices.Contains(statuses, d.Status) }) != nil
}

func findDispute(p *ent.Payment, matches func(*ent.Dispute) bool) *ent.Dispute {
	if i := slices.IndexFunc(p.Edges.Disputes, matches); i >= 0 {
		return p.Edges.Disputes[i]
	}
	return nil
}

// HoldPretend keeps an order that pretend money paid from being shipped if the shop is live, and frees it if not.
func HoldPretend(live bool) OrderChange {
	return OrderChange{NeedsRefunds, func(c *Change, o *Order) error {
		switch {
		case o.Pretend && live && o.Status == order.StatusPaid:
			if err := c.RequireFormat(); err != nil {
				return err
			}
			return c.move(o, order.StatusHeld, Server, worded("{cause}", "pretend money"))
		case o.Pretend && !live && o.Status == order.StatusHeld && !IsDisputed(o.AcceptedPayment()):
			return c.move(o, order.StatusPaid, Server, Note{})
		default:
			return ErrUnchanged
		}
	}}
}
