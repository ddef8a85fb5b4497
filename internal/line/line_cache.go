package line

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/place"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

// TicketsPerPage is the most tickets in one answer.
const TicketsPerPage = 5000

// Status is how a place stands.
type Status string

// The statuses of a place. Missed is stored nowhere: it is Waiting in a round that is over.
const (
	Waiting      Status = "WAITING"
	Ordered      Status = "ORDERED"
	Left         Status = "LEFT"
	Disqualified Status = "DISQUALIFIED"
	Missed       Status = "MISSED"
)

// Place is a buyer's place as they see it. Once it is Ordered, the order has the ticket's id.
type Place struct {
	Ticket, Sale uuid.UUID
	Status       Status
	Quantity     int
	// Choices are followed by uuid.Nil.
	Choices  [rules.MaxChoices]uuid.UUID
	JoinedAt time.Time
	// Position counts from 1. It is 0 before the draw, and unless the place is Waiting.
	Position, UnitsAhead int
}

func placeOf(row *ent.Place) Place {
	p := Place{Ticket: row.ID, Sale: row.SaleID, Status: Status(row.Status), Quantity: row.Quantity, JoinedAt: row.JoinedAt}
	copy(p.Choices[:], row.Choices)
	return p
}

// lineCache is this instance's copy of a line. It follows the ledger by version, as
// a gate does, so any number of watchers cost one read for each change.
type lineCache struct {
	// sale is from the snapshot of the last read.
	sale    *ent.Sale
	version int64
	// places are in the order of the line once counted.
	places   []*cachedPlace
	byTicket map[uuid.UUID]*cachedPlace
	byBuyer  map[uuid.UUID]*cachedPlace
	sorted   bool
	counted  bool
	// drawn is the result of the draw, which never changes.
	drawn []uuid.UUID
}

type cachedPlace struct {
	ticket                    uuid.UUID
	rank, joinedMilli, ahead  int64
	quantity, round, position int32
	// choices count the sale's variants from 1.
	choices                            [rules.MaxChoices]uint8
	ordered, left, disqualified, drawn bool
}

// reading is something to look up in a cache.
type reading struct {
	// fresh asks the database even if the sale cache knows of no change.
	fresh bool
	// atLeast is a version that the reader has seen, and the sale cache may not have.
	atLeast int64
	read    func(*lineCache)
}

func (s *Service) readBatch(ctx context.Context, saleID uuid.UUID, readings []reading) ([]struct{}, error) {
	v, _ := s.caches.ComputeIfAbsent(saleID, func() (*lineCache, bool) { return newLineCache(), false })
	known, err := s.sales.Sale(ctx, saleID)
	if err != nil {
		return nil, err
	}
	behind := v.sale == nil || known == nil || v.version < v.sale.Version || ledger.MarkOf(known) != v.mark() ||
		slices.ContainsFunc(readings, func(r reading) bool { return r.fresh || v.version < r.atLeast })
	for behind {
		sale, places, to, err := s.ledger.PlacesSince(ctx, saleID, v.mark())
		switch {
		case ent.IsNotFound(err):
			return nil, fault.Missing("saleId", "sale")
		case errors.Is(err, ledger.ErrOtherHistory):
			*v = *newLineCache()
		case err != nil:
			return nil, err
		default:
			v.apply(sale, places, to)
			behind = to < sale.Version
		}
	}
	v.count()
	for _, r := range readings {
		r.read(v)
	}
	return make([]struct{}, len(readings)), nil
}

func newLineCache() *lineCache {
	return &lineCache{byTicket: map[uuid.UUID]*cachedPlace{}, byBuyer: map[uuid.UUID]*cachedPlace{}}
}

func (v *lineCache) mark() ledger.Mark {
	if v.sale == nil {
		return ledger.Mark{}
	}
	return ledger.Mark{Version: v.version, Revision: v.sale.Revision}
}

