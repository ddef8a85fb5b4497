package store

import (
	"context"
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
)

// clockSamples is how often a measurement reads the database's clock, unless a read is as quick as goodRoundTrip.
const (
	clockSamples  = 3
	goodRoundTrip = 5 * time.Millisecond
)

// clock follows Postgres's clock by this machine's monotonic one, so setting the machine's time does not move it.
type clock struct {
	started time.Time
	// correction is added to started and the time since.
	correction atomic.Int64
	measuring  sync.Mutex
}

func (c *clock) at(local time.Time) time.Time {
	return c.started.Round(0).Add(local.Sub(c.started) + time.Duration(c.correction.Load()))
}

// Skew is how far this machine's clock is ahead of the database's, give or take Error.
type Skew struct{ Ahead, Error time.Duration }

// Now returns this machine's time as times are stored and shown: in UTC, to the millisecond.
// What another instance may read, or what decides anything for good, goes by DB.Now.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// Now is the shop's time, which is the database's as MeasureClock last found it. It makes no call.
func (db *DB) Now() time.Time {
	if !db.Postgres {
		return Now()
	}
	return db.clock.at(time.Now()).UTC().Truncate(time.Millisecond)
}

// Since is time.Since by the shop's time.
func (db *DB) Since(t time.Time) time.Duration { return db.Now().Sub(t) }

// Until is time.Until by the shop's time.
func (db *DB) Until(t time.Time) time.Duration { return t.Sub(db.Now()) }

// Ahead is how far this machine's clock is ahead of the shop's time.
func (db *DB) Ahead() time.Duration {
	if !db.Postgres {
		return 0
	}
	local := time.Now()
	return local.Sub(db.clock.at(local))
}

// NewID returns a version 7 UUID that is dated by the shop's time. A difference of the clocks
// that is small is left alone, as following each correction would put an instance's ids out of order.
func (db *DB) NewID() uuid.UUID {
	id, ahead := uuid.Must(uuid.NewV7()), db.Ahead().Truncate(100*time.Millisecond)
	binary.BigEndian.PutUint64(id[:], binary.BigEndian.Uint64(id[:])-uint64(ahead.Milliseconds()<<16))
	return id
}

// MeasureClock reads the database's clock, and corrects Now if the reading contradicts it. Now then takes the
// earliest time that the reading allows, so it is never ahead by more than the quickest of its round trips.
func (db *DB) MeasureClock(ctx context.Context) (Skew, error) {
	if !db.Postgres {
		return Skew{}, nil
	}
	c := &db.clock
	c.measuring.Lock()
	defer c.measuring.Unlock()
	var best Skew
	for i := range clockSamples {
		var read time.Time
		sent := time.Now()
		if err := scanOne(ctx, db.pool, clockSQL, &read); err != nil {
			return Skew{}, Describe(err, "read the database's clock")
		}
		received := time.Now()
		if read.Before(c.at(sent)) || read.After(c.at(received)) {
			c.correction.Add(int64(read.Sub(c.at(received))))
		}
		trip := received.Sub(sent)
		if i == 0 || trip/2 < best.Error {
			best = Skew{Ahead: received.Sub(read) - trip/2, Error: trip / 2}
		}
		if trip <= goodRoundTrip {
			break
		}
	}
	return best, nil
}

const clockSQL = "SELECT clock_timestamp()"

// Clock asks the database for Now, where the order of two instances' times must be exact.
// client is the database's own, or that of a transaction.
func (db *DB) Clock(ctx context.Context, client *ent.Client) (now time.Time, err error) {
	if !db.Postgres {
		return Now(), nil
	}
	err = scanOne(ctx, client, clockSQL, &now)
	return now.UTC().Truncate(time.Millisecond), err
}
