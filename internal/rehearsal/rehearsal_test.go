package rehearsal_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"seckill/ent/user"
	"seckill/internal/apiclient"
	"seckill/internal/app"
	"seckill/internal/rehearsal"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestCrowdBuysExactlyTheStockAndLeavesNothingBehind(t *testing.T) {
	rehearse := func(t *testing.T, settings app.Settings) {
		runner, plan := open(t, settings), planFor(t, serve(t, settings))
		var answers atomic.Int64
		plan.OnAnswer = func() { answers.Add(1) }

		report := mustRun(t, runner, plan)

		wantOutcomes(t, report)
		if answers.Load() != buyers || report.Latency["whole"].Count != buyers || report.OrdersPerSecond <= 0 {
			t.Errorf("progress counted %d answers, and the report is %+v", answers.Load(), report)
		}
		var text bytes.Buffer
		if err := report.Print(&text); err != nil || !regexp.MustCompile(`(?s)SOLD_OUT +80\nORDERED +40\n.*books balance`).Match(text.Bytes()) {
			t.Errorf("printed %s, error %v", &text, err)
		}
		wantEmpty(t, runner)
	}

	migrated.EachDatabase(t, func(t *testing.T, url string) { rehearse(t, settingsFor(url, "")) })
	t.Run("redis", func(t *testing.T) {
		server := testenv.OwnRedis(t)
		rehearse(t, settingsFor(migrated.PostgresURL(t), server.URL()))
		client := redis.NewClient(&redis.Options{Addr: server.Addr()})
		defer client.Close()
		if gates, err := client.Keys(t.Context(), "*:gate:*").Result(); err != nil || len(gates) > 0 {
			t.Errorf("gates left: %q, error %v", gates, err)
		}
	})
}

func TestBuyersAskToWaitAndPollIfTheyAreStillQueued(t *testing.T) {
	settings := settingsFor(migrated.PostgresURL(t), testenv.OwnRedis(t).URL())
	target, err := url.Parse(serve(t, settings))
	if err != nil {
		t.Fatal(err)
	}
	proxy, transport := httputil.NewSingleHostReverseProxy(target), &http.Transport{}
	proxy.Transport = transport
	defer transport.CloseIdleConnections()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		waiting := []byte(`"waitMs":5000`)
		if bytes.Contains(body, []byte("mutation Purchase")) && !bytes.Contains(body, waiting) {
			t.Errorf("a purchase does not wait for its outcome: %s", body)
		}
		// The spaces keep the length.
		r.Body = io.NopCloser(bytes.NewReader(bytes.Replace(body, waiting, []byte(`"waitMs":   0`), 1)))
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()

	report := mustRun(t, open(t, settings), planFor(t, front.URL))

	wantOutcomes(t, report)
	if report.Latency["purchaseResult"].Count == 0 {
		t.Error("no buyer polled, so none went through the gate")
	}
}

func TestBuyersRetryAsTheContractSays(t *testing.T) {
	settings := settingsFor(migrated.SQLitePath(t), "")
	var purchases atomic.Int64
	front := intercept(t, serve(t, settings), func(w http.ResponseWriter, forward func() string) {
		// Invented refusals come first, so that none can answer the resend of a purchase that was made.
		switch purchases.Add(1) {
		case 1:
			reply(w, `{"errors":[{"message":"Busy.","extensions":{"code":"BUSY","retryAfterMs":300}}]}`)
		case 2:
			reply(w, `{"data":{"purchase":{"userErrors":[{"code":"PATH_EXPIRED"}]}}}`)
		case 3:
			reply(w, `{"data":{"purchase":{"purchase":{"id":"lost","status":"REFUSED","refusal":{"code":"INTERRUPTED"}}}}}`)
		case 4:
			forward()
			panic(http.ErrAbortHandler)
		case 5:
			forward()
			w.WriteHeader(http.StatusBadGateway)
		default:
			reply(w, forward())
		}
	})

	report := mustRun(t, open(t, settings), planFor(t, front))

	wantOutcomes(t, report)
	if want := (map[string]int{"NO_ANSWER": 2, "BUSY": 1, "PATH_EXPIRED": 1, "INTERRUPTED": 1}); !maps.Equal(report.Retries, want) {
		t.Errorf("retries are %v, want %v", report.Retries, want)
	}
	if slowest := report.Latency["whole"].Max; slowest < 300 {
		t.Errorf("the slowest buyer took %v ms, so none waited for retryAfterMs", slowest)
	}
}

