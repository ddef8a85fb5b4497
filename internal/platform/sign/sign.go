// Package sign makes short tokens that only this installation can have issued.
package sign

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"sync"
	"time"
)

const tagSize = 16

// Key signs for one purpose, so that a token of one kind is never valid as another.
type Key struct {
	bytes []byte
	macs  sync.Pool
}

// NewKey derives the key for a purpose from the installation's secret.
func NewKey(secret, purpose string) *Key {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(purpose))
	return KeyOf(mac.Sum(nil))
}

// KeyOf is the inverse of Bytes.
func KeyOf(bytes []byte) *Key {
	key := &Key{bytes: bytes}
	key.macs.New = func() any { return hmac.New(sha256.New, key.bytes) }
	return key
}

// Bytes returns the key itself, for libraries that do their own signing.
func (k *Key) Bytes() []byte { return k.bytes }

// Sum returns the HMAC of the parts joined. All but the last must have a fixed length.
func (k *Key) Sum(parts ...[]byte) []byte {
	mac := k.macs.Get().(hash.Hash)
	defer k.macs.Put(mac)
	mac.Reset()
	for _, part := range parts {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

// Seal returns a token that carries payload in the clear, and opens only for the same holder.
func (k *Key) Seal(payload, holder []byte) string {
	sealed := make([]byte, 0, len(payload)+tagSize)
	sealed = append(append(sealed, payload...), k.Sum(payload, holder)[:tagSize]...)
	return base64.RawURLEncoding.EncodeToString(sealed)
}

// Open returns the payload, of the given size, of a token that Seal made for holder.
func (k *Key) Open(token string, size int, holder []byte) ([]byte, bool) {
	if !Fits(token, size) {
		return nil, false
	}
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(token)
	if err != nil || len(sealed) != size+tagSize {
		return nil, false
	}
	payload := sealed[:size]
	return payload, hmac.Equal(sealed[size:], k.Sum(payload, holder)[:tagSize])
}

// Fits reports whether token is as long as one with a payload of the given size.
func Fits(token string, size int) bool {
	return len(token) == base64.RawURLEncoding.EncodedLen(size+tagSize)
}

// InMilliseconds reports whether another program wrote a token's time in milliseconds. Read as seconds, it is thousands of years away.
func InMilliseconds(claim time.Time) bool { return claim.Year() > 9999 }
