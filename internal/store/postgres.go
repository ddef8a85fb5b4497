package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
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

// sessionSettings go to the server with each connection, unless the URL sets them.
func sessionSettings() map[string]string {
	return map[string]string{
		// A frozen instance loses a sale's lock after this long.
		"idle_in_transaction_session_timeout": "2000",
		"lock_timeout":                        "3000",
		"statement_timeout":                   "5000",
		// Compiling a batch's query takes longer than running it.
		"jit":              "off",
		"application_name": "seckill",
	}
}

func openPostgres(ctx context.Context, address string) (*sql.DB, error) {
	config, err := pq.NewConfig(address)
	if err != nil {
		return nil, withoutURL(err)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if err := migratePostgres(ctx, config); err != nil {
		return nil, fmt.Errorf("database %q at %s:%d: %w", config.Database, config.Host, config.Port, err)
	}

	settings := sessionSettings()
	maps.Copy(settings, config.Runtime)
	config.Runtime = settings
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return nil, err
	}
	connector.Dialer(dialer{})
	return sql.OpenDB(connector), nil
}

// migratePostgres has connections of its own, free of the timeouts that suit a sale.
func migratePostgres(ctx context.Context, config pq.Config) error {
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	defer func() { _ = pool.Close() }()
	if err := pool.PingContext(ctx); errors.Is(err, pq.ErrSSLNotSupported) {
		return errors.New("the server has no TLS; add ?sslmode=disable to the URL if the network is private")
	} else if err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return err
	}
	return migrate(ctx, pool, goose.DialectPostgres, "postgres", goose.WithSessionLocker(locker))
}

// withoutURL strips the address, which may hold a password, from a parse error.
func withoutURL(err error) error {
	if _, quotesURL := errors.AsType[*url.Error](err); quotesURL {
		return errors.New("is not a valid URL; special characters in a password must be percent-encoded")
	}
	return err
}

// dialer gives sockets deadlines, as a context does not interrupt lib/pq's reads.
type dialer struct{}

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialTimeout(network, address, connectTimeout)
}

func (dialer) DialTimeout(network, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(context.Background(), network, address)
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
