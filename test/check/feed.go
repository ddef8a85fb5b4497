package check

import (
	"cmp"
	"slices"
	"strings"
)

// change is what the manual says of one kind of event.
type change struct {
	// from has the statuses in which it can happen, and to is the one that it leaves. Empty means any, and the same.
	from, to string
	// by has the mutations that cause it. Without any, the server does, unless only the provider can.
	by string
}

var changes = map[string]change{
	"CREATED":           {from: "NONE", to: "UNPAID"},
	"PAID":              {from: "UNPAID EXPIRED", to: "PAID", by: "markOrderPaid startPayment"},
	"CANCELLED":         {from: "UNPAID", to: "CANCELLED", by: "cancelOrder disqualify deleteAccount"},
	"EXPIRED":           {from: "UNPAID", to: "EXPIRED"},
	"SHIPPED":           {from: "PAID", to: "SHIPPED", by: "shipOrder"},
	"COMPLETED":         {from: "SHIPPED", to: "COMPLETED", by: "confirmReceipt"},
	"REFUNDED":          {from: "UNPAID PAID HELD SHIPPED COMPLETED", to: "REFUNDED", by: "refundOrder"},
	"PARTLY_REFUNDED":   {from: "PAID HELD SHIPPED COMPLETED", by: "refundOrder"},
	"HELD":              {from: "UNPAID PAID", to: "HELD"},
	"FREED":             {from: "HELD", to: "PAID"},
	"REFUND_CHANGED":    {from: "PAID HELD SHIPPED COMPLETED"},
	"DISPUTED":          {},
	"DISPUTE_CLOSED":    {},
	"ADDRESS_CHANGED":   {by: "setOrderAddress deleteAccount"},
	"DEADLINE_EXTENDED": {from: "UNPAID", by: "extendOrderDeadline startPayment"},
	"TRACKING_CHANGED":  {from: "SHIPPED", by: "shipOrder"},
	"PAYMENT_NOT_TAKEN": {by: "markOrderPaid"},
	"PAYMENT_RETURNED":  {},
	"PAYMENT_REFUSED":   {},
	"REFUND_FAILED":     {},
}

// byProvider has the kinds of event that a charge can cause, and says whether it can have by a moment.
var byProvider = map[string]func(k *checker, taken Charge, at Moment) bool{
	"PAID": func(_ *checker, taken Charge, at Moment) bool { return taken.At <= at },
	"REFUNDED": func(_ *checker, taken Charge, at Moment) bool {
		return taken.InDashboard > 0 || (taken.Dispute.Status == "LOST" && taken.Dispute.ClosedAt <= at)
	},
	"PARTLY_REFUNDED": func(_ *checker, taken Charge, _ Moment) bool { return taken.InDashboard > 0 },
	"HELD": func(k *checker, taken Charge, at Moment) bool {
		return wasDisputed(k, taken, at) || (!k.Counts(taken) && k.WentLive <= at)
	},
	"DISPUTED": wasDisputed, "FREED": wasDecided, "DISPUTE_CLOSED": wasDecided,
}

func wasDisputed(_ *checker, taken Charge, at Moment) bool {
	return taken.Dispute.Status != "" && taken.Dispute.OpenedAt <= at
}

func wasDecided(_ *checker, taken Charge, at Moment) bool {
	return taken.Dispute.Status != "" && taken.Dispute.ClosedAt <= at
}

// leadsTo has the event that a mutation's success stands for.
var leadsTo = map[string]string{
	"markOrderPaid": "PAID", "cancelOrder": "CANCELLED", "shipOrder": "SHIPPED", "confirmReceipt": "COMPLETED",
	"refundOrder": "REFUNDED", "setOrderAddress": "ADDRESS_CHANGED",
}

// causes returns the calls that can have made an event.
func (k *checker) causes(o Order, e Event) (calls []Call) {
	for field := range strings.FieldsSeq(changes[e.Kind].by) {
		calls = append(calls, keep(k.byField[field], func(c Call) bool {
			concerns := c.Order == o.ID || (c.targets(o.Buyer) && c.Sale == "") || k.mayBar(c, o.Sale, o.Buyer)
			// Only money that is not taken leaves its mark by a call that is refused.
			marks := c.mayHaveActed() || e.Kind == "PAYMENT_NOT_TAKEN"
			return concerns && marks && k.overlaps(c, e.At, e.At) && (field != "deleteAccount" || k.mayBeErased(o.Buyer, e.At))
		})...)
	}
	return calls
}

