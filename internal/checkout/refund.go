package checkout

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/stock/rules"
)

// AcceptsRefund refuses a part that the provider which has an order's money is known not to return.
func (s *Service) AcceptsRefund(payments []*ent.Payment, amount money.Money) error {
	if slices.ContainsFunc(payments, func(p *ent.Payment) bool { return p.Accepted && s.reaches(p) }) {
		if refusal := fault.As(s.Provider.AcceptsRefund(amount)); refusal != nil {
			return refusal.At("amount")
		}
	}
	return nil
}

// withReturns has a query load what the rules judge a provider's word by.
func withReturns(query *ent.PaymentQuery) *ent.PaymentQuery {
	return query.WithRefunds(func(q *ent.RefundQuery) { q.Order(refund.ByCreatedAt(), refund.ByID()) }).WithDisputes()
}

// sendRefund reads what has become of a payment's money and, unless that is news, sends the next refund
// that is due. It reads first because an idempotency key is forgotten after a day, and knows nothing of the dashboard.
func (s *Service) sendRefund(ctx context.Context, _ payment.Provider, p *ent.Payment) (rules.Report, error) {
	next := rules.NextRefund(p, s.db.Now())
	owes := slices.ContainsFunc(p.Edges.Refunds, func(r *ent.Refund) bool { return r.Status == refund.StatusDue })
	report, err := s.readReturns(ctx, p, rules.IsDisputed(p) || !owes)
	if err == nil && next != nil && !report.IsNews(p) {
		report.Refunds, err = s.try(ctx, p, next)
	}
	if errors.Is(err, payment.ErrUnknown) {
		report = rules.Report{Finding: rules.FoundPaid, Intent: p.Intent}
		if next != nil {
			report.Refunds = []rules.ProviderRefund{{Refund: next.ID, Failures: next.Failures, Amount: next.Amount, Status: refund.StatusFailed, Problem: err.Error()}}
		}
		return report, nil
	}
	if err == nil && len(report.Refunds) == 1 && report.Refunds[0].Reference == "" {
		// A refund or a dispute that has only just been made may be why it was refused.
		refused := report.Refunds[0]
		report, err = s.readReturns(ctx, p, true)
		report.Refunds = append(report.Refunds, refused)
	}
	return report, err
}

func (s *Service) try(ctx context.Context, p *ent.Payment, r *ent.Refund) ([]rules.ProviderRefund, error) {
	made, err := s.Provider.Refund(ctx, payment.RefundRequest{
		Refund: r.ID, Failures: r.Failures, Amount: money.Money{Minor: r.Amount, Currency: p.Currency}, Whole: p.Refund != entpayment.RefundNone,
		Payment: p.ID, Shop: s.Shop, Reference: p.Reference, Intent: p.Intent,
	})
	if made.Problem != "" {
		s.log.Warn("a refund has failed", "payment", p.ID, "order", p.OrderID, "try", r.Tries+1, "reason", made.Problem)
	}
	return []rules.ProviderRefund{made}, err
}

// readReturns asks for the refunds of a payment that is paid, and perhaps for its disputes.
func (c Config) readReturns(ctx context.Context, p *ent.Payment, disputes bool) (report rules.Report, err error) {
	report = rules.Report{Finding: rules.FoundPaid, Intent: p.Intent}
	account := c.account()
	if account == nil {
		return report, nil
	}
	if p.Intent == "" {
		state, err := c.Provider.Check(ctx, p.Reference)
		if err != nil || state.Intent == "" {
			return report, cmp.Or(err, payment.ErrUnknown)
		}
		report.Intent = state.Intent
	}
	if report.Refunds, err = c.Provider.Refunds(ctx, report.Intent); err != nil || !disputes {
		return report, err
	}
	// The listing warns of a key that may not read disputes.
	if report.Disputes, err = account.Disputes(ctx, report.Intent); errors.Is(err, payment.ErrForbidden) {
		err = nil
	}
	return report, err
}
