package sim

import (
	"cmp"
	"time"

	"seckill/test/check"
	"seckill/test/drandtest"
	"seckill/test/stripetest"
)

func (a *actor) noteOutage(name string, part check.Part, from check.Moment) {
	a.history.Outages = append(a.history.Outages, check.Outage{Name: name, Part: part, Instance: check.Everyone, From: from, To: a.now()})
}

// crash waits a moment, so that it catches the calls of its burst halfway.
func (a *actor) crash() { a.restart("the instance crashes, and starts again", func() {}) }

// missAStart keeps the instance down at the start of a line, often for so long that its list is late for its round.
func (a *actor) missAStart() {
	if s := pick(a.day, a.sales, func(s *sale) bool { return s.Draw.Beacon.Round != 0 && a.now() < s.StartsAt }); s != nil {
		a.pause(max(s.StartsAt-a.now()-2*slow, 0))
		a.restart("the instance is down at a start", func() { a.pause(a.between(5*time.Second, 9*time.Second)) })
	}
}

// goLive gives the live key to a shop that has been tried with a test key.
func (a *actor) goLive() {
	if a.stripeKey == stripetest.Key && len(a.charges) > 1 {
		a.restart("the instance starts again with the live key", func() {
			a.stripeKey, a.history.WentLive = stripetest.LiveKey, cmp.Or(a.history.WentLive, a.now())
		})
	}
}

func (a *actor) restart(name string, meanwhile func()) {
	a.pause(a.upTo(2 * slow))
	if a.instance == nil {
		return
	}
	from := a.now()
	a.stopInstance()
	a.audit()
	meanwhile()
	a.startInstance()
	a.noteOutage(name, check.Instance, from)
}

func (a *actor) cutOffDatabase() {
	a.pause(a.upTo(2 * slow))
	in, from := a.instance, a.now()
	if in == nil || in.cutOff.Swap(true) {
		return
	}
	a.pause(a.upTo(time.Second))
	in.cutOff.Store(in != a.instance)
	a.noteOutage("the database takes no transaction", check.Database, from)
}

func (a *actor) troubleProvider() {
	if a.providerAway {
		return
	}
	from, length := a.now(), a.upTo(8*time.Second)
	call := oneOf(a.day, stripetest.CreateSession, stripetest.ExpireSession, stripetest.CreateRefund)
	trouble := oneOf(a.day, []struct {
		name       string
		begin, end func()
	}{
		{"the provider is down", a.stripe.Down, a.stripe.Up},
		{"the provider hangs", func() { a.stripeHangsUntil.Store(int64(from + length)) }, func() {}},
		{"the provider's replies are lost", func() { a.stripe.DropReplies(call, 3) }, func() { a.stripe.DropReplies(call, 0) }},
		{"refunds stay pending", func() { a.stripe.HoldRefunds(true) }, func() { a.stripe.HoldRefunds(false) }},
		{"the balance is too short for refunds", func() { a.stripe.SetShortBalance(true) }, func() { a.stripe.SetShortBalance(false) }},
	}...)
	a.providerAway = true
	trouble.begin()
	a.pause(length)
	trouble.end()
	a.providerAway = false
	a.noteOutage(trouble.name, check.Provider, from)
}

// troubleRelay lasts past the next round that a draw needs, if there is one.
func (a *actor) troubleRelay() {
	if a.relay == nil || a.relayAway {
		return
	}
	from, name, behaviour := a.now(), "the relay is down", drandtest.Down
	if a.chance(40) {
		name, behaviour = "the relay lies", oneOf(a.day, drandtest.Lying, drandtest.Uncompressed)
	}
	a.relayAway = true
	a.relay.Set(behaviour)
	until := from
	if s := pick(a.day, a.sales, func(s *sale) bool { return s.Draw.Beacon.Round != 0 && from < s.Draw.Beacon.DueAt }); s != nil {
		until = s.Draw.Beacon.DueAt
	}
	a.pause(until - from + a.upTo(10*time.Second))
	a.relay.Set(drandtest.Honest)
	a.relayAway = false
	a.noteOutage(name, check.Relay, from)
}
