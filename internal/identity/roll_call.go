package identity

import (
	"context"
	"crypto/rand"
	"time"

	"seckill/internal/platform/store"
)

// A snapshot has all that a running instance has written, so no row can say that one is running now. Whoever wants to
// know therefore writes a call, and an instance that serves this very database copies it to the answer.
const (
	callRow   = "roll call"
	answerRow = "roll call answer"
	// WatchEvery is how often an instance must call Watch.
	WatchEvery = time.Second
	// callPatience is how long an answer is waited for.
	callPatience = 3 * WatchEvery
	lookEvery    = 100 * time.Millisecond
)

// callRoll reports whether an instance is serving the database. It waits for an answer until giveUp says so.
func callRoll(ctx context.Context, db *store.DB, giveUp func(waited time.Duration) bool) (bool, error) {
	before, err := db.Settings(ctx)
	if err == nil {
		err = db.ReplaceSettings(ctx, map[string]string{callRow: rand.Text()})
	}
	for began := time.Now(); err == nil; time.Sleep(lookEvery) {
		// Asked first, so that an answer which came before the last of the waiting is seen.
		last := giveUp(time.Since(began))
		var stored map[string]string
		if stored, err = db.Settings(ctx); err == nil && (last || stored[answerRow] != before[answerRow]) {
			return stored[answerRow] != before[answerRow], nil
		}
	}
	return false, err
}

// isServed also counts instances of release 2, which answer no roll call. No other goroutine may be using the database.
func isServed(ctx context.Context, db *store.DB) (bool, error) {
	stored, err := db.Settings(ctx)
	if err != nil {
		return false, err
	}
	if stored[store.LocationRow] != "" {
		if others, err := db.OtherConnections(ctx); others.OfSeckill || err != nil {
			return others.OfSeckill, err
		}
	}
	return callRoll(ctx, db, func(waited time.Duration) bool { return waited > callPatience })
}

func answerRoll(ctx context.Context, db *store.DB, stored map[string]string) error {
	if stored[callRow] == stored[answerRow] {
		return nil
	}
	return db.ReplaceSettings(ctx, map[string]string{answerRow: stored[callRow]})
}
