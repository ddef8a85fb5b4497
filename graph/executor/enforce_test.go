package executor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/user"
	"seckill/graph/executor"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/graph/transport"
	"seckill/internal/account"
	"seckill/internal/guard/limit"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/test/fixture"
	"seckill/test/testenv/migrated"
)

const (
	requestPath    = `mutation { requestPath(input: {saleId: 1}) { path } }`
	requestCaptcha = `mutation { requestCaptcha(input: {saleId: 1}) { __typename } }`
	purchase       = `mutation { purchase(input: {saleId: 1, path: ""}) { __typename } }`
)

// api serves the forgetful resolvers, behind real accounts and limits.
type api struct {
	*forgetful
	t        *testing.T
	url      string
	accounts *account.Service
	phones   int
}

// serve takes the calls a second that each user, key and address may make, where 0 is no limit.
func serve(t *testing.T, rate int, screens executor.Screens) *api {
	t.Helper()
	a := &api{forgetful: &forgetful{}, t: t, accounts: fixture.Open(t, migrated.SQLitePath(t), "").Accounts}
	require.NoError(t, a.accounts.SweepChanges(t.Context()))
	guard := &executor.Guard{Accounts: a.accounts, Limits: limit.New(nil, "secret", rate, rate).WithKeyRate(nil, rate), Capacity: limit.NewCapacity(0)}
	schema, log := generated.NewExecutableSchema(generated.Config{Resolvers: a.forgetful}), slog.New(slog.DiscardHandler)
	handler := executor.New(schema, screens, guard, func(error) bool { return false }, log).Handler(transport.Options{Log: log})
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		assert.NoError(t, handler.Shutdown(context.Background()))
		server.Close()
	})
	a.url = server.URL
	return a
}

func (a *api) login(role user.Role) string {
	a.phones++
	details := account.Registration{Phone: fmt.Sprintf("+86138001380%02d", a.phones), Password: "a long enough password"}
	_, err := a.accounts.Add(a.t.Context(), details, role)
	require.NoError(a.t, err)
	session, err := a.accounts.Login(a.t.Context(), details.Phone, details.Password, account.Origin{})
	require.NoError(a.t, err)
	return session.AccessToken
}

func (a *api) key(ownerToken string, readOnly bool, scopes access.Scopes) string {
	owner, err := a.accounts.Authenticate(a.t.Context(), ownerToken)
	require.NoError(a.t, err)
	_, token, err := a.accounts.CreateKey(a.t.Context(), owner, "Till", readOnly, scopes)
	require.NoError(a.t, err)
	return token
}

type failure struct{ Extensions struct{ Code fault.Code } }

// answer is the first response to an operation.
type answer struct {
	Data   json.RawMessage
	Errors []failure
}

func (r answer) code() fault.Code {
	if len(r.Errors) == 0 {
		return ""
	}
	return r.Errors[0].Extensions.Code
}

