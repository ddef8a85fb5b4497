package check

import (
	"slices"
	"time"
)

// reopensWithin is how soon an account can buy again after its deletion was cut off.
const reopensWithin = 70 * time.Second

func (k *checker) deletions(account string) []Call {
	return keep(k.byField["deleteAccount"], func(c Call) bool { return c.targets(account) })
}

// wasShown reports whether some sight of one of a buyer's orders matches.
func (k *checker) wasShown(buyer string, matches func(shown[Order]) bool) bool {
	return slices.ContainsFunc(k.Orders, func(o Order) bool { return o.Buyer == buyer && slices.ContainsFunc(k.shownOrders[o.ID], matches) })
}

// isErased reports whether an account was surely erased before a moment.
func (k *checker) isErased(account string, at Moment) bool {
	deletions := k.deletions(account)
	return len(deletions) > 0 && (slices.ContainsFunc(deletions, func(c Call) bool { return c.Succeeded() && c.Answered < at }) ||
		k.wasShown(account, func(seen shown[Order]) bool { return seen.as.BuyerErased && seen.in.Answered < at }))
}

// mayBeErased does not count a deletion that was cut off, if the account was seen to be there afterwards.
func (k *checker) mayBeErased(account string, at Moment) bool {
	return slices.ContainsFunc(k.deletions(account), func(c Call) bool {
		outlived := func(seen shown[Order]) bool { return !seen.as.BuyerErased && seen.in.Sent > k.over(c) }
		return c.Sent-tick <= at && (c.Succeeded() || (c.Undecided() && !k.wasShown(account, outlived)))
	})
}

// mayBeLeaving reports whether a deletion can have kept an account from buying at some moment from..to.
func (k *checker) mayBeLeaving(account string, from, to Moment) bool {
	return k.mayBeErased(account, to) || slices.ContainsFunc(k.deletions(account), func(c Call) bool {
		return k.overlaps(c, from-k.Lag, to) || (c.Undecided() && k.overlaps(c, from-reopensWithin, to))
	})
}

// erasureIsAllOrNothing wants an address to go when its buyer is erased, and only then.
func (k *checker) erasureIsAllOrNothing() {
	for id, all := range k.shownOrders {
		for i, now := range all {
			o, c := now.as, *now.in
			hadAddress := slices.ContainsFunc(all[:i], func(before shown[Order]) bool { return before.as.Address != "" && before.as.Version < o.Version })
			if (o.BuyerErased || (hadAddress && o.Address == "")) && !k.mayBeErased(o.Buyer, c.Answered) {
				k.broke(Erasure, c.Answered, about{id, o.Buyer}, "%s lost its address or its buyer's name, though %s was not erased", id, o.Buyer)
				break
			}
			if k.isErased(o.Buyer, c.Sent-k.Lag) && (!o.BuyerErased || o.Address != "") {
				k.broke(Erasure, c.Answered, about{id, o.Buyer}, "%s kept its address or its buyer's name, though %s was erased", id, o.Buyer)
				break
			}
		}
	}
	for _, c := range keep(k.byField["deleteAccount"], Call.Succeeded) {
		for _, o := range k.Orders {
			statuses := k.statuses(o.ID, c.Answered, c.Answered)
			if c.targets(o.Buyer) && len(statuses) == 1 && (statuses[0] == "UNPAID" || statuses[0] == "PAID") {
				k.broke(Erasure, c.Answered, about{o.ID, o.Buyer}, "%s was erased while %s was %s", o.Buyer, o.ID, statuses[0])
			}
		}
	}
}

// erasureShutsBuyingFirst finds a buyer who took units after their deletion had begun to cancel, and before it was answered.
func (k *checker) erasureShutsBuyingFirst() {
	for _, deletion := range k.byField["deleteAccount"] {
		began := Never
		for _, o := range k.Orders {
			for _, e := range k.events[o.ID] {
				if deletion.targets(o.Buyer) && e.Kind == "CANCELLED" && k.overlaps(deletion, e.At, e.At) && len(k.causes(o, e)) == 1 {
					began = min(began, e.At)
				}
			}
		}
		// The way in opens again at some time before a refusal is heard, so there only a later cancellation shows that it was still shut.
		for _, holds := range k.holds {
			for _, h := range holds {
				if deletion.targets(h.Buyer) && began < h.from && h.from < deletion.Answered && (deletion.Succeeded() || k.cancelsAfter(deletion, h.from)) {
					k.broke(Erasure, deletion.Answered, about{h.ID, h.Buyer}, "%s took units while the orders of %s were being cancelled", h.ID, h.Buyer)
				}
			}
		}
	}
}

func (k *checker) cancelsAfter(deletion Call, at Moment) bool {
	return slices.ContainsFunc(k.Orders, func(o Order) bool {
		return deletion.targets(o.Buyer) && slices.ContainsFunc(k.events[o.ID], func(e Event) bool {
			return e.Kind == "CANCELLED" && at < e.At && e.At <= deletion.Answered && len(k.causes(o, e)) == 1
		})
	})
}
