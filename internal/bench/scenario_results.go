package main

import (
	"context"
	"time"

	"seckill/internal/fault"
	"seckill/internal/rehearsal/load"
)

const (
	// loneRate leaves each purchase finished long before the next.
	loneRate     = 50
	maxLone      = 300
	loneP99      = "ms at p99 for a lone purchase"
	p99OverLone  = "p99 over a lone purchase's"
	calmP99      = "ms at p99 at a fifth of the peak rate"
	calmShare    = 0.2
	resultsShare = 0.5
)

var results = scenario{
	name:    "results",
	title:   "purchase to result, at half the peak rate",
	size:    func(o options) int { return o.Units },
	run:     measureResults,
	targets: []target{figureAtMost(5, p99OverLone)},
}

func measureResults(ctx context.Context, l *lab, name string, units int) (sample, error) {
	s, err := l.openShop(ctx, name, shopOptions{redis: true})
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	lone, err := buyAndFollow(ctx, s, min(units, maxLone), loneRate)
	if err != nil {
		return sample{}, err
	}
	saleID, err := s.openSale(ctx, units)
	if err != nil {
		return sample{}, err
	}
	peak, err := sell(ctx, s, saleID, units)
	if err != nil {
		return sample{}, err
	}
	calm, err := buyAndFollow(ctx, s, max(units/3, 1), calmShare*peak.PerSecond)
	if err != nil {
		return sample{}, err
	}
	measured, err := buyAndFollow(ctx, s, units, resultsShare*peak.PerSecond)
	if err != nil {
		return sample{}, err
	}
	measured.Figures = map[string]float64{
		peakRate: peak.PerSecond, loneP99: lone.Latency.P99, calmP99: calm.Latency.P99,
		p99OverLone: measured.Latency.P99 / lone.Latency.P99,
	}
	if measured.PeakMB, err = s.stop(); err != nil {
		return sample{}, err
	}
	return measured, l.audit(ctx)
}

// buyAndFollow has buyers purchase at a fixed rate, and subscribe to the result if they are queued.
func buyAndFollow(ctx context.Context, s *shop, buyers int, perSecond float64) (sample, error) {
	saleID, err := s.openSale(ctx, buyers)
	if err != nil {
		return sample{}, err
	}
	purchases, err := preparePurchases(ctx, s, saleID, 0, buyers)
	if err != nil {
		return sample{}, err
	}
	volley, ordered, err := followPurchases(ctx, s, purchases, perSecond)
	if err != nil {
		return sample{}, err
	}
	return newSample(volley, volley.Elapsed), checkOrders(ctx, s, saleID, buyers, ordered)
}

// followPurchases sends the purchases of the first buyers, and returns the ids of their orders.
func followPurchases(ctx context.Context, s *shop, purchases []load.Request, perSecond float64) (load.Volley, []string, error) {
	volley, err := s.endpoint.PaceCalls(ctx, perSecond, len(purchases), func(ctx context.Context, conn *load.Conn, i int) (load.Response, error) {
		for request := purchases[i]; ; {
			response, err := conn.Do(ctx, request)
			response = load.LastEvent(response)
			switch purchase, refusal := load.ReadPurchase(response); {
			case err == nil && fault.Is(refusal, fault.Busy):
				// The wait counts, as it would for a buyer.
				time.Sleep(fault.As(refusal).RetryAfter)
			case err == nil && purchase.Status == load.Queued:
				request = s.endpoint.OrderResult(s.lab.buyers[i], purchase.ID)
			default:
				return response, err
			}
		}
	})
	if err != nil {
		return load.Volley{}, nil, err
	}
	ordered := make([]string, len(purchases))
	for i, response := range volley.Responses {
		purchase, err := load.ReadPurchase(response)
		if err != nil || purchase.Status != load.Ordered {
			return load.Volley{}, nil, wrongAnswer(i, response, "ORDERED")
		}
		ordered[i] = purchase.Order.ID
	}
	return volley, ordered, nil
}

// preparePurchases gets paths for the buyers numbered from up to to, and encodes their purchases.
func preparePurchases(ctx context.Context, s *shop, saleID string, from, to int) ([]load.Request, error) {
	some, lab := *s, *s.lab
	some.lab, lab.buyers = &lab, lab.buyers[from:to]
	paths, err := requestPaths(ctx, &some, saleID, to-from)
	purchases := make([]load.Request, len(paths))
	for i, path := range paths {
		purchases[i] = s.endpoint.Purchase(lab.buyers[i], saleID, path)
	}
	return purchases, err
}
