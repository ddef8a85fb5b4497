package store

import (
	"encoding/hex"

	"github.com/google/uuid"
)

// GateKey names the hash that is a sale's gate.
func (r *Redis) GateKey(sale uuid.UUID) string { return r.prefix + "gate:" + sale.String() }

// SessionKey names the string that exists while a session is known to be live.
func (r *Redis) SessionKey(session uuid.UUID) string {
	return r.prefix + "session:" + session.String()
}

// LimitKey names the string that holds a caller's backlog under a rate limit.
func (r *Redis) LimitKey(limit string, caller [16]byte) string {
	return r.prefix + "limit:" + limit + ":" + hex.EncodeToString(caller[:])
}

// CaptchaKey names the string that exists once a captcha has been tried.
func (r *Redis) CaptchaKey(nonce []byte) string {
	return r.prefix + "captcha:" + hex.EncodeToString(nonce)
}

// ServingKey names the string that each serving instance changes once a second.
func (r *Redis) ServingKey() string { return r.prefix + "serving" }

// ChangesChannel names the channel on which instances say which sales they changed.
func (r *Redis) ChangesChannel() string { return r.prefix + "changes" }
