package ledger

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/bar"
	"seckill/ent/order"
	"seckill/ent/place"
	"seckill/internal/platform/access"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// Disqualify bars buyers from a sale, cancels their unpaid orders and ends their places. The bars come first,
// so no unit that it frees goes to one of them. A call that breaks off is finished by the same call again.
func (l *Ledger) Disqualify(ctx context.Context, saleID uuid.UUID, buyers []uuid.UUID, reason string, actor access.Actor) (*ent.Sale, error) {
	if err := l.bar(ctx, saleID, buyers, reason, actor); err != nil {
		return nil, err
	}
	unpaid, err := l.db.Order.Query().Where(store.IDIn(order.FieldBuyerID, buyers), order.SaleID(saleID), order.StatusEQ(order.StatusUnpaid)).IDs(ctx)
	if err == nil {
		err = l.ChangeOrders(ctx, saleID, unpaid, rules.Cancel(actor, true))
	}
	var s *ent.Sale
	for more := true; more && err == nil; {
		s, err = l.change(ctx, saleID, saleAlone, func(t *saleTx) error {
			places, err := t.tx.Place.Query().Where(store.IDIn(place.FieldBuyerID, buyers), place.SaleID(saleID), place.Or(
				place.And(place.StatusEQ(place.StatusWaiting), place.Round(t.Sale.Round)),
				place.And(place.StatusEQ(place.StatusOrdered), orderIsReleased))).Limit(rules.MaxBatch).All(ctx)
			if more = len(places) == rules.MaxBatch; len(places) == 0 {
				return cmp.Or(err, rules.ErrUnchanged)
			}
			t.Disqualify(places)
			return t.disqualifyPlaces(ctx, places, false)
		})
	}
	return s, err
}

func (l *Ledger) bar(ctx context.Context, saleID uuid.UUID, buyers []uuid.UUID, reason string, actor access.Actor) error {
	_, err := l.change(ctx, saleID, saleAlone, func(t *saleTx) error {
		barred, err := barredAmong(ctx, t.tx.Bar, saleID, buyers)
		if err != nil {
			return err
		}
		added, err := t.Bar(buyers, barred, reason, actor)
		if err != nil {
			return err
		}
		batch := bulk.Of(len(added),
			bulk.ID("id", func(int) uuid.UUID { return newID() }),
			bulk.ID("buyer_id", func(i int) uuid.UUID { return added[i] }),
		)
		t.pending.add(bulk.Insert("bars", batch, bulk.Value{Name: "sale_id", Value: saleID}))
		return nil
	})
	return err
}

// Barred reports of each buyer whether a sale bars them.
func (l *Ledger) Barred(ctx context.Context, saleID uuid.UUID, buyers []uuid.UUID) (map[uuid.UUID]bool, error) {
	return barredAmong(ctx, l.db.Bar, saleID, buyers)
}

func barredAmong(ctx context.Context, bars *ent.BarClient, saleID uuid.UUID, buyers []uuid.UUID) (map[uuid.UUID]bool, error) {
	barred := map[uuid.UUID]bool{}
	found, err := bars.Query().Where(store.IDIn(bar.FieldBuyerID, buyers), bar.SaleID(saleID)).All(ctx)
	for _, row := range found {
		barred[row.BuyerID] = true
	}
	return barred, err
}

func (t *saleTx) disqualifyPlaces(ctx context.Context, places []*ent.Place, atTurn bool) error {
	if len(places) == 0 {
		return nil
	}
	ids := make([]uuid.UUID, len(places))
	for i, p := range places {
		ids[i] = p.ID
	}
	if err := t.deleteChoices(ctx, places...); err != nil {
		return err
	}
	return t.tx.Place.Update().Where(store.IDIn(place.FieldID, ids)).
		SetStatus(place.StatusDisqualified).SetExcludedAtTurn(atTurn).SetVersion(t.Sale.Version).Exec(ctx)
}
