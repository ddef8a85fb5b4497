package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"time"
)

var announcedEndpoint = regexp.MustCompile(`http://\S+/graphql`)

// startSeckill runs a throwaway seckill with the flags that tie it to the shop, until ctx ends. Call wait after that.
func startSeckill(ctx context.Context, program, listen, shopURL string) (endpoint string, wait func() error, _ error) {
	cmd := exec.CommandContext(ctx, program, "demo", "--listen", listen,
		"--oidc-issuer", shopURL, "--oidc-client-id", audience,
		"--checkout-url", shopURL+"/pay/{orderId}",
		"--shop-name", "Example Shop", "--shop-logo", shopURL+"/logo.svg")
	cmd.Cancel, cmd.WaitDelay, cmd.Stderr = func() error { return cmd.Process.Signal(os.Interrupt) }, timeout, os.Stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if endpoint := announcedEndpoint.FindString(lines.Text()); endpoint != "" {
			return endpoint, func() error {
				_, _ = io.Copy(io.Discard, output)
				return cmd.Wait()
			}, nil
		}
	}
	return "", nil, errors.Join(errors.New("seckill ended before it served"), cmd.Wait())
}

// setUp does what a shop's staff do once. It makes the three secrets, and opens a sale for members.
func setUp(ctx context.Context, endpoint, shopURL string) (made settings, err error) {
	// call does nothing after the first failure.
	call := func(token, operation string, variables object) (result setUpResult) {
		var data struct{ Result setUpResult }
		if err == nil {
			err = seckill{endpoint, token}.query(ctx, operation, variables, &data)
		}
		if refused := data.Result.UserErrors; len(refused) > 0 {
			err = fmt.Errorf("setting seckill up: %s", refused[0].Message)
		}
		return data.Result
	}
	const refusals = " userErrors { message } } }"
	login := `mutation($phone: String!) { result: login(input: {phone: $phone, password: "seckill-demo"}) { session { accessToken user { id } }` + refusals
	merchant, operator := call("", login, object{"phone": "+8613800138001"}).Session, call("", login, object{"phone": "+8613800138002"}).Session

	made.api = seckill{endpoint, call(merchant.AccessToken,
		`mutation { result: createApiKey(input: {name: "Shop", scopes: [ORDERS, PAYMENTS, ENTRANTS]}) { secret`+refusals, nil).Secret}
	made.webhookSecret = call(operator.AccessToken,
		`mutation($id: ID!, $url: String!) { result: createWebhook(input: {merchantId: $id, url: $url, saleEvents: true}) { secret`+refusals,
		object{"id": merchant.User.ID, "url": shopURL + "/webhook"}).Secret
	made.passSecret = call(merchant.AccessToken, `mutation { result: rotatePassSecret { secret`+refusals, nil).Secret

	goods := call(merchant.AccessToken,
		`mutation { result: createGoods(input: {name: "Members' teapot", price: {amount: "99", currency: "CNY"}}) { goods { id }`+refusals, nil).Goods
	end := time.Now().Add(24 * time.Hour)
	made.membersSale = call(merchant.AccessToken, `mutation($input: SaleInput!) { result: submitSale(input: $input) { sale { id }`+refusals,
		object{"input": object{
			"goodsId": goods.ID, "price": object{"amount": "9.90", "currency": "CNY"}, "stock": 10, "startsAt": time.Now(), "endsAt": end, "passUntil": end,
		}}).Sale.ID
	call(operator.AccessToken, `mutation($id: ID!) { result: approveSale(id: $id) {`+refusals, object{"id": made.membersSale})
	if err == nil {
		slog.Info("seckill is set up", "graphql", endpoint, "sale", made.membersSale)
	}
	return made, err
}

// setUpResult has the fields of all the payloads that setUp reads.
type setUpResult struct {
	Secret      string
	Goods, Sale struct{ ID string }
	Session     struct {
		AccessToken string
		User        struct{ ID string }
	}
	UserErrors []refusal
}
