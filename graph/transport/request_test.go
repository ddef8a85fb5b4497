package transport

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2/ast"
)

const urqlAccept = "application/graphql-response+json, application/graphql+json, application/json, text/event-stream, multipart/mixed"

func TestAcceptPicksTheMediaType(t *testing.T) {
	f := newFixture(t)
	for accept, want := range map[string]string{
		"":                    mediaJSON,
		"*/*":                 mediaJSON,
		"Application/JSON":    mediaJSON,
		"text/html,*/*;q=0.8": mediaJSON,
		mediaGraphQLResponse + ";q=0.5, application/json": mediaJSON,
		mediaGraphQLResponse + ";q=0, */*":                mediaJSON,
		mediaGraphQLResponse + "; charset=UTF-8":          mediaGraphQLResponse,
		mediaGraphQLResponse + ",application/json;q=0.9":  mediaGraphQLResponse,
		urqlAccept:       mediaGraphQLResponse,
		mediaEventStream: mediaEventStream,
	} {
		resp := f.post(`{"query":"mutation{buy}"}`, "Accept", accept)
		equal(t, "status for "+accept, resp.StatusCode, http.StatusOK)
		equal(t, "content type for "+accept, resp.Header.Get("Content-Type"), want+"; charset=utf-8")
		contains(t, readAll(t, resp.Body), `{"data":{"buy":"ok"}}`)
	}
}

func TestMutationDoesNotRunIfItsAnswerCannotBeRead(t *testing.T) {
	f := newFixture(t)
	for _, accept := range []string{"text/html", "application/json;q=0, */*", "application/json;charset=gbk"} {
		equal(t, "status for "+accept, f.post(`{"query":"mutation{buy}"}`, "Accept", accept).StatusCode, http.StatusNotAcceptable)
	}
	equal(t, "mutations run", f.bought.Load(), 0)
}

func TestMalformedRequestsAreRefusedWithoutBeingEchoedOrLogged(t *testing.T) {
	f := newFixture(t)
	const good = `{"query":"{token}","variables":{"password":"hunter2"}}`
	huge := `{"query":"hunter2` + strings.Repeat(" ", maxRequestBytes) + `"}`
	deep := strings.Repeat("[", maxJSONDepth) + `"hunter2"` + strings.Repeat("]", maxJSONDepth)
	for name, c := range map[string]struct {
		resp   reply
		status int
	}{
		"empty":             {f.post(``), 400},
		"null":              {f.post(`null`), 400},
		"cut short":         {f.post(good[:len(good)-1]), 400},
		"trailing text":     {f.post(good + `hunter2`), 400},
		"batch":             {f.post(`[` + good + `]`), 400},
		"no query":          {f.post(`{"qeury":"hunter2"}`), 400},
		"query an object":   {f.post(`{"query":{"a":"hunter2"}}`), 400},
		"name a number":     {f.post(`{"query":"{token}","operationName":0}`), 400},
		"variables text":    {f.post(`{"query":"{token}","variables":"hunter2"}`), 400},
		"extensions a list": {f.post(`{"query":"{token}","extensions":["hunter2"]}`), 400},
		"not UTF-8":         {f.post("{\"query\":\"{token} #hunter2\xb5\"}"), 400},
		"too deep":          {f.post(`{"query":"{token}","variables":{"v":` + deep + `}}`), 400},
		"too large":         {f.post(huge), 413},
		"too large chunked": {f.send(http.MethodPost, "", io.MultiReader(strings.NewReader(huge))), 413},
		"form":              {f.post(good, "Content-Type", "application/x-www-form-urlencoded"), 415},
		"other charset":     {f.post(good, "Content-Type", "application/json; charset=gbk"), 415},
		"PUT":               {f.send(http.MethodPut, "", strings.NewReader(good)), 405},
		"GET of nothing":    {f.send(http.MethodGet, "", nil), 400},
		"GET bad escape":    {f.send(http.MethodGet, "query={token}&hunter2=%zz", nil), 400},
		"GET bad variables": {f.send(http.MethodGet, "query={token}&variables=hunter2", nil), 400},
		"GET too long":      {f.send(http.MethodGet, "query="+strings.Repeat("+", maxQueryStringBytes), nil), 414},
	} {
		t.Run(name, func(t *testing.T) {
			body := readAll(t, c.resp.Body)
			equal(t, "status", c.resp.StatusCode, c.status)
			contains(t, body, `"code":"BAD_USER_INPUT"`)
			lacks(t, body, `"data"`)
			lacks(t, body, "hunter2")
		})
	}
	equal(t, "log", f.log.String(), "")
}

