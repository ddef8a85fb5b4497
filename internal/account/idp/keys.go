package idp

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"

	"seckill/internal/platform/fault"
)

const (
	// fetchPause is the least time between two fetches that tokens cause.
	fetchPause = time.Second
	// maxWaiters keeps the logins that wait for a stalled provider from filling the instance's capacity.
	maxWaiters = 256
	maxKeyID   = 100
)

var (
	errUnreachable = &fault.Error{
		Code: fault.Unavailable, Message: "The identity provider's keys are out of reach. Send the same call again.", RetryAfter: fetchPause,
	}
	errTooSoon = &fault.Error{
		Code: fault.Busy, Message: "The token's key is new to this server. Send the same call again.", RetryAfter: fetchPause,
	}
)

// keySet is the provider's public keys. It stands in for go-oidc's, which
// fetches once for every bad token, and trusts a withdrawn key until one comes.
type keySet struct {
	issuer, url string
	client      *http.Client
	algorithms  []jose.SignatureAlgorithm

	last     atomic.Pointer[fetched]
	fetching sync.Mutex
	waiters  chan struct{}
}

// published is what a provider says about itself.
type published struct {
	keys []jose.JSONWebKey
	endpoints
}

// fetched is the outcome of a fetch. One that failed keeps the keys of the one before.
type fetched struct {
	published
	at  time.Time
	err error
	// sought is the id of the key that the fetch was for, if a token caused it.
	sought *string
}

func newKeySet(issuer, url string) *keySet {
	k := &keySet{issuer: issuer, url: url, client: newClient(issuer, url), waiters: make(chan struct{}, maxWaiters)}
	for _, name := range algorithms {
		k.algorithms = append(k.algorithms, jose.SignatureAlgorithm(name))
	}
	k.last.Store(&fetched{})
	return k
}

// VerifySignature fetches the keys again if none fits, as the provider may have a new one.
func (k *keySet) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	signed, err := jose.ParseSignedCompact(token, k.algorithms)
	if err != nil {
		return nil, err
	}
	id, tried := signed.Signatures[0].Header.KeyID, k.last.Load()
	if payload, ok := tried.open(signed, id); ok {
		return payload, nil
	}
	latest, err := k.seek(ctx, id)
	if err != nil {
		return nil, err
	}
	if latest != tried {
		if payload, ok := latest.open(signed, id); ok {
			return payload, nil
		}
	}
	switch {
	case latest.err != nil:
		return nil, errUnreachable
	case id == "" || slices.ContainsFunc(latest.keys, func(key jose.JSONWebKey) bool { return key.KeyID == id }):
		return nil, errSignature
	case latest.sought != nil && *latest.sought == id:
		return nil, Refuse("the provider publishes no signing key with the `kid` %.*q", maxKeyID, id)
	default:
		// The key may have appeared since the last fetch, so "no" could be untrue.
		return nil, errTooSoon
	}
}

func (f *fetched) open(signed *jose.JSONWebSignature, id string) ([]byte, bool) {
	for i := range f.keys {
		if key := &f.keys[i]; id == "" || key.KeyID == id {
			if payload, err := signed.Verify(key); err == nil {
				return payload, true
			}
		}
	}
	return nil, false
}

// seek returns a fetch that is less than fetchPause old.
func (k *keySet) seek(ctx context.Context, id string) (*fetched, error) {
	select {
	case k.waiters <- struct{}{}:
		defer func() { <-k.waiters }()
	default:
		return nil, fault.ErrBusy
	}
	k.fetching.Lock()
	defer k.fetching.Unlock()
	if time.Since(k.last.Load().at) >= fetchPause {
		// The others who wait must not fail because this caller hung up.
		k.update(context.WithoutCancel(ctx), &id)
	}
	return k.last.Load(), nil
}

func (k *keySet) refresh(ctx context.Context) error {
	k.fetching.Lock()
	defer k.fetching.Unlock()
	k.update(ctx, nil)
	return k.last.Load().err
}

func (k *keySet) update(ctx context.Context, sought *string) {
	found, err := k.fetch(ctx)
	if err != nil {
		found = k.last.Load().published
	}
	k.last.Store(&fetched{published: found, at: time.Now(), err: err, sought: sought})
}
