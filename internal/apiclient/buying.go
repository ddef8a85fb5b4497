package apiclient

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"
)

// The operations of a buyer, with only the fields that buying needs.
const (
	requestPathOperation    = `mutation RequestPath($input: RequestPathInput!) { requestPath(input: $input) { path userErrors { code retryAfterMs } } }`
	purchaseOperation       = `mutation Purchase($input: PurchaseInput!) { purchase(input: $input) { purchase { id status order { id } refusal { code } } userErrors { code retryAfterMs } } }`
	purchaseResultOperation = `query PurchaseResult($id: ID!) { purchaseResult(purchaseId: $id) { id status order { id } refusal { code } } }`
	orderResultOperation    = `subscription OrderResult($id: ID!) { purchaseResult: orderResult(purchaseId: $id) { id status order { id } refusal { code } } }`
)

// LongestWait is the most that a purchase may ask its reply to wait for the outcome.
const LongestWait = 5 * time.Second

// The statuses of a purchase.
const (
	Queued  = "QUEUED"
	Ordered = "ORDERED"
	Refused = "REFUSED"
)

// Purchase is a purchase as its buyer sees it. The readers below see to it
// that an ORDERED one has an Order and a REFUSED one a Refusal.
type Purchase struct {
	ID      string
	Status  string
	Order   *struct{ ID string }
	Refusal *UserError
}

// ErrContract is an answer that the schema's documentation rules out.
var ErrContract = errors.New("the answer breaks the API's contract")

// RequestPath encodes a buyer's request for a path. ReadPath reads the answer.
func (e Endpoint) RequestPath(token, saleID string) Request {
	return e.Request(token, requestPathOperation, Variables{"input": Variables{"saleId": saleID}})
}

// RequestPathWithPass is RequestPath for a sale with passes.
func (e Endpoint) RequestPathWithPass(token, saleID, pass string) Request {
	return e.Request(token, requestPathOperation, Variables{"input": Variables{"saleId": saleID, "pass": pass}})
}

// Purchase encodes the purchase of one unit, of a variant unless that is empty. ReadPurchase reads the answer.
func (e Endpoint) Purchase(token, saleID, path, variant string) Request {
	return e.Request(token, purchaseOperation, purchaseVariables(saleID, path, variant, 0))
}

// PurchaseAndWait is Purchase with a reply that waits for the outcome for as long as it may.
func (e Endpoint) PurchaseAndWait(token, saleID, path, variant string) Request {
	return e.Request(token, purchaseOperation, purchaseVariables(saleID, path, variant, LongestWait))
}

// PurchaseTemplate is Purchase with the path left blank. Unless wait is 0, the reply may wait that long for the outcome.
func (e Endpoint) PurchaseTemplate(saleID string, wait time.Duration) Template {
	return e.Template(purchaseOperation, purchaseVariables(saleID, Blank, "", wait))
}

func purchaseVariables(saleID, path, variant string, wait time.Duration) Variables {
	input := Variables{"saleId": saleID, "path": path}
	if variant != "" {
		input["variantId"] = variant
	}
	if wait > 0 {
		input["waitMs"] = wait.Milliseconds()
	}
	return Variables{"input": input}
}

// PurchaseResult encodes a poll for a purchase. ReadPurchase reads the answer.
func (e Endpoint) PurchaseResult(token, purchaseID string) Request {
	return e.Request(token, purchaseResultOperation, Variables{"id": purchaseID})
}

// OrderResult encodes a subscription over server-sent events. LastEvent gives ReadPurchase its outcome.
func (e Endpoint) OrderResult(token, purchaseID string) Request {
	return e.Subscribe(token, orderResultOperation, Variables{"id": purchaseID})
}

// LastEvent returns the last result of an event stream that has completed, and any other response as it is.
func LastEvent(stream Response) Response {
	const start = "data: {"
	at := bytes.LastIndex(stream.Body, []byte(start))
	if at < 0 {
		return stream
	}
	event, _, _ := bytes.Cut(stream.Body[at+len(start)-1:], []byte("\n"))
	return Response{Status: stream.Status, Body: event}
}

// ReadPath returns the path, or the refusal as a *fault.Error.
func ReadPath(response Response) (string, error) {
	data, err := Decode[struct {
		RequestPath struct {
			Path       string
			UserErrors []UserError
		}
	}](response)
	switch payload := data.RequestPath; {
	case err != nil:
		return "", err
	case (payload.Path == "") == (len(payload.UserErrors) == 0):
		return "", broken(response)
	case payload.Path == "":
		return "", payload.UserErrors[0].Err()
	default:
		return payload.Path, nil
	}
}

// ReadPurchase returns the purchase, or the call's refusal as a *fault.Error.
func ReadPurchase(response Response) (Purchase, error) {
	data, err := Decode[struct {
		Purchase struct {
			Purchase   *Purchase
			UserErrors []UserError
		}
		PurchaseResult *Purchase
	}](response)
	if err != nil {
		return Purchase{}, err
	}
	purchase, refusals := cmp.Or(data.Purchase.Purchase, data.PurchaseResult), data.Purchase.UserErrors
	switch {
	case purchase == nil && len(refusals) > 0:
		return Purchase{}, refusals[0].Err()
	case purchase == nil || len(refusals) > 0,
		(purchase.Status == Ordered) != (purchase.Order != nil),
		(purchase.Status == Refused) != (purchase.Refusal != nil):
		return Purchase{}, broken(response)
	default:
		return *purchase, nil
	}
}

func broken(response Response) error {
	return fmt.Errorf("%w: %.300s", ErrContract, response.Body)
}
