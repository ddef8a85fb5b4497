package apptest

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

// direct connects to the shop's database, of either kind.
func (s *shop) direct() *sql.DB {
	s.t.Helper()
	if strings.HasPrefix(s.databaseURL, "postgres") {
		return s.postgres()
	}
	db, err := sql.Open("sqlite", s.databaseURL)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (s *shop) number(query string) (number int) {
	s.t.Helper()
	db := s.direct()
	defer db.Close()
	require.NoError(s.t, db.QueryRow(query).Scan(&number))
	return number
}

func (s *shop) tryToAddUser() exit {
	s.t.Helper()
	cmd := s.command("users", "add", "--phone", s.newPhone(), "--password-stdin")
	cmd.Stdin = strings.NewReader(password)
	return s.run(cmd)
}

func TestPurchasesStayQueuedWhileTheDatabaseRejectsEveryOrder(t *testing.T) {
	t.Parallel()
	const failing = `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE check_violation; END'; `
	for name, fault := range map[string][2]string{
		"a revoked right": {`REVOKE INSERT ON orders FROM shop`, `GRANT INSERT ON orders TO shop`},
		"a trigger":       {failing + `CREATE TRIGGER t BEFORE INSERT ON order_events EXECUTE FUNCTION fail()`, `DROP FUNCTION fail CASCADE`},
		"a deferred trigger": {
			failing + `CREATE CONSTRAINT TRIGGER t AFTER INSERT ON orders INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail()`,
			`DROP FUNCTION fail CASCADE`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const crowd = 20
			s, _ := newShopWithOwnPostgres(t)
			s.mustRun(s.command("migrate"))
			s.exec(`CREATE ROLE shop LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO shop`)
			in := s.serve("SECKILL_DATABASE_URL=" + strings.Replace(s.databaseURL, "postgres@", "shop@", 1))
			sale, buyers := s.openSale(crowd), s.buyers(crowd)
			paths := takePaths(sale, buyers)

			s.exec(fault[0])
			queued := make([]outcome, crowd)
			for i, buyer := range buyers {
				queued[i] = buyer.mustQueue(sale, paths[i])
			}
			eventually(t, func(c *assert.CollectT) { assert.Contains(c, in.log.String(), "rejects every order") })
			s.exec(fault[1])

			assert.Equal(t, tally{"ORDERED": crowd}, count(atOnce(crowd, func(i int) outcome { return buyers[i].settle(queued[i]) })))
			sale.checkBooks(0)
		})
	}
}

func TestAnInstanceWithoutRedisWaitsForWhatAnotherHasQueued(t *testing.T) {
	t.Parallel()
	const crowd = 20
	s := newShop(t)
	s.serve()
	sale, buyers := s.openSale(crowd), s.buyers(crowd)
	without, paths := s.serve("SECKILL_REDIS_URL="), takePaths(sale, buyers)
	for _, buyer := range buyers {
		buyer.at(without).me()
	}

	told := atOnce(crowd, func(i int) outcome { return buyers[i].at(without).settle(buyers[i].spend(sale, paths[i], 1)) })

	assert.Equal(t, tally{"ORDERED": crowd}, count(told))
}

func TestOrdersSurviveACrashOfAPostgresThatDoesNotWaitForItsLog(t *testing.T) {
	t.Parallel()
	postgres, err := testenv.StartPostgres(testenv.PostgresOptions{
		NoSync: true, Settings: map[string]string{"synchronous_commit": "off", "wal_writer_delay": "10s"},
	})
	require.NoError(t, err)
	t.Cleanup(postgres.Stop)
	s := newShopOn(t, postgres.URL())
	in := s.serve()
	sale := s.openSale(20)
	told := rush(sale, s.buyers(20))

	postgres.Kill()
	require.NoError(t, postgres.Start())
	in.awaitReady()

	require.Equal(t, tally{"ORDERED": 20}, count(told))
	assert.ElementsMatch(t, orderIDs(told), sale.orderIDs())
}

