package order

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"seckill/ent"
	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/internal/payment"
	"seckill/internal/store"
)

const (
	// providerPatience bounds one call to a provider.
	providerPatience = 5 * time.Second
	// reconcilers is how many payments an instance works on at a time, and so its calls to a provider.
	reconcilers = 8
	// claimLife keeps other instances off a payment. If this one dies, it falls due again by itself.
	claimLife = 2 * providerPatience

	// The wait before a payment is looked at again grows with its age, within these bounds.
	firstCheck = 10 * time.Second
	firstRetry = 2 * time.Second
	lastRetry  = time.Hour
)

// errProvider marks a failure of the provider, as opposed to one of the database.
var errProvider = errors.New("payment provider")

// Reconcile brings every payment that is due into line with its provider and
// its order. It makes up for lost webhooks, closes what may no longer be paid
// and sends refunds. Its only memory is each payment's due time.
func (s *Service) Reconcile(ctx context.Context) error {
	var workers errgroup.Group
	workers.SetLimit(reconcilers)
	var failure error
	var once sync.Once
	for ctx.Err() == nil {
		claimed, err := s.claimDue(ctx)
		if err != nil || len(claimed) == 0 {
			_ = workers.Wait()
			return errors.Join(err, failure)
		}
		for _, p := range claimed {
			workers.Go(func() error {
				if err := s.reconcile(ctx, p); err != nil {
					once.Do(func() { failure = fmt.Errorf("payment %s: %w", p.ID, err) })
				}
				return nil
			})
		}
	}
	return workers.Wait()
}

func (s *Service) claimDue(ctx context.Context) ([]*ent.Payment, error) {
	now := store.Now()
	due, err := s.db.Payment.Query().Where(entpayment.DueAtLTE(now)).Order(entpayment.ByDueAt()).Limit(reconcilers).All(ctx)
	if err != nil {
		return nil, err
	}
	var claimed []*ent.Payment
	for _, p := range due {
		until := now.Add(claimLife)
		mine, err := s.postpone(ctx, p, until)
		if err != nil {
			return nil, err
		}
		if p.DueAt = &until; mine {
			claimed = append(claimed, p)
		}
	}
	return claimed, nil
}

// postpone moves a payment's due time, unless someone else has moved it since p was read.
func (s *Service) postpone(ctx context.Context, p *ent.Payment, until time.Time) (bool, error) {
	return s.update(ctx, p, func(u *ent.PaymentUpdate) { u.Where(entpayment.DueAt(*p.DueAt)).SetDueAt(until) })
}

func (s *Service) reconcile(ctx context.Context, p *ent.Payment) error {
	o, err := s.db.Order.Get(ctx, p.OrderID)
	if err != nil {
		return err
	}
	now := store.Now()
	next := now.Add(min(max(now.Sub(p.CreatedAt)/100, firstRetry), lastRetry)).Truncate(time.Millisecond)
	switch unpaid := o.Status == entorder.StatusUnpaid; {
	case p.Refund == entpayment.RefundDue:
		err = s.refund(ctx, p)
	case unpaid && now.Before(o.PayBy):
		err, next = s.settle(ctx, p, o, false, providerPatience), nextCheck(now, p.CreatedAt, o)
	case unpaid:
		// The expiry is waiting for this answer, however old the payment is.
		err, next = s.settle(ctx, p, o, true, providerPatience), now.Add(firstRetry)
	default:
		err = s.settle(ctx, p, o, true, providerPatience)
	}
	// This does nothing to a payment that has just been finished or given a new task.
	_, postponeErr := s.postpone(ctx, p, next)
	return errors.Join(err, postponeErr)
}

// nextCheck says when to ask whether an open payment was paid without a webhook.
func nextCheck(now, opened time.Time, o *ent.Order) time.Time {
	next := now.Add(min(max(now.Sub(opened)/2, firstCheck), lastRetry)).Truncate(time.Millisecond)
	if o.PayBy.Before(next) {
		return o.PayBy
	}
	return next
}

