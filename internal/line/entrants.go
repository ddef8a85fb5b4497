package line

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/place"
	"seckill/ent/predicate"
	"seckill/ent/sale"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// Entrant is a place and its buyer.
type Entrant struct {
	Buyer uuid.UUID
	Place
	// Won has the id, the status and the name of the variant of the place's order, if it has one.
	Won *ent.Order
}

// Entrants returns a page of a sale's places, in the order of joining. No statuses means all.
// A page of a search may be short, or empty, and still have a next one.
func (s *Service) Entrants(ctx context.Context, of *ent.Sale, request page.Request, statuses []Status, search Search) (found page.Page[Entrant], err error) {
	if search.Text, err = text.Optional(text.Line, "search", search.Text, maxSearch); err != nil {
		return found, err
	}
	among, wanted := place.SaleID(of.ID), hasAnyStatus(statuses, of)
	var readTo page.Cursor
	if search.Text != nil {
		var tickets []uuid.UUID
		if tickets, readTo, err = s.find(ctx, of, request, wanted, search); err != nil {
			return found, err
		}
		among = place.IDIn(tickets...)
	}
	var rows []*ent.Place
	err = s.inOrderOfJoining(ctx, request, func(places *ent.PlaceQuery) (err error) {
		rows, err = places.Where(among, wanted).All(ctx)
		return err
	})
	if err != nil {
		return found, err
	}
	entrants, err := s.describe(ctx, of, rows)
	if err != nil {
		return found, err
	}
	found = page.Of(request, entrants, func(e Entrant) page.Cursor { return page.At(e.JoinedAt, e.Ticket) })
	if readTo != (page.Cursor{}) {
		found.HasNext, found.End = true, readTo
	}
	return found, s.addOrders(ctx, found.Rows)
}

// inOrderOfJoining gives read the query for a page. Postgres must follow the index from the cursor
// on: it takes a new line for a short one, and would read and sort the rest of it for every page.
func (s *Service) inOrderOfJoining(ctx context.Context, request page.Request, read func(*ent.PlaceQuery) error) error {
	return s.db.Snapshot(ctx, func(tx *ent.Tx) error {
		if s.db.Postgres {
			if err := store.Exec(ctx, tx, "SET LOCAL enable_sort = off"); err != nil {
				return err
			}
		}
		return read(tx.Place.Query().Where(request.Oldest(place.FieldJoinedAt)))
	})
}

func (s *Service) addOrders(ctx context.Context, entrants []Entrant) error {
	winners := map[uuid.UUID]*Entrant{}
	for i, e := range entrants {
		if e.Order != uuid.Nil {
			winners[e.Order] = &entrants[i]
		}
	}
	if len(winners) == 0 {
		return nil
	}
	orders, err := s.db.Order.Query().Where(store.IDIn(order.FieldID, slices.Collect(maps.Keys(winners)))).
		Select(order.FieldStatus, order.FieldVariantName).All(ctx)
	for _, o := range orders {
		winners[o.ID].Won = o
	}
	return err
}

// hasAnyStatus is rules.StatusOf as a condition. It is an expression, which keeps a planner off the indexes of statuses and versions.
func hasAnyStatus(statuses []Status, of *ent.Sale) predicate.Place {
	return func(s *sql.Selector) {
		if len(statuses) == 0 {
			return
		}
		shown := "(places.status || '')"
		if of.Waiting == 0 {
			shown = fmt.Sprintf("(CASE WHEN places.status = '%s' AND places.version <= %d THEN '%s' ELSE places.status END)", Waiting, of.Version, Missed)
		}
		var wanted []any
		for _, status := range slices.Compact(slices.Sorted(slices.Values(statuses))) {
			wanted = append(wanted, string(status))
		}
		s.Where(sql.P(func(b *sql.Builder) { b.WriteString(shown + " IN (").Args(wanted...).WriteString(")") }))
	}
}

// describe turns rows of a sale's line into places. It reads the whole line only for the position of one that waits after the draw.
func (s *Service) describe(ctx context.Context, of *ent.Sale, rows []*ent.Place) (entrants []Entrant, err error) {
	var waitingSince int64
	for _, row := range rows {
		e := Entrant{Buyer: row.BuyerID, Place: placeOf(row, of)}
		if e.Status == Waiting {
			waitingSince = max(waitingSince, row.Version)
		}
		entrants = append(entrants, e)
	}
	if waitingSince == 0 || of.DrawnAt == nil {
		return entrants, nil
	}
	_, err = s.read(ctx, of.ID, reading{atLeast: waitingSince, read: func(v *lineCache) {
		for i := range entrants {
			v.locate(&entrants[i].Place)
		}
	}})
	if err != nil {
		return nil, err
	}
	return entrants, nil
}

// Totals counts a sale's places by status.
func (s *Service) Totals(ctx context.Context, of *ent.Sale) (map[Status]int, error) {
	var groups []struct {
		Status  place.Status
		Count   int
		Version int64 `sql:"max"`
	}
	err := s.db.Place.Query().Where(place.SaleID(of.ID)).GroupBy(place.FieldStatus).Aggregate(ent.Count(), ent.As(ent.Max(place.FieldVersion), "max")).Scan(ctx, &groups)
	totals := map[Status]int{}
	for _, group := range groups {
		totals[rules.StatusOf(&ent.Place{Status: group.Status, Version: group.Version}, of)] += group.Count
	}
	return totals, err
}

// StandingOrders counts the winners of a line whose orders have not been cancelled, expired or refunded.
func (s *Service) StandingOrders(ctx context.Context, of *ent.Sale) (int, error) {
	if of.Admission != sale.AdmissionLine {
		return 0, nil
	}
	return s.db.Order.Query().Where(order.SaleID(of.ID), order.StatusNotIn(order.StatusCancelled, order.StatusExpired, order.StatusRefunded)).Count(ctx)
}
