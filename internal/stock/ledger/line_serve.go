package ledger

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/place"
	"seckill/internal/platform/bulk"
	"seckill/internal/stock/rules"
)

const servePlacesSQL = `UPDATE places SET status = 'ORDERED', version = $1, ordered_version = $1, free = a.free FROM %s WHERE places.id = a.id`

// Serve gives up to rules.MaxBatch places from the head of a sale's line their turn.
// It returns the sale as it then stands, and how many those were.
func (l *Ledger) Serve(ctx context.Context, saleID uuid.UUID) (*ent.Sale, int, error) {
	var turns rules.Turns
	sale, err := l.change(ctx, saleID, saleAlone, func(t *saleTx) error {
		head, err := l.readHead(ctx, t)
		if err != nil {
			return err
		}
		if turns, err = t.Serve(head); err != nil {
			return err
		}
		if err := t.disqualifyPlaces(ctx, turns.Excluded, true); err != nil {
			return err
		}
		served := turns.Served
		err = t.addVersioned(bulk.Statement{Text: servePlacesSQL, Args: []any{t.Sale.Version}, Table: bulk.Of(len(served),
			bulk.ID("id", func(i int) uuid.UUID { return served[i].ID }),
			bulk.Number("free", func(i int) int { return served[i].Free }),
		)})
		if err != nil {
			return err
		}
		if err := t.deleteChoices(ctx, served...); err != nil {
			return err
		}
		return t.insertOrders(ctx, turns.Orders)
	})
	if err != nil {
		return nil, 0, err
	}
	return sale, len(turns.Served) + len(turns.Excluded), nil
}

// readHead reads the places whose turn it may be, and how their buyers stand. It need
// not lock those, as an erasure ends a buyer's place under the sale's lock.
func (l *Ledger) readHead(ctx context.Context, t *saleTx) ([]*ent.Place, error) {
	if !rules.GivesTurns(t.Sale, t.Now) {
		return nil, nil
	}
	head, err := t.headOfLine(ctx)
	if err != nil || len(head) == 0 {
		return nil, err
	}
	buyers := make([]rules.Attempt, len(head))
	for i, p := range head {
		buyers[i] = rules.Attempt{Buyer: p.BuyerID, Person: p.Person}
	}
	t.Buyers, _, err = l.lookUp(ctx, t.tx, t.Sale, buyers, heldUnits|exclusions)
	return head, err
}

// placesLimit bounds the places read at a time. It exceeds rules.MaxBatch, so each read covers a whole version.
const placesLimit = 20 * rules.MaxBatch

// PlacesSince returns, from one snapshot, a sale and a bounded number of its
// places that changed after a mark, with the version up to which they are complete.
func (l *Ledger) PlacesSince(ctx context.Context, saleID uuid.UUID, from Mark) (sale *ent.Sale, places []*ent.Place, to int64, err error) {
	err = l.db.Snapshot(ctx, func(tx *ent.Tx) (err error) {
		if sale, err = l.saleAfter(ctx, tx, saleID, from); err != nil {
			return err
		}
		places, err = tx.Place.Query().Where(place.SaleID(saleID), place.VersionGT(from.Version)).
			Order(place.ByVersion()).Limit(placesLimit).All(ctx)
		if to = sale.Version; len(places) == placesLimit {
			to = places[placesLimit-1].Version - 1
		}
		return err
	})
	return sale, places, to, err
}
