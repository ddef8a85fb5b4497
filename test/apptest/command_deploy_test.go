package apptest

import (
	"bufio"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestSettingsComeFromFilesAsEditorsSaveThem(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, testenv.SQLitePath(t))
	s.mustRun(s.command("migrate"))
	token := strings.TrimSpace(s.mustRun(s.command("users", "generate", "--count=1")))
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "setting")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}

	in := s.serve("SECKILL_SECRET=", "SECKILL_SECRET_FILE="+file("\ufeff"+secret+"\r\n"),
		"SECKILL_DATABASE_URL=", "SECKILL_DATABASE_URL_FILE="+file(s.databaseURL+"\n"))

	assert.NotEmpty(t, in.as(token).me().ID)
	for cause, env := range map[string][]string{
		"both set":     {"SECKILL_SECRET_FILE=" + file(secret)},
		"is empty":     {"SECKILL_REDIS_URL_FILE=" + file("\n")},
		"larger than":  {"SECKILL_REDIS_URL_FILE=" + file(strings.Repeat("a", 1<<20))},
		"no such file": {"SECKILL_REDIS_URL_FILE=missing"},
	} {
		assertFailsNaming(t, s.run(s.with(env, "serve")), cause)
	}
}

func TestServeWithoutMigratingNeedsACurrentSchema(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		assertFailsNaming(t, s.run(s.command("serve", "--migrate=false")), "seckill migrate")
		s.mustRun(s.command("migrate"))
		s.start([]string{"serve", "--migrate=false"})
		s.buyer().mustBuy(s.openSale(1))
	})
}

func TestSIGTERMFailsReadinessWhileSellingGoesOnAndCtrlCDoesNotWait(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	leaving, interrupted := s.serveProcess("SECKILL_DRAIN=10m"), s.serveProcess("SECKILL_DRAIN=10m")
	sale, buyer := s.openSale(1), s.buyer()

	leaving.Signal(syscall.SIGTERM)
	interrupted.Signal(syscall.SIGINT)

	eventually(t, func(c *assert.CollectT) { assert.Equal(c, http.StatusServiceUnavailable, leaving.status("/readyz")) })
	leaving.http.CloseIdleConnections()
	buyer.at(leaving).mustBuy(sale)
	assert.Equal(t, http.StatusOK, leaving.status("/healthz"))
	receive(t, interrupted.Exited(), "the interrupted instance to exit")
	assert.Zero(t, interrupted.ExitCode())
}

func TestAFailedOrSlowCallLogsOneLineWithTheIDOfItsReply(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	in, proxy := s.serveThroughProxy()
	sale, buyer := s.openSale(1), s.buyer()
	o := buyer.mustBuy(sale)
	idOf := func(query, id string) string {
		reply, err := buyer.request(t.Context(), "application/json", query, vars{"id": id})
		require.NoError(t, err)
		defer reply.Body.Close()
		require.NotEmpty(t, reply.Header.Get("X-Request-Id"))
		return reply.Header.Get("X-Request-Id")
	}
	lines := func(id string) []string {
		return regexp.MustCompile(`.*request=`+id+`\b.*`).FindAllString(in.log.String(), -1)
	}

	refused := idOf(requestPathMutation, sale.id)
	unlock := sale.lock()
	waited := inBackground(func() string { return idOf(cancelOrderMutation, o.ID) })
	assert.Never(t, func() bool { return len(waited) > 0 }, 2200*time.Millisecond, pollEvery)
	unlock()
	slow := receive(t, waited, "the slow call")
	proxy.Cut()
	failed := idOf(orderQuery, o.ID)

	eventually(t, func(c *assert.CollectT) { assert.Len(c, lines(failed), 1) })
	assert.Contains(t, lines(failed)[0], "fields=order")
	assert.Len(t, lines(slow), 1)
	assert.Empty(t, lines(refused))
}

func TestOneAddressCannotTakeEveryStream(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve("SECKILL_MAX_STREAMS=4")
	sale := s.openSale(1)
	watchFrom := func(address string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, in.url+"/graphql",
			strings.NewReader(`{"query": "subscription { saleStatus(saleId: \"`+sale.id+`\") { id } }"}`))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "X-Forwarded-For": {address}}
		reply, err := in.http.Do(request)
		require.NoError(t, err)
		t.Cleanup(func() { _ = reply.Body.Close() })
		lines := bufio.NewScanner(reply.Body)
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "data:") {
			continue
		}
		return lines.Text()
	}

	for range 3 {
		assert.Contains(t, watchFrom("203.0.113.1"), sale.id)
	}

	assert.Contains(t, watchFrom("203.0.113.1"), "This address has too many")
	assert.Contains(t, watchFrom("203.0.113.2"), sale.id)
}

func TestTheComposeFilePassesOnEverySetting(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	compose, err := os.ReadFile("../../docker-compose.yml")
	require.NoError(t, err)

	settings := regexp.MustCompile(`\$(SECKILL_\w+)`).FindAllStringSubmatch(s.mustRun(s.command("serve", "--help")), -1)

	require.NotEmpty(t, settings)
	for _, setting := range settings {
		assert.Regexp(t, `(?m)^ +`+setting[1]+`:`, string(compose))
	}
}
