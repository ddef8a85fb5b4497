package main

import (
	"context"
	"time"

	"seckill/internal/apiclient"
	"seckill/internal/platform/fault"
	"seckill/tools/bench/load"
)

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
	sent, ordered, err := followPurchases(ctx, s, purchases, perSecond)
	if err != nil {
		return sample{}, err
	}
	return newSample(sent, sent.Elapsed), checkOrders(ctx, s, saleID, buyers, ordered)
}

// followPurchases sends the purchases of the first buyers, and returns the ids of their orders.
func followPurchases(ctx context.Context, s *shop, purchases []apiclient.Request, perSecond float64) (load.Results, []string, error) {
	sent, err := load.PaceCalls(ctx, s.endpoint, perSecond, len(purchases), func(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
		for request := purchases[i]; ; {
			response, err := conn.Do(ctx, request)
			response = apiclient.LastEvent(response)
			switch purchase, refusal := apiclient.ReadPurchase(response); {
			case err == nil && fault.Is(refusal, fault.Busy):
				// The wait counts, as it would for a buyer.
				time.Sleep(fault.As(refusal).RetryAfter)
			case err == nil && purchase.Status == apiclient.Queued:
				request = from(i, s.endpoint.OrderResult(s.env.buyers[i], purchase.ID))
			default:
				return response, err
			}
		}
	})
	if err != nil {
		return load.Results{}, nil, err
	}
	ordered := make([]string, len(purchases))
	for i, response := range sent.Responses {
		purchase, err := apiclient.ReadPurchase(response)
		if err != nil || purchase.Status != apiclient.Ordered {
			return load.Results{}, nil, wrongAnswer(i, response, "ORDERED")
		}
		ordered[i] = purchase.Order.ID
	}
	return sent, ordered, nil
}

// preparePurchases gets paths for the buyers numbered from up to to, and encodes their purchases.
func preparePurchases(ctx context.Context, s *shop, saleID string, from, to int) ([]apiclient.Request, error) {
	some, env := *s, *s.env
	some.env, env.buyers = &env, env.buyers[from:to]
	paths, err := requestPaths(ctx, &some, saleID, to-from)
	purchases := make([]apiclient.Request, len(paths))
	for i, path := range paths {
		purchases[i] = s.endpoint.Purchase(env.buyers[i], saleID, path, "")
	}
	return purchases, err
}
