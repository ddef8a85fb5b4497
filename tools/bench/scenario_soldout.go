package main

import (
	"context"
	"fmt"

	"seckill/internal/apiclient"
	"seckill/internal/platform/fault"
)

const (
	redisCalls      = "Redis commands"
	sqlTransactions = "SQL transactions"
)

var soldOut = scenario{
	name:    "sold-out",
	title:   "refusals at requestPath",
	size:    func(o options) int { return o.Requests },
	run:     measureSoldOut,
	targets: []target{rateAtLeast(0.80, "bare"), noStoreCalls, memoryTarget},
}

// Background loops call the stores whether or not anyone asks, so the count is never 0.
var noStoreCalls = target{
	what: "store calls per request", limit: 0.01, atMost: true,
	value: func(own result, _ map[string]result) (float64, bool) {
		return float64(own.Counts[redisCalls]+own.Counts[sqlTransactions]) / float64(own.Requests), true
	},
}

func measureSoldOut(ctx context.Context, env *environment, name string, requests int) (sample, error) {
	return measureSoldOutIn(ctx, env, name, requests, shopOptions{redis: true})
}

func measureSoldOutIn(ctx context.Context, env *environment, name string, requests int, o shopOptions) (sample, error) {
	s, err := env.openShop(ctx, name, o)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	saleID, err := s.openSale(ctx, 1)
	if err != nil {
		return sample{}, err
	}
	if _, err := sell(ctx, s, saleID, 1); err != nil {
		return sample{}, err
	}
	err = waitFor(ctx, "the sale to refuse paths", func() (bool, error) {
		response, err := s.conn.Do(ctx, s.endpoint.RequestPath(s.operator, saleID))
		if err == nil {
			_, err = apiclient.ReadPath(response)
		}
		if fault.Is(err, fault.SoldOut) {
			return true, nil
		}
		return false, err
	})
	if err != nil {
		return sample{}, err
	}

	redisBefore, sqlBefore, err := env.storeCalls(ctx)
	if err != nil {
		return sample{}, err
	}
	var measured sample
	err = s.timed(ctx, func() (err error) {
		measured, err = askForSoldOutSale(ctx, env, s.server, saleID, requests)
		return err
	})
	if err != nil {
		return sample{}, err
	}
	measured = s.withCPU(measured)
	// A Postgres backend may sit on its statistics for ten seconds, but hands them in when it exits.
	if measured.PeakMB, err = s.stop(); err != nil {
		return sample{}, err
	}
	if err := s.disconnect(ctx); err != nil {
		return sample{}, err
	}
	redisAfter, sqlAfter, err := env.storeCalls(ctx)
	if err != nil {
		return sample{}, err
	}
	measured.Counts = map[string]int64{redisCalls: redisAfter - redisBefore, sqlTransactions: sqlAfter - sqlBefore}
	return measured, env.audit(ctx)
}

// askForSoldOutSale is the timed part of both sold-out and bare.
func askForSoldOutSale(ctx context.Context, env *environment, server *server, saleID string, requests int) (sample, error) {
	sent, err := env.fire(ctx, server.endpoint, requests, func(_ int, token string) apiclient.Request {
		return server.endpoint.RequestPath(token, saleID)
	})
	if err != nil {
		return sample{}, err
	}
	for i, response := range sent.Responses {
		if _, err := apiclient.ReadPath(response); !fault.Is(err, fault.SoldOut) {
			return sample{}, wrongAnswer(i, response, "SOLD_OUT")
		}
	}
	return newSample(sent, sent.Elapsed), nil
}

func wrongAnswer(buyer int, response apiclient.Response, want string) error {
	return fmt.Errorf("buyer %d should have got %s, but got HTTP %d: %.300s", buyer, want, response.Status, response.Body)
}
