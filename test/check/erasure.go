package check

import "slices"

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

// erasureIsAllOrNothing wants addresses and unpaid orders to go when their buyer is erased, and only then.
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
	for _, o := range k.Orders {
		for _, e := range k.events[o.ID] {
			deleting := keep(k.deletions(o.Buyer), func(c Call) bool { return k.overlaps(c, e.At, e.At) })
			if len(deleting) > 0 && (e.Kind == "CANCELLED" || e.Kind == "ADDRESS_CHANGED") && len(k.causes(o, e)) == 0 {
				k.broke(Erasure, deleting[0].Answered, about{o.ID, o.Buyer}, "%s got the event %s from a deletion that did not go through", o.ID, e.Kind)
			}
		}
	}
	for _, c := range keep(k.byField["deleteAccount"], Call.Succeeded) {
		for _, o := range k.Orders {
			statuses := k.statuses(o.ID, c.Answered, c.Answered)
			if c.targets(o.Buyer) && len(statuses) == 1 && slices.Contains([]string{"UNPAID", "PAID", "HELD"}, statuses[0]) {
				k.broke(Erasure, c.Answered, about{o.ID, o.Buyer}, "%s was erased while %s was %s", o.Buyer, o.ID, statuses[0])
			}
		}
	}
}
