package order

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/idempotency"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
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
	call, err := s.readRefund(ctx, o, input)
	if err != nil {
		return nil, err
	}
	call.Live = s.checkout.Live()
	o, err = s.change(ctx, o, rules.Refund(call, caller.Actor()))
	if store.IsDuplicate(err) {
		// The key has made a refund of another order.
		return nil, idempotency.ErrReused
	}
	return o, err
}

func (s *Service) readRefund(ctx context.Context, o *ent.Order, input RefundInput) (call rules.RefundCall, err error) {
	var errs [3]error
	var keyed idempotency.Call
	call.Reason, errs[0] = text.Optional(text.Paragraphs, "reason", input.Reason, maxReason)
	call.Note, errs[1] = text.Optional(text.Paragraphs, "note", input.Note, maxReason)
	if keyed, errs[2] = idempotency.New(input.IdempotencyKey, o.ID, input.Amount, call.Reason, call.Note); errs[2] == nil && keyed.Key == nil && input.Amount != nil {
		errs[2] = fault.Invalid("idempotencyKey", "KEY_NEEDED", "is needed with an amount, so that a repeat of the call refunds nothing more")
	}
	if err := fault.All(errs[:]...); err != nil || keyed.Key == nil {
		return call, err
	}
	if call.Amount = input.Amount; call.Amount != nil {
		payments, err := s.Payments(ctx, o)
		if err := cmp.Or(err, s.checkout.AcceptsRefund(payments, *call.Amount)); err != nil {
			return call, err
		}
	}
	merchant, err := s.MerchantOf(ctx, o.ID)
	call.ID, call.Hash = uuid.NewSHA1(merchant, []byte(*keyed.Key)), keyed.Hash
	return call, err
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
