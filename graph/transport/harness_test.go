package transport

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience bounds every wait. Only a failing test uses it up.
const patience = 10 * time.Second

const testSchema = `
	scalar Any
	type Query { token: String, echo(value: Any): String, broken: String, lines: Any, large: String }
	type Mutation { buy(input: Any): String, held: String }
	type Subscription { count: Int, feed: String, flood: String, broken: String, denied: String }
`

type tokenKey struct{}

// fixture is a Handler over gqlgen's real executor, on a real listener.
type fixture struct {
	t       testing.TB
	handler *Handler
	server  *httptest.Server
	log     syncBuffer

	// feed supplies the subscription of that name; release lets the mutation held return.
	feed    chan string
	release chan struct{}
	// live counts the subscriptions, and calls of held, whose context has not ended.
	live   atomic.Int32
	bought atomic.Int32

	// signOut ends the session of every caller that has a token.
	session context.Context
	signOut context.CancelCauseFunc
}

func newFixture(t testing.TB, adjust ...func(*timeouts)) *fixture {
	f := &fixture{t: t, feed: make(chan string), release: make(chan struct{})}
	f.session, f.signOut = context.WithCancelCause(context.Background())
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: testSchema})
	exec := executor.New(&testExecutable{schema: schema, exec: f.exec})
	f.handler = New(Options{
		Executor: exec,
		WithCaller: func(ctx context.Context, _ *http.Request, token string) context.Context {
			return context.WithValue(ctx, tokenKey{}, token)
		},
		WhileSignedIn: f.whileSignedIn,
		SharingOf:     func(*graphql.OperationContext) *Sharing { return nil },
		Log:           slog.New(slog.NewTextHandler(&f.log, nil)),
	})
	for _, change := range adjust {
		change(&f.handler.timeouts)
	}
	f.server = httptest.NewServer(f.handler)
	f.server.Client().Timeout = patience
	t.Cleanup(func() {
		if err := f.shutdown(); err != nil {
			t.Errorf("Shutdown: %v", err)
		}
		f.server.Close()
	})
	return f
}

func (f *fixture) shutdown() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return f.handler.Shutdown(ctx)
}

func (f *fixture) whileSignedIn(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(f.session, func() {
		if ctx.Value(tokenKey{}) != "" {
			cancel(context.Cause(f.session))
		}
	})
	return ctx, func() { stop(); cancel(nil) }
}

// testExecutable is used in place of gqlgen's mock, which keeps every call's context.
type testExecutable struct {
	graphql.ExecutableSchema
	schema *ast.Schema
	exec   func(context.Context) graphql.ResponseHandler
}

func (e *testExecutable) Schema() *ast.Schema { return e.schema }

func (e *testExecutable) Exec(ctx context.Context) graphql.ResponseHandler { return e.exec(ctx) }

// exec resolves an operation's first field.
func (f *fixture) exec(ctx context.Context) graphql.ResponseHandler {
	op := graphql.GetOperationContext(ctx)
	name := op.Operation.SelectionSet[0].(*ast.Field).Name
	data := func(value any) *graphql.Response {
		text, _ := json.Marshal(map[string]any{name: value})
		return &graphql.Response{Data: text}
	}
	if name == "denied" {
		graphql.AddErrorf(ctx, "denied")
		return nil
	}
	if isSubscription(op) || name == "held" {
		f.live.Add(1)
		context.AfterFunc(ctx, func() { f.live.Add(-1) })
	}
	count := 0
	return func(ctx context.Context) *graphql.Response {
		switch name {
		case "token":
			return data(ctx.Value(tokenKey{}))
		case "echo":
			return data(fmt.Sprintf("%T %[1]v", op.Variables["v"]))
		case "lines":
			return &graphql.Response{Data: []byte("{\"lines\":[1]\n}")}
		case "buy":
			f.bought.Add(1)
			return &graphql.Response{Data: []byte(`{"buy":"ok"}`)}
		case "large":
			return data(strings.Repeat("x", 16<<20))
		case "flood":
			return data(strings.Repeat("x", 64<<10))
		case "held":
			select {
			case <-f.release:
				return data("done")
			case <-ctx.Done():
				return data("cancelled")
			}
		case "count":
			if count++; count > 2 {
				return nil
			}
			return data(count)
		case "feed":
			select {
			case text := <-f.feed:
				return data(text)
			case <-ctx.Done():
				return nil
			}
		default:
			panic("the secret cause")
		}
	}
}

// reply is a response whose body is closed when the test ends.
type reply struct{ *http.Response }

// send makes a request with the given header names and values. A body is labelled as JSON.
func (f *fixture) send(method, query string, body io.Reader, headers ...string) reply {
	f.t.Helper()
	req, err := http.NewRequestWithContext(f.t.Context(), method, f.server.URL+"?"+query, body)
	if err != nil {
		f.t.Fatal(err)
	}
	if body != nil {
		req.Header.Set("Content-Type", mediaJSON)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := f.server.Client().Do(req)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = resp.Body.Close() })
	return reply{resp}
}

func (f *fixture) post(body string, headers ...string) reply {
	f.t.Helper()
	return f.send(http.MethodPost, "", strings.NewReader(body), headers...)
}

func (f *fixture) awaitLive(n int32) {
	f.t.Helper()
	await(f.t, fmt.Sprintf("%d operations are live", n), func() bool { return f.live.Load() == n })
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	tick, timeout := time.Tick(time.Millisecond), time.After(patience)
	for !holds() {
		select {
		case <-tick:
		case <-timeout:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func readAll(t testing.TB, r io.Reader) string {
	t.Helper()
	text, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func contains(t testing.TB, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q lacks %q", text, want)
	}
}

func lacks(t testing.TB, text, unwanted string) {
	t.Helper()
	if strings.Contains(text, unwanted) {
		t.Errorf("%q holds %q", text, unwanted)
	}
}

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
