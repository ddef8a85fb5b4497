package check

import "slices"

// wants returns the variants that a place would take. Without variants, that is the empty one.
func (p Place) wants() []string {
	if len(p.Choices) == 0 {
		return []string{""}
	}
	return p.Choices
}

// placesHaveOneOutcome follows each ticket to its end, and to its order if it has one.
func (k *checker) placesHaveOneOutcome() {
	for ticket, all := range k.shownPlaces {
		o, ordered := k.orders[ticket]
		for i, now := range all {
			p, c := now.as, *now.in
			ended := slices.IndexFunc(all[:i], func(before shown[Place]) bool {
				// A bar also marks the places whose orders are released.
				barred := before.as.Status == "ORDERED" && p.Status == "DISQUALIFIED"
				return before.as.Status != "WAITING" && before.as.Status != p.Status && before.in.Answered < c.Sent-k.Lag && !barred
			})
			asksToLeave := func(other Call) bool {
				return other.Caller == p.Buyer && other.Sale == p.Sale && k.overlaps(other, p.JoinedAt, c.Answered)
			}
			switch {
			case ended >= 0 && !k.inTheDark(c):
				k.blame(OutcomesAreFinal, c, "%s was %s before", ticket, all[ended].as.Status)
			case p.Status == "ORDERED" && (!ordered || o.Buyer != p.Buyer || o.Units != p.Units || !slices.Contains(p.wants(), o.Variant)):
				k.blame(OutcomesAreFinal, c, "the shop has no such order for %s", ticket)
			case p.Status == "ORDERED" && k.createdAt(ticket) > c.Answered:
				k.blame(OutcomesAreFinal, c, "the order of %s was committed later", ticket)
			case p.Status == "WAITING" && k.createdAt(ticket) < c.Sent-k.Lag-tick && !k.inTheDark(c), p.Status == "LEFT" && ordered:
				k.blame(OutcomesAreFinal, c, "%s got an order at %s", ticket, clock(k.createdAt(ticket)))
			case p.Status == "LEFT" && !k.anyCall(asksToLeave, "leaveLine") && !k.mayBeErased(p.Buyer, c.Answered):
				k.blame(OutcomesAreFinal, c, "the buyer of %s never asked to leave", ticket)
			}
		}
		k.checkIsOnlyPlace(all[0].as)
	}
}

func (k *checker) createdAt(order string) Moment {
	if events := k.events[order]; len(events) > 0 {
		return events[0].At
	}
	return Never
}

// checkIsOnlyPlace wants the buyer's other places to have ended, and their orders to be released, when a place is made.
func (k *checker) checkIsOnlyPlace(p Place) {
	for ticket, all := range k.shownPlaces {
		other := all[0].as
		if ticket == p.Ticket || other.Buyer != p.Buyer || other.Sale != p.Sale {
			continue
		}
		holds := slices.ContainsFunc(k.holds[p.Sale], func(h hold) bool { return h.ID == ticket && h.from < p.JoinedAt && p.JoinedAt+k.Lag < h.to })
		if holds || k.wasWaiting(other, p.JoinedAt) {
			k.broke(APathBuysOnce, p.JoinedAt, about{p.Buyer}, "%s got the place %s beside %s", p.Buyer, p.Ticket, ticket)
		}
	}
}

// wasWaiting reports whether a place surely waited at a moment, because it still did later.
func (k *checker) wasWaiting(p Place, at Moment) bool {
	served := k.createdAt(p.Ticket)
	return p.JoinedAt < at && ((served != Never && served > at) || slices.ContainsFunc(k.shownPlaces[p.Ticket], func(later shown[Place]) bool {
		return later.as.Status == "WAITING" && later.in.Sent-k.Lag-tick > at && !k.inTheDark(*later.in)
	}))
}

// isAhead goes by the draw, and behind the draw by the time of joining.
func (k *checker) isAhead(p, of Place) bool {
	s := k.sales[p.Sale]
	mine, theirs := slices.Index(s.Draw, p.Ticket), slices.Index(s.Draw, of.Ticket)
	if theirs >= 0 {
		return mine >= 0 && mine < theirs
	}
	return of.JoinedAt >= s.StartsAt && p.JoinedAt < of.JoinedAt
}

func (k *checker) nobodyIsPassedOver() {
	for ticket, all := range k.shownPlaces {
		served, at := all[0].as, k.createdAt(ticket)
		if at == Never {
			continue
		}
		for _, others := range k.shownPlaces {
			p := others[0].as
			fits := p.Sale == served.Sale && p.Units <= served.Units && slices.Contains(p.wants(), k.orders[ticket].Variant)
			if fits && k.isAhead(p, served) && k.wasWaiting(p, at) {
				k.broke(NeverUndersold, at, about{ticket, p.Ticket}, "%s was served before %s", ticket, p.Ticket)
			}
		}
	}
}

func (k *checker) nobodyWaitsBesideFreeUnits() {
	for _, s := range k.Sales {
		b := k.booksOf(s.ID)
		for _, all := range k.shownPlaces {
			for _, now := range all {
				p, c := now.as, *now.in
				from := c.Sent - PromisedWithin - k.lockedFor(c.Sent-PromisedWithin, c.Sent)
				if p.Sale != s.ID || p.Status != "WAITING" || from <= max(p.JoinedAt, s.StartsAt) || c.Answered >= s.EndsAt {
					continue
				}
				hadRoom := func(variant string) bool { return !b.lacked(variant, p.Units, 0, from, c.Answered, 0) }
				excused := k.mayBePaused(s, from, c.Answered) || k.troubled(c.Instance, c.Sent-PromisedWithin, c.Answered, Database, Instance)
				if !excused && slices.ContainsFunc(p.wants(), hadRoom) {
					k.blame(NeverUndersold, c, "there was room for %s all the while", p.Ticket)
				}
			}
		}
	}
}
