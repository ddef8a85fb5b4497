// Package ledger stores what package rules decides. It owns the locks, versions, batches
// and SQL, it alone changes stock and orders, and it has the last word over the gate.
//
// Every change locks the sale's row, raises the sale's version and stamps the rows it touches
// with that version. Locks are taken in one order: the goods, the sale, its orders and
// payments, its buyers, the merchant's feed.
package ledger

import (
	"context"
	"errors"
	"slices"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/goods"
	"seckill/ent/milestone"
	"seckill/ent/orderevent"
	"seckill/ent/sale"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/metrics"
	"seckill/internal/platform/store"
	"seckill/internal/stock/live"
	"seckill/internal/stock/rules"
)

// Ledger is the books of every sale.
type Ledger struct {
	// Chain is rules.Review's. It may be replaced until the ledger is first used.
	Chain func() (column.Chain, error)

	db    *store.DB
	sales *live.SaleCache
	// rowLock is store.ForUpdate, but for the control test that takes it away.
	rowLock func(*sql.Selector)
	// saleLocks lets one transaction of this instance wait for a sale's lock. More
	// would fill the pool and, if the instance froze, hold the lock one after another.
	saleLocks *saleLocks
	// orderChanges gathers a sale's changes to orders. Its batches and those of
	// purchases take turns at the lock, so neither crowd can starve the other.
	orderChanges batch.Group[uuid.UUID, orderChange, orderAnswer]
}

// New returns the ledger of a database. It announces its changes to the sale cache.
func New(db *store.DB, sales *live.SaleCache) *Ledger {
	l := &Ledger{db: db, sales: sales, rowLock: store.ForUpdate(), saleLocks: newSaleLocks()}
	l.Chain = func() (column.Chain, error) { return column.Chain{}, nil }
	l.orderChanges.Size = rules.MaxBatch
	l.orderChanges.Run = func(ctx context.Context, saleID uuid.UUID, changes []orderChange) ([]orderAnswer, error) {
		return l.changeOrders(ctx, saleID, changes), nil
	}
	return l
}

// transaction commits changes to one sale or, as an erasure does, to several.
type transaction struct {
	ledger  *Ledger
	tx      *ent.Tx
	saved   []*saleTx
	pending writes
}

// write runs fn in a transaction, when it is the turn of the row that fn locks first.
func (l *Ledger) write(ctx context.Context, turn uuid.UUID, fn func(*transaction) error) error {
	release, err := l.saleLocks.take(ctx, turn)
	if err != nil {
		return err
	}
	defer release()

	all := &transaction{ledger: l}
	err = l.db.WriteReserved(ctx, func(tx *ent.Tx) error {
		all.tx = tx
		if err := fn(all); err != nil {
			return err
		}
		return all.finish(ctx)
	})
	if err != nil {
		return err
	}
	for _, t := range all.saved {
		t.count()
		l.sales.Announce(t.Sale.Unwrap())
	}
	return nil
}

// saleTx is a change to a sale whose row is locked.
type saleTx struct {
	rules.Change
	tx      *ent.Tx
	pending *writes
	// keepVersion is set by a change that wrote nothing which follows the sale's version.
	keepVersion bool
	// milestones go to the merchant's feed, behind the change's order events.
	milestones []milestone.Kind
	// refused are counted once the change is committed.
	refused []fault.Code
}

type scope bool

const (
	saleAlone    scope = false
	saleAndGoods scope = true
)

// change commits one change to a sale, and returns the sale as it then stands. After rules.ErrUnchanged it commits nothing.
func (l *Ledger) change(ctx context.Context, saleID uuid.UUID, locks scope, fn func(*saleTx) error) (s *ent.Sale, err error) {
	err = l.write(ctx, saleID, func(all *transaction) (err error) {
		s, err = all.change(ctx, saleID, locks, fn)
		return err
	})
	if err != nil && !errors.Is(err, rules.ErrUnchanged) {
		return nil, err
	}
	return s, nil
}

