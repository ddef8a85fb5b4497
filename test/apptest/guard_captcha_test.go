package apptest

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"image/png"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type challenge struct {
	ID, Kind, Picture string
	ProofOfWork       struct {
		Nonce, Salt, KeyPrefix string
		Cost, KeyLength        int
	}
}

type captchaPayload struct {
	refusals
	Captcha *challenge
}

const (
	requestCaptchaMutation = `mutation($id: ID!, $kind: CaptchaKind) { requestCaptcha(input: {saleId: $id, kind: $kind}) {
		captcha { id kind picture proofOfWork { nonce salt keyPrefix cost keyLength } } ` + userErrorFields + ` } }`
	answerCaptchaMutation = `mutation($id: ID!, $captcha: CaptchaAnswer) {
		requestPath(input: {saleId: $id, captcha: $captcha}) { path ` + userErrorFields + ` } }`
)

var bothKinds = vars{"captchaKinds": []string{"PROOF_OF_WORK", "PICTURE"}}

func (c client) requestCaptcha(s sale, kind any) captchaPayload {
	c.in.t.Helper()
	return must[captchaPayload](c, requestCaptchaMutation, vars{"id": s.id, "kind": kind})
}

// answer returns a path, or the code of the refusal or error.
func (c client) answer(s sale, id, answer string) (path, code string) {
	payload, err := call[pathPayload](c, answerCaptchaMutation, vars{"id": s.id, "captcha": vars{"id": id, "answer": answer}})
	return payload.Path, errorCode(err) + payload.refusal().Code
}

func (c client) refusalOf(s sale, id, answer string) string {
	_, code := c.answer(s, id, answer)
	return code
}

// solvedWork gets a proof of work and solves it as the schema describes, without ALTCHA's library.
func (c client) solvedWork(s sale) (id, answer string) {
	t := c.in.t
	t.Helper()
	payload := c.requestCaptcha(s, "PROOF_OF_WORK")
	require.Empty(t, payload.UserErrors)
	work := payload.Captcha.ProofOfWork
	nonce, err := hex.DecodeString(work.Nonce)
	require.NoError(t, err)
	salt, err := hex.DecodeString(work.Salt)
	require.NoError(t, err)
	for try := range 3000 {
		counter := (try + 1000) % 3000 // The low ones come last, as each try is slow under the race detector.
		key, err := pbkdf2.Key(sha256.New, string(append(nonce, 0, 0, byte(counter>>8), byte(counter))), salt, work.Cost, work.KeyLength)
		require.NoError(t, err)
		if strings.HasPrefix(hex.EncodeToString(key), work.KeyPrefix) {
			return payload.Captcha.ID, strconv.Itoa(counter)
		}
	}
	require.FailNow(t, "the proof of work has no solution")
	return "", ""
}

func TestCaptchaGuardsThePath(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	first, second := s.serve(), s.serve()
	guarded := s.openSale(1, bothKinds)

	s.step("the merchant picks the kinds, and can change them in an application", func(t *testing.T) {
		const update = `mutation($id: ID!, $input: SaleChanges!) { updateSale(id: $id, input: $input) { sale { captchaKinds } ` + userErrorFields + ` } }`
		id := s.operator().submit(s.operator().createGoods(), 1)["id"]
		kindsAfter := func(change vars) []string {
			must[vars](s.operator(), update, vars{"id": id, "input": change})
			return must[struct{ CaptchaKinds []string }](s.operator(), `query($id: ID!) { sale(id: $id) { captchaKinds } }`, vars{"id": id}).CaptchaKinds
		}
		assert.Empty(t, kindsAfter(vars{}))
		assert.Equal(t, []string{"PICTURE", "PROOF_OF_WORK"}, kindsAfter(bothKinds))
		assert.Len(t, kindsAfter(vars{"stock": 2}), 2)
		assert.Equal(t, "captchaKinds", s.operator().objection(update, vars{"id": id, "input": vars{"captchaKinds": nil}}).Field)
		assert.Empty(t, kindsAfter(vars{"captchaKinds": []string{}}))
	})

	s.step("only the sale's kinds are issued", func(t *testing.T) {
		buyer := s.buyer()
		assert.Equal(t, "INVALID_STATE", buyer.requestCaptcha(s.openSale(1), nil).refusal().Code)
		forApps := s.openSale(1, vars{"captchaKinds": []string{"PROOF_OF_WORK"}})
		assert.Equal(t, "kind", buyer.requestCaptcha(forApps, "PICTURE").refusal().Field)
		assert.Equal(t, "PROOF_OF_WORK", buyer.requestCaptcha(forApps, nil).Captcha.Kind)
	})

	s.step("a picture is a PNG with one try among all instances", func(t *testing.T) {
		buyer := s.buyer()
		picture := buyer.requestCaptcha(guarded, nil).Captcha
		_, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.TrimPrefix(picture.Picture, "data:image/png;base64,"))))
		require.NoError(t, err)
		assert.Equal(t, "INVALID_CAPTCHA", s.buyer().refusalOf(guarded, picture.ID, "1"))
		tries := atOnce(20, func(i int) outcome {
			return outcome{code: buyer.at(s.instances[i%2]).refusalOf(guarded, picture.ID, "1")}
		})
		assert.Equal(t, tally{"CAPTCHA_WRONG": 1, "CAPTCHA_USED": 19}, count(tries))
	})

	s.step("guessing runs out of challenges", func(t *testing.T) {
		guesser := s.buyer().once()
		codes := count(atOnce(30, func(i int) outcome {
			_, err := call[captchaPayload](guesser.at(s.instances[i%2]), requestCaptchaMutation, vars{"id": guarded.id})
			return outcome{code: errorCode(err)}
		}))
		assert.Positive(t, codes[""])
		assert.Greater(t, codes["RATE_LIMITED"], 10)
	})

	s.step("challenges come from a minute before the start, and an early answer wastes none", func(t *testing.T) {
		buyer := s.buyer()
		schedule := func(in time.Duration) sale {
			application := s.operator().submit(s.operator().createGoods(), 1, bothKinds, window(time.Now().Add(in), time.Hour))
			return sale{shop: s, id: must[salePayload](s.operator(), approveSaleMutation, application).Sale.ID}
		}
		early := buyer.requestCaptcha(schedule(10*time.Minute), nil).refusal()
		assert.Equal(t, "NOT_STARTED", early.Code)
		assert.InDelta(t, (9 * time.Minute).Milliseconds(), early.RetryAfterMs, 30_000)

		soon := schedule(3 * time.Second)
		id, answer := buyer.solvedWork(soon)
		var code string
		eventually(t, func(c *assert.CollectT) {
			code = buyer.refusalOf(soon, id, answer)
			assert.NotEqual(c, "NOT_STARTED", code)
		})
		assert.Empty(t, code)
	})

	s.step("with Redis down it still sells, and a sold-out sale issues no more", func(t *testing.T) {
		s.redis.Kill()
		buyer := s.buyer().at(first)
		id, answer := buyer.at(second).solvedWork(guarded)
		path, code := buyer.answer(guarded, id, answer)
		require.Empty(t, code)
		assert.Equal(t, "CAPTCHA_USED", buyer.refusalOf(guarded, id, answer))
		require.Equal(t, "ORDERED", buyer.settle(buyer.spend(guarded, path, 1)).code)
		guarded.awaitRemaining(0)
		assert.Equal(t, "SOLD_OUT", first.anonymous().requestCaptcha(guarded, nil).refusal().Code)
	})
	s.audit()
}
