package checkout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"
	"github.com/sony/gobreaker/v2"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/internal/payment"
	"seckill/internal/platform/due"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

const (
	// maxReconciling is how many payments an instance works on at a time.
	maxReconciling = rules.MaxBatch
	// claimLife keeps other instances off a payment for longer than a call to its provider.
	claimLife = 2 * callPatience
	// After failuresToPause failed calls in a row, the loop takes the provider for silent, and tries only one
	// call each pause. Otherwise thousands of orders would each wait for their own calls to time out.
	failuresToPause = 20
	pause           = time.Second
)

func newProviderBreaker() *gobreaker.CircuitBreaker[rules.Report] {
	return gobreaker.NewCircuitBreaker[rules.Report](gobreaker.Settings{
		Timeout:     pause,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToPause },
		IsExcluded:  func(err error) bool { return busyIn(err) != nil || errors.Is(err, errNotSwitchedOn) },
		IsSuccessful: func(err error) bool {
			return err == nil || refusalIn(err) != nil || errors.Is(err, payment.ErrUnknown)
		},
	})
}

// Reconciler brings every payment that is due into line with its provider and its order, until life ends.
// It makes up for lost webhooks, closes what may no longer be paid and sends refunds.
func (s *Service) Reconciler(life context.Context) *due.Dispatcher[*ent.Payment] {
	return due.New(life, maxReconciling, s.claim, s.reconcile)
}

// claim returns up to limit payments that are due, oldest first, and moves their due time on by claimLife.
// That keeps other instances off them, and makes them fall due again by themselves if this one dies.
func (s *Service) claim(ctx context.Context, limit int) ([]*ent.Payment, error) {
	now := s.db.Now()
	if anyDue, err := s.db.Payment.Query().Where(entpayment.DueAtLTE(now)).Exist(ctx); !anyDue {
		return nil, err
	}
	var claimed []*ent.Payment
	err := s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		// A claim waits for no lock, so it needs no place in the order of locks.
		claimed, err = withReturns(tx.Payment.Query()).Where(entpayment.DueAtLTE(now), store.ForUpdate(sql.WithLockAction(sql.SkipLocked))).
			Order(entpayment.ByDueAt()).Limit(limit).All(ctx)
		if err != nil {
			return err
		}
		until, ids := now.Add(claimLife), make([]uuid.UUID, len(claimed))
		for i, p := range claimed {
			ids[i], p.DueAt = p.ID, &until
		}
		return tx.Payment.Update().Where(store.IDIn(entpayment.FieldID, ids)).SetDueAt(until).Exec(ctx)
	})
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

// reconcile asks the one question that a claimed payment needs, and reports the answer or its absence.
func (s *Service) reconcile(ctx context.Context, p *ent.Payment) error {
	o, err := s.orders.Load(ctx, p.OrderID)
	if o == nil {
		return err
	}
	ask := func(priority payment.Priority, q question) (report rules.Report, waited time.Duration, err error) {
		report, err = s.breaker.Execute(func() (report rules.Report, err error) {
			report, waited, err = s.ask(ctx, p, priority, callPatience, q)
			return report, err
		})
		return report, waited, err
	}
	var report rules.Report
	var waited time.Duration
	switch stage, closing := rules.StageOf(p), !rules.WantsMoney(o, s.db.Now()); {
	case stage == rules.Paid:
		report, _, err = ask(payment.Routine, s.sendRefund)
	case stage == rules.Payable && closing:
		report, waited, err = ask(payment.Closing, s.closePayment)
		if busy := busyIn(err); busy != nil {
			report.RetryAfter = busy.RetryAfter
		} else if !errors.Is(err, payment.ErrUnknown) && !errors.Is(err, payment.ErrKeyRejected) {
			// With a key that cannot see the payment, the order waits for the right one.
			report.Unanswered = max(waited, time.Millisecond)
		}
	case stage == rules.Payable:
		report, _, err = ask(payment.Routine, s.checkPayment)
	case closing:
		report.Finding = rules.FoundUnwanted
	}
	if busyIn(err) != nil {
		err = nil
	}
	report.Payment, report.Claim = p.ID, p.DueAt
	if err = errors.Join(err, s.record(ctx, o, report)); err != nil {
		return fmt.Errorf("payment %s: %w", p.ID, err)
	}
	return nil
}
