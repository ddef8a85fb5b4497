package line

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

// lineCache is this instance's copy of a running line. It follows the ledger by version, as a gate does, so any number
// of watchers cost one read for each change. It alone has the line in its order, which no row stores.
type lineCache struct {
	// mu is never held across a call to the database.
	mu sync.Mutex
	// sale is from the snapshot of the last read.
	sale    *ent.Sale
	version int64

	// places are in the order of the line once ranked is true, and otherwise in no order.
	places   []*cachedPlace
	byTicket map[uuid.UUID]*cachedPlace
	byBuyer  map[uuid.UUID]*cachedPlace
	orders   map[uuid.UUID]uuid.UUID
	ranked   bool

	// The places before counted have their positions, and waiting and wanted sum them up.
	counted int
	waiting int32
	wanted  int64
	// No place before passed can be served while no variant has more units free than passedAt says.
	passed   int
	passedAt []int
	// tickets is the list in ascending order and, once ranked is true, in the order drawn. It is nil until someone needs it.
	tickets []uuid.UUID
}

type cachedPlace struct {
	ticket uuid.UUID
	// arrival is the stored rank, and rank the one that orders the line.
	arrival, rank, joinedMilli, ahead int64
	quantity, position                int32
	// choices count the sale's variants from 1.
	choices [rules.MaxChoices]uint8
	// status is an index of statuses.
	status uint8
	drawn  bool
}

var statuses = []Status{Waiting, Ordered, Left, Disqualified, Missed}

func (at *cachedPlace) waits() bool { return at.status == 0 }

// reading is something to look up in a cache.
type reading struct {
	// fresh asks the database even if the sale cache knows of no change.
	fresh bool
	// atLeast is a version that the reader has seen, and the sale cache may not have.
	atLeast int64
	// read may be nil.
	read func(*lineCache)
}

func (s *Service) read(ctx context.Context, saleID uuid.UUID, r reading) (*lineCache, error) {
	return s.reads.Do(ctx, saleID, r)
}

