// Package live keeps this instance's picture of the sales current. The database
// has the last word: a change made here is known at once, one made elsewhere
// by a hint through Redis or, at the latest, by the next poll.
package live

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/maypok86/otter/v2"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/cache"
	"seckill/internal/platform/store"
)

const (
	// inactiveLife is how long a sale that is neither active nor followed is kept.
	inactiveLife = time.Second
	maxInactive  = 10_000
)

// SaleCache holds every active or followed sale in memory. Reading those calls no
// store, and goes on while the database is down. The rows it returns are
// shared, and must not be changed.
type SaleCache struct {
	db       *store.DB
	redis    *store.Redis
	inactive cache.Cache[uuid.UUID, *ent.Sale]
	loader   *batch.Loader[ent.Sale]

	// announced are changes to tell other instances of; hinted are the ones they told of.
	announced, hinted *idSet
	listeners         []func(*ent.Sale)
	log               *slog.Logger

	lastPoll atomic.Pointer[lastPoll]
	// warnings runs one batch at a time, which is what guards ownWarning.
	warnings   batch.Group[struct{}, struct{}, time.Time]
	ownWarning ownWarning

	mu      sync.RWMutex
	byID    map[uuid.UUID]*cachedSale
	byGoods map[uuid.UUID]map[uuid.UUID]*cachedSale
}

type cachedSale struct {
	// sale is nil for a followed sale until it is loaded.
	sale *ent.Sale
	// follower is nil unless the sale is followed.
	follower func()
}

// NewSaleCache returns an empty sale cache, which Poll fills.
func NewSaleCache(db *store.DB, redis *store.Redis, log *slog.Logger) *SaleCache {
	c := &SaleCache{
		db: db, redis: redis, log: log,
		announced: newIDSet(), hinted: newIDSet(),
		byID: map[uuid.UUID]*cachedSale{}, byGoods: map[uuid.UUID]map[uuid.UUID]*cachedSale{},
		inactive: otter.Must(&otter.Options[uuid.UUID, *ent.Sale]{
			MaximumSize:      maxInactive,
			ExpiryCalculator: otter.ExpiryWriting[uuid.UUID, *ent.Sale](inactiveLife),
			Logger:           &otter.NoopLogger{},
		}),
	}
	c.lastPoll.Store(&lastPoll{})
	c.warnings.Size, c.warnings.Run = math.MaxInt, c.leaveWarning
	c.loader = batch.NewLoader(func(s *ent.Sale) uuid.UUID { return s.ID }, c.read)
	return c
}

// Close stops the cache's housekeeping.
func (c *SaleCache) Close() { c.inactive.StopAllGoroutines() }

// OnChange has listen called, without blocking, with each new version of a
// sale. It must be called before the sale cache is used.
func (c *SaleCache) OnChange(listen func(*ent.Sale)) { c.listeners = append(c.listeners, listen) }

// Follow keeps a sale current even if it is not active, and has changed called whenever the copy is replaced or dropped.
// It returns the copy, if there is one yet. A sale has one follower at a time, which must not block.
func (c *SaleCache) Follow(id uuid.UUID, changed func()) *ent.Sale {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.cachedSale(id)
	s.follower = changed
	return s.sale
}

// Unfollow undoes Follow.
func (c *SaleCache) Unfollow(id uuid.UUID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byID[id].follower = nil
	c.tidy(id)
}

// Sale returns a sale as it was at most a second ago, or nil if there is none.
func (c *SaleCache) Sale(ctx context.Context, id uuid.UUID) (row *ent.Sale, err error) {
	if row = c.held(id); row == nil {
		row, err = c.inactive.Get(ctx, id, c.loader.ForCache())
	}
	c.noteSale(ctx, id, row)
	return row, err
}

// Known returns what Sale would without calling a store, or nil.
func (c *SaleCache) Known(id uuid.UUID) *ent.Sale {
	if held := c.held(id); held != nil {
		return held
	}
	inactive, _ := c.inactive.GetIfPresent(id)
	return inactive
}

// Newest returns row, or the sale cache's copy of it if that is newer.
func (c *SaleCache) Newest(row *ent.Sale) *ent.Sale {
	if held := c.held(row.ID); held != nil && held.Version > row.Version {
		return held
	}
	return row
}

// Active returns the sales that are approved and not yet settled.
func (c *SaleCache) Active() []*ent.Sale {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return active(c.byID)
}

// Now is the shop's time, by which every window and deadline is judged.
func (c *SaleCache) Now() time.Time { return c.db.Now() }

// Due returns the active sales that a worker has work for, oldest first, so that a seed of the simulator repeats.
func (c *SaleCache) Due(hasWork func(*ent.Sale) bool) []*ent.Sale {
	due := slices.DeleteFunc(c.Active(), func(s *ent.Sale) bool { return !hasWork(s) })
	slices.SortFunc(due, func(a, b *ent.Sale) int { return slices.Compare(a.ID[:], b.ID[:]) })
	return due
}

