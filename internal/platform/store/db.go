// Package store opens the database and Redis, and tells an outage of either
// from a bug. The database has the last word on everything.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"seckill/ent"
	"seckill/internal/platform/step"
)

// DB is an open database.
type DB struct {
	*ent.Client
	// Postgres is false for SQLite.
	Postgres bool
	// Name says which database this is, without a password.
	Name string

	pool *sql.DB
	// reserve is the share of the connections that only WriteReserved gets. reserveTaken has an entry for each that is in use.
	reserve       *sql.DB
	reserveClient *ent.Client
	reserveTaken  chan struct{}
	// writer queues SQLite's transactions in order; its own busy handler sleeps and polls.
	writer       chan struct{}
	writeFailure atomic.Pointer[writeFailure]

	clock clock
	// opened is no later than this program's first connection.
	opened  time.Time
	upgrade upgrade
}

// Open connects to a postgres:// URL or a SQLite file, and does to its schema what access allows.
func Open(ctx context.Context, url string, poolSize int, access Access) (*DB, error) {
	db := &DB{opened: time.Now(), clock: clock{started: time.Now()}}
	open, name := db.openSQLite, dialect.SQLite
	if scheme, _, _ := strings.Cut(url, "://"); scheme == "postgres" || scheme == "postgresql" {
		open, name, db.Postgres = db.openPostgres, dialect.Postgres, true
	} else {
		db.writer = make(chan struct{}, 1)
	}

	if err := open(ctx, url, access); err != nil {
		return nil, err
	}
	reserved := max(poolSize/4, 1)
	db.Client, db.reserveClient = newClient(name, db.pool, max(poolSize-reserved, 1)), newClient(name, db.reserve, reserved)
	db.reserveTaken = make(chan struct{}, reserved)
	if _, err := db.MeasureClock(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func newClient(dialect string, pool *sql.DB, size int) *ent.Client {
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	client := ent.NewClient(ent.Driver(entsql.OpenDB(dialect, pool)))
	describeErrors(client)
	return client
}

// Close closes all connections.
func (db *DB) Close() error { return errors.Join(db.reserve.Close(), db.pool.Close()) }

// Ping reports whether the database answers. A Postgres server must also take writes, unless it was opened only to read.
func (db *DB) Ping(ctx context.Context) error { return db.pool.PingContext(ctx) }

// Write runs fn in a transaction and commits it if fn returns nil. Every write
// goes through here, because the driver may send a statement twice when it is
// outside a transaction. After an error from the commit, the outcome is unknown.
func (db *DB) Write(ctx context.Context, fn func(tx *ent.Tx) error) error {
	if err := step.Before(ctx, step.Transaction); err != nil {
		return err
	}
	return db.asWriter(ctx, func() error { return transact(ctx, db.Client, nil, fn) })
}

// WriteReserved is Write for the ledger's batches, which no crowd of readers can keep from a connection.
// While the reserve is in use, as by sales that wait for a lock, it asks for a connection as others do.
func (db *DB) WriteReserved(ctx context.Context, fn func(tx *ent.Tx) error) error {
	if err := step.Before(ctx, step.Transaction); err != nil {
		return err
	}
	return db.asWriter(ctx, func() error {
		select {
		case db.reserveTaken <- struct{}{}:
			defer func() { <-db.reserveTaken }()
			return transact(ctx, db.reserveClient, nil, fn)
		default:
			return transact(ctx, db.Client, nil, fn)
		}
	})
}

func (db *DB) asWriter(ctx context.Context, write func() error) error {
	if db.writer != nil {
		select {
		case db.writer <- struct{}{}:
			defer func() { <-db.writer }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := write()
	if isStorageFailure(err) {
		db.writeFailure.Store(&writeFailure{err, time.Now()})
	}
	return err
}

// Snapshot runs fn's reads against one state of the database.
func (db *DB) Snapshot(ctx context.Context, fn func(tx *ent.Tx) error) error {
	return transact(ctx, db.Client, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, fn)
}

func transact(ctx context.Context, client *ent.Client, options *sql.TxOptions, fn func(tx *ent.Tx) error) error {
	// The caller can cancel anything but the commit. Postgres answers a cancel by
	// no longer waiting for its standby, and then shows rows that a failover loses.
	txCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	detach := context.AfterFunc(ctx, cancel)
	defer detach()

	tx, err := client.BeginTx(txCtx, options)
	if err != nil {
		return Describe(err, "begin a transaction")
	}
	defer func() { _ = tx.Rollback() }()
	if err := fn(tx); err != nil {
		return err
	}
	if !detach() {
		return ctx.Err()
	}
	if err := tx.Commit(); err != nil {
		return Describe(err, "commit")
	}
	return nil
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// scanOne reads the first row of a query.
func scanOne(ctx context.Context, from querier, query string, into ...any) error {
	rows, err := from.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	if !rows.Next() {
		return cmp.Or(rows.Err(), sql.ErrNoRows)
	}
	return rows.Scan(into...)
}
