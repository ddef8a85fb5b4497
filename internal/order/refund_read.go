package order

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/dispute"
	entpayment "seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/store"
)

func newRefundLoader(db *store.DB) *batch.Loader[batch.List[ent.Refund]] {
	return batch.NewListLoader(func(r *ent.Refund) uuid.UUID { return r.PaymentID },
		func(ctx context.Context, ids []uuid.UUID) ([]*ent.Refund, error) {
			return db.Refund.Query().Where(store.IDIn(refund.FieldPaymentID, ids), refund.AmountGT(0)).Order(refund.ByCreatedAt(), refund.ByID()).All(ctx)
		})
}

func newDisputeLoader(db *store.DB) *batch.Loader[batch.List[ent.Dispute]] {
	return batch.NewListLoader(func(d *ent.Dispute) uuid.UUID { return d.PaymentID },
		func(ctx context.Context, ids []uuid.UUID) ([]*ent.Dispute, error) {
			return db.Dispute.Query().Where(store.IDIn(dispute.FieldPaymentID, ids)).Order(dispute.ByID()).All(ctx)
		})
}

// Refunds returns those of a payment that the caller already may see, from the first.
func (s *Service) Refunds(ctx context.Context, p *ent.Payment) ([]*ent.Refund, error) {
	if p.Status != entpayment.StatusPaid {
		return nil, nil
	}
	refunds, err := s.refunds.Load(ctx, p.ID)
	return refunds.Rows(), err
}

// Disputes returns those of a payment that the caller already may see, from the first.
func (s *Service) Disputes(ctx context.Context, p *ent.Payment) ([]*ent.Dispute, error) {
	if p.Intent == "" {
		return nil, nil
	}
	disputes, err := s.disputes.Load(ctx, p.ID)
	return disputes.Rows(), err
}
