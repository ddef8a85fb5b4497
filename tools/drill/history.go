package main

import (
	"sync"
	"time"

	"seckill/test/check"
)

// moment is a time since the history began, or since the sales opened where a schedule speaks of it.
type moment = check.Moment

// historyWriter lets many goroutines write a history.
type historyWriter struct {
	mu sync.Mutex
	check.History
}

func (n *historyWriter) now() moment { return time.Since(n.Began) }

func (n *historyWriter) at(t time.Time) moment { return t.Sub(n.Began) }

func (n *historyWriter) write(change func(*check.History)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change(&n.History)
}
