package stripe_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/uuid"

	"seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/test/stripetest"
)

// listen serves a webhook whose Notify records the id and returns result.
func (a account) listen(result error) (url string, notices chan uuid.UUID) {
	notices = make(chan uuid.UUID, 16)
	mux := http.NewServeMux()
	a.provider.Routes(mux, func(_ context.Context, notice payment.Notice) error {
		notices <- notice.ID
		return result
	}, slog.New(slog.DiscardHandler))
	server := httptest.NewServer(mux)
	a.t.Cleanup(server.Close)
	return server.URL + "/payments/stripe/webhook", notices
}

func TestSessionAndRefundEventsNameThePayment(t *testing.T) {
	a, asked := newAccount(t), request(price)
	url, notices := a.listen(nil)
	reference := a.start(asked)
	a.Pay(reference)
	back := a.refundOf(reference, price.Minor)
	back.Payment = asked.ID
	a.wantRefund(back, refund.StatusDone, 1)
	for _, event := range []string{
		stripetest.Completed, stripetest.Expired, stripetest.DelayedSucceeded,
		stripetest.DelayedFailed, stripetest.RefundUpdated, stripetest.RefundFailed,
	} {
		if status := a.Send(url, event, reference); status != http.StatusOK || len(notices) != 1 || <-notices != asked.ID {
			t.Fatalf("%s was answered with %d, or did not name the payment", event, status)
		}
	}
}

func TestAnEventIsAskedForAgainWhenNotifyFails(t *testing.T) {
	a := newAccount(t)
	url, _ := a.listen(errors.New("the database is down"))
	if status := a.Send(url, stripetest.Completed, a.paid()); status != http.StatusServiceUnavailable {
		t.Fatalf("got %d", status)
	}
}

func TestForgedAndForeignEventsNotifyNobody(t *testing.T) {
	a := newAccount(t)
	url, notices := a.listen(nil)
	reference := a.paid()
	event := a.Event(stripetest.Completed, reference)
	sign := func(body []byte) string { return stripetest.Sign(body, stripetest.WebhookSecret, time.Now()) }
	signed := func(body []byte) int { return a.Post(url, body, sign(body)) }
	for name, c := range map[string]struct{ got, want int }{
		"another secret": {a.SendForged(url, stripetest.Completed, reference), 400},
		"no signature":   {a.Post(url, event, ""), 400},
		"changed":        {a.Post(url, bytes.Replace(event, []byte("1999"), []byte("1"), 1), sign(event)), 400},
		"old":            {a.Post(url, event, stripetest.Sign(event, stripetest.WebhookSecret, time.Now().Add(-6*time.Minute))), 400},
		"too large":      {signed(bytes.Repeat([]byte(" "), 512<<10+1)), 413},
		"another type":   {a.Send(url, "customer.created", reference), 200},
		"another shop":   {signed([]byte(`{"type":"checkout.session.completed","data":{"object":{"metadata":{}}}}`)), 200},
		"thin":           {signed([]byte(`{"object":"v2.core.event","type":"v2.core.event_destination.ping"}`)), 200},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", name, c.got, c.want)
		}
	}
	if len(notices) != 0 {
		t.Fatalf("%d notices got through", len(notices))
	}
}
