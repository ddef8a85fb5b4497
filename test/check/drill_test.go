package check_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/test/check"
)

// drilled is a history of the drill's while a test writes it.
type drilled struct{ check.History }

func sec(seconds float64) check.Moment { return check.Moment(seconds * float64(time.Second)) }

// newDrilled is a sale of two units. b1 wins one; b2 wins and cancels the other, which b3 then gets. b5 logs out.
// Beside it is a line for one unit, which b7 gets while b8 waits.
func newDrilled() *drilled {
	d := &drilled{check.History{
		Lag: check.PromisedWithin, Operators: []string{"shop"}, Feeds: map[string][]check.Event{},
		Drill: &check.Drill{Calm: sec(20), SellsOut: "sale", Probes: 1000, ProbeRequests: 12},
		Sales: []check.Sale{
			{ID: "sale", Merchant: "shop", Limit: 1, Price: 5, EndsAt: sec(30)},
			{ID: "line", Merchant: "shop", Limit: 1, Price: 5, StartsAt: sec(1), EndsAt: sec(30), Line: true, Draw: check.Draw{DrawnAt: sec(1)}},
		},
	}}
	d.told(0, 0, check.Call{Field: "submitSale", Caller: "shop", Made: "sale", Stock: map[string]int{"": 2}})
	d.told(0, 0, check.Call{Field: "submitSale", Caller: "shop", Made: "line", Stock: map[string]int{"": 1}})
	d.told(1, 1, bought("b1", 1, "QUEUED", ""))
	d.told(3, 3, bought("b1", 1, "ORDERED", "a"))
	d.order("sale", "a", "b1", 2)
	d.told(1, 3, bought("b2", 2, "ORDERED", "b"))
	d.order("sale", "b", "b2", 2)
	d.told(5, 6, check.Call{Field: "cancelOrder", Caller: "b2", Order: "b"})
	d.event("b", "CANCELLED", 6)
	d.told(7, 7, pathRefused("SOLD_OUT"))
	d.told(8, 8, check.Call{Field: "logout", Caller: "b5"})
	d.told(9, 9, check.Call{Field: "me", Caller: "b5"})
	d.told(12, 13, bought("b3", 3, "ORDERED", "c"))
	d.order("sale", "c", "b3", 13)
	d.told(14, 14, check.Call{Field: "me", Caller: "b5", Code: "UNAUTHENTICATED"})

	d.told(2, 2, inLine("joinLine", "b7", "t7", "WAITING", 2))
	d.turn("t7", "b7", 2, 4)
	d.told(3, 3, inLine("joinLine", "b8", "t8", "WAITING", 3))
	d.told(10, 10, inLine("myPlace", "b8", "t8", "WAITING", 3))
	return d
}

func bought(buyer string, path int, status, order string) check.Call {
	c := check.Call{Field: "purchase", Caller: buyer, Sale: "sale", Path: path, Units: 1, Status: status, Purchase: fmt.Sprint("p", path)}
	if order != "" {
		c.Orders = []check.Order{{ID: order, Buyer: buyer, OrderState: check.OrderState{Status: "UNPAID"}}}
	}
	return c
}

func pathRefused(code string) check.Call {
	return check.Call{Field: "requestPath", Caller: "b4", Sale: "sale", Code: code}
}

func purchaseRefused(buyer string, path int, code string) check.Call {
	return check.Call{Field: "purchase", Caller: buyer, Sale: "sale", Path: path, Units: 1, Code: code}
}

func inLine(field, buyer, ticket, status string, joined float64) check.Call {
	return check.Call{Field: field, Caller: buyer, Sale: "line", Units: 1, Places: []check.Place{
		{Ticket: ticket, Sale: "line", Buyer: buyer, Status: status, Units: 1, JoinedAt: sec(joined)},
	}}
}

func (d *drilled) told(sent, answered float64, c check.Call) {
	c.Session, c.Sent, c.Answered = c.Caller, sec(sent), sec(answered)
	d.Calls = append(d.Calls, c)
}

