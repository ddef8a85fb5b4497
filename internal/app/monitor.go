package app

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"seckill/graph"
	"seckill/graph/executor"
	"seckill/graph/transport"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/metrics"
)

// listenForMonitoring opens the private address, if the settings have one.
func (a *App) listenForMonitoring(ctx context.Context) (err error) {
	if a.Settings.MetricsListen == "" {
		return nil
	}
	if a.monitoring, err = new(net.ListenConfig).Listen(ctx, "tcp", a.Settings.MetricsListen); err != nil {
		return fault.Setting("metrics-listen", err)
	}
	a.Settings.MetricsListen = a.monitoring.Addr().String()
	return nil
}

// serveMonitoring serves metrics and profiles until stop. Selling does not depend on it.
func (a *App) serveMonitoring(api *transport.Handler) (stop func()) {
	if a.monitoring == nil {
		return func() {}
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{metrics.Process, a.gauges(api)}, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	// pprof.Cmdline is left out, as flags may hold passwords.

	server, stopped := a.newServer(mux), make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Serve(a.monitoring); !errors.Is(err, http.ErrServerClosed) {
			a.Log.Error("the metrics address has stopped answering", "error", err)
		}
	}()
	return func() {
		_ = server.Close()
		<-stopped
	}
}

func (a *App) observer() executor.Observer {
	observer := executor.Observer{Timed: a.monitoring != nil}
	if a.Answers != nil {
		observer.Log = &executor.AnswerLog{Lines: a.Answers, Accounts: a.Accounts, Now: a.DB.Now, Outcome: graph.Outcome}
	}
	return observer
}

// measureWebhookLag spares the database unless the figure can be scraped.
func (a *App) measureWebhookLag(ctx context.Context) error {
	if a.monitoring == nil {
		return nil
	}
	return a.Feed.MeasureLag(ctx)
}
