package store_test

import (
	"database/sql"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"

	"seckill/ent/migrations"
	"seckill/test/testenv"
)

// openAt returns a database that has had the migrations up to a version, and no others.
func openAt(t *testing.T, url string, version int64) *sql.DB {
	t.Helper()
	driver, dialect := "sqlite", goose.DialectSQLite3
	if strings.HasPrefix(url, "postgres") {
		driver, dialect = "postgres", goose.DialectPostgres
	}
	pool, err := sql.Open(driver, url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = pool.Close() })
	files, err := fs.Sub(migrations.Files, driver)
	require.NoError(t, err)
	provider, err := goose.NewProvider(dialect, pool, files)
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), version)
	require.NoError(t, err)
	return pool
}

func TestAnUpgradeRefoldsTheSearchTextOfAllGoods(t *testing.T) {
	test := func(t *testing.T, url, upgradeThrough string) {
		old, merchant := openAt(t, url, 16), uuid.NewString()
		var rows []string
		want := map[string]string{}
		// More than two pages, in no order of id, with the text as each release has written it and as it must be.
		for i := range 450 {
			id, title, folded := uuid.NewString(), "NULL", fmt.Sprintf("cafesoren%d", i)
			if i%2 == 0 {
				title, folded = "'Men''s T-shirt ٤٢'", folded+"\nmenstshirt42"
			}
			stored := []string{fmt.Sprintf("café søren %d", i), "\n" + folded, folded}[i%3]
			rows = append(rows, fmt.Sprintf("('%s', '%s', 'Café Søren %d', %s, '%s', 100, 'CNY', CURRENT_TIMESTAMP)", id, merchant, i, title, stored))
			want[id] = folded
		}
		_, err := old.ExecContext(t.Context(), `INSERT INTO users (id, nickname, role, registered_at) VALUES ('`+merchant+`', 'Shop', 'MERCHANT', CURRENT_TIMESTAMP);
			INSERT INTO goods (id, merchant_id, name, title, search_text, price, currency, created_at) VALUES `+strings.Join(rows, ", "))
		require.NoError(t, err)

		upgraded, err := open(t, upgradeThrough).Goods.Query().All(t.Context())
		require.NoError(t, err)
		got := map[string]string{}
		for _, goods := range upgraded {
			got[goods.ID.String()] = goods.SearchText
		}
		require.Equal(t, want, got)
	}
	testenv.EachDatabase(t, func(t *testing.T, url string) { test(t, url, url) })
	t.Run("behind PgBouncer", func(t *testing.T) {
		url := testenv.PostgresURL(t)
		test(t, url, testenv.OwnPgBouncer(t, url))
	})
}
