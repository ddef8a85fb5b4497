package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/apiclient"
	"seckill/internal/platform/fault"
	"seckill/tools/bench/load"
)

const (
	// With a unit for every visitorsPerUnit, minVisitors still leave one of each size.
	minVisitors     = 100
	visitorsPerUnit = 10
	maxRushUnits    = 1000

	// postponeEvery keeps the start ahead of an arrival of any length.
	postponeEvery = shortlyBefore / 2
	startNotice   = 2 * time.Second

	connectionMB = 0.040

	lastAnswer        = "ms from the start until the last has an answer"
	lastToHear        = "ms until the last socket hears of the sell-out"
	beyondConnections = "MB of peak memory beyond 40 KB a connection"
	pollsSent         = "polls"
	socketsOpened     = "sockets"
)

var rush = scenario{
	name:        "rush",
	title:       "visitors from their arrival to their answer",
	size:        func(o options) int { return o.Visitors },
	ownVisitors: true,
	run:         measureRush,
	targets:     []target{figureAtMost(250, beyondConnections), figureAtMost(1000, lastToHear)},
}

// audience is the visitors of one sale, each with the storefront's page of it.
type audience struct {
	*shop
	visitors
	saleID string
	units  int
	pages  []pageState
	// start is set once everyone has arrived.
	start time.Time

	// These are the same for everyone, but for headers.
	clock, salePage, saleState, look apiclient.Request
	pathRequests                     []apiclient.Request
	readSale, readEvent              func(apiclient.Response) (apiclient.Sale, error)
	readRefusal                      func(apiclient.Response) (fault.Code, error)

	duePolls    chan duePoll
	subscribers []subscriber
	winners     chan winner
	// soldOutAt is the sale's own record of its sell-out.
	soldOutAt atomic.Pointer[time.Time]

	polls, pollDelay, unpressed, paid, unaware atomic.Int64

	// spawn runs work beside the visitors' turns until the rush is over. Its failure ends the rush.
	spawn func(work func(context.Context) error)
}

// pageState is what a visitor's browser holds.
type pageState struct {
	token string
	// soldOutAt is when it first showed the visitor's size as gone, in Unix nanoseconds.
	soldOutAt atomic.Int64
	// left is set when a winner goes on to their order.
	left atomic.Bool
}

// measureRush counts the arrival and the time from the start to the last answer. Its latency runs from the start to each answer.
func measureRush(ctx context.Context, env *environment, name string, count int) (sample, error) {
	o := storefrontShop
	o.flags = sandboxShop.flags
	s, err := env.openShop(ctx, name, o)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	a, err := s.newAudience(ctx, count)
	if err != nil {
		return sample{}, err
	}
	var measured sample
	err = s.timed(ctx, func() error {
		ctx, end := context.WithCancelCause(ctx)
		var spawned sync.WaitGroup
		defer spawned.Wait()
		defer end(nil)
		a.spawn = func(work func(context.Context) error) {
			spawned.Go(func() {
				if err := work(ctx); err != nil {
					end(err)
				}
			})
		}
		measured, err = a.play(ctx)
		return cmp.Or(context.Cause(ctx), err)
	})
	if err != nil {
		return sample{}, err
	}
	if measured, err = s.finish(ctx, measured); err != nil {
		return sample{}, err
	}
	// The payers' connections are left out, as they are not open throughout.
	connections := len(a.subscribers) + min(env.options.Crowd, count) + env.options.Connections
	measured.count("connections", int64(connections))
	measured.Figures[beyondConnections] = measured.PeakMB - connectionMB*float64(connections)
	return measured, nil
}

func (s *shop) newAudience(ctx context.Context, count int) (_ *audience, err error) {
	a := &audience{
		shop: s, units: min(count/visitorsPerUnit, maxRushUnits), pages: make([]pageState, count),
		duePolls: make(chan duePoll, count), subscribers: make([]subscriber, min(s.env.options.Subscribers, count)),
		readRefusal: readOnce(readRefusal),
	}
	a.winners = make(chan winner, a.units)
	a.readSale, a.readEvent = readOnce(a.checkSale), readOnce(a.checkEvent)
	if a.visitors, err = s.addVisitors(ctx, count); err != nil {
		return nil, err
	}
	if a.saleID, err = s.approveSale(ctx, a.units, time.Now().Add(shortlyBefore), nil); err != nil {
		return nil, err
	}
	a.clock, a.look = s.endpoint.Request("", apiclient.ClockDocument, nil), s.endpoint.Look("", a.saleID)
	a.salePage, a.saleState = s.endpoint.SalePage(a.saleID), s.endpoint.Get(apiclient.SaleStateDocument, apiclient.Variables{"id": a.saleID})
	a.pathRequests = s.pathRequests(a.saleID)
	return a, s.awaitGate(ctx, a.saleID)
}

