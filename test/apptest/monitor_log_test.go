package apptest

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"encoding/json"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/sign"
	"seckill/test/testenv/migrated"
)

const (
	logAnswers = "SECKILL_LOG_ANSWERS=true"
	logJSON    = "SECKILL_LOG_FORMAT=json"
)

type loggedAnswer struct{ Buyer, Sale, Call, Code, Auth string }

type logLine struct {
	loggedAnswer
	Time                             time.Time
	Msg, Request, Traceparent, Error string
}

// readLog fails on a line that is not JSON.
func readLog(t require.TestingT, log string) (lines []logLine) {
	for text := range strings.Lines(log) {
		var line logLine
		require.NoError(t, json.Unmarshal([]byte(text), &line), text)
		require.NotZero(t, line.Time, text)
		lines = append(lines, line)
	}
	return lines
}

// awaitAnswers waits until the log has each of these answers exactly so many times.
func (in *instance) awaitAnswers(want map[loggedAnswer]int) {
	in.t.Helper()
	eventually(in.t, func(c *assert.CollectT) {
		seen := map[loggedAnswer]int{}
		for _, line := range readLog(c, in.log.String()) {
			if line.Msg == "answer" && assert.NotEmpty(c, line.Request) {
				seen[line.loggedAnswer]++
			}
		}
		assert.Subset(c, seen, want)
	})
}

func TestEachAnswerIsLoggedWithItsBuyerOnEveryTransport(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	in := s.serve(logAnswers, logJSON)
	phone := s.newPhone()
	sale, winner, late, later := s.openSale(1), s.buyer(), in.register(phone), s.buyer()
	id, winnerID, lateID, laterID := vars{"id": sale.id}, winner.me().ID, late.me().ID, later.me().ID
	bought := winner.mustBuy(sale)
	sale.awaitRemaining(0)
	expired, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": lateID, "exp": 1}).
		SignedString(sign.NewKey(secret, "access token").Bytes())
	require.NoError(t, err)

	// All but the first of each kind get a prepared answer.
	const page = `query($id: ID!) { sale(id: $id) { stock } }`
	for _, caller := range []client{late, late, later, in.as(expired), in.as("forged-token"), in.anonymous()} {
		_, code := caller.requestPath(sale)
		require.Equal(t, "SOLD_OUT", code)
		must[any](caller, page, id)
	}
	later.connect().subscribe(requestPathMutation, id).event()
	later.subscribeSSE(requestPathMutation, id).event()
	winner.connect().subscribe(orderStatusSubscription, vars{"id": bought.ID}).event()
	winner.subscribeSSE(orderStatusSubscription, vars{"id": bought.ID}).event()
	winner.subscribeSSE(saleStatusSubscription, id).event()
	in.as(expired).spend(sale, "a path", 1)
	in.as("forged-token").spend(sale, "a path", 1)
	late.codeOf(`mutation typedName { typedAlias: leaveLine(saleId: "typed\nid") { __typename } }`, nil)
	late.codeOf(`{ typedField }`, nil)

	in.awaitAnswers(map[loggedAnswer]int{
		{winnerID, sale.id, "requestPath", "OK", ""}:                1,
		{lateID, sale.id, "requestPath", "SOLD_OUT", ""}:            2,
		{laterID, sale.id, "requestPath", "SOLD_OUT", ""}:           3,
		{lateID, sale.id, "requestPath", "SOLD_OUT", "expired"}:     1,
		{"", sale.id, "requestPath", "SOLD_OUT", "unknown"}:         1,
		{"", sale.id, "requestPath", "SOLD_OUT", "none"}:            1,
		{lateID, sale.id, "sale", "OK", ""}:                         2,
		{laterID, sale.id, "sale", "OK", ""}:                        1,
		{winnerID, sale.id, "orderStatus", "UNPAID", ""}:            2,
		{lateID, sale.id, "purchase", "UNAUTHENTICATED", "expired"}: 1,
		{"", sale.id, "purchase", "UNAUTHENTICATED", "unknown"}:     1,
		{lateID, "", "leaveLine", "INVALID_INPUT", ""}:              1,
		{lateID, "", "", "BAD_USER_INPUT", ""}:                      1,
	})
	assert.Regexp(t, winnerID+`","sale":"`+sale.id+`","call":"purchase","code":"(QUEUED|ORDERED)"`, in.log.String())
	_, answers, _ := strings.Cut(in.log.String(), `"msg":"answer"`)
	for _, absent := range []string{late.token, expired, "forged-token", phone, "127.0.0.1", "typed", "saleStatus", `"OK","auth":"none"`} {
		assert.NotContains(t, answers, absent)
	}
}

