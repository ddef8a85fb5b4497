// Package basis notes what an answer was made from, so that it can be given again for as long as all of that is unchanged.
// Each cache that a public field reads notes its own rows.
package basis

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Basis is that of one answer in the making.
type Basis struct {
	began time.Time

	mu      sync.Mutex
	until   time.Time
	checks  []func() bool
	private bool
}

type key struct{}

// Begin returns the context in which to make an answer. Whatever it reads, it is not given again from until on.
func Begin(ctx context.Context, began, until time.Time) (context.Context, *Basis) {
	b := &Basis{began: began, until: until}
	return context.WithValue(ctx, key{}, b), b
}

// Of returns nil unless the answer that is being made under ctx may be given again.
func Of(ctx context.Context) *Basis {
	b, _ := ctx.Value(key{}).(*Basis)
	return b
}

// While notes something that was read. unchanged is called for each later use, so it must be quick and call no store.
func (b *Basis) While(unchanged func() bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.checks = append(b.checks, unchanged)
}

// Until notes instants at which the answer changes by the clock alone. Those that had passed when it was begun change nothing.
func (b *Basis) Until(instants ...time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, instant := range instants {
		if instant.After(b.began) && instant.Before(b.until) {
			b.until = instant
		}
	}
}

// KeepPrivate keeps the answer that is being made under ctx from everyone else, as it has asked who is calling.
func KeepPrivate(ctx context.Context) {
	if b := Of(ctx); b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.private = true
	}
}

// End returns what reports whether the answer still holds, or nil if it is private. It also says how many things were read.
func (b *Basis) End() (holds func() bool, reads int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.private {
		return nil, 0
	}
	began, until, checks := b.began.Round(0), b.until.Round(0), slices.Clip(b.checks)
	return func() bool {
		// By the wall clock, as the answer is. That can be set back.
		if now := time.Now(); now.Before(began) || !now.Before(until) {
			return false
		}
		return !slices.ContainsFunc(checks, func(unchanged func() bool) bool { return !unchanged() })
	}, len(checks)
}
