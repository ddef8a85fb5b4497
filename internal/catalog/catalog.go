// Package catalog owns goods, and sales from application to settlement. It
// checks input and rights; the ledger makes every change to stock. What the
// public reads is at most a second old.
package catalog

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/maypok86/otter/v2"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/internal/platform/basis"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/cache"
	"seckill/internal/platform/money"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
	"seckill/internal/stock/fanout"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/live"
)

const (
	cacheLife = time.Second
	maxGoods  = 5000
	maxPages  = 200
)

// Service is the catalogue. The rows it returns are shared, and must not be changed.
type Service struct {
	db     *store.DB
	ledger *ledger.Ledger
	sales  *live.SaleCache
	fanout *fanout.Fanout
	// payable refuses a price that the payment provider does not take.
	payable func(money.Money) error

	goods       cache.Cache[uuid.UUID, *ent.Goods]
	goodsLoader *batch.Loader[ent.Goods]
	goodsPages  cache.Cache[listKey, *page.Page[*ent.Goods]]
	salePages   cache.Cache[listKey, *page.Page[*ent.Sale]]
	histories   *batch.Loader[batch.List[ent.SaleEvent]]
	totals      *batch.Loader[Totals]
}

type listKey struct {
	page.Request
	filter string
}

// New returns the catalogue. The totals of a live shop leave out pretend money.
func New(db *store.DB, l *ledger.Ledger, sales *live.SaleCache, listeners *fanout.Fanout, payable func(money.Money) error, liveShop bool) *Service {
	return &Service{
		db: db, ledger: l, sales: sales, fanout: listeners, payable: payable,
		histories: newHistoryLoader(db), totals: newTotalsLoader(db, liveShop),
		goods:      newCache[uuid.UUID, *ent.Goods](maxGoods),
		goodsPages: newCache[listKey, *page.Page[*ent.Goods]](maxPages),
		salePages:  newCache[listKey, *page.Page[*ent.Sale]](maxPages),
		goodsLoader: batch.NewLoader(func(g *ent.Goods) uuid.UUID { return g.ID },
			func(ctx context.Context, ids []uuid.UUID) ([]*ent.Goods, error) {
				return db.Goods.Query().Where(goods.IDIn(ids...)).All(ctx)
			}),
	}
}

// Close stops the caches' housekeeping.
func (s *Service) Close() {
	s.goods.StopAllGoroutines()
	s.goodsPages.StopAllGoroutines()
	s.salePages.StopAllGoroutines()
}

func newCache[K comparable, V any](size int) cache.Cache[K, V] {
	return otter.Must(&otter.Options[K, V]{
		MaximumSize: size, ExpiryCalculator: otter.ExpiryWriting[K, V](cacheLife), Logger: &otter.NoopLogger{},
	})
}

// cachedPage runs one query for all who ask for the same page within a second.
func cachedPage[Row any](ctx context.Context, from cache.Cache[listKey, *page.Page[Row]], key listKey,
	cursor func(Row) page.Cursor, query func(context.Context) ([]Row, error),
) (page.Page[Row], error) {
	found, err := cached(ctx, from, key, otter.LoaderFunc[listKey, *page.Page[Row]](func(ctx context.Context, _ listKey) (*page.Page[Row], error) {
		ctx, cancel := batch.Shared(ctx)
		defer cancel()
		rows, err := query(ctx)
		return new(page.Of(key.Request, rows, cursor)), err
	}))
	if err != nil {
		return page.Page[Row]{}, err
	}
	return *found, nil
}

// cached reads through a cache, and makes the answer under ctx depend on that entry.
func cached[K, V comparable](ctx context.Context, from cache.Cache[K, V], key K, loader otter.Loader[K, V]) (V, error) {
	value, err := from.Get(ctx, key, loader)
	if read := basis.Of(ctx); read != nil {
		read.While(func() bool {
			entry, found := from.GetEntryQuietly(key)
			return found && entry.Value == value
		})
	}
	return value, err
}

// forget lets whoever changed some goods, or a sale of them, see it at once on this instance.
func (s *Service) forget(goodsID uuid.UUID) {
	s.goods.Invalidate(goodsID)
	s.goodsPages.InvalidateAll()
	s.salePages.InvalidateAll()
}