func TestBooksDoNotBalanceWhenBuyersAreMisinformedOrTheAuditFails(t *testing.T) {
	settings := settingsFor(migrated.SQLitePath(t), "")
	runner := open(t, settings)
	var purchases atomic.Int64
	front := intercept(t, serve(t, settings), func(w http.ResponseWriter, forward func() string) {
		switch purchases.Add(1) {
		case 1:
			reply(w, `{"data":{"purchase":{"purchase":{"id":"p","status":"ORDERED","order":{"id":"invented"}}}}}`)
		case 2:
			forward()
			reply(w, `{"data":{"purchase":{"userErrors":[{"code":"SOLD_OUT"}]}}}`)
		case 3:
			if err := runner.DB.Sale.Update().AddStock(1).Exec(t.Context()); err != nil {
				t.Error(err)
			}
			fallthrough
		default:
			reply(w, forward())
		}
	})
	plan := planFor(t, front)
	plan.Connections = 1

	report := mustRun(t, runner, plan)

	want := []string{
		"stock is 41, but 40 in orders + 0 remaining + 0 returned make 40",
		"1 buyers were told ORDERED, but have no order stored",
		"1 orders are stored that no buyer was told of",
	}
	if report.Balanced || !slices.Equal(report.Differences, want) {
		t.Errorf("balanced: %v, differences: %q", report.Balanced, report.Differences)
	}
}

func TestInterruptedRehearsalLeavesNothingBehind(t *testing.T) {
	settings := settingsFor(migrated.PostgresURL(t), testenv.OwnRedis(t).URL())
	runner, plan := open(t, settings), planFor(t, serve(t, settings))
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	plan.Stock, plan.OnAnswer = buyers, interrupt

	if _, err := runner.Run(ctx, plan); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
	wantEmpty(t, runner)
}

func TestCrowdGivesUpOnAServerThatStaysUnavailable(t *testing.T) {
	settings := settingsFor(migrated.SQLitePath(t), "")
	runner := open(t, settings)
	plan := planFor(t, intercept(t, serve(t, settings), func(w http.ResponseWriter, _ func() string) {
		reply(w, `{"errors":[{"message":"Down.","extensions":{"code":"UNAVAILABLE"}}]}`)
	}))
	plan.Patience = 300 * time.Millisecond

	_, err := runner.Run(t.Context(), plan)

	wantError(t, err, "no buyer has had a final answer for 300ms")
	wantEmpty(t, runner)
}

func TestOnlyRehearsalsOlderThanAnHourAreCleared(t *testing.T) {
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		settings := settingsFor(url, "")
		runner := open(t, settings)
		add := func(nickname string, age time.Duration, rehearsal *uuid.UUID) {
			runner.DB.User.Create().SetNickname(nickname).SetRole(user.RoleBuyer).
				SetRegisteredAt(time.Now().UTC().Add(-age)).SetNillableRehearsal(rehearsal).ExecX(t.Context())
		}
		add("abandoned", 61*time.Minute, new(uuid.New()))
		add("recent", 59*time.Minute, new(uuid.New()))
		add("customer", 61*time.Minute, nil)

		mustRun(t, runner, planFor(t, serve(t, settings)))

		left := runner.DB.User.Query().Order(user.ByNickname()).Select(user.FieldNickname).StringsX(t.Context())
		if want := []string{"customer", "recent"}; !slices.Equal(left, want) {
			t.Errorf("users left: %q, want %q", left, want)
		}
	})
}

func TestSettingThatDiffersFromTheServersIsNamed(t *testing.T) {
	settings := settingsFor(migrated.SQLitePath(t), "")
	plan := planFor(t, serve(t, settings))
	otherSecret := settings
	otherSecret.Secret = strings.Repeat("s", 32)

	_, err := app.Open(t.Context(), otherSecret, app.Signing, slog.New(slog.DiscardHandler))
	wantError(t, err, "SECKILL_SECRET")

	runner := open(t, settingsFor(migrated.SQLitePath(t), ""))
	_, err = runner.Run(t.Context(), plan)
	wantError(t, err, "SECKILL_DATABASE_URL")
	wantEmpty(t, runner)
}

