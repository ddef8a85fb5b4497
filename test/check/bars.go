package check

import (
	"cmp"
	"slices"
)

// mayShareAPerson reports whether two accounts are the same, or have shown a sale passes that name one person.
func (k *checker) mayShareAPerson(sale, one, other string) bool {
	return one == other || slices.ContainsFunc(k.persons[[2]string{sale, one}], func(person string) bool {
		return slices.Contains(k.persons[[2]string{sale, other}], person)
	})
}

// mayBar reports whether a call can have barred a buyer from a sale, by name or as another account of a person.
func (k *checker) mayBar(c Call, sale, buyer string) bool {
	return c.is("disqualify") && c.Sale == sale && c.mayHaveActed() &&
		slices.ContainsFunc(c.Targets, func(target string) bool { return k.mayShareAPerson(sale, target, buyer) })
}

func (k *checker) mayBeBarred(sale, buyer string, at Moment) bool {
	return k.anyCall(func(c Call) bool { return k.mayBar(c, sale, buyer) && c.Sent-tick <= at }, "disqualify")
}

// isBarred reports whether a buyer was surely barred by name before a moment.
func (k *checker) isBarred(sale, buyer string, at Moment) bool {
	return k.anyCall(func(c Call) bool { return c.Sale == sale && c.targets(buyer) && c.Succeeded() && c.Answered < at }, "disqualify")
}

// entrance is an order or a place that was made for an account whose pass surely named a person.
type entrance struct {
	id, buyer, person string
	at                Moment
}

func (k *checker) entrances(s Sale) (all []entrance) {
	for _, h := range k.holds[s.ID] {
		all = append(all, entrance{h.ID, h.Buyer, h.person, h.from})
	}
	for _, p := range k.placesIn(s.ID) {
		joins := keep(k.byField["joinLine"], func(c Call) bool {
			return c.Caller == p.Buyer && c.Sale == s.ID && c.mayHaveActed() && k.overlaps(c, p.JoinedAt, p.JoinedAt)
		})
		all = append(all, entrance{p.Ticket, p.Buyer, k.personIn(s, joins), p.JoinedAt})
	}
	return keep(all, func(e entrance) bool { return e.person != "" })
}

// barsHoldForThePerson ends with an operator's erasure of the barred account, which forgets whose it was.
func (k *checker) barsHoldForThePerson() {
	for _, s := range k.Sales {
		all := k.entrances(s)
		for _, e := range all {
			i := slices.IndexFunc(all, func(before entrance) bool {
				return before.person == e.person && before.at < e.at && k.isBarred(s.ID, before.buyer, e.at) && !k.mayBeErased(before.buyer, e.at)
			})
			if i >= 0 {
				k.broke(Entry, e.at, about{e.id, e.buyer, all[i].buyer}, "%s got %s, though %s was barred as %s", e.buyer, e.id, e.person, all[i].buyer)
			}
		}
	}
}

// barsEndPlaces wants every place of a barred buyer to show it, and no other unless its buyer was suspended.
func (k *checker) barsEndPlaces() {
	for _, all := range k.shownPlaces {
		for _, seen := range all {
			p, c := seen.as, *seen.in
			mayBeSuspended, _ := k.suspended(p.Buyer, p.JoinedAt, c.Answered)
			switch {
			case p.Status == "DISQUALIFIED" && !mayBeSuspended && !k.mayBeBarred(p.Sale, p.Buyer, c.Answered):
				k.blame(Entry, c, "the buyer of %s was neither barred nor suspended", p.Ticket)
			case p.Status != "DISQUALIFIED" && p.Status != "LEFT" && k.isBarred(p.Sale, p.Buyer, c.Sent-k.Lag) && !k.inTheDark(c):
				k.blame(Entry, c, "%s does not show its buyer's bar", p.Ticket)
			}
		}
	}
}

func (k *checker) barsAreCounted() {
	for _, s := range keep(k.Sales, func(s Sale) bool { return s.Line && s.approved() }) {
		var accounts []string
		for _, c := range slices.Concat(k.byField["disqualify"], k.byField["joinLine"]) {
			accounts = append(append(accounts, c.Caller), c.Targets...)
		}
		accounts = slices.Compact(slices.Sorted(slices.Values(accounts)))
		out := keep(k.placesIn(s.ID), func(p Place) bool { return k.lastStatus(p) == "DISQUALIFIED" })
		// The shop can know the result once the round is out. Which round that was for a late list is not known.
		d := s.Draw
		mayKnow, knows := s.StartsAt, s.drawnAt()
		if !d.Beacon.Late && d.sealed() {
			mayKnow = cmp.Or(d.Beacon.DueAt, knows)
			knows = mayKnow
		}
		mayBeBefore := func(p Place) bool { return knows == Never || k.mayBeBarred(s.ID, p.Buyer, knows) }
		for what, n := range map[string]struct{ shown, least, most int }{
			"barred": {
				d.Barred, len(keep(accounts, func(buyer string) bool { return k.isBarred(s.ID, buyer, Never) })),
				len(keep(accounts, func(buyer string) bool { return k.mayBeBarred(s.ID, buyer, Never) })),
			},
			"disqualified": {d.Disqualified, len(out), len(out)},
			"disqualified after the draw": {
				d.DisqualifiedAfterDraw, len(out) - len(keep(out, mayBeBefore)),
				len(keep(out, func(p Place) bool { return !k.wasSeen(p, "DISQUALIFIED", mayKnow) })),
			},
		} {
			if n.shown < n.least || n.shown > n.most {
				k.broke(FairDraw, Never, about{s.ID}, "%s counts %d %s, and had from %d to %d", s.ID, n.shown, what, n.least, n.most)
			}
		}
	}
}

// barredBuyersStay lets a barred buyer delete their own account once the sale is over, and an operator at any time.
func (k *checker) barredBuyersStay() {
	for _, c := range k.byField["deleteAccount"] {
		own := c.targets(c.Caller)
		holds := func(s Sale) bool { return c.Answered < s.EndsAt && k.isBarred(s.ID, c.Caller, c.Sent) }
		mayHold := func(s Sale) bool {
			mayBeUnsettled := c.Sent < s.EndsAt+PromisedWithin || k.troubled(Everyone, c.Sent-PromisedWithin, c.Answered, Database, Instance)
			return mayBeUnsettled && k.mayBeBarred(s.ID, c.Caller, c.Answered)
		}
		switch {
		case own && c.Succeeded() && slices.ContainsFunc(k.Sales, holds) && !k.mayBeErased(c.Caller, c.Sent-2*tick):
			k.blame(Erasure, c, "the buyer was barred from a sale that ran")
		case c.Reason == "IS_BARRED" && (!own || !slices.ContainsFunc(k.Sales, mayHold)):
			k.blame(Erasure, c, "no bar stood in the way")
		}
	}
}
