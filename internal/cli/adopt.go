package cli

import (
	"context"
	"log/slog"

	"github.com/alecthomas/kong"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/internal/app"
	"seckill/internal/platform/store"
)

type adoptCommand struct {
	Restore     adoptChange   `cmd:"" help:"This database replaces the shop's for good. Payments that it lacks will pay their orders or be refunded."`
	Copy        adoptCopy     `cmd:"" help:"The original lives on. This database becomes a shop of its own, without the original's webhooks and payments."`
	Provider    adoptProvider `cmd:"" help:"Leave the Stripe account without asking it. Open payments are closed and due refunds given up, and each is printed for you to settle there."`
	Secret      adoptChange   `cmd:"" help:"Sign with --secret from now on or, without one, with a new secret that is kept in the database."`
	PhoneRegion adoptChange   `cmd:"" help:"Read phone numbers by --phone-region from now on."`
	OIDCIssuer  adoptChange   `cmd:"" name:"oidc-issuer" help:"Trust --oidc-issuer from now on. Its users get new accounts."`
}

type adoption struct {
	adopt func(context.Context, *store.DB, app.Settings) error
	done  string
}

func (a adoption) run(ctx context.Context, host Host, settings app.Settings) error {
	return withDatabase(ctx, &settings, store.Use, func(db *store.DB) error {
		err := a.adopt(ctx, db, settings)
		if err == nil {
			host.printf("%s Instances that run with the old state stop, and must be started again.\n", a.done)
		}
		return err
	})
}

// adoptChange is any of the subcommands that have no flags of their own.
type adoptChange struct{}

func (adoptChange) Run(ctx context.Context, host Host, line *kong.Context, settings app.Settings) error {
	return map[string]adoption{
		"restore":      {app.AdoptRestore, "This database is the shop's now. The next server to start looks for the payments that it lacks."},
		"secret":       {app.AdoptSecret, "The shop has a new secret."},
		"phone-region": {app.AdoptPhoneRegion, "The shop has a new phone region."},
		"oidc-issuer":  {app.AdoptIssuer, "The shop has a new identity provider."},
	}[line.Selected().Name].run(ctx, host, settings)
}

type adoptCopy struct {
	Cloned bool `help:"Go ahead although the database looks like the original, as a cloned disk or a SQLite file does." env:"-"`
}

func (c adoptCopy) Run(ctx context.Context, host Host, settings app.Settings) error {
	return adoption{
		func(ctx context.Context, db *store.DB, _ app.Settings) error { return app.AdoptCopy(ctx, db, c.Cloned) },
		"This database is a shop of its own now. Its webhooks and pass secrets are removed, and its payments count as taken elsewhere.",
	}.run(ctx, host, settings)
}

type adoptProvider struct{}

func (adoptProvider) Run(ctx context.Context, host Host, settings app.Settings, log *slog.Logger) error {
	return withApp(ctx, settings, app.Bookkeeping, log, func(a *app.App) error {
		err := a.Checkout.GiveUpUnfinished(ctx, func(p *ent.Payment) {
			what := "a refund is owed; make it there"
			if p.Status == entpayment.StatusOpen {
				what = "its pay page may be open or paid; expire or refund it there"
			}
			host.printf("order %s, %s: %s\n", p.OrderID, p.Reference, what)
		})
		if err == nil {
			host.printf("No payment waits for the old account. Start the shop with any key, or with none.\n")
		}
		return err
	})
}
