package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"seckill/internal/account"
	"seckill/internal/account/idp"
	"seckill/internal/feed"
	"seckill/internal/platform/fault"
)

// AccountSettings say how people come by an account.
type AccountSettings struct {
	Register        *bool  `negatable:"" help:"Let anyone register with a phone number. On by default only with --phone-code-url, which verifies the number, and in the demo."`
	PhoneCodeURL    string `help:"Your endpoint that sends codes by SMS. It must be https:// unless it is on loopback. Switches verified registration and recoverAccount on; add --no-register for recovery alone." placeholder:"URL"`
	PhoneCodeSecret string `help:"Signs the requests to that endpoint: whsec_ and 24 or more random bytes in base64." placeholder:"SECRET"`
	PhoneCodeRate   int    `default:"2000" help:"Most codes an hour, from all instances together. One address gets a tenth, and at least 3."`
	// ShowPhoneCodes is for the demo alone.
	ShowPhoneCodes bool     `kong:"-"`
	OIDCIssuer     string   `name:"oidc-issuer" help:"The iss of your identity provider's tokens exactly, with any final slash. Discovery is at this URL. Switches loginWithToken on." placeholder:"URL"`
	OIDCAudience   string   `name:"oidc-audience" help:"The aud that those tokens must have. Choose one that no other app's tokens have. By default, --oidc-client-id." placeholder:"TEXT"`
	OIDCClients    []string `name:"oidc-clients" help:"The apps (azp) whose tokens may have further audiences, separated by commas." placeholder:"ID"`
	OIDCKeysURL    string   `name:"oidc-jwks-url" help:"Where the provider's keys are, if it has no discovery. The issuer may then be any text." placeholder:"URL"`

	OIDCClientID     string `name:"oidc-client-id" help:"Has the storefront and the console sign in at the provider as this client, with the scopes openid and profile. Its redirect URI is --public-url and /sign-in/callback." placeholder:"ID"`
	OIDCClientSecret string `name:"oidc-client-secret" help:"That client's secret, unless it is a public client." placeholder:"SECRET"`
}

func (s AccountSettings) openSignIn(log *slog.Logger) (account.SignInMethods, error) {
	issuer, audience, keysURL := strings.TrimSpace(s.OIDCIssuer), strings.TrimSpace(s.OIDCAudience), strings.TrimSpace(s.OIDCKeysURL)
	clientID, clientSecret := strings.TrimSpace(s.OIDCClientID), strings.TrimSpace(s.OIDCClientSecret)
	audience = cmp.Or(audience, clientID)
	codes, err := s.openPhoneCodes(log)
	signIn := account.SignInMethods{Register: *cmp.Or(s.Register, new(codes != nil)), Codes: codes}
	switch {
	case err != nil:
		return signIn, err
	case clientID == "" && clientSecret != "":
		return signIn, fault.Setting("oidc-client-id", errors.New("is needed with --oidc-client-secret"))
	case clientID != "" && keysURL != "":
		return signIn, fault.Setting("oidc-client-id", errors.New("needs a provider with discovery, so leave --oidc-jwks-url out"))
	case clientID != "" && issuer == "":
		return signIn, fault.Setting("oidc-issuer", errors.New("is needed with --oidc-client-id"))
	case issuer == "" && audience == "" && keysURL == "":
		return signIn, nil
	case issuer == "":
		return signIn, fault.Setting("oidc-issuer", errors.New("is needed with --oidc-audience and --oidc-jwks-url"))
	case audience == "":
		return signIn, fault.Setting("oidc-audience", errors.New("is needed with --oidc-issuer, or tokens meant for any other app would log in"))
	case keysURL == "" && !isWebAddress(issuer):
		return signIn, fault.Setting("oidc-issuer", errors.New("must be an https:// or http:// URL, unless --oidc-jwks-url is set"))
	case keysURL == "" && strings.Contains(issuer, "/.well-known/"):
		return signIn, fault.Setting("oidc-issuer", errors.New("must be the iss of the tokens, without /.well-known/…"))
	case keysURL != "" && !isWebAddress(keysURL):
		return signIn, fault.Setting("oidc-jwks-url", errors.New("must be an https:// or http:// URL"))
	}
	signIn.Provider = idp.New(issuer, audience, keysURL, strings.Fields(strings.Join(s.OIDCClients, " ")))
	if clientID != "" {
		signIn.Client = idp.NewClient(signIn.Provider, clientID, clientSecret)
	}
	return signIn, nil
}

// sendCodeTimeout leaves a call the time to answer.
const sendCodeTimeout = 7 * time.Second

func (s AccountSettings) openPhoneCodes(log *slog.Logger) (*account.PhoneCodes, error) {
	address, secret := strings.TrimSpace(s.PhoneCodeURL), strings.TrimSpace(s.PhoneCodeSecret)
	endpoint, err := feed.NewEndpoint(address, secret)
	switch {
	case address == "" && secret == "" && !s.ShowPhoneCodes:
		return nil, nil
	case s.PhoneCodeRate < 1:
		return nil, fault.Setting("phone-code-rate", errors.New("must be at least 1"))
	case address == "" && secret == "":
		return &account.PhoneCodes{PerHour: s.PhoneCodeRate}, nil
	case address == "":
		return nil, fault.Setting("phone-code-url", errors.New("is needed with --phone-code-secret"))
	case err != nil:
		return nil, fault.Setting("phone-code-url", err)
	case !feed.IsSecret(secret):
		return nil, fault.Setting("phone-code-secret", errors.New("must be whsec_ and 24 or more random bytes in base64, as from `openssl rand -base64 32`"))
	}
	return &account.PhoneCodes{PerHour: s.PhoneCodeRate, Send: func(ctx context.Context, code account.PhoneCode) error {
		ctx, cancel := context.WithTimeout(ctx, sendCodeTimeout)
		defer cancel()
		err := endpoint.SendPhoneCode(ctx, code.Phone, code.Digits, code.ExpiresAt)
		if errors.Is(err, feed.ErrUnconfirmed) {
			log.Warn("a phone code may not have been sent", "error", err)
			return nil
		}
		if err != nil {
			log.Warn("a phone code could not be sent", "error", err)
		}
		return err
	}}, nil
}

func isWebAddress(value string) bool {
	address, err := url.Parse(value)
	return err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http")
}

func (a *App) refreshProviderKeys(ctx context.Context) error {
	if a.signIn.Provider == nil {
		return nil
	}
	return a.signIn.Provider.RefreshKeys(ctx)
}
