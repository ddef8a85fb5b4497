package order

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// RefundInput is what a caller of refundOrder sends.
type RefundInput struct {
	// Amount is nil for all that is left.
	Amount                       *money.Money
	Reason, Note, IdempotencyKey *string
}

// Refund makes the return of a paid order's money due, or of a part of it. The reconciler sends it.
func (s *Service) Refund(ctx context.Context, caller access.Caller, id uuid.UUID, input RefundInput) (*ent.Order, error) {
	o, err := s.getAsMerchant(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if input.Reason, err = text.Optional(text.Paragraphs, "reason", input.Reason, maxReason); err != nil {
		return nil, err
	}
	return s.change(ctx, o, rules.Refund(input.Reason, caller.Actor()))
}

// RetryRefund tries a refund that has failed again, at once.
func (s *Service) RetryRefund(ctx context.Context, caller access.Caller, paymentID uuid.UUID) (*ent.Payment, error) {
	missing := fault.Missing("paymentId", "payment of yours")
	p, err := s.db.Payment.Get(ctx, paymentID)
	if p == nil {
		return nil, cmp.Or[error](ent.MaskNotFound(err), missing)
	}
	o, err := s.getAsMerchant(ctx, caller, p.OrderID)
	if fault.Is(err, fault.NotFound) {
		return nil, missing
	} else if err != nil {
		return nil, err
	}
	retried, err := s.ledger.ChangeOrder(ctx, o, rules.RetryRefund(paymentID))
	if err != nil {
		return nil, err
	}
	return retried.Payment(paymentID), nil
}
