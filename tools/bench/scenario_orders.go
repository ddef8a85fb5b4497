package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lib/pq"

	"seckill/internal/apiclient"
	"seckill/tools/bench/load"
)

const queuedAnswers = "answers of QUEUED"

var (
	orders = scenario{
		name:    "orders",
		title:   "orders committed through Redis",
		size:    func(o options) int { return o.Units },
		run:     shopOptions{redis: true}.measureOrders,
		targets: []target{rateAtLeast(0.25, "bare"), rateAtLeast(15, "unbatched"), memoryTarget},
	}
	variantOrders = scenario{
		name:    "variants",
		title:   "orders of 20 variants committed",
		size:    func(o options) int { return o.Units },
		run:     shopOptions{redis: true, variants: 20}.measureOrders,
		targets: []target{rateAtLeast(0.9, "orders"), memoryTarget},
	}
	noRedis = scenario{
		name:    "no-redis",
		title:   "orders committed without Redis",
		size:    func(o options) int { return o.Units },
		run:     shopOptions{}.measureOrders,
		targets: []target{rateAtLeast(10, "unbatched"), memoryTarget},
	}
	unbatched = scenario{
		name:    "unbatched",
		title:   "one transaction per order",
		size:    func(o options) int { return o.UnbatchedUnits },
		run:     shopOptions{flags: []string{"--batch-size", "1"}}.measureOrders,
		targets: []target{memoryTarget},
	}
)

func (o shopOptions) measureOrders(ctx context.Context, env *environment, name string, units int) (sample, error) {
	s, err := env.openShop(ctx, name, o)
	if err != nil {
		return sample{}, err
	}
	defer s.close()
	saleID, err := s.openSale(ctx, units)
	if err != nil {
		return sample{}, err
	}
	measured, err := sell(ctx, s, saleID, units)
	if err != nil {
		return sample{}, err
	}
	if o.redis && measured.Counts[queuedAnswers] == 0 {
		return sample{}, errors.New("no purchase was queued, so this measured the fallback and not the gate")
	}
	if measured.PeakMB, err = s.stop(); err != nil {
		return sample{}, err
	}
	return measured, env.audit(ctx)
}

// sell has as many buyers as there are units buy one each. The clock runs
// from the first purchase until Postgres shows the last order.
func sell(ctx context.Context, s *shop, saleID string, units int) (sample, error) {
	paths, err := requestPaths(ctx, s, saleID, units)
	if err != nil {
		return sample{}, err
	}
	var sent load.Results
	var elapsed time.Duration
	var uncommitted error
	err = s.timed(ctx, func() (err error) {
		sent, err = s.env.fire(ctx, s.endpoint, units, func(i int, token string) apiclient.Request {
			return s.endpoint.Purchase(token, saleID, paths[i], cmp.Or(s.wishes(i, 1)...))
		})
		if err == nil {
			uncommitted = awaitOrders(ctx, s, saleID, units)
			elapsed = time.Since(sent.Start)
		}
		return err
	})
	if err != nil {
		return sample{}, err
	}
	measured := s.withCPU(newSample(sent, elapsed))

	// A wrong answer says more than the missing order it leads to.
	var toldOrders []string
	for i, response := range sent.Responses {
		switch purchase, err := apiclient.ReadPurchase(response); {
		case err == nil && purchase.Status == apiclient.Ordered:
			toldOrders = append(toldOrders, purchase.Order.ID)
		case err != nil || purchase.Status != apiclient.Queued:
			return sample{}, wrongAnswer(i, response, "QUEUED or ORDERED")
		}
	}
	if uncommitted != nil {
		return sample{}, uncommitted
	}
	if queued := units - len(toldOrders); queued > 0 {
		measured.Counts = map[string]int64{queuedAnswers: int64(queued)}
	}
	return measured, checkOrders(ctx, s, saleID, units, toldOrders)
}

func awaitOrders(ctx context.Context, s *shop, saleID string, units int) error {
	return waitFor(ctx, "every order to be committed", func() (bool, error) {
		var stored int
		err := s.db.QueryRowContext(ctx, `SELECT count(*) FROM orders WHERE sale_id = $1`, saleID).Scan(&stored)
		return stored >= units, err
	})
}

func requestPaths(ctx context.Context, s *shop, saleID string, count int) ([]string, error) {
	sent, err := s.env.fire(ctx, s.endpoint, count, func(_ int, token string) apiclient.Request {
		return s.endpoint.RequestPath(token, saleID)
	})
	if err != nil {
		return nil, err
	}
	paths := make([]string, count)
	for i, response := range sent.Responses {
		if paths[i], err = apiclient.ReadPath(response); err != nil {
			return nil, wrongAnswer(i, response, "a path")
		}
	}
	return paths, nil
}

func checkOrders(ctx context.Context, s *shop, saleID string, units int, told []string) error {
	var stored, buyers, found int
	err := s.db.QueryRowContext(ctx, `
		SELECT count(*), count(DISTINCT buyer_id), count(told.id)
		FROM orders LEFT JOIN unnest($2::uuid[]) AS told (id) USING (id)
		WHERE sale_id = $1`, saleID, pq.Array(told)).Scan(&stored, &buyers, &found)
	switch {
	case err != nil:
		return err
	case stored != units || buyers != units:
		return fmt.Errorf("%d buyers bought, but Postgres has %d orders of %d buyers", units, stored, buyers)
	case found != len(told):
		return fmt.Errorf("buyers were shown %d orders, but Postgres has only %d of them", len(told), found)
	default:
		return nil
	}
}