func (a *audience) play(ctx context.Context) (sample, error) {
	for range a.env.options.Connections {
		a.spawn(a.poll)
		a.spawn(a.payInTurn)
	}
	arrived, err := a.arriveInTurn(ctx)
	if err != nil {
		return sample{}, err
	}
	if a.start, err = a.startIn(ctx, startNotice); err != nil {
		return sample{}, err
	}
	answered, orders, err := a.pressInTurn(ctx)
	if err != nil {
		return sample{}, err
	}
	if err := a.awaitPayments(ctx, orders); err != nil {
		return sample{}, err
	}
	paidAfter := time.Since(a.start)
	heardAfter, err := a.awaitSubscribers(ctx)
	if err != nil {
		return sample{}, err
	}

	measured := newSample(answered, arrived.Elapsed+slices.Max(answered.Latencies))
	measured.Counts = map[string]int64{
		pollsSent: a.polls.Load(), socketsOpened: int64(len(a.subscribers)), "visitors whose page said sold out before their turn": a.unpressed.Load(),
	}
	measured.Figures = map[string]float64{
		"arrivals a second":                    float64(len(a.pages)) / arrived.Elapsed.Seconds(),
		"ms at p99 for an arrival":             apiclient.Summarize(arrived.Latencies).P99,
		"ms by which a poll was late, mean":    milliseconds(time.Duration(a.pollDelay.Load()/max(a.polls.Load(), 1)) * time.Microsecond),
		"ms from the start until all are PAID": milliseconds(paidAfter),
		lastAnswer:                             measured.Latency.Max,
		lastToHear:                             milliseconds(heardAfter),
	}
	return measured, nil
}

// arriveInTurn has the visitors arrive as fast as they are served.
func (a *audience) arriveInTurn(ctx context.Context) (all load.Results, err error) {
	for {
		first := len(all.Latencies)
		some, err := load.FireCalls(ctx, a.endpoint, a.env.options.Crowd, len(a.pages)-first, postponeEvery,
			func(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
				return apiclient.Response{}, a.tab(conn, first+i).arrive(ctx)
			})
		all.Latencies, all.Elapsed = append(all.Latencies, some.Latencies...), all.Elapsed+some.Elapsed
		if err != nil || len(all.Latencies) == len(a.pages) {
			return all, err
		}
		if _, err := a.startIn(ctx, shortlyBefore); err != nil {
			return all, err
		}
	}
}

// startIn moves the start. The operator's connection and token may have run out by then.
func (a *audience) startIn(ctx context.Context, wait time.Duration) (time.Time, error) {
	a.conn.Close()
	if err := a.renewOperator(ctx); err != nil {
		return time.Time{}, err
	}
	return a.moveStart(ctx, a.saleID, wait)
}

// pressInTurn has everyone press at the start. The wait for a shared connection counts, as the wait behind a balancer would.
func (a *audience) pressInTurn(ctx context.Context) (answered load.Results, orders []string, err error) {
	var mu sync.Mutex
	took := make([]time.Duration, len(a.pages))
	answered, err = load.FireCalls(ctx, a.endpoint, a.env.options.Crowd, len(a.pages), 0,
		func(ctx context.Context, conn *apiclient.Conn, i int) (none apiclient.Response, _ error) {
			time.Sleep(time.Until(a.start))
			// The page has greyed its button.
			if at := a.pages[i].soldOutAt.Load(); at != 0 {
				a.unpressed.Add(1)
				took[i] = time.Unix(0, at).Sub(a.start)
				return none, nil
			}
			order, err := a.tab(conn, i).press(ctx)
			if took[i] = time.Since(a.start); order == "" {
				return none, err
			}
			mu.Lock()
			defer mu.Unlock()
			if orders = append(orders, order); len(orders) > a.units {
				return none, fmt.Errorf("more than %d visitors were told ORDERED", a.units)
			}
			a.leave(i)
			a.winners <- winner{visitor: i, order: order}
			return none, nil
		})
	answered.Latencies = took
	if err == nil && len(orders) < a.units {
		err = fmt.Errorf("only %d of %d units were sold, yet the other visitors were told that none was left", len(orders), a.units)
	}
	return answered, orders, err
}

func (a *audience) awaitPayments(ctx context.Context, orders []string) error {
	winners := crowd{shop: a.shop, saleID: a.saleID, orders: orders}
	err := waitFor(ctx, "every order to be PAID", func() (bool, error) {
		if int(a.paid.Load()) < a.units {
			return false, nil
		}
		count, err := winners.countStatus(ctx, paid)
		return count >= a.units, err
	})
	if err != nil {
		return err
	}
	return errors.Join(checkOrders(ctx, a.shop, a.saleID, a.units, orders), winners.checkStatus(ctx, a.units, paid))
}

func milliseconds(d time.Duration) float64 { return 1000 * d.Seconds() }
