package main

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"seckill/test/check"
	"seckill/test/testenv"
)

// faultKind is a kind of fault. inject returns when the fault is over.
type faultKind struct {
	name    string
	part    check.Part
	longest time.Duration
	inject  func(*faultInjector, context.Context, time.Duration) error
}

// target is an instance or a store, and the faults that strike it one after another.
type target struct {
	instance int
	// The pauses leave calm stretches, in which no outage excuses a wrong answer.
	shortestPause, longestPause time.Duration
	faults                      []faultKind
}

func targets() []target {
	const second = time.Second
	all := []target{
		{check.Everyone, 4 * second, 18 * second, []faultKind{
			{"kill Postgres", check.Database, 2 * second, (*faultInjector).killPostgres},
			{"freeze Postgres", check.Database, 4 * second, (*faultInjector).freezePostgres},
		}},
		{check.Everyone, second, 5 * second, []faultKind{
			{"empty Redis", check.Redis, 5 * second, (*faultInjector).emptyRedis},
			{"freeze Redis", check.Redis, 5 * second, (*faultInjector).freezeRedis},
			{"roll Redis back", check.Redis, 3 * second, (*faultInjector).rollRedisBack},
			{"revive a lost queue", check.Redis, 3 * second, (*faultInjector).reviveQueue},
			{"revive an erased person", check.Redis, 3 * second, (*faultInjector).revivePerson},
		}},
		{check.Everyone, 2 * second, 15 * second, []faultKind{{"take the provider down", check.Provider, 3 * second, (*faultInjector).downProvider}}},
	}
	for i := range instanceCount {
		all = append(all, target{i, second, 10 * second, []faultKind{
			{"kill", check.Instance, 2 * second, (*faultInjector).killInstance},
			{check.Freeze, check.Instance, 4 * second, (*faultInjector).freezeInstance},
			{"cut from Postgres", check.Database, 3 * second, (*faultInjector).cutFromDatabase},
			{"cut from Redis", check.Redis, 5 * second, (*faultInjector).cutFromRedis},
			{"drop replies to COMMIT", check.Database, 2 * second, (*faultInjector).dropCommitReplies},
			{"drop replies to scripts", check.Redis, 2 * second, (*faultInjector).dropScriptReplies},
		}})
	}
	return all
}

// step is a fault that is planned.
type step struct {
	at     moment
	length time.Duration
	faultKind
}