// ActiveOf returns the active sales of some goods.
func (c *SaleCache) ActiveOf(goods uuid.UUID) []*ent.Sale {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return active(c.byGoods[goods])
}

func active(byID map[uuid.UUID]*cachedSale) []*ent.Sale {
	sales := make([]*ent.Sale, 0, len(byID))
	for _, s := range byID {
		if s.sale != nil && s.sale.Active {
			sales = append(sales, s.sale)
		}
	}
	return sales
}

// Announce publishes a version of a sale that this instance has committed.
func (c *SaleCache) Announce(committed *ent.Sale) {
	c.put(committed)
	c.inactive.Invalidate(committed.ID)
	if c.redis != nil {
		c.announced.add(committed.ID)
	}
}

// Verify drops the sale cache's copy of a sale if it cannot have led to locked, a row that was read under its lock.
func (c *SaleCache) Verify(locked *ent.Sale) {
	if held := c.held(locked.ID); held != nil && isLost(held, locked) {
		c.ReportLostCommits(locked.ID)
	}
}

// isLost reports whether held comes from commits that are missing from current, which was read after it.
func isLost(held, current *ent.Sale) bool {
	return held.Version > current.Version || (held.Version == current.Version && held.Revision != current.Revision)
}

// ReportLostCommits tells the log that the database has gone back on a sale, and has the sale cache read it anew.
func (c *SaleCache) ReportLostCommits(id uuid.UUID) {
	c.log.Error("commits were lost: the database lacks changes to a sale that it had confirmed, and selling goes on from what it has. "+
		"If it was restored, or a standby that lagged took over, run `seckill adopt restore` to find the payments that it lacks", "sale", id)
	c.forget(id)
	c.hinted.add(id)
}

func (c *SaleCache) held(id uuid.UUID) *ent.Sale {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if s := c.byID[id]; s != nil {
		return s.sale
	}
	return nil
}

// read queries sales and puts them in the sale cache, if that is where they belong.
func (c *SaleCache) read(ctx context.Context, ids []uuid.UUID) ([]*ent.Sale, error) {
	rows, err := c.db.Sale.Query().Where(sale.IDIn(ids...)).All(ctx)
	for _, row := range rows {
		c.put(row)
	}
	return rows, err
}

func (c *SaleCache) put(row *ent.Sale) {
	c.mu.Lock()
	s := c.cachedSale(row.ID)
	if s.sale != nil && s.sale.Version >= row.Version {
		c.mu.Unlock()
		return
	}
	matters := row.Active || s.sale != nil
	s.sale = row
	if c.byGoods[row.GoodsID] == nil {
		c.byGoods[row.GoodsID] = map[uuid.UUID]*cachedSale{}
	}
	c.byGoods[row.GoodsID][row.ID] = s
	if matters {
		// Not for a sale that only passes through: the cache loads again what is invalidated while it loads.
		c.inactive.Invalidate(row.ID)
	}
	c.tidy(row.ID)
	c.unlockAndTell(s)

	if matters {
		for _, listen := range c.listeners {
			listen(row)
		}
	}
}

// forget drops what is known of a sale, because the database no longer has it.
func (c *SaleCache) forget(id uuid.UUID) {
	c.mu.Lock()
	s := c.byID[id]
	if s == nil || s.sale == nil {
		c.mu.Unlock()
		return
	}
	c.unindex(s.sale)
	s.sale = nil
	c.inactive.Invalidate(id)
	c.tidy(id)
	c.unlockAndTell(s)
}

// The methods below need c.mu.

func (c *SaleCache) cachedSale(id uuid.UUID) *cachedSale {
	s := c.byID[id]
	if s == nil {
		s = &cachedSale{}
		c.byID[id] = s
	}
	return s
}

// tidy takes a sale out of the sale cache once it is neither active nor followed.
func (c *SaleCache) tidy(id uuid.UUID) {
	s := c.byID[id]
	if s.follower != nil || (s.sale != nil && s.sale.Active) {
		return
	}
	delete(c.byID, id)
	if s.sale != nil {
		c.unindex(s.sale)
	}
}

func (c *SaleCache) unindex(row *ent.Sale) {
	delete(c.byGoods[row.GoodsID], row.ID)
	if len(c.byGoods[row.GoodsID]) == 0 {
		delete(c.byGoods, row.GoodsID)
	}
}

// unlockAndTell calls a sale's follower outside c.mu, because it holds a lock of its own when it calls Follow.
func (c *SaleCache) unlockAndTell(s *cachedSale) {
	follower := s.follower
	c.mu.Unlock()
	if follower != nil {
		follower()
	}
}
