package ledger

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/payment"
	"seckill/internal/fault"
	"seckill/internal/money"
)

// Manual is the provider of money that seckill did not take, and so cannot send back.
const Manual = "MANUAL"

// Total returns what an order costs.
func Total(o *ent.Order) money.Money {
	return money.Money{Minor: o.UnitPrice, Currency: o.Currency}.Times(o.Quantity)
}

// Receive records, once, the money that a provider has taken. It pays the
// order if that is unpaid and the amount is its total, and is otherwise due to be refunded.
func (l *Ledger) Receive(ctx context.Context, known *ent.Order, paymentID uuid.UUID, amount money.Money) (*ent.Order, error) {
	return l.changeOrder(ctx, known, saleAlone, func(e *entry, o *ent.Order) error {
		accepted := canMove(o, order.StatusPaid) && amount == Total(o)
		update := e.tx.Payment.Update().Where(payment.ID(paymentID), payment.StatusNEQ(payment.StatusPaid)).
			SetStatus(payment.StatusPaid).SetPaidAt(e.now).SetAmount(amount.Minor).SetCurrency(amount.Currency).SetAccepted(accepted)
		if accepted {
			update.ClearDueAt()
		} else {
			update.SetRefund(payment.RefundDue).SetDueAt(e.now)
		}
		switch updated, err := update.Save(ctx); {
		case err != nil:
			return err
		case updated == 0:
			return errUnchanged
		case accepted:
			return e.pay(ctx, o, Server, nil)
		default:
			e.remember(o, orderevent.KindPaymentReturned, Server, new(amount.String()))
			return nil
		}
	})
}

// MarkPaid pays an order with money that was taken elsewhere.
func (l *Ledger) MarkPaid(ctx context.Context, known *ent.Order, reference string, amount money.Money, actor uuid.UUID) (*ent.Order, error) {
	if total := Total(known); amount != total {
		return nil, fault.Invalid("amount", "must be the order's total, %s", total)
	}
	return l.changeOrder(ctx, known, saleAlone, func(e *entry, o *ent.Order) error {
		if unpayable := RequireUnpaid(o); unpayable != nil {
			repeated, err := e.tx.Payment.Query().
				Where(payment.OrderID(o.ID), payment.Provider(Manual), payment.Reference(reference)).Exist(ctx)
			if repeated {
				return errUnchanged
			}
			return cmp.Or(err, unpayable)
		}
		err := e.tx.Payment.Create().SetOrderID(o.ID).SetAttempt(0).SetProvider(Manual).SetReference(reference).
			SetStatus(payment.StatusPaid).SetAccepted(true).SetAmount(amount.Minor).SetCurrency(amount.Currency).
			SetCreatedAt(e.now).SetPaidAt(e.now).Exec(ctx)
		if err != nil {
			return err
		}
		return e.pay(ctx, o, actor, &reference)
	})
}

func (e *entry) pay(ctx context.Context, o *ent.Order, actor uuid.UUID, note *string) error {
	o.PaidAt = &e.now
	return cmp.Or(e.move(o, order.StatusPaid, actor, note), e.closePaymentsSoon(ctx, o.ID))
}

// Refund undoes a paid order, and makes the return of its money due.
func (l *Ledger) Refund(ctx context.Context, known *ent.Order, reason *string, actor uuid.UUID) (*ent.Order, error) {
	return l.changeOrder(ctx, known, saleAndGoods, func(e *entry, o *ent.Order) error {
		if o.Status == order.StatusRefunded {
			return errUnchanged
		}
		if err := e.move(o, order.StatusRefunded, actor, reason); err != nil {
			return err
		}
		paid, err := e.tx.Payment.Query().Where(payment.OrderID(o.ID), payment.Accepted(true)).Only(ctx)
		if err != nil {
			return err
		}
		if paid.Provider == Manual {
			return paid.Update().SetRefund(payment.RefundDone).Exec(ctx)
		}
		return paid.Update().SetRefund(payment.RefundDue).SetDueAt(e.now).Exec(ctx)
	})
}

// closePaymentsSoon makes the open payments of orders that no longer want money due to be looked at.
func (e *entry) closePaymentsSoon(ctx context.Context, orders ...uuid.UUID) error {
	return e.tx.Payment.Update().Where(payment.OrderIDIn(orders...), payment.StatusEQ(payment.StatusOpen)).SetDueAt(e.now).Exec(ctx)
}
