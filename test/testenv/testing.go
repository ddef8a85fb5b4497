package testenv

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// shared is the Postgres server of the whole test binary, started at first use.
var shared struct {
	inMain   bool
	start    sync.Once
	postgres *Postgres
	err      error
}

// blank is the cluster that each test's own server is a copy of. It is made at first use, and never runs.
var blank struct {
	prepare  sync.Once
	postgres *Postgres
	err      error
}

// Main runs a package's tests, cleans up, says what was skipped, and exits:
//
//	func TestMain(m *testing.M) { testenv.Main(m) }
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run is Main without the exit, for a TestMain that has more to do afterwards.
func Run(m *testing.M) int {
	shared.inMain = true
	code := m.Run()
	if shared.postgres != nil {
		shared.postgres.Stop()
	}
	if blank.postgres != nil {
		blank.postgres.removeDir()
	}
	reportSkips()
	return code
}

// SharedPostgres returns the server that the package's tests share, and that none of them may stop.
func SharedPostgres(t testing.TB) *Postgres {
	t.Helper()
	if !shared.inMain {
		t.Fatal("call testenv.Main from this package's TestMain")
	}
	shared.start.Do(func() {
		shared.postgres, shared.err = StartPostgres(PostgresOptions{NoSync: true, Settings: map[string]string{"max_connections": "800"}})
	})
	check(t, shared.err)
	return shared.postgres
}

// PostgresURL returns an empty database of the test's own, in the shared server.
func PostgresURL(t testing.TB) string {
	t.Helper()
	url, err := SharedPostgres(t).NewDatabase()
	check(t, err)
	return url
}

// SQLitePath returns a path for a database file that does not exist yet.
func SQLitePath(t testing.TB) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "seckill.db")
}

// EachDatabase runs test as two subtests, on an empty SQLite and an empty Postgres database.
func EachDatabase(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLitePath(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, PostgresURL(t)) })
}

// OwnPostgres starts a server that the test is free to crash or freeze.
func OwnPostgres(t testing.TB) *Postgres {
	t.Helper()
	blank.prepare.Do(func() { blank.postgres, blank.err = preparePostgres(PostgresOptions{}, (*Postgres).initData) })
	check(t, blank.err)
	p, err := startPostgres(PostgresOptions{NoSync: true}, blank.postgres.copyDataTo)
	check(t, err)
	t.Cleanup(p.Stop)
	return p
}

// OwnRedis starts a server that the test is free to crash or freeze.
func OwnRedis(t testing.TB) *Redis {
	t.Helper()
	r, err := StartRedis()
	check(t, err)
	t.Cleanup(r.Stop)
	return r
}

// OwnProxy starts a proxy for one of the test's servers.
func OwnProxy(t testing.TB, serverURL string) *Proxy {
	t.Helper()
	p, err := StartProxy(serverURL)
	check(t, err)
	t.Cleanup(p.Stop)
	return p
}
