package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// takePositionsSQL reserves the next positions in a merchant's feed. The row stays locked
// until the commit, so a reader never sees a position before all lower ones.
const takePositionsSQL = `
INSERT INTO feeds (id, position) VALUES ($1, $2)
ON CONFLICT (id) DO UPDATE SET position = feeds.position + $2 RETURNING position`

// takeMilestoneSQL reserves the number of a merchant's next milestone, under the same lock.
const takeMilestoneSQL = `
INSERT INTO feeds (id, position, milestone) VALUES ($1, 0, 1)
ON CONFLICT (id) DO UPDATE SET milestone = feeds.milestone + 1 RETURNING milestone, position`

// finish sends the last writes of a transaction. The feed comes last among them, as all of a merchant's sales wait for the feed's lock.
func (all *transaction) finish(ctx context.Context) error {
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
		all.addToFeed(merchant, events[merchant], all.saved[len(all.saved)-1].Now)
	}
	err := all.flush(ctx)
	for i := 0; i < len(all.saved) && err == nil; i++ {
		err = all.saved[i].saveMilestones(ctx)
	}
	return err
}

func (t *saleTx) saveMilestones(ctx context.Context) error {
	for _, kind := range t.milestones {
		var number, position int64
		err := store.ScanRow(ctx, t.tx, takeMilestoneSQL, []any{t.Sale.MerchantID}, &number, &position)
		if err == nil {
			err = t.tx.Milestone.Create().SetSaleID(t.Sale.ID).SetMerchantID(t.Sale.MerchantID).
				SetNumber(number).SetPosition(position).SetKind(kind).SetAt(t.Now).Exec(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (all *transaction) addToFeed(merchant uuid.UUID, events []rules.OrderEvent, at time.Time) {
	counter := "feeds WHERE id = $1"
	if all.ledger.db.Postgres {
		counter = bulk.Returned(len(all.pending.statements))
	}
	all.pending.add(bulk.Statement{Text: takePositionsSQL, Args: []any{merchant, len(events)}})
	batch := bulk.Of(len(events),
		bulk.ID("id", func(int) uuid.UUID { return all.ledger.db.NewID() }),
		bulk.ID("order_id", func(i int) uuid.UUID { return events[i].Order }),
		bulk.Text("kind", func(i int) orderevent.Kind { return events[i].Kind }),
		bulk.Text("status", func(i int) order.Status { return events[i].Status }),
		bulk.OptionalID("actor_id", func(i int) uuid.UUID { return events[i].Actor.User }),
	)
	if slices.ContainsFunc(events, func(e rules.OrderEvent) bool { return e.Note.Text != nil || e.Actor.Key != uuid.Nil }) {
		batch.Columns = append(batch.Columns,
			bulk.OptionalID("key_id", func(i int) uuid.UUID { return events[i].Actor.Key }),
			bulk.OptionalText("note", func(i int) *string { return events[i].Note.Text }),
			bulk.List("note_values", func(i int) column.NoteValues { return events[i].Note.Values }),
			bulk.OptionalText("reference", func(i int) *string { return events[i].Reference }))
	}
	all.pending.add(bulk.Insert("order_events", batch, bulk.Value{Name: "merchant_id", Value: merchant}, bulk.Value{Name: "at", Value: at},
		bulk.Value{Name: "position", Value: bulk.Expression(fmt.Sprintf("(SELECT position FROM %s) - %d + n", counter, len(events)))}))
}

func (t *saleTx) saveSaleEvents(ctx context.Context) error {
	for _, event := range t.SaleEvents {
		if err := newSaleEvent(t.tx, t.Sale, event, t.Now).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

func newSaleEvent(tx *ent.Tx, s *ent.Sale, event rules.SaleEvent, at time.Time) *ent.SaleEventCreate {
	create := tx.SaleEvent.Create().SetSaleID(s.ID).SetVersion(s.Version).
		SetKind(event.Kind).SetAt(at).SetNillableNote(event.Note.Text).SetNoteValues(event.Note.Values)
	if event.Actor != rules.Server {
		create.SetActorID(event.Actor.User)
	}
	if event.Actor.Key != uuid.Nil {
		create.SetKeyID(event.Actor.Key)
	}
	return create
}
