package check

import (
	"fmt"
	"slices"
)

// aVersionNamesOneState compares every two sights of an order or a sale.
func (k *checker) aVersionNamesOneState() {
	for id, all := range k.shownOrders {
		for i, now := range all {
			for _, before := range all[:i] {
				at, a, b := max(before.in.Answered, now.in.Answered), before.as, now.as
				switch {
				case a.Version == b.Version && a.OrderState != b.OrderState:
					k.broke(Versions, at, about{id}, "one version is both %v (to pay by %s) and %v (%s)", a, clock(a.PayBy), b, clock(b.PayBy))
				case a.Version == b.Version && a.refunds() != b.refunds() && outlasts(all, before) && outlasts(all, now):
					k.broke(Versions, at, about{id}, "%v has both the refunds %q and %q", a, a.refunds(), b.refunds())
				case a.Version > b.Version && before.in.Answered < now.in.Sent-k.Lag:
					k.broke(Versions, at, about{id}, "%v was shown after %v", b, a)
				}
			}
		}
	}
	for id, all := range k.shownSales {
		byVersion := map[int]Sale{}
		for _, seen := range all {
			s := seen.as
			if other, found := byVersion[s.Version]; found && (other.String() != s.String() || other.Limit != s.Limit || other.Price != s.Price) {
				k.broke(Versions, seen.in.Answered, about{id}, "one version has two sets of terms: %v and %v", other, s)
			}
			byVersion[s.Version] = s
		}
	}
}

// paidOrdersChangeByEvents wants an event whenever the version of a paid order has risen, as a warehouse learns of that in no other way.
func (k *checker) paidOrdersChangeByEvents() {
	for id, all := range k.shownOrders {
		all = keep(all, func(seen shown[Order]) bool { return seen.in.Path == 0 && standsPaid(seen.as.Status) })
		for i := 1; i < len(all); i++ {
			before, now := all[i-1], all[i]
			between := func(e Event) bool { return before.in.Sent-k.Lag <= e.At+tick && e.At <= now.in.Answered }
			if now.as.Version > before.as.Version && !slices.ContainsFunc(k.events[id], between) {
				k.broke(Feed, now.in.Answered, about{id}, "%v became %v without an event", before.as, now.as)
			}
		}
	}
}

func (o Order) refunds() (text string) {
	for _, p := range o.Payments {
		if p.Refund != "NONE" {
			text += fmt.Sprint(p.Reference, " ", p.Refund, ";")
		}
	}
	return text
}

// outlasts reports whether the version in a reply still stood after it. Only then are the payments, which are read later, of that version.
func outlasts(all []shown[Order], one shown[Order]) bool {
	return slices.ContainsFunc(all, func(later shown[Order]) bool {
		return later.as.Version == one.as.Version && later.in.Sent > one.in.Answered
	})
}

// staleVersionsAreRefused wants a parcel to go where its sender read, and an approval to be of the terms that were reviewed.
func (k *checker) staleVersionsAreRefused() {
	sent := map[string]bool{}
	for _, c := range k.byField["shipOrder"] {
		// A repeat succeeds whatever its version.
		repeated := sent[c.Key]
		if sent[c.Key] = true; repeated || !c.Succeeded() || c.Version == nil || len(c.Orders) == 0 {
			continue
		}
		for _, seen := range k.shownOrders[c.Order] {
			moved := seen.as.Version == *c.Version && seen.as.Address != c.Orders[0].Address
			if moved || (seen.as.Version > *c.Version && seen.in.Answered < c.Sent) {
				k.blame(Versions, c, "the version that was sent is stale, for there was %v", seen.as)
				break
			}
		}
	}
	for _, c := range keep(k.byField["approveSale"], Call.Succeeded) {
		// So does the approval of a sale that is approved.
		rivals := keep(k.byField["approveSale"], func(other Call) bool { return other.Sale == c.Sale && other.mayHaveActed() && other.Sent <= c.Answered })
		newer := func(seen shown[Sale]) bool { return !seen.as.approved() && seen.as.Version > *c.Version }
		if c.Version != nil && len(rivals) == 1 && slices.ContainsFunc(k.shownSales[c.Sale], newer) {
			k.blame(Versions, c, "the application had changed since that version")
		}
	}
}
