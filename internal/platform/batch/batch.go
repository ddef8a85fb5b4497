// Package batch lets concurrent callers share one call to a store. While a
// batch runs, newcomers gather in the next, so batches grow with the load and
// a lone caller waits for nobody. It also has callers take turns at the cores.
package batch

import (
	"context"
	"errors"
	"sync"
	"time"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/step"
)

const (
	// maxWaiting bounds the callers of one key. Further ones get BUSY.
	maxWaiting = 20_000
	// timeout bounds a batch from its first caller on, waiting included.
	timeout = 10 * time.Second
)

var errAborted = errors.New("batch: the shared call panicked")

// Group batches calls by key. The batches of one key run one at a time, in order.
// It starts no goroutine: the first caller of each batch runs it.
type Group[K comparable, In, Out any] struct {
	// Size is the most inputs in a batch.
	Size int
	// Linger holds a batch open for callers known to be on their way, such as the rows of a list.
	Linger time.Duration
	// Run returns one output for each input, in the same order.
	Run func(ctx context.Context, key K, inputs []In) ([]Out, error)

	mu    sync.Mutex
	lanes map[K]*lane[In, Out]
}

type lane[In, Out any] struct {
	last    *batch[In, Out]
	waiting int
}

type batch[In, Out any] struct {
	inputs  []In
	started bool
	done    chan struct{}
	outputs []Out
	err     error
}

// Do adds input to a batch and returns its output. The input is processed even if ctx ends first.
func (g *Group[K, In, Out]) Do(ctx context.Context, key K, input In) (Out, error) {
	var none Out

	_ = step.Before(ctx, step.Join)
	g.mu.Lock()
	line := g.lane(key)
	if line.waiting >= maxWaiting {
		g.mu.Unlock()
		return none, fault.ErrBusy
	}
	previous := line.last
	leads := previous == nil || previous.started || len(previous.inputs) >= g.Size
	if leads {
		line.last = &batch[In, Out]{done: make(chan struct{}), err: errAborted}
	}
	mine, place := line.last, len(line.last.inputs)
	mine.inputs = append(mine.inputs, input)
	line.waiting++
	g.mu.Unlock()

	if leads {
		g.lead(ctx, key, previous, mine)
	} else {
		select {
		case <-mine.done:
			_ = step.Before(ctx, step.Resume)
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
	if mine.err != nil {
		return none, mine.err
	}
	return mine.outputs[place], nil
}

func (g *Group[K, In, Out]) lane(key K) *lane[In, Out] {
	if g.lanes == nil {
		g.lanes = map[K]*lane[In, Out]{}
	}
	line := g.lanes[key]
	if line == nil {
		line = &lane[In, Out]{}
		g.lanes[key] = line
	}
	return line
}

func (g *Group[K, In, Out]) lead(ctx context.Context, key K, previous, mine *batch[In, Out]) {
	ctx, cancel := Shared(ctx)
	defer cancel()
	defer g.finish(key, mine)

	time.Sleep(g.Linger)
	if previous != nil {
		<-previous.done
	}
	_ = step.Before(ctx, step.Batch)
	g.mu.Lock()
	mine.started = true
	g.mu.Unlock()
	mine.outputs, mine.err = g.Run(ctx, key, mine.inputs)
}

func (g *Group[K, In, Out]) finish(key K, mine *batch[In, Out]) {
	g.mu.Lock()
	line := g.lanes[key]
	if line.waiting -= len(mine.inputs); line.waiting == 0 {
		delete(g.lanes, key)
	}
	g.mu.Unlock()
	close(mine.done)
}

// Shared is the context of a call that others wait for too. They must not fail because
// the first of them hung up, and none may wait for longer than a call of their own could take.
func Shared(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), timeout)
}
