// Package due works through rows that have a due time, such as payments and webhooks.
//
// An instance claims a row by moving its due time on. That keeps the other instances off it,
// and makes it fall due again by itself if this one dies. The work stores the next due time.
package due

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"seckill/internal/platform/batch"
	"seckill/internal/platform/step"
)

const (
	// retryFull is how soon a dispatcher that had more rows than room claims again, if no work ends sooner.
	retryFull = 250 * time.Millisecond
	// longestRound ends a Dispatch that would go on, so that its failures are heard of.
	longestRound = 15 * time.Second
)

// Dispatcher gives each claimed row a goroutine, so that a slow one holds up no other.
type Dispatcher[Row any] struct {
	life  context.Context
	size  int
	claim func(ctx context.Context, limit int) ([]Row, error)
	work  func(context.Context, Row) error

	running sync.WaitGroup
	working atomic.Int64
	failure atomic.Pointer[error]
	// roomy is signalled when half of the room is free again.
	roomy chan struct{}
}

// New returns a dispatcher that works on up to size rows at a time, until life ends.
// The rows that claim returns are worked on even if it returns an error too.
func New[Row any](life context.Context, size int, claim func(context.Context, int) ([]Row, error), work func(context.Context, Row) error) *Dispatcher[Row] {
	return &Dispatcher[Row]{life: life, size: size, claim: claim, work: work, roomy: make(chan struct{}, 1)}
}

// Dispatch starts the work on all that is due, and does not wait for it. Its error is also that of earlier work.
func (d *Dispatcher[Row]) Dispatch(ctx context.Context) error {
	for began := time.Now(); ; {
		room := d.size - int(d.working.Load())
		claimed, err := d.claim(ctx, room)
		d.working.Add(int64(len(claimed)))
		for _, row := range claimed {
			life := step.Task(d.life)
			d.running.Go(func() { d.run(life, row) })
		}
		if err != nil || len(claimed) < room || time.Since(began) > longestRound {
			return errors.Join(err, *cmp.Or(d.failure.Swap(nil), new(error)))
		}
		select {
		case <-d.roomy:
		case <-time.After(retryFull):
		}
	}
}

func (d *Dispatcher[Row]) run(life context.Context, row Row) {
	_ = step.Before(life, step.Round)
	if err := d.work(life, row); err != nil {
		d.failure.CompareAndSwap(nil, &err)
	}
	if d.working.Add(-1) == int64(d.size/2) {
		batch.Signal(d.roomy)
	}
}

// Wait returns when all work has ended. Dispatch must not be called meanwhile.
func (d *Dispatcher[Row]) Wait() { d.running.Wait() }
