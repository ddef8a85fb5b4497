package ledger

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/place"
	"seckill/ent/sale"
	"seckill/internal/fault"
	"seckill/internal/store"
)

// RequireNoBusiness says what would be left undone if a user went: goods to receive, sales to run or orders to ship.
func RequireNoBusiness(ctx context.Context, tx *ent.Tx, id uuid.UUID) error {
	for _, check := range []struct {
		exists  func(context.Context) (bool, error)
		problem string
	}{
		{
			tx.Order.Query().Where(order.BuyerID(id), order.StatusEQ(order.StatusPaid)).Exist,
			"The account has a paid order that is not shipped yet. It must be shipped or refunded first.",
		},
		{
			tx.Sale.Query().Where(sale.MerchantID(id), sale.Or(sale.Active(true), sale.ReviewEQ(sale.ReviewPending))).Exist,
			"The account has a sale that is pending or not over. Withdraw or end it first.",
		},
		{
			tx.Order.Query().Where(order.StatusIn(order.StatusUnpaid, order.StatusPaid), order.HasSaleWith(sale.MerchantID(id))).Exist,
			"The account's shop has orders that are unpaid or not shipped yet. Cancel, ship or refund them first.",
		},
	} {
		if found, err := check.exists(ctx); err != nil {
			return err
		} else if found {
			return fault.New(fault.InvalidState, "%s", check.problem)
		}
	}
	return nil
}

// RequireNoLimitHeld keeps a buyer from coming back under a new account to buy past a sale's limit.
func RequireNoLimitHeld(ctx context.Context, tx *ent.Tx, buyer uuid.UUID) error {
	held, err := tx.Order.Query().Where(order.BuyerID(buyer), order.Released(false), order.StatusNEQ(order.StatusUnpaid),
		order.HasSaleWith(sale.Active(true), sale.PerBuyerLimitGT(0))).Exist(ctx)
	if held {
		return fault.New(fault.InvalidState, "You bought in a sale that limits each buyer and is not over. Wait for its end, or ask the shop.")
	}
	return err
}

// LeaveAll takes a buyer out of every line in which they wait.
func (l *Ledger) LeaveAll(ctx context.Context, buyer uuid.UUID) error {
	places, err := l.db.Place.Query().
		Where(place.BuyerID(buyer), place.StatusEQ(place.StatusWaiting), place.HasSaleWith(sale.Active(true))).All(ctx)
	for _, p := range places {
		if err := l.Leave(ctx, p.SaleID, buyer); err != nil {
			return err
		}
	}
	return err
}

// EraseAddresses takes recipient, phone and address off a buyer's orders, and
// tells each merchant's feed. The caller holds the buyer's row. No sale is
// locked, as no unit moves, and no change of a closed order writes an address.
func EraseAddresses(ctx context.Context, tx *ent.Tx, buyer, actor uuid.UUID) error {
	open, err := tx.Order.Query().Where(order.BuyerID(buyer), order.StatusIn(order.StatusUnpaid, order.StatusPaid)).Exist(ctx)
	if err != nil {
		return err
	}
	if open {
		return fault.New(fault.InvalidState, "The account has just got a new order. Try again.")
	}
	ids, err := tx.Order.Query().Where(order.BuyerID(buyer), order.AddressNotNil()).IDs(ctx)
	if err != nil {
		return err
	}

	var orders []*ent.Order
	for chunk := range slices.Chunk(ids, MaxBatch) {
		if err := tx.Order.Update().Where(order.IDIn(chunk...)).ClearRecipient().ClearRecipientPhone().ClearAddress().Exec(ctx); err != nil {
			return err
		}
		// The update has locked them, so these are the statuses that the events follow.
		erased, err := tx.Order.Query().Where(order.IDIn(chunk...)).WithSale().All(ctx)
		if err != nil {
			return err
		}
		orders = append(orders, erased...)
	}
	// Feeds are locked in one order, so that two erasures cannot deadlock.
	slices.SortFunc(orders, func(a, b *ent.Order) int {
		return slices.Compare(a.Edges.Sale.MerchantID[:], b.Edges.Sale.MerchantID[:])
	})
	for _, o := range orders {
		e := &entry{tx: tx, sale: o.Edges.Sale, now: store.Now()}
		e.remember(o, orderevent.KindAddressChanged, actor, new("erased with the buyer's account"))
		if err := e.saveHistory(ctx); err != nil {
			return err
		}
	}
	return nil
}
