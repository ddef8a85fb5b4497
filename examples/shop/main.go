// Shop stands in for a shop that has its own accounts, checkout and warehouse,
// and runs seckill beside them. Each of the three is a file. README.md has the commands.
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
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	maxBody  = 4 << 20
	maxEnded = 100
	timeout  = 10 * time.Second
)

func main() {
	listen := flag.String("listen", "127.0.0.1:9090", "the address to serve on")
	endpoint := flag.String("seckill", "http://127.0.0.1:8080/graphql", "seckill's GraphQL URL")
	flag.Parse()
	if err := run(*listen, *endpoint); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

func run(listen, endpoint string) error {
	api := seckill{url: endpoint, key: os.Getenv("SHOP_API_KEY")}
	if api.key == "" {
		return errors.New("set SHOP_API_KEY to the secret from createApiKey")
	}
	verifier, err := standardwebhooks.NewWebhook(os.Getenv("SHOP_WEBHOOK_SECRET"))
	if err != nil {
		return errors.New("set SHOP_WEBHOOK_SECRET to the secret from createWebhook")
	}
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}
	customers, err := newIssuer("http://" + listen)
	if err != nil {
		return err
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", customers.discovery)
	mux.HandleFunc("GET /keys", customers.keys)
	mux.HandleFunc("POST /login", customers.login)
	mux.Handle("POST /checkout", checkout{api, customers})
	if secret := os.Getenv("SHOP_PASS_SECRET"); secret != "" {
		mux.Handle("POST /pass", passes{secret, strings.TrimSuffix(api.url, "graphql"), customers})
	}
	losers := raffle{api, make(chan string, maxEnded)}
	go losers.run()
	mux.Handle("POST /webhook", &webhook{verifier: verifier, handled: map[string]bool{}, byType: map[string]func(context.Context, event) error{
		"order.events": warehouse{api, map[string]bool{}}.handle,
		"sale.events":  losers.handle,
	}})
	slog.Info("the shop is open", "url", customers.url)
	server := &http.Server{Handler: http.MaxBytesHandler(mux, maxBody), ReadTimeout: timeout}
	return server.Serve(listener)
}
