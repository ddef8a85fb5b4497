package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/graph"
	"seckill/graph/executor"
	"seckill/graph/playground"
	"seckill/graph/transport"
	"seckill/internal/demo"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

const (
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// stopTimeout bounds how long a stopping instance waits for calls in flight.
	stopTimeout  = 15 * time.Second
	readyTimeout = 2 * time.Second
)

// ErrTerminated, as the cause of the end of Run's context, has the instance serve on for Settings.Drain.
var ErrTerminated = errors.New("terminated")

// Listen opens the addresses in the settings, and returns the public one.
func (a *App) Listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", a.Settings.Listen)
	if err != nil {
		return nil, fault.Setting("listen", err)
	}
	a.Settings.Listen = listener.Addr().String()
	if err := a.listenForMonitoring(ctx); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Run serves until ctx ends. It then finishes the calls in flight, and records what they queued.
// It calls started once start-up is over, from when an outage no longer ends the instance.
func (a *App) Run(ctx context.Context, listener net.Listener, started func()) error {
	for _, check := range []func(context.Context) error{a.instance.Start, a.checkPayments} {
		if err := check(ctx); err != nil {
			return errors.Join(err, listener.Close())
		}
	}
	stopWorkers, err := a.startWorkers(ctx)
	if err != nil {
		return errors.Join(fault.Setting("database-url", err), listener.Close())
	}
	defer stopWorkers()

	services := graph.Services{
		Accounts: a.Accounts, Catalog: a.Catalog, Entry: a.Entry, Purchases: a.Purchases, Orders: a.Orders, Checkout: a.Checkout, Feed: a.Feed, Lines: a.Lines,
		Funnel: a.Funnel, Viewers: a.Viewers, Guard: a.guard,
	}
	api := executor.New(graph.NewSchema(services), graph.NewScreens(services), a.guard, store.IsOutage, a.Log).Observe(a.observer()).Handler(transport.Options{
		Origins: a.Settings.Origins, MaxStreams: a.Settings.MaxStreams, AddressStreams: a.Settings.IPStreams,
		OnShutdown: a.Purchases.EndWaits, Log: a.Log,
	})
	defer a.serveMonitoring(api)()
	server := a.newServer(transport.WithRequestID(a.routes(api)))
	server.BaseContext = func(net.Listener) context.Context { return context.WithoutCancel(ctx) }
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	a.logStart()
	started()
	select {
	case err = <-failed:
	case err = <-a.halted:
		// The workers must not go on acting for a shop that this instance is no longer part of.
		stopWorkers()
	case <-ctx.Done():
		a.leaving.Store(true)
		if errors.Is(context.Cause(ctx), ErrTerminated) {
			time.Sleep(a.Settings.Drain)
		}
	}

	stopCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	var stopping errgroup.Group
	stopping.Go(func() error { return server.Shutdown(stopCtx) })
	stopping.Go(func() error { return api.Shutdown(stopCtx) })
	if late := stopping.Wait(); late != nil {
		a.Log.Warn("cutting off calls that did not finish", "after", stopTimeout)
		return errors.Join(err, server.Close())
	}
	return err
}

func (a *App) logStart() {
	redis := "none"
	if a.Redis != nil {
		redis = a.Redis.Name
	}
	a.Log.Info("stores", "database", a.DB.Name, "redis", redis)
	a.Log.Info(a.signIn.Advice())
}

// halt has Run return err.
func (a *App) halt(err error) {
	select {
	case a.halted <- err:
	default:
	}
}

func (a *App) newServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(a.Log.Handler(), slog.LevelWarn),
	}
}

func (a *App) routes(api http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/graphql", api)
	mux.Handle("GET /playground", playground.Handler())
	a.exportRoutes(mux)
	if a.Settings.Web {
		a.pageRoutes(mux)
	} else {
		mux.Handle("GET /{$}", http.RedirectHandler("/playground", http.StatusFound))
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", a.ready)
	if a.payments.Provider != nil {
		// News of money is never shed.
		a.payments.Provider.Routes(mux, a.Checkout.Notice, a.Log)
	}
	demo.Pictures(mux)
	return mux
}

// ready says whether the instance can make an order, for which it needs the database and not Redis.
func (a *App) ready(w http.ResponseWriter, r *http.Request) {
	if a.leaving.Load() {
		http.Error(w, "the instance is stopping", http.StatusServiceUnavailable)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if a.DB.Ping(ctx) != nil {
		http.Error(w, "the database is out of reach", http.StatusServiceUnavailable)
		return
	}
	if a.DB.WriteFailure() != nil {
		http.Error(w, "the database cannot be written to", http.StatusServiceUnavailable)
		return
	}
	if err := a.clock.Unready(); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ok")
}
