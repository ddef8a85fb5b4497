package main

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/errgroup"

	"seckill/test/check"
)

const (
	// soldOutProbes is how many sold-out calls are sent to see whether they reach a store.
	soldOutProbes = 1000
	// afterlife is how long seckill goes on with a batch whose callers have gone.
	afterlife = 10 * time.Second
)

// drill is two sales, one with passes and one with a line, under one schedule of faults.
type drill struct {
	servers    *servers
	notes      historyWriter
	sale, line sale
	// opened is when the crowd and the faults begin.
	opened     time.Time
	passSecret string
	// accounts are those of the buyers, the leavers and the households, in that order. tokens has the operator's too.
	operator   string
	accounts   []string
	tokens     map[string]string
	households atomic.Int32
	// crowd is everyone who is busy under the faults.
	crowd sync.WaitGroup

	mu    sync.Mutex
	paths []path
}

func (d *drill) elapsed() moment { return time.Since(d.opened) }

// perform runs the drill and returns its history. The seed fixes the faults, the buyers' habits and the sales' terms;
// how they interleave is up to the machine.
func perform(ctx context.Context, w *servers, seed uint64, length time.Duration) (*check.History, error) {
	d := &drill{servers: w, tokens: map[string]string{}}
	d.notes.History = check.History{Began: time.Now(), Lag: check.PromisedWithin, Afterlife: afterlife}
	password := cryptorand.Text()
	if err := d.addAccounts(ctx, password); err != nil {
		return nil, err
	}
	if err := d.openSales(ctx, password, seed, length); err != nil {
		return nil, err
	}

	random := rand.New(rand.NewPCG(seed, 0))
	if err := d.sellUnderFaults(ctx, random, length); err != nil {
		return nil, err
	}
	d.notes.Drill = &check.Drill{Calm: d.notes.now(), SellsOut: d.sale.id}
	if err := d.changeSale(ctx, "endSale", d.line); err != nil {
		return nil, err
	}
	d.sellOut(ctx, random)
	d.probeSoldOut(ctx)
	if err := d.changeSale(ctx, "endSale", d.sale); err != nil {
		return nil, err
	}
	pause(ctx, check.PromisedWithin)
	d.replayAll(ctx)
	return &d.notes.History, errors.Join(d.inspect(ctx), context.Cause(ctx))
}

func (d *drill) addAccounts(ctx context.Context, password string) error {
	if err := d.servers.program.AddUser(ctx, operatorPhone, "operator", password); err != nil {
		return err
	}
	tokens, err := d.servers.program.AddBuyers(ctx, buyerCount+leaverCount+2*householdCount)
	for _, token := range tokens {
		var claims jwt.RegisteredClaims
		if _, _, err := jwt.NewParser().ParseUnverified(token, &claims); err != nil {
			return err
		}
		d.accounts, d.tokens[claims.Subject] = append(d.accounts, claims.Subject), token
	}
	return err
}

// sellUnderFaults returns when every fault is over and every buyer has an answer.
func (d *drill) sellUnderFaults(ctx context.Context, random *rand.Rand, length time.Duration) error {
	// The faults send buyers too, so the crowd is waited for after them.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer d.crowd.Wait()
	var faults errgroup.Group
	for _, l := range targets() {
		steps, injector := l.plan(random, length), &faultInjector{drill: d, target: l.instance, random: fork(random)}
		faults.Go(func() error {
			err := injector.follow(ctx, steps)
			if err != nil {
				stop()
			}
			return err
		})
	}
	for _, account := range d.accounts[buyerCount:][:leaverCount] {
		at := between(random, 0, length)
		d.crowd.Go(func() { d.leave(ctx, account, at, length) })
	}
	for _, act := range []func(context.Context, *rand.Rand, moment){d.queueUp, d.restock, d.eraseHouseholds} {
		own := fork(random)
		d.crowd.Go(func() { act(ctx, own, length) })
	}
	d.arrive(ctx, fork(random), func() bool { return d.elapsed() > length }, d.visit)
	return faults.Wait()
}

// sellOut sends buyers who pay until no unit is left, or it is plain that some cannot be bought.
func (d *drill) sellOut(ctx context.Context, random *rand.Rand) {
	giveUp := time.Now().Add(patience)
	for !d.allPaid(ctx) && time.Now().Before(giveUp) && ctx.Err() == nil {
		look := time.Now().Add(time.Second / 2)
		d.arrive(ctx, random, func() bool { return time.Now().After(look) }, d.buyAndPay)
	}
}

func (d *drill) probeSoldOut(ctx context.Context) {
	pause(ctx, check.PromisedWithin/2)
	began, before := time.Now(), d.servers.storeRequests()
	for i := range soldOutProbes {
		d.takePath(ctx, d.buyer(i%buyerCount), 1, d.sale.variants[0])
	}
	after := d.servers.storeRequests()
	pause(ctx, time.Since(began))
	d.notes.Drill.Probes, d.notes.Drill.ProbeRequests = soldOutProbes, (after-before)-(d.servers.storeRequests()-after)
}

// replayAll sends every path once more. With the sale over, each can only tell what became of it.
func (d *drill) replayAll(ctx context.Context) {
	var replays errgroup.Group
	replays.SetLimit(16)
	for _, p := range d.paths {
		replays.Go(func() error {
			d.buy(ctx, p, polls)
			return nil
		})
	}
	_ = replays.Wait()
}
