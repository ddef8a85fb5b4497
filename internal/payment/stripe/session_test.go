package stripe_test

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"seckill/internal/payment"
	"seckill/internal/payment/stripe"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/test/stripetest"
)

func TestStartAfterLostRepliesGivesTheSameSession(t *testing.T) {
	a, asked := newAccount(t), request(price)
	a.DropReplies(stripetest.CreateSession, 100)
	_, err := a.provider.Start(t.Context(), asked)
	wantUnknownOutcome(t, err)
	a.DropReplies(stripetest.CreateSession, 0)
	if first, second := a.start(asked), a.start(asked); first != second || len(a.Sessions()) != 1 {
		t.Fatalf("got %s and %s of %+v", first, second, a.Sessions())
	}
}

func TestStartGetsPastAnErrorThatStripeReplays(t *testing.T) {
	a, asked := newAccount(t), request(price)
	a.FailNext(stripetest.CreateSession, http.StatusInternalServerError, "")
	_, err := a.provider.Start(t.Context(), asked)
	wantUnknownOutcome(t, err)
	if first, second := a.start(asked), a.start(asked); first != second || len(a.Sessions()) != 1 {
		t.Fatalf("got %s and %s of %+v", first, second, a.Sessions())
	}
}

func TestStartTellsARefusalFromAnOutage(t *testing.T) {
	a := newAccount(t)
	for words, amount := range map[string]money.Money{
		"CNY 0.01 is less than":      {Minor: 1, Currency: "CNY"},
		"does not take KPW":          {Minor: 5000, Currency: stripetest.UnsupportedCurrency},
		"multiples of KWD 0.010":     {Minor: 5124, Currency: "KWD"},
		"more than the largest":      {Minor: math.MaxInt64, Currency: "ISK"},
		"USD 10000000000.00 is more": {Minor: 1_000_000_000_000, Currency: "USD"},
	} {
		_, err := a.provider.Start(t.Context(), request(amount))
		wantRefusal(t, err, words)
	}
	for status, code := range map[int]string{403: "", 500: ""} {
		a.FailNext(stripetest.CreateSession, status, code)
		_, err := a.provider.Start(t.Context(), request(price))
		wantUnknownOutcome(t, err)
	}
	a.SetRate(0)
	if _, err := a.provider.Start(t.Context(), request(price)); !fault.Is(err, fault.Busy) {
		t.Fatalf("got %v for a 429", err)
	}
}

func TestAcceptsKnowsStripesSmallestAmounts(t *testing.T) {
	a := newAccount(t)
	for currency, least := range map[string]int64{"USD": 50, "GBP": 30, "JPY": 50, "HKD": 400, "CNY": 200} {
		wantRefusal(t, a.provider.Accepts(money.Money{Minor: least - 1, Currency: currency}), "no payment under")
		if err := a.provider.Accepts(money.Money{Minor: least, Currency: currency}); err != nil {
			t.Error(err)
		}
	}
}

func TestASessionOffersNoMethodThatSettlesDaysLater(t *testing.T) {
	a := newAccount(t)
	if a.Session(a.start(request(price))).OffersDelayed {
		t.Fatal("a bank debit is offered")
	}
}

func TestAmountsTravelInStripesUnitsBothWays(t *testing.T) {
	a := newAccount(t)
	for _, c := range []struct {
		currency string
		typed    money.Decimal
		want     int64
	}{
		{"USD", "19.99", 1999}, {"JPY", "500", 500}, {"KRW", "9900", 9900}, {"ISK", "500", 50000},
		{"UGX", "5000", 500000}, {"HUF", "500", 50000}, {"TWD", "800.45", 80045}, {"MGA", "5000", 5000},
		{"KWD", "5.12", 5120}, {"IDR", "15000", 1500000}, {"RSD", "120", 12000},
	} {
		amount, err := money.New("price", c.typed, c.currency)
		if err != nil {
			t.Fatal(err)
		}
		reference := a.start(request(amount))
		if got := a.Session(reference).Amount; got != c.want {
			t.Errorf("%s was sent as %d, want %d", amount, got, c.want)
		}
		a.Pay(reference)
		a.wantCheck(reference, payment.State{Status: payment.Paid, Amount: amount})
	}
}

