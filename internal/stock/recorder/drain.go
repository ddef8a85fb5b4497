package recorder

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entsale "seckill/ent/sale"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/metrics"
	"seckill/internal/platform/store"
	"seckill/internal/stock/gate"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

const (
	// preload is how long before its start a sale gets its gate.
	preload = 10 * time.Minute
	// stepTimeout bounds one batch or one chunk of a sync.
	stepTimeout = 10 * time.Second
	// stopTimeout bounds how long a stopping instance goes on recording what is queued.
	stopTimeout = 5 * time.Second
	// retryWait keeps a crowd's wake-ups from hammering a store that is down.
	retryWait = 200 * time.Millisecond
)

// Run lets the recorder drain queues until ctx ends, and then finishes what is queued.
func (r *Recorder) Run(ctx context.Context) {
	r.setRunning(r.gate.Enabled())
	<-ctx.Done()
	r.setRunning(false)
	r.workers.Wait()
}

func (r *Recorder) setRunning(running bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = running
}

// Sweep wakes every sale whose gate needs work. It covers for instances that
// died with purchases queued, and notices a Redis that came back stale or empty.
func (r *Recorder) Sweep(ctx context.Context) error {
	due := slices.DeleteFunc(r.sales.Active(), func(sale *ent.Sale) bool { return !r.isDue(sale) })
	unsettled := r.gate.Unsettled(ctx, due)
	r.backlog.note(unsettled, time.Now())
	for _, lag := range unsettled {
		r.Wake(lag.Sale)
	}
	return nil
}

// isDue reports whether a sale needs its gate by now. One with a line never does.
func (r *Recorder) isDue(sale *ent.Sale) bool {
	return sale.Admission != entsale.AdmissionLine && sale.StartsAt.Sub(r.sales.Now()) < preload
}

func (r *Recorder) wakeIfDue(sale *ent.Sale) {
	if r.isDue(sale) {
		r.Wake(sale.ID)
	}
}

// Wake has a sale's queue recorded and its gate brought up to date, in the background.
func (r *Recorder) Wake(sale uuid.UUID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.running {
		return
	}
	woken, draining := r.woken[sale]
	if !draining {
		woken = make(chan struct{}, 1)
		r.woken[sale] = woken
		r.workers.Go(func() { r.drain(sale, woken) })
	}
	batch.Signal(woken)
}

func (r *Recorder) drain(sale uuid.UUID, woken <-chan struct{}) {
	var stopBy time.Time
	for more := true; ; {
		r.mu.Lock()
		if !r.running && stopBy.IsZero() {
			stopBy = time.Now().Add(stopTimeout)
		}
		select {
		case <-woken:
			more = true
		default:
		}
		if !more || (!r.running && time.Now().After(stopBy)) {
			delete(r.woken, sale)
			r.mu.Unlock()
			return
		}
		r.mu.Unlock()

		ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
		var err error
		more, err = r.Step(ctx, sale)
		cancel()
		if err != nil {
			if !store.IsRedisDown(err) && !store.IsOutage(err) {
				r.log.Error("recording failed", "sale", sale, "error", err)
			}
			more = false
			time.Sleep(retryWait)
		}
	}
}

// Step does one bounded piece of a sale's work, and reports whether there may be more.
func (r *Recorder) Step(ctx context.Context, saleID uuid.UUID) (bool, error) {
	more, err := r.step(ctx, saleID)
	switch {
	case errors.Is(err, gate.ErrCorrupt), errors.Is(err, ledger.ErrOtherHistory):
		r.log.Warn("rebuilding a gate that does not match the ledger", "sale", saleID)
		return true, r.gate.Drop(ctx, saleID)
	case ent.IsNotFound(err), fault.Is(err, fault.NotFound):
		return false, r.gate.Drop(ctx, saleID)
	default:
		return more, err
	}
}

func (r *Recorder) step(ctx context.Context, saleID uuid.UUID) (bool, error) {
	sale, err := r.sales.Sale(ctx, saleID)
	if err != nil {
		return false, err
	}
	if sale == nil {
		return false, r.gate.Drop(ctx, saleID)
	}
	front, err := r.gate.Claim(ctx, saleID, r.batchSize, r.name)
	if err != nil {
		return false, err
	}
	if front.LastRecorder != r.name && front.LastRecorder != "" {
		r.elsewhere(saleID, max(front.Version, sale.Version))
	}
	switch {
	case front.ClaimedFor > 0:
		r.awaitWake(saleID, front.ClaimedFor)
		return true, nil
	case len(front.Entries) > 0:
		return true, r.recordQueue(ctx, sale, front.State, front.Entries)
	case !sale.Active:
		return false, r.gate.Drop(ctx, saleID)
	case front.Ready && front.Mark == ledger.MarkOf(sale):
		return false, nil
	default:
		complete, err := r.sync(ctx, saleID, front.Mark)
		return !complete, err
	}
}

// awaitWake returns when the sale is woken, and at the latest after patience.
func (r *Recorder) awaitWake(sale uuid.UUID, patience time.Duration) {
	r.mu.Lock()
	woken := r.woken[sale]
	r.mu.Unlock()
	select {
	case <-woken:
	case <-time.After(patience):
	}
}

func (r *Recorder) recordQueue(ctx context.Context, sale *ent.Sale, state gate.State, entries []gate.Entry) error {
	attempts := make([]rules.Attempt, len(entries))
	for i, e := range entries {
		attempts[i] = rules.Attempt{ID: e.ID, Buyer: e.Buyer, Person: e.Person, Variant: e.Variant, Quantity: e.Quantity, Channel: e.Channel, Queued: true}
	}
	_, changes, err := r.record(ctx, metrics.Gate, sale.ID, attempts)
	if err != nil {
		return err
	}
	// If nothing else happened since the gate's version, the batch is all that it lacks.
	if changes != nil && changes.From == state.Mark {
		_, err = r.gate.Apply(ctx, sale, *changes)
	} else {
		_, err = r.sync(ctx, sale.ID, state.Mark)
	}
	return err
}

// sync copies to the gate a chunk of what the ledger did after a mark, and
// reports whether the gate has caught up. Preloading, restocking, expiry and
// rebuilding a lost Redis are all this.
func (r *Recorder) sync(ctx context.Context, saleID uuid.UUID, from ledger.Mark) (bool, error) {
	changes, sale, err := r.ledger.ChangesSince(ctx, saleID, from)
	if err != nil {
		return false, err
	}
	applied, err := r.gate.Apply(ctx, sale, changes)
	return applied && changes.Complete, err
}
