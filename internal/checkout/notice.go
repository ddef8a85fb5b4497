package checkout

import (
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/payment"
	"seckill/internal/stock/rules"
)

// lostRefundTries ends the circle in which the notice of a failed refund brings the next, which fails too.
const lostRefundTries = 5

// Notice acts on a provider's signed word about a payment. A result that fits the payment is
// recorded as it is. Anything else only makes the payment due, and the provider is asked in its turn.
func (s *Service) Notice(ctx context.Context, notice payment.Notice) error {
	p, err := s.payments.Load(ctx, notice.ID)
	switch {
	case err != nil:
		return err
	case p == nil:
		return s.noticeLost(ctx, notice)
	case p.Provider != s.ProviderName(), rules.StageOf(p) == rules.Refunded && !notice.RefundFailed:
		return nil
	}
	o, err := s.orders.Load(ctx, p.OrderID)
	if o == nil {
		return err
	}
	report := reportOf(notice.Reference, notice.State)
	fits := notice.Reference == p.Reference && (report.Finding != rules.FoundPaid || report.Amount == rules.Total(o))
	// A payment without a reference cannot be asked about. It is paid only if the database has lost its opening.
	lostOpening := p.Reference == "" && report.Finding == rules.FoundPaid
	if (!fits && !lostOpening) || report.Finding == rules.FoundPending {
		report = rules.Report{Finding: rules.FoundChanged}
	}
	if notice.RefundFailed {
		report = rules.Report{Finding: rules.FoundRefundDoubted}
	}
	report.Payment = p.ID
	return s.record(ctx, o, report)
}

// noticeLost deals with a payment of this shop's that the database lacks, as after a restore. The money pays its
// order or goes back. Without an order there is no row to retry from, so the provider's repeats of the notice do that.
func (s *Service) noticeLost(ctx context.Context, notice payment.Notice) error {
	aboutRefund := notice.Order == uuid.Nil
	if notice.Shop != s.Shop || notice.Reference == "" || (!aboutRefund && notice.State.Status != payment.Paid) {
		return nil
	}
	o, err := s.orders.Load(ctx, notice.Order)
	if err != nil {
		return err
	}
	if o != nil {
		s.log.Warn("recording a payment that the database had lost", "payment", notice.ID, "order", o.ID)
		paid := reportOf(notice.Reference, notice.State)
		paid.Payment = notice.ID
		_, err := s.ledger.ChangeOrder(ctx, o, rules.Recover(s.ProviderName(), paid))
		return err
	}
	s.log.Warn("refunding a payment whose order the database has lost", "payment", notice.ID, "reference", notice.Reference)
	lost := &ent.Payment{ID: notice.ID, Provider: s.ProviderName(), Reference: notice.Reference, FailedRefunds: lostRefundTries - 1}
	report, _, err := s.ask(ctx, lost, payment.Closing, callPatience, refundPayment)
	if report.Finding == rules.FoundRefundFailed {
		s.log.Error("the refund of a payment without an order has failed; refund it at the provider", "reference", notice.Reference, "reason", report.Problem)
	}
	return err
}

// RecoverPayments asks the provider for all that was paid since a time, and acts on it as on
// notices. That finds the money whose notices went to a state of the database that is lost.
func (s *Service) RecoverPayments(ctx context.Context, since time.Time) error {
	return s.Provider.PaidSince(ctx, since, s.Notice)
}
