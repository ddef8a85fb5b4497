package check

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The raffle's values were worked out by another implementation of SHA-256.
const (
	ticketA, ticketB, ticketC = "00000000-0000-0000-0000-00000000000a", "00000000-0000-0000-0000-00000000000b", "00000000-0000-0000-0000-00000000000c"
	signature                 = "5161"
)

var raffleDraw = Draw{
	Seed: "5eed", SeedHash: "bd86eb2a655a9c1edb70aaeb0f50738a4fb11dafe1dd685496d440b6224d4e94",
	TicketsHash: "326ecf2c37ce193c58caa6e1fb543bb0a0fa5d7a779880d5190641cd774fa8e9",
	Randomness:  "18b68dd0be6488243208af5bdfec9ad801a8ff4b796e148dfc3eaf751acb6dd7",
	Tickets:     []string{ticketB, ticketA, ticketC}, DrawnAt: 13 * s,
	Beacon: Beacon{Chain: "chain", Signature: signature, Round: 5, DueAt: 12 * s, Period: 3 * s},
}

// raffle turns the honest line into one that a beacon draws among Dan, Eve and Fay, who leave at 15 s, before the sale is resumed.
// It is seen sealed at 5 s, and a webhook hears of it.
func (h *shop) raffle() *Draw {
	h.Chain, h.Signatures, h.Sales[1].Draw = "chain", map[int]string{5: signature}, raffleDraw
	h.Sales[1].Draw.Tickets = slices.Clone(raffleDraw.Tickets)
	announced := Draw{SeedHash: raffleDraw.SeedHash, Beacon: raffleDraw.Beacon}
	announced.Beacon.Signature = ""
	h.call("approveSale").Sales[0].Draw = announced
	h.add(s+s/4, Call{Field: "pauseSale", Caller: "merchant", Sale: "line", Code: NoAnswer})
	for ticket, buyer := range map[string]string{ticketA: "dan", ticketB: "eve", ticketC: "fay"} {
		h.join(s+s/2, ticket, buyer)
		h.add(15*s, Call{Field: "leaveLine", Caller: buyer, Sale: "line"})
		h.look(16*s, ticket, buyer, "LEFT")
	}
	h.add(17*s, Call{Field: "resumeSale", Caller: "merchant", Sale: "line"})
	announced.TicketsHash, announced.Tickets = raffleDraw.TicketsHash, []string{ticketA, ticketB, ticketC}
	h.seeDraw(5*s, announced)

	w := &h.Webhooks[0]
	w.SaleEvents, w.Messages = true, [][]string{idsOf(h.feed()[:6]), idsOf(h.feed()[6:])}
	w.Heard = []SaleEvent{
		{"1", "sale", "APPROVED", s, 0}, {"2", "line", "APPROVED", s, 0}, {"3", "line", "DRAWN", 13 * s, 1},
		{"4", "line", "SOLD_OUT", 24*s + s/20, 2}, {"5", "sale", "ENDED", 60 * s, 2}, {"6", "line", "ENDED", 60 * s, 2}, {"1", "sale", "APPROVED", s, 2},
	}
	return &h.Sales[1].Draw
}

func (h *shop) seeDraw(at Moment, d Draw) {
	line := h.Sales[1]
	line.Draw = d
	h.add(at, Call{Field: "sale", Sale: line.ID, Sales: []Sale{line}})
}

// sealed returns the raffle as it was seen between its seal and its draw.
func (h *shop) sealed() *Draw {
	h.raffle()
	return &h.call("sale").Sales[0].Draw
}

func (h *shop) hook() *Webhook {
	h.raffle()
	return &h.Webhooks[0]
}

func (h *shop) barFromLine(at Moment, buyer string) {
	h.bar(at, buyer)
	h.call("disqualify").Sale = "line"
}

func (h *shop) deleteOwn(at Moment, buyer, reason string) {
	h.add(at, Call{Field: "deleteAccount", Caller: buyer, Targets: []string{buyer}, Code: reason, Reason: reason})
}

