package check

import "slices"

func (c Call) final() bool { return c.Status == "ORDERED" || c.Status == "REFUSED" }

// ordered returns the order of the purchase that a call was shown.
func (c Call) ordered() string {
	if c.Status != "ORDERED" || len(c.Orders) == 0 {
		return ""
	}
	return c.Orders[0].ID
}

// outcomesAreFinal compares what was heard of each purchase with what was heard last, and with the orders.
func (k *checker) outcomesAreFinal() {
	for _, calls := range k.byPath {
		calls = keep(calls, func(c Call) bool { return c.Purchase != "" })
		for _, c := range calls {
			last := calls[len(calls)-1]
			switch o, stored := k.orders[c.ordered()]; {
			case c.Status == "QUEUED" && !last.final():
				k.blame(OutcomesAreFinal, c, "the purchase was never decided")
			case c.final() && (c.Status != last.Status || c.Code != last.Code):
				k.blame(OutcomesAreFinal, last, "the outcome was %s %s at %s", c.Status, c.Code, clock(c.Answered))
			case c.Status == "ORDERED" && (!stored || o.Buyer != c.Caller || o.Units != c.Units || o.Variant != c.variant()):
				k.blame(OutcomesAreFinal, c, "the shop has no such order")
			}
		}
	}
}

// aPathBuysOnce pairs paths with orders.
func (k *checker) aPathBuysOnce() {
	paths := map[string]int{}
	for _, c := range k.Calls {
		if other, taken := paths[c.ordered()]; taken && other != c.Path {
			k.blame(APathBuysOnce, c, "path %d has the same order", other)
		} else if c.ordered() != "" {
			paths[c.ordered()] = c.Path
		}
	}
	for _, calls := range k.byPath {
		k.checkReplays(calls)
	}
	for _, o := range k.Orders {
		if events := k.events[o.ID]; len(events) > 0 && len(k.origins(o)) == 0 {
			k.broke(APathBuysOnce, events[0].At, about{o.ID, o.Buyer}, "%s belongs to no path and no place", o.ID)
		}
	}
}

func (k *checker) checkReplays(calls []Call) {
	var first Call
	order, heard := "", Never
	for _, c := range calls {
		refused := c.Purchase == "" && !c.mayHaveActed() && c.Code != "UNAUTHENTICATED"
		switch {
		case first.Purchase == "":
			first = c
		case c.Purchase != "" && c.Purchase != first.Purchase, order != "" && !slices.Contains([]string{"", order}, c.ordered()):
			k.blame(APathBuysOnce, c, "the path has bought twice")
		case refused && c.Sent > first.Answered && (c.Sent > heard || !k.queueMayBeLost(c)):
			k.blame(APathBuysOnce, c, "the path had made a purchase at %s", clock(first.Answered))
		}
		if c.Status == "ORDERED" {
			order, heard = c.ordered(), min(heard, c.Answered)
		}
	}
}

// queueMayBeLost reports whether a purchase that has no order yet may be gone with Redis, or out of reach.
// An instance that is frozen gives up on Redis too.
func (k *checker) queueMayBeLost(c Call) bool {
	return k.troubled(Everyone, k.byPath[c.Path][0].Sent-PromisedWithin, c.Answered, Redis, Instance)
}
