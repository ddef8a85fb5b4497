package fanout

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"seckill/internal/platform/batch"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

const (
	// ordersGap bounds how often a busy sale is asked which orders have changed.
	ordersGap = 100 * time.Millisecond
	// recheckEvery is how often a reader looks for what nobody tells it of: purchases that the gate has lost, and what it failed to read.
	recheckEvery = time.Second
	readTimeout  = 5 * time.Second
)

// reader serves the listeners of one sale.
type reader struct {
	*Fanout
	sale      uuid.UUID
	topics    [kinds]map[uuid.UUID]*topic
	listeners int
	stop      context.CancelFunc

	newVersion, newOutcomes chan struct{}
	// recordedAt is the version at which another instance was last seen to record.
	recordedAt int64
	// seen is how far the orders' listeners have been told, or zero if that is unknown. Only run uses it.
	seen ledger.Mark
}

func (f *Fanout) startReader(sale uuid.UUID) *reader {
	ctx, stop := context.WithCancel(context.Background())
	r := &reader{
		Fanout: f, sale: sale, stop: stop, topics: [kinds]map[uuid.UUID]*topic{{}, {}, {}, {}},
		newVersion: make(chan struct{}, 1), newOutcomes: make(chan struct{}, 1),
	}
	// The sale's own listeners read from memory, so they never wait for the reader's queries.
	cached := f.sales.Follow(sale, func() {
		r.wake(ofSale, uuid.Nil)
		r.wakePaced()
		batch.Signal(r.newVersion)
	})
	if cached != nil {
		r.seen = ledger.MarkOf(cached)
	}
	go r.run(ctx)
	return r
}

func (r *reader) run(ctx context.Context) {
	recheck := time.NewTicker(recheckEvery)
	defer recheck.Stop()
	newVersion := r.newVersion
	var rested <-chan time.Time
	for {
		select {
		case <-newVersion:
			newVersion, rested = nil, time.After(ordersGap)
			if r.readOrders(ctx) != nil {
				batch.Signal(r.newVersion)
				rested = time.After(retryRead)
			}
		case <-rested:
			newVersion = r.newVersion
		case <-r.newOutcomes:
			r.readOutcomes(ctx)
		case <-recheck.C:
			r.recheckOverdue(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// readOrders wakes the listeners of the orders that have changed, or of all orders if the ledger cannot tell which.
func (r *reader) readOrders(ctx context.Context) error {
	current, err := r.sales.Sale(ctx, r.sale)
	if current == nil || ledger.MarkOf(current) == r.seen {
		return err
	}
	// After the sale was looked up, so that whoever joins later reads an order that is at least as new.
	concerned := r.ids(ofOrder)
	if len(concerned) > 0 && r.seen != (ledger.Mark{}) {
		switch changed, err := r.ledger.OrdersChangedSince(ctx, r.sale, r.seen); {
		case err == nil:
			concerned = changed
		case !errors.Is(err, ledger.ErrOtherHistory):
			return err
		}
	}
	r.seen = ledger.MarkOf(current)
	r.wake(ofOrder, concerned...)
	return nil
}

// readOutcomes gives up at a failure, since the next recheck reads them too.
func (r *reader) readOutcomes(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	for ids := range slices.Chunk(r.ids(ofPurchase), rules.MaxBatch) {
		outcomes, err := r.ledger.Outcomes(ctx, ids)
		if err != nil {
			return
		}
		for i, id := range ids {
			r.decide(id, outcomes[i])
		}
	}
}

// recheckOverdue asks about many at once, so that they share their calls to the stores.
func (r *reader) recheckOverdue(ctx context.Context) {
	for ids := range slices.Chunk(r.ids(ofPurchase), rules.MaxBatch) {
		var checks sync.WaitGroup
		r.mu.Lock()
		for _, id := range ids {
			if t := r.topics[ofPurchase][id]; t != nil && t.recheck != nil && time.Since(t.since) >= recheckEvery/2 {
				recheck := t.recheck
				checks.Go(func() {
					if outcome, err := recheck(ctx); err == nil {
						r.decide(id, outcome)
					}
				})
			}
		}
		r.mu.Unlock()
		checks.Wait()
	}
}

func (r *reader) ids(of kind) []uuid.UUID {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.topics[of]))
}

func (r *reader) wake(of kind, ids ...uuid.UUID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range ids {
		r.topics[of][id].wake()
	}
}

func (r *reader) decide(purchase uuid.UUID, outcome rules.Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.topics[ofPurchase][purchase].decide(outcome)
}
