package line

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/place"
	"seckill/ent/predicate"
	"seckill/internal/platform/page"
	"seckill/internal/stock/rules"
)

// Entrant is a place and its buyer.
type Entrant struct {
	Buyer uuid.UUID
	Place
}

// Entrants returns a page of a sale's places, in the order of joining. No statuses means all.
func (s *Service) Entrants(ctx context.Context, of *ent.Sale, request page.Request, statuses []Status) (page.Page[Entrant], error) {
	query := s.db.Place.Query().Where(place.SaleID(of.ID), request.Oldest(place.FieldJoinedAt))
	var wanted []predicate.Place
	for _, status := range slices.Compact(slices.Sorted(slices.Values(statuses))) {
		wanted = append(wanted, hasStatus(status, of))
	}
	if len(wanted) > 0 {
		query.Where(place.Or(wanted...))
	}
	rows, err := query.All(ctx)
	if err != nil {
		return page.Page[Entrant]{}, err
	}
	entrants, err := s.describe(ctx, of, rows)
	return page.Of(request, entrants, func(e Entrant) page.Cursor { return page.At(e.JoinedAt, e.Ticket) }), err
}

// hasStatus is rules.StatusOf as a condition.
func hasStatus(status Status, of *ent.Sale) predicate.Place {
	missed := place.StatusEQ(Missed)
	if of.Waiting == 0 {
		missed = place.Or(missed, place.And(place.StatusEQ(Waiting), place.VersionLTE(of.Version)))
	}
	if status == Missed {
		return missed
	}
	return place.And(place.StatusEQ(status), place.Not(missed))
}

// describe turns rows of a sale's line into places. It reads the whole line only for the position of one that waits after the draw.
func (s *Service) describe(ctx context.Context, of *ent.Sale, rows []*ent.Place) (entrants []Entrant, err error) {
	var waitingSince int64
	for _, row := range rows {
		e := Entrant{row.BuyerID, placeOf(row, of)}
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
