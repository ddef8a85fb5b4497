package check

import "slices"

// hold is a time for which an order had its units. A revived order has a second.
type hold struct {
	Order
	// person is empty unless a pass surely named one.
	person   string
	from, to Moment
	// first and last are the positions in the feed of the events that began and ended it.
	first, last int
	revived     bool
}

// replay works out from a feed which orders held units when.
func (k *checker) replay(feed []Event) {
	open, shipped := map[string]int{}, map[string]bool{}
	for position, e := range feed {
		k.events[e.Order] = append(k.events[e.Order], e)
		o, known := k.orders[e.Order]
		shipped[o.ID] = shipped[o.ID] || e.Status == "SHIPPED"
		released := e.Status == "CANCELLED" || e.Status == "EXPIRED" || (e.Status == "REFUNDED" && !shipped[o.ID])
		switch i, holding := open[o.ID]; {
		case !known:
		case holding && released:
			k.holds[o.Sale][i].to, k.holds[o.Sale][i].last = e.At, position
			delete(open, o.ID)
		case !holding && !released:
			open[o.ID] = len(k.holds[o.Sale])
			k.holds[o.Sale] = append(k.holds[o.Sale], hold{o, k.personIn(k.sales[o.Sale], k.origins(o)), e.At, Never, position, len(feed), e.Kind != "CREATED"})
		}
	}
}

// heldWith returns the holds that stood just after h began, with h itself.
func (k *checker) heldWith(h hold) (standing []hold) {
	for _, other := range k.holds[h.Sale] {
		if other.first <= h.first && h.first < other.last {
			standing = append(standing, other)
		}
	}
	return standing
}

// origins returns the calls that can have asked for an order: those that were told of it or, failing that, were not answered.
func (k *checker) origins(o Order) (calls []Call) {
	created := k.events[o.ID][0].At
	for _, c := range slices.Concat(k.byField["purchase"], k.byField["joinLine"]) {
		if c.Caller != o.Buyer || c.Sale != o.Sale || c.Sent-tick > created {
			continue
		}
		if made, heard := k.outcomeOf(c); (heard && made == o.ID) || (!heard && c.mayHaveActed()) {
			calls = append(calls, c)
		}
	}
	// Any of a buyer's joins can have made the place that another was given, but an order has one path.
	if own := keep(calls, func(c Call) bool { made, _ := k.outcomeOf(c); return c.Path != 0 && made == o.ID }); len(own) > 0 {
		return own
	}
	return calls
}

// outcomeOf returns the order of a call's path, or of the place that it was given. It is empty if there was none.
func (k *checker) outcomeOf(c Call) (id string, heard bool) {
	if len(c.Places) > 0 {
		return k.orderOf[c.Places[0].Ticket], true
	}
	for _, other := range k.byPath[c.Path] {
		if other.final() {
			return other.ordered(), true
		}
	}
	return "", false
}

// personIn returns the person whom the passes of some calls all named, if the sale reads passes.
func (k *checker) personIn(s Sale, calls []Call) string {
	if len(calls) == 0 || s.PassUntil == nil || slices.ContainsFunc(calls, func(c Call) bool { return c.Person != calls[0].Person }) {
		return ""
	}
	return calls[0].Person
}

func unitsOf(holds []hold) (units int) {
	for _, h := range holds {
		units += h.Units
	}
	return units
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !wanted(one) })
}
