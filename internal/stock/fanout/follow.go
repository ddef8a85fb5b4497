package fanout

import (
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/metrics"
)

// retryRead is the wait after a read has failed in mid-subscription.
const retryRead = time.Second

// Feed describes a subscription to something that changes only with its sale.
type Feed[T any] struct {
	Sale uuid.UUID
	// Order, if set, narrows it to the changes of one order.
	Order uuid.UUID
	// Read returns the current value. A refusal, such as NOT_FOUND, ends the feed.
	Read func(context.Context) (T, error)
	// Differs reports whether next is news to a subscriber who has last.
	Differs func(last, next T) bool
	// Final, if set, reports whether a value is the last.
	Final func(T) bool
	// Recheck, if set, says how soon to read again should the sale stay the same. Zero is never.
	Recheck func(T) time.Duration
	// Gap is the least time between two reads.
	Gap time.Duration
	// Pace, if set, is what each subscriber of the sale adds to the time between two reads while only its counts change.
	Pace time.Duration
}

// Follow sends the feed's value now and after each change, until ctx ends. A
// slow subscriber skips to the newest value; nothing queues up for it.
func Follow[T any](ctx context.Context, f *Fanout, feed Feed[T]) (<-chan T, error) {
	of := ofSale
	if feed.Order != uuid.Nil {
		of = ofOrder
	} else if feed.Pace > 0 {
		of = ofPacedSale
	}
	_, followed, leave := f.listen(feed.Sale, of, feed.Order)
	f.mu.Lock()
	followed.each = feed.Pace
	f.mu.Unlock()
	// Taken before each read, so that a change during the read is not missed.
	changed := f.nextChange(followed)
	last, err := feed.Read(ctx)
	if err != nil {
		leave()
		return nil, err
	}
	values := make(chan T, 1)
	values <- last

	metrics.Subscriptions.Inc()
	go func() {
		defer metrics.Subscriptions.Dec()
		defer close(values)
		defer leave()
		for feed.Final == nil || !feed.Final(last) {
			var recheck time.Duration
			if err != nil {
				recheck = retryRead
			} else if feed.Recheck != nil {
				recheck = feed.Recheck(last)
			}
			if !await(ctx, feed.Gap, changed, recheck) {
				return
			}
			changed = f.nextChange(followed)
			var next T
			next, err = feed.Read(ctx)
			if failure := fault.As(err); failure != nil && failure.Code.IsRefusal() {
				return
			}
			if err != nil || !feed.Differs(last, next) {
				continue
			}
			select {
			case values <- next:
				last = next
			case <-ctx.Done():
				return
			}
		}
	}()
	return values, nil
}

// await waits for a change or the recheck, and in any case for the gap. It returns false if ctx ends.
func await(ctx context.Context, gap time.Duration, changed <-chan struct{}, recheck time.Duration) bool {
	var due <-chan time.Time
	if recheck > 0 {
		due = time.After(recheck)
	}
	rested := time.After(gap)
	select {
	case <-changed:
	case <-due:
	case <-ctx.Done():
		return false
	}
	select {
	case <-rested:
		return true
	case <-ctx.Done():
		return false
	}
}
