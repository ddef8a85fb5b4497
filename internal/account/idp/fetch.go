package idp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
)

const (
	// fetchTimeout bounds discovery and the keys together.
	fetchTimeout = 4 * time.Second
	maxDocument  = 1 << 20
	maxKeys      = 100
)

// fetch repeats discovery each time, as the keys may move.
func (k *keySet) fetch(ctx context.Context) (published, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	url := k.url
	var signIn endpoints
	if url == "" {
		var found oidc.ProviderConfig
		provider, err := oidc.NewProvider(oidc.ClientContext(ctx, k.client), k.issuer)
		if err == nil {
			err = cmp.Or(provider.Claims(&found), provider.Claims(&signIn))
		}
		if err != nil {
			// go-oidc quotes the whole of an error page.
			return published{}, fmt.Errorf("discovery: %.*s", maxCause, err.Error())
		}
		url = found.JWKSURL
	}
	keys, err := k.download(ctx, url)
	if err != nil {
		return published{}, fmt.Errorf("key set: %w", err)
	}
	return published{keys, signIn}, nil
}

// download skips the keys that it cannot use, as RFC 7517 asks.
func (k *keySet) download(ctx context.Context, url string) ([]jose.JSONWebKey, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	response, err := k.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	var document struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.NewDecoder(response.Body).Decode(&document); err != nil {
		return nil, err
	}
	var keys []jose.JSONWebKey
	for _, raw := range document.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 || len(keys) > maxKeys {
		return nil, fmt.Errorf("it has %d public signing keys, and must have 1 to %d", len(keys), maxKeys)
	}
	return keys, nil
}

// boundedTransport caps what a provider can send, and keeps discovery and redirects from leaving HTTPS.
type boundedTransport struct {
	*http.Transport
	httpsOnly bool
}

func newClient(issuer, url string) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// A wave of sign-ins must not cost a handshake each.
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = maxWaiters, maxWaiters
	return &http.Client{Transport: boundedTransport{
		Transport: transport,
		httpsOnly: !strings.HasPrefix(cmp.Or(url, issuer), "http://"),
	}}
}

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.httpsOnly && request.URL.Scheme != "https" {
		return nil, errors.New("an HTTPS provider must serve its keys and tokens over HTTPS")
	}
	response, err := t.Transport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxDocument)
	}
	return response, err
}