func TestCallsThatTheGuardsTurnAwayAreLogged(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	quiet := s.serve()
	sale, buyer := s.openSale(1), s.buyer()
	id, buyerID := vars{"id": sale.id}, buyer.me().ID
	in := s.serve(logAnswers, logJSON, "SECKILL_BUYER_RATE=1", "SECKILL_MAX_STREAMS=1")
	buyer = buyer.at(in).once()

	buyer.subscribeSSE(saleStatusSubscription, id).event()
	require.Equal(t, "BUSY", buyer.subscribeSSE(saleStatusSubscription, id).event().Errors[0].Extensions.Code)
	for _, query := range []string{requestPathMutation, `mutation($id: ID!) { joinLine(input: {saleId: $id}) { __typename } }`} {
		eventually(t, func(c *assert.CollectT) { assert.Equal(c, "RATE_LIMITED", buyer.codeOf(query, id)) })
	}

	in.awaitAnswers(map[loggedAnswer]int{
		{buyerID, sale.id, "saleStatus", "BUSY", ""}:          1,
		{buyerID, sale.id, "requestPath", "RATE_LIMITED", ""}: 1,
		{buyerID, sale.id, "joinLine", "RATE_LIMITED", ""}:    1,
	})
	assert.NotContains(t, quiet.log.String(), "msg=answer")
}

func TestOneIDAndTheTraceparentLeadFromNginxToTheAnswer(t *testing.T) {
	t.Parallel()
	const parent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	in := newShopOn(t, migrated.SQLitePath(t)).serve(logAnswers, logJSON)
	front := behindNginx(t, in, func(*http.Request) {})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, front.url+"/graphql?query=private-text", nil)
	require.NoError(t, err)
	request.Header.Set("Traceparent", parent)
	reply, err := front.http.Do(request)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	id := reply.Header.Get("X-Request-Id")
	require.Len(t, id, 32)

	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, in.log.String(), `"msg":"answer","request":"`+id+`","traceparent":"`+parent+`"`)
		access, _ := os.ReadFile(front.accessLog)
		assert.Contains(c, string(access), "request="+id)
		assert.NotContains(c, string(access), "private-text")
	})
}

func TestALogThatNobodyReadsHoldsUpNoCall(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	sale, buyer := s.openSale(1), s.buyer()
	unread, full := io.Pipe()
	listener, client := s.listen()
	stuck, err := s.settings().With(logAnswers).Serve(t.Context(), listener, full)
	require.NoError(t, err)
	defer stuck.Stop()
	defer unread.Close()
	defer client.CloseIdleConnections()

	buyer.at(&instance{t: t, url: "http://" + listener.Addr().String(), http: client}).mustBuy(sale)
}

func TestAFailedStartIsLoggedAsJSON(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	_, err := s.settings().With(logJSON, "SECKILL_BATCH_SIZE=0").Run(t.Context(), "", "serve")
	require.Error(t, err)
	_, log, _ := strings.Cut(err.Error(), "\n")
	lines := readLog(t, log)
	require.Len(t, lines, 1)
	assert.Contains(t, lines[0].Error, "SECKILL_BATCH_SIZE")

	_, err = s.settings().With("SECKILL_LOG_FORMAT=xml").Run(t.Context(), "", "serve")
	assert.ErrorContains(t, err, "--log-format")
}