// eventsHaveCauses follows each order through the feed.
func (k *checker) eventsHaveCauses() {
	for merchant, feed := range k.Feeds {
		for _, e := range feed {
			if o, found := k.orders[e.Order]; !found || k.sales[o.Sale].Merchant != merchant {
				k.broke(Feed, e.At, about{e.Order}, "the feed of %s has %s, which is no order of theirs", merchant, e.Order)
			}
		}
	}
	for _, o := range k.Orders {
		status := "NONE"
		for _, e := range k.events[o.ID] {
			rule, known := changes[e.Kind]
			can := byProvider[e.Kind]
			// Only the merchant revives an order.
			charged := can != nil && (e.Kind != "PAID" || status == "UNPAID") && k.anyCharge(o, func(taken Charge) bool { return can(k, taken, e.At+tick) })
			switch {
			case !known, !slices.Contains(strings.Fields(cmp.Or(rule.from, status)), status), e.Status != cmp.Or(rule.to, status):
				k.broke(Feed, e.At, about{o.ID}, "%s went from %s to %s by %s", o.ID, status, e.Status, e.Kind)
			case e.Kind == "EXPIRED" && e.At < o.PayBy:
				k.broke(NeverOversold, e.At, about{o.ID}, "%s expired before its deadline at %s", o.ID, clock(o.PayBy))
			case (rule.by != "" || can != nil) && !charged && len(k.causes(o, e)) == 0:
				k.broke(Feed, e.At, about{o.ID, o.Buyer}, "%s has the event %s, which no call accounts for", o.ID, e.Kind)
			}
			status = e.Status
		}
		if status != o.Status || !slices.Equal(idsOf(o.History), idsOf(k.events[o.ID])) {
			k.broke(Feed, Never, about{o.ID}, "%v has %d events, and in the feed %d that leave it %s", o, len(o.History), len(k.events[o.ID]), status)
		}
	}
}

func idsOf(events []Event) (ids []string) {
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

// statuses returns those that an order can have had at some moment from..to. Before it was made it had NONE.
func (k *checker) statuses(order string, from, to Moment) []string {
	found := []string{"NONE"}
	for _, e := range k.events[order] {
		if e.At+tick <= from {
			found = []string{e.Status}
		} else if e.At <= to {
			found = append(found, e.Status)
		}
	}
	return slices.Compact(found)
}

// repliesMatchTheFeed wants all that callers heard of an order to have been committed by then.
func (k *checker) repliesMatchTheFeed() {
	for _, c := range k.Calls {
		from := c.Sent
		if c.Path != 0 { // A purchase may show its order as it was made.
			from = k.byPath[c.Path][0].Sent
		}
		for _, o := range c.Orders {
			if statuses := k.statuses(o.ID, from-k.Lag, c.Answered); !slices.Contains(statuses, o.Status) {
				k.broke(OutcomesAreFinal, c.Answered, about{o.ID}, "%s was %s, and not %s: %v", o.ID, strings.Join(statuses, " or "), o.Status, c)
			}
		}
		kind, changes := leadsTo[c.Field]
		happened := func(e Event) bool {
			return (e.Kind == kind || (c.Amount > 0 && e.Kind == "PARTLY_REFUNDED")) && e.At <= c.Answered
		}
		if changes && c.Succeeded() && !slices.ContainsFunc(k.events[c.Order], happened) {
			k.blame(OutcomesAreFinal, c, "the order had no event %s", kind)
		}
	}
}

// readersMissNothing holds the pages of orderEvents and the messages of webhooks against the whole feed.
func (k *checker) readersMissNothing() {
	for _, c := range keep(k.byField["orderEvents"], Call.Succeeded) {
		feed := k.Feeds[c.Targets[0]]
		rest := feed[slices.Index(idsOf(feed), c.After)+1:]
		read := len(c.Events)
		if !hasPrefix(idsOf(rest), idsOf(c.Events)) || (read == 0 && len(rest) > 0 && rest[0].At+tick+k.Lag < c.Sent) {
			k.blame(Feed, c, "the page of %d events is not what follows in the feed", read)
		}
	}
	for _, w := range k.Webhooks {
		feed, reached := idsOf(k.Feeds[w.Merchant]), 0
		for _, message := range w.Messages {
			start := slices.Index(feed, cmp.Or(message...))
			if start < 0 || start > reached || !hasPrefix(feed[start:], message) {
				k.broke(Feed, Never, about{w.ID}, "after %d events, %s got a message that does not follow on", reached, w.ID)
			}
			reached = max(reached, start+len(message))
		}
		if reached < len(feed) && !w.Deleted {
			k.broke(Feed, Never, about{w.ID}, "%s got %d of %d events", w.ID, reached, len(feed))
		}
	}
}

func hasPrefix(all, prefix []string) bool {
	return len(all) >= len(prefix) && slices.Equal(all[:len(prefix)], prefix)
}