// call returns the first call of a field by a caller.
func (d *drilled) call(field, caller string) *check.Call {
	return &d.Calls[slices.IndexFunc(d.Calls, func(c check.Call) bool { return c.Field == field && c.Caller == caller })]
}

func (d *drilled) stock(sale string, units int) {
	d.Calls[slices.IndexFunc(d.Calls, func(c check.Call) bool { return c.Made == sale })].Stock[""] = units
}

func (d *drilled) order(sale, id, buyer string, at float64) {
	d.Orders = append(d.Orders, check.Order{ID: id, Sale: sale, Buyer: buyer, Units: 1, Total: 5, OrderState: check.OrderState{PayBy: sec(at + 3)}})
	d.event(id, "CREATED", at)
}

func (d *drilled) event(order, kind string, at float64) {
	e := check.Event{ID: order + kind, Order: order, Kind: kind, Status: kind, At: sec(at)}
	if kind == "CREATED" {
		e.Status = "UNPAID"
	}
	d.Feeds["shop"] = append(d.Feeds["shop"], e)
}

// move changes when an event was committed.
func (d *drilled) move(id string, at float64) {
	feed := d.Feeds["shop"]
	feed[slices.IndexFunc(feed, func(e check.Event) bool { return e.ID == id })].At = sec(at)
}

func (d *drilled) away(part check.Part, instance int) {
	d.Outages = append(d.Outages, check.Outage{Part: part, Instance: instance, From: sec(9), To: sec(11)})
}

// lastUnitSoldAt adds a third unit, which is free until then. The refusal at 7 s has no other excuse.
func (d *drilled) lastUnitSoldAt(at float64, refusedField string) {
	if refusedField == "purchase" {
		refused := d.call("requestPath", "b4")
		refused.Field, refused.Path, refused.Units = "purchase", 5, 1
	}
	d.stock("sale", 3)
	d.told(at, at, bought("b6", 4, "ORDERED", "d"))
	d.order("sale", "d", "b6", at)
}

// unheardPlace gives b9 a place and an order that come and go, and of which only the shop hears.
func (d *drilled) unheardPlace(ticket string, at float64) {
	d.stock("line", 2)
	d.turn(ticket, "b9", at, at)
	d.event("order of "+ticket, "EXPIRED", at+3)
}

// turn gives a place its order, which the shop sees among the entrants at the end.
func (d *drilled) turn(ticket, buyer string, joined, at float64) {
	d.order("line", "order of "+ticket, buyer, at)
	entrants := inLine("sale", buyer, ticket, "ORDERED", joined)
	entrants.Caller, entrants.Places[0].Order = "shop", "order of "+ticket
	d.told(40, 40, entrants)
}

// lostJoin is sent at 9 s and answered by nobody, and its repeat gets a new place.
func (d *drilled) lostJoin(repeated float64) {
	const sent = 9
	d.Outages = append(d.Outages, check.Outage{Part: check.Database, Instance: check.Everyone, From: sec(sent), To: sec(repeated)})
	d.told(sent, repeated, check.Call{Field: "joinLine", Caller: "b9", Sale: "line", Code: check.NoAnswer})
	d.told(repeated, repeated, inLine("joinLine", "b9", "t9", "WAITING", repeated))
}

// broken completes the books from the feed, and returns the rules that the history breaks.
func (d *drilled) broken() (rules []check.Rule, breaches []check.Breach) {
	feed := d.Feeds["shop"]
	slices.SortStableFunc(feed, func(a, b check.Event) int { return int(a.At - b.At) })
	for i := range d.Orders {
		o := &d.Orders[i]
		for _, e := range feed {
			if e.Order == o.ID {
				o.History, o.Status = append(o.History, e), e.Status
			}
		}
		if o.Status == "UNPAID" {
			d.Sales[slices.IndexFunc(d.Sales, func(s check.Sale) bool { return s.ID == o.Sale })].Sold++
		}
	}
	breaches = check.Check(&d.History)
	for _, b := range breaches {
		rules = append(rules, b.Rule)
	}
	slices.Sort(rules)
	return slices.Compact(rules), breaches
}

