package apptest

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/account/idp/issuer"
	"seckill/test/testenv/migrated"
)

const tokenLoginMutation = `mutation($token: String!) { loginWithToken(token: $token) { ` + sessionFields + ` } }`

// identityProvider is the shop's own, for the length of a test.
type identityProvider struct {
	*issuer.Issuer
	t *testing.T
}

func newIdentityProvider(t *testing.T) identityProvider {
	p := identityProvider{issuer.Serve(), t}
	t.Cleanup(p.Close)
	return p
}

// trusted is the settings of an instance that takes the provider's tokens.
func (p identityProvider) trusted(more ...string) []string {
	return append([]string{"SECKILL_OIDC_ISSUER=" + p.Name, "SECKILL_OIDC_AUDIENCE=" + issuer.Audience}, more...)
}

func (p identityProvider) token(subject string, claims vars) vars {
	token, err := p.Token(subject, claims)
	assert.NoError(p.t, err)
	return vars{"token": token}
}

func (in *instance) loginWith(token vars) client {
	in.t.Helper()
	payload := must[sessionPayload](in.anonymous(), tokenLoginMutation, token)
	require.Empty(in.t, payload.UserErrors)
	return in.as(payload.Session.AccessToken)
}

func TestAProvidersTokenMakesABuyerOnceAndLogsThemIn(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s, p := newShopOn(t, url), newIdentityProvider(t)
		in := s.serve(p.trusted("SECKILL_REGISTER=false")...)
		phone := s.addUser("buyer")
		assert.Equal(t, "REGISTRATION_CLOSED", in.anonymous().objection(registerMutation, credentials(s.newPhone())).Code)

		token := p.token("c-1", vars{"name": "Ada", "phone_number": phone, "role": "OPERATOR"})
		first := must[sessionPayload](in.anonymous(), tokenLoginMutation, token).Session
		assert.Equal(t, user{ID: first.User.ID, Nickname: "Ada", Role: "BUYER", LoginCount: 1}, first.User)
		assert.NotEqual(t, first.User.ID, in.login(phone).me().ID, "a phone number links no accounts")
		assert.Empty(t, must[sessionPayload](in.anonymous(), refreshMutation, vars{"token": first.RefreshToken}).UserErrors)

		ada := in.loginWith(vars{"token": fmt.Sprintf(" Bearer %s\r\n", token["token"])})
		assert.Equal(t, user{ID: first.User.ID, Nickname: "Ada", Role: "BUYER", LoginCount: 2}, ada.me())
		assert.Equal(t, vars{"externalId": "c-1"}, must[vars](ada, `{ me { externalId } }`, nil))
		assert.Equal(t, first.User.ID, must[user](s.operator(), `{ userByExternalId(externalId: "c-1") { id } }`, nil).ID)
		assert.NotEqual(t, first.User.ID, in.loginWith(p.token("C-1", nil)).me().ID)

		assert.Equal(t, "INVALID_CREDENTIALS", ada.objection(changePasswordMutation, vars{"old": "", "new": password}).Code)

		o := ada.mustBuy(s.openSale(1))
		assert.Equal(t, vars{"buyer": vars{"externalId": "c-1"}}, s.operator().fieldsOf("order", o.ID, `buyer { externalId }`))
		assert.Equal(t, vars{"buyer": vars{"externalId": nil}}, ada.fieldsOf("order", o.ID, `buyer { externalId }`))

		s.operator().mustAct("suspendUser", first.User.ID, "")
		assert.Equal(t, "ACCOUNT_SUSPENDED", in.anonymous().objection(tokenLoginMutation, token).Code)
		s.operator().mustAct("unsuspendUser", first.User.ID, "")
		assert.Equal(t, 3, in.loginWith(token).me().LoginCount)

		other := newIdentityProvider(t)
		moved := []string{"SECKILL_OIDC_ISSUER=a shop", "SECKILL_OIDC_AUDIENCE=seckill", "SECKILL_OIDC_JWKS_URL=" + other.KeysURL()}
		s.mustRun(s.with(moved, "adopt", "oidc-issuer"))
		assert.NotEqual(t, first.User.ID, s.serve(moved...).loginWith(other.token("c-1", vars{"iss": "a shop"})).me().ID)
	})
}

