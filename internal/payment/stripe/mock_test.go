package stripe_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/test/stripetest"
	"seckill/test/testenv"
)

// stripe-mock's canned replies lead nowhere, so the stateful server answers
// and stripe-mock judges a copy of every request.
func TestStripeMockAcceptsEveryRequest(t *testing.T) {
	mock := testenv.StripeMock(t)
	a := newAccount(t)
	send := func(r *http.Request, to string, body []byte) (int, []byte) {
		copied, _ := http.NewRequestWithContext(r.Context(), r.Method, to+r.URL.RequestURI(), bytes.NewReader(body))
		copied.Header = r.Header.Clone()
		copied.Header.Del("Accept-Encoding")
		response, err := http.DefaultClient.Do(copied)
		if err != nil {
			return http.StatusBadGateway, []byte(err.Error())
		}
		defer response.Body.Close()
		reply, _ := io.ReadAll(response.Body)
		return response.StatusCode, reply
	}
	var control sync.Once
	tee := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if status, reply := send(r, mock, body); status != http.StatusOK {
			t.Errorf("stripe-mock refused %s %s: %s", r.Method, r.URL, reply)
		}
		control.Do(func() {
			if status, _ := send(r, mock, bytes.Replace(body, []byte("=web"), []byte("=fax"), 1)); status != http.StatusBadRequest {
				t.Errorf("stripe-mock answered a wrong parameter with %d", status)
			}
		})
		status, reply := send(r, a.URL, body)
		w.WriteHeader(status)
		_, _ = w.Write(reply)
	}))
	defer tee.Close()
	a.provider = connect(t, tee.URL, stripetest.Key)

	back := a.refundOf(a.paid(), 500)
	a.wantRefund(back, refund.StatusDone, 1)
	_, refundsErr := a.provider.Refunds(t.Context(), back.Intent)
	_, disputesErr := a.provider.Disputes(t.Context(), back.Intent)
	_, findErr := a.provider.Find(t.Context(), back.Intent)
	require.NoError(t, errors.Join(refundsErr, disputesErr, findErr))
	for _, kind := range []payment.Kind{payment.Payments, payment.Refunds, payment.Disputes} {
		_, _, err := a.provider.List(t.Context(), kind, time.Now().Add(-time.Hour), "")
		require.NoError(t, err)
	}
	for _, description := range []string{"", strings.Repeat("长", 6000)} {
		asked := request(price)
		asked.Description = description
		a.wantClose(a.start(asked), closed)
	}
}

func TestStripeMocksRepliesCanBeRead(t *testing.T) {
	t.Parallel()
	provider := connect(t, testenv.StripeMock(t), stripetest.Key)
	checkout, err := provider.Start(t.Context(), request(price))
	if err != nil || !strings.HasPrefix(checkout.Reference, "cs_") || !strings.HasPrefix(checkout.URL, "https://") {
		t.Fatalf("Start = %+v, %v", checkout, err)
	}
	if state, err := provider.Check(t.Context(), checkout.Reference); err != nil || state != open {
		t.Fatalf("Check = %+v, %v", state, err)
	}
}
