package main

import (
	"context"
	"runtime"
	"slices"
	"time"

	"seckill/internal/apiclient"
	"seckill/tools/bench/load"
)

// scenarios run in this order.
var scenarios = []scenario{
	bare, renewals, looks, salePage, arrivals, salesList, early, captchas, soldOut, soldOutLogged, orders, variantOrders,
	buy, buyCrowded, buyWithPasses, pay, cancelling, journey, rush, payFar, payWatched, results, deadline, myOrders,
	withWebhook, noRedis, unbatched, large, overload, logins, joins, draw, variantDraw, watchers, idle, neighbour, lists, exports,
}

type scenario struct {
	name  string
	title string
	// size is the number of buyers on the clock. A scenario that is bounded by time may not get to all.
	size func(options) int
	// spare, if set, is how many more buyers it needs off the clock.
	spare func(size int) int
	// ownVisitors says that it needs none of the environment's buyers.
	ownVisitors bool
	// run must return an error if any answer was wrong.
	run     func(ctx context.Context, env *environment, name string, size int) (sample, error)
	targets []target
}

// sample is one run of a scenario.
type sample struct {
	PerSecond float64           `json:"perSecond"`
	Seconds   float64           `json:"seconds"`
	Latency   apiclient.Latency `json:"latency"`
	PeakMB    float64           `json:"peakMB"`
	// CPU is for each call, where it is known.
	CPU *cpuTime `json:"cpuMicros,omitempty"`
	// Counts and Figures are what else the scenario observed.
	Counts  map[string]int64   `json:"counts,omitempty"`
	Figures map[string]float64 `json:"figures,omitempty"`
	// MemoryMB is the resident memory at even steps through the run.
	MemoryMB []float64 `json:"memoryMB,omitempty"`
}

func newSample(sent load.Results, elapsed time.Duration) sample {
	return sample{
		PerSecond: float64(len(sent.Responses)) / elapsed.Seconds(),
		Seconds:   elapsed.Seconds(),
		Latency:   apiclient.Summarize(sent.Latencies),
	}
}

func (s *sample) count(what string, count int64) {
	if s.Counts == nil {
		s.Counts = map[string]int64{}
	}
	s.Counts[what] = count
}

// choose returns the scenarios to run, and the most buyers that one of them needs.
func choose(o options) (chosen []scenario, buyers int) {
	for _, s := range scenarios {
		if len(o.Only) == 0 || slices.Contains(o.Only, s.name) {
			chosen = append(chosen, s)
			if !s.ownVisitors {
				buyers = max(buyers, s.size(o))
			}
			if s.spare != nil {
				buyers = max(buyers, s.size(o)+s.spare(s.size(o)))
			}
		}
	}
	return chosen, max(buyers, 1)
}

// fire sends one request for each of the first count buyers.
func (env *environment) fire(ctx context.Context, endpoint apiclient.Endpoint, count int, request func(i int, token string) apiclient.Request) (load.Results, error) {
	requests := make([]apiclient.Request, count)
	for i := range requests {
		requests[i] = request(i, env.buyers[i])
	}
	// Otherwise the garbage of the preparations is collected on the clock.
	runtime.GC()
	return load.Fire(ctx, endpoint, env.options.Connections, requests)
}

// timeEach is fire as a timed part.
func (s *shop) timeEach(ctx context.Context, count int, request func(i int, token string) apiclient.Request) (sent load.Results, err error) {
	err = s.timed(ctx, func() (err error) {
		sent, err = s.env.fire(ctx, s.endpoint, count, request)
		return err
	})
	return sent, err
}

// timeCalls times calls on so many connections, and starts none after the limit.
func (s *shop) timeCalls(ctx context.Context, connections, count int, call load.Call) (sent load.Results, err error) {
	err = s.timed(ctx, func() (err error) {
		sent, err = load.FireCalls(ctx, s.endpoint, connections, count, s.env.options.Limit, call)
		return err
	})
	return sent, err
}
