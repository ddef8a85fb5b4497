// Package migrated gives a test a database that has every table and no row. Each is a copy of a template that the test
// binary migrates once. A test of migrating takes an empty one from testenv.
package migrated

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"seckill/internal/platform/store"
	"seckill/test/testenv"
)

var sqliteTemplate = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "seckill-template-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "template.db")
	if err := migrate(path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

var postgresTemplate struct {
	once sync.Once
	url  string
	err  error
}

func migrate(url string) error {
	db, err := store.Open(context.Background(), url, 2, store.Upgrade)
	if err != nil {
		return err
	}
	return db.Close()
}

// SQLitePath returns the path of a database file of the test's own.
func SQLitePath(t testing.TB) string {
	t.Helper()
	template, err := sqliteTemplate()
	require.NoError(t, err)
	path := testenv.SQLitePath(t)
	require.NoError(t, os.WriteFile(path, template, 0o600))
	return path
}

// PostgresURL returns a database of the test's own, in a server that it shares with others.
func PostgresURL(t testing.TB) string {
	t.Helper()
	server, template := testenv.SharedPostgres(t), &postgresTemplate
	template.once.Do(func() {
		if template.url, template.err = server.NewDatabase(); template.err == nil {
			template.err = migrate(template.url)
		}
	})
	require.NoError(t, template.err)
	url, err := server.CopyDatabase(template.url)
	require.NoError(t, err)
	return url
}

// EachDatabase runs test as two subtests, on SQLite and on Postgres.
func EachDatabase(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLitePath(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, PostgresURL(t)) })
}
