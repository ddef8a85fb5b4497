package check

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// intent is what a merchant meant by a passUntil.
type intent struct {
	kind intentKind
	// early is how long after the start everyone may buy.
	early time.Duration
}

type intentKind int

const (
	// unknownIntent is that of a call whose reply, with the window, was lost.
	unknownIntent intentKind = iota
	forEveryone
	forMembersOnly
	forMembersFirst
)

func intentOf(c Call) intent {
	switch {
	case c.PassUntil == nil || *c.PassUntil == Never:
		return intent{kind: forEveryone}
	case len(c.Sales) == 0:
		return intent{kind: unknownIntent}
	case *c.PassUntil >= c.Sales[0].EndsAt:
		return intent{kind: forMembersOnly}
	default:
		return intent{forMembersFirst, *c.PassUntil - c.Sales[0].StartsAt}
	}
}

// fits ignores how far a passUntil lies beyond the end, where it makes no difference.
func (i intent) fits(s Sale) bool {
	switch {
	case i.kind == unknownIntent:
		return true
	case i.kind == forEveryone || s.PassUntil == nil:
		return i.kind == forEveryone && s.PassUntil == nil
	case i.kind == forMembersOnly:
		return *s.PassUntil >= s.EndsAt
	default:
		return min(*s.PassUntil, s.EndsAt) == min(s.StartsAt+i.early, s.EndsAt)
	}
}

// passUntilKeepsItsMeaning holds every sight of a sale against what its merchant last said of passes.
func (k *checker) passUntilKeepsItsMeaning() {
	for sale, all := range k.shownSales {
		submitted := false
		said := writes(k, func(c Call) (intent, bool) {
			// A repeat of the submission shows the sale as it has become, and changes nothing.
			sets := cmp.Or(c.Sale, c.Made) == sale && (!submitted || (c.Field == "updateSale" && c.PassUntil != nil))
			submitted = submitted || sets
			return intentOf(c), sets
		}, "submitSale", "updateSale")
		for _, seen := range all {
			s, c := seen.as, *seen.in
			meant := possible(k, intent{kind: unknownIntent}, said, c.Sent-k.Lag, c.Answered)
			// A sale that was ended before its start has no window left.
			if s.StartsAt < s.EndsAt && !slices.ContainsFunc(meant, func(i intent) bool { return i.fits(s) }) {
				k.broke(Terms, c.Answered, about{sale}, "%v is not what its merchant asked for", s)
				break
			}
		}
	}
}

// approvedTermsAreSound refuses a sale that nobody or everybody can enter by mistake, and terms that change after approval.
func (k *checker) approvedTermsAreSound() {
	for sale, all := range k.shownSales {
		last := k.sales[sale]
		for _, seen := range all {
			s, c := seen.as, *seen.in
			madeSecret := func(other Call) bool {
				return other.targets(last.Merchant) && other.mayHaveActed() && other.Sent <= c.Answered
			}
			problem := ""
			switch {
			case !s.Line && s.PassUntil != nil && *s.PassUntil <= s.StartsAt && s.StartsAt < s.EndsAt:
				problem = "needs a pass at no time"
			case !s.approved():
			case s.PassUntil != nil && !k.anyCall(madeSecret, "rotatePassSecret"):
				problem = "needs passes that nobody can sign"
			case !last.approved() || s.Limit != last.Limit || s.Price != last.Price || !maps.Equal(s.Prices, last.Prices) ||
				s.Line != last.Line || s.ClosesAtDraw != last.ClosesAtDraw || s.Captcha != last.Captcha:
				problem = "had other terms in the end"
			}
			if problem != "" {
				k.broke(Terms, c.Answered, about{sale}, "%v %s", s, problem)
				break
			}
		}
	}
}

// ordersKeepTheirSKU wants every sight of an order to have one SKU, which its goods had when it was made.
func (k *checker) ordersKeepTheirSKU() {
	for _, o := range k.Orders {
		if slices.ContainsFunc(k.shownOrders[o.ID], func(seen shown[Order]) bool { return seen.as.SKU != o.SKU }) {
			k.broke(Terms, Never, about{o.ID}, "%s had another SKU before %q", o.ID, o.SKU)
		}
		goods, events := k.sales[o.Sale].Goods, k.events[o.ID]
		if len(events) == 0 {
			continue
		}
		given := writes(k, func(c Call) (string, bool) { return c.SKU, c.Goods == goods && c.SKU != "" }, "updateGoods")
		// The goods are read a while before the order is committed.
		if made := events[0].At; !slices.Contains(possible(k, "", given, made-k.Afterlife-PromisedWithin, made), o.SKU) {
			k.broke(Terms, made, about{o.ID, goods}, "%s has the SKU %q, which its goods did not have then", o.ID, o.SKU)
		}
	}
}
