package main

import (
	"bytes"
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/errgroup"

	"seckill/tools/bench/load"
)

var buyCrowded = scenario{
	name:    "buy-crowded",
	title:   "buyers to ORDERED, while others ask for viewer",
	size:    func(o options) int { return o.Orders },
	spare:   onlookersBeside,
	run:     measureBuyCrowded,
	targets: []target{rateAtLeast(1.0/3, "buy")},
}

// onlookersBeside are so many that none of them reaches a buyer's rate limit.
func onlookersBeside(buyers int) int { return max(4*buyers, 1000) }

func measureBuyCrowded(ctx context.Context, env *environment, name string, buyers int) (sample, error) {
	s, err := env.openShop(ctx, name, shopOptions{redis: true, profileTimed: true})
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	c, err := s.newCrowd(ctx, buyers, nil)
	if err != nil {
		return sample{}, err
	}
	var sent load.Results
	looked, err := c.amidLooks(ctx, env.buyers[buyers:buyers+onlookersBeside(buyers)], func() (err error) {
		sent, err = s.timeCalls(ctx, env.options.Crowd, buyers, c.buy)
		return err
	})
	if err == nil {
		err = c.checkOrdered(ctx, sent)
	}
	if err != nil {
		return sample{}, err
	}
	measured := newSample(sent, sent.Elapsed)
	measured.Figures = map[string]float64{"looks a second": looked.PerSecond, "ms at p99 for a look": looked.Latency.P99}
	return s.finish(ctx, measured)
}

// amidLooks runs act once every connection of the onlookers is asking. They take the tokens in turn, and stop when act ends.
func (c *crowd) amidLooks(ctx context.Context, tokens []string, act func() error) (sample, error) {
	asking, ctx := errgroup.WithContext(ctx)
	conns, err := load.Dial(ctx, c.endpoint, c.env.options.Onlookers)
	if err != nil {
		return sample{}, err
	}
	defer conns.Close()
	var (
		request, start = c.endpoint.Look("", c.saleID), time.Now()
		taken          atomic.Int64
		over           atomic.Bool
		begun          sync.WaitGroup
		mu             sync.Mutex
		looked         load.Results
		askers         []int
	)
	begun.Add(len(conns))
	for _, conn := range conns {
		asking.Go(func() error {
			begin := sync.OnceFunc(begun.Done)
			defer begin()
			for ; !over.Load(); begin() {
				i, sentAt := int(taken.Add(1))%len(tokens), time.Now()
				response, err := c.insist(ctx, conn, request.As(tokens[i]))
				if err != nil {
					return err
				}
				response.Body = bytes.Clone(response.Body)
				mu.Lock()
				looked.Responses, looked.Latencies, askers = append(looked.Responses, response), append(looked.Latencies, time.Since(sentAt)), append(askers, i)
				mu.Unlock()
			}
			return nil
		})
	}
	begun.Wait()
	err = act()
	over.Store(true)
	err = cmp.Or(asking.Wait(), err)
	measured := newSample(looked, time.Since(start))

	for n := 0; n < len(askers) && err == nil; n++ {
		var asker jwt.RegisteredClaims
		if _, _, err = jwt.NewParser().ParseUnverified(tokens[askers[n]], &asker); err == nil {
			err = checkLook(askers[n], asker.Subject, looked.Responses[n])
		}
	}
	return measured, err
}