// change is the way of every write to a sale. It runs fn under the sale's lock, and saves what fn has made of it.
func (all *transaction) change(ctx context.Context, saleID uuid.UUID, locks scope, fn func(*saleTx) error) (*ent.Sale, error) {
	if err := all.flush(ctx); err != nil {
		return nil, err
	}
	t, err := all.ledger.lockSale(ctx, all.tx, saleID, locks)
	if err != nil {
		return nil, err
	}
	t.pending = &all.pending
	before := new(*t.Sale).Unwrap()
	all.ledger.sales.Verify(before)
	t.Sale.Version++
	t.Sale.Variants = slices.Clone(before.Variants)
	if err := fn(t); err != nil || t.keepVersion {
		return before, err
	}
	t.milestones = rules.Milestones(before, t.Sale, t.Now)
	all.saved = append(all.saved, t)
	return t.Sale, t.save(ctx)
}

// lockSale takes the goods' row before the sale's, always, so that two changes cannot deadlock.
func (l *Ledger) lockSale(ctx context.Context, tx *ent.Tx, saleID uuid.UUID, locks scope) (*saleTx, error) {
	t := &saleTx{tx: tx}
	var err error
	if locks == saleAndGoods {
		var unlocked *ent.Sale
		if unlocked, err = tx.Sale.Get(ctx, saleID); err == nil {
			t.Goods, err = l.lockGoods(ctx, tx, unlocked.GoodsID)
		}
	}
	if err == nil {
		t.Sale, err = tx.Sale.Query().Where(sale.ID(saleID), l.rowLock).Only(ctx)
	}
	if ent.IsNotFound(err) {
		return nil, fault.Missing("id", "sale")
	}
	t.Now, t.NewID, t.RequireFormat = l.db.Now(), l.db.NewID, l.db.RequireFormat
	return t, err
}

func (l *Ledger) lockGoods(ctx context.Context, tx *ent.Tx, id uuid.UUID) (*ent.Goods, error) {
	return tx.Goods.Query().Where(goods.ID(id), l.rowLock).Only(ctx)
}

func (t *saleTx) save(ctx context.Context) error {
	t.revise()
	if err := t.saveSaleEvents(ctx); err != nil {
		return err
	}
	s := t.Sale
	update := t.tx.Sale.Update()
	if t.Goods != nil {
		// Terms are judged against the goods, so they change only under both locks.
		storeTerms(update, s).SetSeed(s.Seed).SetNillableFormerSku(s.FormerSku).SetPersonsErased(s.PersonsErased)
		if s.PassUntil == nil {
			update.ClearPassUntil()
		}
		err := t.tx.Goods.Update().Where(goods.ID(t.Goods.ID)).
			SetNillableStock(t.Goods.Stock).SetVariants(t.Goods.Variants).SetNillableLastSaleID(t.Goods.LastSaleID).Exec(ctx)
		if err != nil {
			return err
		}
	}
	if len(s.Variants) > 0 {
		update.SetVariants(s.Variants)
	}
	if s.Admission == sale.AdmissionLine {
		update.SetNillableListClosedAt(s.ListClosedAt).SetNillableDrawnAt(s.DrawnAt).SetBeacon(s.Beacon).
			SetWaiting(s.Waiting).SetDisqualified(s.Disqualified).SetDisqualifiedAfterDraw(s.DisqualifiedAfterDraw)
	}
	if len(s.TicketsHash) > 0 {
		update.SetTicketsHash(s.TicketsHash)
	}
	if len(s.Randomness) > 0 {
		update.SetRandomness(s.Randomness)
	}
	setOrClear(s.ReviewNote, update.SetReviewNote, update.ClearReviewNote)
	update.SetVersion(s.Version).SetRevision(s.Revision).SetFreedVersion(s.FreedVersion).
		SetRemaining(s.Remaining).SetUnpaid(s.Unpaid).SetReturned(s.Returned).SetNillableSoldOutAt(s.SoldOutAt).
		SetActive(s.Active).SetPaused(s.Paused).SetMerchantSuspended(s.MerchantSuspended).SetBarred(s.Barred).
		SetReview(s.Review)
	t.pending.add(bulk.Update(sale.Table, s.ID, update.Mutation()))
	return nil
}

func (t *saleTx) count() {
	for _, event := range t.OrderEvents {
		switch event.Kind {
		case orderevent.KindCreated, orderevent.Kind(event.Status):
			metrics.Orders.Of(string(event.Status)).Inc()
		case orderevent.KindRefundFailed:
			metrics.FailedRefunds.Inc()
		case orderevent.KindDisputed:
			metrics.Disputes.Inc()
		case orderevent.KindPaymentRefused:
			metrics.RefusedPayments.Inc()
		}
	}
	for _, code := range t.refused {
		metrics.Refusals.Of(code).Inc()
	}
}
