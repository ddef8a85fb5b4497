// Package step marks the points at which an instance's goroutines could overtake each other, so that a simulator can
// decide who goes next. As with net/http/httptrace, its hooks travel in the context. Without them a mark does nothing.
package step

import "context"

// Kind is what a goroutine is about to do.
type Kind int

// The kinds of step.
const (
	// Round is one round of a worker, or the work on one due row.
	Round Kind = iota
	// Join adds an input to a batch.
	Join
	// Batch closes a batch to newcomers, and runs it.
	Batch
	// Resume goes on with the output of a batch that another caller ran.
	Resume
	// Lock waits for a sale's lock.
	Lock
	// Transaction begins a transaction that may write.
	Transaction
)

// Hooks hear of every step that is taken under a context.
type Hooks interface {
	// Task returns the context for a goroutine that is about to be started.
	Task(ctx context.Context) context.Context
	// Before may block. An error fails a Lock or a Transaction, and the other kinds go ahead.
	Before(ctx context.Context, kind Kind) error
}

type key struct{}

// With returns a context that has the hooks.
func With(ctx context.Context, hooks Hooks) context.Context {
	return context.WithValue(ctx, key{}, hooks)
}

// Task is Hooks.Task. Call it before the go statement, so that tasks are told apart in a fixed order.
func Task(ctx context.Context) context.Context {
	if hooks, found := ctx.Value(key{}).(Hooks); found {
		return hooks.Task(ctx)
	}
	return ctx
}

// Before is Hooks.Before. The caller must hold no sync.Mutex.
func Before(ctx context.Context, kind Kind) error {
	if hooks, found := ctx.Value(key{}).(Hooks); found {
		return hooks.Before(ctx, kind)
	}
	return nil
}