// plan depends on nothing but the generator.
func (l target) plan(random *rand.Rand, length time.Duration) []step {
	var steps []step
	for at := moment(0); ; {
		at += between(random, l.shortestPause, l.longestPause)
		if at >= length {
			return steps
		}
		m := l.faults[random.IntN(len(l.faults))]
		next := step{at, between(random, m.longest/10, m.longest), m}
		steps, at = append(steps, next), at+next.length
	}
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

// faultInjector carries out the steps of one target.
type faultInjector struct {
	*drill
	target int
	random *rand.Rand
	// oldest is the first snapshot of Redis that the target took.
	oldest testenv.Snapshot
}

func (s *faultInjector) follow(ctx context.Context, steps []step) error {
	for _, next := range steps {
		if !pause(ctx, next.at-s.elapsed()) {
			return nil
		}
		if err := s.during(next.name, next.part, func() error { return next.inject(s, ctx, next.length) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *faultInjector) during(name string, part check.Part, inject func() error) error {
	from := s.notes.now()
	err := inject()
	s.notes.write(func(h *check.History) {
		h.Outages = append(h.Outages, check.Outage{Name: name, Part: part, Instance: s.target, From: from, To: s.notes.now()})
	})
	return err
}

func hold(ctx context.Context, length time.Duration, begin, end func()) error {
	begin()
	pause(ctx, length)
	end()
	return nil
}

func (s *faultInjector) victim() *instance { return s.servers.instances[s.target] }

func (s *faultInjector) killPostgres(ctx context.Context, length time.Duration) error {
	s.servers.Postgres.Kill()
	pause(ctx, length)
	return s.servers.Postgres.Start()
}

func (s *faultInjector) freezePostgres(ctx context.Context, length time.Duration) error {
	return hold(ctx, length, s.servers.Postgres.Freeze, s.servers.Postgres.Thaw)
}

func (s *faultInjector) emptyRedis(ctx context.Context, length time.Duration) error {
	s.servers.Redis.Kill()
	pause(ctx, length)
	return s.servers.Redis.Start()
}

func (s *faultInjector) freezeRedis(ctx context.Context, length time.Duration) error {
	return hold(ctx, length, s.servers.Redis.Freeze, s.servers.Redis.Thaw)
}

// rollRedisBack goes back by length and then, as far as it can.
func (s *faultInjector) rollRedisBack(ctx context.Context, length time.Duration) error {
	snapshot, err := s.snapshot()
	if err != nil {
		return err
	}
	for _, old := range []testenv.Snapshot{snapshot, s.oldest} {
		pause(ctx, length/2)
		s.servers.Redis.Kill()
		if err := s.servers.Redis.StartFrom(old); err != nil {
			return err
		}
	}
	return nil
}

// reviveQueue loses purchases that are queued, lets their buyers hear of it, and brings the queue back.
func (s *faultInjector) reviveQueue(ctx context.Context, length time.Duration) error {
	var snapshot testenv.Snapshot
	err := s.during("let the queue fill", check.Database, func() (err error) {
		for _, in := range s.servers.instances {
			in.toDatabase.Cut()
			defer in.toDatabase.Mend()
		}
		pause(ctx, 2*rushEvery)
		if snapshot, err = s.snapshot(); err != nil {
			return err
		}
		return s.emptyRedis(ctx, 0)
	})
	if err != nil {
		return err
	}
	pause(ctx, length)
	s.servers.Redis.Kill()
	return s.servers.Redis.StartFrom(snapshot)
}

// revivePerson puts Redis back to when an account that has just been erased held units.
func (s *faultInjector) revivePerson(ctx context.Context, _ time.Duration) (err error) {
	s.buyAndBeErased(ctx, fork(s.random), func(erase func()) {
		var snapshot testenv.Snapshot
		if snapshot, err = s.snapshot(); err == nil {
			erase()
			s.servers.Redis.Kill()
			err = s.servers.Redis.StartFrom(snapshot)
		}
	})
	return err
}

func (s *faultInjector) snapshot() (testenv.Snapshot, error) {
	snapshot, err := s.servers.Redis.Snapshot()
	if s.oldest == nil {
		s.oldest = snapshot
	}
	return snapshot, err
}

func (s *faultInjector) downProvider(ctx context.Context, length time.Duration) error {
	return hold(ctx, length, s.servers.provider.Down, s.servers.provider.Up)
}

func (s *faultInjector) killInstance(ctx context.Context, length time.Duration) error {
	s.victim().kill()
	pause(ctx, length)
	for giveUp := time.Now().Add(patience); ; {
		err := s.servers.start(ctx, s.victim())
		if err == nil {
			return nil
		}
		if time.Now().After(giveUp) || !pause(ctx, retryAfter) {
			return errors.Join(errors.New("an instance did not come back"), err)
		}
	}
}

func (s *faultInjector) freezeInstance(ctx context.Context, length time.Duration) error {
	return hold(ctx, length, s.victim().process.Freeze, s.victim().process.Thaw)
}

func (s *faultInjector) cutFromDatabase(ctx context.Context, length time.Duration) error {
	return hold(ctx, length, s.victim().toDatabase.Cut, s.victim().toDatabase.Mend)
}

func (s *faultInjector) cutFromRedis(ctx context.Context, length time.Duration) error {
	return hold(ctx, length, s.victim().toRedis.Cut, s.victim().toRedis.Mend)
}

func (s *faultInjector) dropCommitReplies(ctx context.Context, length time.Duration) error {
	return dropReplies(ctx, length, s.victim().toDatabase, "COMMIT")
}

func (s *faultInjector) dropScriptReplies(ctx context.Context, length time.Duration) error {
	return dropReplies(ctx, length, s.victim().toRedis, "evalsha")
}

func dropReplies(ctx context.Context, length time.Duration, link *testenv.Proxy, word string) error {
	ctx, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	for ctx.Err() == nil {
		select {
		case <-link.DropReply(func(request []byte) bool { return ctx.Err() == nil && bytes.Contains(request, []byte(word)) }):
		case <-ctx.Done():
		}
	}
	return nil
}

// pause reports whether it lasted its length.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