func TestNicknamesFromTokensAreCleanedAndBadTokensSayWhy(t *testing.T) {
	t.Parallel()
	s, p := newShopOn(t, migrated.SQLitePath(t)), newIdentityProvider(t)
	in := s.serve(p.trusted("SECKILL_OIDC_CLIENTS=web,app")...)
	in.loginWith(p.token("a", vars{"aud": []string{"seckill", "userinfo"}, "azp": "app", "is_anonymous": false}))
	in.loginWith(p.token("a", vars{"azp": "android"}))
	asWritten := vars{
		"sub": 7, "jti": 1, "iat": "today", "nonce": 2, "at_hash": false, "_claim_names": vars{"groups": "absent"}, "exp": float64(time.Now().Unix()) + 600.5,
	}
	assert.Equal(t, in.loginWith(p.token("7", nil)).me().ID, in.loginWith(p.token("a", asWritten)).me().ID)

	for want, claims := range map[string]vars{
		`^Ada L$`:     {"name": " Ada\x00\n L\u200b"},
		`^秒{50}$`:     {"name": strings.Repeat("秒", 300)},
		`^Nick$`:      {"nickname": "Nick", "name": "Nicholas"},
		`^Grace$`:     {"nickname": 7, "name": "\u200b", "given_name": "Grace"},
		`^User \w{6}`: {"name": "ada@example.com", "preferred_username": "+86 138 0013 8000"},
	} {
		assert.Regexp(t, want, in.loginWith(p.token(want, claims)).me().Nickname)
	}

	good := strings.Split(p.token("a", nil)["token"].(string), ".")
	swapped := strings.Split(p.token("b", nil)["token"].(string), ".")
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{"sub": "a"}).SignedString(jwt.UnsafeAllowNoneSignatureType)
	require.NoError(t, err)
	for _, bad := range []struct {
		cause string
		token vars
	}{
		{"not a JWT", vars{"token": ""}},
		{"not a JWT", vars{"token": unsigned}},
		{"not a JWT", vars{"token": s.buyer().token}},
		{"longer than", vars{"token": strings.Repeat("a", 17<<10)}},
		{"signature", vars{"token": good[0] + "." + swapped[1] + "." + good[2]}},
		{"no signing key", identityProvider{issuer.New(p.Name), t}.token("a", nil)},
		{`expected audience "seckill" got ["mail"]`, p.token("a", vars{"aud": "mail"})},
		{"different provider", p.token("a", vars{"iss": p.Name + "/other"})},
		{"last slash", p.token("a", vars{"iss": p.Name + "/"})},
		{"anonymous", p.token("a", vars{"is_anonymous": true})},
		{"anonymous", p.token("a", vars{"firebase": vars{"sign_in_provider": "anonymous"}})},
		{"logout", p.token("a", vars{"events": vars{"http://schemas.openid.net/event/backchannel-logout": vars{}}})},
		{`the client "mail"`, p.token("a", vars{"aud": []string{"seckill", "mail"}, "azp": "mail"})},
		{"expired at", p.token("a", vars{"exp": time.Now().Add(-time.Minute).Unix()})},
		{"no `exp`", p.token("a", vars{"exp": nil})},
		{"milliseconds", p.token("a", vars{"exp": time.Now().Add(-time.Minute).UnixMilli()})},
		{"not before", p.token("a", vars{"nbf": time.Now().Add(30 * time.Minute).Unix()})},
		{"sub must", p.token("", nil)},
		{"sub must", p.token("a\x00", nil)},
		{"sub must", p.token(strings.Repeat("a", 256), nil)},
		{"`sub` claim must", p.token("a", vars{"sub": true})},
		{"`exp` claim must", p.token("a", vars{"exp": "tomorrow"})},
		{"rehearsal pass", vars{"token": "rehearsal~made-up~" + strings.Join(good, ".")}},
	} {
		refusal := in.anonymous().objection(tokenLoginMutation, bad.token)
		assert.Equal(t, "INVALID_CREDENTIALS token", refusal.Code+" "+refusal.Field, bad.cause)
		assert.Contains(t, refusal.Message, bad.cause)
	}
	assert.Contains(t, s.serve().anonymous().objection(tokenLoginMutation, p.token("a", nil)).Message, "--oidc-issuer")
	assert.NotContains(t, in.log.String(), good[2])
}

func TestAnIssuerWithASlashTooManyIsNamedAndCanBeCorrected(t *testing.T) {
	t.Parallel()
	s, p := newShopOn(t, migrated.SQLitePath(t)), newIdentityProvider(t)
	mistyped := s.serve(p.trusted("SECKILL_OIDC_ISSUER=" + p.Name + "/")...)

	assert.Contains(t, mistyped.anonymous().once().objection(tokenLoginMutation, p.token("a", nil)).Message, "last slash")

	mistyped.stop()
	s.serve(p.trusted()...).loginWith(p.token("a", nil))
}

