package sandbox_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"

	entrefund "seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/internal/payment/sandbox"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var price = money.Money{Minor: 1999, Currency: "CNY"}

type instance struct {
	payment.Provider
	t        *testing.T
	url      string
	notified atomic.Value
	deaf     atomic.Bool
}

func newInstance(t *testing.T, database string) *instance {
	db, err := store.Open(t.Context(), database, 4, store.Upgrade)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	in, mux := &instance{t: t}, http.NewServeMux()
	in.Provider = sandbox.New(db, "secret", func() string { return in.url })
	in.Routes(mux, func(_ context.Context, notice payment.Notice) error {
		if in.deaf.Load() {
			return errors.New("the shop is down")
		}
		in.notified.Store(notice.ID.String())
		return nil
	}, slog.New(slog.DiscardHandler))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	in.url = server.URL
	return in
}

func (in *instance) start(description, returnURL string) payment.Checkout {
	in.t.Helper()
	request := payment.Request{ID: uuid.New(), Amount: price, Description: description, ReturnURL: returnURL}
	first, err := in.Start(in.t.Context(), request)
	second, againErr := in.Start(in.t.Context(), request)
	if err != nil || againErr != nil || first != second {
		in.t.Fatalf("Start = %+v, %v and then %+v, %v", first, err, second, againErr)
	}
	return first
}

type page struct {
	t      *testing.T
	status int
	header http.Header
	html   string
}

func visit(t *testing.T, method, url, language string) page {
	request, _ := http.NewRequestWithContext(t.Context(), method, url, nil)
	request.Header.Set("Accept-Language", language)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return page{t: t}
	}
	defer response.Body.Close()
	html, _ := io.ReadAll(response.Body)
	return page{t, response.StatusCode, response.Header, string(html)}
}

func (p page) shows(status int, parts ...string) page {
	p.t.Helper()
	for _, part := range parts {
		if p.status != status || !strings.Contains(p.html, part) {
			p.t.Fatalf("want %d with %q, got %d:\n%s", status, part, p.status, p.html)
		}
	}
	return p
}

func (p page) lacks(part string) {
	p.t.Helper()
	if strings.Contains(p.html, part) {
		p.t.Fatalf("want no %q in:\n%s", part, p.html)
	}
}

func TestAPaymentStartedOnOneInstanceIsPaidAndRefundedOnAnother(t *testing.T) {
	migrated.EachDatabase(t, func(t *testing.T, database string) {
		first, second := newInstance(t, database), newInstance(t, database)
		checkout := first.start("保温杯", "https://shop.example/orders")
		url := strings.Replace(checkout.URL, first.url, second.url, 1)
		visit(t, "GET", url, "").shows(200, "no real money", "Pay CNY 19.99", "保温杯", "</html>")
		if _, err := first.Refund(t.Context(), payment.RefundRequest{Reference: checkout.Reference, Whole: true}); !errors.Is(err, payment.ErrUnknown) {
			t.Fatalf("refunding an unpaid payment gave %v", err)
		}

		visit(t, "POST", url, "").shows(200, "<h1>Paid", `href="https://shop.example/orders"`).lacks("<button")
		if got := second.notified.Load(); got != checkout.Reference {
			t.Fatalf("notified of %v", got)
		}
		for range 2 {
			if made, err := first.Refund(t.Context(), payment.RefundRequest{Reference: checkout.Reference, Whole: true}); err != nil || made.Status != entrefund.StatusDone {
				t.Fatalf("Refund = %v, %v", made, err)
			}
		}
		visit(t, "POST", url, "").shows(200, "<h1>Refunded")
		if state, err := first.Close(t.Context(), checkout.Reference); err != nil || state != (payment.State{Status: payment.Paid, Amount: price}) {
			t.Fatalf("Close = %+v, %v", state, err)
		}
	})
}

