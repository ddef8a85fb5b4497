package check

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// wrongs has, for each check, changes to the honest history under the words with which it must complain.
var wrongs = map[string]map[string]func(*shop){
	"ordersFitTheStock": {
		"held 3 units of 2": func(h *shop) { h.buy(40*s, "third", "dan", ""); h.buy(41*s, "fourth", "eve", "") },
		"held 2 units of 1": func(h *shop) {
			h.add(7*s, Call{Field: "setSaleStock", Sale: "sale", Stock: map[string]int{"": 1}})
		},
	},
	"ordersFitTheLimit": {
		"ann held 2 units":     func(h *shop) { h.buy(40*s, "again", "ann", "") },
		"person1 held 2 units": func(h *shop) { h.buy(40*s, "again", "dan", "person1") },
		"person1 held 2 units of sale at": func(h *shop) {
			h.act(35*s, "deleteAccount", "ann", NoAnswer)
			h.read(36*s, "paid", func(*Order) {})
			h.buy(40*s, "again", "dan", "person1")
		},
		"2 orders from the line": func(h *shop) { h.create(40*s, "again", "line", "ann") },
	},
	"unitsAddUp": {
		"off by one":            func(h *shop) { h.Audit = "off by one" },
		"says that 2 units":     func(h *shop) { h.Sales[0].Sold++ },
		"9 are in stock or":     func(h *shop) { h.Goods[0].Stock[""]-- },
		"60 units, and 110 are": func(h *shop) { h.deliverTwice("key") },
	},
	"shortagesAreReal": {
		"SOLD_OUT":         func(h *shop) { h.ask(25*s, "SOLD_OUT") },
		"NOT_ENOUGH_STOCK": func(h *shop) { h.ask(25*s, "NOT_ENOUGH_STOCK") },
		"LIMIT_REACHED":    func(h *shop) { h.ask(25*s, "LIMIT_REACHED").Units = 1 },
		"person1, units 1) -> LIMIT_REACHED": func(h *shop) {
			h.act(24*s, "deleteAccount", "ann", "")
			c := h.ask(25*s, "LIMIT_REACHED")
			c.Units, c.Person = 1, "person1"
		},
	},
	"outcomesAreFinal": {
		"never decided":           func(h *shop) { h.call("purchase").Status = "QUEUED" },
		"the outcome was ORDERED": func(h *shop) { h.replay().Status = "REFUSED" },
		"no such order":           func(h *shop) { h.order("paid").Units = 2 },
	},
	"aPathBuysOnce": {
		"has the same order":  func(h *shop) { h.replay().Path = 9 },
		"has bought twice":    func(h *shop) { h.replay().Purchase = "other" },
		"had made a purchase": func(h *shop) { c := h.replay(); c.Purchase, c.Status, c.Code = "", "", "SOLD_OUT" },
		"belongs to no path":  func(h *shop) { h.create(40*s, "stray", "sale", "dan") },
	},
	"placesHaveOneOutcome": {
		"was MISSED before":    func(h *shop) { h.look(25*s, "second", "bob", "MISSED") },
		"no such order":        func(h *shop) { h.look(40*s, "second", "bob", "ORDERED") },
		"a ticket for its id":  func(h *shop) { h.call("myPlace").Places[0].Order = "second" },
		"committed later":      func(h *shop) { h.look(22*s, "first", "ann", "ORDERED") },
		"got an order at":      func(h *shop) { h.look(25*s, "first", "ann", "WAITING") },
		"never asked to leave": func(h *shop) { h.look(40*s, "second", "bob", "LEFT") },
		"third beside first":   func(h *shop) { h.join(40*s, "third", "ann") },
		"third beside second":  func(h *shop) { h.join(25*s, "third", "bob") },
	},
	"nobodyIsPassedOver": {
		"first was served before early":  func(h *shop) { h.join(20*s, "early", "dan"); h.look(40*s, "early", "dan", "WAITING") },
		"first was served before second": func(h *shop) { h.Sales[1].Draw.Tickets = []string{"second", "first"} },
	},
	"nobodyWaitsBesideFreeUnits": {
		"room for second":         func(h *shop) { h.add(25*s, Call{Field: "setSaleStock", Sale: "line", Stock: map[string]int{"": 2}}) },
		"room for second from 40": func(h *shop) { h.happen(40*s, "won", "REFUNDED", "REFUNDED"); h.look(61*s, "second", "bob", "MISSED") },
	},
	"excludedBuyersTakeNothing": {
		"who was erased":    func(h *shop) { h.act(35*s, "deleteAccount", "cat", ""); h.payMerchant(40*s, "expired") },
		"who was suspended": func(h *shop) { h.act(22*s, "suspendUser", "ann", "") },
		"who was barred":    func(h *shop) { h.bar(2*s, "cat") },
		"stayed unpaid":     func(h *shop) { h.bar(10*s, "cat") },
	},
	"entryFollowsTheTerms": {
		"came in the window":    func(h *shop) { h.ask(25*s, "ENDED") },
		"was not paused":        func(h *shop) { h.ask(25*s, "PAUSED") },
		"was not barred":        func(h *shop) { h.ask(25*s, "DISQUALIFIED") },
		"neither suspended nor": func(h *shop) { h.ask(25*s, "ACCOUNT_SUSPENDED") },
		"the pass was right":    func(h *shop) { h.ask(25*s, "INVALID_PASS") },
		"outside the window":    func(h *shop) { h.ask(61*s, "") },
		"the sale was paused":   func(h *shop) { h.add(20*s, Call{Field: "pauseSale", Sale: "line"}) },
		"the buyer was barred":  func(h *shop) { h.bar(20*s, "dan"); h.ask(25*s, "") },
		"no right pass":         func(h *shop) { h.ask(25*s, "").Pass = false },
		"no new captcha": func(h *shop) {
			h.readSale(24*s, func(sale *Sale) { sale.Captcha = true })
			h.ask(25*s, "").Captcha = "captcha"
			h.ask(26*s, "").Captcha = "captcha"
		},
	},
	"passUntilKeepsItsMeaning": {
		"to 90.000s, passes until 60.000s is not": func(h *shop) { h.readSale(40*s, func(sale *Sale) { sale.EndsAt = 90 * s }) },
		"to 60.000s is not":                       func(h *shop) { h.readSale(40*s, func(sale *Sale) { sale.PassUntil = nil }) },
		"to 60.000s, passes until 60.000s is not": func(h *shop) {
			h.add(s/2, Call{Field: "updateSale", Sale: "sale", PassUntil: new(10 * s), Sales: h.Sales[:1]})
		},
	},
	"approvedTermsAreSound": {
		"needs a pass at no time": func(h *shop) { h.readSale(40*s, func(sale *Sale) { sale.PassUntil = new(s) }) },
		"nobody can sign":         func(h *shop) { h.without("rotatePassSecret") },
		"other terms in the end":  func(h *shop) { h.Sales[0].Limit++ },
	},
	"erasureIsAllOrNothing": {
		"ann was not erased": func(h *shop) {
			h.act(35*s, "deleteAccount", "ann", "INVALID_STATE")
			h.read(40*s, "paid", func(o *Order) { o.Address = "" })
		},
		"kept its address": func(h *shop) {
			h.act(35*s, "deleteAccount", "ann", "")
			h.read(40*s, "paid", func(o *Order) { o.BuyerErased = true })
		},
		"did not go through":       func(h *shop) { h.without("cancelOrder"); h.act(5*s, "deleteAccount", "bob", "INVALID_STATE") },
		"while expired was UNPAID": func(h *shop) { h.act(10*s, "deleteAccount", "cat", "") },
	},
	"aVersionNamesOneState": {
		"one version is both": func(h *shop) { h.read(40*s, "paid", func(o *Order) { o.Address = "new street" }) },
		"both the refunds": func(h *shop) {
			h.read(40*s, "paid", func(o *Order) { o.Payments = []Payment{{Refund: "DUE"}} })
			h.read(41*s, "paid", func(*Order) {})
		},
		"was shown after":   func(h *shop) { h.read(40*s, "won", func(o *Order) { o.Version = 0 }) },
		"two sets of terms": func(h *shop) { h.readSale(40*s, func(sale *Sale) { sale.EndsAt += s }) },
	},
	"staleVersionsAreRefused": {
		"there was paid v1": func(h *shop) { h.call("shipOrder").Version = new(0) },
		"there was paid v3": func(h *shop) { h.read(10*s, "paid", func(o *Order) { o.Version, o.Address = 3, "other street" }) },
		"had changed since": func(h *shop) { h.call("approveSale").Version = new(0) },
	},
	"chargesAreKeptOrReturned": {
		"of which 990 went back": func(h *shop) { h.Charges[0].Refunded = 990 },
		"ended CANCELLED, and 0": func(h *shop) { h.Charges = append(h.Charges, Charge{Order: "cancelled", Amount: 990}) },
		"its dispute was lost":   func(h *shop) { h.Charges[0].Dispute.Status = "LOST" },
		"was paid in time":       func(h *shop) { h.payAndExpire(); h.away(Provider, 15*s, 25*s) },
	},
	"nothingReturnsMoreThanWasPaid": {
		"refunds of 1000 for a payment of 990": func(h *shop) { h.refund(40*s, "one", 500); h.refund(41*s, "two", 500) },
		"has 990 of its 990 refunded":          func(h *shop) { h.refund(40*s, "one", 990) },
	},
	"eachRefundWasAskedForOnce": {
		"refunded paid twice":         func(h *shop) { h.refund(40*s, "one", 100); h.refund(41*s, "one", 100) },
		"100 that nobody asked for":   func(h *shop) { h.refund(40*s, "one", 100); h.without("refundOrder") },
		"200 that nobody asked for":   func(h *shop) { h.refund(40*s, "one", 100).Amount = 200 },
		"only 50 was refunded":        func(h *shop) { h.refund(40*s, "one", 100).Amount = 50 },
		"nobody made at the provider": func(h *shop) { h.refund(40*s, "one", 100).Cause = "PROVIDER" },
	},
	"booksEqualTheBalance": {
		"Refunded:100":           func(h *shop) { h.Charges[0].Refunded = 100 },
		"Status:WON":             func(h *shop) { h.Charges[0].Dispute.Status = "WON" },
		"Status:DUE":             func(h *shop) { h.refund(40*s, "one", 100).Status = "DUE"; h.Charges[0].Refunded = 0 },
		"whether charge is real": func(h *shop) { h.Charges[0].Pretend = true },
		"the shop has 1979":      func(h *shop) { h.Books.Balance-- },
		"its revenue is 1981":    func(h *shop) { h.Books.Revenue++ },
		"export sums to 1981":    func(h *shop) { h.Books.Exported++ },
	},
	"heldOrdersAreNotShipped": {
		"left SHIPPED by SHIPPED": func(h *shop) { h.Charges[0].Dispute = Dispute{Status: "WON", HeardAt: 10 * s, ClosedAt: 25 * s} },
		"left PAID by PAID":       func(h *shop) { h.Charges[0].Pretend, h.WentLive = true, 7*s },
		"shown as PAID": func(h *shop) {
			h.Charges[0].Pretend, h.WentLive = true, 9*s
			h.read(10*s, "paid", func(o *Order) { o.Status = "PAID" })
		},
		"can always be cleared": func(h *shop) {
			h.Charges[0].Pretend, h.WentLive = true, 30*s
			h.add(40*s, Call{Field: "refundOrder", Order: "paid", Code: "INVALID_STATE", Reason: "DISPUTED"})
		},
		"won ended HELD":  func(h *shop) { h.happen(40*s, "won", "HELD", "HELD") },
		"paid ended PAID": func(h *shop) { h.order("paid").Status, h.Charges[0].Dispute.Status = "PAID", "INQUIRY" },
	},
	"paidOrdersChangeByEvents": {
		"without an event": func(h *shop) {
			h.read(40*s, "paid", func(*Order) {})
			h.read(41*s, "paid", func(o *Order) { o.Version++ })
		},
	},
	"ordersKeepTheirSKU": {
		"had another SKU before": func(h *shop) { h.read(40*s, "paid", func(o *Order) { o.SKU = "NEW" }) },
		"goods did not have then": func(h *shop) {
			h.add(40*s, Call{Field: "updateGoods", Caller: "merchant", Goods: "kettle", SKU: "NEW"})
			h.order("paid").SKU = "NEW"
		},
	},
	"ordersArePaidOnce": {
		"for 1 units at 1990":   func(h *shop) { h.Sales[0].Prices = map[string]int64{"": 1990} },
		"with 0 payments kept":  func(h *shop) { h.order("paid").Payments = nil },
		"costs 1 for 1 units":   func(h *shop) { h.order("expired").Total = 1 },
		"charge, which nobody":  func(h *shop) { h.Charges = nil },
		"receipt, which nobody": func(h *shop) { h.without("markOrderPaid") },
		"no trace of this money": func(h *shop) {
			h.add(40*s, Call{Field: "markOrderPaid", Order: "expired", Key: "late", Code: "ORDER_RELEASED"})
		},
	},
	"eventsHaveCauses": {
		"no order of theirs":     func(h *shop) { h.Sales[1].Merchant = "other" },
		"from CANCELLED to PAID": func(h *shop) { h.payMerchant(40*s, "cancelled") },
		"from HELD to SHIPPED":   func(h *shop) { h.happen(40*s, "won", "HELD", "HELD"); h.happen(41*s, "won", "SHIPPED", "SHIPPED") },
		"the event HELD, which":  func(h *shop) { h.happen(40*s, "won", "HELD", "HELD") },
		"the event DISPUTE_CLOSED, which": func(h *shop) {
			h.Charges[0].Dispute = Dispute{Status: "OPEN", ClosedAt: Never}
			h.happen(40*s, "paid", "DISPUTE_CLOSED", "SHIPPED")
		},
		"the event REFUNDED, which": func(h *shop) { h.happen(40*s, "paid", "REFUNDED", "REFUNDED") },
		"before its deadline":       func(h *shop) { h.order("expired").PayBy += s },
		"no call accounts for":      func(h *shop) { h.without("cancelOrder") },
		"has 3 events, and in":      func(h *shop) { h.order("paid").History = h.order("paid").History[1:] },
	},
	"repliesMatchTheFeed": {
		"was EXPIRED, and not UNPAID": func(h *shop) { h.read(40*s, "expired", func(o *Order) { o.Status = "UNPAID" }) },
		"was NONE, and not UNPAID":    func(h *shop) { h.feed()[0].At += s },
		"had no event REFUNDED":       func(h *shop) { h.add(40*s, Call{Field: "refundOrder", Order: "paid"}) },
	},
	"readersMissNothing": {
		"page of 2 events":   func(h *shop) { h.call("orderEvents").Events = h.feed()[3:5] },
		"page of 0 events":   func(h *shop) { h.call("orderEvents").Events = nil },
		"does not follow on": func(h *shop) { h.Webhooks[0].Messages[1] = idsOf(h.feed()[5:]) },
		"got 4 of":           func(h *shop) { h.Webhooks[0].Messages = h.Webhooks[0].Messages[:1] },
	},
	"callersHaveTheRight": {
		"ann: cancelOrder":      func(h *shop) { h.call("cancelOrder").Caller = "ann" },
		"ann: shipOrder":        func(h *shop) { h.call("shipOrder").Caller = "ann" },
		"merchant: approveSale": func(h *shop) { h.call("approveSale").Caller = "merchant" },
		"merchant: shipOrder":   func(h *shop) { h.act(10*s, "setUserRole", "merchant", "") },
		"ann: deleteAccount":    func(h *shop) { h.add(40*s, Call{Field: "deleteAccount", Caller: "ann", Targets: []string{"bob"}}) },
		"had the right to this": func(h *shop) { h.call("shipOrder").Code = "NOT_FOUND" },
		"key was not made for":  func(h *shop) { h.shipWithKey(Call{Scopes: []string{"CATALOG"}}) },
		"dan: shipOrder(paid":   func(h *shop) { h.shipAsStaff(Call{Scopes: []string{"CATALOG"}}) },
		"dan: shipOrder(paid,":  func(h *shop) { h.shipAsStaff(Call{Scopes: []string{"ORDERS"}, ReadOnly: true}) },
		"dan: shipOrder(":       func(h *shop) { h.shipAsStaff(packer); h.act(10*s, "removeStaff", "dan", "") },
		"dan: shipOrder":        func(h *shop) { h.shipAsStaff(packer); h.act(10*s, "suspendUser", "merchant", "") },
		"dan: ship": func(h *shop) {
			h.shipAsStaff(packer)
			h.act(10*s, "setUserRole", "merchant", "")
			h.call("setUserRole").Role = "BUYER"
		},
		"the caller had the right to": func(h *shop) { h.shipAsStaff(packer); h.call("shipOrder").Code = "FORBIDDEN" },
		"dan: inviteStaff":            func(h *shop) { h.hire(packer); h.add(9*s, Call{Field: "inviteStaff", Caller: "dan"}) },
		"dan: rotatePassSecret": func(h *shop) {
			h.hire(packer)
			h.add(9*s, Call{Field: "rotatePassSecret", Caller: "dan", Targets: []string{"merchant"}})
		},
		"ann: removeStaff": func(h *shop) {
			h.hire(packer)
			h.add(9*s, Call{Field: "removeStaff", Caller: "ann", Targets: []string{"dan"}})
		},
		"not made for this": func(h *shop) { h.shipWithKey(Call{Scopes: []string{"ORDERS"}, ReadOnly: true}) },
	},
	"staffGetOnlyWhatWasGiven": {
		"let two people in": func(h *shop) {
			h.hire(packer)
			h.add(9*s, Call{Field: "acceptInvitation", Caller: "eve", Targets: []string{"invitation"}})
		},
		"both revoked and accepted": func(h *shop) {
			h.hire(packer)
			h.add(s, Call{Field: "revokeInvitation", Caller: "merchant", Targets: []string{"invitation"}})
		},
		"more than its maker": func(h *shop) {
			h.hire(packer)
			h.add(9*s, Call{Field: "createApiKey", Caller: "dan", Scopes: []string{"PAYMENTS"}})
		},
		"may do more than": func(h *shop) {
			h.hire(Call{Scopes: packer.Scopes, ReadOnly: true})
			h.add(9*s, Call{Field: "createApiKey", Caller: "dan", Scopes: packer.Scopes})
		},
		"a phone code opened": func(h *shop) { h.hire(packer); h.add(9*s, Call{Field: "recoverAccount", Caller: "dan"}) },
	},
	"repliesShowOnlyWhatIsTheirs": {
		"is someone else's":        func(h *shop) { h.shipAsStaff(Call{Scopes: []string{"CATALOG"}}) },
		"paid is someone else's":   func(h *shop) { h.call("setOrderAddress").Caller = "bob" },
		"second is someone else's": func(h *shop) { h.call("myPlace").Caller = "ann" },
		"line is not public":       func(h *shop) { h.call("submitSale").Caller = "ann" },
	},
	"sessionsEndWhenTold": {
		"key had been ended": func(h *shop) {
			h.hire(packer)
			h.add(9*s, Call{Field: "createApiKey", Caller: "dan", Scopes: packer.Scopes, Made: "key"})
			h.act(10*s, "removeStaff", "dan", "")
			h.add(15*s, Call{Field: "myOrders", Caller: "dan", Session: "key"})
		},
		"session had been ended": func(h *shop) { h.act(35*s, "suspendUser", "ann", ""); h.useSession(38*s, "") },
		"had been ended: 38": func(h *shop) {
			h.add(35*s, Call{Field: "logout", Caller: "ann", Session: "other", Everywhere: true})
			h.useSession(38*s, "")
		},
		"nothing had ended": func(h *shop) {
			h.add(35*s, Call{Field: "logout", Caller: "ann", Session: "other"})
			h.useSession(38*s, "UNAUTHENTICATED")
		},
	},
	"aKeyMakesOneThing": {
		"the key had made secret": func(h *shop) { h.add(40*s, Call{Field: "rotatePassSecret", Key: "rotation", Made: "other"}) },
		"one input only":          func(h *shop) { h.ask(25*s, "INVALID_INPUT").Reason = "KEY_REUSED" },
	},
	"failuresHaveCauses": {
		"INTERNAL":    func(h *shop) { h.ask(25*s, "INTERNAL"); h.away(Database, 24*s, 26*s) },
		"UNAVAILABLE": func(h *shop) { h.ask(25*s, "UNAVAILABLE"); h.away(Redis, 24*s, 26*s) },
		"crashed":     func(h *shop) { h.Crashes = []string{"panic"} },
	},
	"eachPlaceHasItsOwnJoin": {
		"no joinLine of bob":  func(h *shop) { h.call("joinLine").Code, h.call("joinLine").Places = "ENDED", nil },
		"belongs to no place": func(h *shop) { h.create(40*s, "again", "line", "dan") },
	},
	"eachOrderHasItsOwnPath": {
		"no path of dan": func(h *shop) {
			h.add(40*s, Call{Field: "purchase", Caller: "dan", Sale: "sale", Path: 99, Code: NoAnswer})
			h.create(41*s, "third", "sale", "dan")
			h.create(42*s, "fourth", "sale", "dan")
		},
	},
	"buyersKeepTheirPlace": {
		"had a place": func(h *shop) { h.call("myPlace").Places = nil },
		"still stood": func(h *shop) { h.join(40*s, "again", "ann") },
	},
	"onlyOutagesStopTheCrowd": {"no reason": func(h *shop) { h.Drill = &Drill{}; h.ask(25*s, NoAnswer) }},
	"logoutsHoldThoughTheirReplyIsLost": {
		"had been ended": func(h *shop) {
			h.Drill = &Drill{}
			h.add(35*s, Call{Field: "logout", Caller: "ann", Session: "session", Code: "UNAUTHENTICATED"})
			h.useSession(40*s, "")
		},
	},
	"everyUnitSells": {"1 units found no buyer": func(h *shop) { h.Drill = &Drill{SellsOut: "sale"} }},
	"losersAreCheap": {"made 10 requests": func(h *shop) { h.Drill = &Drill{Probes: 10, ProbeRequests: 10} }},
}