func TestUnusualButValidBodiesAreServed(t *testing.T) {
	f := newFixture(t)
	const plain = `{"query":"{token}"}`
	for name, resp := range map[string]reply{
		"byte order mark":    f.post("\uFEFF" + plain),
		"charset":            f.post(plain, "Content-Type", `Application/JSON; Charset="UTF-8"`),
		"nulls":              f.post(`{"query":"{token}","operationName":null,"variables":null,"extensions":null}`),
		"exactly the limit":  f.post(plain + strings.Repeat("\n", maxRequestBytes-len(plain))),
		"brackets in a text": f.post(`{"query":"{token} #\"` + strings.Repeat("{", 2*maxJSONDepth) + `"}`),
		"many flat objects":  f.post(`{"query":"{token}","variables":{"v":[` + strings.Repeat("{},", 2*maxJSONDepth) + `{}]}}`),
	} {
		equal(t, name, readAll(t, resp.Body), `{"data":{"token":""}}`)
	}
}

func TestOperationThatCannotRunHasNoDataAndIs400OnlyUnderTheNewMediaType(t *testing.T) {
	f := newFixture(t)
	for body, want := range map[string]string{
		`{"query":"{"}`:                              "GRAPHQL_PARSE_FAILED",
		`{"query":"{nothing}"}`:                      "GRAPHQL_VALIDATION_FAILED",
		`{"query":"query($v:Any!){echo(value:$v)}"}`: "GRAPHQL_VALIDATION_FAILED",
		`{"query":"subscription{count}"}`:            "Accept: text/event-stream",
	} {
		for accept, status := range map[string]int{mediaJSON: 200, "*/*": 200, mediaGraphQLResponse: 400} {
			resp := f.post(body, "Accept", accept)
			text := readAll(t, resp.Body)
			equal(t, "status of "+body+" as "+accept, resp.StatusCode, status)
			contains(t, text, want)
			lacks(t, text, `"data"`)
		}
	}
}

func TestNumbersInVariablesKeepEveryDigit(t *testing.T) {
	f := newFixture(t)
	const query, variables = `query Q($v:Any){echo(value:$v)}`, `{"v":9007199254740993}`
	const want = `{"data":{"echo":"json.Number 9007199254740993"}}`
	equal(t, "POST", readAll(t, f.post(`{"query":"`+query+`","variables":`+variables+`}`).Body), want)

	resp := f.send(http.MethodGet, url.Values{
		"query": {query + " query Other{token}"}, "operationName": {"Q"}, "variables": {variables},
	}.Encode(), nil)
	equal(t, "GET", readAll(t, resp.Body), want)
	equal(t, "Cache-Control", resp.Header.Get("Cache-Control"), "no-store")
}

func TestMutationByGETIsRefused(t *testing.T) {
	f := newFixture(t)
	for _, accept := range []string{mediaJSON, mediaEventStream} {
		resp := f.send(http.MethodGet, "query=mutation{buy}", nil, "Accept", accept)
		equal(t, "status", resp.StatusCode, http.StatusMethodNotAllowed)
		equal(t, "Allow", resp.Header.Get("Allow"), "POST")
	}
	equal(t, "mutations run", f.bought.Load(), 0)
}

