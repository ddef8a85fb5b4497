package purchase

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/maypok86/otter/v2"

	"seckill/internal/platform/access"
	"seckill/internal/platform/cache"
	"seckill/internal/platform/metrics"
	"seckill/internal/platform/store"
	"seckill/internal/stock/gate"
	"seckill/internal/stock/recorder"
	"seckill/internal/stock/rules"
)

const (
	// gatePatience is how long a purchase that may be in a queue out of reach is waited for before it is given up.
	gatePatience = 3 * time.Second
	// maxAwaited bounds the purchases for which an instance counts that time. One that is forgotten waits anew.
	maxAwaited = 200_000
)

func newAwaited() cache.Cache[uuid.UUID, time.Time] {
	return otter.Must(&otter.Options[uuid.UUID, time.Time]{
		MaximumSize: maxAwaited, Executor: func(upkeep func()) { upkeep() }, Logger: &otter.NoopLogger{},
	})
}

// stillAwaited reports whether another instance, which may reach the queue, has had too little time to record a purchase.
// The time counts from the first question, as this instance may have been without Redis for long, or have none.
func (s *Service) stillAwaited(t purchaseKey) bool {
	since, _ := s.awaited.SetIfAbsent(t.nonce, time.Now())
	return time.Since(since) < gatePatience
}

// Result returns the caller's purchase as it stands.
func (s *Service) Result(ctx context.Context, caller access.Caller, id string) (Purchase, error) {
	t, err := s.openPurchaseID(id, caller.User)
	if err != nil {
		return Purchase{}, err
	}
	return s.result(ctx, t)
}

// FollowResult sends the caller's purchase as it stands, and then its outcome.
func (s *Service) FollowResult(ctx context.Context, caller access.Caller, id string) (<-chan Purchase, error) {
	t, err := s.openPurchaseID(id, caller.User)
	if err != nil {
		return nil, err
	}
	waiter := s.fanout.Await(t.sale, t.nonce)
	first, err := s.result(ctx, t)
	if err != nil {
		waiter.Leave()
		return nil, err
	}
	results := make(chan Purchase, 2)
	results <- first
	metrics.Subscriptions.Inc()
	go func() {
		defer close(results)
		defer metrics.Subscriptions.Dec()
		defer waiter.Leave()
		if first.Final() {
			return
		}
		select {
		case <-s.queued(t, waiter):
			results <- s.purchase(t, waiter.Outcome())
		case <-ctx.Done():
		}
	}()
	return results, nil
}

func (s *Service) result(ctx context.Context, t purchaseKey) (Purchase, error) {
	outcome, err := s.outcome(ctx, t)
	return s.purchase(t, outcome), err
}

// outcome asks the ledger, then the gate. A purchase that neither knows was lost
// with Redis. It is committed as INTERRUPTED before the buyer hears so, or an
// old copy of Redis could still turn it into an order.
func (s *Service) outcome(ctx context.Context, t purchaseKey) (rules.Outcome, error) {
	outcome, ledgerErr := s.outcomes.Do(ctx, t.sale, t.nonce)
	if outcome.Final {
		return outcome, nil
	}
	interruption := recorder.Interruption(t.nonce)
	verdict, gateErr := s.admit(ctx, t.sale, interruption)
	switch {
	case verdict.InQueue():
		return rules.Outcome{}, nil
	case ledgerErr != nil:
		return rules.Outcome{}, ledgerErr
	case store.IsRedisDown(gateErr) && (s.stillAwaited(t) || !s.gate.DownFor(ctx, t.sale, gatePatience)):
		return rules.Outcome{}, nil
	case gateErr != nil && !store.IsRedisDown(gateErr) && !errors.Is(gateErr, gate.ErrCorrupt):
		return rules.Outcome{}, gateErr
	}
	// Under the lock, this finds the outcome of a purchase that was decided since the first look.
	return s.recorder.RecordNow(ctx, t.sale, interruption)
}
