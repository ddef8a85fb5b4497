package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/lib/pq"
)

// catalogMemory is for how long a connection reads without looking for a fence in the catalog. A write always looks.
const catalogMemory = 500 * time.Millisecond

var errNoPrimary = errors.New("no connection to the database")

// connector opens connections on which every query has timeouts on the server.
type connector struct {
	servers *servers
	// forReads and forTransactions are the statements that follow BEGIN.
	forReads, forTransactions string
	// demotions counts the connections that found their server read-only. Each makes all others look at once.
	demotions atomic.Int64
}

// Connect makes every failure an outage.
func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	demotions := c.demotions.Load()
	opened, _, err := c.servers.find(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoPrimary, err)
	}
	return &conn{pqConn: opened, connector: c, asked: time.Now(), demotions: demotions}, nil
}

func (*connector) Driver() driver.Driver { return pq.Driver{} }

// pqConn is what database/sql uses of lib/pq's connection.
type pqConn interface {
	driver.Conn
	driver.Tx
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type conn struct {
	pqConn
	connector *connector
	// open is true from a BEGIN until the server has confirmed the end of that transaction.
	open bool
	// asked is when readOnlySQL last found nothing, and demotions is the connector's count of that time.
	asked     time.Time
	demotions int64
}

// IsValid keeps a connection whose transaction may be open out of the pool.
func (c *conn) IsValid() bool { return !c.open && c.pqConn.IsValid() }

// begin asks for the server's role in the round trip that opens the transaction.
// Reads ask too, because a former primary would answer them with an older truth.
func (c *conn) begin(ctx context.Context, statements string, writes bool) error {
	c.open = true
	if c.connector.servers.onlyReads {
		_, err := c.ExecContext(ctx, statements, nil)
		return err
	}
	if writes || time.Since(c.asked) >= catalogMemory || c.demotions != c.connector.demotions.Load() {
		return c.requirePrimary(ctx, statements+"; ")
	}
	return c.requireNoRow(ctx, statements+"; "+sessionReadOnlySQL)
}

// requirePrimary runs some statements, and then readOnlySQL.
func (c *conn) requirePrimary(ctx context.Context, statements string) error {
	c.asked, c.demotions = time.Now(), c.connector.demotions.Load()
	err := c.requireNoRow(ctx, statements+readOnlySQL)
	if err != nil {
		c.asked = time.Time{}
	}
	return err
}

// requireNoRow is driver.ErrBadConn if the last statement finds that the server takes no writes.
// database/sql then drops the connection, and tries again on others, the last of them a new one.
func (c *conn) requireNoRow(ctx context.Context, statements string) error {
	result, err := c.ExecContext(ctx, statements, nil)
	if err == nil {
		if found, err := result.RowsAffected(); found == 0 {
			return err
		}
	} else if failure, ok := errors.AsType[*pq.Error](err); !ok || (failure.Code != "0A000" && failure.Code != "25006") {
		// With those two codes a standby refuses some kinds of transaction, before it can be asked.
		return err
	}
	c.connector.demotions.Add(1)
	return driver.ErrBadConn
}

// Ping lets an instance that has nothing to write notice that it could not.
func (c *conn) Ping(ctx context.Context) error {
	if c.connector.servers.onlyReads {
		return c.pqConn.Ping(ctx)
	}
	return c.requirePrimary(ctx, "")
}

func (c *conn) ended(err error) error {
	c.open = c.open && err != nil
	return err
}

// BeginTx sends the settings with the BEGIN, which saves each transaction a round trip.
func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	begin := "BEGIN"
	if level := sql.IsolationLevel(options.Isolation); level != sql.LevelDefault {
		begin += " ISOLATION LEVEL " + level.String()
	}
	// READ WRITE is never said, as it would override default_transaction_read_only.
	if options.ReadOnly {
		begin += " READ ONLY"
	}
	return c, c.begin(ctx, begin+"; "+c.connector.forTransactions, !options.ReadOnly)
}

func (c *conn) Commit() error   { return c.ended(c.pqConn.Commit()) }
func (c *conn) Rollback() error { return c.ended(c.pqConn.Rollback()) }

// QueryContext gives a read outside a transaction one of its own, because only SET LOCAL holds behind a pooler.
func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if c.open {
		return c.pqConn.QueryContext(ctx, query, args)
	}
	if err := c.begin(ctx, "BEGIN; "+c.connector.forReads, false); err != nil {
		return nil, err
	}
	rows, err := c.pqConn.QueryContext(ctx, query, args)
	if err != nil {
		_ = c.Rollback()
		return nil, err
	}
	return loneRows{rows.(pqRows), c}, nil
}

type pqRows interface {
	driver.RowsColumnTypeScanType
	driver.RowsColumnTypeDatabaseTypeName
}

// loneRows end the transaction that was begun for them.
type loneRows struct {
	pqRows
	conn *conn
}

func (r loneRows) Close() error {
	err := r.pqRows.Close()
	_, endErr := r.conn.ExecContext(context.Background(), "END", nil)
	return cmp.Or(err, r.conn.ended(endErr))
}
