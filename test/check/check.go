// Package check holds the history of a shop against what the manual promises. It knows only what callers
// were told and what the provider holds, and shares no code with the product.
//
// Calls overlap, and some are never answered, so a check complains only if no order of events can explain what was seen.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// PromisedWithin is the time bound of the promises.
const PromisedWithin = 2 * time.Second

// Rule is something that a shop must keep to.
type Rule string

// The promises of docs/architecture.md, and the rules of the other pages.
const (
	NeverOversold     Rule = "promise 1"
	NeverUndersold    Rule = "promise 2"
	OutcomesAreFinal  Rule = "promise 3"
	APathBuysOnce     Rule = "promise 4"
	RedisIsDisposable Rule = "promise 5"
	LosersAreCheap    Rule = "promise 6"

	Entry    Rule = "entry"
	FairDraw Rule = "draw"
	Terms    Rule = "terms"
	Erasure  Rule = "erasure"
	Versions Rule = "versions"
	Money    Rule = "money"
	Shipping Rule = "shipping"
	Feed     Rule = "feed"
	Rights   Rule = "rights"
	Repeats  Rule = "repeats"
	Failures Rule = "failures"
)

// checks has a row for each check.
var checks = []func(*checker){
	(*checker).ordersFitTheStock,
	(*checker).ordersFitTheLimit,
	(*checker).unitsAddUp,
	(*checker).shortagesAreReal,
	(*checker).outcomesAreFinal,
	(*checker).aPathBuysOnce,
	(*checker).placesHaveOneOutcome,
	(*checker).nobodyIsPassedOver,
	(*checker).nobodyWaitsBesideFreeUnits,
	(*checker).placesLastUntilTheEnd,
	(*checker).soldOutIsTrue,
	(*checker).closedEntriesStayClosed,
	(*checker).drawsCanBeWorkedOut,
	(*checker).whatADrawPublishedStands,
	(*checker).nothingPrecedesItsStep,
	(*checker).theRoundFollowsTheStart,
	(*checker).drawsComeInTime,
	(*checker).theListIsTheLineAtTheStart,
	(*checker).barsHoldForThePerson,
	(*checker).barsEndPlaces,
	(*checker).barsAreCounted,
	(*checker).barredBuyersStay,
	(*checker).excludedBuyersTakeNothing,
	(*checker).entryFollowsTheTerms,
	(*checker).passUntilKeepsItsMeaning,
	(*checker).approvedTermsAreSound,
	(*checker).ordersKeepTheirSKU,
	(*checker).erasureIsAllOrNothing,
	(*checker).aVersionNamesOneState,
	(*checker).staleVersionsAreRefused,
	(*checker).chargesAreKeptOrReturned,
	(*checker).ordersArePaidOnce,
	(*checker).nothingReturnsMoreThanWasPaid,
	(*checker).eachRefundWasAskedForOnce,
	(*checker).booksEqualTheBalance,
	(*checker).heldOrdersAreNotShipped,
	(*checker).paidOrdersChangeByEvents,
	(*checker).eventsHaveCauses,
	(*checker).repliesMatchTheFeed,
	(*checker).readersMissNothing,
	(*checker).webhooksHearOfSalesIfTheyAsk,
	(*checker).callersHaveTheRight,
	(*checker).staffGetOnlyWhatWasGiven,
	(*checker).repliesShowOnlyWhatIsTheirs,
	(*checker).sessionsEndWhenTold,
	(*checker).aKeyMakesOneThing,
	(*checker).failuresHaveCauses,
	(*checker).eachPlaceHasItsOwnJoin,
	(*checker).eachOrderHasItsOwnPath,
	(*checker).buyersKeepTheirPlace,
	(*checker).onlyOutagesStopTheCrowd,
	(*checker).logoutsHoldThoughTheirReplyIsLost,
	(*checker).everyUnitSells,
	(*checker).losersAreCheap,
}