func TestAddressWithoutSeckillIsNamed(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	endpoint := planFor(t, other.URL).Endpoint
	wantError(t, rehearsal.CheckServer(t.Context(), endpoint), "HTTP 404")

	other.Close()
	wantError(t, rehearsal.CheckServer(t.Context(), endpoint), "no seckill server answers at "+other.URL)
}

const buyers, stock = 120, 40

func settingsFor(databaseURL, redisURL string) app.Settings {
	return app.Settings{
		Listen: "127.0.0.1:0", DatabaseURL: databaseURL, DatabasePool: 8, RedisURL: redisURL, PhoneRegion: "CN", BatchSize: 100,
	}
}

func planFor(t *testing.T, serverURL string) rehearsal.Plan {
	t.Helper()
	endpoint, err := apiclient.ParseEndpoint(serverURL)
	if err != nil {
		t.Fatal(err)
	}
	return rehearsal.Plan{Endpoint: endpoint, Buyers: buyers, Stock: stock, Connections: 16, Patience: time.Minute}
}

func openApp(t *testing.T, settings app.Settings) *app.App {
	t.Helper()
	a, err := app.Open(t.Context(), settings, app.Serving, slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return a
}

// open shares nothing with the server but the stores, like the rehearse command.
func open(t *testing.T, settings app.Settings) rehearsal.Runner {
	t.Helper()
	a := openApp(t, settings)
	return rehearsal.Runner{DB: a.DB, Accounts: a.Accounts, Ledger: a.Ledger, Gate: a.Gate}
}

// serve runs an instance until the test ends, and returns its URL.
func serve(t *testing.T, settings app.Settings) string {
	t.Helper()
	a := openApp(t, settings)
	listener, err := a.Listen(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := a.Run(t.Context(), listener, func() {}); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return "http://" + listener.Addr().String()
}

// intercept puts a proxy before the server, and lets onPurchase decide what becomes of each purchase call.
func intercept(t *testing.T, serverURL string, onPurchase func(w http.ResponseWriter, forward func() string)) string {
	t.Helper()
	return interceptOperation(t, serverURL, "mutation Purchase", onPurchase)
}

func interceptOperation(t *testing.T, serverURL, operation string, onCall func(w http.ResponseWriter, forward func() string)) string {
	t.Helper()
	target, err := url.Parse(serverURL)
	if err != nil {
		t.Fatal(err)
	}
	proxy, transport := httputil.NewSingleHostReverseProxy(target), &http.Transport{}
	proxy.Transport = transport
	t.Cleanup(transport.CloseIdleConnections)

	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !strings.Contains(string(body)+r.URL.Query().Get("query"), operation) {
			proxy.ServeHTTP(w, r)
			return
		}
		onCall(w, func() string {
			answer := httptest.NewRecorder()
			proxy.ServeHTTP(answer, r)
			return answer.Body.String()
		})
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func reply(w io.Writer, body string) { _, _ = io.WriteString(w, body) }

func mustRun(t *testing.T, runner rehearsal.Runner, plan rehearsal.Plan) rehearsal.Report {
	t.Helper()
	report, err := runner.Run(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func wantOutcomes(t *testing.T, report rehearsal.Report) {
	t.Helper()
	if want := (map[string]int{"ORDERED": stock, "SOLD_OUT": buyers - stock}); !maps.Equal(report.Outcomes, want) || !report.Balanced {
		t.Errorf("outcomes are %v, want %v; differences: %q", report.Outcomes, want, report.Differences)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func wantEmpty(t *testing.T, r rehearsal.Runner) {
	t.Helper()
	ctx, db := t.Context(), r.DB
	for table, rows := range map[string]int{
		"users": db.User.Query().CountX(ctx), "sessions": db.Session.Query().CountX(ctx),
		"goods": db.Goods.Query().CountX(ctx), "sales": db.Sale.Query().CountX(ctx),
		"orders": db.Order.Query().CountX(ctx), "refusals": db.Refusal.Query().CountX(ctx), "places": db.Place.Query().CountX(ctx),
	} {
		if rows > 0 {
			t.Errorf("%d rows are left in %s", rows, table)
		}
	}
}