// Notice acts on a provider's word that a payment may have changed. It believes
// nothing but the provider's answer now, so notices may repeat, reorder or lie.
func (s *Service) Notice(ctx context.Context, id uuid.UUID) error {
	p, err := s.db.Payment.Query().Where(entpayment.ID(id)).WithOrder().Only(ctx)
	switch {
	case ent.IsNotFound(err):
		return nil
	case err != nil:
		return err
	case p.Refund != entpayment.RefundNone:
		// A refund that was done can still fail.
		_, err = s.update(ctx, p, func(u *ent.PaymentUpdate) { u.SetRefund(entpayment.RefundDue).SetDueAt(store.Now()) })
		return err
	case p.Status == entpayment.StatusPaid:
		return nil
	default:
		return s.settle(ctx, p, p.Edges.Order, false, providerPatience)
	}
}

// settle asks the provider about a payment, closing it first if told to, and records the answer.
func (s *Service) settle(ctx context.Context, p *ent.Payment, o *ent.Order, closing bool, patience time.Duration) error {
	if p.Reference == "" {
		if !closing {
			return nil
		}
		return s.abandon(ctx, p)
	}
	state, err := ask(ctx, s.till, p, patience, func(ctx context.Context, provider payment.Provider) (payment.State, error) {
		if closing {
			return provider.Close(ctx, p.Reference)
		}
		return provider.Check(ctx, p.Reference)
	})
	switch {
	case err != nil:
	case state.Status == payment.Paid:
		_, err = s.ledger.Receive(ctx, o, p.ID, state.Amount)
	case state.Status == payment.Closed:
		err = s.markClosed(ctx, p)
	}
	return err
}

func (s *Service) refund(ctx context.Context, p *ent.Payment) error {
	state, err := ask(ctx, s.till, p, providerPatience, func(ctx context.Context, provider payment.Provider) (payment.Refund, error) {
		return provider.Refund(ctx, p.Reference)
	})
	if err == nil && state == payment.RefundDone {
		_, err = s.update(ctx, p, func(u *ent.PaymentUpdate) {
			u.Where(entpayment.DueAt(*p.DueAt)).SetRefund(entpayment.RefundDone).ClearDueAt()
		})
	}
	return err
}

// abandon closes a payment whose URL nobody was given, and so nobody can pay.
// If another call has given one out since p was read, the payment stays watched.
func (s *Service) abandon(ctx context.Context, p *ent.Payment) error {
	_, err := s.update(ctx, p, func(u *ent.PaymentUpdate) {
		u.Where(entpayment.ReferenceIsNil()).SetStatus(entpayment.StatusClosed).ClearDueAt()
	})
	return err
}

func (s *Service) markClosed(ctx context.Context, p *ent.Payment) error {
	_, err := s.update(ctx, p, func(u *ent.PaymentUpdate) {
		u.Where(entpayment.StatusEQ(entpayment.StatusOpen)).SetStatus(entpayment.StatusClosed).ClearDueAt()
	})
	return err
}

// update changes a payment, and reports whether the conditions that change added held.
func (s *Service) update(ctx context.Context, p *ent.Payment, change func(*ent.PaymentUpdate)) (bool, error) {
	var updated int
	err := s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		u := tx.Payment.Update().Where(entpayment.ID(p.ID))
		change(u)
		updated, err = u.Save(ctx)
		return err
	})
	return updated == 1, err
}

// ask calls the provider of a payment. Its errors wrap errProvider.
func ask[Answer any](ctx context.Context, till Till, p *ent.Payment, patience time.Duration,
	call func(context.Context, payment.Provider) (Answer, error),
) (answer Answer, err error) {
	err = fmt.Errorf("%s is not switched on", p.Provider)
	for _, provider := range till.Providers {
		if provider.Name() == p.Provider {
			ctx, cancel := context.WithTimeout(ctx, patience)
			answer, err = call(ctx, provider)
			cancel()
		}
	}
	if err != nil {
		err = fmt.Errorf("%w: %w", errProvider, err)
	}
	return answer, err
}
