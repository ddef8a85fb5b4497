package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"seckill/ent"
	"seckill/ent/migrations"
	"seckill/internal/platform/fault"
)

// While instances are replaced one at a time, the older ones go on selling, and migrations keep all that they read and write.
// What they would not understand must wait: the first change that needs it stops them, and is BUSY until their last calls are over.
const (
	// Format rises with each release that stores a term, a right or a draw which the last would not understand.
	Format = 3
	// formatRow is the setting with the format that may be used, and stopRow the one below which every instance must stop.
	formatRow = "format"
	stopRow   = "least format"
	// LocationRow is there for as long as instances of format 2 may be running. They know no stopRow, but stop when this changes.
	LocationRow = "location"
	// olderInstancesStop covers the second in which an instance notices, and the 15 in which it finishes its calls.
	olderInstancesStop = 18 * time.Second
)

// catchUps are the migrations that fill in what older instances leave out. They run again at each start, and once those have stopped.
var catchUps = []string{"00020_stored_refunds.sql", "00022_stored_lines.sql", "00028_stored_skus.sql"}

// catchUpMeanings derives what release 2 does not store, for as long as this release has stored nothing that cannot be derived.
const catchUpMeanings = `
UPDATE sales SET early_access = NOT early_access WHERE early_access <> COALESCE(pass_until < ends_at, false)
	AND NOT EXISTS (SELECT 1 FROM settings WHERE id = '` + formatRow + `');
UPDATE sales SET persons_erased = true WHERE NOT persons_erased AND active AND pass_until IS NOT NULL
	AND id IN (SELECT orders.sale_id FROM orders JOIN users ON users.id = orders.buyer_id WHERE users.erased);
UPDATE orders SET readdressed = true WHERE NOT readdressed AND status = 'PAID' AND (
	SELECT MAX(CASE WHEN e.status = 'PAID' THEN e.position END) > MIN(e.position)
	FROM order_events e WHERE e.order_id = orders.id AND e.kind = 'ADDRESS_CHANGED');`

// ErrOutdated is why an instance stops when it is the older one.
var ErrOutdated = errors.New("the shop now uses a feature of a newer seckill; replace this instance with that")

// upgrade is what an instance knows of older ones. Until it has read the settings, it takes it that there are none.
type upgrade struct {
	older, wanted atomic.Bool
	// stopSeen is when this instance first read that they must stop. Only FollowUpgrade uses it.
	stopSeen time.Time
}

// HasOlderInstances reports whether instances of an earlier format may still be writing.
func (db *DB) HasOlderInstances() bool { return db.upgrade.older.Load() }

// RequireFormat is nil if all of this format may be used. Otherwise it has the older instances stopped, and is fault.ErrUpgrading.
func (db *DB) RequireFormat() error {
	if !db.HasOlderInstances() {
		return nil
	}
	db.upgrade.wanted.Store(true)
	return fault.ErrUpgrading
}

// FollowUpgrade takes the next step of an upgrade, given the stored settings. One goroutine calls it, about once a second.
func (db *DB) FollowUpgrade(ctx context.Context, stored map[string]string) error {
	format, _ := strconv.Atoi(stored[formatRow])
	least, _ := strconv.Atoi(stored[stopRow])
	u := &db.upgrade
	switch u.older.Store(format < Format); {
	case max(format, least) > Format:
		return ErrOutdated
	case format == Format:
		return nil
	case least == Format:
		if u.stopSeen.IsZero() {
			u.stopSeen = time.Now()
		}
		if time.Since(u.stopSeen) < olderInstancesStop {
			return nil
		}
		return db.finishUpgrade(ctx)
	case format == 0 && stored[LocationRow] == "":
		// The shop is new, has just been adopted, or is of format 1, whose instances only a person can stop.
		return db.finishUpgrade(ctx)
	case u.wanted.Load():
		u.stopSeen = time.Now()
		return db.ReplaceSettings(ctx, map[string]string{stopRow: strconv.Itoa(Format), LocationRow: ""})
	default:
		return nil
	}
}

