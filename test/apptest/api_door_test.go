package apptest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

// httpReply is an HTTP response that has been read.
type httpReply struct {
	status int
	header http.Header
	body   string
}

// fetch sends a query in the URL, with the given header names and values. It fails no test.
func (c client) fetch(method, query string, headers ...string) httpReply {
	request, err := http.NewRequestWithContext(c.in.t.Context(), method, c.in.url+"/graphql?query="+url.QueryEscape(query), nil)
	if err != nil {
		return httpReply{body: err.Error()}
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := c.in.http.Do(request)
	if err != nil {
		return httpReply{body: err.Error()}
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	return httpReply{reply.StatusCode, reply.Header, string(body)}
}

func (c client) get(query string, headers ...string) httpReply {
	return c.fetch(http.MethodGet, query, headers...)
}

// handshake is the status with which a page of the origin is answered when it opens a socket.
func (in *instance) handshake(origin string) int {
	conn, reply, _ := websocket.Dial(in.t.Context(), in.url+"/graphql", &websocket.DialOptions{ //nolint:bodyclose // Dial owns the body.
		Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: http.Header{"Origin": {origin}},
	})
	if conn != nil {
		_ = conn.CloseNow()
	}
	if reply == nil {
		return 0
	}
	return reply.StatusCode
}

func TestErrorsNeitherEchoValuesNorNameGoTypes(t *testing.T) {
	t.Parallel()
	in := newShopOn(t, migrated.SQLitePath(t)).serve()
	login := func(password string) string {
		return `mutation { login(input: {phone: "13900000001", password: ` + password + `}) { userErrors { code } } }`
	}
	const (
		byVariable = `mutation($input: LoginInput!) { login(input: $input) { userErrors { code } } }`
		sales      = `query($first: Int! = 1, $status: [SaleStatus!]) { sales(first: $first, status: $status) { nodes { id } } }`
	)
	for _, c := range []struct {
		query     string
		variables vars
		says      string
	}{
		{login(`hunter2`), nil, "password: must be a string"},
		{login(`90210777`), nil, "password: must be a string"},
		{login(`["hunter2"]`), nil, "password: must be a string"},
		{login(`{a: "hunter2"}`), nil, "password"},
		{login(`"hunter2", extra: 902109021090210902109021`), nil, "too large"},
		{login(`"hunter2\q"`), nil, "Syntax error. Invalid character escape sequence."},
		{login(`"x\u" hunter2`), nil, "Syntax error"},
		{login(`"x" "hunter2"`), nil, "Syntax error. Expected Name."},
		{`"hunter2"`, nil, "Syntax error"},
		{`hunter2`, nil, "Syntax error. Unexpected Name."},
		{`fragment f hunter2`, nil, `Syntax error. Expected "on".`},
		{`mutation { login(input: "hunter2") { userErrors { code } } }`, nil, "input: must be an object"},
		{`{ sales(status: hunter2) { nodes { id } } }`, nil, "status: must be one of the enum values UPCOMING"},
		{`{ sales(first: 90210902109) { nodes { id } } }`, nil, "first: must be a whole number"},
		{`{ serverTime @skip(if: "hunter2") }`, nil, "must be true or false"},
		{`query($b: Boolean = true) { serverTime @skip(if: $b) }`, vars{"b": nil}, "b: cannot be null"},
		{byVariable, vars{"input": vars{"phone": "1", "password": []string{"hunter2"}}}, "password: must be a string"},
		{byVariable, vars{"input": vars{"my hunter2": 1}}, "input: has an unknown field"},
		{byVariable, vars{"input": "hunter2"}, "input: must be an object"},
		{sales, vars{"status": []string{"hunter2"}}, "must be one of"},
		{sales, vars{"status": []string{"open"}}, "must be one of"},
		{sales, vars{"first": "hunter2"}, "first: must be a whole number"},
		{sales, vars{"first": 90210902109}, "first: must be a whole number"},
		{sales, vars{"first": 90210.5}, "first: must be a whole number"},
		{`subscription($id: ID!) { saleStatus(saleId: $id) { id } }`, vars{"id": vars{"a": "hunter2"}}, "id: must be a string"},
	} {
		r, err := in.anonymous().send(c.query, c.variables)
		require.NoError(t, err)
		shown, err := json.Marshal(r.Errors)
		require.NoError(t, err)
		assert.NotRegexp(t, `hunter2|90210|strconv|interface|float64|int32|slice|INTERNAL`, string(shown), c.query)
		var messages strings.Builder
		for _, e := range r.Errors {
			messages.WriteString(e.Message)
		}
		assert.Contains(t, messages.String(), c.says, c.query)
	}

	unnamed := in.anonymous().get(`query a { serverTime } query b { serverTime }`)
	assert.Contains(t, unnamed.body, "operationName must name")
	handshake := in.anonymous().get("", "Upgrade", "websocket", "Connection", "Upgrade", "Sec-WebSocket-Version", "hunter2")
	assert.Equal(t, http.StatusBadRequest, handshake.status)
	assert.NotContains(t, handshake.body+in.log.String(), "hunter2")
}

func TestLimitsHoldOnEveryTransport(t *testing.T) {
	t.Parallel()
	c := newShopOn(t, migrated.SQLitePath(t)).serve().anonymous()
	const costly = `{ sales(first: 100) { nodes { orders(first: 100) { nodes { id } } } } }`
	const refusal = "costs more than 25000"
	assert.Contains(t, c.objection(costly, nil).Message, refusal)
	assert.Contains(t, c.get(costly).body, refusal)
	assert.Contains(t, c.subscribeSSE(costly, nil).event().Errors[0].Message, refusal)
	assert.Contains(t, c.connect().subscribe(costly, nil).event().Errors[0].Message, refusal)

	long := c.get("{ serverTime }" + strings.Repeat(" ", 33<<10))
	assert.Equal(t, http.StatusRequestURITooLong, long.status)
	assert.Contains(t, long.body, "by POST")

	many, err := c.send("{ a b c d e f g h i j k l m n o p }", nil)
	require.NoError(t, err)
	assert.Len(t, many.Errors, 10)
}

func TestStreamsPastTheCapAreRefusedUntilOneCloses(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve("SECKILL_MAX_STREAMS=2")
	open := s.openSale(1)
	follow := `subscription { saleStatus(saleId: "` + open.id + `") { id } }`
	next[saleView](in.anonymous().subscribeSSE(follow, nil))
	held := in.anonymous().connect()

	assert.Equal(t, http.StatusServiceUnavailable, in.handshake(in.url))
	refused := in.anonymous().subscribeSSE(follow, nil).rest()
	require.Len(t, refused, 1)
	assert.Equal(t, "BUSY", refused[0].Errors[0].Extensions.Code)
	assert.Positive(t, refused[0].Errors[0].Extensions.RetryAfterMs)
	assert.Equal(t, "ORDERED", s.buyer().buy(open).code, "calls need no stream")

	require.NoError(t, held.conn.CloseNow())
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, http.StatusSwitchingProtocols, in.handshake(in.url)) })
}

