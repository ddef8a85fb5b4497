// Package fanout tells this instance's listeners what has happened to a sale, an order or a
// purchase. A sale with listeners has one reader, which asks the ledger once for all of them
// and wakes only those concerned. Waking never waits for a listener, and nothing queues up for one.
package fanout

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"seckill/internal/platform/batch"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/live"
	"seckill/internal/stock/recorder"
	"seckill/internal/stock/rules"
)

// Fanout has the listeners of all sales.
type Fanout struct {
	sales  *live.SaleCache
	ledger *ledger.Ledger

	// mu guards the readers and their topics.
	mu     sync.Mutex
	bySale map[uuid.UUID]*reader
}

// New returns a Fanout without listeners. What records commits is handed to them without a query.
func New(sales *live.SaleCache, l *ledger.Ledger, records *recorder.Recorder) *Fanout {
	f := &Fanout{sales: sales, ledger: l, bySale: map[uuid.UUID]*reader{}}
	records.OnDecided(f.decided)
	records.OnRecordedElsewhere(f.recordedElsewhere)
	return f
}

// kind is what a topic is about.
type kind int

const (
	ofSale kind = iota
	ofPacedSale
	ofOrder
	ofPurchase
	kinds
)

// topic is shared by all who listen to one sale, order or purchase.
type topic struct {
	listeners int
	// changed is closed by each change, and then replaced unless outcome is final.
	changed chan struct{}
	pace

	// The rest is for a purchase. recheck is nil until it is known to be queued.
	outcome rules.Outcome
	since   time.Time
	recheck func(context.Context) (rules.Outcome, error)
}

// wake does nothing to a topic that has no listeners, and so is nil.
func (t *topic) wake() {
	if t != nil {
		close(t.changed)
		t.changed = make(chan struct{})
	}
}

func (t *topic) decide(outcome rules.Outcome) {
	if t != nil && outcome.Final && !t.outcome.Final {
		t.outcome = outcome
		close(t.changed)
	}
}

// listen joins a topic until leave is called. A sale's reader lasts from its first listener to its last.
func (f *Fanout) listen(sale uuid.UUID, of kind, id uuid.UUID) (r *reader, t *topic, leave func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r = f.bySale[sale]; r == nil {
		r = f.startReader(sale)
		f.bySale[sale] = r
	}
	if t = r.topics[of][id]; t == nil {
		t = &topic{changed: make(chan struct{}), since: time.Now()}
		r.topics[of][id] = t
	}
	r.listeners++
	t.listeners++
	return r, t, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if t.listeners--; t.listeners == 0 {
			delete(r.topics[of], id)
		}
		if r.listeners--; r.listeners == 0 {
			r.stop()
			f.sales.Unfollow(sale)
			delete(f.bySale, sale)
		}
	}
}

func (f *Fanout) nextChange(t *topic) <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	return t.changed
}

func (f *Fanout) decided(sale uuid.UUID, attempts []rules.Attempt, outcomes []rules.Outcome) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.bySale[sale]; r != nil {
		for i, outcome := range outcomes {
			r.topics[ofPurchase][attempts[i].ID].decide(outcome)
		}
	}
}

func (f *Fanout) recordedElsewhere(sale uuid.UUID, version int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.bySale[sale]; r != nil && r.recordedAt != version {
		r.recordedAt = version
		batch.Signal(r.newOutcomes)
	}
}
