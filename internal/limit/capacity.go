package limit

import (
	"sync/atomic"

	"seckill/internal/fault"
)

// Rank says whose calls are shed last.
type Rank int64

// Each rank may go a quarter of the capacity further than the one before.
const (
	// Crowd is everyone who is still trying to buy.
	Crowd Rank = iota
	// Holder is a buyer who follows up a purchase or an order.
	Holder
	// Provider is a payment provider with news of money.
	Provider
)

// Capacity bounds the calls in progress. Nobody waits for a place: a queue
// would only grow, and be served after its callers had given up.
type Capacity struct {
	size, reserve int64
	taken         atomic.Int64
}

// NewCapacity has size places for the crowd, or no bound if size is 0.
func NewCapacity(size int) *Capacity {
	return &Capacity{size: int64(size), reserve: int64(size+3) / 4}
}

// Enter takes a place, which Leave must give back, or answers BUSY.
func (c *Capacity) Enter(rank Rank) error {
	for {
		taken := c.taken.Load()
		if c.size > 0 && taken >= c.size+int64(rank)*c.reserve {
			return fault.ErrBusy
		}
		if c.taken.CompareAndSwap(taken, taken+1) {
			return nil
		}
	}
}

// Leave gives a place back.
func (c *Capacity) Leave() { c.taken.Add(-1) }
