// Command hostedshop runs a shop as it is hosted, for the browser tests: two instances behind one
// address, Postgres, Redis, a Stripe test server and a drand relay. It has the demo's staff, and stops on SIGTERM.
//
// Usage: hostedshop PATH-OF-SECKILL
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"

	"seckill/test/drandtest"
	"seckill/test/stripetest"
	"seckill/test/testenv"
)

// stripeRate is so low that a few buyers make the next one wait.
const stripeRate = "2"

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if len(os.Args) != 2 {
		return errors.New("usage: hostedshop PATH-OF-SECKILL")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	stores, err := testenv.StartStores(testenv.PostgresOptions{NoSync: true})
	if err != nil {
		return err
	}
	defer stores.Stop()
	program := testenv.Program{Binary: os.Args[1]}.With("SECKILL_DATABASE_URL=" + stores.Postgres.URL())
	for role, phone := range map[string]string{"merchant": "+8613800138001", "operator": "+8613800138002"} {
		if err := program.AddUser(ctx, phone, role, "seckill-demo"); err != nil {
			return err
		}
	}

	var instances [2]*url.URL
	var turn atomic.Uint64
	front := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(instances[turn.Add(1)%2])
		r.Out.Host = r.In.Host
	}})
	origin := "http://" + front.Listener.Addr().String()
	stripe := newStripe(origin + "/payments/stripe/webhook")
	relayURL, chain := newRelay()
	for i := range instances {
		serve := program.Command(ctx, "serve", "--register", "--redis-url", stores.Redis.URL(), "--public-url", origin, "--stripe-url", stripe.URL,
			"--stripe-key", stripetest.Key, "--stripe-webhook-secret", stripetest.WebhookSecret, "--stripe-rate", stripeRate,
			"--beacon-url", relayURL+"/"+chain)
		var output testenv.Output
		in, err := testenv.Serve(ctx, serve, &output)
		if err != nil {
			return fmt.Errorf("seckill serve: %w%s", err, &output)
		}
		defer in.Kill()
		if instances[i], err = url.Parse(strings.TrimSuffix(in.URL, "/graphql")); err != nil {
			return err
		}
	}
	front.Start()
	_, err = fmt.Fprintln(os.Stdout, origin, stripe.URL, relayURL)
	<-ctx.Done()
	return err
}

// newStripe starts a Stripe that has a pay page, and whose refunds stay pending until a POST to /pay/{id}/refund/succeed or fail.
// A POST to /pay/{id}/dispute opens a dispute, and one to /pay/{id}/dispute/won or lost closes it.
func newStripe(webhook string) *stripetest.Server {
	stripe := stripetest.New(untilExit{})
	stripe.HoldRefunds(true)
	stripe.Handle("GET /pay/{id}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><link rel="icon" href="data:,"><form method="post"><button>Pay at Stripe</button></form>`)
	})
	stripe.Handle("POST /pay/{id}", func(w http.ResponseWriter, r *http.Request) {
		session := stripe.Session(r.PathValue("id"))
		stripe.Pay(session.ID)
		stripe.Send(webhook, stripetest.Completed, session.ID)
		http.Redirect(w, r, session.SuccessURL, http.StatusSeeOther)
	})
	stripe.Handle("POST /pay/{id}/refund/{outcome}", func(w http.ResponseWriter, r *http.Request) {
		id := r.PathValue("id")
		if refunds := stripe.Refunds(id); len(refunds) == 0 || refunds[len(refunds)-1].Status != "pending" {
			http.Error(w, "no refund is pending", http.StatusConflict)
			return
		}
		stripe.FinishRefund(id, r.PathValue("outcome") == "succeed")
		w.WriteHeader(stripe.Send(webhook, stripetest.RefundUpdated, id))
	})
	stripe.Handle("POST /pay/{id}/dispute", func(w http.ResponseWriter, r *http.Request) {
		stripe.Dispute(r.PathValue("id"), false)
		w.WriteHeader(stripe.Send(webhook, stripetest.DisputeCreated, r.PathValue("id")))
	})
	stripe.Handle("POST /pay/{id}/dispute/{status}", func(w http.ResponseWriter, r *http.Request) {
		stripe.MoveDispute(r.PathValue("id"), r.PathValue("status"))
		w.WriteHeader(stripe.Send(webhook, stripetest.DisputeClosed, r.PathValue("id")))
	})
	return stripe
}

// newRelay starts the relay of a new chain. A POST to /down makes it fail, until one to /up.
func newRelay() (origin, chain string) {
	relay := drandtest.NewChain(untilExit{}).Relay()
	mux := http.NewServeMux()
	mux.Handle("/", relay)
	mux.HandleFunc("POST /down", func(http.ResponseWriter, *http.Request) { relay.Set(drandtest.Down) })
	mux.HandleFunc("POST /up", func(http.ResponseWriter, *http.Request) { relay.Set(drandtest.Honest) })
	return httptest.NewServer(mux).URL, relay.Chain.Hash
}

// untilExit owns a server that lives as long as the program.
type untilExit struct{}

func (untilExit) Cleanup(func())                    {}
func (untilExit) Helper()                           {}
func (untilExit) Fatal(args ...any)                 { log.Fatal(args...) }
func (untilExit) Errorf(format string, args ...any) { log.Printf(format, args...) }
func (untilExit) Logf(format string, args ...any)   { log.Printf(format, args...) }
