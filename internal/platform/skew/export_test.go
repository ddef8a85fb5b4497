package skew

import (
	"context"
	"time"

	"seckill/internal/platform/store"
)

// Patience is how many checks a verdict may take.
const Patience = patience

// SetOwnClock has the watch measure as on a machine whose clock is ahead of this one's.
func (w *Watch) SetOwnClock(ahead, roughness time.Duration) {
	w.measure = func(ctx context.Context) (store.Skew, error) {
		found, err := w.db.MeasureClock(ctx)
		return store.Skew{Ahead: found.Ahead + ahead, Error: found.Error + roughness}, err
	}
}
