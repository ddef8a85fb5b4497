package check

import (
	"cmp"
	"slices"
)

// A call whose reply is lost may have made a place or an order that its buyer never hears of, but only one.
//
// joinLine has no key, so the shop cannot tell a repeat from a new try. If the lost call's order has come
// and gone before the repeat arrives, the buyer may join again, and the repeat rightly makes a second place.

// eachPlaceHasItsOwnJoin pairs every place with a call that was under way when it was made, and every order of a line with a place.
func (k *checker) eachPlaceHasItsOwnJoin() {
	var places []Place
	for _, all := range k.shownPlaces {
		places = append(places, all[0].as)
	}
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.JoinedAt, b.JoinedAt), cmp.Compare(a.Ticket, b.Ticket))
	})
	unused := slices.Clone(k.byField["joinLine"])
	for _, p := range places {
		inTime := func(c Call) bool { return c.Caller == p.Buyer && c.Sale == p.Sale && c.Sent-tick <= p.JoinedAt }
		i := slices.IndexFunc(unused, func(c Call) bool { return inTime(c) && len(c.Places) > 0 && c.Places[0].Ticket == p.Ticket })
		if i < 0 {
			i = slices.IndexFunc(unused, func(c Call) bool { return inTime(c) && c.Undecided() && p.JoinedAt <= k.over(c) })
		}
		if i < 0 {
			k.broke(APathBuysOnce, p.JoinedAt, about{p.Ticket, p.Buyer}, "no joinLine of %s is left to have made %s", p.Buyer, p.Ticket)
		} else {
			unused = slices.Delete(unused, i, i+1)
		}
	}
	for _, o := range k.Orders {
		if k.sales[o.Sale].Line && !slices.ContainsFunc(places, func(p Place) bool { return k.orderOf[p.Ticket] == o.ID }) {
			k.broke(APathBuysOnce, k.createdAt(o.ID), about{o.ID, o.Buyer}, "%s belongs to no place", o.ID)
		}
	}
}

// buyersKeepTheirPlace wants a buyer who has joined to find a place, and to get no other by joining while the last one's order stands.
func (k *checker) buyersKeepTheirPlace() {
	for _, c := range keep(k.byField["myPlace"], Call.Succeeded) {
		joined := func(join Call) bool {
			return join.Caller == c.Caller && join.Sale == c.Sale && len(join.Places) > 0 && join.Answered < c.Sent
		}
		if len(c.Places) == 0 && k.anyCall(joined, "joinLine") {
			k.blame(APathBuysOnce, c, "the buyer had a place")
		}
	}
	for _, c := range keep(k.byField["joinLine"], func(c Call) bool { return len(c.Places) > 0 }) {
		for _, h := range k.holds[c.Sale] {
			// A revived order may hold units beside a later place.
			if h.Buyer == c.Caller && h.ID != k.orderOf[c.Places[0].Ticket] && h.from == k.createdAt(h.ID) && h.from+tick < c.Sent && c.Answered < h.to {
				k.blame(APathBuysOnce, c, "the order %s of the buyer's last place still stood", h.ID)
			}
		}
	}
}

// eachOrderHasItsOwnPath gives each order that nobody heard of a path whose outcome stayed open.
func (k *checker) eachOrderHasItsOwnPath() {
	heard, used := map[string]bool{}, map[int]bool{}
	for _, c := range k.Calls {
		heard[c.ordered()] = true
	}
	for sale, holds := range k.holds {
		for _, h := range holds {
			if k.sales[sale].Line || heard[h.ID] {
				continue
			}
			heard[h.ID] = true
			denies := func(c Call) bool { return c.Sent > h.from+tick && !c.mayHaveActed() && c.Code != "UNAUTHENTICATED" }
			calls := k.origins(h.Order)
			if i := slices.IndexFunc(calls, func(c Call) bool { return !used[c.Path] && !slices.ContainsFunc(k.byPath[c.Path], denies) }); i >= 0 {
				used[calls[i].Path] = true
			} else if len(calls) > 0 {
				k.broke(APathBuysOnce, h.from, about{h.ID, h.Buyer}, "no path of %s is left to have made %s", h.Buyer, h.ID)
			}
		}
	}
}
