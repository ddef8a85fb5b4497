package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"

	"seckill/internal/apiclient"
	"seckill/internal/platform/fault"
)

// These are the numbers of the storefront's scripts.
const (
	usualTries  = 5
	pathTries   = 10
	firstWait   = 250 * time.Millisecond
	longestWait = 8 * time.Second

	clockSamples  = 3
	goodRoundTrip = 300 * time.Millisecond
	purchaseWait  = 2 * time.Second
	resultPoll    = 3 * time.Second
)

// tab is a visitor's turn on a connection. It sends what the storefront sends, and checks each answer at once.
type tab struct {
	*audience
	conn    *apiclient.Conn
	visitor int
	token   *string
}

type winner struct {
	visitor int
	order   string
}

func (a *audience) tab(conn *apiclient.Conn, visitor int) tab {
	return tab{audience: a, conn: conn, visitor: visitor, token: &a.pages[visitor].token}
}

// arrive renews the session, opens the sale's page and begins to follow it.
func (t tab) arrive(ctx context.Context) error {
	if err := t.renew(ctx); err != nil {
		return err
	}
	if err := t.setClock(ctx); err != nil {
		return err
	}
	response, err := t.send(ctx, t.salePage, usualTries)
	if err != nil {
		return err
	}
	if sale, err := t.readSale(response); err != nil || sale.ID != t.saleID || sale.Status != upcoming {
		return wrongAnswer(t.visitor, response, "a sale that is yet to start")
	}
	if response, err = t.sendSignedIn(ctx, t.look, usualTries); err != nil {
		return err
	}
	if err := checkLook(t.visitor, t.userID(t.visitor), response); err != nil {
		return err
	}
	return t.follow(ctx, t.visitor)
}

// renew always presents the first refresh token, which stays good because its successor is never used.
func (t tab) renew(ctx context.Context) error {
	response, err := t.send(ctx, t.endpoint.Refresh(t.refreshToken(t.visitor)), usualTries)
	if err != nil {
		return err
	}
	session, err := t.checkRenewal(t.visitor, response)
	*t.token = session.AccessToken
	return err
}

func (t tab) setClock(ctx context.Context) error {
	for range clockSamples {
		sentAt := time.Now()
		response, err := t.send(ctx, t.clock, usualTries)
		if err != nil {
			return err
		}
		told, err := time.Parse(time.RFC3339, apiclient.Peek(response, `"serverTime":"`))
		if err != nil || told.Before(sentAt.Truncate(time.Millisecond)) || told.After(time.Now()) {
			return wrongAnswer(t.visitor, response, "the time of the call")
		}
		if time.Since(sentAt) <= goodRoundTrip {
			break
		}
	}
	return nil
}

// press tries for a unit of the visitor's size. It returns no order if that is gone.
func (t tab) press(ctx context.Context) (order string, err error) {
	size := t.visitor % sizes
	response, err := t.sendSignedIn(ctx, t.pathRequests[size], pathTries)
	if err != nil {
		return "", err
	}
	if !bytes.Contains(response.Body, []byte(`"path":"`)) {
		if _, err := t.readRefusal(response); err != nil {
			return "", wrongAnswer(t.visitor, response, "a path, or to hear that the size is gone")
		}
		return "", nil
	}
	path, err := apiclient.ReadPath(response)
	if err != nil {
		return "", wrongAnswer(t.visitor, response, "a path")
	}

	request := t.endpoint.Request("", apiclient.PurchaseDocument, apiclient.Variables{"input": apiclient.Variables{
		"saleId": t.saleID, "path": path, "quantity": 1, "variantId": t.variants[size], "channel": "WEB", "waitMs": purchaseWait.Milliseconds(),
	}})
	for range maxTries {
		if response, err = t.sendSignedIn(ctx, request, maxTries); err != nil {
			return "", err
		}
		switch purchase, err := apiclient.ReadPurchase(response); {
		case isGone(err), purchase.Refusal != nil && isGone(purchase.Refusal.Err()):
			return "", nil
		case purchase.Status == apiclient.Ordered:
			return purchase.Order.ID, nil
		case purchase.Status != apiclient.Queued:
			return "", wrongAnswer(t.visitor, response, "an order, or to hear that the size is gone")
		default:
			request = t.endpoint.Request("", apiclient.ResultDocument, apiclient.Variables{"id": purchase.ID})
		}
		if err := sleep(ctx, resultPoll); err != nil {
			return "", err
		}
	}
	return "", wrongAnswer(t.visitor, response, "an outcome by now")
}

func isGone(err error) bool {
	return fault.Is(err, fault.SoldOut) || fault.Is(err, fault.VariantSoldOut)
}

// readRefusal accepts only a refusal of a path for want of stock.
func readRefusal(response apiclient.Response) (fault.Code, error) {
	if _, err := apiclient.ReadPath(response); isGone(err) {
		return fault.As(err).Code, nil
	}
	return "", apiclient.ErrContract
}

