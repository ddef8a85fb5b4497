// Package line puts buyers in line and tells them their place. One line is the draw, the
// waiting room and the waiting list: the ledger makes orders from its head
// while units are free. The database has the last word, and Redis no part.
package line

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/maypok86/otter/v2"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/sale"
	"seckill/internal/beacon"
	"seckill/internal/entry"
	"seckill/internal/guard/captcha"
	"seckill/internal/platform/access"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/cache"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/fanout"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/live"
	"seckill/internal/stock/rules"
)

const (
	// placeGap holds a place's subscribers to two updates a second.
	placeGap = 500 * time.Millisecond
	// maxReaders is how many callers share one look at a line.
	maxReaders = 20_000
	maxCaches  = 256
	cacheLife  = time.Minute
)

// Service is the lines of all sales.
type Service struct {
	db     *store.DB
	sales  *live.SaleCache
	fanout *fanout.Fanout
	ledger *ledger.Ledger
	entry  *entry.Service
	relays *beacon.Relays
	log    *slog.Logger

	joins batch.Group[uuid.UUID, rules.JoinRequest, rules.JoinResult]
	// reads runs one batch for a sale at a time.
	reads     batch.Group[uuid.UUID, reading, *lineCache]
	caches    cache.Cache[uuid.UUID, *lineCache]
	ownPlaces *batch.Loader[batch.List[ent.Place]]
}

// New returns the service.
func New(db *store.DB, sales *live.SaleCache, listeners *fanout.Fanout, l *ledger.Ledger, entries *entry.Service, relays *beacon.Relays, log *slog.Logger) *Service {
	s := &Service{
		db: db, sales: sales, fanout: listeners, ledger: l, entry: entries, relays: relays, log: log, ownPlaces: newOwnPlacesLoader(db),
		caches: otter.Must(&otter.Options[uuid.UUID, *lineCache]{
			MaximumSize: maxCaches, ExpiryCalculator: otter.ExpiryAccessing[uuid.UUID, *lineCache](cacheLife),
		}),
	}
	s.joins.Size, s.joins.Run = rules.MaxBatch, s.joinBatch
	s.reads.Size, s.reads.Run = maxReaders, s.readBatch
	return s
}

// Close stops the cache's housekeeping.
func (s *Service) Close() { s.caches.StopAllGoroutines() }

// Request is a call of joinLine.
type Request struct {
	Sale     uuid.UUID
	Quantity int
	Choices  []uuid.UUID
	Channel  order.Channel
	Pass     string
	Captcha  captcha.Answer
}

// Join gives the caller a place. A buyer who has one gets it back before any
// refusal, so that a retry is never told that its captcha is spent.
func (s *Service) Join(ctx context.Context, caller access.Caller, request Request) (*Place, error) {
	found, err := s.lineSale(ctx, request.Sale)
	if err != nil {
		return nil, err
	}
	if request.Quantity < 1 || request.Quantity > rules.MaxQuantity {
		return nil, rules.Explain(fault.InvalidInput)
	}
	if err := rules.CheckChoices(found, request.Choices); err != nil {
		return nil, err
	}
	entrant, err := s.entry.Check(ctx, found, entry.Request{
		Via: sale.AdmissionLine, Quantity: request.Quantity, Variants: request.Choices, Pass: request.Pass, Captcha: request.Captcha,
		Caller: caller,
	})
	join := rules.JoinRequest{
		Buyer: caller.User, Person: entrant.Person, Quantity: request.Quantity, Choices: request.Choices, Channel: request.Channel, Refuse: fault.As(err),
	}
	if err != nil && join.Refuse == nil {
		return nil, err
	}
	result, err := s.joins.Do(ctx, found.ID, join)
	if join.Refuse == nil && result.Place == nil {
		s.entry.RestoreCaptcha(ctx, found, entrant, request.Captcha)
	}
	switch {
	case err != nil:
		return nil, err
	case result.Refusal != nil:
		return nil, result.Refusal
	case s.sales.Newest(found).DrawnAt == nil:
		// There is no position to tell yet, so a crowd that joins makes no instance load the line.
		return new(placeOf(result.Place, found)), nil
	default:
		return s.place(ctx, found.ID, caller.User, true)
	}
}

// joinBatch lets only the buyer at fault fail if the database will not take a place.
func (s *Service) joinBatch(ctx context.Context, saleID uuid.UUID, requests []rules.JoinRequest) ([]rules.JoinResult, error) {
	return batch.Isolate(requests, func(part []rules.JoinRequest) ([]rules.JoinResult, error) {
		return s.ledger.Join(ctx, saleID, part)
	}, store.IsRejection, func(_ rules.JoinRequest, cause error) (rules.JoinResult, error) {
		s.log.Error("refusing a place that cannot be stored", "sale", saleID, "error", cause)
		return rules.JoinResult{Refusal: fault.New(fault.Interrupted, "The place could not be stored.")}, nil
	})
}

// Leave gives up the caller's place. Leaving again returns it unchanged.
func (s *Service) Leave(ctx context.Context, caller access.Caller, saleID uuid.UUID) (*Place, error) {
	if _, err := s.lineSale(ctx, saleID); err != nil {
		return nil, err
	}
	if err := s.ledger.Leave(ctx, saleID, caller.User); err != nil {
		return nil, err
	}
	left, err := s.place(ctx, saleID, caller.User, true)
	if err == nil && left.Status != Left {
		return nil, fault.Because(fault.InvalidState, "PLACE_STATUS", "The place is {status}; only a WAITING one can be given up.", left.Status)
	}
	return left, err
}

// Place returns the caller's latest place in a sale's line, or NOT_FOUND.
func (s *Service) Place(ctx context.Context, caller access.Caller, saleID uuid.UUID) (*Place, error) {
	known, err := s.lineSale(ctx, saleID)
	if errors.Is(err, errNoLine) {
		return nil, errNoPlace
	} else if err != nil {
		return nil, err
	}
	found, err := s.place(ctx, saleID, caller.User, false)
	outside := fault.Is(err, fault.NotFound) || (err == nil && found.Status != Waiting)
	if outside && known.Active {
		// They may have joined, or joined again, through another instance a moment ago.
		return s.place(ctx, saleID, caller.User, true)
	}
	return found, err
}

// Follow sends the caller's place now and as it moves, until it is no longer waiting.
func (s *Service) Follow(ctx context.Context, caller access.Caller, saleID uuid.UUID) (<-chan *Place, error) {
	started := false
	return fanout.Follow(ctx, s.fanout, fanout.Feed[*Place]{
		Sale: saleID,
		Gap:  placeGap,
		Read: func(ctx context.Context) (*Place, error) {
			if started {
				return s.place(ctx, saleID, caller.User, false)
			}
			started = true
			return s.Place(ctx, caller, saleID)
		},
		Differs: func(last, next *Place) bool { return *last != *next },
		Final:   func(p *Place) bool { return p.Status != Waiting },
	})
}

func (s *Service) lineSale(ctx context.Context, id uuid.UUID) (*ent.Sale, error) {
	found, err := s.entry.Sale(ctx, id)
	if err == nil && found.Admission != sale.AdmissionLine {
		return nil, errNoLine
	}
	return found, err
}

var (
	errNoLine  = fault.Because(fault.InvalidState, "NO_LINE", "This sale has no line. Call requestPath.")
	errNoPlace = fault.Missing("saleId", "line that you have joined")
)