func (a *api) send(token, query, accept string) string {
	request, err := http.NewRequestWithContext(a.t.Context(), http.MethodPost, a.url, strings.NewReader(fmt.Sprintf(`{"query":%q}`, query)))
	require.NoError(a.t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", accept)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(a.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(a.t, err)
	return string(body)
}

func (a *api) post(token, query string) (got answer) {
	require.NoError(a.t, json.Unmarshal([]byte(a.send(token, query, "application/json")), &got))
	return got
}

func (a *api) stream(token, query string) (got answer) {
	body := a.send(token, query, "text/event-stream")
	_, event, found := strings.Cut(body, "data: ")
	require.True(a.t, found, body)
	require.NoError(a.t, json.NewDecoder(strings.NewReader(event)).Decode(&got))
	return got
}

func (a *api) socket(token, query string) (got answer) {
	ctx, cancel := context.WithTimeout(a.t.Context(), fixture.Patience)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, a.url, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // Dial closes it.
	require.NoError(a.t, err)
	defer func() { _ = conn.CloseNow() }()
	hello := `{"type":"connection_init"}`
	if token != "" {
		hello = `{"type":"connection_init","payload":{"Authorization":"Bearer ` + token + `"}}`
	}
	var reply struct {
		Type    string
		Payload json.RawMessage
	}
	for _, message := range []string{hello, fmt.Sprintf(`{"type":"subscribe","id":"1","payload":{"query":%q}}`, query)} {
		require.NoError(a.t, conn.Write(ctx, websocket.MessageText, []byte(message)))
		require.NoError(a.t, wsjson.Read(ctx, conn, &reply))
	}
	if reply.Type == "error" {
		require.NoError(a.t, json.Unmarshal(reply.Payload, &got.Errors))
	} else {
		require.NoError(a.t, json.Unmarshal(reply.Payload, &got))
	}
	return got
}

// transports returns the ways in which an operation can be sent.
func (a *api) transports(query string) map[string]func(token, query string) answer {
	ways := map[string]func(token, query string) answer{"event stream": a.stream, "socket": a.socket}
	if !strings.HasPrefix(query, "subscription") {
		ways["POST"] = a.post
	}
	return ways
}

func TestAResolverThatNeverAsksRunsOnlyForThoseWhomItsPolicyAdmits(t *testing.T) {
	a := serve(t, 0, nil)
	merchant := a.login(user.RoleMerchant)
	tokens := map[string]string{
		"buyer": a.login(user.RoleBuyer), "merchant": merchant, "operator": a.login(user.RoleOperator),
		"catalog-key": a.key(merchant, false, access.Catalog), "orders-key": a.key(merchant, false, access.Orders),
		"read-only-key": a.key(merchant, true, access.AllScopes),
	}
	const buying, managing = "buyer merchant operator orders-key", "merchant operator catalog-key"
	for _, c := range []struct{ field, query, admitted string }{
		{"userByPhone", `{ userByPhone(phone: "") { id } }`, "operator"},
		{"userByPhone", `{ ...F } fragment F on Query { ... { serverTime: userByPhone(phone: "") { id } } }`, "operator"},
		{"apiKeys", `{ apiKeys { id } }`, "merchant operator"},
		{"endSale", `mutation { login: endSale(id: 1) { __typename } }`, managing},
		{"totals", `{ sale(id: 1) { ...F } } fragment F on Sale { id: totals { paid } }`, managing + " read-only-key"},
		{"totals", `subscription { saleStatus(saleId: 1) { totals { paid } } }`, managing + " read-only-key"},
		{"orderStatus", `subscription { saleStatus: orderStatus(orderId: 1) { id } }`, buying + " read-only-key"},
		{"requestPath", requestPath, buying},
		{"requestPath", `mutation { ... { requestPath(input: {saleId: 1}) { path } } }`, buying},
		{"requestCaptcha", requestCaptcha, buying},
		{"purchase", purchase, buying},
	} {
		for way, send := range a.transports(c.query) {
			assert.Equal(t, fault.Unauthenticated, send("", c.query).code(), "%s by %s", c.query, way)
			assert.Empty(t, a.takeRan(), "%s by %s", c.query, way)
			for who, token := range tokens {
				code, ran := fault.Forbidden, []string(nil)
				if strings.Contains(c.admitted, who) {
					code, ran = "", []string{c.field}
				}
				assert.Equal(t, code, send(token, c.query).code(), "%s as %s by %s", c.query, who, way)
				assert.Equal(t, ran, a.takeRan(), "%s as %s by %s", c.query, who, way)
			}
		}
	}

	assert.Equal(t, fault.Forbidden, a.post(tokens["catalog-key"], `mutation { endSale(id: 1) { sale { entrantTotals { left } } } }`).code())
	assert.Empty(t, a.takeRan(), "a mutation must not act if its answer is out of the key's scopes")
}

func TestAResolverThatNeverAsksIsHeldToTheRateLimits(t *testing.T) {
	a := serve(t, 1, nil)
	// untilLimited returns how many calls were answered first.
	untilLimited := func(send func(token, query string) answer, token, query string) int {
		for answered := range 200 {
			if code := send(token, query).code(); code != "" {
				require.Equal(t, fault.RateLimited, code, query)
				return answered
			}
		}
		require.Fail(t, "no call was limited", query)
		return 0
	}
	for _, query := range []string{requestPath, requestCaptcha, purchase, `{ me { id } }`, `subscription { orderStatus(orderId: 1) { id } }`} {
		for way, send := range a.transports(query) {
			buyer, err := a.accounts.Generate(t.Context(), 1, nil)
			require.NoError(t, err)
			answered := untilLimited(send, buyer[0].Access, query)
			assert.Positive(t, answered, "%s by %s", query, way)
			assert.Len(t, a.takeRan(), answered, "%s by %s", query, way)
		}
	}
	assert.Positive(t, untilLimited(a.post, a.key(a.login(user.RoleMerchant), false, access.Orders), purchase))
	assert.Positive(t, untilLimited(a.post, "", `mutation { loginWithToken(token: "") { __typename } }`))
}

func TestAScreenRefusesBeforeTheTokenAndTheLimitsAndWithoutTheResolver(t *testing.T) {
	a := serve(t, 1, executor.Screens{
		"requestPath": func(context.Context, func() error) (uuid.UUID, any, error) {
			return uuid.Nil, &model.RequestPathPayload{UserErrors: []*model.UserError{{Code: model.UserErrorCodeSoldOut}}}, nil
		},
		"purchase": func(context.Context, func() error) (uuid.UUID, any, error) { return uuid.Nil, nil, nil },
	})
	for range 200 {
		got := a.post("not a token", `mutation { requestPath(input: {saleId: 1}) { userErrors { code } } }`)
		require.JSONEq(t, `{"requestPath":{"userErrors":[{"code":"SOLD_OUT"}]}}`, string(got.Data))
	}
	assert.Equal(t, fault.Unauthenticated, a.post("not a token", purchase).code(), "a call that passes its screen is not admitted by that")
	assert.Empty(t, a.takeRan())
}

func TestAFieldThatIsNullWithoutASessionDoesNotRunItsResolver(t *testing.T) {
	a := serve(t, 0, nil)
	const me, viewer = `{ me { id } }`, `{ sale(id: 1) { viewer { allowance } } }`
	assert.Equal(t, answer{Data: []byte(`{"me":null}`)}, a.post("", me))
	assert.Equal(t, fault.Unauthenticated, a.post("not a token", me).code())
	for _, token := range []string{"", "not a token"} {
		assert.Equal(t, answer{Data: []byte(`{"sale":{"viewer":null}}`)}, a.post(token, viewer))
	}
	merchant := a.login(user.RoleMerchant)
	assert.Equal(t, fault.Forbidden, a.post(a.key(merchant, false, access.Catalog), viewer).code())
	assert.Empty(t, a.takeRan())

	assert.Empty(t, a.post(merchant, me).Errors)
	assert.Empty(t, a.post(merchant, viewer).Errors)
	assert.Equal(t, []string{"me", "viewer"}, a.takeRan())
}

func TestAFieldWithoutAPolicyIsShutEvenToAnOperator(t *testing.T) {
	executor.Unlist(t, "Query", "userByPhone")
	executor.Unlist(t, "Sale", "stock")
	a := serve(t, 0, nil)
	operator := a.login(user.RoleOperator)
	for _, query := range []string{`{ userByPhone(phone: "") { id } }`, `{ sale(id: 1) { stock } }`} {
		assert.Equal(t, fault.Internal, a.post(operator, query).code(), query)
	}
	assert.Empty(t, a.takeRan())
	assert.Empty(t, a.post("", `{ sale(id: 1) { remaining } __schema { types { name } } }`).Errors)
}

func TestAResolverThatNeedsACallerIsShutIfItsPolicyIsForAnyone(t *testing.T) {
	a := serve(t, 0, nil)
	assert.Equal(t, fault.Internal, a.post("", `{ sale(id: 1) { goods { id } } }`).code())
	assert.Equal(t, fault.Internal, a.post(a.login(user.RoleMerchant), `mutation { endSale(id: 1) { sale { goods { id } } } }`).code())
	assert.Equal(t, []string{"endSale"}, a.takeRan())
}
