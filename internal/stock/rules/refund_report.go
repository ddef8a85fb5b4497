package rules

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/dispute"
	"seckill/ent/refund"
)

// refundRests are the waits between the tries at a refund. A short balance, which is the usual cause of a failure, takes days to fill.
var refundRests = []time.Duration{10 * time.Minute, 2 * time.Hour, 12 * time.Hour, 24 * time.Hour, 48 * time.Hour, 96 * time.Hour}

// ProviderRefund is one try at a refund, as its provider had it at some time. A try only moves from DUE
// to DONE to FAILED, so what is said of it may repeat and come in any order.
type ProviderRefund struct {
	// Reference is empty for a try that the provider did not take up.
	Reference string
	// Refund is the id that seckill sent with it, if seckill did.
	Refund uuid.UUID
	Amount int64
	Status refund.Status
	// Problem says why it failed. It is empty if the provider broke off, and so may or may not have made it.
	Problem string
	// Failures is, for a try without a Reference, how many its refund had had before.
	Failures int
}

// KnowsRefund reports whether a payment's rows already hold all that the provider has said.
func KnowsRefund(p *ent.Payment, said ProviderRefund) bool {
	r := findRefund(p, func(r *ent.Refund) bool { return r.Reference == said.Reference })
	return slices.Contains(p.FailedReferences, said.Reference) || (r != nil && r.Amount == said.Amount && (r.Status == said.Status || said.Status == refund.StatusDue))
}

// noteRefunds takes the failures last, as an old failure says nothing of a refund that a later try has sent.
func (c *Change) noteRefunds(p *ent.Payment, all []ProviderRefund) {
	c.noteSent(p, all)
	for _, said := range all {
		if said.Status != refund.StatusFailed || (said.Reference != "" && KnowsRefund(p, said)) {
			continue
		}
		if r := refundFailedBy(p, said); r != nil {
			if said.Reference == "" && hasDispute(p, dispute.StatusOpen) {
				// The refund is not at fault and only waits, but its next try must not get this one's answer again.
				r.Failures++
			} else {
				c.failRefund(r, said.Problem)
			}
		}
		if said.Reference != "" {
			p.FailedReferences = append(slices.Clip(p.FailedReferences), said.Reference)
		}
	}
	// A try that was cut down to fit beside one that has failed gets its whole amount.
	c.noteSent(p, all)
}

func (c *Change) noteSent(p *ent.Payment, all []ProviderRefund) {
	for _, said := range all {
		if said.Status != refund.StatusFailed && !KnowsRefund(p, said) {
			r := c.refundSentBy(p, said)
			r.Reference, r.Amount, r.Status, r.Problem, r.RetryAt = said.Reference, said.Amount, said.Status, "", nil
		}
	}
	fitRefunds(p)
}

// refundSentBy returns the refund that a try has sent. One that was made at the provider is a refund of
// its own, unless it is for the very amount of one that has failed, or beside which there is no room for it.
func (c *Change) refundSentBy(p *ent.Payment, said ProviderRefund) *ent.Refund {
	own := findRefund(p, func(r *ent.Refund) bool { return r.ID == said.Refund })
	if known := findRefund(p, func(r *ent.Refund) bool { return r.Reference == said.Reference }); known != nil {
		return known
	}
	if own != nil && own.Reference == "" {
		return own
	}
	noRoom := sumOfRefunds(p)+said.Amount > p.Amount
	stoodFor := findRefund(p, func(r *ent.Refund) bool {
		return r.Reference == "" && r.Cause != refund.CauseDispute && r.Amount == said.Amount && (r.Problem != "" || noRoom)
	})
	switch {
	case stoodFor != nil:
		return stoodFor
	case own == nil && said.Refund != uuid.Nil:
		// A restore has lost it. With its id, its idempotency key holds again.
		return c.addRefund(p, said.Refund, said.Amount, refund.CauseMerchant)
	default:
		return c.addRefund(p, uuid.Nil, said.Amount, refund.CauseProvider)
	}
}

// refundFailedBy returns the refund that is owed again. There is none if the books never counted on the try.
func refundFailedBy(p *ent.Payment, said ProviderRefund) *ent.Refund {
	if said.Reference == "" {
		return findRefund(p, func(r *ent.Refund) bool {
			return r.ID == said.Refund && !IsSent(r) && r.Failures == said.Failures && r.Amount == said.Amount
		})
	}
	return findRefund(p, func(r *ent.Refund) bool {
		// Release 2 stored no references.
		unnamed := r.Reference == "" && r.Status == refund.StatusDone && r.Cause != refund.CauseDispute && r.Amount == said.Amount
		return r.Reference == said.Reference || (r.ID == said.Refund && !IsSent(r)) || unnamed
	})
}

func (c *Change) failRefund(r *ent.Refund, problem string) {
	r.Failures++
	if problem == "" {
		r.RetryAt = new(c.Now.Add(firstRetry))
		return
	}
	r.Status, r.Reference, r.Problem, r.RetryAt = refund.StatusFailed, "", problem, nil
	if r.Tries++; r.Tries <= len(refundRests) {
		r.Status, r.RetryAt = refund.StatusDue, new(c.Now.Add(refundRests[r.Tries-1]))
	}
}

// fitRefunds keeps a payment's refunds within its amount. The money of a lost dispute has
// what the sent refunds leave, and those that are not sent yet have the rest, the oldest first.
func fitRefunds(p *ent.Payment) {
	left := p.Amount
	for _, takesPart := range []func(*ent.Refund) bool{
		func(r *ent.Refund) bool { return r.Reference != "" },
		func(r *ent.Refund) bool { return r.Reference == "" && IsSent(r) && r.Cause != refund.CauseDispute },
		func(r *ent.Refund) bool { return r.Cause == refund.CauseDispute },
		func(r *ent.Refund) bool { return !IsSent(r) },
	} {
		for _, r := range p.Edges.Refunds {
			if !takesPart(r) {
				continue
			}
			if lost := findDispute(p, func(d *ent.Dispute) bool { return d.ID == r.ID }); lost != nil {
				r.Amount = lost.Amount
			}
			if r.Amount = min(r.Amount, left); r.Amount == 0 {
				r.Status, r.Problem, r.RetryAt = refund.StatusDone, "", nil
			}
			left -= r.Amount
		}
	}
}