// Breach is a rule that was broken.
type Breach struct {
	Rule Rule
	// Check is the position in the table of the check that found it. One fault tends to be found many times by the same.
	Check int
	What  string
	// At is when it showed, and About has the ids of what it concerns. They choose the lines of its story.
	At    Moment
	About []string
}

func (b Breach) String() string { return fmt.Sprintf("%s: %s", b.Rule, b.What) }

type checker struct {
	*History
	sales  map[string]Sale
	orders map[string]Order
	// events has each order's part of the feed.
	events map[string][]Event
	// byField and byPath have calls in the order in which they were sent.
	byField map[string][]Call
	byPath  map[int][]Call
	// shownOrders, shownSales and shownPlaces have what replies showed, by id.
	shownOrders map[string][]shown[Order]
	shownSales  map[string][]shown[Sale]
	shownPlaces map[string][]shown[Place]
	// orderOf has the order of each ticket that had its turn.
	orderOf map[string]string
	// persons has those whom passes named, by sale and account.
	persons map[[2]string][]string
	// holds has each sale's, in the order in which they began.
	holds    map[string][]hold
	running  int
	breaches []Breach
}

// shown is something as one call's reply had it.
type shown[T any] struct {
	in *Call
	as T
}

// Check returns the breaches in a history, earliest first. It sorts the history's calls by when they were sent.
func Check(h *History) []Breach {
	k := newChecker(h)
	for k.running = range checks {
		checks[k.running](k)
	}
	slices.SortFunc(k.breaches, func(a, b Breach) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.String(), b.String())) })
	return k.breaches
}

func newChecker(h *History) *checker {
	slices.SortStableFunc(h.Calls, func(a, b Call) int { return cmp.Compare(a.Sent, b.Sent) })
	k := &checker{
		History: h, sales: map[string]Sale{}, orders: map[string]Order{}, events: map[string][]Event{},
		byField: map[string][]Call{}, byPath: map[int][]Call{}, holds: map[string][]hold{},
		orderOf: map[string]string{}, persons: map[[2]string][]string{},
		shownOrders: map[string][]shown[Order]{}, shownSales: map[string][]shown[Sale]{}, shownPlaces: map[string][]shown[Place]{},
	}
	for _, s := range h.Sales {
		k.sales[s.ID] = s
	}
	for _, o := range h.Orders {
		k.orders[o.ID] = o
	}
	for i := range h.Calls {
		k.index(&h.Calls[i])
	}
	for _, feed := range h.Feeds {
		k.replay(feed)
	}
	return k
}

func (k *checker) index(c *Call) {
	k.byField[c.Field] = append(k.byField[c.Field], *c)
	if c.Path != 0 {
		k.byPath[c.Path] = append(k.byPath[c.Path], *c)
	}
	for _, o := range c.Orders {
		k.shownOrders[o.ID] = append(k.shownOrders[o.ID], shown[Order]{c, o})
	}
	for _, s := range c.Sales {
		k.shownSales[s.ID] = append(k.shownSales[s.ID], shown[Sale]{c, s})
	}
	for _, p := range c.Places {
		k.shownPlaces[p.Ticket] = append(k.shownPlaces[p.Ticket], shown[Place]{c, p})
		k.orderOf[p.Ticket] = cmp.Or(k.orderOf[p.Ticket], p.Order)
	}
	if by := [2]string{c.Sale, c.Caller}; c.Person != "" && !slices.Contains(k.persons[by], c.Person) {
		k.persons[by] = append(k.persons[by], c.Person)
	}
}

// about is the subjects of a breach.
type about = []string

func (k *checker) broke(rule Rule, at Moment, subjects about, format string, args ...any) {
	k.breaches = append(k.breaches, Breach{rule, k.running, fmt.Sprintf(format, args...), at, subjects})
}

// blame is broke for a call that should have been told something else.
func (k *checker) blame(rule Rule, c Call, format string, args ...any) {
	subjects := append(about{cmp.Or(c.Order, c.Sale, c.Goods, c.Caller), c.Made}, c.Targets...)
	k.broke(rule, c.Answered, subjects, "%s: %v", fmt.Sprintf(format, args...), c)
}
