package main

import (
	"context"
	"time"

	"seckill/internal/apiclient"
	"seckill/internal/platform/fault"
)

var early = scenario{
	name:    "early",
	title:   "requestPath before the start",
	size:    func(o options) int { return o.Requests },
	run:     measureEarly,
	targets: []target{rateAtLeast(0.70, "bare"), memoryTarget},
}

func measureEarly(ctx context.Context, env *environment, name string, count int) (sample, error) {
	s, err := env.openShop(ctx, name, storefrontShop)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	start := time.Now().Add(shortlyBefore).Truncate(time.Millisecond)
	saleID, err := s.approveSale(ctx, count, start, nil)
	if err != nil {
		return sample{}, err
	}
	requests, sentAt := make([]apiclient.Request, count), make([]time.Time, count)
	bySize := s.pathRequests(saleID)
	for i := range requests {
		requests[i] = from(i, bySize[i%sizes]).As(env.buyers[i])
	}
	sent, err := s.timeCalls(ctx, env.options.Connections, count, func(ctx context.Context, conn *apiclient.Conn, i int) (apiclient.Response, error) {
		sentAt[i] = time.Now()
		return conn.Do(ctx, requests[i])
	})
	if err != nil {
		return sample{}, err
	}
	for i, response := range sent.Responses {
		_, err := apiclient.ReadPath(response)
		if !fault.Is(err, fault.NotStarted) {
			return sample{}, wrongAnswer(i, response, "NOT_STARTED")
		}
		// The wait was worked out at some moment of the call, and rounded.
		left := start.Sub(sentAt[i])
		if wait := fault.As(err).RetryAfter; wait > left+time.Millisecond || wait < left-sent.Latencies[i]-time.Millisecond {
			return sample{}, wrongAnswer(i, response, "a wait of about "+left.String())
		}
	}
	return s.finish(ctx, newSample(sent, sent.Elapsed))
}

// pathRequests returns the storefront's request for a path to each size, without a token.
func (s *shop) pathRequests(saleID string) (bySize []apiclient.Request) {
	for _, size := range s.variants {
		input := apiclient.Variables{"saleId": saleID, "variantId": size, "captcha": nil, "pass": nil}
		bySize = append(bySize, s.endpoint.Request("", apiclient.RequestPathDocument, apiclient.Variables{"input": input}))
	}
	return bySize
}
