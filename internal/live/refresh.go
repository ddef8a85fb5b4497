package live

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"seckill/ent/sale"
)

const (
	// hintGap bounds how often a hot sale is announced to, and re-read by, other instances.
	hintGap    = 20 * time.Millisecond
	reloadSize = 500
)

// Poll brings the board up to date. While nothing changes it is one small query.
func (b *Board) Poll(ctx context.Context) error {
	known := b.versions()
	heads, err := b.db.Sale.Query().Where(sale.Active(true)).Select(sale.FieldVersion).All(ctx)
	if err != nil {
		return err
	}
	var stale []uuid.UUID
	for _, head := range heads {
		if head.Version < known[head.ID] {
			// The database has been put back to an earlier state.
			b.forget(head.ID)
		}
		if head.Version != known[head.ID] {
			stale = append(stale, head.ID)
		}
		delete(known, head.ID)
	}
	return b.reload(ctx, slices.AppendSeq(stale, maps.Keys(known)))
}

func (b *Board) versions() map[uuid.UUID]int64 {
	b.mu.RLock()
	defer b.mu.RUnlock()
	versions := make(map[uuid.UUID]int64, len(b.slots))
	for id, s := range b.slots {
		versions[id] = 0
		if s.sale != nil {
			versions[id] = s.sale.Version
		}
	}
	return versions
}

func (b *Board) reload(ctx context.Context, ids []uuid.UUID) error {
	for chunk := range slices.Chunk(ids, reloadSize) {
		rows, err := b.read(ctx, chunk)
		if err != nil {
			return err
		}
		found := make(map[uuid.UUID]bool, len(rows))
		for _, row := range rows {
			found[row.ID] = true
		}
		for _, id := range chunk {
			if !found[id] {
				b.forget(id)
			}
		}
	}
	return nil
}

// ExchangeHints tells other instances which sales changed here, and re-reads
// the ones that changed there, until ctx ends. Poll makes up for lost hints.
func (b *Board) ExchangeHints(ctx context.Context) {
	if b.redis == nil {
		return
	}
	self, channel := uuid.NewString(), b.redis.ChangesChannel()
	var workers sync.WaitGroup
	defer workers.Wait()

	workers.Go(func() {
		b.announced.drain(ctx, func(ids []uuid.UUID) {
			hint := self + " " + strings.Join(uuid.UUIDs(ids).Strings(), " ")
			_ = b.redis.Publish(ctx, channel, hint)
		})
	})
	workers.Go(func() {
		b.hinted.drain(ctx, func(ids []uuid.UUID) { _ = b.reload(ctx, ids) })
	})
	b.redis.Listen(ctx, channel, func(hint string) {
		sender, sales, _ := strings.Cut(hint, " ")
		if sender == self {
			return
		}
		for word := range strings.FieldsSeq(sales) {
			if id, err := uuid.Parse(word); err == nil {
				b.hinted.add(id)
			}
		}
	})
}

// idSet gathers ids for one consumer, however often each is added.
type idSet struct {
	mu     sync.Mutex
	ids    map[uuid.UUID]struct{}
	filled chan struct{}
}

func newIDSet() *idSet {
	return &idSet{ids: map[uuid.UUID]struct{}{}, filled: make(chan struct{}, 1)}
}

func (s *idSet) add(id uuid.UUID) {
	s.mu.Lock()
	s.ids[id] = struct{}{}
	s.mu.Unlock()
	select {
	case s.filled <- struct{}{}:
	default:
	}
}

func (s *idSet) drain(ctx context.Context, consume func([]uuid.UUID)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.filled:
		}
		s.mu.Lock()
		ids := slices.Collect(maps.Keys(s.ids))
		clear(s.ids)
		s.mu.Unlock()
		if len(ids) > 0 {
			consume(ids)
			time.Sleep(hintGap)
		}
	}
}