func TestOfPayingAndClosingExactlyOneWins(t *testing.T) {
	migrated.EachDatabase(t, func(t *testing.T, database string) {
		in := newInstance(t, database)
		for range 30 {
			checkout := in.start("Cup", "")
			var seen page
			var buyer sync.WaitGroup
			buyer.Go(func() { seen = visit(t, "POST", checkout.URL, "") })
			visit(t, "GET", checkout.URL, "") // Gives the buyer an even chance.
			state, err := in.Close(t.Context(), checkout.Reference)
			buyer.Wait()
			if later, _ := in.Check(t.Context(), checkout.Reference); err != nil || later != state || state.Status == payment.Open {
				t.Fatalf("Close = %+v, %v, and later %+v", state, err, later)
			}
			seen.shows(200, map[payment.Status]string{payment.Paid: "<h1>Paid", payment.Closed: "<h1>Payment closed"}[state.Status])
		}
	})
}

func TestAClosedPaymentCannotBePaid(t *testing.T) {
	in := newInstance(t, migrated.SQLitePath(t))
	checkout := in.start("Cup", "")
	if _, err := in.Close(t.Context(), checkout.Reference); err != nil {
		t.Fatal(err)
	}
	visit(t, "POST", checkout.URL, "").shows(200, "<h1>Payment closed").lacks("Back to the shop")
	if in.notified.Load() != nil {
		t.Fatal("a closed payment was announced")
	}
}

func TestAFailedNoticeIsSentAgainOnRetry(t *testing.T) {
	in := newInstance(t, migrated.SQLitePath(t))
	checkout := in.start("Cup", "")
	in.deaf.Store(true)
	visit(t, "POST", checkout.URL, "").shows(503, `<form method="POST"><button>Try again`)
	in.deaf.Store(false)
	visit(t, "POST", checkout.URL, "").shows(200, "<h1>Paid")
	if got := in.notified.Load(); got != checkout.Reference {
		t.Fatalf("notified of %v", got)
	}
}

func TestKnowingAPaymentsIDDoesNotOpenItsPage(t *testing.T) {
	in := newInstance(t, migrated.SQLitePath(t))
	checkout := in.start("Cup", "")
	id := uuid.MustParse(checkout.Reference)
	for _, token := range []string{checkout.Reference, base64.RawURLEncoding.EncodeToString(append(id[:], id[:]...))} {
		visit(t, "POST", in.url+"/payments/sandbox/"+token, "").shows(404, "Payment not found")
	}
	for _, reference := range []string{uuid.NewString(), "cs_test_1"} {
		if _, err := in.Close(t.Context(), reference); !errors.Is(err, payment.ErrUnknown) {
			t.Fatalf("closing %s gave %v", reference, err)
		}
	}
}

func TestThePageSpeaksTheBuyersLanguage(t *testing.T) {
	url := newInstance(t, migrated.SQLitePath(t)).start("Cup", "").URL
	for language, want := range map[string]string{"zh-CN,zh;q=0.9": "确认支付", "zh-TW": "确认支付", "en-GB,zh;q=0.5": "Confirm", "de": "Confirm", ";;": "Confirm"} {
		visit(t, "GET", url, language).shows(200, "<h1>"+want)
	}
	visit(t, "POST", url+"?lang=zh-Hans", "en").shows(200, "<h1>支付成功", "不涉及真实资金")
}

func TestThePageRunsNothingAndItsPolicyAdmitsItsStyle(t *testing.T) {
	in := newInstance(t, migrated.SQLitePath(t))
	shown := visit(t, "GET", in.start("<script>1</script>", "javascript:1").URL, "").shows(200, "&lt;script&gt;")
	shown.lacks("javascript:")
	_, style, _ := strings.Cut(shown.html, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	hash := sha256.Sum256([]byte(style))
	want := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:])
	if policy := shown.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, want) {
		t.Fatalf("the policy is %q, want it to start with %q", policy, want)
	}
	visit(t, "GET", in.start("Cup", "myshop://orders").URL, "").shows(200, `href="myshop://orders"`)
}
