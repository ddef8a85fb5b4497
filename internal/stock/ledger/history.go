package ledger

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// takePositionsSQL reserves the next positions in a merchant's feed. The row stays locked
// until the commit, so a reader never sees a position before all lower ones.
const takePositionsSQL = `
INSERT INTO feeds (id, position) VALUES ($1, $2)
ON CONFLICT (id) DO UPDATE SET position = feeds.position + $2 RETURNING position`

// saveOrderEvents comes last in a transaction, as all of a merchant's sales wait for the feed's lock.
func (all *transaction) saveOrderEvents(ctx context.Context) error {
	var merchants []uuid.UUID
	events := map[uuid.UUID][]rules.OrderEvent{}
	for _, t := range all.saved {
		if merchant := t.Sale.MerchantID; events[merchant] != nil {
			events[merchant] = append(events[merchant], t.OrderEvents...)
		} else if len(t.OrderEvents) > 0 {
			merchants, events[merchant] = append(merchants, merchant), slices.Clip(t.OrderEvents)
		}
	}
	for _, merchant := range merchants {
		if err := all.addToFeed(ctx, merchant, events[merchant], all.saved[len(all.saved)-1].Now); err != nil {
			return err
		}
	}
	return nil
}

func (all *transaction) addToFeed(ctx context.Context, merchant uuid.UUID, events []rules.OrderEvent, at time.Time) error {
	var last int64
	if err := store.ScanRow(ctx, all.tx, takePositionsSQL, []any{merchant, len(events)}, &last); err != nil {
		return err
	}
	first := last - int64(len(events)) + 1
	batch := table{len(events), []batchColumn{
		idColumn("id", func(int) uuid.UUID { return newID() }),
		idColumn("order_id", func(i int) uuid.UUID { return events[i].Order }),
		numberColumn("position", func(i int) int64 { return first + int64(i) }),
		textColumn("kind", func(i int) orderevent.Kind { return events[i].Kind }),
		textColumn("status", func(i int) order.Status { return events[i].Status }),
		optionalIDColumn("actor_id", func(i int) uuid.UUID { return events[i].Actor.User }),
	}}
	if slices.ContainsFunc(events, func(e rules.OrderEvent) bool { return e.Note.Text != nil || e.Actor.Key != uuid.Nil }) {
		batch.columns = append(batch.columns,
			optionalIDColumn("key_id", func(i int) uuid.UUID { return events[i].Actor.Key }),
			optionalTextColumn("note", func(i int) *string { return events[i].Note.Text }),
			listColumn("note_values", func(i int) column.NoteValues { return events[i].Note.Values }),
			optionalTextColumn("reference", func(i int) *string { return events[i].Reference }))
	}
	statement, args := insertSQL("order_events", batch, shared{"merchant_id", merchant}, shared{"at", at})
	return all.ledger.exec(ctx, all.tx, statement, batch, args...)
}

func (t *saleTx) saveSaleEvents(ctx context.Context) error {
	for _, event := range t.SaleEvents {
		create := t.tx.SaleEvent.Create().SetSaleID(t.Sale.ID).SetVersion(t.Sale.Version).
			SetKind(event.Kind).SetAt(t.Now).SetNillableNote(event.Note.Text).SetNoteValues(event.Note.Values)
		if event.Actor != rules.Server {
			create.SetActorID(event.Actor.User)
		}
		if event.Actor.Key != uuid.Nil {
			create.SetKeyID(event.Actor.Key)
		}
		if err := create.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
