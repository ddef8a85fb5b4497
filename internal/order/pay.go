package order

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/internal/access"
	"seckill/internal/fault"
	"seckill/internal/ledger"
	"seckill/internal/money"
	"seckill/internal/payment"
	"seckill/internal/store"
	"seckill/internal/text"
)

const (
	maxReference = 200
	maxReason    = 1000
	// maxAttempts bounds the payments of one order.
	maxAttempts = 20
)

var errProviderDown = &fault.Error{
	Code: fault.Unavailable, Message: "The payment provider is out of reach. Send the same call again.", RetryAfter: time.Second,
}

// Till is how an installation takes money.
type Till struct {
	// Providers are those that are switched on. New payments go to the first.
	Providers []payment.Provider
	// ReturnURLs are where an app may ask the pay page to lead back to.
	ReturnURLs []string
	// Home is where it leads otherwise.
	Home func() string
}

func (t Till) returnURL(asked *string) (string, error) {
	if asked == nil || strings.TrimSpace(*asked) == "" {
		return t.Home(), nil
	}
	url := strings.TrimSpace(*asked)
	if url != t.Home() && !slices.Contains(t.ReturnURLs, url) {
		return "", fault.Invalid("returnUrl", "is not one of the server's return URLs")
	}
	return url, nil
}

// StartPayment returns the open payment of the caller's order, and opens one if there is none.
func (s *Service) StartPayment(ctx context.Context, caller access.Caller, id uuid.UUID, askedURL *string) (*ent.Payment, error) {
	o, err := s.getAsBuyer(ctx, caller, id, "orderId")
	if err != nil {
		return nil, err
	}
	returnURL, err := s.till.returnURL(askedURL)
	if err != nil {
		return nil, err
	}
	if total := ledger.Total(o); total.Minor == 0 {
		if _, err := s.ledger.MarkPaid(ctx, o, "nothing to pay", total, caller.User); err != nil {
			return nil, err
		}
		return s.db.Payment.Query().Where(entpayment.OrderID(id), entpayment.Accepted(true)).Only(ctx)
	}
	if err := ledger.RequireUnpaid(o); err != nil {
		return nil, err
	}
	if !time.Now().Before(o.PayBy) {
		return nil, fault.New(fault.OrderReleased, "The time to pay this order has run out.")
	}

	p, err := s.openPayment(ctx, o, returnURL)
	if store.IsDuplicate(err) {
		// A double click: the other call stored it first.
		p, err = s.openPayment(ctx, o, returnURL)
	}
	if err != nil || p.URL != "" {
		return p, err
	}
	p, err = s.checkOut(ctx, p, o)
	if errors.Is(err, errProvider) {
		s.log.Warn("a payment could not be started", "order", o.ID, "error", err)
		return nil, errProviderDown
	}
	return p, err
}

// openPayment stores a payment before the provider hears of it, so that none is ever unknown here.
func (s *Service) openPayment(ctx context.Context, o *ent.Order, returnURL string) (*ent.Payment, error) {
	attempt := 1
	last, err := s.db.Payment.Query().Where(entpayment.OrderID(o.ID)).Order(ent.Desc(entpayment.FieldAttempt)).First(ctx)
	switch {
	case ent.IsNotFound(err):
	case err != nil, last.Status == entpayment.StatusOpen:
		return last, err
	case last.Accepted:
		return nil, fault.New(fault.InvalidState, "The order has been paid already.")
	case last.Attempt >= maxAttempts:
		return nil, fault.New(fault.InvalidState, "The order has had %d tries at paying, which is the limit.", maxAttempts)
	default:
		attempt = last.Attempt + 1
	}
	if len(s.till.Providers) == 0 {
		return nil, fault.New(fault.InvalidState, "This shop takes no payments here. Pay the merchant directly.")
	}

	var created *ent.Payment
	now, total := store.Now(), ledger.Total(o)
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		created, err = tx.Payment.Create().SetOrderID(o.ID).SetAttempt(attempt).SetProvider(s.till.Providers[0].Name()).
			SetStatus(entpayment.StatusOpen).SetAmount(total.Minor).SetCurrency(total.Currency).SetReturnURL(returnURL).
			SetCreatedAt(now).SetDueAt(nextCheck(now, now, o)).Save(ctx)
		return err
	})
	return created, err
}

// checkOut opens a stored payment at its provider. Each try sends the same request, and so gets the same checkout.
func (s *Service) checkOut(ctx context.Context, p *ent.Payment, o *ent.Order) (*ent.Payment, error) {
	checkout, err := ask(ctx, s.till, p, providerPatience, func(ctx context.Context, provider payment.Provider) (payment.Checkout, error) {
		return provider.Start(ctx, payment.Request{
			ID: p.ID, Amount: ledger.Total(o), Description: o.GoodsName, ReturnURL: p.ReturnURL, CreatedAt: p.CreatedAt,
		})
	})
	if refusal := fault.As(err); refusal != nil && refusal.Code.IsRefusal() {
		return nil, errors.Join(refusal, s.abandon(ctx, p))
	}
	if err != nil {
		return nil, err
	}
	updated, err := s.update(ctx, p, func(u *ent.PaymentUpdate) {
		u.Where(entpayment.StatusEQ(entpayment.StatusOpen), entpayment.HasOrderWith(entorder.StatusEQ(entorder.StatusUnpaid))).
			SetReference(checkout.Reference).SetURL(checkout.URL)
	})
	if err != nil {
		return nil, err
	}
	if !updated {
		// Nobody may learn the URL: the payment was given up meanwhile, or its money is no longer wanted.
		if o, err = s.db.Order.Get(ctx, o.ID); err != nil {
			return nil, err
		}
		return nil, cmp.Or[error](ledger.RequireUnpaid(o), fault.New(fault.InvalidState, "The payment was closed while it was being opened."))
	}
	opened := *p
	opened.Reference, opened.URL = checkout.Reference, checkout.URL
	return &opened, nil
}

// MarkPaid pays an order with money that its merchant has taken elsewhere.
func (s *Service) MarkPaid(ctx context.Context, caller access.Caller, id uuid.UUID, reference string, amount money.Money) (*ent.Order, error) {
	o, err := s.getAsMerchant(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if reference, err = text.Line("reference", reference, maxReference); err != nil {
		return nil, err
	}
	return s.ledger.MarkPaid(ctx, o, reference, amount, caller.User)
}

// Extend gives the buyer of an unpaid order more time.
func (s *Service) Extend(ctx context.Context, caller access.Caller, id uuid.UUID, payBy time.Time) (*ent.Order, error) {
	o, err := s.getAsMerchant(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return s.ledger.Extend(ctx, o, payBy, caller.User)
}

// Refund undoes a paid order. Reconcile sends the money back.
func (s *Service) Refund(ctx context.Context, caller access.Caller, id uuid.UUID, reason *string) (*ent.Order, error) {
	o, err := s.getAsMerchant(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if reason, err = text.Optional(text.Paragraphs, "reason", reason, maxReason); err != nil {
		return nil, err
	}
	return s.ledger.Refund(ctx, o, reason, caller.User)
}
