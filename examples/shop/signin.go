package main

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
)

const (
	codeLife = time.Minute
	maxCodes = 10_000
)

// signIn is the authorization code flow with PKCE, for one public client. A real shop has an identity provider for this.
type signIn struct {
	customers   *issuer
	redirectURL string

	mu    sync.Mutex
	codes map[string]grant
}

// grant is what a code stands for.
type grant struct{ customer, challenge, nonce string }

// authorize sends a customer back to seckill with a code.
func (s *signIn) authorize(w http.ResponseWriter, r *http.Request, customer string) {
	asked := r.URL.Query()
	if asked.Get("client_id") != audience || asked.Get("redirect_uri") != s.redirectURL || asked.Get("code_challenge_method") != "S256" {
		http.Error(w, "this is not seckill's client, with its redirect URI and PKCE", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.codes) >= maxCodes {
		http.Error(w, "try again", http.StatusServiceUnavailable)
		return
	}
	code := rand.Text()
	s.codes[code] = grant{customer, asked.Get("code_challenge"), asked.Get("nonce")}
	time.AfterFunc(codeLife, func() { s.spend(code) })
	http.Redirect(w, r, s.redirectURL+"?"+url.Values{"code": {code}, "state": {asked.Get("state")}}.Encode(), http.StatusSeeOther)
}

func (s *signIn) spend(code string) (grant, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	granted, ok := s.codes[code]
	delete(s.codes, code)
	return granted, ok
}

// token trades a code for an ID token, once.
func (s *signIn) token(w http.ResponseWriter, r *http.Request) {
	granted, ok := s.spend(r.FormValue("code"))
	if !ok || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != granted.challenge {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		writeJSON(w, object{"error": "invalid_grant"})
		return
	}
	token, err := s.customers.sign(granted.customer, jwt.MapClaims{"nonce": granted.nonce, "nickname": granted.customer})
	if err != nil {
		http.Error(w, "the token could not be signed", http.StatusInternalServerError)
		return
	}
	writeJSON(w, object{"token_type": "Bearer", "access_token": token, "id_token": token})
}
