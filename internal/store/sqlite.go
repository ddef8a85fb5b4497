package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

// sqliteOptions make a transaction take the write lock at once, which stands
// in for Postgres's row lock, and store times in a form that sorts.
const sqliteOptions = "_txlock=immediate&_time_format=sqlite&_timezone=UTC" +
	"&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
	"&_pragma=foreign_keys(1)&_pragma=cache_size(-16000)"

func openSQLite(ctx context.Context, path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// goose has no lock for SQLite, and two commands may start at once.
	migrating := flock.New(path + ".lock")
	if err := migrating.Lock(); err != nil {
		return nil, fmt.Errorf("SQLite file %s: %w", path, err)
	}
	defer func() { _ = migrating.Close() }()

	// The file holds the signing secret, so only its owner may read it.
	if _, err := os.Stat(path); os.IsNotExist(err) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return nil, err
		}
	}
	pool, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: sqliteOptions}).String())
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, pool, goose.DialectSQLite3, "sqlite"); err != nil {
		_ = pool.Close()
		return nil, fmt.Errorf("SQLite file %s: %w", path, err)
	}
	return pool, nil
}