// FinishUpgradeIfAlone spares a shop whose instances were all stopped the wait. No other goroutine may be using the database.
func (db *DB) FinishUpgradeIfAlone(ctx context.Context) error {
	if !db.HasOlderInstances() {
		return nil
	}
	others, err := db.OtherConnections(ctx)
	switch {
	case err != nil:
		return err
	case others.Any:
		// A shop may never use a new feature, and this instance may be the one that replaces the last of the old.
		return db.catchUp(ctx)
	default:
		return db.finishUpgrade(ctx)
	}
}

func (db *DB) catchUp(ctx context.Context) error {
	folder, settings := sqliteSchema.folder, ""
	if db.Postgres {
		folder, settings = postgresSchema.folder, "SET LOCAL enable_seqscan = on; SET LOCAL enable_hashjoin = on;\n"
	}
	for _, name := range catchUps {
		statements, err := fs.ReadFile(migrations.Files, path.Join(folder, name))
		if err == nil {
			err = db.Write(ctx, func(tx *ent.Tx) error { return Exec(ctx, tx, settings+string(statements)) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) finishUpgrade(ctx context.Context) error {
	if err := db.catchUp(ctx); err != nil {
		return err
	}
	if err := db.Write(ctx, func(tx *ent.Tx) error { return Exec(ctx, tx, catchUpMeanings) }); err != nil {
		return err
	}
	if err := db.emptyChoices(ctx); err != nil {
		return err
	}
	err := db.ReplaceSettings(ctx, map[string]string{formatRow: strconv.Itoa(Format), stopRow: "", LocationRow: ""})
	db.upgrade.older.Store(err != nil)
	return err
}

// emptyChoices deletes what only release 2 reads of a running line.
func (db *DB) emptyChoices(ctx context.Context) (err error) {
	for deleted := int64(1); deleted > 0 && err == nil; {
		err = db.Write(ctx, func(tx *ent.Tx) error {
			result, err := tx.ExecContext(ctx, "DELETE FROM choices WHERE id IN (SELECT id FROM choices LIMIT 50000)")
			if err == nil {
				deleted, err = result.RowsAffected()
			}
			return err
		})
	}
	return err
}

// Connections says whether other programs are connected to a database, and whether any of them may be a seckill.
type Connections struct{ Any, OfSeckill bool }

// OtherConnections may take a pooler's connections for another program's. No other goroutine may be using the database.
func (db *DB) OtherConnections(ctx context.Context) (found Connections, err error) {
	if db.Postgres {
		err = db.Snapshot(ctx, func(tx *ent.Tx) error {
			return ScanRow(ctx, tx, `SELECT COUNT(*) > 0,
					COUNT(*) FILTER (WHERE application_name = current_setting('application_name') AND state_change > now() - interval '2 seconds') > 0
				FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL AND pid <> pg_backend_pid()
					AND COALESCE(backend_start < clock_timestamp() - make_interval(secs => $1), true)`,
				[]any{time.Since(db.opened).Seconds()}, &found.Any, &found.OfSeckill)
		})
		return found, err
	}
	// Each connection to a file that has a log holds a shared lock on it, so this program's own must go first.
	for _, pool := range []*sql.DB{db.pool, db.reserve} {
		pool.SetMaxIdleConns(0)
		defer pool.SetMaxIdleConns(pool.Stats().MaxOpenConnections)
	}
	probe, err := connectSQLite(db.Name, "_pragma=locking_mode(EXCLUSIVE)")
	if err != nil {
		return found, err
	}
	_, err = probe.ExecContext(ctx, "BEGIN EXCLUSIVE; COMMIT")
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&0xff == sqlite3.SQLITE_BUSY {
		found, err = Connections{true, true}, nil
	}
	return found, errors.Join(err, probe.Close())
}
