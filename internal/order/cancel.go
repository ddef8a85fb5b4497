package order

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
)

// Cancel gives up an unpaid order. Cancelling it again returns it unchanged.
func (s *Service) Cancel(ctx context.Context, caller access.Caller, id uuid.UUID) (*ent.Order, error) {
	found, err := s.Get(ctx, caller, id, "id")
	if err != nil {
		return nil, err
	}
	o, err := s.ledger.ChangeOrder(ctx, found, rules.Cancel(caller.Actor(), false))
	if err == nil && o.Status == entorder.StatusUnpaid {
		if err = s.checkout.CloseBeforeCancel(ctx, found, o.OpenPayment()); err == nil {
			o, err = s.ledger.ChangeOrder(ctx, found, rules.Cancel(caller.Actor(), true))
		}
	}
	if err != nil {
		return nil, err
	}
	if o.Status != entorder.StatusCancelled {
		return nil, fault.Because(fault.InvalidState, "ORDER_STATUS", "The order is {status}; only an UNPAID one can be cancelled.", o.Status)
	}
	return o.Order, nil
}
