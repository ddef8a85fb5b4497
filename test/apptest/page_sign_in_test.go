package apptest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/account/idp/issuer"
)

const pagesOrigin = "https://sale.example"

// codeProvider takes any code for the ID token itself, so that a test chooses the claims. The browser tests have a real provider.
type codeProvider struct {
	*issuer.Issuer
	exchanges atomic.Int64
}

func newCodeProvider(t *testing.T) (_ *codeProvider, env []string) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p := &codeProvider{Issuer: issuer.New(server.URL)}
	mux.Handle("/keys", p.Handler())
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(vars{"issuer": p.Name, "jwks_uri": p.KeysURL(), "authorization_endpoint": p.Name + "/auth", "token_endpoint": p.Name + "/token"})
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		p.exchanges.Add(1)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(vars{"access_token": "unused", "id_token": r.FormValue("code")})
	})
	return p, []string{"SECKILL_OIDC_ISSUER=" + p.Name, "SECKILL_OIDC_CLIENT_ID=pages", "SECKILL_OIDC_AUDIENCE=" + issuer.Audience, "SECKILL_PUBLIC_URL=" + pagesOrigin}
}

type signInAnswer struct {
	URL, ReturnTo, AccessToken string
	Error                      struct{ Code, Reason string }
	cookies                    []*http.Cookie
}

func postSignIn(t *testing.T, in *instance, step, origin string, form url.Values, cookies ...*http.Cookie) (answer signInAnswer) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, in.url+"/sign-in/"+step, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header = http.Header{"Origin": {origin}, "Content-Type": {"application/x-www-form-urlencoded"}}
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	reply, err := in.http.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	require.NoError(t, json.NewDecoder(reply.Body).Decode(&answer))
	answer.cookies = reply.Cookies()
	return answer
}

// begin returns the provider's answer to a new sign-in, and the cookie that goes with it.
func (p *codeProvider) begin(t *testing.T, in *instance, claims vars) (url.Values, *http.Cookie) {
	t.Helper()
	begun := postSignIn(t, in, "start", pagesOrigin, url.Values{"returnTo": {"/console#/orders?a=b"}})
	require.Zero(t, begun.Error)
	address, err := url.Parse(begun.URL)
	require.NoError(t, err)
	all := vars{"aud": "pages", "nonce": address.Query().Get("nonce")}
	maps.Copy(all, claims)
	token, err := p.Token("member", all)
	require.NoError(t, err)
	return url.Values{"state": {address.Query().Get("state")}, "code": {token}}, begun.cookies[0]
}

func TestAPagesSignInEndsOnAnyInstanceWithTheAccountOfLoginWithToken(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	provider, env := newCodeProvider(t)
	first, second := s.serve(env...), s.serve(env...)

	form, cookie := provider.begin(t, first, nil)
	assert.True(t, cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode && strings.HasPrefix(cookie.Name, "__Host-"), cookie.Raw)
	done := postSignIn(t, second, "finish", pagesOrigin, form, cookie)
	require.Zero(t, done.Error)
	assert.Equal(t, "/console#/orders?a=b", done.ReturnTo)
	token, err := provider.Token("member", nil)
	require.NoError(t, err)
	assert.Equal(t, first.loginWith(vars{"token": token}).me().ID, first.as(done.AccessToken).me().ID)

	for _, claims := range []vars{{"nonce": "another"}, {"nonce": ""}, {"aud": issuer.Audience}} {
		form, cookie := provider.begin(t, first, claims)
		assert.Equal(t, "PROVIDER_REFUSED", postSignIn(t, second, "finish", pagesOrigin, form, cookie).Error.Reason, claims)
		assert.NotContains(t, second.log.String(), form.Get("code"))
	}
	assert.Contains(t, second.log.String(), "nonce is not that of this sign-in")

	form, cookie = provider.begin(t, first, nil)
	_, another := provider.begin(t, first, nil)
	_, seal, _ := strings.Cut(cookie.Value, ".")
	for _, value := range []string{"", another.Value, "Ly9lbHNld2hlcmU." + seal} {
		refused := postSignIn(t, first, "finish", pagesOrigin, form, &http.Cookie{Name: cookie.Name, Value: value})
		assert.Equal(t, "SIGN_IN_NOT_BEGUN", refused.Error.Reason)
		assert.Empty(t, refused.ReturnTo)
	}
	assert.Equal(t, "WRONG_ADDRESS", postSignIn(t, first, "finish", "https://other.example", form, cookie).Error.Reason)
	for _, returnTo := range []string{"", "//other.example", `/\other.example`, "https://other.example/", "/playground", "/#\n", "/#" + strings.Repeat("a", 999)} {
		assert.Equal(t, "INVALID_INPUT", postSignIn(t, first, "start", pagesOrigin, url.Values{"returnTo": {returnTo}}).Error.Code, returnTo)
	}
}

func TestOnlyBadSignInsCountAgainstAnAddressAndThenReachNoProvider(t *testing.T) {
	t.Parallel()
	provider, env := newCodeProvider(t)
	in := newShop(t).serve(append(env, "SECKILL_IP_RATE=1")...)
	finish := func(claims vars) string {
		form, cookie := provider.begin(t, in, claims)
		return postSignIn(t, in, "finish", pagesOrigin, form, cookie).Error.Code
	}
	for range 15 {
		require.Empty(t, finish(nil))
	}
	eventually(t, func(c *assert.CollectT) {
		before := provider.exchanges.Load()
		assert.Equal(c, "RATE_LIMITED", finish(vars{"nonce": "another"}))
		assert.Equal(c, before, provider.exchanges.Load())
	})
}

func TestStartPaymentLeadsToTheShopsOwnCheckoutWhileTheOrderIsUnpaid(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve("SECKILL_SANDBOX_PAYMENTS=false", "SECKILL_CHECKOUT_URL=https://shop.example/pay/{orderId}?from=sale")
	buyer := s.buyer()
	o := buyer.mustBuy(s.openSale(1))
	const start = `mutation($id: ID!) { startPayment(orderId: $id) {
		payment { provider status url qrCodeSvg refund refunds { id } disputes { id } } userErrors { code } } }`

	assert.Equal(t, "MANUAL", must[string](buyer, `{ paymentProvider }`, nil))
	p := must[struct {
		Payment struct{ Provider, Status, URL, QRCodeSVG, Refund string }
	}](buyer, start, vars{"id": o.ID}).Payment
	assert.Equal(t, []string{"MANUAL", "OPEN", "NONE", "https://shop.example/pay/" + o.ID + "?from=sale"}, []string{p.Provider, p.Status, p.Refund, p.URL})
	assert.Contains(t, p.QRCodeSVG, "<svg")

	require.Zero(t, buyer.objection(cancelOrderMutation, vars{"id": o.ID}))
	assert.Equal(t, "ORDER_RELEASED", must[refusals](buyer, start, vars{"id": o.ID}).refusal().Code)
	s.audit()
}
