package apptest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

const clockQuery = `{ serverTime }`

type forwarder struct {
	next    http.RoundTripper
	address string
}

func (f forwarder) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("X-Forwarded-For", f.address)
	return f.next.RoundTrip(r)
}

// from is the same user with an X-Forwarded-For header.
func (c client) from(address string) client {
	in := c.in
	return c.at(&instance{t: in.t, url: in.url, done: in.done, http: &http.Client{Transport: forwarder{in.http.Transport, address}}})
}

// codeOf makes one call, and returns the code of its error or refusal.
func (c client) codeOf(query string, variables vars) string {
	r, err := c.once().send(query, variables)
	if err != nil {
		return err.Error()
	}
	return r.code()
}

func (r response) code() string {
	if len(r.Errors) > 0 {
		return r.Errors[0].Extensions.Code
	}
	payload, _ := decode[refusals](r) // A root field that is no payload has no refusals.
	return payload.refusal().Code
}

// aliased repeats a field.
func aliased(times int, field string) string {
	var fields strings.Builder
	for i := range times {
		fmt.Fprintf(&fields, "f%d: %s ", i, field)
	}
	return "{ " + fields.String() + "}"
}

func wrongPassword(phone string) vars {
	return vars{"input": vars{"phone": phone, "password": "not the password"}}
}

// Its 500 password hashes would starve the tests beside it.
func TestGuardsDoNotStopTheWrongPeople(t *testing.T) {
	const crowd = 500
	s := newShop(t)
	s.serve()
	s.serve()

	s.step("500 buyers behind one address sign up, poll and buy", func(t *testing.T) {
		popular := s.openSale(crowd)
		phones := make([]string, crowd)
		for i := range phones {
			phones[i] = s.newPhone()
		}
		// They obey BUSY, for as long as 500 hashes take, but a limit would end their try.
		outcomes := atOnce(crowd, func(i int) outcome {
			buyer := s.instances[i%2].anonymous().once()
			for range 3 {
				if code := buyer.codeOf(saleQuery, vars{"id": popular.id}); code != "" {
					return outcome{code: code}
				}
			}
			signedUp, err := call[sessionPayload](buyer, registerMutation, credentials(phones[i]))
			for deadline := time.Now().Add(5 * patience); errorCode(err) == "BUSY" && time.Now().Before(deadline); {
				signedUp, err = call[sessionPayload](buyer, registerMutation, credentials(phones[i]))
			}
			if signedUp.Session == nil {
				return outcome{code: errorCode(err) + signedUp.refusal().Code}
			}
			buyer.token = signedUp.Session.AccessToken
			path, code := buyer.requestPath(popular)
			if code != "" {
				return outcome{code: code}
			}
			spent := buyer.spend(popular, path, 1)
			buyer.impatient = false // The harness polls far faster than a storefront.
			return buyer.settle(spent)
		})
		assert.Equal(t, tally{"ORDERED": crowd}, count(outcomes))
	})

	s.step("logins multiplied by aliases, a socket or a forged address are refused", func(t *testing.T) {
		// For this instance, the tests are a client and not a proxy.
		direct := s.serve("SECKILL_TRUSTED_PROXIES=192.0.2.1")
		defer direct.stop()
		victim, stranger := s.newPhone(), s.instances[0].anonymous()
		owner := s.instances[0].register(victim)
		threeLogins := "mutation($input: LoginInput!) " + aliased(3, `login(input: $input) { userErrors { code } }`)
		for range 4 {
			r, err := stranger.once().send(threeLogins, wrongPassword(victim))
			require.NoError(t, err)
			require.Equal(t, 3, strings.Count(string(r.Data), "INVALID_CREDENTIALS"))
		}
		socket := stranger.at(s.instances[1]).connect()
		for range 3 {
			require.Equal(t, "INVALID_CREDENTIALS", socket.subscribe(loginMutation, wrongPassword(victim)).event().code())
		}

		refused := socket.subscribe(loginMutation, credentials(victim)).event()
		require.Equal(t, "RATE_LIMITED", refused.code())
		assert.Positive(t, refused.Errors[0].Extensions.RetryAfterMs)
		assert.Equal(t, "RATE_LIMITED", stranger.codeOf(threeLogins, wrongPassword(victim)))
		for i := range 5 {
			assert.Equal(t, "RATE_LIMITED", stranger.at(direct).from(fmt.Sprint("198.51.100.", i)).codeOf(loginMutation, wrongPassword(victim)))
		}
		assert.Equal(t, "RATE_LIMITED", s.buyer().codeOf(loginMutation, wrongPassword(victim)), "with the token of another account")

		must[vars](owner, logoutMutation, nil)
		assert.Empty(t, owner.codeOf(loginMutation, credentials(victim)), "the owner's device, at the stranger's address")
	})

	s.step("an empty and a reused captcha are refused", func(t *testing.T) {
		guarded, buyer := s.openSale(1, bothKinds), s.buyer()
		_, code := buyer.requestPath(guarded)
		assert.Equal(t, "CAPTCHA_REQUIRED", code)
		assert.Equal(t, "CAPTCHA_REQUIRED", buyer.refusalOf(guarded, "", ""))
		id, answer := buyer.solvedWork(guarded)
		assert.Equal(t, "CAPTCHA_REQUIRED", buyer.refusalOf(guarded, id, ""))
		path, code := buyer.answer(guarded, id, " "+answer)
		require.Empty(t, code)
		for _, in := range s.running() {
			assert.Equal(t, "CAPTCHA_USED", buyer.at(in).refusalOf(guarded, id, answer))
		}
		assert.Equal(t, "ORDERED", buyer.settle(buyer.spend(guarded, path, 1)).code)
	})
	s.audit()
}