func TestEachBreachOfADrillIsFoundAndExcusesAreNarrow(t *testing.T) {
	type rules = []check.Rule
	over, under, final, once := rules{check.NeverOversold}, rules{check.NeverUndersold}, rules{check.OutcomesAreFinal}, rules{check.APathBuysOnce}
	disposable := rules{check.RedisIsDisposable}
	during := func(part check.Part, instance int, c check.Call) func(*drilled) {
		return func(d *drilled) { d.away(part, instance); d.told(10, 10, c) }
	}
	at := func(moment float64, c check.Call) func(*drilled) {
		return func(d *drilled) { d.told(moment, moment, c) }
	}
	frozenFrom := func(from float64) func(*drilled) {
		return func(d *drilled) {
			d.event("order of t7", "EXPIRED", 7.5)
			d.Outages = []check.Outage{{Name: check.Freeze, Part: check.Instance, Instance: 1, From: sec(from), To: sec(from + 4)}}
		}
	}
	interrupted := bought("b4", 4, "REFUSED", "")
	interrupted.Code = "INTERRUPTED"
	charged := func(order string, refunded int64) check.Charge {
		return check.Charge{Order: order, Reference: "cs", At: sec(4), Amount: 5, Refunded: refunded}
	}
	paidOnline := func(d *drilled) {
		d.event("a", "PAID", 4)
		d.Sales[0].Sold++
		d.Orders[0].Payments = []check.Payment{{Provider: "STRIPE", Status: "PAID", Reference: "cs", Refund: "NONE"}}
	}
	erasedAt4 := func(d *drilled) {
		d.Sales[0].PassUntil = new(sec(30))
		d.call("purchase", "b2").Person = "one"
		*d.call("cancelOrder", "b2") = check.Call{Field: "deleteAccount", Caller: "shop", Targets: []string{"b2"}, Sent: sec(5), Answered: sec(6.1)}
	}
	sibling := purchaseRefused("b4", 4, "LIMIT_REACHED")
	sibling.Person = "one"

	for name, c := range map[string]struct {
		change func(*drilled)
		want   rules
	}{
		"nothing wrong":        {func(*drilled) {}, nil},
		"oversold for a while": {func(d *drilled) { d.move("cCREATED", 4); d.call("purchase", "b3").Sent = sec(3) }, over},
		"over the limit": {func(d *drilled) {
			d.stock("sale", 3)
			d.told(4, 4, bought("b1", 4, "ORDERED", "d"))
			d.order("sale", "d", "b1", 4)
		}, over},
		"released unasked":          {func(d *drilled) { d.call("cancelOrder", "b2").Field = "me" }, rules{check.Feed}},
		"expired early":             {func(d *drilled) { d.event("order of t7", "EXPIRED", 6); d.call("myPlace", "b8").Sent = sec(5) }, over},
		"books that do not balance": {func(d *drilled) { d.Audit = "off by one" }, over},

		"sold out with a unit free":                           {at(10, pathRefused("SOLD_OUT")), under},
		"the same, while Redis is away":                       {during(check.Redis, check.Everyone, pathRefused("SOLD_OUT")), under},
		"the same, beside a cut instance":                     {during(check.Database, 1, pathRefused("SOLD_OUT")), under},
		"the same, cut from the database":                     {during(check.Database, 0, pathRefused("SOLD_OUT")), nil},
		"no path, though one unit or another was always free": {func(d *drilled) { d.lastUnitSoldAt(6.1, "requestPath") }, under},
		"refused by the gate just as a unit is freed":         {func(d *drilled) { d.lastUnitSoldAt(6.1, "purchase") }, nil},
		"refused by the gate well after that":                 {func(d *drilled) { d.lastUnitSoldAt(6.9, "purchase") }, under},
		"a limit that was not reached":                        {at(15, purchaseRefused("b2", 4, "LIMIT_REACHED")), under},
		"a person's limit just after an erasure":              {func(d *drilled) { erasedAt4(d); d.told(7, 7, sibling) }, nil},
		"a person's limit long after it":                      {func(d *drilled) { erasedAt4(d); d.told(9, 9, sibling) }, under},
		"a unit that nobody could buy":                        {at(15, check.Call{Field: "setSaleStock", Caller: "shop", Sale: "sale", Stock: map[string]int{"": 3}}), under},

		"queued for ever":           {at(15, bought("b4", 4, "QUEUED", "")), final},
		"ordered before the commit": {func(d *drilled) { d.move("cCREATED", 14) }, final},
		"an order that was lost":    {at(15, bought("b4", 4, "ORDERED", "d")), final},
		"paid, and then cancelled":  {at(4, check.Call{Field: "markOrderPaid", Caller: "shop", Order: "b"}), rules{check.Money, check.OutcomesAreFinal}},
		"refused, and then ordered": {func(d *drilled) {
			d.Outages = []check.Outage{{Part: check.Redis, Instance: check.Everyone, To: sec(1)}}
			d.call("purchase", "b1").Status, d.call("purchase", "b1").Code = "REFUSED", "INTERRUPTED"
		}, rules{check.OutcomesAreFinal, check.APathBuysOnce}},

		"an order without a path":        {func(d *drilled) { *d.call("purchase", "b3") = check.Call{} }, once},
		"a replay with another purchase": {func(d *drilled) { d.call("purchase", "b1").Purchase = "other" }, once},
		"a winner's replay refused by an old gate": {func(d *drilled) {
			d.Outages = []check.Outage{{Part: check.Redis, Instance: check.Everyone, From: sec(14), To: sec(15)}}
			d.told(15, 15, purchaseRefused("b3", 3, "LIMIT_REACHED"))
		}, rules{check.NeverUndersold, check.APathBuysOnce}},
		"an order of a path that was never answered": {func(d *drilled) {
			d.away(check.Database, 0)
			*d.call("purchase", "b3") = check.Call{Field: "purchase", Caller: "b3", Sale: "sale", Path: 3, Units: 1, Sent: sec(10), Answered: sec(13), Code: check.NoAnswer}
		}, nil},
		"an order of a path whose only answer was a refusal": {func(d *drilled) {
			d.away(check.Database, 0)
			*d.call("purchase", "b3") = check.Call{Field: "purchase", Caller: "b3", Sale: "sale", Path: 3, Units: 1, Sent: sec(10), Answered: sec(13), Code: check.NoAnswer}
			d.told(31, 31, check.Call{Field: "endSale", Caller: "shop", Sale: "sale"})
			d.told(35, 35, purchaseRefused("b3", 3, "ENDED"))
		}, once},

		"money that pays its order":             {func(d *drilled) { paidOnline(d); d.Charges = []check.Charge{charged("a", 0)} }, nil},
		"money that pays and goes back":         {func(d *drilled) { paidOnline(d); d.Charges = []check.Charge{charged("a", 5)} }, rules{check.Money}},
		"money for a cancelled order, returned": {func(d *drilled) { d.Charges = []check.Charge{charged("b", 5)} }, nil},
		"money for a cancelled order, kept":     {func(d *drilled) { d.Charges = []check.Charge{charged("b", 0)} }, rules{check.Money}},
		"paid by money that nobody paid":        {paidOnline, rules{check.Feed, check.Money}},
		"paid in time and expired": {func(d *drilled) {
			d.event("order of t7", "EXPIRED", 11)
			d.Charges = []check.Charge{charged("order of t7", 5)}
		}, rules{check.Money}},

		"an oversold line":                                    {func(d *drilled) { d.stock("line", 0) }, rules{check.NeverOversold, check.NeverUndersold}},
		"waiting beside a free unit":                          {func(d *drilled) { d.event("order of t7", "EXPIRED", 7.5) }, under},
		"the same, while a frozen instance may keep the lock": {frozenFrom(7), nil},
		"the same, after it has lost the lock":                {frozenFrom(5), under},
		"the same, for longer than it can keep the lock":      {func(d *drilled) { frozenFrom(7)(d); d.stock("line", 2) }, under},
		"missed beside a free unit": {func(d *drilled) {
			d.stock("line", 2)
			d.call("myPlace", "b8").Places[0].Status = "MISSED"
		}, under},
		"served out of turn":       {func(d *drilled) { d.stock("line", 2); d.turn("t8", "b8", 3, 9); d.move("order of t7CREATED", 9.5) }, under},
		"a turn without an order":  {at(12, inLine("myPlace", "b8", "t8", "ORDERED", 3)), final},
		"a place that was lost":    {at(12, check.Call{Field: "myPlace", Caller: "b8", Sale: "line"}), once},
		"an order without a place": {func(d *drilled) { d.unheardPlace("t6", 11); d.Calls = d.Calls[:len(d.Calls)-1]; d.lostJoin(15) }, once},
		"a second place beside an order": {func(d *drilled) {
			d.event("order of t7", "EXPIRED", 13)
			d.told(12, 12, inLine("joinLine", "b7", "t9", "WAITING", 12))
		}, once},
		"a second place after the order has lapsed": {func(d *drilled) {
			d.event("order of t7", "EXPIRED", 11)
			d.told(12, 12, inLine("joinLine", "b7", "t9", "WAITING", 12))
		}, nil},
		"a lost join whose order lapsed before the repeat": {func(d *drilled) { d.unheardPlace("t6", 11); d.lostJoin(15) }, nil},
		"a lost join whose order stood at the repeat":      {func(d *drilled) { d.unheardPlace("t6", 11); d.lostJoin(13) }, once},
		"a lost join with two orders":                      {func(d *drilled) { d.unheardPlace("t5", 11); d.unheardPlace("t6", 15); d.lostJoin(19) }, once},
		"a place from before the lost join":                {func(d *drilled) { d.unheardPlace("t6", 8.5); d.lostJoin(15) }, once},

		"a revived session": {at(15, check.Call{Field: "me", Caller: "b5"}), disposable},
		"the same, after a logout whose reply was lost": {func(d *drilled) {
			d.Outages = []check.Outage{{Part: check.Database, Instance: check.Everyone, From: sec(8), To: sec(8)}}
			d.call("logout", "b5").Code = check.NoAnswer
			d.told(9, 9, check.Call{Field: "logout", Caller: "b5", Code: "UNAUTHENTICATED"})
			d.told(15, 15, check.Call{Field: "me", Caller: "b5"})
		}, disposable},
		"signed out":                        {at(10, check.Call{Field: "myPlace", Caller: "b4", Code: "UNAUTHENTICATED"}), disposable},
		"ended early":                       {at(10, pathRefused("ENDED")), disposable},
		"unavailable for want of Redis":     {during(check.Redis, check.Everyone, pathRefused("UNAVAILABLE")), rules{check.Failures}},
		"unavailable for want of Postgres":  {during(check.Database, check.Everyone, pathRefused("UNAVAILABLE")), nil},
		"unanswered for want of Redis":      {during(check.Redis, check.Everyone, pathRefused(check.NoAnswer)), disposable},
		"interrupted for want of Postgres":  {during(check.Database, check.Everyone, interrupted), disposable},
		"interrupted for want of Redis":     {during(check.Redis, 2, interrupted), nil},
		"internal, whatever the outage":     {during(check.Database, check.Everyone, pathRefused("INTERNAL")), rules{check.Failures}},
		"sold-out calls that reach a store": {func(d *drilled) { d.Drill.ProbeRequests = d.Drill.Probes }, rules{check.LosersAreCheap}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDrilled()
			c.change(d)
			got, breaches := d.broken()
			assert.Equal(t, c.want, got, "%v", breaches)
		})
	}
}