func TestOneSettingAdmitsOriginsToCallsAndSockets(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	closed := s.serve()
	listed := s.serve("SECKILL_ORIGINS=HTTPS://Shop.example:443/, https://*.brand.example,")
	for _, c := range []struct {
		in      *instance
		origin  string
		allowed bool
	}{
		{closed, "https://shop.example", false},
		{listed, "https://shop.example", true},
		{listed, "https://m.brand.example", true},
		{listed, "http://shop.example", false},
		{listed, "https://otherbrand.example", false},
		{listed, "null", false},
	} {
		preflight := c.in.anonymous().fetch(http.MethodOptions, "", "Origin", c.origin,
			"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type")
		actual := c.in.anonymous().get(`{ sales { nodes { id } } }`, "Origin", c.origin)
		echoed, status := "", http.StatusForbidden
		if c.allowed {
			echoed, status = c.origin, http.StatusSwitchingProtocols
		}
		assert.Equal(t, echoed, preflight.header.Get("Access-Control-Allow-Origin"), c.origin)
		assert.Equal(t, echoed, actual.header.Get("Access-Control-Allow-Origin"), c.origin)
		assert.Equal(t, status, c.in.handshake(c.origin), c.origin)
	}
	assert.Equal(t, http.StatusSwitchingProtocols, listed.handshake(listed.url), "the server's own pages")
	assert.Equal(t, "Accept, Origin", listed.anonymous().get(`{ sales { nodes { id } } }`).header.Get("Vary"))

	for _, mistyped := range []string{"shop.example", "https://shop.example/cart", "https://*brand.example"} {
		e := s.run(s.command("serve", "--origins", mistyped))
		assert.Equal(t, 1, e.code)
		assert.Contains(t, e.stderr, "SECKILL_ORIGINS")
	}
}

func TestSchemaIsPrintedWithoutADatabase(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, "no/such/folder/seckill.db")
	assert.Contains(t, s.mustRun(s.command("schema")), "purchase(input: PurchaseInput!): PurchasePayload!")
}
