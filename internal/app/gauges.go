package app

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"seckill/graph/transport"
)

// gauges returns the series that are read from the instance at each scrape. None calls a store.
func (a *App) gauges(api *transport.Handler) prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	made := promauto.With(registry)
	gauge := func(name, help string, read func() float64) {
		made.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	counter := func(name, help string, read func() float64) {
		made.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, read)
	}

	made.NewGauge(prometheus.GaugeOpts{
		Name: "seckill_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": Version()},
	}).Set(1)
	gauge("seckill_sales_active", "Sales that are approved and not yet settled.",
		func() float64 { return float64(len(a.Sales.Active())) })
	gauge("seckill_draws_overdue", "Draws that wait for a round which no relay gives.",
		func() float64 { return float64(a.Lines.OverdueDraws()) })
	gauge("seckill_webhook_lag_seconds", "Age of the oldest event that a webhook in use has not accepted.",
		func() float64 { return a.Feed.Lag().Seconds() })
	gauge("seckill_streams", "Open WebSockets and event streams.",
		func() float64 { return float64(api.OpenStreams()) })
	gauge("seckill_streams_limit", "The setting --max-streams.",
		func() float64 { return float64(a.Settings.MaxStreams) })

	gauge("seckill_database_connections", "Open connections to the database.",
		func() float64 { return float64(a.DB.PoolStats().OpenConnections) })
	gauge("seckill_database_connections_in_use", "Connections to the database that are at work.",
		func() float64 { return float64(a.DB.PoolStats().InUse) })
	gauge("seckill_database_connections_limit", "The setting --database-pool.",
		func() float64 { return float64(a.DB.PoolStats().MaxOpenConnections) })
	counter("seckill_database_wait_seconds_total", "Time spent waiting for a connection to the database.",
		func() float64 { return a.DB.PoolStats().WaitDuration.Seconds() })
	gauge("seckill_clock_ahead_seconds", "How far the instance's clock is ahead of the database's.",
		func() float64 { return a.clock.Ahead().Seconds() })
	gauge("seckill_instance_clock_wrong", "1 while the clocks differ, and the instance's is taken to be wrong.",
		func() float64 { return oneIf(a.clock.InstanceWrong()) })
	gauge("seckill_database_clock_wrong", "1 while the clocks differ, and the database's is taken to be wrong.",
		func() float64 { return oneIf(a.clock.DatabaseWrong()) })
	if a.Redis == nil {
		return registry
	}

	gauge("seckill_queue_depth", "Purchases in the queues of all sales.", func() float64 {
		depth, _ := a.Recorder.Backlog()
		return float64(depth)
	})
	gauge("seckill_queue_age_seconds", "How long the oldest queued purchase has waited.", func() float64 {
		_, oldest := a.Recorder.Backlog()
		return oldest.Seconds()
	})
	gauge("seckill_redis_up", "1 unless the latest calls to Redis have failed.",
		func() float64 { return oneIf(!a.Redis.DownFor(0)) })
	gauge("seckill_redis_connections", "Open connections to Redis.",
		func() float64 { return float64(a.Redis.PoolStats().TotalConns) })
	gauge("seckill_redis_connections_idle", "Connections to Redis that are not at work.",
		func() float64 { return float64(a.Redis.PoolStats().IdleConns) })
	counter("seckill_redis_pool_timeouts_total", "Calls that gave up waiting for a connection to Redis.",
		func() float64 { return float64(a.Redis.PoolStats().Timeouts) })
	return registry
}

func oneIf(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
