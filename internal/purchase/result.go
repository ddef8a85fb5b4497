package purchase

import (
	"context"
	"errors"
	"time"

	"seckill/internal/access"
	"seckill/internal/gate"
	"seckill/internal/ledger"
	"seckill/internal/live"
	"seckill/internal/recorder"
	"seckill/internal/store"
)

const (
	// gatePatience is how long Redis may be out of reach before what it queued is given up.
	gatePatience = 3 * time.Second
	// resultRecheck finds a purchase that the gate has lost, of which no notice tells.
	resultRecheck = time.Second
	resultGap     = 2 * time.Millisecond
)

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
	askedGate := time.Now()
	return live.Follow(ctx, s.board, live.Feed[Purchase]{
		Sale: t.sale,
		Gap:  resultGap,
		Read: func(ctx context.Context) (Purchase, error) {
			// A hot sale changes many times a second, and nearly every purchase is decided within one.
			if time.Since(askedGate) < resultRecheck {
				if outcome, err := s.outcomes.Do(ctx, t.sale, t.nonce); err == nil {
					return s.purchase(t, outcome), nil
				}
			}
			askedGate = time.Now()
			return s.result(ctx, t)
		},
		Differs: func(_, next Purchase) bool { return next.Final() },
		Final:   Purchase.Final,
		Recheck: func(Purchase) time.Duration { return resultRecheck },
	})
}

// result asks the ledger, then the gate. A purchase that neither knows was lost
// with Redis. It is committed as INTERRUPTED before the buyer hears so, or an
// old copy of Redis could still turn it into an order.
func (s *Service) result(ctx context.Context, t ticket) (Purchase, error) {
	outcome, ledgerErr := s.outcomes.Do(ctx, t.sale, t.nonce)
	if outcome.Final {
		return s.purchase(t, outcome), nil
	}
	interruption := recorder.Interruption(t.nonce)
	verdict, gateErr := s.admit(ctx, t.sale, interruption)
	switch {
	case verdict == gate.Queued:
		return s.purchase(t, ledger.Outcome{}), nil
	case ledgerErr != nil:
		return Purchase{}, ledgerErr
	case store.IsRedisDown(gateErr) && !s.gate.DownFor(ctx, t.sale, gatePatience):
		return s.purchase(t, ledger.Outcome{}), nil
	case gateErr != nil && !store.IsRedisDown(gateErr) && !errors.Is(gateErr, gate.ErrCorrupt):
		return Purchase{}, gateErr
	}
	// Under the lock, this finds the outcome of a purchase that was decided since the first look.
	outcome, err := s.recorder.RecordNow(ctx, t.sale, interruption)
	return s.purchase(t, outcome), err
}
