package check

import "slices"

// standsPaid reports whether an order of a status has its buyer's money.
func standsPaid(status string) bool {
	return slices.Contains([]string{"PAID", "HELD", "SHIPPED", "COMPLETED"}, status)
}

// paidBy returns the charge that paid an order, which is the zero one if none did.
func (k *checker) paidBy(o Order) Charge {
	paid := keep(o.Payments, func(p Payment) bool { return p.Status == "PAID" && p.Amount == o.Total })
	// The merchant's money is recorded only if the order takes it, and a charge beside it goes back.
	if len(paid) == 0 || slices.ContainsFunc(paid, func(p Payment) bool { return p.Provider == "MANUAL" }) {
		return Charge{}
	}
	return k.charge(paid[0].Reference)
}

// mustHold reports whether the shop knew at a moment that it must not ship for a charge.
func (k *checker) mustHold(taken Charge, at Moment) bool {
	d := taken.Dispute
	return (!k.Counts(taken) && k.WentLive < at) || (d.HeardAt > 0 && d.HeardAt < at && (at < d.ClosedAt || d.Status == "LOST"))
}

// heldOrdersAreNotShipped wants an order that is disputed, or pretend in a live shop, neither shipped nor shown as PAID.
func (k *checker) heldOrdersAreNotShipped() {
	for _, o := range k.Orders {
		taken := k.paidBy(o)
		for _, e := range k.events[o.ID] {
			if (e.Kind == "SHIPPED" || e.Status == "PAID") && k.mustHold(taken, e.At) && k.mustHold(taken, e.At+tick) {
				k.broke(Shipping, e.At, about{o.ID}, "%s was left %s by %s while it had to be held", o.ID, e.Status, e.Kind)
			}
		}
		for _, seen := range k.shownOrders[o.ID] {
			if seen.as.Status == "PAID" && k.mustHold(taken, seen.in.Sent-k.Lag) && k.mustHold(taken, seen.in.Answered) {
				k.blame(Shipping, *seen.in, "%s was shown as PAID while it had to be held", o.ID)
			}
		}
		for _, c := range k.byField["refundOrder"] {
			if c.Order == o.ID && c.Reason == "DISPUTED" && !k.Counts(taken) && k.WentLive < c.Sent {
				k.blame(Shipping, c, "a pretend order can always be cleared in a live shop")
			}
		}
		undecided := taken.Dispute.Status == "INQUIRY" || taken.Dispute.Status == "OPEN"
		if (o.Status == "PAID" || o.Status == "HELD") && (o.Status == "HELD") != (undecided || !k.Counts(taken)) {
			k.broke(Shipping, Never, about{o.ID}, "%s ended %s, and is paid by %+v", o.ID, o.Status, taken)
		}
	}
}
