package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"seckill/internal/checkout"
	"seckill/internal/identity"
	"seckill/internal/payment"
	"seckill/internal/payment/sandbox"
	"seckill/internal/payment/stripe"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

const maxStripeRate = 10_000

// PaymentSettings switch payment providers on.
type PaymentSettings struct {
	PublicURL           string   `help:"The address at which buyers reach this server. Pay pages lead back to it. By default, that of --listen. The shop remembers it, and seckill adopt public-url changes it. A live Stripe key needs one that is not on loopback." placeholder:"URL"`
	ReturnURLs          []string `name:"return-urls" help:"Where apps may ask a pay page to lead back to, separated by commas. {orderId} stands for the order, and * is refused." placeholder:"URL"`
	StripeKey           string   `help:"Stripe's secret key, or a restricted key that can write Checkout sessions and refunds and read payment intents and disputes. Switches Stripe on." placeholder:"KEY"`
	StripeWebhookSecret string   `help:"The signing secret of the Stripe webhook." placeholder:"SECRET"`
	StripeRate          int      `default:"20" help:"Requests a second to Stripe, from all instances together."`
	StripeURL           string   `help:"Stands in for Stripe's API in tests." placeholder:"URL" hidden:""`
	CheckoutURL         string   `help:"Your own checkout, to which Pay and startPayment lead, such as https://shop.example/pay/{orderId}; at most 300 characters with the id. It calls markOrderPaid. Not together with Stripe or the sandbox." placeholder:"URL"`
	SandboxPayments     bool     `help:"Let anyone pay with pretend money. Not for a real shop, and not together with Stripe."`
}

func (s *PaymentSettings) check() error {
	for _, pasted := range []*string{&s.PublicURL, &s.CheckoutURL, &s.StripeKey, &s.StripeWebhookSecret} {
		*pasted = strings.TrimSpace(*pasted)
	}
	s.PublicURL = strings.TrimRight(s.PublicURL, "/")
	s.ReturnURLs = strings.Fields(strings.Join(s.ReturnURLs, " "))

	if _, err := text.Optional(text.URL, "it", &s.PublicURL, text.MaxURL); err != nil {
		return fault.Setting("public-url", err)
	}
	for _, returnURL := range s.ReturnURLs {
		if err := checkout.CheckReturnURL(returnURL, s.StripeKey == ""); err != nil {
			return fault.Setting("return-urls", fmt.Errorf("%q %w", returnURL, err))
		}
	}
	if _, err := text.Optional(text.URL, "it", &s.StripeURL, text.MaxURL); err != nil {
		return fault.Setting("stripe-url", err)
	}
	if err := checkout.CheckCheckoutURL(s.CheckoutURL); s.CheckoutURL != "" && err != nil {
		return fault.Setting("checkout-url", err)
	}
	switch {
	case s.CheckoutURL != "" && (s.StripeKey != "" || s.SandboxPayments):
		return fault.Setting("checkout-url", errors.New("cannot be set together with Stripe or the sandbox, as Pay leads to one place"))
	case s.StripeKey != "" && !strings.HasPrefix(s.StripeWebhookSecret, "whsec_"):
		return fault.Setting("stripe-webhook-secret", errors.New("is needed with a Stripe key, and starts with whsec_"))
	case s.StripeKey != "" && (s.StripeRate < 1 || s.StripeRate > maxStripeRate):
		return fault.Setting("stripe-rate", fmt.Errorf("must be between 1 and %d", maxStripeRate))
	case stripe.IsLive(s.StripeKey) && isLocal(s.PublicURL):
		return fault.Setting("public-url", errors.New("must be the address at which buyers reach this server, as a live Stripe key sends them back there"))
	case s.StripeKey == "" && s.StripeWebhookSecret != "":
		return fault.Setting("stripe-key", errors.New("is needed with a Stripe webhook secret"))
	case s.StripeKey != "" && s.SandboxPayments:
		return fault.Setting("sandbox-payments", errors.New("cannot be on together with Stripe"))
	default:
		return nil
	}
}