func TestRateLimitsCountRootFields(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	open, gone := s.openSale(5), s.openSale(1)
	s.buyer().mustBuy(gone)
	gone.awaitRemaining(0)
	phone := s.addUser("buyer")
	strict := []string{"SECKILL_BUYER_RATE=1", "SECKILL_IP_RATE=1", "SECKILL_TRUSTED_PROXIES=10.0.0.0/8, 127.0.0.1"}
	in, other := s.serve(strict...), s.serve(strict...)
	// Twenty fields are let in on an empty backlog, and take 15 s to work off.
	exhaust := func(c client) { require.Empty(s.t, c.codeOf(aliased(20, "serverTime"), nil)) }

	s.step("of a buyer, on every transport and instance", func(t *testing.T) {
		buyer := s.buyer().at(in).once()
		exhaust(buyer)
		id := vars{"id": open.id}
		for what, code := range map[string]string{
			"query":               buyer.codeOf(clockQuery, nil),
			"requestPath":         buyer.codeOf(requestPathMutation, id),
			"two of requestPath":  buyer.codeOf("mutation($id: ID!) "+aliased(2, `requestPath(input: {saleId: $id}) { path }`), id),
			"an unknown sale":     buyer.codeOf(requestPathMutation, vars{"id": uuid.NewString()}),
			"purchase":            buyer.spend(open, "a path", 1).code,
			"query on a socket":   buyer.connect().subscribe(clockQuery, nil).event().code(),
			"socket subscription": buyer.connect().subscribe(saleStatusSubscription, id).event().code(),
			"event stream":        buyer.subscribeSSE(saleStatusSubscription, id).event().code(),
		} {
			assert.Equal(t, "RATE_LIMITED", code, what)
		}
		assert.Equal(t, "SOLD_OUT", buyer.buy(gone).code)
		assert.Equal(t, "RATE_LIMITED", buyer.at(other).codeOf(aliased(9, "serverTime"), nil))
		assert.Empty(t, s.buyer().at(in).codeOf(clockQuery, nil), "another buyer")
	})

	s.step("of an address, unless the call has a session", func(t *testing.T) {
		exhaust(in.anonymous().from("2001:db8:0:1::1"))
		const neighbour = "203.0.113.5, 2001:db8:0:1::2"
		assert.Equal(t, "RATE_LIMITED", in.anonymous().from(neighbour).codeOf(clockQuery, nil))
		assert.Equal(t, "RATE_LIMITED", in.as("a false token").from(neighbour).codeOf(clockQuery, nil))
		assert.Equal(t, "RATE_LIMITED", in.as("a false token").from(neighbour).codeOf(requestPathMutation, vars{"id": open.id}))
		assert.Equal(t, "RATE_LIMITED", in.anonymous().from(neighbour).connect().subscribe(clockQuery, nil).event().code())
		assert.Empty(t, s.buyer().at(in).from(neighbour).codeOf(clockQuery, nil))
		assert.Empty(t, in.anonymous().from("2001:db8:0:2::1").codeOf(clockQuery, nil))
	})

	s.step("and an address's logins, whatever the account", func(t *testing.T) {
		sprayer := in.anonymous().from("198.51.100.1")
		assert.Equal(t, "INVALID_CREDENTIALS", sprayer.codeOf(loginMutation, wrongPassword(s.newPhone())))
		assert.Equal(t, "RATE_LIMITED", sprayer.codeOf(loginMutation, wrongPassword(phone)))
		assert.Equal(t, "RATE_LIMITED", sprayer.at(other).from("198.51.100.1").codeOf(registerMutation, credentials(s.newPhone())))
		assert.Empty(t, in.anonymous().from("198.51.100.2").codeOf(loginMutation, credentials(phone)))
	})
}

func TestBadGuardSettingIsNamed(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	for flag, value := range map[string]string{"--buyer-rate": "-1", "--ip-rate": "2000000", "--capacity": "-5", "--trusted-proxies": "10.0.0.0/33"} {
		refused := s.run(s.command("serve", flag+"="+value))
		assert.Equal(t, 1, refused.code, flag)
		assert.Contains(t, refused.stderr, flag)
	}
}
