package order

import (
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/money"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

const (
	maxReference = 200
	maxReason    = 1000
)

// StartPayment returns the open payment of the caller's order, and opens one if there is none.
func (s *Service) StartPayment(ctx context.Context, caller access.Caller, id uuid.UUID, askedURL *string) (*ent.Payment, error) {
	o, err := s.getAsBuyer(ctx, caller, id, "orderId")
	if err != nil {
		return nil, err
	}
	returnURL, err := s.checkout.ReturnURL(askedURL, o.ID)
	if err != nil {
		return nil, err
	}
	if total := rules.Total(o); total.Minor == 0 {
		paid, err := s.ledger.ChangeOrder(ctx, o, rules.MarkPaid("nothing to pay", total, false, caller.Actor()))
		if err != nil {
			return nil, err
		}
		return paid.AcceptedPayment(), nil
	}
	return s.checkout.Start(ctx, o, returnURL)
}

// MarkPaid pays an order with money that its merchant has taken elsewhere.
func (s *Service) MarkPaid(ctx context.Context, caller access.Caller, id uuid.UUID, reference string, amount money.Money, revive bool) (*ent.Order, error) {
	o, err := s.getAsMerchant(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if reference, err = text.Line("reference", reference, maxReference); err != nil {
		return nil, err
	}
	return s.change(ctx, o, rules.MarkPaid(reference, amount, revive, caller.Actor()))
}

// Extend gives the buyer of an unpaid order more time.
func (s *Service) Extend(ctx context.Context, caller access.Caller, id uuid.UUID, payBy time.Time) (*ent.Order, error) {
	o, err := s.getAsMerchant(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return s.change(ctx, o, rules.Extend(payBy, caller.Actor()))
}
