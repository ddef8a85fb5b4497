package ledger

import (
	"context"
	"sync"

	"github.com/google/uuid"

	"seckill/internal/platform/step"
)

// saleLocks lets the callers for a sale through one at a time.
// No two sales share a turn, so a busy or stuck one holds up no other.
type saleLocks struct {
	mu     sync.Mutex
	bySale map[uuid.UUID]*saleLock
}

type saleLock struct {
	taken chan struct{}
	// wanted counts the holder and those who wait.
	wanted int
}

func newSaleLocks() *saleLocks { return &saleLocks{bySale: map[uuid.UUID]*saleLock{}} }

// take waits for a sale's turn, in order of arrival.
func (t *saleLocks) take(ctx context.Context, sale uuid.UUID) (release func(), err error) {
	if err := step.Before(ctx, step.Lock); err != nil {
		return nil, err
	}
	mine := t.want(sale, 1)
	select {
	case mine.taken <- struct{}{}:
		return func() {
			<-mine.taken
			t.want(sale, -1)
		}, nil
	case <-ctx.Done():
		t.want(sale, -1)
		return nil, ctx.Err()
	}
}

func (t *saleLocks) want(sale uuid.UUID, more int) *saleLock {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.bySale[sale]
	if found == nil {
		found = &saleLock{taken: make(chan struct{}, 1)}
		t.bySale[sale] = found
	}
	if found.wanted += more; found.wanted == 0 {
		delete(t.bySale, sale)
	}
	return found
}
