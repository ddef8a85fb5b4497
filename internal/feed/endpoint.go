package feed

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
)

// Endpoint is an address of the shop's that gets single messages, signed as those of webhooks are.
type Endpoint struct {
	url, secret string
	client      *http.Client
}

// NewEndpoint takes the addresses that a webhook may have.
func NewEndpoint(address, secret string) (*Endpoint, error) {
	address, err := checkURL(address)
	return &Endpoint{address, secret, newClient()}, err
}

// IsSecret reports whether text can sign messages: whsec_ and at least 24 bytes in base64, as Standard Webhooks has it.
func IsSecret(text string) bool {
	encoded, prefixed := strings.CutPrefix(text, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	return prefixed && err == nil && len(key) >= 24
}

// ErrUnconfirmed means that the endpoint may have taken a message, and did not say so.
var ErrUnconfirmed = errors.New("the endpoint was reached, but timed out or hung up")

// SendPhoneCode posts a code once. Any error but ErrUnconfirmed means that it did not go out. None holds anything of the message.
func (e *Endpoint) SendPhoneCode(ctx context.Context, phone, code string, expiresAt time.Time) error {
	body, err := json.Marshal(map[string]any{
		"type": "phone.code", "timestamp": stamp(time.Now()),
		"data": map[string]string{"phone": phone, "code": code, "expiresAt": stamp(expiresAt)},
	})
	if err != nil {
		return err
	}
	var reached atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { reached.Store(true) }})
	err = post(ctx, e.client, &delivery{Webhook: &ent.Webhook{ID: uuid.New(), URL: e.url, Secret: e.secret}, body: body}, time.Now)
	if answer, answered := errors.AsType[waitError](err); err != nil && reached.Load() && (!answered || answer.status == http.StatusGatewayTimeout) {
		return ErrUnconfirmed
	}
	return err
}
