package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

const (
	sqliteOptions = "_time_format=sqlite&_timezone=UTC&_pragma=busy_timeout(5000)&_pragma=cache_size(-16000)"
	// sqliteWriting makes a transaction take the write lock at once, which stands in for Postgres's row lock.
	sqliteWriting = "_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&" + sqliteOptions
	sqliteReading = "mode=ro&" + sqliteOptions

	// idleAfter is how long nothing must have been written before the log is moved into the file.
	idleAfter = 500 * time.Millisecond
)

var sqliteSchema = schema{goose.DialectSQLite3, "sqlite", `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`}

// What is given by mistake in place of a URL. Taken for a path, it would give each instance a new, empty shop.
var (
	neverAPath   = regexp.MustCompile(`\$[{(]|\{\{|://|:[^\\]*@|(?i)password\s*=`)
	unlikelyPath = regexp.MustCompile("(?i)[$%{}<>\"'`=:;@]|^(|null|nil|none|undefined|false|true|postgres|postgresql|localhost|[A-Z_]*_URL|[0-9.]+)$")
	plainPath    = regexp.MustCompile(`^\.{0,2}/`)
)

func checkPath(path string) error {
	switch {
	case path == "":
		return errors.New("is empty; give a postgres:// URL or the path of a SQLite file, or leave it unset for ./seckill.db")
	case neverAPath.MatchString(path):
		return errors.New("must be a postgres:// URL or the path of a SQLite file; look for a variable that was not expanded, or for quotes")
	case unlikelyPath.MatchString(path) && !plainPath.MatchString(path):
		return errors.New("must be a postgres:// URL or the path of a SQLite file; if it really is a file's name, put ./ before it")
	default:
		return nil
	}
}

func (db *DB) openSQLite(ctx context.Context, path string, access Access) (err error) {
	if err := checkPath(path); err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err == nil {
		err = prepareSQLite(ctx, path, access)
	}
	if err != nil {
		return fmt.Errorf("SQLite file %s: %w", path, err)
	}
	options := sqliteReading
	if access.writes() {
		options = sqliteWriting
	}
	db.Name = path
	if db.pool, err = connectSQLite(path, options); err == nil {
		db.reserve, err = connectSQLite(path, options)
	}
	return err
}

func connectSQLite(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
}

// prepareSQLite checks the file and migrates it.
func prepareSQLite(ctx context.Context, path string, access Access) error {
	if pending, err := inspectSQLite(ctx, path, access); !pending {
		// Only a program that is halfway through its migrations holds the lock.
		if _, noLock := os.Stat(path + ".lock"); err == nil || noLock != nil || !access.creates() {
			return err
		}
	}
	// goose has no lock for SQLite, and two commands may start at once.
	migrating := flock.New(path + ".lock")
	if err := migrating.Lock(); err != nil {
		return err
	}
	defer func() { _ = migrating.Close() }()
	if pending, err := inspectSQLite(ctx, path, access); !pending {
		return err
	}

	// The file holds the signing secret, so only its owner may read it.
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	pool, err := connectSQLite(path, sqliteWriting)
	if err != nil {
		return err
	}
	return errors.Join(sqliteSchema.migrate(ctx, pool), pool.Close())
}

// inspectSQLite is schema.check on a connection that cannot write, after a check for damage.
func inspectSQLite(ctx context.Context, path string, access Access) (pending bool, err error) {
	switch _, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && access.creates():
		return true, nil
	case errors.Is(err, fs.ErrNotExist):
		return false, errors.New("there is no such file; check the setting, or set a shop up with `seckill migrate`")
	case err != nil:
		return false, err
	}
	if err := checkLogBelongs(path); err != nil {
		return false, err
	}
	pool, err := connectSQLite(path, sqliteReading)
	if err != nil {
		return false, err
	}
	defer func() { _ = pool.Close() }()

	// It reads the whole file, which the commands that run beside a server need not do.
	if access == Upgrade || access == Serve || access == Read {
		var verdict string
		if err := scanOne(ctx, pool, "PRAGMA integrity_check(1)", &verdict); IsOutage(err) {
			return false, err
		} else if err != nil || verdict != "ok" {
			return false, fmt.Errorf("it is corrupt, or no database (%s); restore a backup, without the old -wal and -shm files", verdictOf(verdict, err))
		}
	}
	return sqliteSchema.check(ctx, pool, access)
}

func verdictOf(verdict string, err error) string {
	if err != nil {
		return err.Error()
	}
	return verdict
}

// checkLogBelongs refuses a backup that was put beside the log of the file that it replaced, which SQLite would replay onto it.
func checkLogBelongs(path string) error {
	if log, err := os.Stat(path + "-wal"); err != nil || log.Size() == 0 {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	// The header's byte 18 is 2 in a file that has a log, and 1 in a backup.
	var header [19]byte
	if _, err := io.ReadFull(file, header[:]); err == nil && header[18] == 1 {
		return fmt.Errorf("%s-wal belongs to the file that this one replaced, and would corrupt it; delete it and the -shm file", path)
	}
	return nil
}

// CheckpointIfIdle moves SQLite's log into the main file once writes have
// paused, so that the file of an idle shop is whole by itself.
func (db *DB) CheckpointIfIdle(ctx context.Context) error {
	if db.Postgres {
		return nil
	}
	if log, err := os.Stat(db.Name + "-wal"); err != nil || log.Size() == 0 || time.Since(log.ModTime()) < idleAfter {
		return nil
	}
	return db.asWriter(ctx, func() error {
		conn, err := db.pool.Conn(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close() }()
		// A long read, such as an audit's, must not keep the writers waiting behind this.
		_, err = conn.ExecContext(ctx, "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)")
		_, restoreErr := conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA busy_timeout = 5000")
		return errors.Join(err, restoreErr)
	})
}

// Backup writes one state of a SQLite database to a new file that only its owner can read, and replaces some settings there.
func (db *DB) Backup(ctx context.Context, path string, settings map[string]string) error {
	if db.Postgres {
		return errors.New("backup is for SQLite; back up Postgres with pg_dump --format=custom")
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; name a new file", path)
	}
	// Under another name at first, so that half a backup never passes for one.
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	target, err := filepath.Abs(partial.Name())
	if err == nil {
		_, err = db.pool.ExecContext(ctx, "VACUUM INTO $1", target)
	}
	if err == nil {
		err = replaceSettingsIn(ctx, target, settings)
	}
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// replaceSettingsIn leaves the file without a log, which is how checkLogBelongs knows a backup.
func replaceSettingsIn(ctx context.Context, path string, settings map[string]string) error {
	file, err := connectSQLite(path, sqliteOptions)
	if err != nil {
		return err
	}
	for name, value := range settings {
		if err == nil {
			_, err = file.ExecContext(ctx, replaceSettingSQL, name, value)
		}
	}
	return errors.Join(err, file.Close())
}
