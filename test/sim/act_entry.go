package sim

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"seckill/test/check"
)

// rotationGap is longer than a pass is in use. After two rotations it would rightly be refused.
const rotationGap = 10 * time.Second

func (a *actor) rotatePassSecret() { a.rotate(oneOf(a.day, a.merchants...)) }

// rotate installs the new secret a little later, so that passes of the one before are in use meanwhile.
func (a *actor) rotate(of *merchant) {
	if of.rotating {
		return
	}
	of.rotating = true
	key := a.names.next("rotation")
	told := a.call(a.as(a.accounts[of.id]), request{
		Call: check.Call{Field: "rotatePassSecret", Targets: []string{of.id}, Key: key}, args: vars{"merchantId": of.id, "idempotencyKey": key},
		made: func(c *check.Call, r reply) { c.Made = a.names.of("secret", r.Secret) },
	})
	if !told.call.Succeeded() {
		// An earlier try may have left the secret in use as the previous one, which another rotation would end.
		return
	}
	if of.secret != "" {
		a.pause(a.upTo(3 * time.Second))
	}
	of.secret = told.Secret
	a.spawn(func(a *actor) {
		a.pause(rotationGap)
		of.rotating = false
	})
}

// showPass mostly adds a right pass to a request, and sometimes another buyer's or none.
func (a *actor) showPass(s *sale, by *session, about *check.Call, input vars) {
	secret := s.goods.merchant.secret
	if s.PassUntil == nil || secret == "" || a.chance(10) {
		return
	}
	claims := jwt.MapClaims{"sub": a.operator.account, "sale": s.ID, "exp": time.Now().Add(time.Hour).Unix()}
	if !a.chance(4) {
		about.Pass, about.Person = true, a.accounts[by.account].person
		claims["sub"], claims["person"] = by.account, about.Person
	}
	pass, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
	a.must(err)
	input["pass"] = pass
}

type captchaReply struct {
	ID          string
	ProofOfWork struct {
		Nonce, Salt, KeyPrefix string
		Cost, KeyLength        int
	}
}

// answerCaptcha solves the first captcha of the day. The others get an answer that is never right.
func (a *actor) answerCaptcha(s *sale, by *session, about *check.Call, input vars) {
	if !s.Captcha {
		return
	}
	kind := "PROOF_OF_WORK"
	if a.solvedCaptcha && a.chance(10) {
		kind = "PICTURE"
	}
	told := a.call(by, request{Call: check.Call{Field: "requestCaptcha", Sale: s.ID}, args: vars{"input": vars{"saleId": s.ID, "kind": kind}}})
	if told.Captcha == nil {
		return
	}
	answer := 99999
	if !a.solvedCaptcha {
		a.solvedCaptcha, about.Captcha, answer = true, a.names.next("captcha"), a.solve(*told.Captcha)
	}
	input["captcha"] = vars{"id": told.Captcha.ID, "answer": strconv.Itoa(answer)}
}

func (a *actor) solve(c captchaReply) int {
	work := c.ProofOfWork
	nonce, err := hex.DecodeString(work.Nonce)
	a.must(err)
	salt, err := hex.DecodeString(work.Salt)
	a.must(err)
	for counter := 0; ; counter++ {
		key, err := pbkdf2.Key(sha256.New, string(binary.BigEndian.AppendUint32(nonce, uint32(counter))), salt, work.Cost, work.KeyLength)
		a.must(err)
		if strings.HasPrefix(hex.EncodeToString(key), work.KeyPrefix) {
			return counter
		}
	}
}

func (a *actor) disqualify() {
	if a.chance(50) {
		a.pickOrder("UNPAID", "PAID")
	}
	s := a.pickSale(a.isLive)
	buyers := []string{a.pickBuyer().account}
	if a.chance(20) {
		buyers = append(buyers, oneOf(a.day, a.buyers...).account)
	}
	if s == nil || buyers[0] == "" || buyers[len(buyers)-1] == "" {
		return
	}
	a.call(a.asMerchant(s.goods.merchant), request{
		Call: check.Call{Field: "disqualify", Sale: s.ID, Targets: buyers}, args: vars{"saleId": s.ID, "buyerIds": buyers, "reason": "One card for many accounts"},
	})
	if a.chance(30) {
		a.erase(a.sessionOf(a.accounts[buyers[0]]), buyers[0])
	}
}
