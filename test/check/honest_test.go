package check

import (
	"fmt"
	"slices"
	"time"
)

const s = time.Second

// shop builds a history. In the honest one, the merchant has a sale for members with two units and a line with one.
//
// "paid" is Ann's order, paid at the provider and shipped. "cancelled" is Bob's, and "expired" is Cat's, who is one person
// with Bob. In the line, Ann's ticket "first" gets the order "won" and she pays the merchant, while Bob's "second" waits.
type shop struct{ History }

func honest() *shop {
	members := Sale{ID: "sale", Goods: "kettle", Merchant: "merchant", Version: 2, Review: "APPROVED", StartsAt: 2 * s, EndsAt: 60 * s, PassUntil: new(60 * s), Limit: 1, Price: 990}
	line := Sale{ID: "line", Goods: "kettle", Merchant: "merchant", Version: 2, Review: "APPROVED", StartsAt: 2 * s, EndsAt: 60 * s, Price: 990, Line: true}
	line.Draw.SeedHash = hashOf("5eed")
	h := &shop{History{
		Operators: []string{"operator"}, Sales: []Sale{members, line}, Feeds: map[string][]Event{},
		Goods:   []Goods{{ID: "kettle", Merchant: "merchant", Stock: map[string]int{"": 8}}},
		Charges: []Charge{{Order: "paid", Reference: "charge", At: 7 * s, Amount: 990}},
		Books:   &Books{Balance: 990, Revenue: 1980, Exported: 1980},
	}}
	h.Sales[0].Sold, h.Sales[1].Sold = 1, 1
	h.Sales[1].Draw = Draw{Seed: "5eed", SeedHash: line.Draw.SeedHash, TicketsHash: hashOf(), Randomness: hashOf("07"), DrawnAt: 2 * s}
	h.add(0, Call{Field: "setUserRole", Caller: "operator", Targets: []string{"merchant"}, Role: "MERCHANT"})
	h.add(0, Call{Field: "rotatePassSecret", Caller: "merchant", Targets: []string{"merchant"}, Key: "rotation", Made: "secret"})
	h.add(0, Call{Field: "createGoods", Caller: "merchant", Made: "kettle", Stock: map[string]int{"": 10}})
	h.add(0, Call{Field: "loginWithToken", Caller: "ann", Made: "session"})
	for i, sale := range []Sale{members, line} {
		pending := sale
		pending.Version, pending.Review = 1, "PENDING"
		h.add(0, Call{
			Field: "submitSale", Caller: "merchant", Goods: "kettle", Made: sale.ID, Stock: map[string]int{"": 2 - i}, PassUntil: sale.PassUntil, Sales: []Sale{pending},
		})
		h.add(s, Call{Field: "approveSale", Caller: "operator", Sale: sale.ID, Version: new(1), Sales: []Sale{sale}})
	}

	h.buy(3*s, "paid", "ann", "person1")
	h.buy(4*s, "cancelled", "bob", "person2")
	h.change(5*s, "cancelled", "CANCELLED", "CANCELLED", Call{Field: "cancelOrder", Caller: "bob"})
	h.order("paid").Address = "old street"
	h.change(6*s, "paid", "ADDRESS_CHANGED", "UNPAID", Call{Field: "setOrderAddress", Caller: "ann"})
	h.order("paid").Payments = []Payment{{Provider: "STRIPE", Status: "PAID", Reference: "charge", Refund: "NONE", Amount: 990, Real: true}}
	h.happen(8*s, "paid", "PAID", "PAID")
	h.buy(9*s, "expired", "cat", "person2")
	h.happen(19*s, "expired", "EXPIRED", "EXPIRED")
	h.order("paid").Tracking = "parcel"
	h.change(20*s, "paid", "SHIPPED", "SHIPPED", Call{Field: "shipOrder", Caller: "merchant", Key: "parcel", Version: new(3)})

	h.join(21*s, "first", "ann")
	h.join(22*s, "second", "bob")
	h.create(23*s, "won", "line", "ann")
	h.payMerchant(24*s, "won")
	h.look(29*s, "first", "ann", "ORDERED")
	h.look(30*s, "second", "bob", "WAITING")
	h.add(31*s, Call{Field: "orderEvents", Caller: "merchant", Targets: []string{"merchant"}, After: "event2", Events: h.feed()[2:5]})
	h.Webhooks = []Webhook{{ID: "webhook", Merchant: "merchant", Messages: [][]string{idsOf(h.feed()[:4]), idsOf(h.feed()[2:])}}}
	return h
}

// add has a call take a tenth of a second.
func (h *shop) add(at Moment, c Call) {
	c.Sent, c.Answered = at, at+s/10
	h.Calls = append(h.Calls, c)
}

