// Package captcha sets a buyer a small task before a path is issued. A
// challenge is a signed token and is stored nowhere; only that it was tried is
// remembered, in the instance and in Redis.
package captcha

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/sign"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

const (
	// Lead is how long before a sale's start its challenges can be had.
	Lead = time.Minute
	// life counts from the sale's start, for a challenge that was fetched before it.
	life = 2 * time.Minute
	// maxAnswer bounds an answer as typed, in bytes.
	maxAnswer = 100

	// makeWait is how long a request waits for its turn before it is told BUSY.
	makeWait       = time.Second
	maxMakeWaiters = 256
)

// A token carries its kind, its expiry, a nonce and a keyed hash of the answer, at these offsets.
const (
	expiryAt    = 1
	nonceAt     = expiryAt + 8
	proofAt     = nonceAt + len(nonce{})
	payloadSize = proofAt + proofSize

	proofSize = 16
)

var (
	errRequired = refusal(fault.CaptchaRequired, "captcha", "This sale asks for a captcha. Call requestCaptcha, and send its id and answer.")
	errInvalid  = refusal(fault.InvalidCaptcha, "captcha.id", "This captcha was not issued to you for this sale. Request a new one.")
	errExpired  = refusal(fault.CaptchaExpired, "captcha.id", "The captcha has expired. Request a new one.")
	errUsed     = refusal(fault.CaptchaUsed, "captcha.id", "The captcha has had its one try. Request a new one.")
	errWrong    = refusal(fault.CaptchaWrong, "captcha.answer", "The answer is wrong. Request a new captcha.")
	errBlank    = refusal(fault.CaptchaRequired, "captcha.answer", "The captcha's answer is empty.")
	errNoNumber = fault.Invalid("captcha.answer", "NOT_A_NUMBER", "must be a whole number, in digits")

	errMakersBusy = &fault.Error{
		Code: fault.Busy, Message: "Many people are asking for a captcha. Send the same call again.", RetryAfter: makeWait,
	}
)

func refusal(code fault.Code, field, message string) *fault.Error {
	return &fault.Error{Code: code, Field: field, Message: message}
}

// Kinds is a set of kinds of captcha.
type Kinds = column.CaptchaKinds

// The kinds of captcha. The answer to each is a number.
const (
	Picture     = column.Picture
	ProofOfWork = column.ProofOfWork
)

// Service issues and checks challenges.
type Service struct {
	tokenKey, answerKey *sign.Key
	tries               *tries
	cores               *batch.Cores
	pictures            pictures
	now                 func() time.Time
}

// New returns the service. Redis may be nil. now is a clock that all instances share.
func New(redis *store.Redis, secret string, now func() time.Time) *Service {
	return &Service{
		now:      now,
		tokenKey: sign.NewKey(secret, "captcha"), answerKey: sign.NewKey(secret, "captcha answer"),
		tries: newTries(redis),
		cores: batch.NewCores(maxMakeWaiters, makeWait, errMakersBusy),
	}
}

// Challenge is a task for one buyer and one sale. It has either a Picture or Work.
type Challenge struct {
	ID        string
	ExpiresAt time.Time
	// Picture is a PNG in a data: URL.
	Picture string
	Work    *Work
}

// Answer is what a buyer sends back, as typed.
type Answer struct{ ID, Text string }

// Issue makes a challenge of one kind for a sale that starts, or started, at startsAt.
func (s *Service) Issue(ctx context.Context, kind Kinds, sale, buyer uuid.UUID, startsAt time.Time) (Challenge, error) {
	if err := s.cores.Take(ctx); err != nil {
		return Challenge{}, err
	}
	defer s.cores.Release()

	var challenge Challenge
	var solution int
	var err error
	if kind == Picture {
		challenge.Picture, solution, err = s.pictures.next()
	} else {
		challenge.Work, solution, err = newWork()
	}
	challenge.ExpiresAt = s.now().Add(life + min(max(startsAt.Sub(s.now()), 0), Lead)).Truncate(time.Millisecond)
	challenge.ID = s.seal(kind, sale, buyer, challenge.ExpiresAt, solution)
	return challenge, err
}

func (s *Service) seal(kind Kinds, sale, buyer uuid.UUID, expiresAt time.Time, solution int) string {
	var n nonce
	_, _ = rand.Read(n[:])
	expiry := binary.BigEndian.AppendUint64(nil, uint64(expiresAt.UnixMilli()))
	return s.tokenKey.Seal(slices.Concat([]byte{byte(kind)}, expiry, n[:], s.proof(n, solution)), slices.Concat(sale[:], buyer[:]))
}

// proof is keyed, because there are few enough answers to hash them all.
func (s *Service) proof(n nonce, solution int) []byte {
	return s.answerKey.Sum(n[:], []byte(strconv.Itoa(solution)))[:proofSize]
}

// Check passes a right answer to a challenge of an accepted kind. Any number uses up the challenge's one try.
func (s *Service) Check(ctx context.Context, accepted Kinds, sale, buyer uuid.UUID, answer Answer) error {
	if accepted == 0 {
		return nil
	}
	id := strings.TrimSpace(answer.ID)
	if id == "" {
		return errRequired
	}
	payload, genuine := s.tokenKey.Open(id, payloadSize, slices.Concat(sale[:], buyer[:]))
	if !genuine || Kinds(payload[0])&accepted == 0 {
		return errInvalid
	}
	if s.now().UnixMilli() >= int64(binary.BigEndian.Uint64(payload[expiryAt:])) {
		return errExpired
	}
	number, err := readNumber(answer.Text)
	if err != nil {
		return err
	}
	n := nonce(payload[nonceAt:])
	if err := s.tries.use(ctx, n); err != nil {
		return err
	}
	if !hmac.Equal(payload[proofAt:], s.proof(n, number)) {
		return errWrong
	}
	return nil
}

// Restore gives back the try of an answer that has passed Check, so that the call which then failed can be repeated.
func (s *Service) Restore(ctx context.Context, sale, buyer uuid.UUID, answer Answer) {
	if payload, genuine := s.tokenKey.Open(strings.TrimSpace(answer.ID), payloadSize, slices.Concat(sale[:], buyer[:])); genuine {
		s.tries.restore(ctx, nonce(payload[nonceAt:]))
	}
}

func readNumber(typed string) (int, error) {
	if len(typed) > maxAnswer {
		return 0, errNoNumber
	}
	digits := strings.Join(strings.Fields(text.Narrow(typed)), "")
	if digits == "" {
		return 0, errBlank
	}
	number, err := strconv.Atoi(digits)
	if err != nil {
		return 0, errNoNumber
	}
	return number, nil
}
