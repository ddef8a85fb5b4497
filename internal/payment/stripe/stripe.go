// Package stripe takes payments through Stripe Checkout. A payment's reference
// is the id of its Checkout session. The package keeps no state: Stripe has
// the last word, and is asked for it every time.
package stripe

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	api "github.com/stripe/stripe-go/v85"

	"seckill/internal/payment"
)

const (
	networkRetries = 1
	idleConns      = 32

	// The metadata that goes to Stripe, and comes back in events.
	idKey     = "seckill_payment"
	shopKey   = "seckill_shop"
	orderKey  = "seckill_order"
	refundKey = "seckill_refund"
	numberKey = "order_number"
)

// Config names a Stripe account.
type Config struct {
	Key           string
	WebhookSecret string
	// APIURL replaces Stripe's own address, unless it is empty.
	APIURL string
	// Budget paces the requests, unless it is nil.
	Budget *payment.Budget
}

// Provider is a payment.Provider and a payment.Account. Each call lasts as long as its context allows.
type Provider struct {
	client        *api.Client
	webhookSecret string
	live          bool
}

// New checks the form of the configuration. It does not call Stripe.
func New(config Config) (*Provider, error) {
	key, secret := strings.TrimSpace(config.Key), strings.TrimSpace(config.WebhookSecret)
	if !strings.HasPrefix(key, "sk_") && !strings.HasPrefix(key, "rk_") {
		return nil, errors.New("the Stripe key must be a secret key (sk_…) or a restricted key (rk_…)")
	}
	if !strings.HasPrefix(secret, "whsec_") {
		return nil, errors.New("the Stripe webhook secret must be an endpoint's signing secret (whsec_…)")
	}

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = idleConns
	backend := &api.BackendConfig{
		HTTPClient:        &http.Client{Transport: config.Budget.Pace(transport)},
		MaxNetworkRetries: api.Int64(networkRetries),
		EnableTelemetry:   new(false),
		// The library's log quotes Stripe's replies, which can hold a buyer's details.
		LeveledLogger: &api.LeveledLogger{Level: api.LevelNull},
	}
	if config.APIURL != "" {
		address, err := url.Parse(config.APIURL)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return nil, errors.New("the Stripe API URL must start with http:// or https://")
		}
		backend.URL = &config.APIURL
	}
	client := api.NewClient(key, api.WithBackends(api.NewBackendsWithConfig(backend)))
	return &Provider{client: client, webhookSecret: secret, live: IsLive(key)}, nil
}

// IsLive reports whether a key moves real money.
func IsLive(key string) bool { return strings.Contains(key, "k_live_") }

// Live follows the key.
func (p *Provider) Live() bool { return p.live }

// Name is STRIPE.
func (*Provider) Name() string { return "STRIPE" }
