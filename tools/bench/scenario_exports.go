package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"seckill/internal/apiclient"
)

const exportGrowth = "times as long for each row as among a tenth of the orders"

var exports = scenario{
	name:    "exports",
	title:   "rows of the exports of a million orders",
	size:    func(options) int { return 2 },
	run:     measureExports,
	targets: []target{figureAtMost(1.5, exportGrowth)},
}

// fillMoneySQL pays the orders of fillOrdersSQL that have not expired, and refunds a part of one in fifty.
const fillMoneySQL = `
INSERT INTO payments (id, order_id, attempt, provider, reference, status, amount, currency, accepted, created_at, paid_at)
SELECT gen_random_uuid(), id, 0, 'MANUAL', 'till-' || id, 'PAID', unit_price, currency, true, created_at, created_at FROM orders WHERE status <> 'EXPIRED';
INSERT INTO refunds (id, payment_id, amount, status, cause, created_at)
SELECT gen_random_uuid(), id, 100, 'DONE', 'MERCHANT', paid_at + interval '1 hour' FROM payments WHERE extract(epoch FROM paid_at)::bigint % 45 = 0`

// measureExports downloads both files from a small shop and a large one, and compares the time that a row takes.
func measureExports(ctx context.Context, env *environment, name string, _ int) (sample, error) {
	small, err := downloadExports(ctx, env, name, max(env.options.Listed/10, 1))
	if err != nil {
		return sample{}, err
	}
	large, err := downloadExports(ctx, env, name, max(env.options.Listed, 1))
	if err == nil {
		large.Figures[exportGrowth] = small.PerSecond / large.PerSecond
	}
	return large, err
}

func downloadExports(ctx context.Context, env *environment, name string, orders int) (measured sample, err error) {
	s, err := env.openShop(ctx, name, shopOptions{flags: []string{"--buyer-rate", "0"}})
	if err != nil {
		return measured, err
	}
	defer s.close()
	if _, err := s.fillOrders(ctx, orders); err != nil {
		return measured, err
	}
	for _, statement := range []string{fillMoneySQL, "VACUUM ANALYZE"} {
		if _, err := s.db.ExecContext(ctx, statement); err != nil {
			return measured, err
		}
	}
	var lines int
	if err := s.db.QueryRowContext(ctx, "SELECT (SELECT COUNT(*) FROM payments) + (SELECT COUNT(*) FROM refunds)").Scan(&lines); err != nil {
		return measured, err
	}
	s.conn.Close()
	measured.Figures = map[string]float64{}
	var downloads []time.Duration
	for file, rows := range map[string]int{"orders.csv": orders, "money.csv": lines} {
		began := time.Now()
		if err := s.download(ctx, file, rows); err != nil {
			return measured, fmt.Errorf("%s: %w", file, err)
		}
		downloads = append(downloads, time.Since(began))
		took := downloads[len(downloads)-1].Seconds()
		fmt.Fprintf(os.Stderr, "  %d rows of %s took %.1f s\n", rows, file, took)
		measured.Figures[file+", s"], measured.Seconds = took, measured.Seconds+took
	}
	measured.PerSecond, measured.Latency = float64(orders+lines)/measured.Seconds, apiclient.Summarize(downloads)
	measured.PeakMB, err = s.stop()
	return measured, err
}

// download reads an export, which must have so many rows below its header.
func (s *shop) download(ctx context.Context, file string, want int) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.endpoint.Origin()+"/"+file, nil)
	if err != nil {
		return err
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+s.operator)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	rows, lines := -1, bufio.NewScanner(reply.Body)
	for lines.Scan() {
		rows++
	}
	if reply.StatusCode != http.StatusOK || rows != want {
		err = fmt.Errorf("the answer is %s with %d rows, and should have %d", reply.Status, rows, want)
	}
	return cmp.Or(lines.Err(), err)
}