func (s *Service) readBatch(ctx context.Context, saleID uuid.UUID, readings []reading) ([]*lineCache, error) {
	v, _ := s.caches.ComputeIfAbsent(saleID, func() (*lineCache, bool) { return newLineCache(), false })
	known, err := s.sales.Sale(ctx, saleID)
	if err != nil {
		return nil, err
	}
	// Only this batch changes the sale and the version, so it may read them without the lock.
	behind := v.sale == nil || known == nil || v.version < v.sale.Version || ledger.MarkOf(known) != v.mark() ||
		slices.ContainsFunc(readings, func(r reading) bool { return r.fresh || v.version < r.atLeast })
	for behind {
		sale, places, to, err := s.ledger.PlacesSince(ctx, saleID, v.mark())
		switch {
		case ent.IsNotFound(err):
			return nil, fault.Missing("saleId", "sale")
		case errors.Is(err, ledger.ErrOtherHistory):
			v = newLineCache()
			s.caches.Set(saleID, v)
		case err != nil:
			return nil, err
		default:
			v.apply(sale, places, to)
			behind = to < sale.Version
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, r := range readings {
		if r.read != nil {
			r.read(v)
		}
	}
	return slices.Repeat([]*lineCache{v}, len(readings)), nil
}

func newLineCache() *lineCache {
	return &lineCache{byTicket: map[uuid.UUID]*cachedPlace{}, byBuyer: map[uuid.UUID]*cachedPlace{}, orders: map[uuid.UUID]uuid.UUID{}}
}

func (v *lineCache) mark() ledger.Mark {
	if v.sale == nil {
		return ledger.Mark{}
	}
	return ledger.Mark{Version: v.version, Revision: v.sale.Revision}
}

func (v *lineCache) apply(sale *ent.Sale, places []*ent.Place, to int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.sale, v.version = sale, to
	known := len(v.places)
	for _, p := range places {
		at := v.byTicket[p.ID]
		if at == nil {
			at = v.add(p)
		} else {
			v.counted, v.waiting, v.wanted = 0, 0, 0
		}
		if at.status, at.drawn = uint8(slices.Index(statuses, p.Status)), p.Drawn; rules.OrderOf(p) != uuid.Nil {
			v.orders[p.ID] = rules.OrderOf(p)
		}
	}
	if v.ranked {
		// Newcomers stand behind everyone. One who comes late in this order has already stopped waiting, so where they stand is all the same.
		slices.SortFunc(v.places[known:], comparePlaces)
	} else if sale.DrawnAt != nil && to == sale.Version {
		v.rank(rules.KeyOf(sale))
	}
}

func (v *lineCache) add(p *ent.Place) *cachedPlace {
	at := &cachedPlace{ticket: p.ID, arrival: p.Rank, rank: p.Rank, joinedMilli: p.JoinedAt.UnixMilli(), quantity: int32(p.Quantity)}
	for i, variant := range p.Choices {
		at.choices[i] = uint8(v.sale.Variants.Index(variant) + 1)
	}
	v.byTicket[p.ID], v.places = at, append(v.places, at)
	if last := v.byBuyer[p.BuyerID]; last == nil || joinedLater(at.arrival, p.Drawn, last.arrival, last.drawn) {
		v.byBuyer[p.BuyerID] = at
	}
	return at
}

// rank is the shuffle.
func (v *lineCache) rank(key []byte) {
	for _, at := range v.places {
		if at.drawn {
			at.rank = rules.Rank(key, at.ticket)
		}
	}
	slices.SortFunc(v.places, comparePlaces)
	v.ranked, v.tickets = true, nil
}

func comparePlaces(a, b *cachedPlace) int {
	return rules.ComparePlaces(a.rank, a.ticket, b.rank, b.ticket)
}

// count numbers those who wait. After a join, it numbers only the newcomers.
func (v *lineCache) count() {
	for ; v.ranked && v.counted < len(v.places); v.counted++ {
		if at := v.places[v.counted]; at.waits() {
			v.waiting++
			at.position, at.ahead = v.waiting, v.wanted
			v.wanted += int64(at.quantity)
		}
	}
}

// placeOf returns nil for a buyer who has never joined.
func (v *lineCache) placeOf(buyer uuid.UUID) *Place {
	at := v.byBuyer[buyer]
	if at == nil {
		return nil
	}
	row := ent.Place{
		ID: at.ticket, SaleID: v.sale.ID, OrderID: v.orders[at.ticket], Status: statuses[at.status],
		Quantity: int(at.quantity), JoinedAt: time.UnixMilli(at.joinedMilli),
	}
	for _, nth := range at.choices {
		if nth > 0 {
			row.Choices = append(row.Choices, v.sale.Variants[nth-1].ID)
		}
	}
	found := placeOf(&row, v.sale)
	v.locate(&found)
	return &found
}

// locate gives a place that waits its position.
func (v *lineCache) locate(p *Place) {
	if at := v.byTicket[p.Ticket]; at != nil && p.Status == Waiting {
		v.count()
		p.Position, p.UnitsAhead = int(at.position), int(at.ahead)
	}
}

// list returns the tickets of a list that is closed. Callers may keep the result, which is never changed.
func (v *lineCache) list() []uuid.UUID {
	if v.tickets == nil && rules.IsListClosed(v.sale) {
		v.tickets = []uuid.UUID{}
		for _, at := range v.places {
			if at.drawn {
				v.tickets = append(v.tickets, at.ticket)
			}
		}
		if !v.ranked {
			rules.SortTickets(v.tickets, nil)
		}
	}
	return v.tickets
}

// head is a ledger.Head. It does not look again at those whom it has had to pass, unless more units have come free.
func (v *lineCache) head(locked *ent.Sale) (tickets []uuid.UUID) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.ranked || !bytes.Equal(rules.KeyOf(locked), rules.KeyOf(v.sale)) {
		return nil
	}
	// free has the units of each choice, and first those of a sale without variants.
	free := []int{locked.Remaining}
	for _, variant := range locked.Variants {
		free = append(free, variant.Remaining)
		free[0] = 0
	}
	for i := range v.passedAt {
		if free[i] > v.passedAt[i] {
			v.passed = 0
		}
	}
	v.passedAt = free
	// Some of those who fit will find that others in front have taken what they want.
	enough := min(rules.MaxChoices*(locked.Remaining+10), rules.MaxBatch)
	for i := v.passed; i < len(v.places) && len(tickets) < enough; i++ {
		at := v.places[i]
		if at.waits() && slices.ContainsFunc(at.choices[:], func(nth uint8) bool { return free[nth] >= int(at.quantity) }) {
			tickets = append(tickets, at.ticket)
		} else if len(tickets) == 0 {
			v.passed = i + 1
		}
	}
	return tickets
}
