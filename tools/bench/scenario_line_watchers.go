package main

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/internal/apiclient"
	"seckill/tools/bench/load"
)

const (
	transactionsEach = "SQL transactions for each watcher"
	lastToHearOfDraw = "ms until the last hears of the draw"
)

var watchers = scenario{
	name:  "watchers",
	title: "a draw sent to buyers who watch their place",
	size:  func(o options) int { return o.Subscribers },
	run:   measureWatchers,
	// Background loops call the database whether or not anyone watches, so the count is never 0.
	targets: []target{figureAtMost(0.1, transactionsEach)},
}

// measureWatchers gives each buyer in a line a socket, and counts Postgres's transactions
// while they subscribe, hear of the draw and hear of the end.
func measureWatchers(ctx context.Context, env *environment, name string, count int) (sample, error) {
	s, err := env.openShop(ctx, name, shopOptions{redis: true})
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	saleID, _, err := s.fillLine(ctx, 1, count)
	if err != nil {
		return sample{}, err
	}
	// Backends hand in their statistics late, so some of the joining is counted too.
	_, before, err := env.storeCalls(ctx)
	if err != nil {
		return sample{}, err
	}
	measured, err := watchLine(ctx, s, saleID, count)
	if err != nil {
		return sample{}, err
	}
	if measured.PeakMB, err = s.stop(); err != nil {
		return sample{}, err
	}
	if err := s.disconnect(ctx); err != nil {
		return sample{}, err
	}
	_, after, err := env.storeCalls(ctx)
	if err != nil {
		return sample{}, err
	}
	measured.Counts = map[string]int64{sqlTransactions: after - before}
	measured.Figures = map[string]float64{transactionsEach: float64(after-before) / float64(count), lastToHearOfDraw: measured.Latency.Max}
	return measured, env.audit(ctx)
}

func watchLine(ctx context.Context, s *shop, saleID string, count int) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	heardAt := make([]time.Time, count)
	var opening, drawing, ending errgroup.Group
	opening.SetLimit(s.env.options.Connections)
	for i := range count {
		opening.Go(func() error {
			socket, err := s.subscribe(ctx, i, s.env.buyers[i], `subscription($id: ID!) { placeStatus(saleId: $id) { status position unitsAhead } }`, saleID)
			if err != nil {
				return err
			}
			context.AfterFunc(ctx, func() { _ = socket.CloseNow() })
			if err := readUntil(ctx, socket, `"position":null`); err != nil {
				return err
			}
			drawing.Go(func() error {
				// The next event, a position or the order, is the draw's.
				err := readUntil(ctx, socket, `"placeStatus"`)
				heardAt[i] = time.Now()
				ending.Go(func() error { return readUntil(ctx, socket, `"complete"`) })
				return err
			})
			return nil
		})
	}
	if err := opening.Wait(); err != nil {
		return sample{}, err
	}

	start, err := s.startLine(ctx, saleID)
	if err != nil {
		return sample{}, err
	}
	if err := drawing.Wait(); err != nil {
		return sample{}, err
	}
	sent := load.Results{Responses: make([]apiclient.Response, count)}
	for _, at := range heardAt {
		sent.Latencies = append(sent.Latencies, at.Sub(start))
	}
	measured := newSample(sent, time.Since(start))

	if _, err := s.mutate(ctx, `mutation($id: ID!) { endSale(id: $id) { userErrors { code message } } }`, apiclient.Variables{"id": saleID}); err != nil {
		return sample{}, err
	}
	return measured, ending.Wait()
}
