package ledger

import (
	"cmp"
	"context"
	"errors"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/payment"
	"seckill/ent/place"
	"seckill/ent/predicate"
	"seckill/ent/refund"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// erasureTries bounds how often an erasure starts again because its buyer has entered another sale meanwhile.
const erasureTries = 5

var errEnteredMeanwhile = errors.New("the buyer has entered another sale")

// Erase cancels a buyer's unpaid orders, ends their places, and takes addresses and persons off both. closeAccount must lock
// the buyer's row FOR UPDATE and suspend it, or refuse. All of that is one transaction, so buying is shut from the moment
// that anything is cancelled, and an erasure that is refused or cut off has changed nothing.
//
// It returns the sale and the person that each order had.
func (l *Ledger) Erase(ctx context.Context, buyer uuid.UUID, actor access.Actor, closeAccount func(*ent.Tx) error) ([]*ent.Order, error) {
	for range erasureTries {
		e := erasure{buyer: buyer, actor: actor}
		err := l.write(ctx, uuid.Nil, func(all *transaction) error { return e.run(ctx, all, closeAccount) })
		if !errors.Is(err, errEnteredMeanwhile) {
			return e.hadPersons, err
		}
	}
	return nil, fault.ErrBusy
}

type erasure struct {
	buyer      uuid.UUID
	actor      access.Actor
	hadPersons []*ent.Order
}

func (e *erasure) run(ctx context.Context, all *transaction, closeAccount func(*ent.Tx) error) error {
	// Only erasures hold the locks of several goods or feeds, so one at a time cannot deadlock.
	if err := all.ledger.db.Lock(ctx, all.tx, "erasure"); err != nil {
		return err
	}
	sales, err := e.sales(ctx, all.tx)
	if err != nil {
		return err
	}
	for _, saleID := range sales {
		for more := true; more; {
			_, err := all.change(ctx, saleID, saleAndGoods, func(t *saleTx) (err error) {
				more, err = e.inSale(ctx, all.ledger, t)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	if err := all.flush(ctx); err != nil {
		return err
	}
	ownMoney := refund.HasPaymentWith(payment.HasOrderWith(order.BuyerID(e.buyer)))
	if err := all.tx.Refund.Update().Where(ownMoney, refund.NoteNotNil()).ClearNote().Exec(ctx); err != nil {
		return err
	}
	// The buyer comes last, as a batch of purchases holds its sale while it waits for them.
	if err := closeAccount(all.tx); err != nil {
		return err
	}
	if sales, err = e.sales(ctx, all.tx); len(sales) > 0 {
		return errEnteredMeanwhile
	}
	return err
}

// sales returns those in which there is something to erase. Running ones come last, and so are locked for the shortest time.
func (e *erasure) sales(ctx context.Context, tx *ent.Tx) ([]uuid.UUID, error) {
	waits := func(s *sql.Selector) {
		s.Where(sql.ExprP("places.status = 'WAITING' AND (SELECT waiting FROM sales WHERE sales.id = places.sale_id) > 0"))
	}
	var ordered, joined []uuid.UUID
	err := tx.Order.Query().Where(order.BuyerID(e.buyer), order.Or(unpaidOrAddressed(), order.PersonNotNil())).GroupBy(order.FieldSaleID).Scan(ctx, &ordered)
	if err == nil {
		err = tx.Place.Query().Where(place.BuyerID(e.buyer), place.Or(waits, place.PersonNotNil())).GroupBy(place.FieldSaleID).Scan(ctx, &joined)
	}
	if err != nil || len(ordered)+len(joined) == 0 {
		return nil, err
	}
	return tx.Sale.Query().Where(store.IDIn(sale.FieldID, append(ordered, joined...))).Order(sale.ByActive(), sale.ByID()).IDs(ctx)
}

func unpaidOrAddressed() predicate.Order {
	return order.Or(order.StatusEQ(order.StatusUnpaid), order.AddressNotNil())
}

// inSale does one version's worth of the work, and reports whether there may be more.
func (e *erasure) inSale(ctx context.Context, l *Ledger, t *saleTx) (more bool, err error) {
	own := order.And(order.BuyerID(e.buyer), order.SaleID(t.Sale.ID))
	ids, err := t.tx.Order.Query().Where(own, unpaidOrAddressed()).Order(order.ByID()).Limit(rules.MaxBatch).IDs(ctx)
	if err != nil {
		return false, err
	}
	answers, err := l.applyToOrders(ctx, t, forEach(ids, rules.Erase(e.actor)))
	if errors.Is(err, rules.ErrUnchanged) {
		err = nil
	}
	for _, answer := range answers {
		err = cmp.Or(err, answer.err)
	}
	if err != nil || len(ids) == rules.MaxBatch {
		return true, err
	}

	if t.Sale.Admission == sale.AdmissionLine {
		if err := l.leave(ctx, t, e.buyer); err != nil && !errors.Is(err, rules.ErrUnchanged) {
			return false, err
		}
		if err := t.tx.Place.Update().Where(place.BuyerID(e.buyer), place.SaleID(t.Sale.ID)).ClearPerson().Exec(ctx); err != nil {
			return false, err
		}
	}
	named, err := t.tx.Order.Query().Where(own, order.PersonNotNil()).Select(order.FieldSaleID, order.FieldPerson).All(ctx)
	if len(named) == 0 {
		return false, err
	}
	t.Sale.PersonsErased, e.hadPersons = true, append(e.hadPersons, named...)
	return false, t.tx.Order.Update().Where(own, order.PersonNotNil()).ClearPerson().Exec(ctx)
}
