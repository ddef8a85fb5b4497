package check

import (
	"slices"
	"time"
)

// mostNotTaken is the schema's limit on the PAYMENT_NOT_TAKEN events of one order.
const mostNotTaken = 20

// kept returns the payments whose money the shop has kept.
func (o Order) kept() []Payment {
	return keep(o.Payments, func(p Payment) bool { return p.Status == "PAID" && p.Refund == "NONE" })
}

// charge returns the zero one for a reference that is not the provider's.
func (k *checker) charge(reference string) Charge {
	if i := slices.IndexFunc(k.Charges, func(taken Charge) bool { return taken.Reference == reference }); i >= 0 {
		return k.Charges[i]
	}
	return Charge{}
}

func (k *checker) anyCharge(o Order, matches func(Charge) bool) bool {
	return slices.ContainsFunc(k.Charges, func(taken Charge) bool { return taken.Order == o.ID && matches(taken) })
}

// chargesAreKeptOrReturned follows each charge to the order that it paid, or back to its buyer.
func (k *checker) chargesAreKeptOrReturned() {
	for _, taken := range keep(k.Charges, k.Counts) {
		o := k.orders[taken.Order]
		subjects := about{taken.Order}
		expired := slices.IndexFunc(k.events[o.ID], func(e Event) bool { return e.Kind == "EXPIRED" })
		kept := keep(o.kept(), func(p Payment) bool { return p.Reference == taken.Reference })
		withBank := taken.Dispute.Status == "OPEN" || taken.Dispute.Status == "LOST"
		switch {
		case len(kept) > 0 && (taken.Refunded != kept[0].sent() || taken.Amount != o.Total):
			k.broke(Money, Never, subjects, "%s costs %d, and is paid by a charge of %d of which %d went back", o.ID, o.Total, taken.Amount, taken.Refunded)
		case len(kept) > 0 && taken.Dispute.Status == "LOST":
			k.broke(Money, Never, subjects, "%s ended %s, though its dispute was lost", o.ID, o.Status)
		case len(kept) == 0 && taken.Refunded != taken.Amount && !withBank:
			k.broke(Money, Never, subjects, "%s ended %s, and %d of the %d in %s went back", taken.Order, o.Status, taken.Refunded, taken.Amount, taken.Reference)
		case expired >= 0 && taken.At < o.PayBy && taken.Amount == o.Total && !k.wasSilentUntil(k.events[o.ID][expired].At):
			k.broke(Money, Never, subjects, "%s was paid in time, at %s, and expired", o.ID, clock(taken.At))
		}
	}
}

// providerPatience is for how long the provider must give no result before an order expires without its word.
const providerPatience = 20 * time.Second

func (k *checker) wasSilentUntil(at Moment) bool {
	for back := Moment(0); back <= providerPatience; back += PromisedWithin {
		if !k.troubled(Everyone, at-back-PromisedWithin, at-back+PromisedWithin, Provider) {
			return false
		}
	}
	return true
}

// ordersArePaidOnce wants one payment kept for each order that stands paid, and none for any other.
func (k *checker) ordersArePaidOnce() {
	for _, o := range k.Orders {
		wanted := 0
		if standsPaid(o.Status) {
			wanted = 1
		}
		if kept := len(o.kept()); kept != wanted {
			k.broke(Money, Never, about{o.ID}, "%s ended %s with %d payments kept", o.ID, o.Status, kept)
		}
		if price := k.sales[o.Sale].priceOf(o.Variant); o.Total != price*int64(o.Units) {
			k.broke(Money, Never, about{o.ID}, "%s costs %d for %d units at %d", o.ID, o.Total, o.Units, price)
		}
		for _, p := range o.Payments {
			if p.Status == "PAID" && !k.wasBrought(o, p) {
				k.broke(Money, Never, about{o.ID}, "%s is paid by %s, which nobody paid", o.ID, p.Reference)
			}
		}
	}
	for _, c := range k.byField["markOrderPaid"] {
		o := k.orders[c.Order]
		taken := slices.ContainsFunc(o.Payments, func(p Payment) bool { return p.Status == "PAID" && p.Reference == c.Key })
		notes := keep(k.events[o.ID], func(e Event) bool { return e.Kind == "PAYMENT_NOT_TAKEN" })
		noted := len(notes) == mostNotTaken || slices.ContainsFunc(notes, func(e Event) bool { return e.Note == c.Key })
		if (c.Succeeded() && !taken) || (c.Code == "ORDER_RELEASED" && !noted && o.Total > 0) {
			k.blame(Money, c, "the order has no trace of this money")
		}
	}
}

func (k *checker) wasBrought(o Order, p Payment) bool {
	if p.Provider != "MANUAL" {
		return k.charge(p.Reference).Order == o.ID
	}
	return o.Total == 0 || k.anyCall(func(c Call) bool { return c.Order == o.ID && c.Key == p.Reference && c.mayHaveActed() }, "markOrderPaid")
}
