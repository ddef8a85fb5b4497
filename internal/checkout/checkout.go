// Package checkout talks to the payment provider about orders: it opens and closes pay pages,
// hears notices and sends refunds. The provider has the last word on money, and the ledger on the order.
package checkout

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/sony/gobreaker/v2"

	"seckill/ent"
	"seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/internal/payment"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

// cancelPatience is how long a provider that does not answer may hold up a cancel.
const cancelPatience = 3 * time.Second

var errProviderDown = &fault.Error{
	Code: fault.Unavailable, Message: "The payment provider is out of reach. Send the same call again.", RetryAfter: time.Second,
}

// Service is the provider's side of all orders.
type Service struct {
	Config
	db      *store.DB
	ledger  *ledger.Ledger
	log     *slog.Logger
	breaker *gobreaker.CircuitBreaker[rules.Report]

	orders   *batch.Loader[ent.Order]
	payments *batch.Loader[ent.Payment]

	// The rest belongs to the goroutine that reads the provider's lists.
	listed    bool
	forbidden map[payment.Kind]bool
	foreign   map[string]bool
}

// New returns the service.
func New(db *store.DB, l *ledger.Ledger, config Config, log *slog.Logger) *Service {
	return &Service{
		Config: config, db: db, ledger: l, log: log, breaker: newProviderBreaker(),
		forbidden: map[payment.Kind]bool{}, foreign: map[string]bool{},
		orders: batch.NewLoader(func(o *ent.Order) uuid.UUID { return o.ID },
			func(ctx context.Context, ids []uuid.UUID) ([]*ent.Order, error) {
				return db.Order.Query().Where(store.IDIn(order.FieldID, ids)).All(ctx)
			}).Prompt(),
		payments: batch.NewLoader(func(p *ent.Payment) uuid.UUID { return p.ID },
			func(ctx context.Context, ids []uuid.UUID) ([]*ent.Payment, error) {
				return db.Payment.Query().Where(store.IDIn(entpayment.FieldID, ids)).All(ctx)
			}).Prompt(),
	}
}

// Start returns the payment by which an order can be paid now, with its pay page. It opens one if there is none.
func (s *Service) Start(ctx context.Context, o *ent.Order, returnURL string) (*ent.Payment, error) {
	if s.CheckoutURL != "" {
		return s.atOwnCheckout(o)
	}
	started, err := s.ledger.ChangeOrder(ctx, o, rules.StartPayment(s.ProviderName(), s.mode(), returnURL))
	if err != nil {
		return nil, err
	}
	p := started.OpenPayment()
	if p.Mode == entpayment.ModeTest && !s.reaches(p) {
		// A page of pretend money must not be handed out in the moment before the reconciler ends it.
		if err := s.record(ctx, o, rules.Report{Payment: p.ID, Finding: rules.FoundOutOfReach}); err != nil {
			return nil, err
		}
		return s.Start(ctx, o, returnURL)
	}
	if rules.StageOf(p) == rules.Payable {
		return p, nil
	}
	report, _, err := s.ask(ctx, p, payment.Opening, callPatience, s.openFor(o))
	switch refusal, busy := refusalIn(err), busyIn(err); {
	case refusal != nil:
		s.log.Error("the provider refuses a payment, so this order cannot be paid there", "sale", o.SaleID, "order", o.ID, "reason", refusal.Message)
		return nil, cmp.Or[error](s.record(ctx, o, rules.Report{Payment: p.ID, Finding: rules.FoundRefused, Problem: refusal.Message}), refusal.At("total"))
	case busy != nil:
		return nil, cmp.Or[error](s.record(ctx, o, rules.Report{Payment: p.ID, Finding: rules.FoundNoRoom, RetryAfter: busy.RetryAfter}), busy)
	case err != nil:
		s.log.Warn("a payment could not be started", "order", o.ID, "error", err)
		return nil, errProviderDown
	}
	opened, err := s.ledger.ChangeOrder(ctx, o, rules.Record(report))
	if err != nil {
		return nil, err
	}
	if p = opened.Payment(p.ID); rules.StageOf(p) != rules.Payable {
		return nil, cmp.Or[error](rules.RequireUnpaid(opened.Order), fault.Because(fault.InvalidState, "PAYMENT_CLOSED", "The payment was closed while it was being opened."))
	}
	return p, nil
}

// CloseBeforeCancel gives the provider cancelPatience to close an open payment, or to
// say that it is paid. Without an answer the cancel goes ahead, and late money is refunded.
func (s *Service) CloseBeforeCancel(ctx context.Context, o *ent.Order, p *ent.Payment) (err error) {
	report := rules.Report{Payment: p.ID, Finding: rules.FoundUnwanted}
	if rules.StageOf(p) == rules.Payable {
		if report, _, err = s.ask(ctx, p, payment.Closing, cancelPatience, s.closePayment); busyIn(err) != nil {
			return busyIn(err)
		}
	}
	if report.Finding == rules.FoundPending {
		return nil
	}
	return s.record(ctx, o, report)
}

func (s *Service) record(ctx context.Context, o *ent.Order, report rules.Report) error {
	report.Mode = s.mode()
	_, err := s.ledger.ChangeOrder(ctx, o, rules.Record(report))
	return err
}
