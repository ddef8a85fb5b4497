package purchase

import (
	"context"
	"time"

	"seckill/internal/platform/fault"
	"seckill/internal/stock/fanout"
	"seckill/internal/stock/rules"
)

const (
	// MaxWait is the longest that a call of purchase may ask to wait.
	MaxWait = 5 * time.Second
	// maxWaitingCalls bounds those of an instance. Further ones are told QUEUED at once.
	maxWaitingCalls = 10_000
)

var errWait = fault.Invalid("waitMs", "OUT_OF_RANGE", "must be between {min} and {max}", 0, MaxWait.Milliseconds())

// Wait is how a call waits for the outcome of a queued purchase. The zero Wait does not.
type Wait struct {
	// For counts from Since.
	For   time.Duration
	Since time.Time
	// Idle is called when nothing is left to do but wait.
	Idle func()
}

func (w Wait) valid() bool { return w.For >= 0 && w.For <= MaxWait }

// EndWaits has every call that waits, now or later, answer with what it knows. It is for an instance that is stopping.
func (s *Service) EndWaits() { s.endWaits() }

// await returns the outcome of a queued purchase, or the zero Outcome if the wait ends first.
func (s *Service) await(ctx context.Context, t purchaseKey, waiter fanout.Waiter, wait Wait) rules.Outcome {
	defer s.waitingCalls.Add(-1)
	if s.waitingCalls.Add(1) > maxWaitingCalls {
		return rules.Outcome{}
	}
	decided := s.queued(t, waiter)
	wait.Idle()
	timer := time.NewTimer(wait.For - time.Since(wait.Since))
	defer timer.Stop()
	select {
	case <-decided:
		return waiter.Outcome()
	case <-timer.C:
	case <-ctx.Done():
	case <-s.waitsEnded:
	}
	return rules.Outcome{}
}

// queued returns a channel that is closed once the waiter has its outcome, even if the gate loses the purchase.
func (s *Service) queued(t purchaseKey, waiter fanout.Waiter) <-chan struct{} {
	return waiter.Queued(func(ctx context.Context) (rules.Outcome, error) { return s.outcome(ctx, t) })
}
