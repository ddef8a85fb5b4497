// Package signin lets the storefront and the console sign in at the shop's identity provider.
// It stores nothing: a signed cookie says which browser began a sign-in, and the provider spends each code.
package signin

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"seckill/internal/account"
	"seckill/internal/account/idp"
	"seckill/internal/guard/limit"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/sign"
)

// CallbackPath is the page to which the provider sends the browser back. Its script calls finish.
const CallbackPath = "/sign-in/callback"

const (
	maxBody     = 16 << 10
	callTimeout = 14 * time.Second
)

var (
	errBadForm    = fault.New(fault.BadUserInput, "Send a form of at most %d bytes.", maxBody)
	errNotOurPage = fault.Invalid("returnTo", "NOT_LISTED", "must be / or /console, with any fragment, in at most {limit} bytes", maxReturnTo)
	errNotBegun   = fault.Because(fault.InvalidCredentials, "SIGN_IN_NOT_BEGUN", "This browser did not begin this sign-in, or it is over. Sign in again.")
	errDenied     = fault.Because(fault.InvalidCredentials, "SIGN_IN_DENIED", "The sign-in was declined at the identity provider.")
	errNoCode     = fault.Because(fault.InvalidCredentials, "PROVIDER_REFUSED", "The identity provider sent no code.")
	errFailed     = fault.New(fault.Unavailable, "The sign-in could not be finished. Sign in again.")
)

// Config is what a Handler works with.
type Config struct {
	Client    *idp.Client
	Accounts  *account.Service
	Limits    *limit.Limits
	Capacity  *limit.Capacity
	Proxies   limit.Proxies
	PublicURL func() string
	Now       func() time.Time
	Log       *slog.Logger
}

// Handler serves both halves of a sign-in, which may reach different instances.
type Handler struct {
	Config
	cookies, secrets *sign.Key
}

// New returns a handler whose cookies every instance with that secret accepts.
func New(config Config, secret string) *Handler {
	return &Handler{Config: config, cookies: sign.NewKey(secret, "sign-in cookie"), secrets: sign.NewKey(secret, "sign-in secrets")}
}

// Routes adds the two calls that the pages make.
func (h *Handler) Routes(mux *http.ServeMux) {
	mux.Handle("POST /sign-in/start", h.serve(h.start))
	mux.Handle("POST /sign-in/finish", h.serve(h.finish))
}

type answer struct {
	URL          string   `json:"url,omitempty"`
	ReturnTo     string   `json:"returnTo,omitempty"`
	AccessToken  string   `json:"accessToken,omitempty"`
	RefreshToken string   `json:"refreshToken,omitempty"`
	Error        *refusal `json:"error,omitempty"`
	// Over says that the attempt is used up, so that no error is worth a repeat.
	Over bool `json:"over,omitempty"`
}

// refusal has the fields of the API's UserError.
type refusal struct {
	Code         fault.Code    `json:"code"`
	Reason       string        `json:"reason,omitempty"`
	Message      string        `json:"message"`
	Values       []fault.Value `json:"values,omitempty"`
	RetryAfterMs int64         `json:"retryAfterMs,omitempty"`
}

func (h *Handler) start(w http.ResponseWriter, r *http.Request) (answer, error) {
	returnTo := r.PostFormValue("returnTo")
	if len(returnTo) > maxReturnTo || !ownPage.MatchString(returnTo) {
		return answer{}, errNotOurPage
	}
	state, cookie := h.begin(returnTo)
	address, err := h.Client.AuthURL(r.Context(), h.attempt(state))
	if err != nil {
		return answer{}, err
	}
	h.makeRoom(w, r)
	http.SetCookie(w, cookie)
	return answer{URL: address}, nil
}

// finish counts only a bad sign-in against its address, as loginWithToken does.
// It takes the count beforehand, so that an address at its limit causes no call to the provider.
func (h *Handler) finish(w http.ResponseWriter, r *http.Request) (_ answer, err error) {
	state, code := r.PostFormValue("state"), r.PostFormValue("code")
	returnTo, begun := h.resume(r, state)
	back := answer{ReturnTo: returnTo}
	undo, err := h.Limits.AddressUnlessUndone(r.Context(), h.Proxies.AddressOf(r))
	if err != nil {
		return back, err
	}
	defer func() {
		if !fault.Is(err, fault.InvalidCredentials) {
			undo()
		}
	}()

	var person idp.Person
	switch problem := r.PostFormValue("error"); {
	case !begun:
		return back, errNotBegun
	case problem == "access_denied":
		err = errDenied
	case problem != "" || code == "":
		h.Log.WarnContext(r.Context(), "the identity provider sent no code", "error", problem[:min(len(problem), 50)])
		err = errNoCode
	default:
		if person, err = h.Client.Exchange(r.Context(), h.attempt(state), code); fault.Is(err, fault.Busy) {
			return back, err
		}
	}
	h.forget(w, state)
	back.Over = true
	if err != nil {
		return back, err
	}
	session, err := h.Accounts.LoginAs(r.Context(), person)
	if err != nil {
		return back, err
	}
	back.AccessToken, back.RefreshToken = session.AccessToken, session.RefreshToken
	return back, nil
}

// serve answers a refusal with status 200, as the API does.
func (h *Handler) serve(call func(http.ResponseWriter, *http.Request) (answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
		defer cancel()
		var result answer
		r = r.WithContext(ctx)
		err := h.admit(w, r)
		if err == nil {
			defer h.Capacity.Leave()
			result, err = call(w, r)
		}
		if err != nil {
			told := cmp.Or(fault.As(err), errFailed)
			// An error that says more than its caller is told is the operator's to mend.
			if err.Error() != told.Error() {
				h.Log.WarnContext(ctx, "a sign-in at the identity provider failed", "request", r.Header.Get("X-Request-Id"), "error", err)
			}
			result.Error = &refusal{told.Code, told.Reason, told.Message, told.Values, told.RetryAfter.Milliseconds()}
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_ = json.NewEncoder(w).Encode(result) // It fails only when the client has gone.
	}
}

// admit takes a place, which the caller must leave. It refuses other sites, and also our own pages
// under another name, whose cookie would not come back to the callback.
func (h *Handler) admit(w http.ResponseWriter, r *http.Request) error {
	if r.Header.Get("Origin") != h.origin() {
		return fault.Because(fault.Forbidden, "WRONG_ADDRESS", "Signing in works only at {url}, which is the server's --public-url.", h.origin())
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(callTimeout))
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	if r.ParseForm() != nil {
		return errBadForm
	}
	return h.Capacity.Enter(limit.Crowd)
}

// origin is the public URL as a browser names it.
func (h *Handler) origin() string {
	address, err := url.Parse(strings.ToLower(h.PublicURL()))
	if err != nil {
		return h.PublicURL()
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(address.Host, usualPort)
}
