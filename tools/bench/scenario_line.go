package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/internal/apiclient"
	"seckill/test/testenv"
)

const (
	// drawShare buyers stand in line for each unit.
	drawShare = 20

	firstOrders = "seconds from the start to the first orders"
	lastOrder   = "seconds from the start to the last order"
	firstPlace  = "seconds from the start until a buyer is told where they stand"
)

var (
	joins = scenario{
		name:    "joins",
		title:   "places in a line committed",
		size:    func(o options) int { return o.Units },
		run:     measureJoins,
		targets: []target{rateAtLeast(0.5, "orders"), memoryTarget},
	}
	draw = scenario{
		name:    "draw",
		title:   "a long line joined, then drawn",
		size:    func(o options) int { return o.Line },
		run:     shopOptions{redis: true}.measureDraw,
		targets: []target{figureAtMost(5, firstOrders), memoryAtMost(500)},
	}
	variantDraw = scenario{
		name:    "draw-variants",
		title:   "the same with five choices of 20 variants",
		size:    func(o options) int { return o.Line },
		run:     shopOptions{redis: true, variants: 20}.measureDraw,
		targets: []target{figureAtMost(5, lastOrder), memoryAtMost(500)},
	}
)

func measureJoins(ctx context.Context, env *environment, name string, buyers int) (sample, error) {
	s, err := env.openShop(ctx, name, shopOptions{redis: true})
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	_, measured, err := s.fillLine(ctx, 1, buyers)
	if err != nil {
		return sample{}, err
	}
	if measured.PeakMB, err = s.stop(); err != nil {
		return sample{}, err
	}
	return measured, env.audit(ctx)
}

// measureDraw gives the rate of joining, and the times after the start as figures.
func (o shopOptions) measureDraw(ctx context.Context, env *environment, name string, buyers int) (sample, error) {
	s, err := env.openShop(ctx, name, o)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	units := buyers/drawShare + 1
	saleID, measured, err := s.fillLine(ctx, units, buyers)
	if err != nil {
		return sample{}, err
	}
	start, err := s.startLine(ctx, saleID)
	if err != nil {
		return sample{}, err
	}

	var first, last, told time.Duration
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return waitFor(groupCtx, "every winner's order", func() (bool, error) {
			// The count changes in the orders' transaction, and is cheaper to poll than they are.
			var unpaid int
			err := s.db.QueryRowContext(groupCtx, `SELECT unpaid FROM sales WHERE id = $1`, saleID).Scan(&unpaid)
			if last = time.Since(start); first == 0 && unpaid > 0 {
				first = last
			}
			return unpaid == units, err
		})
	})
	group.Go(func() error {
		// Nobody has asked before, so the server reads the whole line while it makes the orders.
		return waitFor(groupCtx, "a buyer's position", func() (bool, error) {
			response, err := s.conn.Do(groupCtx, s.endpoint.MyPlace(env.buyers[0], saleID))
			if err != nil {
				return false, err
			}
			place, err := apiclient.ReadPlace(response)
			told = time.Since(start)
			return place.Position > 0 || place.Status == apiclient.Ordered, err
		})
	})
	if err := group.Wait(); err != nil {
		return sample{}, err
	}
	measured.Figures = map[string]float64{firstOrders: first.Seconds(), lastOrder: last.Seconds(), firstPlace: told.Seconds()}

	if _, err := testenv.Stdout(env.on(shopDatabase).Command(ctx, "verify-draw", s.endpoint.String(), saleID)); err != nil {
		return sample{}, err
	}
	if measured.PeakMB, err = s.stop(); err != nil {
		return sample{}, err
	}
	return measured, errors.Join(checkOrders(ctx, s, saleID, units, nil), env.audit(ctx))
}

// fillLine approves a LINE sale that starts at startLine, and times the buyers' joining it.
func (s *shop) fillLine(ctx context.Context, units, buyers int) (saleID string, measured sample, err error) {
	saleID, err = s.approveSale(ctx, units, time.Now().Add(time.Hour), apiclient.Variables{"admission": "LINE"})
	if err != nil {
		return "", sample{}, err
	}
	sent, err := s.timeEach(ctx, buyers, func(i int, token string) apiclient.Request {
		return s.endpoint.JoinLine(token, saleID, s.wishes(i, 5)...)
	})
	if err != nil {
		return "", sample{}, err
	}
	for i, response := range sent.Responses {
		if place, err := apiclient.ReadPlace(response); err != nil || place.Status != apiclient.Waiting {
			return "", sample{}, wrongAnswer(i, response, apiclient.Waiting)
		}
	}
	var stored int
	err = s.db.QueryRowContext(ctx, `SELECT count(*) FROM places WHERE sale_id = $1`, saleID).Scan(&stored)
	if err == nil && stored != buyers {
		err = fmt.Errorf("%d buyers were given a place, but Postgres has %d", buyers, stored)
	}
	return saleID, s.withCPU(newSample(sent, sent.Elapsed)), err
}

// startLine moves a sale's start to a second from now, and waits for it.
func (s *shop) startLine(ctx context.Context, saleID string) (time.Time, error) {
	// The server may have hung up while the line filled.
	s.conn.Close()
	start, err := s.moveStart(ctx, saleID, time.Second)
	time.Sleep(time.Until(start))
	return start, err
}
