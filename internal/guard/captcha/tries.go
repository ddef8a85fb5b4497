package captcha

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

const (
	// remembered outlasts any challenge, with a margin for clocks that differ.
	remembered = Lead + life + 10*time.Second
	// maxTries bounds the tries in that time. Past it buyers are told BUSY, as forgetting one would allow a second.
	maxTries     = 1_000_000
	triesInBatch = 500
)

type nonce [12]byte

// tries remembers which challenges were tried.
type tries struct {
	redis  *store.Redis
	claims batch.Group[struct{}, nonce, bool]

	mu sync.Mutex
	// recent has been filling since turned, and older is the one before it.
	recent, older map[nonce]struct{}
	turned        time.Time
}

func newTries(redis *store.Redis) *tries {
	t := &tries{redis: redis}
	t.claims.Size, t.claims.Run = triesInBatch, t.claim
	return t
}

// use takes a challenge's one try. Without Redis's word, the instance's own memory decides.
func (t *tries) use(ctx context.Context, n nonce) error {
	if err := t.useHere(n); err != nil {
		return err
	}
	first, err := t.claims.Do(ctx, struct{}{}, n)
	if err == nil && !first {
		return errUsed
	}
	return err
}

// restore outlives ctx, whose end may be why the call failed.
func (t *tries) restore(ctx context.Context, n nonce) {
	t.mu.Lock()
	delete(t.recent, n)
	delete(t.older, n)
	t.mu.Unlock()
	if t.redis == nil {
		return
	}
	key := t.redis.CaptchaKey(n[:])
	// If Redis fails, the buyer only has to solve another.
	_ = store.Do(ctx, t.redis, key, func(ctx context.Context, client redis.UniversalClient) error {
		return client.Del(ctx, key).Err()
	})
}

func (t *tries) useHere(n nonce) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.turned) >= remembered {
		t.recent, t.older, t.turned = map[nonce]struct{}{}, t.recent, time.Now()
	}
	_, isRecent := t.recent[n]
	_, isOlder := t.older[n]
	switch {
	case isRecent || isOlder:
		return errUsed
	case len(t.recent) >= maxTries:
		return fault.ErrBusy
	}
	t.recent[n] = struct{}{}
	return nil
}

func (t *tries) claim(ctx context.Context, _ struct{}, nonces []nonce) ([]bool, error) {
	first := make([]bool, len(nonces))
	for i, reply := range store.Each(ctx, t.redis, nonces, func(n nonce) string { return t.redis.CaptchaKey(n[:]) },
		func(ctx context.Context, pipe redis.Pipeliner, key string, _ nonce) *redis.BoolCmd {
			return pipe.SetNX(ctx, key, 1, remembered)
		}) {
		first[i] = reply == nil || reply.Val()
	}
	return first, nil
}
