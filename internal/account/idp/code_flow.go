package idp

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"seckill/internal/platform/fault"
)

// exchangeTimeout leaves a call the time to fetch the keys and start the session.
const exchangeTimeout = 5 * time.Second

var (
	errNoEndpoints = fault.Because(fault.Unavailable, "PROVIDER_DOWN", "The identity provider is out of reach, or names no place to sign in.")
	errNoExchange  = fault.Because(fault.Unavailable, "PROVIDER_DOWN", "The identity provider did not answer. Sign in again.")
	errCodeRefused = fault.Because(fault.InvalidCredentials, "SIGN_IN_SPENT", "The identity provider refused the code, which may be used or too old. Sign in again.")
	errBadClient   = fault.Because(fault.InvalidCredentials, "PROVIDER_REFUSED", "The identity provider does not accept this server's settings.")
	errBadIDToken  = fault.Because(fault.InvalidCredentials, "PROVIDER_REFUSED", "The identity provider's token was refused.")
)

// Client signs people in at a provider, by the authorization code flow with PKCE.
type Client struct {
	provider   *Provider
	id, secret string
	// exchanges keeps the sign-ins that wait for a stalled provider from filling the instance's capacity.
	exchanges chan struct{}
}

// Attempt is what ties the two halves of one sign-in together. Only its Verifier must stay secret.
type Attempt struct{ RedirectURL, State, Nonce, Verifier string }

// endpoints are where discovery says that people sign in.
type endpoints struct {
	AuthURL     string   `json:"authorization_endpoint"`
	TokenURL    string   `json:"token_endpoint"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
}

// NewClient returns a client of a provider that has discovery. Without a secret it is a public one.
func NewClient(provider *Provider, id, secret string) *Client {
	return &Client{provider: provider, id: id, secret: secret, exchanges: make(chan struct{}, maxWaiters)}
}

// AuthURL returns where to send the browser.
func (c *Client) AuthURL(ctx context.Context, a Attempt) (string, error) {
	config, err := c.config(ctx, a)
	if err != nil {
		return "", err
	}
	return config.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), nil
}

// Exchange trades a code for whom it stands for. Only BUSY leaves the code unspent.
// Around its fault, an error has the cause for the log, which quotes no code and no token.
func (c *Client) Exchange(ctx context.Context, a Attempt, code string) (Person, error) {
	select {
	case c.exchanges <- struct{}{}:
		defer func() { <-c.exchanges }()
	default:
		return Person{}, fault.ErrBusy
	}
	config, err := c.config(ctx, a)
	if err != nil {
		return Person{}, err
	}
	exchange, cancel := context.WithTimeout(oidc.ClientContext(ctx, c.provider.keys.client), exchangeTimeout)
	defer cancel()
	tokens, err := config.Exchange(exchange, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return Person{}, exchangeFault(err)
	}
	idToken, _ := tokens.Extra("id_token").(string)
	person, err := Verify(ctx, idToken, c.provider.issuer, c.id, c.provider.keys)
	switch {
	case fault.Is(err, fault.InvalidCredentials):
		return Person{}, fmt.Errorf("%w %s", errBadIDToken, err.Error())
	case err != nil:
		return Person{}, fmt.Errorf("%w %s", errNoExchange, err.Error())
	case subtle.ConstantTimeCompare([]byte(person.nonce), []byte(a.Nonce)) != 1:
		return Person{}, fmt.Errorf("%w Its nonce is not that of this sign-in", errBadIDToken)
	default:
		return person, nil
	}
}

// exchangeFault leaves out the provider's body and description, which may repeat the code or the secret.
func exchangeFault(err error) error {
	switch refusal, answered := errors.AsType[*oauth2.RetrieveError](err); {
	case !answered:
		return fmt.Errorf("%w %.*s", errNoExchange, maxCause, err.Error())
	case refusal.ErrorCode == "invalid_grant":
		return errCodeRefused
	case refusal.ErrorCode == "" || refusal.Response.StatusCode >= 500:
		return fmt.Errorf("%w Its status was %d", errNoExchange, refusal.Response.StatusCode)
	default:
		return fmt.Errorf("%w It said %.*q; check --oidc-client-id and --oidc-client-secret", errBadClient, maxKeyID, refusal.ErrorCode)
	}
}

func (c *Client) config(ctx context.Context, a Attempt) (*oauth2.Config, error) {
	keys := c.provider.keys
	known := keys.last.Load()
	if known.AuthURL == "" {
		var err error
		if known, err = keys.seek(ctx, ""); err != nil {
			return nil, err
		}
		if known.err != nil {
			// The worker that fetches the keys logs this once, and not for each buyer.
			return nil, errNoEndpoints
		}
	}
	secure := strings.HasPrefix(known.AuthURL, "https://")
	plain := strings.HasPrefix(known.AuthURL, "http://") && strings.HasPrefix(keys.issuer, "http://")
	if !secure && !plain || known.TokenURL == "" {
		return nil, fmt.Errorf("%w Discovery gave no usable authorization_endpoint and token_endpoint", errNoEndpoints)
	}
	// Left to find the style out, x/oauth2 would send a refused code twice.
	style := oauth2.AuthStyleInHeader
	if c.secret == "" || len(known.AuthMethods) > 0 && !slices.Contains(known.AuthMethods, "client_secret_basic") {
		style = oauth2.AuthStyleInParams
	}
	return &oauth2.Config{
		ClientID: c.id, ClientSecret: c.secret, RedirectURL: a.RedirectURL, Scopes: []string{oidc.ScopeOpenID, "profile"},
		Endpoint: oauth2.Endpoint{AuthURL: known.AuthURL, TokenURL: known.TokenURL, AuthStyle: style},
	}, nil
}
