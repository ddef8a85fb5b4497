package ledger

import (
	"cmp"
	"context"
	"slices"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/payment"
	"seckill/ent/user"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// readOrders reads those orders of the transaction's sale that the changes name, with what the changes need.
func (l *Ledger) readOrders(ctx context.Context, t *saleTx, changes []orderChange) (map[uuid.UUID]*rules.Order, error) {
	ids := make([]uuid.UUID, len(changes))
	for i, change := range changes {
		ids[i] = change.order
	}
	rows, err := t.tx.Order.Query().Where(store.IDIn(order.FieldID, ids), countPayments).All(ctx)
	if err != nil {
		return nil, err
	}
	orders := make(map[uuid.UUID]*rules.Order, len(rows))
	var tried []uuid.UUID
	for _, o := range rows {
		if o.SaleID != t.Sale.ID {
			continue
		}
		if orders[o.ID] = (&rules.Order{Order: o}); hasPayments(o) {
			tried = append(tried, o.ID)
		}
	}
	if err := t.readPayments(ctx, tried, orders); err != nil {
		return nil, err
	}

	var addressed, late, revived, returning []*rules.Order
	touched := make(map[uuid.UUID]bool, len(orders))
	for _, change := range changes {
		o := orders[change.order]
		if o == nil {
			continue
		}
		// Money that comes in time costs no further read. An order that was never anything but unpaid has refused none.
		isLate := o.Status != order.StatusUnpaid
		if change.Needs.Has(rules.NeedsErasure) {
			addressed = append(addressed, o)
		}
		if change.Needs.Has(rules.NeedsNotTaken) && isLate {
			late = append(late, o)
		}
		if change.Needs.Has(rules.NeedsStanding) && (o.Status == order.StatusExpired || (!isLate && touched[o.ID])) {
			revived = append(revived, o)
		}
		if change.Needs.Has(rules.NeedsRefunds) {
			returning = append(returning, o)
		}
		touched[o.ID] = true
	}
	if err := t.readReturns(ctx, returning); err != nil {
		return nil, err
	}
	if err := t.readErasures(ctx, addressed); err != nil {
		return nil, err
	}
	if err := t.readNotTaken(ctx, late, orders); err != nil {
		return nil, err
	}
	return orders, l.readStandings(ctx, t, revived)
}

// countPayments spares a batch whose orders have none a round trip.
func countPayments(s *sql.Selector) {
	s.AppendSelectExprAs(sql.Raw("(SELECT COUNT(*) FROM payments WHERE payments.order_id = orders.id)"), "payments")
}

func hasPayments(o *ent.Order) bool {
	count, _ := o.Value("payments")
	return count != int64(0)
}

func (t *saleTx) readPayments(ctx context.Context, ids []uuid.UUID, byID map[uuid.UUID]*rules.Order) error {
	if len(ids) == 0 {
		return nil
	}
	payments, err := t.tx.Payment.Query().Where(store.IDIn(payment.FieldOrderID, ids)).All(ctx)
	slices.SortFunc(payments, func(a, b *ent.Payment) int { return cmp.Compare(a.Attempt, b.Attempt) })
	for _, p := range payments {
		byID[p.OrderID].Payments = append(byID[p.OrderID].Payments, p)
	}
	return err
}

func (t *saleTx) readErasures(ctx context.Context, orders []*rules.Order) error {
	if len(orders) == 0 {
		return nil
	}
	buyers := make([]uuid.UUID, len(orders))
	for i, o := range orders {
		buyers[i] = o.BuyerID
	}
	erased, err := t.tx.User.Query().Where(store.IDIn(user.FieldID, buyers), user.Erased(true)).IDs(ctx)
	for _, o := range orders {
		o.BuyerErased = slices.Contains(erased, o.BuyerID)
	}
	return err
}

func (t *saleTx) readNotTaken(ctx context.Context, late []*rules.Order, byID map[uuid.UUID]*rules.Order) error {
	if len(late) == 0 {
		return nil
	}
	ids := make([]uuid.UUID, len(late))
	for i, o := range late {
		ids[i] = o.ID
	}
	events, err := t.tx.OrderEvent.Query().Where(store.IDIn(orderevent.FieldOrderID, ids), orderevent.KindEQ(orderevent.KindPaymentNotTaken)).
		Select(orderevent.FieldOrderID, orderevent.FieldReference).All(ctx)
	for _, event := range events {
		o := byID[event.OrderID]
		o.NotTaken = append(o.NotTaken, *event.Reference)
	}
	return err
}

func (l *Ledger) readStandings(ctx context.Context, t *saleTx, orders []*rules.Order) (err error) {
	if len(orders) == 0 {
		return nil
	}
	buyers := make([]rules.Attempt, len(orders))
	for i, o := range orders {
		buyers[i] = rules.Attempt{Buyer: o.BuyerID, Person: o.Person}
		if o.WaitedFor, err = t.isWaitedFor(ctx, o.Order); err != nil {
			return err
		}
	}
	t.Buyers, _, err = l.lookUp(ctx, t.tx, t.Sale, buyers, heldUnits|exclusions|buyersLocked)
	return err
}
