package payment

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"time"

	"seckill/ent"
	"seckill/ent/setting"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

// Priority is how far ahead a call may book its turn. While more urgent calls keep
// the budget booked beyond that, it is told BUSY, so they come first.
type Priority time.Duration

const (
	// Routine makes up for lost webhooks, and sends refunds.
	Routine = Priority(250 * time.Millisecond)
	// Opening gives a buyer a pay page.
	Opening = Priority(600 * time.Millisecond)
	// Closing finds out whether an order was paid before it is released.
	Closing = Priority(1500 * time.Millisecond)
	// continuing is a further request of a call that has begun, which is never refused.
	continuing = Priority(math.MaxInt64)
)

const (
	// budgetRow is the setting that holds the times of the next free turn and of the next free retry.
	budgetRow = "provider calls"
	// throttlePause is for how long nobody calls after the provider has answered 429.
	throttlePause = time.Second
	// maxRetryAfter bounds the wait that a buyer is told.
	maxRetryAfter = 30 * time.Second
	bookingSize   = 1000
)

// Budget spaces out the requests of all instances to a provider that has a rate limit. The database
// keeps it, as that is the one store that all instances have. A nil Budget has no limit.
type Budget struct {
	db       *store.DB
	every    time.Duration
	bookings batch.Group[struct{}, booking, turn]
}

// booking asks for a turn or, if throttled, for a pause.
type booking struct {
	priority  Priority
	throttled bool
}

// turn is the wait until a request may be sent or, if it was refused, until the caller should ask again.
type turn struct {
	wait    time.Duration
	refused bool
}

// NewBudget returns a budget of so many requests a second.
func NewBudget(db *store.DB, rate int) *Budget {
	b := &Budget{db: db, every: time.Second / time.Duration(rate)}
	b.bookings.Size, b.bookings.Run = bookingSize, b.book
	return b
}

func (b *Budget) book(ctx context.Context, _ struct{}, bookings []booking) ([]turn, error) {
	turns := make([]turn, len(bookings))
	write := func(tx *ent.Tx) error {
		row, err := tx.Setting.Query().Where(setting.ID(budgetRow), store.ForUpdate()).Only(ctx)
		if err != nil {
			return err
		}
		now, err := b.db.Clock(ctx, tx.Client())
		if err != nil {
			return err
		}
		var freeAt, retryAt int64
		_, _ = fmt.Sscan(row.Value, &freeAt, &retryAt)
		// The bounds undo a clock that has been set back.
		free := min(max(time.UnixMicro(freeAt).Sub(now), 0), maxRetryAfter)
		retry := min(max(time.UnixMicro(retryAt).Sub(now), 0), maxRetryAfter)
		for i, asked := range bookings {
			switch {
			case asked.throttled:
				free = max(free, throttlePause)
			case free <= time.Duration(asked.priority):
				turns[i], free = turn{wait: free}, free+b.every
			case asked.priority != Opening:
				turns[i] = turn{wait: free, refused: true}
			case retry < maxRetryAfter-b.every:
				// Buyers are sent back one for each turn, so that most get theirs at the next try.
				retry = max(retry, free) + b.every
				turns[i] = turn{wait: retry, refused: true}
			default:
				turns[i] = turn{wait: maxRetryAfter/2 + rand.N(maxRetryAfter/2), refused: true}
			}
		}
		return tx.Setting.UpdateOne(row).SetValue(fmt.Sprint(now.Add(free).UnixMicro(), now.Add(retry).UnixMicro())).Exec(ctx)
	}
	err := b.db.Write(ctx, write)
	if ent.IsNotFound(err) {
		if _, err = b.db.Pin(ctx, budgetRow, "0 0"); err == nil {
			err = b.db.Write(ctx, write)
		}
	}
	return turns, err
}

// Busy is the answer to a call that the rate limit has no room for.
func Busy(retryAfter time.Duration) *fault.Error {
	return &fault.Error{Code: fault.Busy, RetryAfter: retryAfter, Message: "The payment provider has no room just now. Send the same call again."}
}

// await books a turn and waits for it. Whatever goes wrong is seckill's own doing, and so is BUSY.
func (b *Budget) await(ctx context.Context, priority Priority) error {
	mine, err := b.bookings.Do(ctx, struct{}{}, booking{priority: priority})
	switch {
	case err != nil, ctx.Err() != nil:
		return Busy(throttlePause)
	case mine.refused:
		return Busy(mine.wait)
	}
	select {
	case <-time.After(mine.wait):
		return nil
	case <-ctx.Done():
		return Busy(throttlePause)
	}
}

// call is the state of Budget.Call, which its requests find in their context.
type call struct {
	// prepaid says that the first request has had its turn.
	prepaid  bool
	deadline time.Time
	timer    *time.Timer
}

type callKey struct{}

// Call runs one method of a provider in its turn, and returns for how long the provider was waited for.
// Time spent waiting for turns counts neither in that nor against patience.
func (b *Budget) Call(ctx context.Context, priority Priority, patience time.Duration, run func(context.Context) error) (time.Duration, error) {
	if b != nil {
		if err := b.await(ctx, priority); err != nil {
			return 0, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &call{prepaid: true, deadline: time.Now().Add(patience), timer: time.AfterFunc(patience, cancel)}
	defer c.timer.Stop()
	err := run(context.WithValue(ctx, callKey{}, c))
	return patience - max(time.Until(c.deadline), 0), err
}

// Pace makes every request through next wait for a turn, retries included.
func (b *Budget) Pace(next http.RoundTripper) http.RoundTripper {
	if b == nil {
		return next
	}
	return pacedTransport{b, next}
}

type pacedTransport struct {
	budget *Budget
	next   http.RoundTripper
}

func (t pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.awaitTurn(request.Context()); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	response, err := t.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		// If this fails, the next 429 tries again.
		_, _ = t.budget.bookings.Do(request.Context(), struct{}{}, booking{throttled: true})
	}
	return response, err
}

func (t pacedTransport) awaitTurn(ctx context.Context) error {
	c, _ := ctx.Value(callKey{}).(*call)
	switch {
	case c == nil:
	case c.prepaid:
		c.prepaid = false
		return nil
	case !c.timer.Stop():
		return context.DeadlineExceeded
	default:
		left := time.Until(c.deadline)
		defer func() {
			c.deadline = time.Now().Add(left)
			c.timer.Reset(left)
		}()
	}
	return t.budget.await(ctx, continuing)
}
