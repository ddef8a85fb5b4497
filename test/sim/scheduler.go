package sim

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"

	"seckill/internal/platform/step"
)

// brief is the longest that a step takes in a task that is not slow.
const brief = 3 * time.Millisecond

// task is an actor, a call or a worker. Its goroutines get their turns together, which is harmless as a call has several only while it reads.
type task struct {
	number uint64
	// slowness is the longest that the task waits between two transactions.
	slowness time.Duration
	// wrote says that the task has come to its first lock or transaction, and locking that it now takes a sale's lock.
	wrote, locking atomic.Bool
}

// turn is a goroutine that waits to go on.
type turn struct {
	task  *task
	at    time.Time
	given chan struct{}
}

func (t turn) compare(other turn) int {
	return cmp.Or(t.at.Compare(other.at), cmp.Compare(t.task.number, other.task.number))
}

// scheduler lets one task run at a time, until every goroutine of the bubble waits again.
type scheduler struct {
	seed    uint64
	tasks   atomic.Uint64
	arrived chan struct{}

	mu      sync.Mutex
	waiting []turn
}

func newScheduler(seed uint64) *scheduler {
	return &scheduler{seed: seed, arrived: make(chan struct{}, 1)}
}

func (s *scheduler) newTask(slowness time.Duration) *task {
	return &task{number: s.tasks.Add(1), slowness: slowness}
}

func (s *scheduler) wait(t *task, length time.Duration) {
	mine := turn{t, time.Now().Add(length), make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, mine)
	s.mu.Unlock()
	select {
	case s.arrived <- struct{}{}:
	default:
	}
	<-mine.given
}

// before holds a task up at a step of the program. Others run between its transactions, and join its batch.
func (s *scheduler) before(t *task, kind step.Kind) {
	longest := time.Duration(0)
	switch kind {
	case step.Batch:
		// The batches after a call's change only read its reply, and would hold up every other reader.
		if !t.wrote.Load() {
			longest = t.slowness
		}
	case step.Lock, step.Transaction:
		t.wrote.Store(true)
		// A long wait under a sale's lock would let nothing in that matters.
		if longest = brief; !t.locking.Swap(kind == step.Lock) || kind == step.Lock {
			longest = max(brief, t.slowness)
		}
	}
	// The wait is worked out and not drawn, so that it does not matter which of a task's goroutines comes first.
	dice := rand.NewPCG(s.seed^t.number<<32, uint64(time.Now().UnixMilli())<<4|uint64(kind)).Uint64()
	length := time.Duration(dice%uint64(longest/time.Millisecond+1)) * time.Millisecond
	if kind == step.Transaction {
		length = max(length, time.Millisecond)
	}
	s.wait(t, length)
}

// run gives turns until ctx ends.
func (s *scheduler) run(ctx context.Context) {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for {
		synctest.Wait()
		idle := s.giveTurn()
		if idle == 0 {
			continue
		}
		alarm.Reset(idle)
		select {
		case <-s.arrived:
		case <-alarm.C:
		case <-ctx.Done():
			return
		}
	}
}

// giveTurn lets the first task that is due go on. If there is none, it returns how far off the next is.
func (s *scheduler) giveTurn() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		return time.Hour
	}
	first := slices.MinFunc(s.waiting, turn.compare)
	if idle := time.Until(first.at); idle > 0 {
		return idle
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(t turn) bool {
		given := t.compare(first) == 0
		if given {
			close(t.given)
		}
		return given
	})
	return 0
}