// payInTurn serves winners on a connection of its own, so that they hold up nobody's press.
func (a *audience) payInTurn(ctx context.Context) error {
	conn := a.endpoint.Conn()
	defer conn.Close()
	for {
		select {
		case <-ctx.Done():
			return nil
		case w := <-a.winners:
			if err := a.tab(conn, w.visitor).pay(ctx, w.order); err != nil {
				return err
			}
			a.paid.Add(1)
		}
	}
}

// pay opens the order's page, pays at the sandbox, and comes back to the order.
func (t tab) pay(ctx context.Context, order string) error {
	if err := t.openOrder(ctx, order, unpaid); err != nil {
		return err
	}
	response, err := t.sendSignedIn(ctx, t.endpoint.Request("", apiclient.PaymentProviderDocument, nil), usualTries)
	if err != nil {
		return err
	}
	if apiclient.Peek(response, `"paymentProvider":"`) != "SANDBOX" {
		return wrongAnswer(t.visitor, response, "the sandbox")
	}
	if response, err = t.sendSignedIn(ctx, t.endpoint.Request("", apiclient.StartPaymentDocument, apiclient.Variables{"id": order}), maxTries); err != nil {
		return err
	}
	data, err := apiclient.Decode[struct {
		StartPayment struct {
			Payment struct{ URL, QRCodeSVG string }
		}
	}](response)
	payPage, parseErr := url.Parse(data.StartPayment.Payment.URL)
	if err != nil || parseErr != nil || payPage.Path == "" || data.StartPayment.Payment.QRCodeSVG == "" {
		return wrongAnswer(t.visitor, response, "a pay page and its QR code")
	}
	for _, step := range []struct {
		request apiclient.Request
		status  int
	}{{t.endpoint.Visit(payPage.RequestURI()), http.StatusOK}, {t.endpoint.Submit(payPage.RequestURI()), http.StatusSeeOther}} {
		if response, err = t.insist(ctx, t.conn, from(t.visitor, step.request)); err != nil {
			return err
		}
		if response.Status != step.status {
			return wrongAnswer(t.visitor, response, fmt.Sprint("HTTP ", step.status, " from the pay page"))
		}
	}
	if err := t.setClock(ctx); err != nil {
		return err
	}
	// The sandbox may not have told the shop yet.
	return t.openOrder(ctx, order, paid)
}

// openOrder fails unless the order is shown as unpaid, or in the status.
func (t tab) openOrder(ctx context.Context, order, status string) error {
	response, err := t.sendSignedIn(ctx, t.endpoint.Request("", apiclient.OrderDocument, apiclient.Variables{"id": order}), usualTries)
	if err != nil {
		return err
	}
	data, err := apiclient.Decode[struct{ Order shownOrder }](response)
	if err != nil || (data.Order != shownOrder{order, status} && data.Order != shownOrder{order, unpaid}) {
		return wrongAnswer(t.visitor, response, "their order as "+status)
	}
	return nil
}

// sendSignedIn is send with the visitor's token, which it renews once if the server refuses it.
func (t tab) sendSignedIn(ctx context.Context, request apiclient.Request, tries int) (apiclient.Response, error) {
	response, err := t.send(ctx, request.As(*t.token), tries)
	if err != nil || !fault.Is(topLevelError(response), fault.Unauthenticated) {
		return response, err
	}
	if err := t.renew(ctx); err != nil {
		return response, err
	}
	return t.send(ctx, request.As(*t.token), tries)
}

// send tries a call as often as the page would, with the page's waits, and returns the last answer.
// The page would also try again after INTERNAL or no answer, which here are faults.
func (t tab) send(ctx context.Context, request apiclient.Request, tries int) (apiclient.Response, error) {
	request = from(t.visitor, request)
	for try := 1; ; try++ {
		response, err := t.conn.Do(ctx, request)
		failure := topLevelError(response)
		if passing := fault.Is(failure, fault.Busy) || fault.Is(failure, fault.RateLimited) || fault.Is(failure, fault.Unavailable); !passing || try == tries {
			return response, err
		}
		t.retries.Add(1)
		if err := sleep(ctx, retryWait(try, fault.As(failure).RetryAfter)); err != nil {
			return response, err
		}
	}
}

func topLevelError(response apiclient.Response) error {
	if !bytes.Contains(response.Body, []byte(`"errors":`)) {
		return nil
	}
	_, err := apiclient.Decode[struct{}](response)
	return err
}

// retryWait is the function of that name in web/shared/api.js.
func retryWait(try int, asked time.Duration) time.Duration {
	backoff := min(firstWait<<min(try-1, 10), longestWait) / 2
	if asked == 0 {
		return backoff + rand.N(backoff)
	}
	return asked + rand.N(max(backoff, asked/2))
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return context.Cause(ctx)
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
