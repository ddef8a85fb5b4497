// Package app wires the services together, and runs the routes and workers of an instance.
package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"

	"seckill/graph/executor"
	"seckill/internal/account"
	"seckill/internal/beacon"
	"seckill/internal/catalog"
	"seckill/internal/checkout"
	"seckill/internal/entry"
	"seckill/internal/feed"
	"seckill/internal/funnel"
	"seckill/internal/guard/captcha"
	"seckill/internal/guard/limit"
	"seckill/internal/identity"
	"seckill/internal/line"
	"seckill/internal/order"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/skew"
	"seckill/internal/platform/store"
	"seckill/internal/purchase"
	"seckill/internal/signin"
	"seckill/internal/stock/fanout"
	"seckill/internal/stock/gate"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/live"
	"seckill/internal/stock/recorder"
	"seckill/internal/viewer"
)

// App is one instance. Its services work without Run, for commands that serve nothing.
type App struct {
	Settings Settings
	Log      *slog.Logger
	// Answers, if it is set before Run, gets a line for each answer.
	Answers slog.Handler
	DB      *store.DB
	Redis   *store.Redis

	Sales     *live.SaleCache
	Fanout    *fanout.Fanout
	Ledger    *ledger.Ledger
	Gate      *gate.Gate
	Recorder  *recorder.Recorder
	Accounts  *account.Service
	Catalog   *catalog.Service
	Entry     *entry.Service
	Purchases *purchase.Service
	Orders    *order.Service
	Checkout  *checkout.Service
	Funnel    *funnel.Service
	Feed      *feed.Service
	Lines     *line.Service
	Viewers   *viewer.Service

	payments   checkout.Config
	relays     *beacon.Relays
	signIn     account.SignInMethods
	guard      *executor.Guard
	pageSignIn *signin.Handler
	exports    *limit.Exports
	clock      *skew.Watch
	instance   *identity.Instance
	// halted has the reason for which the instance must stop by itself.
	halted chan error
	// leaving fails /readyz.
	leaving atomic.Bool
	// monitoring is nil without a metrics address.
	monitoring net.Listener
}

// OpenDatabase tidies and checks the settings, and connects to the database alone.
func OpenDatabase(ctx context.Context, settings *Settings, access store.Access) (*store.DB, error) {
	if err := settings.check(); err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, settings.DatabaseURL, settings.DatabasePool, access)
	if err != nil {
		return nil, fault.Setting("database-url", err)
	}
	return db, nil
}

// Open connects to the stores, and makes sure that they and the settings are the shop's.
func Open(ctx context.Context, settings Settings, purpose Purpose, log *slog.Logger) (*App, error) {
	db, err := OpenDatabase(ctx, &settings, purpose.access)
	if err != nil {
		return nil, err
	}
	a := &App{Settings: settings, Log: log, DB: db, exports: limit.NewExports(), halted: make(chan error, 1)}
	if err := a.wire(ctx, purpose); err != nil {
		return nil, errors.Join(err, a.Redis.Close(), db.Close())
	}
	return a, nil
}

func (a *App) wire(ctx context.Context, purpose Purpose) (err error) {
	if a.signIn, err = a.Settings.openSignIn(a.Log); err != nil {
		return err
	}
	if a.relays, err = beacon.New(a.Settings.BeaconURLs); err != nil {
		return fault.Setting("beacon-url", err)
	}
	id, err := a.identify(ctx, purpose)
	if err != nil {
		return err
	}
	secret := id.Secret
	if a.Redis, err = store.OpenRedis(a.Settings.RedisURL, id.Installation, a.Log); err != nil {
		return fault.Setting("redis-url", err)
	}
	if a.payments, err = a.openPayments(id); err != nil {
		return err
	}
	if a.guard, err = a.openGuard(secret); err != nil {
		return err
	}

	a.clock = skew.New(a.DB, a.Redis, a.Log)
	a.Sales = live.NewSaleCache(a.DB, a.Redis, a.Log)
	a.Ledger = ledger.New(a.DB, a.Sales)
	a.Ledger.Chain = a.relays.Chain
	// A server tries again, and reports a failure. Until then no line can be approved.
	_ = a.relays.Learn(ctx)
	a.Gate = gate.New(a.Redis)
	a.Recorder = recorder.New(a.Ledger, a.Gate, a.Sales, a.Settings.BatchSize, a.Log)
	a.Fanout = fanout.New(a.Sales, a.Ledger, a.Recorder)
	a.Accounts = account.New(a.DB, a.Redis, a.guard.Limits, a.signIn, secret, a.Settings.PhoneRegion)
	a.guard.Accounts = a.Accounts
	a.pageSignIn = a.openPageSignIn(secret)
	a.Catalog = catalog.New(a.DB, a.Ledger, a.Sales, a.Fanout, a.payments.Accepts, a.payments.Live())
	a.Entry = entry.New(a.DB, a.Sales, a.Ledger, captcha.New(a.Redis, secret, a.DB.Now), a.guard.Limits, id.PersonKey)
	a.Lines = line.New(a.DB, a.Sales, a.Fanout, a.Ledger, a.Entry, a.relays, a.Log)
	a.Purchases = purchase.New(a.Sales, a.Gate, a.Ledger, a.Recorder, a.Fanout, a.Entry, secret)
	a.Funnel = funnel.New(a.DB, a.Sales)
	a.Viewers = viewer.New(a.DB, a.Gate)
	a.Feed = feed.New(a.DB)
	a.Checkout = checkout.New(a.DB, a.Ledger, a.payments, a.Log)
	a.instance = &identity.Instance{Shop: id, Redis: a.Redis, LostPayment: a.Checkout.LostPayment, Log: a.Log}
	a.Orders = order.New(a.DB, a.Ledger, a.Gate, a.Sales, a.Fanout, a.Checkout, a.Settings.PhoneRegion)
	return nil
}

// Close releases the caches and the stores.
func (a *App) Close() error {
	if a.monitoring != nil {
		_ = a.monitoring.Close()
	}
	a.Lines.Close()
	a.Catalog.Close()
	a.Accounts.Close()
	a.Sales.Close()
	return errors.Join(a.Redis.Close(), a.DB.Close())
}