func (h *shop) replay() *Call {
	h.add(40*s, *h.call("purchase"))
	return h.call("purchase")
}

func (h *shop) bar(at Moment, buyer string) {
	h.add(at, Call{Field: "disqualify", Caller: "merchant", Sale: "sale", Targets: []string{buyer}})
}

func (h *shop) deliverTwice(key string) {
	h.add(40*s, Call{Field: "updateGoods", Caller: "merchant", Goods: "kettle", Units: 50, Key: key, Code: NoAnswer})
	h.add(41*s, Call{Field: "updateGoods", Caller: "merchant", Goods: "kettle", Units: 50, Key: key})
	h.Goods[0].Stock[""] += 100
}

func (h *shop) payAndExpire() {
	h.Charges = append(h.Charges, Charge{Order: "expired", Reference: "late", At: 10 * s, Amount: 990, Refunded: 990})
	h.order("expired").Payments = []Payment{{
		Provider: "STRIPE", Status: "PAID", Reference: "late", Refund: "DONE", Amount: 990, Real: true,
		Refunds: []Refund{{Status: "DONE", Cause: "UNWANTED", Amount: 990}},
	}}
}

// refund has the merchant return a part of Ann's shipped order.
func (h *shop) refund(at Moment, key string, amount int64) *Refund {
	o := h.order("paid")
	o.Payments, o.Refunded = slices.Clone(o.Payments), o.Refunded+amount
	p := &o.Payments[0]
	p.Refunds = append(p.Refunds, Refund{Status: "DONE", Cause: "MERCHANT", Reason: key, Amount: amount})
	h.change(at, "paid", "PARTLY_REFUNDED", "SHIPPED", Call{Field: "refundOrder", Caller: "merchant", Key: key, Amount: amount})
	h.Charges[0].Refunded += amount
	h.Books, h.Webhooks = &Books{h.Books.Balance - amount, h.Books.Revenue - amount, h.Books.Exported - amount}, nil
	return &p.Refunds[len(p.Refunds)-1]
}

