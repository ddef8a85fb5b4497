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
		o, ordered := k.orders[k.orderOf[ticket]]
		for i, now := range all {
			p, c := now.as, *now.in
			ended := slices.IndexFunc(all[:i], func(before shown[Place]) bool {
				// A bar marks every place but one that was left.
				barred := before.as.Status != "LEFT" && p.Status == "DISQUALIFIED"
				return before.as.Status != "WAITING" && before.as.Status != p.Status && before.in.Answered < c.Sent-k.Lag && !barred
			})
			asksToLeave := func(other Call) bool {
				return other.Caller == p.Buyer && other.Sale == p.Sale && k.overlaps(other, p.JoinedAt, c.Answered)
			}
			switch {
			case ended >= 0 && !k.inTheDark(c):
				k.blame(OutcomesAreFinal, c, "%s was %s before", ticket, all[ended].as.Status)
			case len(k.shownPlaces[p.Order]) > 0:
				k.blame(FairDraw, c, "the order of %s has a ticket for its id", ticket)
			case (p.Status == "ORDERED" || p.Order != "") && (!ordered || p.Order != o.ID || o.Buyer != p.Buyer || o.Units != p.Units || !slices.Contains(p.wants(), o.Variant)):
				k.blame(OutcomesAreFinal, c, "the shop has no such order for %s", ticket)
			case p.Status == "ORDERED" && k.servedAt(ticket) > c.Answered:
				k.blame(OutcomesAreFinal, c, "the order of %s was committed later", ticket)
			case p.Status == "WAITING" && k.servedAt(ticket) < c.Sent-k.Lag-tick && !k.inTheDark(c), (p.Status == "LEFT" || p.Status == "MISSED") && ordered:
				k.blame(OutcomesAreFinal, c, "%s got an order at %s", ticket, clock(k.servedAt(ticket)))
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

func (k *checker) servedAt(ticket string) Moment { return k.createdAt(k.orderOf[ticket]) }

// placesIn returns a sale's places as each was first shown.
func (k *checker) placesIn(sale string) (places []Place) {
	for _, all := range k.shownPlaces {
		if all[0].as.Sale == sale {
			places = append(places, all[0].as)
		}
	}
	return places
}

func (k *checker) lastStatus(p Place) string {
	all := k.shownPlaces[p.Ticket]
	return all[len(all)-1].as.Status
}

// wasSeen reports whether a reply had shown a place with a status before a moment.
func (k *checker) wasSeen(p Place, status string, before Moment) bool {
	return slices.ContainsFunc(k.shownPlaces[p.Ticket], func(seen shown[Place]) bool { return seen.as.Status == status && seen.in.Answered < before })
}

// checkIsOnlyPlace wants the buyer's other places to have ended, and their orders to be released, when a place is made.
func (k *checker) checkIsOnlyPlace(p Place) {
	for ticket, all := range k.shownPlaces {
		other := all[0].as
		if ticket == p.Ticket || other.Buyer != p.Buyer || other.Sale != p.Sale {
			continue
		}
		holds := slices.ContainsFunc(k.holds[p.Sale], func(h hold) bool { return h.ID == k.orderOf[ticket] && h.from < p.JoinedAt && p.JoinedAt+k.Lag < h.to })
		if holds || k.wasWaiting(other, p.JoinedAt) {
			k.broke(APathBuysOnce, p.JoinedAt, about{p.Buyer}, "%s got the place %s beside %s", p.Buyer, p.Ticket, ticket)
		}
	}
}

// wasWaiting reports whether a place surely waited at a moment, because it still did later or to the end.
func (k *checker) wasWaiting(p Place, at Moment) bool {
	served := k.servedAt(p.Ticket)
	missed := at < k.sales[p.Sale].EndsAt && k.wasSeen(p, "MISSED", Never)
	return p.JoinedAt < at && (missed || (served != Never && served > at) || slices.ContainsFunc(k.shownPlaces[p.Ticket], func(later shown[Place]) bool {
		return later.as.Status == "WAITING" && later.in.Sent-k.Lag-tick > at && !k.inTheDark(*later.in)
	}))
}

// isAhead goes by the draw, whose order drawsCanBeWorkedOut vouches for, and behind the draw by the time of joining.
func (k *checker) isAhead(p, of Place) bool {
	s := k.sales[p.Sale]
	mine, theirs := slices.Index(s.Draw.Tickets, p.Ticket), slices.Index(s.Draw.Tickets, of.Ticket)
	if theirs >= 0 {
		return mine >= 0 && mine < theirs
	}
	return of.JoinedAt >= s.StartsAt && p.JoinedAt < of.JoinedAt
}

func (k *checker) nobodyIsPassedOver() {
	for ticket, all := range k.shownPlaces {
		served, at := all[0].as, k.servedAt(ticket)
		if at == Never {
			continue
		}
		for _, others := range k.shownPlaces {
			p := others[0].as
			fits := p.Sale == served.Sale && p.Units <= served.Units && slices.Contains(p.wants(), k.orders[k.orderOf[ticket]].Variant)
			if fits && k.isAhead(p, served) && k.wasWaiting(p, at) {
				k.broke(NeverUndersold, at, about{ticket, p.Ticket}, "%s was served before %s", ticket, p.Ticket)
			}
		}
	}
}

// nobodyWaitsBesideFreeUnits counts from the draw. It looks whenever a buyer did, and the promised time after the draw and each release.
func (k *checker) nobodyWaitsBesideFreeUnits() {
	for _, s := range k.Sales {
		b, freed := k.booksOf(s.ID), []Moment{s.drawnAt()}
		for _, h := range k.holds[s.ID] {
			freed = append(freed, h.to)
		}
		for _, p := range k.placesIn(s.ID) {
			judge := func(instance int, at, until Moment) {
				from := at - PromisedWithin - k.lockedFor(at-PromisedWithin, at)
				if from <= max(p.JoinedAt, s.drawnAt()) || until >= s.EndsAt {
					return
				}
				hadRoom := func(variant string) bool { return !b.lacked(variant, p.Units, 0, from, until, 0) }
				excused := k.mayBePaused(s, from, until) || k.troubled(instance, at-PromisedWithin, until, Database, Instance)
				if !excused && slices.ContainsFunc(p.wants(), hadRoom) {
					k.broke(NeverUndersold, until, about{s.ID, p.Ticket}, "there was room for %s from %s to %s", p.Ticket, clock(from), clock(until))
				}
			}
			for _, seen := range k.shownPlaces[p.Ticket] {
				if seen.as.Status == "WAITING" {
					judge(seen.in.Instance, seen.in.Sent, seen.in.Answered)
				}
			}
			for _, at := range freed {
				if at += PromisedWithin + 2*tick; k.wasWaiting(p, at) {
					judge(Everyone, at, at)
				}
			}
		}
	}
}

func (k *checker) placesLastUntilTheEnd() {
	for _, s := range k.Sales {
		for _, p := range k.placesIn(s.ID) {
			if k.wasSeen(p, "MISSED", s.EndsAt) {
				k.broke(NeverUndersold, s.EndsAt, about{s.ID, p.Ticket}, "%s was MISSED before %s ended", p.Ticket, s.ID)
			}
		}
	}
}

// paidUnits bounds the units of a variant that were neither free nor unpaid from..to.
func (k *checker) paidUnits(sale, variant string, from, to Moment) (least, most int) {
	for _, h := range keep(k.holds[sale], func(h hold) bool { return h.Variant == variant && h.from <= to && from <= h.to+tick }) {
		statuses := k.statuses(h.ID, from, to)
		if h.from+tick <= from && to < h.to && !slices.Contains(statuses, "UNPAID") {
			least += h.Units
		}
		if slices.ContainsFunc(statuses, func(status string) bool {
			return !slices.Contains([]string{"NONE", "UNPAID", "CANCELLED", "EXPIRED"}, status)
		}) {
			most += h.Units
		}
	}
	return least, most
}

// soldOutIsTrue wants a place to say so exactly while it waits and nothing that it chose is free or unpaid.
func (k *checker) soldOutIsTrue() {
	for _, all := range k.shownPlaces {
		stocks := k.stockWrites(all[0].as.Sale)
		for _, seen := range all {
			p, c := seen.as, *seen.in
			mayBe, is := p.Status == "WAITING", p.Status == "WAITING"
			if is && (c.Answered >= k.sales[p.Sale].EndsAt || k.inTheDark(c)) {
				continue
			}
			for _, variant := range p.wants() {
				least, most := k.paidUnits(p.Sale, variant, c.Sent-k.Lag, c.Answered)
				stock := possible(k, 0, stocks[variant], c.Sent-k.Lag, c.Answered)
				mayBe, is = mayBe && most >= slices.Min(stock), is && least >= slices.Max(stock)
			}
			if (p.SoldOut && !mayBe) || (!p.SoldOut && is) {
				k.blame(NeverUndersold, c, "soldOut of %s is wrongly %t", p.Ticket, p.SoldOut)
			}
		}
	}
}

// closedEntriesStayClosed is why promise 2 covers only the entrants of such a sale: nobody else gets a place to wait in.
func (k *checker) closedEntriesStayClosed() {
	for _, s := range k.Sales {
		for _, p := range k.placesIn(s.ID) {
			if s.ClosesAtDraw && p.JoinedAt >= s.StartsAt && s.StartsAt < s.EndsAt {
				k.broke(Entry, p.JoinedAt, about{s.ID, p.Ticket}, "%s was given after entries closed", p.Ticket)
			}
		}
	}
	for _, c := range k.byField["joinLine"] {
		if s := k.sales[c.Sale]; c.Reason == "ENTRIES_CLOSED" && (!s.ClosesAtDraw || c.Answered < s.StartsAt) && !k.inTheDark(c) {
			k.blame(NeverUndersold, c, "entries were open")
		}
	}
}
