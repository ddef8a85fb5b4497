package apptest

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// patience bounds every wait for which the product promises no time.
	patience = 45 * time.Second
	// slack is the time that a few calls may take, on a busy machine and with the race detector.
	slack = 2 * time.Second

	pollEvery = 25 * time.Millisecond
)

// eventually repeats check until it reports no failure.
func eventually(t *testing.T, check func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, pollEvery)
}

// within is eventually for something that the product promises in a given time. The first check that begins after
// that time must pass. Only its answer gets slack, as how long a call takes here says nothing about the promise.
func within(t *testing.T, promised time.Duration, check func(c *assert.CollectT)) {
	t.Helper()
	deadline := time.Now().Add(promised)
	var late atomic.Int64
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		if time.Now().After(deadline) {
			late.Add(1)
		}
		check(c)
	}, promised+slack, pollEvery)
	require.LessOrEqual(t, late.Load(), int64(1), "a check that began after the promised %v failed", promised)
}

// soonAfter is eventually for something that the product does once it has waited for a given time.
func soonAfter(t *testing.T, waited time.Duration, check func(c *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, waited+slack, pollEvery)
}

// receive waits for a value on ch, or for ch to be closed.
func receive[T any](t *testing.T, ch <-chan T, what string) T {
	t.Helper()
	select {
	case v := <-ch:
		return v
	case <-time.After(patience):
		require.FailNow(t, "gave up waiting for "+what)
		panic("unreachable")
	}
}

// inBackground runs f, and delivers its result.
func inBackground[T any](f func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- f() }()
	return result
}

// atOnce runs f(0) to f(n-1) in goroutines that start together.
func atOnce[T any](n int, f func(i int) T) []T {
	results := make([]T, n)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			<-start
			results[i] = f(i)
		})
	}
	close(start)
	wg.Wait()
	return results
}