func (h *shop) comeLate() {
	h.add(40*s, Call{Field: "joinLine", Caller: "dan", Sale: "line", Code: "INVALID_STATE", Reason: "ENTRIES_CLOSED"})
}

// lineWrongs is the part of wrongs that is about draws, places and bars.
var lineWrongs = map[string]map[string]func(*shop){
	"drawsCanBeWorkedOut": {
		"seed does not fit":      func(h *shop) { h.raffle().Seed = "5eee" },
		"tickets do not fit":     func(h *shop) { h.raffle().Tickets = []string{ticketA} },
		"wrong order":            func(h *shop) { slices.Sort(h.raffle().Tickets) },
		"are in the wrong order": func(h *shop) { h.sealed().Tickets = raffleDraw.Tickets },
		"not the shop's":         func(h *shop) { h.raffle().Beacon = Beacon{} },
		"not 32 bytes":           func(h *shop) { h.Sales[1].Draw.Randomness = "" },
		"not that of the round":  func(h *shop) { h.raffle(); h.Signatures[5] = "07" },
	},
	"whatADrawPublishedStands": {
		"seed changed":    func(h *shop) { h.sealed().SeedHash = "07" },
		"after the seal":  func(h *shop) { h.sealed().TicketsHash = "07" },
		"changed after":   func(h *shop) { h.sealed().Beacon.Round-- },
		"a second result": func(h *shop) { h.raffle().Randomness = "07"; h.seeDraw(20*s, raffleDraw) },
		"taken back":      func(h *shop) { h.raffle(); h.seeDraw(8*s, Draw{SeedHash: raffleDraw.SeedHash}) },
		"never published": func(h *shop) { h.raffle().Seed = "" },
	},
	"nothingPrecedesItsStep": {
		"sealed before the start":       func(h *shop) { h.seeDraw(s, *h.sealed()) },
		"a result came before":          func(h *shop) { h.sealed().Randomness = raffleDraw.Randomness },
		"before its list":               func(h *shop) { h.raffle().TicketsHash = "" },
		"public too soon":               func(h *shop) { h.sealed().Seed = raffleDraw.Seed },
		"before the start or the round": func(h *shop) { h.raffle().DrawnAt = 11 * s },
		"not public when its round":     func(h *shop) { h.raffle(); h.seeDraw(12*s, Draw{}) },
		"won was made before the draw":  func(h *shop) { h.raffle().DrawnAt = 24 * s },
	},
	"theRoundFollowsTheStart": {
		"when the chain says":   func(h *shop) { h.raffle().Beacon.Round++ },
		"too early":             func(h *shop) { b := &h.raffle().Beacon; b.Round, b.DueAt = 4, 9*s },
		"not the first":         func(h *shop) { b := &h.raffle().Beacon; b.Round, b.DueAt = 6, 15*s },
		"late for no reason":    func(h *shop) { h.raffle().Beacon.Late = true },
		"overdue for no reason": func(h *shop) { h.sealed().Beacon.Overdue = true },
	},
	"drawsComeInTime": {
		"since 2.000s":  func(h *shop) { h.Sales[1].Draw.DrawnAt = 5 * s },
		"since 15.001s": func(h *shop) { h.raffle().DrawnAt = 18 * s; h.away(Relay, 10*s, 15*s) },
	},
	"theListIsTheLineAtTheStart": {
		"lacks early":           func(h *shop) { h.join(s, "early", "dan") },
		"second is in the list": func(h *shop) { h.Sales[1].Draw.Tickets = []string{"second"} },
		"stranger is in the":    func(h *shop) { h.Sales[1].Draw.Tickets = []string{"stranger"} },
		ticketA + " is in the":  func(h *shop) { h.raffle(); h.look(s+s*3/4, ticketA, "dan", "LEFT") },
	},
	"placesLastUntilTheEnd": {"MISSED before line ended": func(h *shop) { h.look(40*s, "second", "bob", "MISSED") }},
	"soldOutIsTrue": {
		"wrongly false": func(h *shop) { h.call("myPlace").Places[0].SoldOut = false },
		"wrongly true":  func(h *shop) { h.look(23*s+s/2, "second", "bob", "WAITING") },
	},
	"closedEntriesStayClosed": {
		"after entries closed": func(h *shop) { h.Sales[1].ClosesAtDraw = true },
		"entries were open":    (*shop).comeLate,
	},
	"barsHoldForThePerson": {
		"though person2 was barred as bob": func(h *shop) { h.bar(6*s, "bob") },
		"bob got second": func(h *shop) {
			h.Sales[1].PassUntil = new(60 * s)
			for i := range h.Calls {
				h.Calls[i].Person = "person1"
			}
			h.barFromLine(21*s+s/2, "ann")
		},
	},
	"barsEndPlaces": {
		"neither barred nor suspended": func(h *shop) { h.look(40*s, "second", "bob", "DISQUALIFIED") },
		"first does not show":          func(h *shop) { h.barFromLine(35*s, "ann"); h.look(40*s, "first", "ann", "ORDERED") },
	},
	"barsAreCounted": {
		"counts 0 barred":               func(h *shop) { h.barFromLine(35*s, "dan") },
		"counts 1 barred":               func(h *shop) { h.Sales[1].Draw.Barred = 1 },
		"counts 0 disqualified, and":    func(h *shop) { h.look(40*s, "first", "ann", "DISQUALIFIED") },
		"0 disqualified after the draw": func(h *shop) { h.barFromLine(35*s, "ann"); h.look(40*s, "first", "ann", "DISQUALIFIED") },
		"1 disqualified after the draw": func(h *shop) { h.raffle().DisqualifiedAfterDraw = 1; h.look(17*s, "first", "ann", "ORDERED") },
	},
	"barredBuyersStay": {
		"barred from a sale that ran": func(h *shop) { h.bar(35*s, "bob"); h.deleteOwn(40*s, "bob", "") },
		"no bar stood in the way":     func(h *shop) { h.bar(35*s, "bob"); h.deleteOwn(70*s, "bob", "IS_BARRED") },
	},
	"webhooksHearOfSalesIfTheyAsk": {
		"without having asked":         func(h *shop) { h.hook().SaleEvents = false },
		"no approved sale":             func(h *shop) { h.hook().Heard[0].Sale = "other" },
		"out of turn":                  func(h *shop) { h.hook().Heard[2].Behind = 0 },
		"before it was so":             func(h *shop) { h.hook().Heard[4].At = 59 * s },
		"0 times that line was DRAWN":  func(h *shop) { w := h.hook(); w.Heard = w.Heard[:2] },
		"0 times that line was SOLD_":  func(h *shop) { w := h.hook(); w.Heard = w.Heard[:3] },
		"2 times that sale was APPROV": func(h *shop) { h.hook().Heard[6].ID = "7" },
		"0 times that sale was MOVED":  func(h *shop) { h.raffle(); h.readSale(40*s, func(sale *Sale) { sale.EndsAt += s }) },
	},
}

func TestAFairLineBreaksNoRule(t *testing.T) {
	for name, alter := range map[string]func(*shop){
		"a draw by a beacon": func(h *shop) { h.raffle() },
		"a free unit while the round is awaited": func(h *shop) {
			h.raffle()
			h.without("pauseSale")
			h.look(10*s, ticketA, "dan", "WAITING")
			h.call("myPlace").Places[0].SoldOut = false
		},
		"a draw that waits for its relay": func(h *shop) { h.raffle().DrawnAt = 16 * s; h.away(Relay, 10*s, 15*s); h.Webhooks = nil },
		"a barred winner who is counted": func(h *shop) {
			h.barFromLine(35*s, "ann")
			h.look(40*s, "first", "ann", "DISQUALIFIED")
			h.deleteOwn(41*s, "ann", "IS_BARRED")
			d := &h.Sales[1].Draw
			d.Barred, d.Disqualified, d.DisqualifiedAfterDraw = 1, 1, 1
		},
		"a bar that reaches the person's other account": func(h *shop) {
			h.without("cancelOrder")
			h.bar(5*s, "dan")
			h.ask(3*s, "").Person = "person2"
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := honest()
			alter(h)
			assert.Empty(t, Check(&h.History))
		})
	}
}
