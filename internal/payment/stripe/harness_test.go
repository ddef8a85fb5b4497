package stripe_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/internal/payment/stripe"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/stock/rules"
	"seckill/test/stripetest"
	"seckill/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var price = money.Money{Minor: 1999, Currency: "CNY"}

type account struct {
	*stripetest.Server
	provider *stripe.Provider
	t        *testing.T
}

func connect(t *testing.T, url, key string) *stripe.Provider {
	t.Helper()
	provider, err := stripe.New(stripe.Config{Key: key, WebhookSecret: stripetest.WebhookSecret, APIURL: url})
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

func newAccount(t *testing.T) account {
	t.Parallel()
	server := stripetest.New(t)
	server.SetRate(math.MaxInt) // The pace is the budget's job, and this provider has none.
	return account{server, connect(t, server.URL, stripetest.Key), t}
}

func request(amount money.Money) payment.Request {
	return payment.Request{
		ID: uuid.New(), Amount: amount, Description: "保温杯 × 2",
		ReturnURL: "https://shop.example/orders", CreatedAt: time.Now(),
	}
}

func (a account) start(request payment.Request) string {
	a.t.Helper()
	checkout, err := a.provider.Start(a.t.Context(), request)
	if err != nil || checkout.URL == "" {
		a.t.Fatalf("Start = %+v, %v", checkout, err)
	}
	return checkout.Reference
}

func (a account) paid() string {
	a.t.Helper()
	reference := a.start(request(price))
	a.Pay(reference)
	return reference
}

func (a account) wantCheck(reference string, want payment.State) {
	a.t.Helper()
	if got, err := a.provider.Check(a.t.Context(), reference); err != nil || !isState(got, want) {
		a.t.Fatalf("Check = %+v, %v; want %+v", got, err, want)
	}
}

func (a account) wantClose(reference string, want payment.State) {
	a.t.Helper()
	if got, err := a.provider.Close(a.t.Context(), reference); err != nil || !isState(got, want) {
		a.t.Fatalf("Close = %+v, %v; want %+v", got, err, want)
	}
}

// refundOf asks for the first try at a new refund.
func (a account) refundOf(reference string, amount int64) payment.RefundRequest {
	a.t.Helper()
	state, err := a.provider.Check(a.t.Context(), reference)
	require.NoError(a.t, err)
	return payment.RefundRequest{Refund: uuid.New(), Amount: money.Money{Minor: amount, Currency: "CNY"}, Reference: reference, Intent: state.Intent}
}

// wantRefund also says how many refunds Stripe then holds.
func (a account) wantRefund(asked payment.RefundRequest, want refund.Status, count int) rules.ProviderRefund {
	a.t.Helper()
	got, err := a.provider.Refund(a.t.Context(), asked)
	if made := a.Refunds(asked.Reference); err != nil || got.Status != want || len(made) != count {
		a.t.Fatalf("Refund = %v, %v, leaving %+v; want %v and %d refunds", got, err, made, want, count)
	}
	return got
}

// isState wants money that has come to have an intent, whichever that is.
func isState(got, want payment.State) bool {
	want.Intent = got.Intent
	return got == want && (got.Status == payment.Paid) == (got.Intent != "")
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if !fault.Is(err, fault.InvalidState) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a refusal that says %q", err, words)
	}
}

func wantUnknownOutcome(t *testing.T, err error) {
	t.Helper()
	if err == nil || fault.As(err) != nil {
		t.Fatalf("got %v, want an error that is not a refusal", err)
	}
}

var (
	open   = payment.State{Status: payment.Open}
	closed = payment.State{Status: payment.Closed}
	paid   = payment.State{Status: payment.Paid, Amount: price}
)
