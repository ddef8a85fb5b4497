package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/internal/fault"
)

// MaxExtension is how far a deadline may be moved beyond the one that an order started with.
const MaxExtension = 24 * time.Hour

// transitions are the changes of status that an order can make.
var transitions = map[order.Status][]order.Status{
	order.StatusUnpaid:    {order.StatusPaid, order.StatusCancelled, order.StatusExpired},
	order.StatusPaid:      {order.StatusShipped, order.StatusRefunded},
	order.StatusShipped:   {order.StatusCompleted, order.StatusRefunded},
	order.StatusCompleted: {order.StatusRefunded},
}

func canMove(o *ent.Order, to order.Status) bool { return slices.Contains(transitions[o.Status], to) }

// move changes an order's status, with all that this means for stock.
func (e *entry) move(o *ent.Order, to order.Status, actor uuid.UUID, note *string) error {
	if !canMove(o, to) {
		return fault.New(fault.InvalidState, "The order is %s, and so cannot become %s.", o.Status, to)
	}
	if o.Status == order.StatusUnpaid {
		e.sale.Unpaid -= o.Quantity
	}
	o.Status, e.moved = to, append(e.moved, to)
	e.remember(o, orderevent.Kind(to), actor, note)

	o.Released = to == order.StatusCancelled || to == order.StatusExpired || (to == order.StatusRefunded && o.ShippedAt == nil)
	if o.Released {
		return e.free(o.Quantity)
	}
	return nil
}

// changeOrder runs fn on the current state of an order, and saves and returns it.
// It does not save the address, which an erasure may have removed since it was read.
func (l *Ledger) changeOrder(ctx context.Context, known *ent.Order, locks scope, fn func(*entry, *ent.Order) error) (*ent.Order, error) {
	done, err := l.singles.take(ctx, known.SaleID)
	if err != nil {
		return nil, err
	}
	defer done()

	var o *ent.Order
	_, err = l.change(ctx, known.SaleID, locks, func(e *entry) (err error) {
		if o, err = e.tx.Order.Get(ctx, known.ID); err != nil {
			return err
		}
		if err := fn(e, o); err != nil {
			return err
		}
		return e.tx.Order.Update().Where(order.ID(o.ID)).
			SetStatus(o.Status).SetReleased(o.Released).SetVersion(o.Version).SetPayBy(o.PayBy).SetNillablePaidAt(o.PaidAt).
			SetNillableCarrier(o.Carrier).SetNillableTrackingNumber(o.TrackingNumber).SetNillableShippedAt(o.ShippedAt).
			Exec(ctx)
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

// Release cancels or expires up to MaxBatch orders of one sale and frees their
// units. It leaves alone any that is no longer unpaid, so units return once,
// and returns all of them as they then stand.
func (l *Ledger) Release(ctx context.Context, saleID uuid.UUID, ids []uuid.UUID, to order.Status, actor uuid.UUID) ([]*ent.Order, error) {
	if actor != Server {
		done, err := l.singles.take(ctx, saleID)
		if err != nil {
			return nil, err
		}
		defer done()
	}

	var orders []*ent.Order
	_, err := l.change(ctx, saleID, saleAndGoods, func(e *entry) (err error) {
		if orders, err = e.tx.Order.Query().Where(order.IDIn(ids...)).All(ctx); err != nil {
			return err
		}
		var released []uuid.UUID
		for _, o := range orders {
			early := to == order.StatusExpired && e.now.Before(o.PayBy)
			if o.SaleID != saleID || !canMove(o, to) || early {
				continue
			}
			if err := e.move(o, to, actor, nil); err != nil {
				return err
			}
			released = append(released, o.ID)
		}
		if len(released) == 0 {
			return errUnchanged
		}
		if err := e.closePaymentsSoon(ctx, released...); err != nil {
			return err
		}
		return e.tx.Order.Update().Where(order.IDIn(released...)).
			SetStatus(to).SetReleased(true).SetVersion(e.sale.Version).Exec(ctx)
	})
	return orders, err
}

// Extend moves the deadline of an unpaid order.
func (l *Ledger) Extend(ctx context.Context, known *ent.Order, payBy time.Time, actor uuid.UUID) (*ent.Order, error) {
	return l.changeOrder(ctx, known, saleAlone, func(e *entry, o *ent.Order) error {
		if err := RequireUnpaid(o); err != nil {
			return err
		}
		latest := o.CreatedAt.Add(time.Duration(e.sale.PayWithinSeconds)*time.Second + MaxExtension)
		switch {
		case payBy.Equal(o.PayBy):
			return errUnchanged
		case payBy.Before(o.PayBy), payBy.After(latest):
			return fault.Invalid("payBy", "must be after %s and no later than %s", stamp(o.PayBy), stamp(latest))
		}
		o.PayBy = payBy
		e.remember(o, orderevent.KindDeadlineExtended, actor, new("until "+stamp(payBy)))
		return nil
	})
}

// RequireUnpaid says why an order cannot be paid, if it cannot.
func RequireUnpaid(o *ent.Order) error {
	switch o.Status {
	case order.StatusUnpaid:
		return nil
	case order.StatusCancelled, order.StatusExpired:
		return fault.New(fault.OrderReleased, "The order is %s, and its units have gone back.", o.Status)
	default:
		return fault.New(fault.InvalidState, "The order is %s; it has been paid already.", o.Status)
	}
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
