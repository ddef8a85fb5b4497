package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

var payWatched = scenario{
	name:    "pay-watched",
	title:   "markOrderPaid, with every order's page open",
	size:    func(o options) int { return o.Subscribers },
	run:     measurePayWatched,
	targets: []target{rateAtLeast(0.7, "pay")},
}

// measurePayWatched gives each buyer a socket that follows their order. Everyone whose order is paid must hear of it.
func measurePayWatched(ctx context.Context, env *environment, name string, orders int) (sample, error) {
	s, err := env.openShop(ctx, name, merchantShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	c, err := s.newCrowdWithOrders(ctx, orders, nil)
	if err != nil {
		return sample{}, err
	}

	var listening sync.WaitGroup
	defer listening.Wait()
	socketCtx, hangUp := context.WithTimeout(ctx, env.options.Limit+2*patience)
	defer hangUp()
	heard, heardAt := make([]chan error, orders), make([]time.Time, orders)
	var opening errgroup.Group
	opening.SetLimit(env.options.Connections)
	for i := range orders {
		heard[i] = make(chan error, 1)
		opening.Go(func() error {
			socket, err := s.subscribe(socketCtx, i, env.buyers[i], `subscription($id: ID!) { orderStatus(orderId: $id) { id status } }`, c.orders[i])
			if err != nil {
				return err
			}
			context.AfterFunc(socketCtx, func() { _ = socket.CloseNow() })
			if err := readUntil(socketCtx, socket, `"`+unpaid+`"`); err != nil {
				return err
			}
			listening.Go(func() {
				err := readUntil(socketCtx, socket, `"`+paid+`"`)
				heardAt[i] = time.Now()
				heard[i] <- err
			})
			return nil
		})
	}
	if err := opening.Wait(); err != nil {
		return sample{}, err
	}

	measured, err := c.markPaid(ctx)
	if err != nil {
		return sample{}, err
	}
	count := measured.Latency.Count
	for i := range heard {
		if i >= count && len(heard[i]) > 0 {
			return sample{}, fmt.Errorf("buyer %d's order was not paid, but its page stopped waiting for that", i)
		}
		if i < count {
			if err := <-heard[i]; err != nil {
				return sample{}, fmt.Errorf("buyer %d did not hear that the order was paid: %w", i, err)
			}
		}
	}
	measured.Figures = map[string]float64{
		"ms from the last answer until the last page heard": 1000 * slices.MaxFunc(heardAt[:count], time.Time.Compare).Sub(c.changedAt).Seconds(),
	}
	hangUp()
	return s.finish(ctx, measured)
}
