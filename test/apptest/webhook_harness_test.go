package apptest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type webhookView struct {
	ID, Cursor, LastError           string
	LagEvents, LagSeconds, Failures int
	RetryAt, LastDeliveredAt        *time.Time
	Disabled                        bool
}

const (
	createWebhookMutation = `mutation($input: WebhookInput!) { createWebhook(input: $input) { webhook { id } secret ` + userErrorFields + ` } }`
	deleteWebhookMutation = `mutation($id: ID!) { deleteWebhook(id: $id) { deletedId ` + userErrorFields + ` } }`
	replayWebhookMutation = `mutation($id: ID!, $after: String) { replayWebhook(id: $id, after: $after) { ` + userErrorFields + ` } }`
	webhooksQuery         = `{ webhooks { id cursor lastError lagEvents lagSeconds failures disabled retryAt lastDeliveredAt } }`
)

// webhookCall is a request that reached an endpoint.
type webhookCall struct {
	id, kind string
	at       time.Time
	events   []feedEvent
}

// endpoint is a merchant's receiver. It fails the test on a request whose signature is wrong, or whose body is too large.
type endpoint struct {
	*httptest.Server
	t          *testing.T
	merchant   client
	id, secret string

	// answer is nil for 200.
	answer atomic.Pointer[http.HandlerFunc]
	mu     sync.Mutex
	seen   []webhookCall
}

// newEndpoint takes httptest.NewServer or httptest.NewTLSServer.
func newEndpoint(t *testing.T, start func(http.Handler) *httptest.Server) *endpoint {
	e := &endpoint{t: t}
	e.Server = start(e)
	t.Cleanup(func() {
		e.CloseClientConnections()
		e.Close()
	})
	return e
}

// attach registers the endpoint for a merchant. Changes are fields of WebhookInput.
func (e *endpoint) attach(s *shop, merchant client, changes ...vars) *endpoint {
	s.t.Helper()
	input := changed(vars{"merchantId": merchant.me().ID, "url": e.URL + "/hook?key=url-token"}, changes)
	e.mu.Lock()
	defer e.mu.Unlock()
	created := must[struct {
		refusals
		Webhook struct{ ID string }
		Secret  string
	}](s.operator(), createWebhookMutation, input)
	require.Empty(s.t, created.UserErrors)
	e.merchant, e.id, e.secret = merchant, created.Webhook.ID, created.Secret
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var message struct {
		Type string
		Data struct{ Events []feedEvent }
	}
	assert.NoError(e.t, json.Unmarshal(body, &message))
	assert.LessOrEqual(e.t, len(body), 20_000)
	answer := e.answer.Load()
	e.mu.Lock()
	verifier, err := standardwebhooks.NewWebhook(e.secret)
	e.seen = append(e.seen, webhookCall{r.Header.Get("webhook-id"), message.Type, time.Now(), message.Data.Events})
	e.mu.Unlock()
	if assert.NoError(e.t, err) && assert.NoError(e.t, verifier.Verify(body, r.Header)) && answer != nil {
		(*answer)(w, r)
	}
}

func (e *endpoint) answerWith(answer http.HandlerFunc) { e.answer.Store(&answer) }

// hold keeps requests waiting until release, which answers them and all later ones with 200.
func (e *endpoint) hold() (release func()) {
	released := make(chan struct{})
	e.answerWith(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
		case <-r.Context().Done():
		}
	})
	return func() { close(released) }
}

func (e *endpoint) calls() []webhookCall {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.seen)
}

func (e *endpoint) awaitCalls(count int) {
	e.t.Helper()
	eventually(e.t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, len(e.calls()), count) })
}

// await waits until the merchant's view of the webhook passes check.
func (e *endpoint) await(check func(webhookView) bool) (shown webhookView) {
	e.t.Helper()
	eventually(e.t, func(c *assert.CollectT) {
		hooks, err := call[[]webhookView](e.merchant, webhooksQuery, nil)
		require.NoError(c, err)
		at := slices.IndexFunc(hooks, func(hook webhookView) bool { return hook.ID == e.id })
		require.True(c, at >= 0 && check(hooks[at]), "%+v", hooks)
		shown = hooks[at]
	})
	return shown
}

func webhookCaughtUp(hook webhookView) bool { return hook.LagEvents == 0 }
func webhookWaits(hook webhookView) bool    { return hook.RetryAt != nil }

func eventsOfCalls(calls []webhookCall) (events []feedEvent) {
	for _, c := range calls {
		events = append(events, c.events...)
	}
	return events
}
