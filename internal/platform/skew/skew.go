// Package skew finds out whether an instance's clock is off the database's, and which of the two is wrong.
// It decides only readiness: right or wrong, the database's clock is the one that the shop goes by.
package skew

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"seckill/ent"
	"seckill/ent/setting"
	"seckill/internal/platform/store"
)

const (
	// CheckEvery is how often an instance must call Check.
	CheckEvery = time.Second
	// tolerance is how far two clocks may differ, beyond the error of measuring.
	tolerance = 2 * time.Second
	// patience is how many checks an instance that is off waits for a sign of another, and then remembers it.
	patience = 4

	// An instance that is off writes a new value to offRow at each check, and one that is in step answers in inStepRow.
	// So only a change shows a live instance, no times are compared, and a shop whose clocks are right writes nothing.
	offRow    = "clock off"
	inStepRow = "clock in step"
)

type verdict int

const (
	inStep verdict = iota
	undecided
	instanceWrong
	databaseWrong
)

// Watch is one instance's judgement of its clock.
type Watch struct {
	db    *store.DB
	redis *store.Redis
	log   *slog.Logger
	// measure is db.MeasureClock, but for the tests that cannot set the machine's clock.
	measure func(context.Context) (store.Skew, error)

	found atomic.Pointer[finding]

	// The rest belongs to Check. rows are as last read or written, and nil before the first check.
	rows map[string]string
	// offFor counts the checks since the clock was last in step.
	offFor int
	// heard has, for each row, how many more checks another instance's write to it counts for.
	heard map[string]int
}

type finding struct {
	verdict verdict
	ahead   time.Duration
	unready error
}

// New returns a watch that has found nothing yet.
func New(db *store.DB, r *store.Redis, log *slog.Logger) *Watch {
	w := &Watch{db: db, redis: r, log: log, measure: db.MeasureClock, heard: map[string]int{}}
	w.found.Store(&finding{})
	return w
}

// Ahead is how far the instance's clock was ahead of the database's at the last check.
func (w *Watch) Ahead() time.Duration { return w.found.Load().ahead }

// InstanceWrong reports whether the clocks differ, and the instance's is taken to be wrong.
func (w *Watch) InstanceWrong() bool { return w.found.Load().verdict == instanceWrong }

// DatabaseWrong reports whether the clocks differ, and the database's is taken to be wrong.
func (w *Watch) DatabaseWrong() bool { return w.found.Load().verdict == databaseWrong }

// Unready returns why the instance's clock keeps it from being ready, or nil.
func (w *Watch) Unready() error { return w.found.Load().unready }

// Check measures the database's clock, and judges the difference. One goroutine at a time may call it.
func (w *Watch) Check(ctx context.Context) error {
	if !w.db.Postgres {
		return nil
	}
	starting := w.rows == nil
	// Before measuring, so that no answer rests on a measurement from before the database's clock jumped.
	if err := w.listen(ctx); err != nil {
		return err
	}
	measured, err := w.measure(ctx)
	if err != nil {
		return err
	}
	last := w.found.Load()
	// A measurement that is too rough to tell changes nothing.
	if isOff(measured) || (last.verdict != inStep && measured.Ahead.Abs()+measured.Error > tolerance) {
		w.offFor++
		next := &finding{verdict: w.blame(ctx), ahead: measured.Ahead}
		// While undecided, an instance that was ready stays so, as a jump of the database's clock strikes all at once.
		if next.verdict == instanceWrong || (next.verdict == undecided && (starting || last.unready != nil)) {
			next.unready = errors.New("the instance's clock is " + describe(measured.Ahead) + " the database's")
		}
		w.report(next)
		return w.write(ctx, offRow)
	}
	w.offFor, w.heard[inStepRow] = 0, 0
	w.report(&finding{ahead: measured.Ahead})
	if w.heard[offRow] == patience {
		return w.write(ctx, inStepRow)
	}
	return nil
}

func isOff(s store.Skew) bool { return s.Ahead.Abs()-s.Error > tolerance }

// listen notes which rows another instance has written since the last check.
func (w *Watch) listen(ctx context.Context) error {
	stored, err := w.db.Setting.Query().Where(setting.IDIn(offRow, inStepRow)).All(ctx)
	if err != nil {
		return err
	}
	rows := map[string]string{}
	for _, row := range stored {
		rows[row.ID] = row.Value
	}
	for _, name := range []string{offRow, inStepRow} {
		w.heard[name] = max(w.heard[name]-1, 0)
		// An answer counts only if it came while this instance was off.
		if w.rows != nil && rows[name] != w.rows[name] && (name == offRow || w.offFor > 0) {
			w.heard[name] = patience
		}
	}
	w.rows = rows
	return nil
}

func (w *Watch) write(ctx context.Context, row string) error {
	value := rand.Text()
	err := w.db.Write(ctx, func(tx *ent.Tx) error {
		_, err := tx.ExecContext(ctx, "INSERT INTO settings (id, value) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET value = $2", row, value)
		return err
	})
	if err == nil {
		w.rows[row] = value
	}
	return err
}

// blame says whose clock is wrong. Redis is asked only by a lone instance, as it may share the database's machine.
func (w *Watch) blame(ctx context.Context) verdict {
	switch {
	case w.heard[inStepRow] > 0:
		return instanceWrong
	case w.offFor <= patience:
		return undecided
	case w.heard[offRow] > 0:
		return databaseWrong
	}
	sent := w.db.Now()
	read, err := w.redis.Time(ctx)
	trip := w.db.Since(sent)
	if err == nil && !isOff(store.Skew{Ahead: read.Sub(sent) - trip/2, Error: trip / 2}) {
		return instanceWrong
	}
	return databaseWrong
}

func (w *Watch) report(next *finding) {
	if last := w.found.Swap(next); last.verdict == next.verdict {
		return
	}
	difference := "this instance is " + describe(next.ahead) + " the database"
	switch next.verdict {
	case inStep:
		w.log.Info("the clocks of this instance and the database agree again")
	case undecided:
		w.log.Warn("the clocks of this instance and the database differ", "difference", difference)
	case instanceWrong:
		w.log.Error("this instance's clock is wrong, so it is not ready", "difference", difference)
	case databaseWrong:
		w.log.Error("the database's clock seems to be wrong, and the shop goes by it", "difference", difference)
	}
}

func describe(ahead time.Duration) string {
	if ahead < 0 {
		return fmt.Sprint(-ahead.Round(100*time.Millisecond), " behind")
	}
	return fmt.Sprint(ahead.Round(100*time.Millisecond), " ahead of")
}
