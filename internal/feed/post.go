package feed

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"seckill/ent"
)

const (
	callTimeout = 10 * time.Second
	// maxResponse bounds a response's headers, and again what is read of its body.
	maxResponse = 64 << 10
)

// endpointError is a failed try, in a sentence that the merchant may see. It
// quotes neither the address nor anything that the endpoint sent.
type endpointError string

func (e endpointError) Error() string { return string(e) }

func newClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxResponseHeaderBytes = maxResponse
	transport.DisableCompression = true
	return &http.Client{
		Transport:     transport,
		Timeout:       callTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// messageID is the same for each try of a message. A replay gets new ids, or
// the endpoint would drop as repeats the very messages that it asked for.
func messageID(hook *ent.Webhook) string {
	return fmt.Sprintf("msg_%x_%d_%d_%d", hook.ID[:], hook.Replays, hook.Position+1, hook.MessageEnd)
}

func post(ctx context.Context, client *http.Client, hook *ent.Webhook, body []byte) error {
	signer, err := standardwebhooks.NewWebhook(hook.Secret)
	if err != nil {
		return err
	}
	id, now := messageID(hook), time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, bytes.NewReader(body))
	if err != nil {
		return explain(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "seckill")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)

	response, err := client.Do(request)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()
	// Only the status counts, but a connection is used again only if its body was read.
	_, _ = io.CopyN(io.Discard, response.Body, maxResponse)
	switch status := response.StatusCode; status / 100 {
	case 2:
		return nil
	case 3:
		return endpointError(fmt.Sprintf("The endpoint answered %d. Redirects are not followed.", status))
	default:
		return endpointError(fmt.Sprintf("The endpoint answered %d.", status))
	}
}

func explain(err error) endpointError {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "The endpoint's host name could not be resolved."
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "The endpoint's certificate has expired, is for another name, or is from an unknown authority."
	}
	switch failure, ok := errors.AsType[net.Error](err); {
	case ok && failure.Timeout():
		return endpointError(fmt.Sprintf("The endpoint did not answer within %v.", callTimeout))
	case errors.Is(err, syscall.ECONNREFUSED):
		return "The endpoint refused the connection."
	case errors.Is(err, http.ErrSchemeMismatch):
		return "The endpoint speaks plain HTTP at an https:// address."
	default:
		return "The connection failed, or the answer was not HTTP."
	}
}
