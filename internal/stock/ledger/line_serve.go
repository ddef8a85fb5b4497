package ledger

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/place"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

const servePlacesSQL = `
UPDATE places SET status = 'ORDERED', version = $1, ordered_version = $1, free = a.free, order_id = a.order_id FROM %s WHERE places.id = a.id`

// Head returns, in their order, up to rules.MaxBatch of the first tickets that what a sale has free could serve. It
// must skip none of those, but may have some that wait no longer. It is called under the sale's lock, and must not block.
type Head func(locked *ent.Sale) []uuid.UUID

// Serve takes the next step of a sale's line. It returns the sale as it then stands, and how many places have had their turn.
func (l *Ledger) Serve(ctx context.Context, saleID uuid.UUID, head Head) (*ent.Sale, int, error) {
	var turns rules.Turns
	sale, err := l.change(ctx, saleID, saleAlone, func(t *saleTx) error {
		first, err := l.readHead(ctx, t, head)
		if err != nil {
			return err
		}
		if turns, err = t.Serve(first); err != nil {
			return err
		}
		if err := t.disqualifyPlaces(ctx, turns.Excluded, true); err != nil {
			return err
		}
		served := turns.Served
		err = t.addVersioned(bulk.Statement{Text: servePlacesSQL, Args: []any{t.Sale.Version}, Table: bulk.Of(len(served),
			bulk.ID("id", func(i int) uuid.UUID { return served[i].ID }),
			bulk.Number("free", func(i int) int { return served[i].Free }),
			bulk.ID("order_id", func(i int) uuid.UUID { return served[i].OrderID }),
		)})
		if err != nil {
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
func (l *Ledger) readHead(ctx context.Context, t *saleTx, head Head) (first []*ent.Place, err error) {
	if !rules.GivesTurns(t.Sale, t.Now) {
		return nil, nil
	}
	tickets := head(t.Sale)
	if len(tickets) == 0 {
		return nil, nil
	}
	rows, err := t.tx.Place.Query().Where(store.IDIn(place.FieldID, tickets)).All(ctx)
	byTicket := make(map[uuid.UUID]*ent.Place, len(rows))
	for _, p := range rows {
		byTicket[p.ID] = p
	}
	var buyers []rules.Attempt
	for _, ticket := range tickets {
		if p := byTicket[ticket]; p != nil && p.Status == place.StatusWaiting {
			first, buyers = append(first, p), append(buyers, rules.Attempt{Buyer: p.BuyerID, Person: p.Person})
		}
	}
	if err == nil && len(first) > 0 {
		t.Buyers, _, err = l.lookUp(ctx, t.tx, t.Sale, buyers, heldUnits|exclusions)
	}
	return first, err
}
