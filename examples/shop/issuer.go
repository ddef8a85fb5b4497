package main

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// audience is seckill's --oidc-client-id, and so its --oidc-audience.
const audience = "seckill"

// issuer vouches for the shop's customers. It makes a new key at each start, which seckill picks up by itself.
type issuer struct {
	url, keyID string
	public     ed25519.PublicKey
	private    ed25519.PrivateKey
}

func newIssuer(url string) (*issuer, error) {
	public, private, err := ed25519.GenerateKey(nil)
	return &issuer{url: url, keyID: fmt.Sprintf("%.8x", []byte(public)), public: public, private: private}, err
}

func (i *issuer) discovery(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, object{
		"issuer": i.url, "jwks_uri": i.url + "/keys", "id_token_signing_alg_values_supported": []string{"EdDSA"},
		"authorization_endpoint": i.url + "/authorize", "token_endpoint": i.url + "/token",
	})
}

func (i *issuer) keys(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, object{"keys": []object{{
		"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "use": "sig", "kid": i.keyID,
		"x": base64.RawURLEncoding.EncodeToString(i.public),
	}}})
}

// login believes anyone. A real shop takes the customer from its own session here.
func (i *issuer) login(w http.ResponseWriter, r *http.Request) {
	customer := strings.TrimSpace(r.FormValue("customer"))
	if customer == "" {
		http.Error(w, "customer must not be empty", http.StatusBadRequest)
		return
	}
	signed, err := i.sign(customer, jwt.MapClaims{})
	if err != nil {
		http.Error(w, "the token could not be signed", http.StatusInternalServerError)
		return
	}
	writeJSON(w, object{"token": signed})
}

// sign adds the claims that seckill needs.
func (i *issuer) sign(customer string, claims jwt.MapClaims) (string, error) {
	claims["iss"], claims["aud"], claims["sub"], claims["exp"] = i.url, audience, customer, time.Now().Add(15*time.Minute).Unix()
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = i.keyID
	return token.SignedString(i.private)
}

// customer returns whose token a request carries, in its header or in the shop's cookie.
func (i *issuer) customer(r *http.Request) (string, error) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if cookie, err := r.Cookie(sessionCookie); token == "" && err == nil {
		token = cookie.Value
	}
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims,
		func(*jwt.Token) (any, error) { return i.public, nil }, jwt.WithValidMethods([]string{"EdDSA"}))
	return claims.Subject, err
}

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}
