package testenv

import (
	"database/sql"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// SettableClock returns another URL of a Postgres database, under which clock_timestamp()
// is ahead by what was last given to set. A function in the search path hides the server's own.
func SettableClock(t testing.TB, databaseURL string) (skewedURL string, set func(ahead time.Duration)) {
	t.Helper()
	db, err := sql.Open("postgres", databaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.ExecContext(t.Context(), `
		CREATE SCHEMA skewed;
		CREATE TABLE skewed.clock AS SELECT 0::float8 AS ahead;
		CREATE FUNCTION skewed.clock_timestamp() RETURNS timestamptz LANGUAGE sql
			AS 'SELECT pg_catalog.clock_timestamp() + make_interval(secs => ahead) FROM skewed.clock'`)
	require.NoError(t, err)
	parsed, err := url.Parse(databaseURL)
	require.NoError(t, err)
	query := parsed.Query()
	query.Set("search_path", "public,skewed,pg_catalog")
	parsed.RawQuery = query.Encode()
	return parsed.String(), func(ahead time.Duration) {
		_, err := db.ExecContext(t.Context(), "UPDATE skewed.clock SET ahead = $1", ahead.Seconds())
		require.NoError(t, err)
	}
}
