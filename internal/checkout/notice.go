package checkout

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
)

const (
	// freshNotice is the age up to which the word that money has come is taken without asking what has become of it.
	freshNotice = time.Minute
	// lostRefundTries ends the circle in which the notice of a failed refund brings the next, which fails too.
	lostRefundTries = 5
)

// Notice acts on a provider's signed word about a payment. What fits the payment is recorded
// as it is. Anything else only makes the payment due, and the provider is asked in its turn.
func (s *Service) Notice(ctx context.Context, notice payment.Notice) error {
	if notice.Returned {
		return s.noticeReturn(ctx, notice)
	}
	p, err := s.payments.Load(ctx, notice.ID)
	if err != nil || (p != nil && (!s.reaches(p) || rules.StageOf(p) == rules.Paid)) {
		return err
	}
	// Only a payment that can still be paid is asked about in its turn.
	if notice.Status == payment.Paid && (p == nil || rules.StageOf(p) != rules.Payable) {
		return s.takeMoney(ctx, notice, p, s.promptly)
	}
	if p == nil {
		return nil
	}
	o, err := s.orders.Load(ctx, p.OrderID)
	if o == nil {
		return err
	}
	report := reportOf(notice.Reference, notice.State)
	stale := p.CreatedAt.Before(s.RestoredAt) || (!notice.At.IsZero() && time.Since(notice.At) > freshNotice)
	if paid := report.Finding == rules.FoundPaid; notice.Reference != p.Reference || report.Finding == rules.FoundPending ||
		(paid && (stale || report.Amount != rules.Total(o))) {
		report = rules.Report{Finding: rules.FoundChanged}
	}
	report.Payment = p.ID
	return s.record(ctx, o, report)
}

// noticeReturn finds the payment of a refund or a dispute by its intent, as those made at the provider have nothing of seckill's.
func (s *Service) noticeReturn(ctx context.Context, notice payment.Notice) error {
	known, err := s.byIntent(ctx, []payment.Notice{notice})
	if p := known[notice.Intent]; p != nil || err != nil {
		return cmp.Or(err, s.recordReturn(ctx, p, notice))
	}
	if notice.Shop != "" && notice.Shop != s.Shop {
		return nil
	}
	paid, p, err := s.find(ctx, notice, s.promptly)
	if err != nil || paid.ID == uuid.Nil {
		return err
	}
	return s.takeMoney(ctx, paid, p, s.promptly)
}

// byIntent returns the payments that notices name by their intents, with their refunds and disputes.
func (s *Service) byIntent(ctx context.Context, notices []payment.Notice) (map[string]*ent.Payment, error) {
	intents := make([]string, len(notices))
	for i, notice := range notices {
		intents[i] = notice.Intent
	}
	rows, err := withReturns(s.db.Payment.Query()).Where(entpayment.IntentIn(intents...)).All(ctx)
	found := make(map[string]*ent.Payment, len(rows))
	for _, p := range rows {
		found[p.Intent] = p
	}
	return found, err
}

func (s *Service) recordReturn(ctx context.Context, p *ent.Payment, notice payment.Notice) error {
	if p == nil || !s.reaches(p) {
		return nil
	}
	report := rules.Report{Payment: p.ID, Finding: rules.FoundPaid, Intent: p.Intent, Refunds: notice.Refunds, Disputes: notice.Disputes}
	if len(report.Refunds)+len(report.Disputes) == 0 {
		report.Finding = rules.FoundChanged
	} else if !report.IsNews(p) {
		return nil
	}
	o, err := s.orders.Load(ctx, p.OrderID)
	if o == nil {
		return err
	}
	if err = s.record(ctx, o, report); errors.Is(err, fault.ErrUpgrading) {
		// The reconciler tries again much sooner than the provider would.
		return s.record(ctx, o, rules.Report{Payment: p.ID, Finding: rules.FoundChanged})
	}
	return err
}

// find asks whose money a refund or a dispute is about, where no stored payment has its intent. It
// returns that payment as the provider has it, with what the notice said, and its row if there is one.
func (s *Service) find(ctx context.Context, notice payment.Notice, call caller) (paid payment.Notice, p *ent.Payment, err error) {
	err = call(ctx, func(ctx context.Context) (err error) {
		paid, err = s.account().Find(ctx, notice.Intent)
		return err
	})
	if errors.Is(err, payment.ErrUnknown) || paid.ID == uuid.Nil {
		return payment.Notice{}, nil, ignore(err, payment.ErrUnknown)
	}
	paid.Refunds, paid.Disputes = notice.Refunds, notice.Disputes
	p, err = s.payments.Load(ctx, paid.ID)
	return paid, p, err
}

// takeMoney records money that the provider has, after reading its refunds. p is nil if the database
// lacks the payment, as after a restore. The money then pays its order all the same, or goes back.
func (s *Service) takeMoney(ctx context.Context, paid payment.Notice, p *ent.Payment, call caller) error {
	if p != nil {
		paid.Order = p.OrderID
	}
	if (p == nil && paid.Shop != s.Shop) || (p != nil && !s.reaches(p)) {
		return nil
	}
	o, err := s.orders.Load(ctx, paid.Order)
	if err != nil {
		return err
	}
	if o == nil {
		return s.refundLost(ctx, paid, call)
	}
	var report rules.Report
	err = call(ctx, func(ctx context.Context) (err error) {
		report, err = s.reportWithReturns(ctx, p, paid.Reference, paid.State)
		return err
	})
	if err != nil {
		return err
	}
	if p == nil {
		s.log.Warn("recording a payment that the database had lost", "payment", paid.ID, "order", o.ID)
	}
	report.Payment, report.Mode = paid.ID, s.mode()
	report.Refunds, report.Disputes = append(report.Refunds, paid.Refunds...), append(report.Disputes, paid.Disputes...)
	_, err = s.ledger.ChangeOrder(ctx, o, rules.Recover(s.ProviderName(), report))
	return err
}

// refundLost returns what is left of a payment that has no order. There is no row to retry from, so the provider's notices do that.
func (s *Service) refundLost(ctx context.Context, paid payment.Notice, call caller) error {
	return call(ctx, func(ctx context.Context) error {
		made, err := s.Provider.Refunds(ctx, paid.Intent)
		left, failures := paid.Amount, 0
		for _, r := range made {
			if r.Status == refund.StatusFailed {
				failures++
			} else {
				left.Minor -= r.Amount
			}
		}
		if err != nil || left.Minor <= 0 {
			return err
		}
		// As each try is for all that is left, no two can both go through.
		last := rules.ProviderRefund{Status: refund.StatusFailed}
		for try := failures; try < lostRefundTries && err == nil && last.Status == refund.StatusFailed && last.Problem == ""; try++ {
			s.log.Warn("refunding a payment whose order the database has lost", "payment", paid.ID, "reference", paid.Reference)
			last, err = s.Provider.Refund(ctx, payment.RefundRequest{
				Refund: paid.ID, Failures: try, Amount: left, Whole: true, Payment: paid.ID, Shop: s.Shop, Reference: paid.Reference, Intent: paid.Intent,
			})
		}
		if last.Status == refund.StatusFailed {
			s.log.Error("the refund of a payment without an order has failed; refund it at the provider", "reference", paid.Reference, "reason", last.Problem)
		}
		return err
	})
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
