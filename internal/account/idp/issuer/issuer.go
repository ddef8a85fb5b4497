// Package issuer is a small identity provider for rehearsals, benchmarks and
// tests. It signs whatever it is asked to, and its keys never leave memory.
package issuer

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
)

const (
	// Audience is the `aud` of every token, unless its claims say otherwise.
	Audience  = "seckill"
	tokenLife = time.Hour
)

// Issuer makes tokens. It is safe for concurrent use.
type Issuer struct {
	// Name is the `iss` of its tokens and, if it serves, its address.
	Name string

	key     atomic.Pointer[key]
	server  *httptest.Server
	down    atomic.Bool
	fetches atomic.Int64
}

type key struct {
	id      string
	method  jwt.SigningMethod
	private crypto.Signer
}

// New returns an issuer that serves nothing.
func New(name string) *Issuer {
	i := &Issuer{Name: name}
	i.Rotate()
	return i
}

// Serve returns an issuer with discovery and a key set on a loopback port, until Close.
func Serve() *Issuer {
	i := New("")
	i.server = httptest.NewUnstartedServer(i.Handler())
	i.Name = "http://" + i.server.Listener.Addr().String()
	i.server.Start()
	return i
}

// Handler serves discovery and the key set, for whoever listens at Name.
func (i *Issuer) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		i.send(w, map[string]string{"issuer": i.Name, "jwks_uri": i.KeysURL()})
	})
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		i.fetches.Add(1)
		k := i.key.Load()
		i.send(w, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: k.private.Public(), KeyID: k.id, Algorithm: k.method.Alg(), Use: "sig"}}})
	})
	return mux
}

func (i *Issuer) send(w http.ResponseWriter, document any) {
	body, err := json.Marshal(document)
	if err != nil || i.down.Load() {
		http.Error(w, "the issuer is down", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
}

// Close stops an issuer that serves.
func (i *Issuer) Close() { i.server.Close() }

// KeysURL is the address of the key set.
func (i *Issuer) KeysURL() string { return i.Name + "/keys" }

// Fetches counts the requests for the key set.
func (i *Issuer) Fetches() int { return int(i.fetches.Load()) }

// SetDown starts or ends an outage, in which tokens can still be made.
func (i *Issuer) SetDown(down bool) { i.down.Store(down) }

// Rotate withdraws the key for a new ES256 one. That signs a crowd's tokens
// in seconds where RSA takes a minute, and is no cheaper for the server to check.
func (i *Issuer) Rotate() {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		panic(err) // The system's source of randomness does not fail.
	}
	i.RotateTo(jwt.SigningMethodES256, private)
}

// RotateTo withdraws the key for the given one.
func (i *Issuer) RotateTo(method jwt.SigningMethod, private crypto.Signer) {
	i.key.Store(&key{id: rand.Text(), method: method, private: private})
}

// PublicKey is the key that checks the tokens made from now on.
func (i *Issuer) PublicKey() crypto.PublicKey { return i.key.Load().private.Public() }

// Token is good for an hour. The given claims are added or replace the usual ones, and nil removes one.
func (i *Issuer) Token(subject string, claims map[string]any) (string, error) {
	now, k := time.Now(), i.key.Load()
	all := jwt.MapClaims{"iss": i.Name, "aud": Audience, "sub": subject, "iat": now.Unix(), "exp": now.Add(tokenLife).Unix()}
	maps.Copy(all, claims)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(k.method, all)
	token.Header["kid"] = k.id
	return token.SignedString(k.private)
}
