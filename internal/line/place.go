package line

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/place"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// Status is how a place stands.
type Status = place.Status

// The statuses of a place.
const (
	Waiting      = place.StatusWaiting
	Ordered      = place.StatusOrdered
	Left         = place.StatusLeft
	Disqualified = place.StatusDisqualified
	Missed       = place.StatusMissed
)

// Place is a buyer's place as they see it.
type Place struct {
	Ticket, Sale uuid.UUID
	// Order is uuid.Nil until the place has had its turn.
	Order    uuid.UUID
	Status   Status
	Quantity int
	// Choices are followed by uuid.Nil.
	Choices  [rules.MaxChoices]uuid.UUID
	JoinedAt time.Time
	// Position counts from 1. It is 0 before the draw, and unless the place is Waiting.
	Position, UnitsAhead int
	SoldOut              bool
}

// placeOf takes a sale that was read before the row, or with it.
func placeOf(row *ent.Place, of *ent.Sale) Place {
	p := Place{Ticket: row.ID, Sale: row.SaleID, Order: rules.OrderOf(row), Status: rules.StatusOf(row, of), Quantity: row.Quantity, JoinedAt: row.JoinedAt}
	copy(p.Choices[:], row.Choices)
	p.SoldOut = p.Status == Waiting && rules.IsSoldOut(of, row.Choices)
	return p
}

// joinedLater tells which of a buyer's places is the latest, without a clock. Release 2 stored a
// secret rank for those that were taken before the draw, and of them only the last can be in it.
func joinedLater(rank int64, drawn bool, thanRank int64, thanDrawn bool) bool {
	if max(rank, thanRank) >= rules.FirstLateRank {
		return rank > thanRank
	}
	return drawn || !thanDrawn
}

func newOwnPlacesLoader(db *store.DB) *batch.Loader[batch.List[ent.Place]] {
	return batch.NewListLoader(func(p *ent.Place) uuid.UUID { return p.BuyerID },
		func(ctx context.Context, buyers []uuid.UUID) ([]*ent.Place, error) {
			return db.Place.Query().Where(store.IDIn(place.FieldBuyerID, buyers)).Order(place.ByVersion()).All(ctx)
		})
}

// place returns a buyer's latest. A settled line is never loaded for that.
func (s *Service) place(ctx context.Context, saleID, buyer uuid.UUID, fresh bool) (found *Place, err error) {
	of, err := s.sales.Sale(ctx, saleID)
	switch {
	case of == nil:
	case of.Active:
		_, err = s.read(ctx, saleID, reading{fresh: fresh, read: func(v *lineCache) { found = v.placeOf(buyer) }})
	default:
		found, err = s.storedPlace(ctx, of, buyer)
	}
	if err != nil || found == nil {
		return nil, cmp.Or[error](err, errNoPlace)
	}
	return found, nil
}

func (s *Service) storedPlace(ctx context.Context, of *ent.Sale, buyer uuid.UUID) (*Place, error) {
	own, err := s.ownPlaces.Load(ctx, buyer)
	var latest *ent.Place
	for _, p := range own.Rows() {
		if p.SaleID == of.ID && (latest == nil || joinedLater(p.Rank, p.Drawn, latest.Rank, latest.Drawn)) {
			latest = p
		}
	}
	if latest == nil {
		return nil, err
	}
	return new(placeOf(latest, of)), nil
}
