package ledger

import (
	"context"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/place"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// placesLimit bounds the places read at a time. It exceeds rules.MaxBatch, so each read covers a whole version.
const placesLimit = 20 * rules.MaxBatch

// placesSinceSQL is written by hand because a draw waits for it, and ent takes twice as long over a row.
const placesSinceSQL = `
SELECT id, buyer_id, quantity, choices, rank, status, drawn, free, order_id, joined_at, version
FROM places WHERE sale_id = $1 AND version > $2 ORDER BY version LIMIT $3`

// PlacesSince returns, from one snapshot, a sale and a bounded number of its
// places that changed after a mark, with the version up to which they are complete.
func (l *Ledger) PlacesSince(ctx context.Context, saleID uuid.UUID, from Mark) (sale *ent.Sale, places []*ent.Place, to int64, err error) {
	err = l.db.Snapshot(ctx, func(tx *ent.Tx) (err error) {
		if sale, err = l.saleAfter(ctx, tx, saleID, from); err != nil {
			return err
		}
		var order uuid.NullUUID
		p := ent.Place{SaleID: saleID}
		err = store.ScanRows(ctx, tx, placesSinceSQL, []any{saleID, from.Version, placesLimit}, func() {
			p.OrderID = order.UUID
			places, p.Choices = append(places, new(p)), nil
		}, &p.ID, &p.BuyerID, &p.Quantity, &p.Choices, &p.Rank, &p.Status, &p.Drawn, &p.Free, &order, &p.JoinedAt, &p.Version)
		if to = sale.Version; len(places) == placesLimit {
			to = places[placesLimit-1].Version - 1
		}
		return err
	})
	return sale, places, to, err
}

// isWaitedFor reports whether someone in the line waits for an order's variant, or its own buyer or person waits.
func (t *saleTx) isWaitedFor(ctx context.Context, o *ent.Order) (bool, error) {
	if t.Sale.Waiting == 0 || o.VariantID == uuid.Nil {
		return t.Sale.Waiting > 0, nil
	}
	lists := func(s *sql.Selector) { s.Where(sql.Contains(s.C(place.FieldChoices), o.VariantID.String())) }
	return t.tx.Place.Query().Where(place.SaleID(t.Sale.ID), place.Round(t.Sale.Round), place.StatusEQ(place.StatusWaiting),
		place.Or(lists, place.BuyerID(o.BuyerID), place.Person(o.Person))).Exist(ctx)
}