func (h *shop) shipWithKey(key Call) {
	key.Field, key.Caller, key.Made = "createApiKey", "merchant", "key"
	h.add(s, key)
	h.call("shipOrder").Session = "key"
}

func (h *shop) useSession(at Moment, code string) {
	h.add(at, Call{Field: "myOrders", Caller: "ann", Session: "session", Code: code})
}

func TestEachCheckCanFail(t *testing.T) {
	for _, run := range checks {
		name := runtime.FuncForPC(reflect.ValueOf(run).Pointer()).Name()
		name = name[strings.LastIndex(name, ".")+1:]
		cases := wrongs[name]
		if cases == nil {
			cases = lineWrongs[name]
		}
		assert.NotEmpty(t, cases, "nothing shows that %s can fail", name)
		for complaint, spoil := range cases {
			t.Run(name+"/"+complaint, func(t *testing.T) {
				h := honest()
				spoil(h)
				k := newChecker(&h.History)
				run(k)
				assert.Contains(t, fmt.Sprint(k.breaches), complaint)
			})
		}
	}
}

func TestWhatSomeOrderOfEventsExplainsIsNoBreach(t *testing.T) {
	for name, alter := range map[string]func(*shop){
		"the honest history":                    func(*shop) {},
		"sold out while orders held every unit": func(h *shop) { h.ask(15*s, "SOLD_OUT") },
		"sold out after a lost reply, beside the buyer's order of another path": func(h *shop) {
			for at, code := range map[Moment]string{9*s + s/100: NoAnswer, 15 * s: "SOLD_OUT"} {
				h.add(at, Call{Field: "purchase", Caller: "cat", Sale: "sale", Path: 9, Units: 1, Code: code})
			}
		},
		"sold out on an instance that lags":     func(h *shop) { h.ask(20*s, "SOLD_OUT"); h.Lag = PromisedWithin },
		"unavailable without the database":      func(h *shop) { h.ask(25*s, "UNAVAILABLE"); h.away(Database, 24*s, 26*s) },
		"expired while the provider was silent": func(h *shop) { h.payAndExpire(); h.away(Provider, -5*s, 25*s) },
		"a delivery repeated without a key":     func(h *shop) { h.deliverTwice("") },
		"two partial refunds":                   func(h *shop) { h.refund(40*s, "one", 100); h.refund(41*s, "two", 100) },
		"staff with the scope":                  func(h *shop) { h.shipAsStaff(packer) },
		"a key with the scope":                  func(h *shop) { h.shipWithKey(Call{Scopes: []string{"ORDERS"}}) },
		"a session just after its end":          func(h *shop) { h.act(35*s, "suspendUser", "ann", ""); h.useSession(36*s, "") },
		"a suspension whose reply was lost":     func(h *shop) { h.act(22*s, "suspendUser", "ann", NoAnswer) },
		"a cancellation whose reply was lost":   func(h *shop) { c := h.call("cancelOrder"); c.Code, c.Orders = NoAnswer, nil },
		"a person whose other account is erased": func(h *shop) {
			h.change(32*s, "won", "REFUNDED", "REFUNDED", Call{Field: "refundOrder", Caller: "merchant"})
			h.order("won").Payments = []Payment{{Provider: "MANUAL", Status: "PAID", Reference: "receipt", Refund: "DONE", Real: true}}
			h.Books.Revenue, h.Books.Exported = 990, 990
			h.act(35*s, "deleteAccount", "ann", "")
			h.buy(40*s, "again", "dan", "person1")
			h.Sales[0].Sold, h.Sales[1].Sold, h.Webhooks = 2, 0, nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := honest()
			alter(h)
			assert.Empty(t, Check(&h.History))
		})
	}
}

func TestAStoryHasWhatLedToTheBreachAndNothingElse(t *testing.T) {
	h := honest()
	h.act(35*s, "deleteAccount", "cat", "")
	h.payMerchant(40*s, "expired")
	h.add(45*s, Call{Field: "refundOrder", Caller: "merchant", Order: "expired", Code: NoAnswer})

	breaches := Check(&h.History)
	require.NotEmpty(t, breaches)
	assert.Equal(t, "entry: expired was revived for cat, who was erased", breaches[0].String())
	assert.Equal(t, []string{
		"9.000s to 9.100s  cat: purchase(sale, person2, path 3, units 1) -> ORDERED expired v1 UNPAID",
		"9.050s  the feed: expired CREATED",
		"19.050s  the feed: expired EXPIRED",
		"35.000s to 35.100s  operator: deleteAccount(cat) -> done",
		"40.000s to 40.100s  merchant: markOrderPaid(expired, receipt) -> expired v3 PAID",
		"40.050s  the feed: expired PAID",
	}, h.Story(breaches[0]))
}