func TestKeysRotateAndAProvidersOutageEndsNoSession(t *testing.T) {
	t.Parallel()
	s, p := newShopOn(t, migrated.SQLitePath(t)), newIdentityProvider(t)
	p.SetDown(true)
	in := s.serve(p.trusted()...)
	answer := func(token vars) string { return in.anonymous().once().objection(tokenLoginMutation, token).Code }
	old := p.token("ada", nil)
	assert.Equal(t, "UNAVAILABLE", answer(old))

	p.SetDown(false)
	session := must[sessionPayload](in.anonymous(), tokenLoginMutation, old).Session
	require.NotNil(t, session)

	p.SetDown(true)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	p.RotateTo(jwt.SigningMethodRS256, key)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "UNAVAILABLE", answer(p.token("ada", nil))) })
	assert.Empty(t, answer(old), "the keys in memory serve through an outage")
	assert.Equal(t, session.User.ID, in.as(session.AccessToken).me().ID)
	assert.Empty(t, must[sessionPayload](in.anonymous(), refreshMutation, vars{"token": session.RefreshToken}).UserErrors)

	p.SetDown(false)
	assert.Equal(t, session.User.ID, in.loginWith(p.token("ada", nil)).me().ID)
	assert.Equal(t, "INVALID_CREDENTIALS", in.anonymous().objection(tokenLoginMutation, old).Code, "a withdrawn key")

	start, before := time.Now(), p.Fetches()
	for range 100 {
		assert.Contains(t, []string{"BUSY", "INVALID_CREDENTIALS"}, answer(identityProvider{issuer.New(p.Name), t}.token("eve", nil)))
	}
	assert.LessOrEqual(t, p.Fetches()-before, int(time.Since(start).Seconds())+1, "unknown keys cause one fetch a second")
}

func TestConcurrentFirstLoginsMakeOneUserForEachSubject(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		const subjects, each = 25, 8
		s, p := newShopOn(t, url), newIdentityProvider(t)
		instances := []*instance{s.serve(p.trusted()...), s.serve(p.trusted()...)}
		logins := atOnce(subjects*each, func(i int) sessionPayload {
			payload, err := call[sessionPayload](instances[i%2].anonymous(), tokenLoginMutation, p.token(fmt.Sprint(i/each), nil))
			assert.NoError(t, err)
			return payload
		})
		users := map[string]int{}
		for _, login := range logins {
			require.NotNil(t, login.Session)
			me := instances[0].as(login.Session.AccessToken).me()
			assert.Equal(t, each, me.LoginCount)
			users[me.ID]++
		}
		assert.Len(t, users, subjects)
	})
}

func TestOnlyBadTokensCountAgainstAnAddressAndGoodOnesAgainstTheirSubject(t *testing.T) {
	t.Parallel()
	s, p := newShopOn(t, migrated.SQLitePath(t)), newIdentityProvider(t)
	crowd := s.serve(p.trusted("SECKILL_IP_RATE=1", "SECKILL_BUYER_RATE=1")...).anonymous().once()
	answers := func(token func(i int) vars) []string {
		return atOnce(60, func(i int) string {
			_, err := call[sessionPayload](crowd, tokenLoginMutation, token(i))
			return errorCode(err)
		})
	}
	assert.Contains(t, answers(func(int) vars { return vars{"token": "junk"} }), "RATE_LIMITED")
	assert.Equal(t, make([]string, 60), answers(func(i int) vars { return p.token(fmt.Sprint(i), nil) }))
	assert.Contains(t, answers(func(int) vars { return p.token("one", nil) }), "RATE_LIMITED")
}

func TestIncompleteIdentitySettingsAreNamed(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	for flags, variable := range map[string]string{
		"--oidc-audience=a":                                      "SECKILL_OIDC_ISSUER",
		"--oidc-issuer=shop":                                     "SECKILL_OIDC_AUDIENCE",
		"--oidc-issuer=shop --oidc-audience=a":                   "SECKILL_OIDC_ISSUER",
		"--oidc-issuer=shop --oidc-audience=a --oidc-jwks-url=k": "SECKILL_OIDC_JWKS_URL",
		"--oidc-client-id=a":                                     "SECKILL_OIDC_ISSUER",
		"--oidc-client-secret=a":                                 "SECKILL_OIDC_CLIENT_ID",
		"--oidc-client-id=a --web=false":                         "SECKILL_OIDC_CLIENT_ID",
		"--oidc-client-id=a --oidc-jwks-url=k":                   "SECKILL_OIDC_CLIENT_ID",
		"--checkout-url=https://shop.example/pay":                "SECKILL_CHECKOUT_URL",
		"--checkout-url=javascript:{orderId}":                    "SECKILL_CHECKOUT_URL",
		"--checkout-url=https://a/{orderId} --sandbox-payments":  "SECKILL_CHECKOUT_URL",
		"--shop-logo=logo.png":                                   "SECKILL_SHOP_LOGO",
		"--shop-name=" + strings.Repeat("a", 41):                 "SECKILL_SHOP_NAME",
		"--register=false --key-rate=-1":                         "SECKILL_KEY_RATE",
	} {
		e := s.run(s.command(append([]string{"serve"}, strings.Fields(flags)...)...))
		assert.Equal(t, 1, e.code, flags)
		assert.Contains(t, e.stderr, variable, flags)
	}
}