// isLocal reports whether an address is missing, or leads each buyer to their own device.
func isLocal(address string) bool {
	parsed, _ := url.Parse(address)
	ip := net.ParseIP(parsed.Hostname())
	return address == "" || parsed.Hostname() == "localhost" || ip.IsLoopback() || ip.IsUnspecified()
}

func (a *App) openPayments(id *identity.Shop) (checkout.Config, error) {
	s := a.Settings
	payments := checkout.Config{Shop: id.Mark, RestoredAt: checkout.RestoredAt(id.Stored), ReturnURLs: s.ReturnURLs, Home: func() string { return a.PublicURL() + "/" }}
	payments.CheckoutURL = s.CheckoutURL
	if s.StripeKey != "" {
		payments.Budget = payment.NewBudget(a.DB, s.StripeRate)
		provider, err := stripe.New(stripe.Config{Key: s.StripeKey, WebhookSecret: s.StripeWebhookSecret, APIURL: s.StripeURL, Budget: payments.Budget})
		if err != nil {
			return payments, fault.Setting("stripe-key", err)
		}
		payments.Provider = provider
	}
	if s.SandboxPayments {
		payments.Provider = sandbox.New(a.DB, id.Secret, a.PublicURL)
	}
	return payments, nil
}

// checkPayments refuses a start with settings that would lose money, or sell for pretend money.
func (a *App) checkPayments(ctx context.Context) error {
	if err := a.checkMode(ctx); err != nil {
		return err
	}
	if err := a.Checkout.CheckAccount(ctx); err != nil {
		return fault.Setting("stripe-key", err)
	}
	return nil
}

func (a *App) checkMode(ctx context.Context) error {
	switch err := a.Checkout.CheckMode(ctx); {
	case !errors.Is(err, checkout.ErrHasRealMoney):
		return err
	case a.Settings.SandboxPayments:
		return fault.Setting("sandbox-payments", err)
	default:
		return fault.Setting("stripe-key", fmt.Errorf("is a test key, but %w", err))
	}
}

// holdPretendOrders waits for an upgrade to finish if it must, as no pretend order may show as PAID in a live shop.
func (a *App) holdPretendOrders(ctx context.Context) error {
	for {
		if err := a.Checkout.HoldPretendOrders(ctx); !errors.Is(err, fault.ErrUpgrading) {
			return err
		}
		if err := a.instance.Watch(ctx); err != nil {
			return err
		}
		time.Sleep(identity.WatchEvery)
	}
}

// followMode covers the time in which instances with pretend money and with real money run side by side.
func (a *App) followMode(ctx context.Context) error {
	if a.payments.Live() {
		return a.Checkout.HoldPretendOrders(ctx)
	}
	err := a.checkMode(ctx)
	if errors.Is(err, checkout.ErrHasRealMoney) {
		a.halt(err)
		return nil
	}
	return err
}

// CompareWithProvider tells of each difference between the books and what Stripe holds, and returns how many payments it compared.
func CompareWithProvider(ctx context.Context, db *store.DB, s Settings, differs func(string)) (int, error) {
	if s.StripeKey == "" {
		return 0, fault.Setting("stripe-key", errors.New("is needed to compare the books with the provider"))
	}
	provider, err := stripe.New(stripe.Config{Key: s.StripeKey, WebhookSecret: s.StripeWebhookSecret, APIURL: s.StripeURL})
	if err != nil {
		return 0, fault.Setting("stripe-key", err)
	}
	stored, err := db.Settings(ctx)
	if err != nil {
		return 0, err
	}
	// A fifth of the rate is about what the default leaves of Stripe's limit.
	comparison := checkout.Comparison{
		Config: checkout.Config{Provider: provider, Shop: identity.MarkIn(stored)}, DB: db, Every: 5 * time.Second / time.Duration(s.StripeRate), Differs: differs,
	}
	return comparison.Run(ctx)
}

// PublicURL returns the address at which buyers reach this server, without a final slash.
func (a *App) PublicURL() string {
	if a.Settings.PublicURL != "" {
		return a.Settings.PublicURL
	}
	return LocalURL(a.Settings.Listen)
}

// LocalURL returns the URL at which this machine reaches a listening address.
func LocalURL(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	return "http://" + address
}
