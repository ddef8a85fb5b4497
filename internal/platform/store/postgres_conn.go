package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/lib/pq"
)

var errNoPrimary = errors.New("no connection to the database")

// connector opens connections on which every query has timeouts on the server.
type connector struct {
	*pq.Connector
	// forReads and forTransactions are the statements that follow BEGIN.
	forReads, forTransactions string
}

// Connect makes every failure an outage. In a failover, lib/pq's error for a server that is still a standby has no type to tell it by.
func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoPrimary, err)
	}
	return &conn{pqConn: opened.(pqConn), connector: c}, nil
}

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
}

// IsValid keeps a connection whose transaction may be open out of the pool.
func (c *conn) IsValid() bool { return !c.open && c.pqConn.IsValid() }

func (c *conn) begin(ctx context.Context, statements string) error {
	c.open = true
	_, err := c.ExecContext(ctx, statements, nil)
	return err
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
	if options.ReadOnly {
		begin += " READ ONLY; "
	} else {
		begin += " READ WRITE; "
	}
	return c, c.begin(ctx, begin+c.connector.forTransactions)
}

func (c *conn) Commit() error   { return c.ended(c.pqConn.Commit()) }
func (c *conn) Rollback() error { return c.ended(c.pqConn.Rollback()) }

// QueryContext gives a read outside a transaction one of its own, because only SET LOCAL holds behind a pooler.
func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if c.open {
		return c.pqConn.QueryContext(ctx, query, args)
	}
	if err := c.begin(ctx, "BEGIN; "+c.connector.forReads); err != nil {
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
