package signin

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"regexp"
	"strings"
	"time"

	"seckill/internal/account/idp"
)

const (
	attemptLife = 15 * time.Minute
	// maxAttempts is how many tabs of a browser can be signing in at once.
	maxAttempts = 4
	maxReturnTo = 1000
	expirySize  = 8
)

// ownPage matches the storefront and the console, with any view of theirs.
var ownPage = regexp.MustCompile(`^/(console)?(#[!-~]*)?$`)

// attempt derives the secrets of a sign-in from its state, so that no instance and no browser has to keep them.
func (h *Handler) attempt(state string) idp.Attempt {
	derive := func(purpose string) string {
		return base64.RawURLEncoding.EncodeToString(h.secrets.Sum([]byte(purpose), []byte(state)))
	}
	return idp.Attempt{RedirectURL: h.PublicURL() + CallbackPath, State: state, Nonce: derive("n"), Verifier: derive("v")}
}

// begin returns a new state, and the cookie which proves that a browser was given it.
func (h *Handler) begin(returnTo string) (state string, _ *http.Cookie) {
	state, place := rand.Text(), base64.RawURLEncoding.EncodeToString([]byte(returnTo))
	expires := binary.BigEndian.AppendUint64(nil, uint64(h.Now().Add(attemptLife).Unix()))
	return state, h.cookie(state, place+"."+h.cookies.Seal(expires, []byte(place+"."+state)), int(attemptLife.Seconds()))
}

// resume returns the page at which this browser began the sign-in with that state, if it did.
func (h *Handler) resume(r *http.Request, state string) (returnTo string, ok bool) {
	cookie, err := r.Cookie(h.cookiePrefix() + state)
	if err != nil {
		return "", false
	}
	place, sealed, _ := strings.Cut(cookie.Value, ".")
	expires, ok := h.cookies.Open(sealed, expirySize, []byte(place+"."+state))
	if !ok || h.Now().Unix() >= int64(binary.BigEndian.Uint64(expires)) {
		return "", false
	}
	decoded, err := base64.RawURLEncoding.DecodeString(place)
	return string(decoded), err == nil
}

// makeRoom drops the oldest attempts, which a browser sends first.
func (h *Handler) makeRoom(w http.ResponseWriter, r *http.Request) {
	var states []string
	for _, cookie := range r.Cookies() {
		if state, ok := strings.CutPrefix(cookie.Name, h.cookiePrefix()); ok {
			states = append(states, state)
		}
	}
	for _, state := range states[:max(len(states)-maxAttempts+1, 0)] {
		h.forget(w, state)
	}
}

func (h *Handler) forget(w http.ResponseWriter, state string) {
	http.SetCookie(w, h.cookie(state, "", -1))
}

func (h *Handler) cookie(state, value string, maxAge int) *http.Cookie {
	return &http.Cookie{
		Name: h.cookiePrefix() + state, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, Secure: h.isSecure(), SameSite: http.SameSiteLaxMode,
	}
}

// cookiePrefix has __Host- where it can, so that a sibling domain cannot plant an attempt of its own.
func (h *Handler) cookiePrefix() string {
	if h.isSecure() {
		return "__Host-seckill-sign-in-"
	}
	return "seckill-sign-in-"
}

func (h *Handler) isSecure() bool { return strings.HasPrefix(h.origin(), "https:") }
