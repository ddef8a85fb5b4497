package apptest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

const codeSecret = "whsec_c2Vja2lsbCB0ZXN0cyBvZiBwaG9uZSBjb2Rlcw=="

// smsEndpoint is a shop's, and keeps the latest code for each number.
type smsEndpoint struct {
	env   []string
	codes sync.Map
	down  atomic.Bool
	// silent has it send each code, and never answer.
	silent atomic.Bool
}

func newSMSEndpoint(t *testing.T) *smsEndpoint {
	verifier, err := standardwebhooks.NewWebhook(codeSecret)
	require.NoError(t, err)
	e := &smsEndpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct {
			Type string
			Data struct{ Phone, Code string }
		}
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, errors.Join(err, verifier.Verify(body, r.Header), json.Unmarshal(body, &message)))
		assert.Equal(t, "phone.code", message.Type)
		if e.down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		e.codes.Store(message.Data.Phone, message.Data.Code)
		if e.silent.Load() {
			<-r.Context().Done()
		}
	}))
	t.Cleanup(server.Close)
	e.env = []string{"SECKILL_REGISTER=", "SECKILL_PHONE_CODE_URL=" + server.URL, "SECKILL_PHONE_CODE_SECRET=" + codeSecret}
	return e
}

const requestCodeMutation = `mutation($phone: String!) { requestPhoneCode(phone: $phone) { expiresAt demoCode ` + userErrorFields + ` } }`

func (e *smsEndpoint) codeFor(in *instance, phone string) string {
	in.t.Helper()
	answer := must[vars](in.anonymous(), requestCodeMutation, vars{"phone": phone})
	require.NotNil(in.t, answer["expiresAt"])
	require.Nil(in.t, answer["demoCode"])
	code, _ := e.codes.Load(phone)
	return code.(string)
}

func TestACodeProvesANumberOnceAndRecoversABuyer(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s, sms := newShopOn(t, url), newSMSEndpoint(t)
		instances := []*instance{s.serve(sms.env...), s.serve(sms.env...)}
		in, phone, stranger := instances[0], "+8613911110000", instances[1].anonymous()
		register := func(code string) string {
			return `register(input: {phone: "` + phone + `", password: "` + password + `", code: "` + code + `"})`
		}
		recoverAs := func(phone, code string) string {
			return `recoverAccount(phone: "` + phone + `", code: "` + code + `", newPassword: "another password")`
		}
		assert.Equal(t, "code", must[sessionPayload](stranger, registerMutation, credentials(phone)).refusal().Field)

		code := sms.codeFor(in, phone)
		wrong := map[bool]string{true: "111111", false: "000000"}[code == "000000"]
		assert.Equal(t, tally{"CODE_WRONG": 5, "CODE_EXPIRED": 7}, count(atOnce(12, func(i int) outcome {
			return outcome{code: instances[i%2].anonymous().reasons(register(wrong))[0].Reason}
		})))
		assert.Equal(t, "CODE_EXPIRED", stranger.reasons(register(code))[0].Reason)

		code = sms.codeFor(in, phone)
		assert.Equal(t, "NO_ACCOUNT", stranger.reasons(recoverAs(phone, code))[0].Reason)
		require.Empty(t, stranger.reasons(register(code[:3]+" "+code[3:])))
		assert.Equal(t, "CODE_EXPIRED", stranger.reasons(recoverAs(phone, code))[0].Reason)

		old := in.login(phone)
		require.Empty(t, in.anonymous().reasons(recoverAs(phone, sms.codeFor(in, phone))))
		_, err := call[user](old, meQuery, nil)
		assert.Equal(t, "UNAUTHENTICATED", errorCode(err))
		assert.Equal(t, "INVALID_CREDENTIALS", must[sessionPayload](stranger, loginMutation, credentials(phone)).refusal().Code)
		assert.Empty(t, stranger.reasons(`login(input: {phone: "`+phone+`", password: "another password"})`))

		merchant := s.user("merchant")
		for _, number := range []string{merchant.me().Phone, merchant.hire(s.user("buyer"), "").me().Phone} {
			assert.Equal(t, "STAFF_ACCOUNT", stranger.reasons(recoverAs(number, sms.codeFor(in, number)))[0].Reason)
		}
		assert.NotRegexp(t, `\b`+code+`\b`, in.log.String())
	})
}

func TestACodeWhoseEndpointTimedOutCountsAndWorksInPersianDigits(t *testing.T) {
	t.Parallel()
	s, sms := newShopOn(t, migrated.SQLitePath(t)), newSMSEndpoint(t)
	in, phone := s.serve(sms.env...), "+8613911110000"
	persian := strings.NewReplacer("0", "۰", "1", "۱", "2", "۲", "3", "۳", "4", "۴", "5", "۵", "6", "۶", "7", "۷", "8", "۸", "9", "۹").Replace
	sms.codeFor(in, phone)
	sms.codeFor(in, phone)
	sms.silent.Store(true)
	code := sms.codeFor(in, phone)

	_, err := call[vars](in.anonymous().once(), requestCodeMutation, vars{"phone": phone})
	assert.Equal(t, "RATE_LIMITED", errorCode(err))
	assert.Empty(t, in.anonymous().reasons(`register(input: {phone: "`+persian(phone)+`", password: "`+password+`", code: "`+persian(code)+"\ufffc"+`"})`))
	assert.Contains(t, in.log.String(), "may not have been sent")
}

// Fifty calls take turns at one lock before it times out, so no other test runs beside this one.
func TestCodesAreLimitedForANumberAnAddressAndTheShop(t *testing.T) {
	s, sms := newShop(t), newSMSEndpoint(t)
	env := slices.Concat(sms.env, []string{"SECKILL_PHONE_CODE_RATE=50"})
	instances := []*instance{s.serve(env...), s.serve(env...)}
	ask := func(n int, phone, address func(int) int) tally {
		return count(atOnce(n, func(i int) outcome {
			from := instances[i%2].anonymous().once().from(fmt.Sprint("198.51.100.", address(i)))
			_, err := call[vars](from, requestCodeMutation, vars{"phone": fmt.Sprint(13922220000 + phone(i))})
			return outcome{code: errorCode(err)}
		}))
	}
	same, each := func(int) int { return 0 }, func(i int) int { return i + 1 }

	sms.down.Store(true)
	assert.Equal(t, tally{"UNAVAILABLE": 2}, ask(2, same, each))
	sms.down.Store(false)
	assert.Equal(t, tally{"": 3, "RATE_LIMITED": 7}, ask(10, same, each))
	assert.Equal(t, tally{"": 5, "RATE_LIMITED": 5}, ask(10, each, same))
	assert.Equal(t, tally{"": 40, "RATE_LIMITED": 10}, ask(50, each, each))

	s.exec(`UPDATE phone_codes SET sent_at = sent_at - interval '5 minutes'`)
	code, _ := sms.codes.Load("+8613922220000")
	assert.Equal(t, "CODE_EXPIRED", instances[0].anonymous().reasons(fmt.Sprintf(`recoverAccount(phone: "13922220000", code: %q, newPassword: %q)`, code, password))[0].Reason)
	assertFailsNaming(t, s.run(s.with(sms.env[:2], "serve")), "--phone-code-secret")
}
