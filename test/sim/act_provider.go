package sim

import (
	"strings"
	"time"

	"seckill/test/check"
	"seckill/test/stripetest"
)

// disputeSteps has what can follow each status of a dispute, and the API's word for the status.
var disputeSteps = map[string]struct {
	shown string
	next  []string
}{
	stripetest.InquiryNeedsResponse: {"INQUIRY", []string{stripetest.InquiryUnderReview, stripetest.InquiryClosed, stripetest.NeedsResponse}},
	stripetest.InquiryUnderReview:   {"INQUIRY", []string{stripetest.InquiryClosed, stripetest.NeedsResponse}},
	stripetest.NeedsResponse:        {"OPEN", []string{stripetest.UnderReview, stripetest.Won, stripetest.Lost}},
	stripetest.UnderReview:          {"OPEN", []string{stripetest.Won, stripetest.Lost}},
	stripetest.InquiryClosed:        {shown: "DROPPED"},
	stripetest.Won:                  {shown: "WON"},
	stripetest.Lost:                 {shown: "LOST"},
}

// onCharge makes an action of something that happens to a charge at the provider.
func onCharge(happen func(*actor, *check.Charge)) func(*actor) {
	return func(a *actor) {
		follows := a.followsFocus()
		taken := pick(a.day, a.charges, mostly(a.day, func(c *check.Charge) bool { return a.history.Counts(*c) }),
			func(c *check.Charge) bool { return follows && a.order(c.Order) == a.focus.order })
		if taken != nil {
			a.focus.order = a.order(taken.Order)
			happen(a, taken)
		}
	}
}

// announce sends an event about a charge as it is now: never, once or twice, and at times so late that later ones overtake it.
func (a *actor) announce(event string, taken *check.Charge) {
	body := a.stripe.Event(event, taken.Reference)
	for range oneOf(a.day, 0, 1, 1, 1, 2) {
		a.spawn(func(a *actor) {
			a.pause(a.upTo(oneOf(a.day, slow, slow, 8*time.Second)))
			if a.notify(body) && strings.HasPrefix(event, "charge.dispute.") && taken.Dispute.HeardAt == 0 {
				taken.Dispute.HeardAt = a.now()
			}
			a.readOrder(a.asOperator(), taken.Order)
		})
	}
}

// announceRefund sends one of the events that every refund has, whoever made it.
func (a *actor) announceRefund(taken *check.Charge) {
	if len(a.stripe.Refunds(taken.Reference)) > 0 {
		a.announce(oneOf(a.day, stripetest.RefundCreated, stripetest.RefundUpdated, stripetest.ChargeRefunded, stripetest.ChargeRefundUpdated), taken)
	}
}

// refundAtProvider is a refund in the dashboard, of the whole or a part.
func (a *actor) refundAtProvider(taken *check.Charge) {
	if amount := a.partOf(taken.Amount, 0); a.stripe.RefundInDashboard(taken.Reference, amount) {
		taken.InDashboard += amount
		a.announceRefund(taken)
	}
}

// finishRefund has a pending refund go through, or any fail at the bank. The merchant may then try it again.
func (a *actor) finishRefund(taken *check.Charge) {
	refunds := a.stripe.Refunds(taken.Reference)
	if len(refunds) == 0 {
		return
	}
	i := a.random.IntN(len(refunds))
	succeeds := refunds[i].Status == "pending" && a.chance(50)
	a.stripe.FinishNthRefund(taken.Reference, i, succeeds)
	if succeeds {
		a.announce(stripetest.RefundUpdated, taken)
		return
	}
	a.announce(stripetest.RefundFailed, taken)
	a.pause(a.upTo(2 * time.Second))
	o := a.order(taken.Order)
	a.readOrder(a.asMerchantOf(o), o.ID)
	a.retryRefunds(a.asMerchantOf(o), *o)
}

func (a *actor) finishPendingRefunds() {
	for _, taken := range a.charges {
		for i, refund := range a.stripe.Refunds(taken.Reference) {
			if refund.Status == "pending" {
				a.stripe.FinishNthRefund(taken.Reference, i, true)
				a.announce(stripetest.RefundUpdated, taken)
			}
		}
	}
}

// dispute opens a dispute or an inquiry, and takes it step by step to its end. Some are still undecided when the day is over.
func (a *actor) dispute(taken *check.Charge) {
	if taken.Dispute.Status != "" {
		return
	}
	a.stripe.Dispute(taken.Reference, a.chance(40))
	step := disputeSteps[a.stripe.Disputes(taken.Reference)[0].Status]
	taken.Dispute = check.Dispute{Status: step.shown, OpenedAt: a.now(), ClosedAt: check.Never}
	a.announce(stripetest.DisputeCreated, taken)
	for len(step.next) > 0 && !a.chance(12) {
		a.pause(a.upTo(6 * time.Second))
		status, event := oneOf(a.day, step.next...), stripetest.DisputeUpdated
		a.stripe.MoveDispute(taken.Reference, status)
		step = disputeSteps[status]
		if taken.Dispute.Status = step.shown; len(step.next) == 0 {
			taken.Dispute.ClosedAt, event = a.now(), stripetest.DisputeClosed
		}
		a.announce(event, taken)
	}
}
