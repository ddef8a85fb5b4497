package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"seckill/test/check"
)

const (
	// householdCount persons have two more accounts each, of which the first buys and is erased.
	householdCount = 100
	householdEvery = time.Second / 2
)

// household is the two accounts of one person.
type household struct{ first, second buyer }

// nextHousehold returns one that has not bought yet, while there are any.
func (d *drill) nextHousehold() (household, bool) {
	n := int(d.households.Add(1)) - 1
	if n >= householdCount {
		return household{}, false
	}
	accounts, person := d.accounts[buyerCount+leaverCount+2*n:], fmt.Sprint("household ", n)
	return household{buyer{accounts[0], person}, buyer{accounts[1], person}}, true
}

// eraseHouseholds uses up to two thirds of them, and leaves the rest to the faults of Redis.
func (d *drill) eraseHouseholds(ctx context.Context, random *rand.Rand, until moment) {
	for pause(ctx, max(householdEvery, until*3/2/householdCount)) && d.elapsed() < until {
		own := fork(random)
		d.crowd.Go(func() {
			d.buyAndBeErased(ctx, own, func(erase func()) {
				pause(ctx, between(own, 0, payWithin/2))
				erase()
			})
		})
	}
}

// buyAndBeErased has one account of a household buy a unit, after which around must erase it.
// The other account then asks for the whole limit, which is free only if nothing of the first is left.
func (d *drill) buyAndBeErased(ctx context.Context, random *rand.Rand, around func(erase func())) {
	h, found := d.nextHousehold()
	if !found {
		return
	}
	w, won := d.keepTrying(ctx, random, h.first, 1)
	if !won {
		return
	}
	around(func() { d.erase(ctx, random, w) })
	// A refusal could still be excused before then, and an order would set the gate's count right.
	pause(ctx, check.PromisedWithin)
	if w, won := d.keepTrying(ctx, random, h.second, perBuyerLimit); won {
		d.cancel(ctx, w)
	}
}

// keepTrying goes on for about as long as the sale stays sold out.
func (d *drill) keepTrying(ctx context.Context, random *rand.Rand, b buyer, units int) (w win, won bool) {
	for giveUp := time.Now().Add(payWithin); ; {
		if w, won = d.tryOnce(ctx, random, b, units); won || time.Now().After(giveUp) || !pause(ctx, 2*retryAfter) {
			return w, won
		}
	}
}

// erase deletes the account of a winner, whose order is unpaid or has been shipped. Only the operator may do the latter.
func (d *drill) erase(ctx context.Context, random *rand.Rand, w win) {
	deleteAs := func(caller string) reply {
		return d.ask(ctx, call{Field: "deleteAccount", Caller: caller, Targets: []string{w.buyer}},
			`mutation($id: ID!) { deleteAccount(id: $id) { `+refusalFields+` } }`, variables{"id": w.buyer})
	}
	d.ask(ctx, call{Field: "setOrderAddress", Caller: w.buyer, Order: w.order},
		`mutation($id: ID!, $address: AddressInput!) { setOrderAddress(id: $id, input: $address) `+orderPayload+` }`,
		variables{"id": w.order, "address": variables{"recipient": "A buyer", "phone": operatorPhone, "address": "1 Kettle Road"}})
	if random.IntN(3) == 0 {
		d.payMerchant(ctx, w)
		d.ask(ctx, call{Field: "shipOrder", Caller: d.operator, Order: w.order, Key: w.order},
			`mutation($id: ID!, $number: String!) { shipOrder(id: $id, carrier: "Post", trackingNumber: $number) `+orderPayload+` }`,
			variables{"id": w.order, "number": w.order})
	}
	if random.IntN(3) == 0 || !deleteAs(w.buyer).Succeeded() {
		deleteAs(d.operator)
	}
}
