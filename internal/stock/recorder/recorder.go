// Package recorder carries purchases to the ledger in batches, from the gate's
// queue or straight from callers, and copies the ledger's state back to the gate.
package recorder

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/metrics"
	"seckill/internal/platform/store"
	"seckill/internal/stock/gate"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/live"
	"seckill/internal/stock/rules"
)

// Recorder records for all sales. Any number of instances may record the same one.
type Recorder struct {
	ledger    *ledger.Ledger
	gate      *gate.Gate
	sales     *live.SaleCache
	log       *slog.Logger
	batchSize int
	direct    batch.Group[uuid.UUID, rules.Attempt, rules.Outcome]
	backlog   backlog
	// rejectsAll keeps a database that takes no orders to one line of the log.
	rejectsAll atomic.Bool
	// name tells this recorder's claims from those of other instances.
	name string
	// decided and elsewhere are the listeners of OnDecided and OnRecordedElsewhere.
	decided   func(uuid.UUID, []rules.Attempt, []rules.Outcome)
	elsewhere func(uuid.UUID, int64)

	mu sync.Mutex
	// woken has the sales that are being drained, each with a signal to look at it again.
	woken   map[uuid.UUID]chan struct{}
	running bool
	workers sync.WaitGroup
}

// New returns a recorder whose transactions hold up to batchSize purchases.
func New(l *ledger.Ledger, gates *gate.Gate, sales *live.SaleCache, batchSize int, log *slog.Logger) *Recorder {
	r := &Recorder{
		ledger: l, gate: gates, sales: sales, log: log, batchSize: batchSize,
		name: uuid.NewString(), woken: map[uuid.UUID]chan struct{}{},
	}
	r.direct.Size = batchSize
	r.direct.Run = func(ctx context.Context, sale uuid.UUID, attempts []rules.Attempt) ([]rules.Outcome, error) {
		outcomes, _, err := r.record(ctx, metrics.Fallback, sale, attempts)
		return outcomes, err
	}
	sales.OnChange(r.wakeIfDue)
	return r
}

// OnDecided has listen called with each batch that this recorder has committed.
// Both listeners must be set before the recorder is used, and must not block.
func (r *Recorder) OnDecided(listen func(sale uuid.UUID, attempts []rules.Attempt, outcomes []rules.Outcome)) {
	r.decided = listen
}

// OnRecordedElsewhere has listen called when another instance has been recording a sale's
// queue, with the newest version of the sale that is known here.
func (r *Recorder) OnRecordedElsewhere(listen func(sale uuid.UUID, version int64)) {
	r.elsewhere = listen
}

// RecordNow is the fallback: it decides a purchase without the gate, in one
// transaction with the others that are waiting for the same sale.
func (r *Recorder) RecordNow(ctx context.Context, sale uuid.UUID, attempt rules.Attempt) (rules.Outcome, error) {
	attempt.Direct = true
	return r.direct.Do(ctx, sale, attempt)
}

// record decides purchases, and refuses any that the database rejects for its own
// sake. It returns changes only if that took one transaction.
func (r *Recorder) record(ctx context.Context, route *metrics.Route, sale uuid.UUID, attempts []rules.Attempt) ([]rules.Outcome, *ledger.Changes, error) {
	began := time.Now()
	var whole *ledger.Changes
	outcomes, err := batch.Isolate(attempts, func(part []rules.Attempt) ([]rules.Outcome, error) {
		outcomes, changes, err := r.ledger.Record(ctx, sale, part)
		if err == nil && len(part) == len(attempts) {
			whole = &changes
		}
		return outcomes, err
	}, store.IsRejection, func(bad rules.Attempt, cause error) (rules.Outcome, error) {
		return r.recordRejected(ctx, sale, bad, cause)
	})
	if err == nil {
		if r.rejectsAll.Load() && r.rejectsAll.Swap(false) {
			r.log.Info("the database takes orders again")
		}
		route.Batch(len(attempts), began)
		r.decided(sale, attempts, outcomes)
	}
	return outcomes, whole, err
}

// recordRejected refuses a purchase that the database has rejected, but only if the fault is the
// purchase's own: the database takes another order, and then rejects this one again.
func (r *Recorder) recordRejected(ctx context.Context, sale uuid.UUID, bad rules.Attempt, cause error) (rules.Outcome, error) {
	err := r.ledger.TryAnOrder(ctx, sale)
	var outcomes []rules.Outcome
	if err == nil {
		if outcomes, _, err = r.ledger.Record(ctx, sale, []rules.Attempt{bad}); store.IsRejection(err) {
			r.log.Error("refusing a purchase that cannot be stored", "sale", sale, "purchase", bad.ID, "error", cause)
			outcomes, _, err = r.ledger.Record(ctx, sale, []rules.Attempt{Interruption(bad.ID)})
		}
	}
	if store.IsRejection(err) {
		if !r.rejectsAll.Swap(true) {
			r.log.Error("the database rejects every order; purchases stay queued until it takes them", "sale", sale, "error", err)
		}
		err = fmt.Errorf("%w: %w", store.ErrRejectsAll, err)
	}
	if err != nil {
		return rules.Outcome{}, err
	}
	return outcomes[0], nil
}

// Interruption is the attempt that ends a purchase as INTERRUPTED, unless it has an outcome.
func Interruption(purchase uuid.UUID) rules.Attempt {
	return rules.Attempt{ID: purchase, Refuse: fault.Interrupted, Queued: true}
}
