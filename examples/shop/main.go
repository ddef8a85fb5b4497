// Shop stands in for a shop that has its own accounts, checkout and warehouse,
// and runs seckill beside them. README.md has the commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	maxBody  = 4 << 20
	maxEnded = 100
	timeout  = 10 * time.Second
)

// settings are what seckill's staff hand to the shop.
type settings struct {
	api                                    seckill
	webhookSecret, passSecret, membersSale string
}

func main() {
	listen := flag.String("listen", "127.0.0.1:9090", "the address to serve on")
	endpoint := flag.String("seckill", "http://127.0.0.1:8080/graphql", "seckill's GraphQL URL")
	program := flag.String("start", "", "the seckill program, to start a demo at that URL and set it up")
	flag.Parse()
	if err := run(*listen, *endpoint, *program); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

func run(listen, endpoint, program string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}
	customers, err := newIssuer("http://" + listener.Addr().String())
	if err != nil {
		return err
	}
	// These come first, as seckill fetches them when it starts.
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", customers.discovery)
	mux.HandleFunc("GET /keys", customers.keys)
	server := &http.Server{Handler: http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(mux), maxBody), ReadTimeout: timeout}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()

	given := settings{
		api: seckill{endpoint, os.Getenv("SHOP_API_KEY")}, webhookSecret: os.Getenv("SHOP_WEBHOOK_SECRET"), passSecret: os.Getenv("SHOP_PASS_SECRET"),
	}
	if program != "" {
		endpoint, wait, err := startSeckill(ctx, program, strings.TrimSuffix(strings.TrimPrefix(endpoint, "http://"), "/graphql"), customers.url)
		if err != nil {
			return err
		}
		defer func() { stop(); _ = wait() }()
		if given, err = setUp(ctx, endpoint, customers.url); err != nil {
			return err
		}
	}
	if err := addRoutes(mux, customers, given); err != nil {
		return err
	}
	slog.Info("the shop is open", "url", customers.url)
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	return err
}

func addRoutes(mux *http.ServeMux, customers *issuer, given settings) error {
	api, storefront := given.api, strings.TrimSuffix(given.api.url, "graphql")
	if api.key == "" {
		return errors.New("set SHOP_API_KEY to the secret from createApiKey, or pass -start")
	}
	verifier, err := standardwebhooks.NewWebhook(given.webhookSecret)
	if err != nil {
		return errors.New("set SHOP_WEBHOOK_SECRET to the secret from createWebhook")
	}
	mux.HandleFunc("GET /logo.svg", logo)
	mux.HandleFunc("POST /login", customers.login)
	codes := &signIn{customers: customers, redirectURL: storefront + "sign-in/callback", codes: map[string]grant{}}
	mux.Handle("/authorize", customers.forCustomer(codes.authorize))
	mux.HandleFunc("POST /token", codes.token)
	payments := checkout{api, customers, storefront}
	mux.Handle("POST /checkout", payments)
	mux.Handle("/pay/{order}", customers.forCustomer(payments.page))
	members := passes{given.passSecret, storefront, customers}
	if given.passSecret != "" {
		mux.Handle("POST /pass", members)
	}
	if given.membersSale != "" {
		mux.Handle("/{$}", members.invitation(given.membersSale))
	}
	losers := raffle{api, make(chan string, maxEnded)}
	go losers.run()
	mux.Handle("POST /webhook", &webhook{verifier: verifier, handled: map[string]bool{}, byType: map[string]func(context.Context, event) error{
		"order.events": warehouse{api, map[string]bool{}}.handle,
		"sale.events":  losers.handle,
	}})
	return nil
}
