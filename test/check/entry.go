package check

import "slices"

func (k *checker) suspended(account string, from, to Moment) (mayBe, mayNotBe bool) {
	return k.switched("suspendUser", "unsuspendUser", func(c Call) bool { return c.targets(account) }, from, to)
}

func (k *checker) paused(sale string, from, to Moment) (mayBe, mayNotBe bool) {
	return k.switched("pauseSale", "resumeSale", func(c Call) bool { return c.Sale == sale }, from, to)
}

// mayBePaused also counts the suspension of the merchant, which a sale follows within the promised time.
func (k *checker) mayBePaused(s Sale, from, to Moment) bool {
	paused, _ := k.paused(s.ID, from-k.Lag, to)
	followsSince := from - k.Lag - PromisedWithin
	if k.troubled(Everyone, followsSince, to, Database, Instance) {
		followsSince = -Never
	}
	suspended, _ := k.suspended(s.Merchant, followsSince, to)
	return paused || suspended
}

// excludedBuyersTakeNothing asks the same of a purchase, a turn in a line and a revival.
func (k *checker) excludedBuyersTakeNothing() {
	verbs := map[bool]string{false: "made", true: "revived"}
	for sale, holds := range k.holds {
		for _, h := range holds {
			_, mayBeActive := k.suspended(h.Buyer, h.from, h.from)
			for standing, applies := range map[string]bool{"erased": k.isErased(h.Buyer, h.from), "suspended": !mayBeActive, "barred": k.isBarred(sale, h.Buyer, h.from)} {
				if applies {
					k.broke(Entry, h.from, about{h.ID, h.Buyer}, "%s was %s for %s, who was %s", h.ID, verbs[h.revived], h.Buyer, standing)
				}
			}
		}
	}
	for _, c := range k.byField["disqualify"] {
		for _, buyer := range c.Targets {
			if order := k.unpaidAt(buyer, c.Sale, c.Answered); c.Succeeded() && order != "" {
				k.blame(Entry, c, "%s stayed unpaid", order)
			}
		}
	}
}

// unpaidAt returns an order of a buyer's that was surely unpaid at a moment, in one sale or, if that is empty, in any.
func (k *checker) unpaidAt(buyer, sale string, at Moment) string {
	for _, o := range k.Orders {
		if o.Buyer == buyer && (sale == "" || o.Sale == sale) && slices.Equal(k.statuses(o.ID, at, at), []string{"UNPAID"}) {
			return o.ID
		}
	}
	return ""
}

// steadyTerms returns an approved sale as it was all through a call, if a reply showed it and nothing can have moved it since.
func (k *checker) steadyTerms(c Call) (Sale, bool) {
	for _, seen := range slices.Backward(k.shownSales[c.Sale]) {
		if seen.in.Answered < c.Sent-k.Lag && seen.as.approved() {
			moved := func(other Call) bool {
				return other.Sale == c.Sale && other.mayHaveActed() && k.overlaps(other, seen.in.Sent-k.Lag, c.Answered) &&
					(len(other.Sales) == 0 || other.Sales[0].Version > seen.as.Version)
			}
			return seen.as, !k.anyCall(moved, "rescheduleSale", "endSale")
		}
	}
	return Sale{}, false
}

// entryFollowsTheTerms holds each answer to a buyer who wants in against the sale's window, pause, bars, passes and captcha.
func (k *checker) entryFollowsTheTerms() {
	solved := map[string]bool{}
	for _, c := range k.Calls {
		s, steady := k.steadyTerms(c)
		// The refusal of a purchase that was queued stands, whatever has changed since.
		if !steady || !c.is("requestPath", "joinLine", "purchase") || c.Status == "REFUSED" || k.inTheDark(c) {
			continue
		}
		s.Merchant = k.sales[s.ID].Merchant
		// A buyer who has a place gets it whatever the terms, and a path has passed most of them already.
		entered := c.Succeeded() && (c.Field == "requestPath" || (len(c.Places) > 0 && c.Places[0].JoinedAt >= c.Sent && k.isAlone(c)))
		if problem := k.wrongRefusal(c, s); problem != "" {
			k.blame(Entry, c, "%s", problem)
		} else if problem := k.wrongEntry(c, s, solved[c.Captcha]); entered && problem != "" {
			k.blame(Entry, c, "%s", problem)
		}
		solved[c.Captcha] = solved[c.Captcha] || entered
	}
}

// isAlone reports whether no other call of the buyer's can have made the place that a joinLine was given.
func (k *checker) isAlone(c Call) bool {
	return len(keep(k.byField["joinLine"], func(other Call) bool {
		return other.Caller == c.Caller && other.Sale == c.Sale && k.overlaps(other, c.Sent, c.Answered)
	})) == 1
}

func (k *checker) wrongRefusal(c Call, s Sale) string {
	mayBeSuspended, _ := k.suspended(c.Caller, c.Sent-k.Lag, c.Answered)
	switch {
	case c.Code == "NOT_STARTED" && c.Sent >= s.StartsAt, c.Code == "ENDED" && c.Answered < s.EndsAt:
		return "the call came in the window"
	case c.Code == "PAUSED" && !k.mayBePaused(s, c.Sent, c.Answered):
		return "the sale was not paused"
	case c.Code == "DISQUALIFIED" && !k.mayBeBarred(s.ID, c.Caller, c.Answered):
		return "the buyer was not barred"
	case c.Code == "ACCOUNT_SUSPENDED" && !mayBeSuspended && !k.mayBeErased(c.Caller, c.Answered):
		return "the account was neither suspended nor erased"
	case (c.Code == "PASS_REQUIRED" || c.Code == "INVALID_PASS") && (c.Pass || s.PassUntil == nil || c.Sent >= *s.PassUntil):
		return "the pass was right, or none was needed"
	default:
		return ""
	}
}

func (k *checker) wrongEntry(c Call, s Sale, captchaIsSpent bool) string {
	_, mayBeRunning := k.paused(s.ID, c.Sent-k.Lag, c.Answered)
	switch {
	case c.Sent >= s.EndsAt, !s.Line && c.Answered < s.StartsAt:
		return "the call came outside the window"
	case !mayBeRunning:
		return "the sale was paused"
	case k.isBarred(s.ID, c.Caller, c.Sent-k.Lag):
		return "the buyer was barred"
	case s.PassUntil != nil && c.Answered < *s.PassUntil && !c.Pass:
		return "the buyer had no right pass"
	case s.Captcha && (c.Captcha == "" || captchaIsSpent):
		return "the buyer had solved no new captcha"
	default:
		return ""
	}
}
