package graph

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/internal/order"
	"seckill/internal/platform/money"
)

func (r mutationResolver) RefundOrder(ctx context.Context, id string, reason *string, amount *model.MoneyInput, key, note *string) (*model.OrderPayload, error) {
	asked := order.RefundInput{Reason: reason, Note: note, IdempotencyKey: key}
	if amount != nil {
		part, err := money.New("amount", amount.Amount, amount.Currency)
		if err != nil {
			return orderPayload(nil, err)
		}
		asked.Amount = &part
	}
	return orderPayload(byIDWith(ctx, id, asked, r.Orders.Refund))
}

func (r mutationResolver) RetryRefund(ctx context.Context, paymentID string) (*model.PaymentPayload, error) {
	id, err := parseID("paymentId", paymentID)
	if err != nil {
		return paymentPayload(nil, err)
	}
	return paymentPayload(r.Orders.RetryRefund(ctx, callerOf(ctx), id))
}

func (r orderResolver) Refunds(ctx context.Context, o *model.Order) ([]*model.Refund, error) {
	if o.Row.Refunded == 0 {
		return []*model.Refund{}, nil
	}
	payments, err := r.Orders.Payments(ctx, o.Row)
	for _, p := range payments {
		if p.Accepted {
			return r.refundsOf(ctx, p)
		}
	}
	return []*model.Refund{}, err
}

func (r paymentResolver) Refunds(ctx context.Context, p *model.Payment) ([]*model.Refund, error) {
	return r.refundsOf(ctx, p.Row)
}

func (r *resolver) refundsOf(ctx context.Context, p *ent.Payment) ([]*model.Refund, error) {
	refunds, err := r.Orders.Refunds(ctx, p)
	return convertAll(refunds, func(row *ent.Refund) *model.Refund {
		return &model.Refund{
			Row: row, Order: p.OrderID, ID: row.ID.String(), Amount: &money.Money{Minor: row.Amount, Currency: p.Currency},
			Status: model.RefundStatus(row.Status), Cause: model.RefundCause(row.Cause), Reason: row.Reason,
			Reference: nullIfEmpty(row.Reference), Problem: nullIfEmpty(row.Problem), CreatedAt: row.CreatedAt,
		}
	}), err
}

func (r paymentResolver) Disputes(ctx context.Context, p *model.Payment) ([]*model.Dispute, error) {
	disputes, err := r.Orders.Disputes(ctx, p.Row)
	return convertAll(disputes, func(row *ent.Dispute) *model.Dispute {
		return &model.Dispute{
			ID: row.ID.String(), Status: model.DisputeStatus(row.Status), Amount: &money.Money{Minor: row.Amount, Currency: p.Row.Currency},
			Reference: row.Reference, OpenedAt: row.OpenedAt, ClosedAt: row.ClosedAt,
		}
	}), err
}

type refundResolver struct{ *resolver }

func (r *resolver) Refund() generated.RefundResolver { return refundResolver{r} }

func (r refundResolver) Actor(ctx context.Context, refund *model.Refund) (*model.Buyer, error) {
	if refund.Row.ActorID == nil {
		return nil, nil
	}
	merchant, err := r.Orders.MerchantOf(ctx, refund.Order)
	if err != nil {
		return nil, err
	}
	return r.person(ctx, *refund.Row.ActorID, merchant)
}

func (r refundResolver) APIKey(ctx context.Context, refund *model.Refund) (*model.APIKey, error) {
	if refund.Row.KeyID == nil {
		return nil, nil
	}
	if manages, err := r.managesOrder(ctx, refund.Order); !manages {
		return nil, err
	}
	key, err := r.Accounts.Key(ctx, *refund.Row.KeyID)
	return toAPIKey(key), err
}

func (r refundResolver) Note(ctx context.Context, refund *model.Refund) (*string, error) {
	if refund.Row.Note == nil {
		return nil, nil
	}
	if manages, err := r.managesOrder(ctx, refund.Order); !manages {
		return nil, err
	}
	return refund.Row.Note, nil
}

func (r *resolver) managesOrder(ctx context.Context, id uuid.UUID) (bool, error) {
	caller, err := r.Guard.Authorize(ctx)
	if err != nil {
		return false, err
	}
	merchant, err := r.Orders.MerchantOf(ctx, id)
	return err == nil && caller.Manages(merchant), err
}