// call returns the last call of a field.
func (h *shop) call(field string) *Call {
	for i, c := range slices.Backward(h.Calls) {
		if c.Field == field {
			return &h.Calls[i]
		}
	}
	panic(field)
}

func (h *shop) without(field string) {
	h.Calls = slices.DeleteFunc(h.Calls, func(c Call) bool { return c.Field == field })
}

func (h *shop) feed() []Event { return h.Feeds["merchant"] }

func (h *shop) order(id string) *Order {
	return &h.Orders[slices.IndexFunc(h.Orders, func(o Order) bool { return o.ID == id })]
}

// happen commits an event in the middle of a call that is sent at the same moment.
func (h *shop) happen(at Moment, id, kind, status string) {
	o, e := h.order(id), Event{ID: fmt.Sprint("event", len(h.feed())+1), Order: id, Kind: kind, Status: status, At: at + s/20}
	o.Status, o.Version, o.History = status, o.Version+1, append(o.History, e)
	h.Feeds["merchant"] = append(h.feed(), e)
}

func (h *shop) change(at Moment, id, kind, status string, c Call) {
	h.happen(at, id, kind, status)
	c.Order, c.Orders = id, []Order{*h.order(id)}
	h.add(at, c)
}

func (h *shop) create(at Moment, id, sale, buyer string) {
	h.Orders = append(h.Orders, Order{ID: id, Sale: sale, Buyer: buyer, Units: 1, Total: 990, OrderState: OrderState{PayBy: at + 10*s}})
	h.happen(at, id, "CREATED", "UNPAID")
}

func (h *shop) buy(at Moment, id, buyer, person string) {
	h.create(at, id, "sale", buyer)
	h.add(at, Call{
		Field: "purchase", Caller: buyer, Sale: "sale", Path: len(h.Orders), Units: 1, Pass: true, Person: person,
		Purchase: id, Status: "ORDERED", Orders: []Order{*h.order(id)},
	})
}

func (h *shop) payMerchant(at Moment, id string) {
	h.order(id).Payments = []Payment{{Provider: "MANUAL", Status: "PAID", Reference: "receipt", Refund: "NONE", Amount: 990, Real: true}}
	h.change(at, id, "PAID", "PAID", Call{Field: "markOrderPaid", Caller: "merchant", Key: "receipt"})
}

func (h *shop) read(at Moment, id string, alter func(*Order)) {
	o := *h.order(id)
	alter(&o)
	h.add(at, Call{Field: "order", Caller: "operator", Order: id, Orders: []Order{o}})
}

func (h *shop) readSale(at Moment, alter func(*Sale)) {
	sale := h.Sales[0]
	alter(&sale)
	h.add(at, Call{Field: "sale", Caller: "operator", Sale: sale.ID, Sales: []Sale{sale}})
}

func (h *shop) join(at Moment, ticket, buyer string) {
	place := Place{Ticket: ticket, Sale: "line", Buyer: buyer, Status: "WAITING", Units: 1, JoinedAt: at}
	h.add(at, Call{Field: "joinLine", Caller: buyer, Sale: "line", Units: 1, Places: []Place{place}})
}

func (h *shop) look(at Moment, ticket, buyer, status string) {
	i := slices.IndexFunc(h.Calls, func(c Call) bool { return len(c.Places) > 0 && c.Places[0].Ticket == ticket })
	place := h.Calls[i].Places[0]
	// The line's one unit is paid for at 24 s.
	if place.Status, place.SoldOut = status, status == "WAITING"; ticket == "first" {
		place.Order = "won"
	}
	h.add(at, Call{Field: "myPlace", Caller: buyer, Sale: "line", Places: []Place{place}})
}

// ask has Dan ask for a path with a right pass.
func (h *shop) ask(at Moment, code string) *Call {
	h.add(at, Call{Field: "requestPath", Caller: "dan", Sale: "sale", Pass: true, Person: "person3", Code: code})
	return h.call("requestPath")
}

// act is an operator's call about an account.
func (h *shop) act(at Moment, field, account, code string) {
	h.add(at, Call{Field: field, Caller: "operator", Targets: []string{account}, Code: code})
}

func (h *shop) away(part Part, from, to Moment) {
	h.Outages = append(h.Outages, Outage{Name: "an outage", Part: part, Instance: Everyone, From: from, To: to})
}

var packer = Call{Scopes: []string{"ORDERS"}}

// hire has Dan join the merchant's staff, with the rights of an invitation.
func (h *shop) hire(invite Call) {
	invite.Field, invite.Caller, invite.Made = "inviteStaff", "merchant", "invitation"
	h.add(s, invite)
	h.add(2*s, Call{Field: "acceptInvitation", Caller: "dan", Targets: []string{"invitation"}})
}

func (h *shop) shipAsStaff(invite Call) {
	h.hire(invite)
	h.call("shipOrder").Caller = "dan"
}
