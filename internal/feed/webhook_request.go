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
	"strings"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"seckill/ent"
)

const (
	// callTimeout is the least that Standard Webhooks advises.
	callTimeout = 15 * time.Second
	// secretOverlap is for how long the last secret signs beside a new one.
	secretOverlap = 24 * time.Hour
	// maxRetryAfter bounds the wait that an endpoint may ask for.
	maxRetryAfter = 24 * time.Hour
	// maxResponse bounds a response's headers, and again what is read of its body.
	maxResponse = 64 << 10
)

// endpointError is a failed try, in a sentence that the merchant may see. It
// quotes neither the address nor anything that the endpoint sent.
type endpointError string

func (e endpointError) Error() string { return string(e) }

// waitError is the endpointError of an answer, which may say when to try again. An endpoint that is gone asks for never.
type waitError struct {
	endpointError
	until  time.Time
	status int
}

func (e waitError) Unwrap() error { return e.endpointError }

var never = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

// retryTime reads a Retry-After header, which is seconds or a date. It returns the zero time for anything else.
func retryTime(header string, now time.Time) time.Time {
	at, _ := http.ParseTime(header)
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		at = now.Add(time.Duration(seconds) * time.Second)
	}
	if latest := now.Add(maxRetryAfter); at.After(latest) {
		return latest
	}
	return at.UTC()
}

// sign returns the signatures of a message: by the webhook's secret and, for a while after a rotation, by the one before.
func sign(hook *ent.Webhook, id string, now time.Time, body []byte) (string, error) {
	secrets := []string{hook.Secret}
	if hook.RotatedAt != nil && now.Sub(*hook.RotatedAt) < secretOverlap {
		secrets = append(secrets, hook.PreviousSecret)
	}
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(id, now, body)
		}
		if err != nil {
			return "", err
		}
	}
	return strings.Join(signatures, " "), nil
}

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
func (d *delivery) messageID() string {
	if d.milestone != nil {
		return fmt.Sprintf("msg_%x_%d_%x", d.ID[:], d.Replays, d.milestone.ID[:])
	}
	return fmt.Sprintf("msg_%x_%d_%d_%d", d.ID[:], d.Replays, d.Position+1, d.MessageEnd)
}

func post(ctx context.Context, client *http.Client, d *delivery, shopTime func() time.Time) error {
	id, now := d.messageID(), time.Now()
	signature, err := sign(d.Webhook, id, now, d.body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL, bytes.NewReader(d.body))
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
	switch status := response.StatusCode; {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		return waitError{endpointError(fmt.Sprintf("The endpoint answered %d. Redirects are not followed.", status)), time.Time{}, status}
	case status == http.StatusGone:
		return waitError{"The endpoint answered 410, so nothing more is sent until the webhook is replayed.", never, status}
	default:
		return waitError{endpointError(fmt.Sprintf("The endpoint answered %d.", status)), retryTime(response.Header.Get("Retry-After"), shopTime()), status}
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
