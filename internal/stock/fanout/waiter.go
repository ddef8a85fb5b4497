package fanout

import (
	"context"

	"github.com/google/uuid"

	"seckill/internal/platform/batch"
	"seckill/internal/stock/rules"
)

// Waiter listens for the outcome of a purchase.
type Waiter struct {
	// Leave must be called, once.
	Leave func()

	reader *reader
	topic  *topic
}

// Await returns a Waiter, which hears of what is decided from now on.
func (f *Fanout) Await(sale, purchase uuid.UUID) Waiter {
	r, t, leave := f.listen(sale, ofPurchase, purchase)
	return Waiter{leave, r, t}
}

// CatchUp is for a purchase that may have been decided before Await.
func (w Waiter) CatchUp() { batch.Signal(w.reader.newOutcomes) }

// Queued returns a channel that is closed once there is an Outcome. While that is overdue, recheck is called once a second.
// The purchase must be known to be in a queue, or recheck would find it nowhere and end it as lost.
func (w Waiter) Queued(recheck func(context.Context) (rules.Outcome, error)) <-chan struct{} {
	w.reader.mu.Lock()
	defer w.reader.mu.Unlock()
	w.topic.recheck = recheck
	return w.topic.changed
}

// Outcome may be called once the channel of Queued is closed.
func (w Waiter) Outcome() rules.Outcome { return w.topic.outcome }
