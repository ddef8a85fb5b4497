package ledger

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
)

// Release cancels or expires up to MaxBatch orders of one sale and frees their
// units. It leaves alone any that is no longer unpaid, so units return once,
// and returns all of them as they then stand.
func (l *Ledger) Release(ctx context.Context, saleID uuid.UUID, ids []uuid.UUID, to order.Status) ([]*ent.Order, error) {
	var orders []*ent.Order
	_, err := l.change(ctx, saleID, saleAndGoods, func(e *entry) (err error) {
		if orders, err = e.tx.Order.Query().Where(order.IDIn(ids...)).All(ctx); err != nil {
			return err
		}
		var released []uuid.UUID
		units := 0
		for _, o := range orders {
			early := to == order.StatusExpired && e.now.Before(o.PayBy)
			if o.SaleID != saleID || o.Status != order.StatusUnpaid || early {
				continue
			}
			o.Status, o.Released, o.Version = to, true, e.sale.Version
			released = append(released, o.ID)
			units += o.Quantity
		}
		if len(released) == 0 {
			return errUnchanged
		}
		err = e.tx.Order.Update().Where(order.IDIn(released...)).
			SetStatus(to).SetReleased(true).SetVersion(e.sale.Version).Exec(ctx)
		if err != nil {
			return err
		}
		e.sale.Unpaid -= units
		return e.free(units)
	})
	return orders, err
}