func (v *lineCache) apply(sale *ent.Sale, places []*ent.Place, to int64) {
	v.counted = v.counted && len(places) == 0 && sale.Round == v.sale.Round
	v.sale, v.version = sale, to
	for _, p := range places {
		at := v.byTicket[p.ID]
		if at == nil {
			at = &cachedPlace{ticket: p.ID, rank: p.Rank, joinedMilli: p.JoinedAt.UnixMilli(), quantity: int32(p.Quantity), round: int32(p.Round)}
			for i, variant := range p.Choices {
				at.choices[i] = uint8(sale.Variants.Index(variant) + 1)
			}
			v.sorted = v.sorted && (len(v.places) == 0 || comparePlaces(v.places[len(v.places)-1], at) < 0)
			v.byTicket[p.ID], v.places = at, append(v.places, at)
			// Late ranks rise with the version. Before the draw, a buyer's place has had its last change when they join again.
			if last := v.byBuyer[p.BuyerID]; last == nil || last.rank < max(at.rank, rules.FirstLateRank) {
				v.byBuyer[p.BuyerID] = at
			}
		}
		at.ordered, at.left, at.drawn = p.Status == place.StatusOrdered, p.Status == place.StatusLeft, p.Drawn
		at.disqualified = p.Status == place.StatusDisqualified
	}
}

func comparePlaces(a, b *cachedPlace) int {
	return rules.ComparePlaces(a.rank, a.ticket, b.rank, b.ticket)
}

// count numbers those who wait. Before the draw their order is a secret, and is not worked out.
func (v *lineCache) count() {
	if v.counted || v.sale.DrawnAt == nil {
		return
	}
	if !v.sorted {
		slices.SortFunc(v.places, comparePlaces)
	}
	var position int32
	var ahead int64
	for _, at := range v.places {
		if v.status(at) == Waiting {
			position++
			at.position, at.ahead = position, ahead
			ahead += int64(at.quantity)
		}
	}
	v.sorted, v.counted = true, true
}

func (v *lineCache) status(at *cachedPlace) Status {
	switch {
	case at.ordered:
		return Ordered
	case at.disqualified:
		return Disqualified
	case at.left:
		return Left
	case int(at.round) < v.sale.Round:
		return Missed
	default:
		return Waiting
	}
}

func (s *Service) place(ctx context.Context, saleID, buyer uuid.UUID, fresh bool) (*Place, error) {
	var found *Place
	_, err := s.reads.Do(ctx, saleID, reading{fresh: fresh, read: func(v *lineCache) {
		at := v.byBuyer[buyer]
		if at == nil {
			return
		}
		found = &Place{Ticket: at.ticket, Sale: saleID, Status: v.status(at), Quantity: int(at.quantity), JoinedAt: time.UnixMilli(at.joinedMilli)}
		for i, nth := range at.choices {
			if nth > 0 {
				found.Choices[i] = v.sale.Variants[nth-1].ID
			}
		}
		if found.Status == Waiting {
			found.Position, found.UnitsAhead = int(at.position), int(at.ahead)
		}
	}})
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, errNoPlace
	}
	return found, nil
}

// Tickets returns a page of a sale's draw, in the order drawn.
func (s *Service) Tickets(ctx context.Context, sale *ent.Sale, offset int) ([]uuid.UUID, error) {
	if offset < 0 {
		return nil, fault.Invalid("offset", "NEGATIVE", "must not be negative")
	}
	if sale.DrawnAt == nil {
		return nil, nil
	}
	var tickets []uuid.UUID
	_, err := s.reads.Do(ctx, sale.ID, reading{atLeast: sale.Version, read: func(v *lineCache) {
		if v.drawn == nil && v.sale.DrawnAt != nil {
			v.drawn = []uuid.UUID{}
			for _, at := range v.places {
				if at.drawn {
					v.drawn = append(v.drawn, at.ticket)
				}
			}
		}
		tickets = v.drawn[min(offset, len(v.drawn)):min(offset+TicketsPerPage, len(v.drawn))]
	}})
	if err != nil {
		return nil, err
	}
	return tickets, nil
}