func TestOnlyServeAndMigrateUpgradeAndNothingTouchesAnotherProgramsDatabase(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		exec := func(statement string) {
			db := s.direct()
			defer db.Close()
			_, err := db.Exec(statement)
			require.NoError(t, err)
		}
		for _, command := range [][]string{{"audit"}, {"users", "generate", "--count=1"}, {"adopt", "copy"}} {
			assertFailsNaming(t, s.run(s.command(command...)), "SECKILL_DATABASE_URL")
		}
		assert.NoFileExists(t, url)

		exec(`CREATE TABLE users (id integer)`)
		for _, command := range []string{"audit", "migrate", "serve"} {
			assertFailsNaming(t, s.run(s.command(command)), "another program's")
		}
		assertFailsNaming(t, s.tryToAddUser(), "another program's")
		_, err := s.direct().Exec(`SELECT 1 FROM goose_db_version`)
		require.Error(t, err)
		exec(`DROP TABLE users`)

		require.Zero(t, s.tryToAddUser().code)
		s.audit()
	})
}

func TestTheFileOfAnIdleShopIsWholeAndABackupCanBeTakenAtAnyTime(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, testenv.SQLitePath(t))
	in := s.serveProcess()
	sale, buyers := s.openSale(5), s.buyers(4)
	require.Equal(t, tally{"ORDERED": 3}, count(rush(sale, buyers[:3])))
	backup := newShopOn(t, filepath.Join(s.dir, "backup.db"))

	s.mustRun(s.command("backup", backup.databaseURL))
	assertFailsNaming(t, s.run(s.command("backup", backup.databaseURL)), "exists already")
	info, err := os.Stat(backup.databaseURL)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	assert.Equal(t, 3, backup.number(`SELECT COUNT(*) FROM orders`))

	eventually(t, func(c *assert.CollectT) {
		log, err := os.Stat(s.databaseURL + "-wal")
		require.NoError(c, err)
		assert.Zero(c, log.Size())
	})
	copied := newShopOn(t, testenv.SQLitePath(t))
	content := readFile(t, s.databaseURL)
	require.NoError(t, os.WriteFile(copied.databaseURL, content, 0o600))
	assert.Equal(t, 3, copied.number(`SELECT COUNT(*) FROM orders`))

	buyers[3].mustBuy(sale)
	oldLog := readFile(t, s.databaseURL+"-wal")
	require.NotEmpty(t, oldLog)
	in.Kill()
	require.NoError(t, os.WriteFile(backup.databaseURL+"-wal", oldLog, 0o600))
	assertFailsNaming(t, backup.run(backup.command("serve")), "backup.db-wal")

	copy(content[len(content)/2:], bytes.Repeat([]byte{0xff}, len(content)/4))
	require.NoError(t, os.WriteFile(copied.databaseURL, content, 0o600))
	assertFailsNaming(t, copied.run(copied.command("serve")), "corrupt")
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func TestWritesThatFailAreLoggedAndFailReadinessUntilTheyWorkAgain(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	in := s.serve()
	sale, buyer := s.openSale(1), s.buyer()
	path := buyer.mustPath(sale)
	s.exec(`CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
		CREATE TRIGGER t BEFORE INSERT ON orders EXECUTE FUNCTION fill(); CREATE TRIGGER t BEFORE INSERT ON settings EXECUTE FUNCTION fill()`)

	assert.Equal(t, "UNAVAILABLE", buyer.once().spend(sale, path, 1).code)
	assert.Equal(t, http.StatusServiceUnavailable, in.status("/readyz"))
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, in.log.String(), "writing to the database fails") })

	s.exec(`DROP FUNCTION fill CASCADE`)
	in.awaitReady()
	assert.Equal(t, "ORDERED", buyer.spend(sale, path, 1).code)
}

func TestAFullDiskUnderSQLiteIsLoggedAndFailsReadiness(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.mustRun(s.command("migrate"))
	s.wrapper = []string{"sh", "-c", `ulimit -f 2000; exec "$@"`, "sh"}
	in := s.serveProcess()
	s.wrapper = nil
	operator := s.operator().once()

	eventually(t, func(c *assert.CollectT) {
		_, err := call[goodsPayload](operator, createGoodsMutation, goodsInput(vars{"detail": strings.Repeat("茶", 20_000)}))
		assert.Equal(c, "UNAVAILABLE", errorCode(err), fmt.Sprint(err))
	})

	assert.Equal(t, http.StatusServiceUnavailable, in.status("/readyz"))
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, in.log.String(), "writing to the database fails") })
}
