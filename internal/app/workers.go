package app

import (
	"cmp"
	"context"
	"sync"
	"time"

	"seckill/internal/identity"
	"seckill/internal/platform/metrics"
	"seckill/internal/platform/skew"
	"seckill/internal/platform/step"
)

const (
	// sweepEvery keeps two sweeps in a row, such as expiry here and a poll elsewhere, within the promised two seconds.
	sweepEvery = 500 * time.Millisecond
	// serveEvery can be short, as a line that cannot move costs no query.
	serveEvery = 100 * time.Millisecond
	// roundTimeout bounds one round of a worker. What it leaves is the next round's.
	roundTimeout = time.Minute
	// recoverPatience bounds how long a restored shop waits for its provider before it serves.
	recoverPatience = 30 * time.Second
)

// startWorkers loads what an instance must know before it serves, and keeps it current until stop.
func (a *App) startWorkers(ctx context.Context) (stop func(), err error) {
	// Workers outlive ctx, as the calls in flight at a stop still need them.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	if err := cmp.Or(a.clock.Check(ctx), a.Sales.Poll(ctx), a.Accounts.SweepChanges(ctx), a.holdPretendOrders(ctx), a.Checkout.EndPretendPayments(ctx)); err != nil {
		cancel()
		return nil, err
	}
	// An unreachable Redis is worth only the warning that this logs.
	_ = a.Redis.Ping(ctx)

	// Before any order expires, so that one which was paid after a backup keeps its units. The worker reports a failure.
	recovering, giveUp := context.WithTimeout(ctx, recoverPatience)
	_ = a.Checkout.RecoverPayments(recovering)
	giveUp()

	payments, webhooks, lines := a.Checkout.Reconciler(ctx), a.Feed.Dispatcher(ctx, a.Log), a.Lines.Server(ctx)
	var workers sync.WaitGroup
	workers.Go(func() { a.Recorder.Run(ctx) })
	workers.Go(func() { a.Sales.ExchangeHints(ctx) })
	for _, w := range []worker{
		{"polling sales", sweepEvery, a.Sales.Poll},
		{"sweeping logouts", sweepEvery, a.Accounts.SweepChanges},
		{"reading pass secrets", sweepEvery, a.Entry.RefreshPassSecrets},
		{"following suspensions", time.Second, a.Ledger.FollowSuspensions},
		{"sweeping gates", sweepEvery, a.Recorder.Sweep},
		{"expiring orders", sweepEvery, a.Orders.ExpireDue},
		{"indexing orders", time.Second, a.Orders.Index},
		{"reconciling payments", sweepEvery, payments.Dispatch},
		{"serving lines", serveEvery, lines.Dispatch},
		{"learning the beacon's chain", 2 * time.Second, a.relays.Learn},
		{"settling sales", sweepEvery, a.Catalog.SettleEnded},
		{"fetching the identity provider's keys", time.Minute, a.refreshProviderKeys},
		{"dispatching webhooks", time.Second, webhooks.Dispatch},
		{"measuring the lag of webhooks", 2 * time.Second, a.measureWebhookLag},
		{"writing counts of calls", 2 * time.Second, a.Funnel.Flush},
		{"purging phone codes", time.Minute, a.Accounts.PurgePhoneCodes},
		{"purging sessions", time.Minute, a.Accounts.PurgeSessions},
		{"purging revisions", time.Minute, a.Ledger.PurgeRevisions},
		{"comparing clocks", skew.CheckEvery, a.clock.Check},
		{"writing to the database", sweepEvery, a.DB.RetryWrites},
		{"making the SQLite file whole", sweepEvery, a.DB.CheckpointIfIdle},
		{"checking that the database is the shop's", identity.WatchEvery, a.watchIdentity},
		{"checking that the database has every payment", time.Second, a.instance.WatchProvider},
		{"reading the provider's lists", 2 * time.Second, a.Checkout.ReadLists},
		{"keeping pretend money from real", time.Second, a.followMode},
	} {
		ctx := step.Task(ctx)
		workers.Go(func() { a.repeat(ctx, w) })
	}
	return func() {
		cancel()
		workers.Wait()
		payments.Wait()
		webhooks.Wait()
		lines.Wait()
		last, giveUp := context.WithTimeout(context.Background(), readyTimeout)
		defer giveUp()
		_ = a.Funnel.Flush(last)
	}, nil
}

type worker struct {
	name    string
	every   time.Duration
	runOnce func(context.Context) error
}

// repeat logs when a worker starts to fail and when it recovers, not each failure.
func (a *App) repeat(ctx context.Context, w worker) {
	ticker := time.NewTicker(w.every)
	defer ticker.Stop()
	succeeded, failed := metrics.Rounds(w.name)
	for failing := false; ; {
		_ = step.Before(ctx, step.Round)
		roundCtx, cancel := context.WithTimeout(ctx, roundTimeout)
		err := w.runOnce(roundCtx)
		cancel()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			a.Log.Warn(w.name+" fails", "error", err)
		case err == nil && failing:
			a.Log.Info(w.name + " works again")
		}
		if failing = err != nil; failing {
			failed.Inc()
		} else {
			succeeded.Inc()
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}
