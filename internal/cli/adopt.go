package cli

import (
	"context"
	"log/slog"

	"github.com/alecthomas/kong"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/internal/app"
	"seckill/internal/identity"
	"seckill/internal/platform/store"
)

type adoptCommand struct {
	Restore     adoptChange   `cmd:"" help:"This database replaces the shop's for good. Payments that it lacks will pay their orders or be refunded."`
	Copy        adoptCopy     `cmd:"" help:"The original lives on. This database becomes a shop of its own, without the original's webhooks and payments."`
	Provider    adoptProvider `cmd:"" help:"Leave the Stripe account without asking it. Open payments are closed and due refunds given up, and each is printed for you to settle there."`
	Secret      adoptChange   `cmd:"" help:"Sign with --secret from now on or, without one, with a new secret that is kept in the database."`
	PublicURL   adoptChange   `cmd:"" name:"public-url" help:"The shop is at --public-url from now on or, without one, at no fixed address. Never use it on a copy."`
	PhoneRegion adoptChange   `cmd:"" help:"Read phone numbers by --phone-region from now on."`
	OIDCIssuer  adoptChange   `cmd:"" name:"oidc-issuer" help:"Trust --oidc-issuer from now on. Its users get new accounts."`
}

// adopt tidies the settings before it calls change, which says what it has done.
func adopt(ctx context.Context, host Host, settings *app.Settings, change func(*store.DB) (string, error)) error {
	return withDatabase(ctx, settings, store.Use, func(db *store.DB) error {
		done, err := change(db)
		if err == nil {
			host.printf("%s Instances that run with the old state stop, and must be started again.\n", done)
		}
		return err
	})
}

// adoptChange is any of the subcommands that have no flags of their own.
type adoptChange struct{}

func (adoptChange) Run(ctx context.Context, host Host, line *kong.Context, settings app.Settings) error {
	return adopt(ctx, host, &settings, func(db *store.DB) (string, error) {
		switch line.Selected().Name {
		case "restore":
			return "This database is the shop's now. The next server to start looks for the payments that it lacks.", identity.AdoptRestore(ctx, db)
		case "secret":
			return "The shop has a new secret.", identity.AdoptSecret(ctx, db, settings.Secret)
		case "phone-region":
			return "The shop has a new phone region.", identity.AdoptPhoneRegion(ctx, db, settings.PhoneRegion)
		case "public-url":
			return "The shop has a new address.", identity.AdoptPublicURL(ctx, db, settings.PublicURL)
		default:
			return "The shop has a new identity provider.", identity.AdoptIssuer(ctx, db, settings.OIDCIssuer)
		}
	})
}

type adoptCopy struct {
	Cloned bool `help:"Go ahead although the database looks like the original, as a snapshot does. One that an instance is serving is still refused." env:"-"`
}

func (c adoptCopy) Run(ctx context.Context, host Host, settings app.Settings) error {
	return adopt(ctx, host, &settings, func(db *store.DB) (string, error) {
		return "This database is a shop of its own now. Its webhooks and pass secrets are removed, its payments count as taken elsewhere, " +
			"and its coming draws have new seeds.", identity.AdoptCopy(ctx, db, c.Cloned)
	})
}

type adoptProvider struct{}

func (adoptProvider) Run(ctx context.Context, host Host, settings app.Settings, log *slog.Logger) error {
	return withApp(ctx, settings, app.Bookkeeping, log, func(a *app.App) error {
		err := a.Checkout.GiveUpUnfinished(ctx, func(p *ent.Payment) {
			what := "a refund is owed or a dispute is open; see to it there"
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
