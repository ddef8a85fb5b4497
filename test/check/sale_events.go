package check

import (
	"slices"
)

// webhooksHearOfSalesIfTheyAsk holds the sale events that an endpoint got against what became of its merchant's sales.
func (k *checker) webhooksHearOfSalesIfTheyAsk() {
	for _, w := range k.Webhooks {
		var heard []SaleEvent
		for _, e := range w.Heard {
			if !slices.ContainsFunc(heard, func(before SaleEvent) bool { return before.ID == e.ID }) {
				heard = append(heard, e)
				k.checkSaleEvent(w, e)
			}
		}
		for _, s := range keep(k.Sales, func(s Sale) bool { return w.SaleEvents && s.Merchant == w.Merchant && s.approved() }) {
			for kind, due := range k.saleEventsOf(s) {
				got := len(keep(heard, func(e SaleEvent) bool { return e.Sale == s.ID && e.Kind == kind }))
				if (got < due.least && !w.Deleted) || got > due.most {
					k.broke(Feed, Never, about{w.ID, s.ID}, "%s heard %d times that %s was %s", w.ID, got, s.ID, kind)
				}
			}
		}
	}
}

// checkSaleEvent judges an event when it first comes. A replay may bring it again.
func (k *checker) checkSaleEvent(w Webhook, e SaleEvent) {
	s, before := k.sales[e.Sale], slices.Concat(w.Messages[:e.Behind]...)
	misplaced := slices.ContainsFunc(k.Feeds[w.Merchant], func(other Event) bool {
		return other.At != e.At && slices.Contains(before, other.ID) != (other.At < e.At)
	})
	problem := ""
	switch {
	case !w.SaleEvents:
		problem = "without having asked"
	case s.Merchant != w.Merchant || !s.approved():
		problem = "which is no approved sale of its merchant's"
	case misplaced:
		problem = "out of turn among the order events"
	case e.Kind == "ENDED" && e.At < s.EndsAt, e.Kind == "DRAWN" && e.At != s.drawnAt(), e.Kind == "SOLD_OUT" && !k.booksOf(s.ID).lacked("", 1, 0, e.At, e.At, 0):
		problem = "before it was so"
	}
	if problem != "" {
		k.broke(Feed, e.At, about{w.ID, e.Sale}, "%s got %s of %s, %s", w.ID, e.Kind, e.Sale, problem)
	}
}

type bounds struct{ least, most int }

// saleEventsOf says how many events of each kind an approved sale has had by the end.
func (k *checker) saleEventsOf(s Sale) map[string]bounds {
	windows := map[[2]Moment]bool{}
	for _, seen := range k.shownSales[s.ID] {
		if seen.as.approved() && seen.as.EndsAt > seen.in.Answered {
			windows[[2]Moment{seen.as.StartsAt, seen.as.EndsAt}] = true
		}
	}
	moves := keep(k.byField["rescheduleSale"], func(c Call) bool { return c.Sale == s.ID && c.mayHaveActed() })
	due := map[string]bounds{"APPROVED": {1, 1}, "MOVED": {len(windows) - 1, len(moves)}, "DRAWN": {}, "SOLD_OUT": {0, 1}, "ENDED": {1, 1}}
	if s.Draw.drawn() {
		due["DRAWN"] = bounds{1, 1}
	}
	kept := unitsOf(keep(k.holds[s.ID], func(h hold) bool { return h.from < s.EndsAt && h.to == Never }))
	if kept > 0 && kept >= k.mostStock(s.ID) {
		due["SOLD_OUT"] = bounds{1, 1}
	}
	return due
}

// mostStock is the highest that a sale's stock can have been set to.
func (k *checker) mostStock(sale string) (units int) {
	for _, all := range k.stockWrites(sale) {
		units += slices.Max(possible(k, 0, all, 0, Never))
	}
	return units
}
