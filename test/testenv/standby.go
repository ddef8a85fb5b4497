package testenv

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

// Pair is a Postgres primary whose commits wait for its standby.
type Pair struct{ Primary, Standby *Postgres }

// OwnPair starts both servers, and waits until the standby is synchronous.
func OwnPair(t testing.TB) Pair {
	t.Helper()
	primary := OwnPostgres(t)
	standby := OwnSnapshot(t, primary, "--write-recovery-conf")
	check(t, errors.Join(primary.exec("ALTER SYSTEM SET synchronous_standby_names = '*'"), primary.exec("SELECT pg_reload_conf()")))
	check(t, poll(func() error {
		// The division fails until there is such a standby.
		return primary.exec("SELECT 1 / count(*) FROM pg_stat_replication WHERE sync_state = 'sync'")
	}))
	return Pair{primary, standby}
}

// URL names both servers, the standby first, so that a client has to find the primary.
func (p Pair) URL() string {
	return fmt.Sprintf("postgres://postgres@%s,%s/postgres?sslmode=disable", p.Standby.Addr(), p.Primary.Addr())
}

// PooledURL is URL with a PgBouncer in front of each server.
func (p Pair) PooledURL(t testing.TB) string {
	t.Helper()
	standby, err := url.Parse(OwnPgBouncer(t, p.Standby.URL()))
	check(t, err)
	primary, err := url.Parse(OwnPgBouncer(t, p.Primary.URL()))
	check(t, err)
	primary.Host = standby.Host + "," + primary.Host
	return primary.String()
}

// Switch crashes the primary, promotes the standby, and starts the old primary again as a standby.
func (p Pair) Switch() error {
	p.Primary.Kill()
	if err := errors.Join(os.WriteFile(filepath.Join(p.Primary.dir, "data", "standby.signal"), nil, 0o644), p.Primary.Start()); err != nil {
		return err
	}
	return p.Promote()
}

// Promote makes the standby a primary.
func (p Pair) Promote() error { return p.Standby.exec("SELECT pg_promote()") }

// OwnSnapshot starts a server on a base backup of a running one. The flags are for pg_basebackup.
func OwnSnapshot(t testing.TB, of *Postgres, flags ...string) *Postgres {
	t.Helper()
	snapshot, err := startPostgres(of.options, func(p *Postgres) error {
		return p.Run("pg_basebackup", append(flags, "--pgdata=data", "--no-sync", "--dbname="+of.URL(), "--checkpoint=fast")...)
	})
	check(t, err)
	t.Cleanup(snapshot.Stop)
	return snapshot
}
