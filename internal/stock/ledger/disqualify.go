package ledger

import (
	"cmp"
	"context"
	"slices"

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

// Disqualify bars buyers from a sale, with the other accounts of their persons,
// cancels their unpaid orders and ends their places. The bars come first,
// so no unit that it frees goes to one of them. A call that breaks off is finished by the same call again.
func (l *Ledger) Disqualify(ctx context.Context, saleID uuid.UUID, buyers []uuid.UUID, reason string, actor access.Actor) (*ent.Sale, error) {
	buyers, err := l.withSamePersons(ctx, saleID, buyers)
	if err != nil {
		return nil, err
	}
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
			places, err := t.tx.Place.Query().Where(store.IDIn(place.FieldBuyerID, buyers), place.SaleID(saleID), place.StatusNotIn(place.StatusLeft, place.StatusDisqualified)).Limit(rules.MaxBatch).All(ctx)
			if more = len(places) == rules.MaxBatch; len(places) == 0 {
				return cmp.Or(err, rules.ErrUnchanged)
			}
			t.Disqualify(places)
			return t.disqualifyPlaces(ctx, places, false)
		})
	}
	return s, err
}

// samePersonsSQL finds the accounts that have entered the sale $1 as the same person as one of the batch.
const samePersonsSQL = `
WITH named AS (SELECT buyer FROM %s), persons AS (
	SELECT person FROM named JOIN orders ON buyer_id = buyer AND sale_id = $1
	UNION SELECT person FROM named JOIN places ON buyer_id = buyer WHERE CASE WHEN sale_id = $1 THEN true END)
SELECT buyer_id FROM persons JOIN orders ON orders.person = persons.person
UNION SELECT buyer_id FROM persons JOIN places ON places.person = persons.person ORDER BY 1`

func (l *Ledger) withSamePersons(ctx context.Context, saleID uuid.UUID, buyers []uuid.UUID) ([]uuid.UUID, error) {
	all := slices.Clone(buyers)
	err := l.db.Snapshot(ctx, func(tx *ent.Tx) error {
		var other uuid.UUID
		batch := bulk.Of(len(buyers), bulk.ID("buyer", func(i int) uuid.UUID { return buyers[i] }))
		return bulk.Statement{Text: samePersonsSQL, Args: []any{saleID}, Table: batch}.Query(ctx, l.db, tx, func() {
			if !slices.Contains(buyers, other) {
				all = append(all, other)
			}
		}, &other)
	})
	return all, err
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
			bulk.ID("id", func(int) uuid.UUID { return t.NewID() }),
			bulk.ID("buyer_id", func(i int) uuid.UUID { return added[i] }),
		)
		t.pending.add(bulk.Insert("bars", batch, bulk.Value{Name: "sale_id", Value: saleID}))
		return nil
	})
	return err
}

// Barred reports of the buyer of each attempt whether a sale bars them, or the person that they come as.
func (l *Ledger) Barred(ctx context.Context, of *ent.Sale, attempts []rules.Attempt) (barred map[uuid.UUID]bool, err error) {
	err = l.db.Snapshot(ctx, func(tx *ent.Tx) error {
		standings, _, err := l.lookUp(ctx, tx, of, attempts, exclusions)
		barred = standings.Barred
		return err
	})
	return barred, err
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
	return t.tx.Place.Update().Where(store.IDIn(place.FieldID, ids)).
		SetStatus(place.StatusDisqualified).SetExcludedAtTurn(atTurn).SetVersion(t.Sale.Version).Exec(ctx)
}
