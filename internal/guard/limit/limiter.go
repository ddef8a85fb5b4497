package limit

import (
	"context"
	_ "embed"
	"time"

	"github.com/redis/go-redis/v9"

	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

const debitsInBatch = 500

//go:embed debit.lua
var debitSource string

// rule lets burst calls through at once, and one more with each every that passes.
type rule struct {
	name  string
	every time.Duration
	burst int
	// onTrust is how many of a caller's calls an instance lets through between two reports to Redis.
	onTrust int
	// callers is how many to remember, if more than fewCallers.
	callers int
	message string
}

// limiter applies a rule to each of many callers. A nil limiter allows everything.
//
// A caller's whole state is a backlog: each call adds every to it, and it drains
// as time passes. A call is refused if it would take the backlog past burst calls.
type limiter struct {
	rule
	redis   *store.Redis
	started time.Time
	buckets *table
	debits  batch.Group[struct{}, debit, standing]
}

func newLimiter(redis *store.Redis, r rule) *limiter {
	l := &limiter{rule: r, redis: redis, started: time.Now(), buckets: newTable(max(r.callers, fewCallers))}
	l.debits.Size, l.debits.Run = debitsInBatch, l.runDebits
	return l
}

// debit tells Redis of calls that were let through, and asks about another.
type debit struct {
	key key
	// owed is the time that those calls add to the backlog, and age how long ago the first was made.
	owed, age time.Duration
	// cost is added too, if the backlog before it is no longer than room.
	cost, room time.Duration
}

// standing is Redis's answer to a debit.
type standing struct {
	allowed bool
	backlog time.Duration
}

func (l *limiter) take(ctx context.Context, k key, calls int) error {
	if l == nil {
		return nil
	}
	now := time.Since(l.started)
	// A call larger than the burst needs an empty backlog, or no wait would ever let it through.
	cost, room := time.Duration(calls)*l.every, time.Duration(max(l.burst-calls, 0))*l.every

	b, lock := l.buckets.lock(k)
	if backlog := b.drainedAt - now; backlog > room {
		lock.Unlock()
		return l.refusal(backlog - room)
	}
	b.drainedAt = max(b.drainedAt, now) + cost
	if l.redis == nil {
		lock.Unlock()
		return nil
	}
	if b.owed == 0 {
		b.owedSince = now
	}
	// Nothing goes on trust while Redis is being asked, or calls sent at once would all pass before it answers.
	if b.asking == 0 && int(b.owed)+calls <= l.onTrust {
		b.owed += int32(calls)
		lock.Unlock()
		return nil
	}
	d := debit{key: k, owed: time.Duration(b.owed) * l.every, age: now - b.owedSince, cost: cost, room: room}
	b.owed = 0
	b.asking++
	lock.Unlock()
	return l.ask(ctx, d)
}

// ask has Redis judge a call that this instance would allow, and adopts the shared backlog.
func (l *limiter) ask(ctx context.Context, d debit) error {
	shared, err := l.debits.Do(ctx, struct{}{}, d)

	b, lock := l.buckets.lock(d.key)
	defer lock.Unlock()
	b.asking = max(b.asking-1, 0) // The bucket may have been evicted meanwhile.
	if err != nil {
		return nil
	}
	if !shared.allowed {
		b.drainedAt -= d.cost
	}
	b.drainedAt = max(b.drainedAt, time.Since(l.started)+shared.backlog)
	if !shared.allowed {
		return l.refusal(shared.backlog - d.room)
	}
	return nil
}

// reserve takes one call, which undo gives back.
func (l *limiter) reserve(ctx context.Context, k key) (undo func(), err error) {
	if err := l.take(ctx, k, 1); err != nil {
		return nil, err
	}
	return func() {
		if l == nil {
			return
		}
		b, lock := l.buckets.lock(k)
		b.drainedAt -= l.every
		if b.owed > 0 {
			// Redis has not heard of the call, and keeps no credit to set against it later.
			b.owed--
			lock.Unlock()
			return
		}
		lock.Unlock()
		// If this is lost, the call comes back with time.
		_, _ = l.debits.Do(ctx, struct{}{}, debit{key: k, owed: -l.every})
	}, nil
}

func (l *limiter) refusal(wait time.Duration) error {
	return &fault.Error{Code: fault.RateLimited, Message: l.message + " Wait, and send the same call again.", RetryAfter: wait}
}

// runDebits sends a script for each key, as the keys lie in different slots of a Cluster.
// It sends the source, because a pipeline cannot recover from NOSCRIPT.
func (l *limiter) runDebits(ctx context.Context, _ struct{}, debits []debit) ([]standing, error) {
	standings := make([]standing, len(debits))
	for i, reply := range store.Each(ctx, l.redis, debits, func(d debit) string { return l.redis.LimitKey(l.name, d.key) },
		func(ctx context.Context, pipe redis.Pipeliner, key string, d debit) *redis.Cmd {
			return pipe.Eval(ctx, debitSource, []string{key},
				d.owed.Microseconds(), d.age.Microseconds(), d.cost.Microseconds(), d.room.Microseconds())
		}) {
		// Without Redis's word, the instance's own stands.
		standings[i].allowed = true
		if reply == nil {
			continue
		}
		if numbers, err := reply.Int64Slice(); err == nil {
			standings[i] = standing{allowed: numbers[0] == 1, backlog: time.Duration(numbers[1]) * time.Microsecond}
		}
	}
	return standings, nil
}
