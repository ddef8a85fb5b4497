package feed

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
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

// SendPhoneCode posts a code once. Its error holds nothing of the message.
func (e *Endpoint) SendPhoneCode(ctx context.Context, phone, code string, expiresAt time.Time) error {
	body, err := json.Marshal(map[string]any{
		"type": "phone.code", "timestamp": stamp(time.Now()),
		"data": map[string]string{"phone": phone, "code": code, "expiresAt": stamp(expiresAt)},
	})
	if err != nil {
		return err
	}
	return post(ctx, e.client, &delivery{Webhook: &ent.Webhook{ID: uuid.New(), URL: e.url, Secret: e.secret}, body: body}, time.Now)
}
