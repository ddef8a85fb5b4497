package line

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/platform/due"
	"seckill/internal/stock/rules"
)

const (
	// maxServed is how many lines an instance works on at a time.
	maxServed = 64
	// A line of longLine places or more takes long to read, so it is kept in memory from readyBefore its start to its end.
	longLine = 20_000
	// readyBefore is also the time in which older instances, which would draw in another way, are stopped.
	readyBefore = 30 * time.Second
	// restAfterFailure keeps a relay or a database that fails from being asked ten times a second.
	restAfterFailure = 500 * time.Millisecond
	// serveTimeout bounds one spell of work on a line. What it leaves is the next one's.
	serveTimeout = time.Minute
)

// progress is what an instance remembers of a line between two spells of work.
type progress struct {
	sale uuid.UUID
	busy atomic.Bool
	// failure is that of the last spell of work. It stands while the line rests, or the worker would seem to recover between tries.
	failure atomic.Pointer[error]
	// The rest belongs to whoever has set busy.

	// idleAt is the version at which the line could not move, as those who wait want more than is free. readAt is that of the cache.
	idleAt, readAt int64
	restUntil      time.Time
	listStored     bool
}

// Server moves every line that can move, each in a goroutine of its own, until life ends. It calls no store while none can.
//
// A line whose orders the database rejects stands still. A place has met every
// constraint that its order will, so no buyer is at fault, and none is dropped.
func (s *Service) Server(life context.Context) *due.Dispatcher[*progress] {
	lines := map[uuid.UUID]*progress{}
	return due.New(life, maxServed, func(_ context.Context, limit int) (claimed []*progress, failures error) {
		now, active := s.db.Now(), map[uuid.UUID]*progress{}
		for _, of := range s.sales.Due(func(of *ent.Sale) bool {
			return of.Admission == sale.AdmissionLine && of.StartsAt.Sub(now) < readyBefore
		}) {
			line := cmp.Or(lines[of.ID], &progress{sale: of.ID})
			if failure := line.failure.Load(); failure != nil {
				failures = errors.Join(failures, *failure)
			}
			if active[of.ID] = line; len(claimed) < limit && !line.busy.Load() && s.isDue(line, of, now) {
				line.busy.Store(true)
				claimed = append(claimed, line)
			}
		}
		lines = active
		return claimed, failures
	}, func(ctx context.Context, line *progress) error {
		defer line.busy.Store(false)
		ctx, cancel := context.WithTimeout(ctx, serveTimeout)
		defer cancel()
		var failure *error
		if err := s.work(ctx, line); err != nil {
			failure, line.restUntil = &err, s.db.Now().Add(restAfterFailure)
		}
		line.failure.Store(failure)
		return nil
	})
}

func (s *Service) isDue(line *progress, of *ent.Sale, now time.Time) bool {
	needsServing := rules.NeedsServing(of, now)
	if (needsServing || of.DrawnAt == nil) && s.db.RequireFormat() != nil {
		return false
	}
	var cached bool
	if of.Waiting >= longLine {
		// Looking keeps it in memory.
		_, cached = s.caches.GetIfPresent(of.ID)
	}
	switch {
	case now.Before(line.restUntil):
		return false
	case line.failure.Load() != nil:
		// Only another try clears it, even if another instance has done the work.
		return true
	case !now.Before(of.EndsAt):
		return needsServing
	case needsServing && of.DrawnAt == nil:
		return len(of.TicketsHash) == 0 || !now.Before(of.Beacon.Due())
	case needsServing && line.idleAt != of.Version, of.DrawnAt != nil && !line.listStored:
		return true
	default:
		return of.Waiting >= longLine && (!cached || line.readAt != of.Version)
	}
}

// work takes a line's next steps for as long as they move it.
func (s *Service) work(ctx context.Context, line *progress) error {
	for moved := true; moved; {
		of, err := s.sales.Sale(ctx, line.sale)
		if of == nil || !of.Active {
			return err
		}
		switch now := s.db.Now(); {
		case !now.Before(of.EndsAt), !now.Before(of.StartsAt) && !rules.IsListClosed(of):
			var after *ent.Sale
			after, _, err = s.ledger.Serve(ctx, of.ID, func(*ent.Sale) []uuid.UUID { return nil })
			moved = err == nil && after.Version != of.Version && now.Before(after.EndsAt)
		case rules.IsListClosed(of) && of.DrawnAt == nil:
			moved, err = s.draw(ctx, line, of)
		case rules.GivesTurns(of, now) && line.idleAt != of.Version:
			moved, err = s.giveTurns(ctx, line, of)
		default:
			return s.keepReady(ctx, line, of)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// giveTurns serves one batch, and reports whether there may be more. It takes the sale's lock only if someone can be served.
func (s *Service) giveTurns(ctx context.Context, line *progress, of *ent.Sale) (bool, error) {
	cache, err := s.read(ctx, of.ID, reading{atLeast: of.Version, read: func(v *lineCache) { line.readAt, of = v.version, v.sale }})
	served := 0
	if err == nil && len(cache.head(of)) > 0 {
		of, served, err = s.ledger.Serve(ctx, of.ID, cache.head)
	}
	if err == nil && served == 0 && of.Version == line.readAt {
		line.idleAt = of.Version
	}
	return served > 0, err
}

// keepReady does what can wait for a line that stands still: it stores a list that has been drawn, and keeps a long line in memory.
func (s *Service) keepReady(ctx context.Context, line *progress, of *ent.Sale) (err error) {
	if of.DrawnAt != nil && !line.listStored {
		if line.listStored, err = s.hasStoredTickets(ctx, of.ID); err != nil {
			return err
		}
	}
	stores := of.DrawnAt != nil && !line.listStored
	if !stores && of.Waiting < longLine {
		return nil
	}
	var tickets []uuid.UUID
	_, err = s.read(ctx, of.ID, reading{atLeast: of.Version, read: func(v *lineCache) {
		if line.readAt = v.version; stores && v.ranked {
			tickets = v.list()
		}
	}})
	if tickets != nil {
		err = s.storeTickets(ctx, of.ID, tickets)
		line.listStored = err == nil
	}
	return err
}
