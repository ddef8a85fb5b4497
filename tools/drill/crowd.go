package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"seckill/internal/apiclient"
)

const (
	buyerCount = 500
	// greedyCount buyers make a fifth of the visits, and so run into the limit.
	greedyCount = 10
	// The first pairedCount buyers are one person by twos. One buyer in strangerEvery has no pass.
	pairedCount, strangerEvery = 60, 25
	// leaverCount more accounts only log out, since they could not replay their paths.
	leaverCount = 40

	arriveEvery = 20 * time.Millisecond
	// Half the buyers hold their path until the next multiple of rushEvery, and so race.
	rushEvery = 400 * time.Millisecond
)

// buyer is an account, and the person whom its passes name. A stranger has no person and no pass.
type buyer struct{ account, person string }

func (d *drill) buyer(i int) buyer {
	switch {
	case i%strangerEvery == strangerEvery-1:
		return buyer{account: d.accounts[i]}
	case i < pairedCount:
		return buyer{d.accounts[i], fmt.Sprint("pair ", i/2)}
	default:
		return buyer{d.accounts[i], fmt.Sprint("person ", i)}
	}
}

// path is one that a buyer was given. Its call is the purchase that spends it.
type path struct {
	call
	token string
}

// waiting is how a buyer learns the outcome of a purchase.
type waiting int

const (
	polls waiting = iota
	subscribes
	waitsInTheCall
	waysOfWaiting
)

// arrive starts visits at a steady rate, however slow the answers, until enough says so.
func (d *drill) arrive(ctx context.Context, random *rand.Rand, enough func() bool, visit func(context.Context, *rand.Rand)) {
	var visits sync.WaitGroup
	defer visits.Wait()
	for !enough() && pause(ctx, arriveEvery) {
		own := fork(random)
		visits.Go(func() { visit(ctx, own) })
	}
}

func fork(random *rand.Rand) *rand.Rand {
	return rand.New(rand.NewPCG(random.Uint64(), random.Uint64()))
}

// visit is a buyer of any habits.
func (d *drill) visit(ctx context.Context, random *rand.Rand) {
	i := random.IntN(buyerCount)
	if random.IntN(5) == 0 {
		i %= greedyCount
	}
	p, given := d.takePath(ctx, d.buyer(i), 1+random.IntN(4)/3, d.sale.anyVariant(random))
	if !given {
		return
	}
	if random.IntN(2) == 0 {
		pause(ctx, rushEvery-d.elapsed()%rushEvery)
	}
	var clicks sync.WaitGroup
	defer clicks.Wait()
	if random.IntN(4) == 0 {
		how := waiting(random.IntN(int(waysOfWaiting)))
		clicks.Go(func() { d.buy(ctx, p, how) })
	}
	if w, won := d.buy(ctx, p, waiting(random.IntN(int(waysOfWaiting)))); won {
		d.conclude(ctx, random, w)
	}
	if random.IntN(4) == 0 && pause(ctx, between(random, 0, 3*time.Second)) {
		d.buy(ctx, p, polls)
	}
}

// buyAndPay is a buyer who takes one unit and pays for it.
func (d *drill) buyAndPay(ctx context.Context, random *rand.Rand) {
	if w, won := d.tryOnce(ctx, random, d.buyer(random.IntN(buyerCount)), 1); won {
		d.payMerchant(ctx, w)
	}
}

func (d *drill) tryOnce(ctx context.Context, random *rand.Rand, b buyer, units int) (_ win, won bool) {
	if p, given := d.takePath(ctx, b, units, d.sale.anyVariant(random)); given {
		return d.buy(ctx, p, polls)
	}
	return win{}, false
}

// leave logs out on one instance, after the others have seen the token, and keeps trying the token.
func (d *drill) leave(ctx context.Context, account string, at, until moment) {
	tryToken := func() {
		for i := range instanceCount {
			d.send(ctx, call{Field: "me", Instance: i, Caller: account}, `{ me { id } }`, nil)
		}
	}
	pause(ctx, at-d.elapsed())
	tryToken()
	d.ask(ctx, call{Field: "logout", Caller: account}, `mutation { logout { `+refusalFields+` } }`, nil)
	for d.elapsed() < until && pause(ctx, 3*time.Second) {
		tryToken()
	}
}

// passOf is what the shop's own server would give a member.
func (d *drill) passOf(b buyer) any {
	if b.person == "" {
		return nil
	}
	claims := jwt.MapClaims{"sub": b.account, "sale": d.sale.id, "person": b.person, "exp": time.Now().Add(time.Hour).Unix()}
	pass, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(d.passSecret))
	if err != nil {
		panic(err)
	}
	return pass
}

func (d *drill) takePath(ctx context.Context, b buyer, units int, variant string) (_ path, given bool) {
	c := call{Field: "requestPath", Caller: b.account, Sale: d.sale.id, Pass: b.person != "", Person: b.person}
	token := d.ask(ctx, c, `mutation($input: RequestPathInput!) { requestPath(input: $input) { path `+refusalFields+` } }`,
		variables{"input": variables{"saleId": c.Sale, "pass": d.passOf(b)}}).answer.Path
	if token == "" {
		return path{}, false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	c.Field, c.Path, c.Units, c.Variants = "purchase", len(d.paths)+1, units, []string{variant}
	d.paths = append(d.paths, path{c, token})
	return path{c, token}, true
}

// buy spends a path, and waits for the outcome.
func (d *drill) buy(ctx context.Context, p path, how waiting) (_ win, won bool) {
	input := variables{"saleId": p.Sale, "path": p.token, "quantity": p.Units, "variantId": orNull(p.Variants[0])}
	if how == waitsInTheCall {
		input["waitMs"] = time.Second.Milliseconds()
	}
	told := d.ask(ctx, p.call, `mutation($input: PurchaseInput!) { purchase(input: $input) { purchase { `+purchaseFields+` } `+refusalFields+` } }`,
		variables{"input": input})

	kind, id := "query", variables{"id": told.call.Purchase}
	if p.Field = "purchaseResult"; how == subscribes {
		kind, p.Field = "subscription", "orderResult"
	}
	for giveUp := time.Now().Add(patience); told.Status == apiclient.Queued && time.Now().Before(giveUp) && pause(ctx, retryAfter); {
		told = d.ask(ctx, p.call, kind+`($id: ID!) { purchase: `+p.Field+`(purchaseId: $id) { `+purchaseFields+` } }`, id)
	}
	if len(told.Orders) == 0 {
		return win{}, false
	}
	return win{p.Caller, told.Orders[0].ID, p.Units}, true
}
