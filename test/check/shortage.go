package check

import "slices"

// claim is units that are, or may be, taken from..to.
type claim struct {
	path, units            int
	buyer, person, variant string
	from, to               Moment
}

// isBeside reports whether the claim is not a path's own.
func (c claim) isBeside(path int) bool { return path == 0 || c.path != path }

// books is what a sale can have had left.
type books struct {
	*checker
	claims []claim
	stocks map[string][]write[int]
}

// booksOf gives each order, and each path that may have been queued, the longest time for which it can have held units.
func (k *checker) booksOf(sale string) books {
	b := books{checker: k, stocks: k.stockWrites(sale)}
	for _, h := range k.holds[sale] {
		c := claim{units: h.Units, buyer: h.Buyer, variant: h.Variant, from: h.from, to: h.to + tick}
		origins := k.origins(h.Order)
		for _, origin := range origins {
			if origin.Person != "" {
				c.person = origin.Person
			}
			if origin.Path != 0 && origin.mayHaveActed() && !h.revived {
				c.path, c.from = origin.Path, min(c.from, origin.Sent)
			}
		}
		if slices.ContainsFunc(origins, func(origin Call) bool { return origin.Path != c.path }) {
			c.path = 0
		}
		b.claims = append(b.claims, c)
	}
	for number, calls := range k.byPath {
		c := calls[0]
		if order, _ := k.outcomeOf(c); c.Sale == sale && order == "" {
			b.claims = append(b.claims, claim{number, c.Units, c.Caller, c.Person, c.variant(), c.Sent, doubtfulUntil(calls)})
		}
	}
	return b
}

// doubtfulUntil returns when a path that made no order was last heard to be, perhaps, in a queue.
func doubtfulUntil(calls []Call) Moment {
	until, doubtful := -Never, false
	for _, c := range calls {
		if c.final() {
			return max(until, c.Answered)
		}
		if doubtful {
			until = max(until, c.Answered)
		}
		doubtful = c.Status == "QUEUED" || c.Undecided()
	}
	return until
}

// taken adds up the claims that stand at a moment, or did until lag before it.
func (b books) taken(at, lag Moment, counts func(claim) bool) (units int) {
	for _, c := range b.claims {
		if c.from <= at && at < c.to+lag && counts(c) {
			units += c.units
		}
	}
	return units
}

// leastStock is that of one variant, or of the whole sale if variant is empty.
func (b books) leastStock(variant string, from, to Moment) (units int) {
	for one, all := range b.stocks {
		if variant == "" || one == variant {
			units += slices.Min(possible(b.checker, 0, all, from, to))
		}
	}
	return units
}

// atAnyMoment reports whether holds is true at from, or whenever until to a claim starts or a stock is set. Nothing else makes things tighter.
func (b books) atAnyMoment(from, to Moment, holds func(Moment) bool) bool {
	since := func(at Moment) bool { return from < at && at <= to && holds(at) }
	for _, all := range b.stocks {
		if slices.ContainsFunc(all, func(w write[int]) bool { return since(w.Sent) }) {
			return true
		}
	}
	return holds(from) || slices.ContainsFunc(b.claims, func(c claim) bool { return since(c.from) })
}

// lacked reports whether, at some moment from..to, the claims of other paths left fewer than so many units.
func (b books) lacked(variant string, units, path int, from, to, lag Moment) bool {
	return b.atAnyMoment(from, to, func(at Moment) bool {
		taken := b.taken(at, lag, func(c claim) bool { return c.isBeside(path) && (variant == "" || c.variant == variant) })
		return taken+units > b.leastStock(variant, at-lag, at)
	})
}

// wasAtLimit reports whether, at some moment from..to, a call's units would have taken its account or its person past the limit.
func (b books) wasAtLimit(c Call, from, to, lag Moment) bool {
	limit := b.sales[c.Sale].Limit
	return limit > 0 && b.atAnyMoment(from, to, func(at Moment) bool {
		ofAccount := b.taken(at, lag, func(other claim) bool { return other.isBeside(c.Path) && other.buyer == c.Caller })
		ofPerson := b.taken(at, lag, func(other claim) bool {
			return other.isBeside(c.Path) && c.Person != "" && other.person == c.Person && !b.isErased(other.buyer, at-lag)
		})
		return max(ofAccount, ofPerson)+c.Units > limit
	})
}

// shortagesAreReal wants a reason for every refusal for want of units: some moment,
// up to Lag before it, at which orders and purchases that may have been queued left too little.
func (k *checker) shortagesAreReal() {
	bySale := map[string]books{}
	for _, s := range k.Sales {
		bySale[s.ID] = k.booksOf(s.ID)
	}
	for _, c := range k.Calls {
		b, known := bySale[c.Sale]
		if !known || k.inTheDark(c) {
			continue
		}
		from, lag := c.Sent, Moment(0)
		if c.Status == "REFUSED" { // The ledger decided it at some time since the first call.
			from = k.byPath[c.Path][0].Sent
		} else if c.Field == "purchase" {
			// A freed unit may take this much of the time to reach the gate, which meanwhile counts it beside newer purchases.
			lag = k.Lag / 4
		}
		from += lag - k.Lag
		justified := true
		switch {
		case c.Code == "SOLD_OUT", c.Code == "NOT_ENOUGH_STOCK" && c.Field == "joinLine" && len(c.Variants) == 0:
			justified = b.lacked("", max(c.Units, 1), c.Path, from, c.Answered, lag)
		case c.Code == "VARIANT_SOLD_OUT", c.Code == "NOT_ENOUGH_STOCK":
			justified = b.lacked(c.variant(), max(c.Units, 1), c.Path, from, c.Answered, lag) || b.lacked("", c.Units, c.Path, from, c.Answered, lag)
		case c.Code == "LIMIT_REACHED" && c.Reason != "PERSON_IN_LINE":
			justified = b.wasAtLimit(c, from, c.Answered, lag)
		}
		if !justified {
			k.blame(NeverUndersold, c, "there was room all the while")
		}
	}
}
