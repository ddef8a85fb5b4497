package ledger

import (
	"context"
	"fmt"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/place"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// entrantsSQL finds the place that each buyer waits in or holds units by, and counts those they have had.
// Like heldByBuyerSQL, it keeps the planner off the sale's indexes.
const entrantsSQL = `
SELECT n,
	(SELECT id FROM places WHERE buyer_id = a.buyer
		AND CASE WHEN sale_id = $1 THEN (status = 'ORDERED' AND NOT (SELECT released FROM orders WHERE orders.id = COALESCE(places.order_id, places.id)))
			OR (status = 'WAITING' AND $2) END),
	(SELECT COUNT(CASE WHEN sale_id = $1 THEN 1 END) FROM places WHERE buyer_id = a.buyer),
	%s
FROM %%s`

// Join gives up to rules.MaxBatch buyers a place in a sale's line.
func (l *Ledger) Join(ctx context.Context, saleID uuid.UUID, requests []rules.JoinRequest) (results []rules.JoinResult, err error) {
	if err := l.db.RequireFormat(); err != nil {
		return nil, err
	}
	_, err = l.change(ctx, saleID, saleAlone, func(t *saleTx) error {
		known, err := l.readEntrants(ctx, t, requests, exclusions|buyersLocked)
		if err != nil {
			return err
		}
		var places []*ent.Place
		if results, places = t.Join(requests, known); len(places) == 0 {
			return rules.ErrUnchanged
		}
		p := places[0]
		err = t.insertVersioned("places", bulk.Of(len(places),
			bulk.ID("id", func(i int) uuid.UUID { return places[i].ID }),
			bulk.ID("buyer_id", func(i int) uuid.UUID { return places[i].BuyerID }),
			bulk.Number("quantity", func(i int) int { return places[i].Quantity }),
			bulk.OptionalID("person", func(i int) uuid.UUID { return places[i].Person }),
			bulk.List("choices", func(i int) column.IDs { return places[i].Choices }),
			bulk.Text("channel", func(i int) place.Channel { return places[i].Channel }),
			bulk.Number("rank", func(i int) int64 { return places[i].Rank }),
		), bulk.Value{Name: "status", Value: p.Status}, bulk.Value{Name: "round", Value: p.Round}, bulk.Value{Name: "drawn", Value: p.Drawn}, bulk.Value{Name: "joined_at", Value: p.JoinedAt})
		return err
	})
	return results, err
}

// readEntrants also gives the change its Buyers.
func (l *Ledger) readEntrants(ctx context.Context, t *saleTx, requests []rules.JoinRequest, wanted facts) (rules.Entrants, error) {
	batch := bulk.Of(len(requests), bulk.ID("buyer", func(i int) uuid.UUID { return requests[i].Buyer }))
	if barsPersons(t.Sale) {
		batch.Columns = append(batch.Columns, bulk.OptionalID("person", func(i int) uuid.UUID { return requests[i].Person }))
	}
	var (
		known             = rules.Entrants{Places: make(map[uuid.UUID]*ent.Place, len(requests)), Joins: map[uuid.UUID]int{}}
		ids               []uuid.UUID
		id                uuid.NullUUID
		n, joins          int64
		suspended, barred bool
	)
	t.Buyers = newStandings(0)
	err := bulk.Statement{Text: fmt.Sprintf(entrantsSQL, l.exclusionsSQL(t.Sale, wanted)), Args: []any{t.Sale.ID, t.Sale.Waiting > 0}, Table: batch}.Query(ctx, l.db, t.tx, func() {
		buyer := requests[n-1].Buyer
		if id.Valid {
			ids = append(ids, id.UUID)
		}
		if joins > 0 {
			known.Joins[buyer] = int(joins)
		}
		if suspended || barred {
			t.Buyers.Suspended[buyer], t.Buyers.Barred[buyer] = suspended, barred
		}
	}, &n, &id, &joins, &suspended, &barred)
	if err == nil {
		known.Persons, err = t.personsInLine(ctx, requests)
	}
	if err != nil || len(ids) == 0 {
		return known, err
	}
	places, err := t.tx.Place.Query().Where(place.IDIn(ids...)).All(ctx)
	for _, p := range places {
		known.Places[p.BuyerID] = p
	}
	return known, err
}

// personsInLine returns those of the requests' persons who wait in the line, or hold an order from it.
func (t *saleTx) personsInLine(ctx context.Context, requests []rules.JoinRequest) (map[uuid.UUID]bool, error) {
	var persons []uuid.UUID
	for _, request := range requests {
		if request.Person != uuid.Nil {
			persons = append(persons, request.Person)
		}
	}
	placed := map[uuid.UUID]bool{}
	if len(persons) == 0 {
		return placed, nil
	}
	places, err := t.tx.Place.Query().Where(store.IDIn(place.FieldPerson, persons), place.Not(orderIsReleased)).All(ctx)
	for _, p := range places {
		if p.Status == place.StatusOrdered || (p.Status == place.StatusWaiting && t.Sale.Waiting > 0) {
			placed[p.Person] = true
		}
	}
	return placed, err
}

func orderIsReleased(s *sql.Selector) {
	s.Where(sql.ExprP("COALESCE((SELECT released FROM orders WHERE orders.id = COALESCE(places.order_id, places.id)), false)"))
}

// Leave takes a buyer out of a sale's line, if they are waiting in it.
func (l *Ledger) Leave(ctx context.Context, saleID, buyer uuid.UUID) error {
	_, err := l.change(ctx, saleID, saleAlone, func(t *saleTx) error { return l.leave(ctx, t, buyer) })
	return err
}

func (l *Ledger) leave(ctx context.Context, t *saleTx, buyer uuid.UUID) error {
	known, err := l.readEntrants(ctx, t, []rules.JoinRequest{{Buyer: buyer}}, 0)
	if err != nil {
		return err
	}
	p := known.Places[buyer]
	if err := t.Leave(p); err != nil {
		return err
	}
	return t.tx.Place.Update().Where(place.ID(p.ID)).SetStatus(p.Status).SetDrawn(p.Drawn).SetVersion(t.Sale.Version).Exec(ctx)
}
