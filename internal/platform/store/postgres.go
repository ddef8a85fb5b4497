package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/lib/pq"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const (
	connectTimeout = 3 * time.Second
	// socketTimeout is a little longer than statement_timeout, so it fires only when the server is silent.
	socketTimeout = 6 * time.Second
)

// timeouts are those of every transaction, in milliseconds, unless the URL sets others.
var timeouts = map[string]string{
	// A frozen instance loses a sale's lock after this long.
	"idle_in_transaction_session_timeout": "2000",
	"lock_timeout":                        "3000",
	"statement_timeout":                   "5000",
}

// timeoutSettings returns the statements that open every transaction. Unlike
// start-up parameters, they hold behind a pooler, and leave nothing behind for its other clients.
func timeoutSettings(chosen map[string]string) string {
	var statements strings.Builder
	for name, value := range timeouts {
		fmt.Fprintf(&statements, "SET LOCAL %s = %s; ", name, pq.QuoteLiteral(cmp.Or(chosen[name], value)))
	}
	return statements.String()
}

// batchSettings follow them in Write and Snapshot.
//
// A flash sale is newer than the planner's statistics, so Postgres would take its orders for a handful, and
// scan them all for each batch. Compiling a batch's query takes longer than running it. And an outcome is told
// once it is committed, so a commit must wait for the disk and the standby, whatever the server's default.
const batchSettings = `SET LOCAL jit = off; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
	SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off;
	SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') <> 'remote_apply'`

// postgresSchema leaves out the tables of extensions, which hosts put into new databases.
var postgresSchema = schema{goose.DialectPostgres, "postgres", `
	SELECT relname AS name FROM pg_class c WHERE relkind IN ('r', 'p')
		AND relnamespace IN (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
		AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`}

func (db *DB) openPostgres(ctx context.Context, address string, access Access) error {
	target, err := parsePostgresURL(address)
	if err != nil {
		return err
	}
	db.Name = target.name
	hosts := newServers(target, access)
	if err := preparePostgres(ctx, hosts, access); err != nil {
		return fmt.Errorf("%s: %w", db.Name, err)
	}
	settings := timeoutSettings(target.timeouts)
	bounded := &connector{servers: hosts, forReads: settings, forTransactions: settings + batchSettings}
	db.pool, db.reserve = sql.OpenDB(bounded), sql.OpenDB(bounded)
	// A mistyped timeout must stop the start, and not fail every write.
	if _, err := db.pool.ExecContext(ctx, bounded.forTransactions); err != nil {
		return errors.Join(fmt.Errorf("%s: %w", db.Name, err), db.pool.Close(), db.reserve.Close())
	}
	return nil
}

// preparePostgres checks the schema and migrates it. It has connections of its own, free of the timeouts that suit a sale.
func preparePostgres(ctx context.Context, hosts *servers, access Access) error {
	found, config, err := hosts.find(ctx)
	if errors.Is(err, pq.ErrSSLNotSupported) {
		return errors.New("the server has no TLS; add ?sslmode=disable to the URL if the network is private")
	} else if err != nil {
		return err
	}
	_ = found.Close()
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	defer func() { _ = pool.Close() }()
	if pending, err := postgresSchema.check(ctx, pool, access); !access.creates() || (err == nil && !pending) {
		return err
	}

	// Another program may be halfway through, so the schema is judged again under the lock.
	holder, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = holder.Rollback() }()
	_, err = holder.ExecContext(ctx, fmt.Sprintf(`SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0;
		SET LOCAL lock_timeout = '10min'; SELECT pg_advisory_xact_lock(%d)`, lock.DefaultLockID))
	if err != nil {
		return err
	}
	if pending, err := postgresSchema.check(ctx, pool, access); !pending {
		return err
	}
	return postgresSchema.migrate(ctx, pool)
}

// withoutURL strips the address, which may hold a password, from a parse error.
func withoutURL(err error) error {
	if _, quotesURL := errors.AsType[*url.Error](err); quotesURL {
		return errors.New("is not a valid URL; special characters in a password must be percent-encoded")
	}
	return err
}

// dialer gives sockets deadlines, as a context does not interrupt lib/pq's reads.
type dialer struct{ keepAlive net.KeepAliveConfig }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialTimeout(network, address, connectTimeout)
}

func (d dialer) DialTimeout(network, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout, KeepAlive: -1, KeepAliveConfig: d.keepAlive}).DialContext(context.Background(), network, address)
	if err != nil {
		return nil, err
	}
	return impatientConn{conn}, nil
}

type impatientConn struct{ net.Conn }

func (c impatientConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(socketTimeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(socketTimeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}
