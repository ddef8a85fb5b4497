package order

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/internal/platform/access"
)

// Erase takes a buyer out of every sale, in one transaction with closeAccount. It closes
// their pay pages first, so that money which is already in stops the erasure and is not sent back.
func (s *Service) Erase(ctx context.Context, caller access.Caller, buyer uuid.UUID, closeAccount func(*ent.Tx) error) error {
	open, err := s.db.Payment.Query().WithOrder().
		Where(entpayment.StatusEQ(entpayment.StatusOpen), entpayment.HasOrderWith(entorder.BuyerID(buyer), entorder.StatusEQ(entorder.StatusUnpaid))).All(ctx)
	if err != nil {
		return err
	}
	for _, p := range open {
		if err := s.checkout.CloseBeforeCancel(ctx, p.Edges.Order, p); err != nil {
			return err
		}
	}
	hadPersons, err := s.ledger.Erase(ctx, buyer, caller.Actor(), closeAccount)
	if err != nil {
		return err
	}
	// The erasure is in the feed, so if this fails, searches already pass over the terms and Index deletes them.
	_ = s.indexBuyer(context.WithoutCancel(ctx), buyer)
	for _, o := range hadPersons {
		// A gate that is out of reach keeps the hash until its key runs out.
		_ = s.gate.ForgetHolder(context.WithoutCancel(ctx), o.SaleID, o.Person)
	}
	return nil
}
