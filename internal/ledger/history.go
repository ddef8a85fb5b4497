package ledger

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/orderevent"
)

// Server is the actor of what nobody asked for, such as an expiry.
var Server = uuid.Nil

// remember adds a change, already made to o, to the history that is saved with the entry.
func (e *entry) remember(o *ent.Order, kind orderevent.Kind, actor uuid.UUID, note *string) {
	o.Version = e.sale.Version
	event := e.tx.OrderEvent.Create().SetOrderID(o.ID).SetMerchantID(e.sale.MerchantID).
		SetKind(kind).SetStatus(orderevent.Status(o.Status)).SetAt(e.now).SetNillableNote(note)
	if actor != Server {
		event.SetActorID(actor)
	}
	e.events = append(e.events, event)
}

func (e *entry) saveHistory(ctx context.Context) error {
	if len(e.events) == 0 {
		return nil
	}
	before, err := e.takePositions(ctx, len(e.events))
	if err != nil {
		return err
	}
	for i, event := range e.events {
		event.SetPosition(before + int64(i) + 1)
	}
	return e.tx.OrderEvent.CreateBulk(e.events...).Exec(ctx)
}

// takePositions reserves the next positions in the merchant's feed, and returns
// the one before them. The row stays locked until the commit, so a reader never
// sees a position before all lower ones. It is the last lock that a change takes.
func (e *entry) takePositions(ctx context.Context, count int) (int64, error) {
	var last int64
	err := scanRow(ctx, e.tx, `
		INSERT INTO feeds (id, position) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET position = feeds.position + $2 RETURNING position`,
		[]any{e.sale.MerchantID, count}, &last)
	return last - int64(count), err
}