func TestBearerTokenReachesTheCaller(t *testing.T) {
	f := newFixture(t)
	for authorization, want := range map[string]string{
		"Bearer abc": "abc", "bEARER   abc": "abc", "abc": "abc", "Bearer": "", "Basic abc": "", "": "",
	} {
		resp := f.post(`{"query":"{token}"}`, "Authorization", authorization)
		equal(t, "answer for "+authorization, readAll(t, resp.Body), `{"data":{"token":"`+want+`"}}`)
	}
}

func TestPanicIsLoggedAndAnsweredAsInternal(t *testing.T) {
	f := newFixture(t)
	resp := f.post(`{"query":"{broken}"}`)
	body := readAll(t, resp.Body)
	equal(t, "status", resp.StatusCode, http.StatusInternalServerError)
	contains(t, body, `"code":"INTERNAL"`)
	lacks(t, body, "secret")
	contains(t, f.log.String(), "the secret cause")
}

// rawPost starts a POST that announces length bytes, for a client that net/http would not play.
func rawPost(t *testing.T, f *fixture, accept, body string, length int) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", f.server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(patience))
	_, err = fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\n"+
		"Accept: %s\r\nContent-Length: %d\r\n\r\n%s", accept, length, body)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestStalledBodyTimesOut(t *testing.T) {
	f := newFixture(t, func(d *timeouts) { d.body = 20 * time.Millisecond })
	resp, err := http.ReadResponse(bufio.NewReader(rawPost(t, f, mediaJSON, `{"query":`, 100)), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	equal(t, "status", resp.StatusCode, http.StatusRequestTimeout)
}

func TestClientThatDoesNotReadItsAnswerIsDropped(t *testing.T) {
	f := newFixture(t, func(d *timeouts) { d.write = 20 * time.Millisecond })
	returned := make(chan struct{})
	f.server.Close()
	f.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.handler.ServeHTTP(w, r)
		close(returned)
	}))
	const body = `{"query":"{large}"}`
	rawPost(t, f, mediaJSON, body, len(body))
	select {
	case <-returned:
	case <-time.After(patience):
		t.Error("the handler is still writing")
	}
}

func FuzzDecodeJSONAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{`{"a":[1.50,-0,1e400,null]}`, `{"a":"\ud83d\ude00\u0000\""}`, `{"a":01}`, `{"a":1} x`, `{"a":1,}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want map[string]any
		if !decodeJSON([]byte(text), &got) {
			return
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if !json.Valid([]byte(text)) || decoder.Decode(&want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q was read as %#v, want %#v", text, got, want)
		}
	})
}

func BenchmarkSmallMutation(b *testing.B) {
	f := newFixture(b)
	f.handler.opts.Executor.(*executor.Executor).SetQueryCache(graphql.MapCache[*ast.QueryDocument]{})
	const body = `{"query":"mutation($input:Any){buy(input:$input)}","variables":{"input":{"saleId":"7421","quantity":1}}}`
	reader := strings.NewReader(body)
	req := httptest.NewRequest(http.MethodPost, "/", reader)
	req.Header.Set("Content-Type", mediaJSON)
	req.Header.Set("Authorization", "Bearer abc")
	w := discardWriter{}
	b.ReportAllocs()
	for b.Loop() {
		reader.Reset(body)
		f.handler.ServeHTTP(w, req)
	}
	equal(b, "mutations run", int(f.bought.Load()), b.N)
}

// discardWriter has deadlines, like the server's writer, so that setting one makes no error value.
type discardWriter http.Header

func (w discardWriter) Header() http.Header            { return http.Header(w) }
func (discardWriter) Write(p []byte) (int, error)      { return len(p), nil }
func (discardWriter) WriteHeader(int)                  {}
func (discardWriter) SetReadDeadline(time.Time) error  { return nil }
func (discardWriter) SetWriteDeadline(time.Time) error { return nil }