func TestCheckReportsTheAmountThatWasPaid(t *testing.T) {
	a := newAccount(t)
	reference := a.start(request(price))
	a.PayAmount(reference, 100)
	a.wantCheck(reference, payment.State{Status: payment.Paid, Amount: money.Money{Minor: 100, Currency: "CNY"}})
}

func TestADeclinedCardLeavesThePaymentOpenUntilItIsClosed(t *testing.T) {
	a := newAccount(t)
	reference := a.start(request(price))
	a.Decline(reference)
	a.wantCheck(reference, open)
	a.wantClose(reference, closed)
	a.wantClose(reference, closed)
	if a.Pay(reference) {
		t.Fatal("a closed session was paid")
	}
}

func TestCloseReportsAPaymentThatCameJustBeforeIt(t *testing.T) {
	a := newAccount(t)
	reference := a.start(request(price))
	a.Before(stripetest.ExpireSession, func() { a.Pay(reference) })
	a.wantClose(reference, paid)
}

func TestCloseAgreesWithWhoeverWinsTheRace(t *testing.T) {
	a := newAccount(t)
	for range 20 {
		reference := a.start(request(price))
		var won bool
		var buyer sync.WaitGroup
		buyer.Go(func() { won = a.Pay(reference) })
		state, err := a.provider.Close(t.Context(), reference)
		buyer.Wait()
		if want := map[bool]payment.State{true: paid, false: closed}[won]; err != nil || !isState(state, want) {
			t.Fatalf("Close = %+v, %v; want %+v", state, err, want)
		}
	}
}

func TestCloseSurvivesALostReply(t *testing.T) {
	a := newAccount(t)
	a.DropReplies(stripetest.ExpireSession, 100)
	a.wantClose(a.start(request(price)), closed)
}

func TestCloseFailsWhileTheSessionCanStillBePaid(t *testing.T) {
	a := newAccount(t)
	reference := a.start(request(price))
	a.FailNext(stripetest.ExpireSession, http.StatusBadRequest, "")
	_, err := a.provider.Close(t.Context(), reference)
	wantUnknownOutcome(t, err)
	a.wantClose(reference, closed)
}

func TestADelayedPaymentIsOpenUntilItsResultIsIn(t *testing.T) {
	a := newAccount(t)
	for succeed, want := range map[bool]payment.State{true: paid, false: closed} {
		reference := a.start(request(price))
		a.PayDelayed(reference)
		a.wantClose(reference, open)
		a.FinishDelayed(reference, succeed)
		a.wantCheck(reference, want)
		a.wantClose(reference, want)
	}
}

func TestAnUnknownReferenceIsErrUnknown(t *testing.T) {
	a := newAccount(t)
	for _, reference := range []string{"cs_test_none", ""} {
		_, checkErr := a.provider.Check(t.Context(), reference)
		_, closeErr := a.provider.Close(t.Context(), reference)
		_, refundErr := a.provider.Refunds(t.Context(), "pi_missing")
		for _, err := range []error{checkErr, closeErr, refundErr} {
			if !errors.Is(err, payment.ErrUnknown) {
				t.Errorf("%q: got %v", reference, err)
			}
		}
	}
}

func TestCallsToAStripeThatIsDownOrHungEndWithoutAnAnswer(t *testing.T) {
	a := newAccount(t)
	reference := a.start(request(price))
	for _, outage := range []func(){a.Down, a.Hang} {
		outage()
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := a.provider.Close(ctx, reference)
		cancel()
		wantUnknownOutcome(t, err)
	}
	a.Up()
	a.wantClose(reference, closed)
}

func TestErrorsDoNotQuoteTheKey(t *testing.T) {
	a := newAccount(t)
	_, err := connect(t, a.URL, "sk_test_revoked").Start(t.Context(), request(price))
	wantUnknownOutcome(t, err)
	if message := err.Error(); strings.Contains(message, "revoked") || !strings.Contains(message, "401") {
		t.Fatalf("got %q", message)
	}
}

func TestNewRefusesWhatWasPastedInTheWrongPlace(t *testing.T) {
	for words, config := range map[string]stripe.Config{
		"secret key":     {Key: "pk_test_x", WebhookSecret: "whsec_x"},
		"signing secret": {Key: "sk_test_x", WebhookSecret: "we_x"},
		"API URL":        {Key: "rk_test_x\n", WebhookSecret: " whsec_x", APIURL: "localhost:1"},
	} {
		if _, err := stripe.New(config); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error about the %s", err, words)
		}
	}
}
