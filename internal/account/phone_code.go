package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"math/big"
	"net/netip"
	"regexp"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/phonecode"
	"seckill/ent/predicate"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

const (
	codeLife  = 5 * time.Minute
	codeTries = 5
	codeKept  = 24 * time.Hour

	// One number gets so many codes in codeLife, and in codeKept.
	codesAtOnce, codesInADay = 3, 10
	// addressShare is how many times fewer codes one address gets than the whole shop.
	addressShare = 10
)

var (
	errNoCodes     = fault.Because(fault.InvalidState, "NO_PHONE_CODES", "This shop sends no codes. Its operator switches them on with --phone-code-url.")
	errCodeNeeded  = fault.Invalid("code", "EMPTY", "is needed; requestPhoneCode sends one")
	errCodeForm    = fault.Invalid("code", "BAD_CODE", "must be the six digits from the message")
	errCodeWrong   = fault.Because(fault.InvalidCredentials, "CODE_WRONG", "The code is wrong. Only the latest one counts.").At("code")
	errCodeExpired = fault.Because(fault.InvalidCredentials, "CODE_EXPIRED", "The code has expired, or is used up. Request a new one.").At("code")
	errCodeNotSent = &fault.Error{Code: fault.Unavailable, Message: "The code could not be sent. Send the same call again.", RetryAfter: 2 * time.Second}

	sixDigits = regexp.MustCompile(`^\d{6}$`)
)

// PhoneCodes is how a shop proves that a number is its holder's.
type PhoneCodes struct {
	// Send is nil in the demo, which shows each code to whoever asked for it and lets people register without one.
	// It fails only if the code is known not to have gone out.
	Send func(context.Context, PhoneCode) error
	// PerHour is the most that the whole shop sends.
	PerHour int
}

// PhoneCode is a code on its way to a phone.
type PhoneCode struct {
	Phone, Digits string
	ExpiresAt     time.Time
}

// RequestPhoneCode has a code sent. It looks up no account, so its answer cannot tell of one. It returns the digits only in the demo.
func (s *Service) RequestPhoneCode(ctx context.Context, typedPhone string, from netip.Addr) (*PhoneCode, error) {
	if s.signIn.Codes == nil {
		return nil, errNoCodes
	}
	phone, err := s.parsePhone(typedPhone)
	if err != nil {
		return nil, err
	}
	number, _ := rand.Int(rand.Reader, big.NewInt(1_000_000))
	id, now, address := s.db.NewID(), s.db.Now(), s.codeHash("address", from.String())
	code := PhoneCode{Phone: phone, Digits: fmt.Sprintf("%06d", number), ExpiresAt: now.Add(codeLife)}
	// The first look keeps a crowd that is over a limit from queueing for the lock.
	if err := s.checkCodeLimits(ctx, s.db.PhoneCode, phone, address); err != nil {
		return nil, err
	}
	err = s.db.Write(ctx, func(tx *ent.Tx) error {
		if err := s.db.Lock(ctx, tx, "phone codes"); err != nil {
			return err
		}
		if err := s.checkCodeLimits(ctx, tx.PhoneCode, phone, address); err != nil {
			return err
		}
		return tx.PhoneCode.Create().SetID(id).SetPhone(s.codeHash("phone", phone)).SetAddress(address).
			SetDigits(s.codeHash(id.String(), code.Digits)).SetSentAt(now).Exec(ctx)
	})
	if err != nil || s.signIn.Codes.Send == nil {
		return &code, err
	}
	if s.signIn.Codes.Send(ctx, code) != nil {
		// The number may ask again. The address and the shop are still charged, so that a failing endpoint is not flooded.
		_ = s.db.Write(ctx, func(tx *ent.Tx) error { return tx.PhoneCode.UpdateOneID(id).SetPhone(uuid.Nil).Exec(ctx) })
		return nil, errCodeNotSent
	}
	code.Digits = ""
	return &code, nil
}

func (s *Service) codeHash(kind, value string) uuid.UUID {
	return uuid.UUID(s.codeKey.Sum([]byte(kind + " " + value)))
}

func (s *Service) checkCodeLimits(ctx context.Context, codes *ent.PhoneCodeClient, phone string, address uuid.UUID) error {
	toPhone, perHour := phonecode.Phone(s.codeHash("phone", phone)), s.signIn.Codes.PerHour
	for _, limit := range []struct {
		which  []predicate.PhoneCode
		most   int
		within time.Duration
		whose  string
	}{
		{[]predicate.PhoneCode{toPhone}, codesInADay, codeKept, "This number"},
		{[]predicate.PhoneCode{toPhone}, codesAtOnce, codeLife, "This number"},
		{[]predicate.PhoneCode{phonecode.Address(address)}, max(perHour/addressShare, codesAtOnce), time.Hour, "Your address"},
		{nil, perHour, time.Hour, "The shop"},
	} {
		oldest, err := codes.Query().Where(limit.which...).Where(phonecode.SentAtGT(s.db.Now().Add(-limit.within))).
			Order(phonecode.BySentAt(sql.OrderDesc())).Offset(limit.most - 1).First(ctx)
		if err == nil {
			return &fault.Error{
				Code: fault.RateLimited, Message: limit.whose + " has had too many codes for now.", RetryAfter: s.db.Until(oldest.SentAt.Add(limit.within)),
			}
		} else if !ent.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func parseCode(typed string) (string, error) {
	digits := text.Compact(typed)
	if digits == "" {
		return "", errCodeNeeded
	} else if !sixDigits.MatchString(digits) {
		return "", errCodeForm
	}
	return digits, nil
}

// checkCode counts a wrong try under the row's lock, so that tries at once cannot outrun the count.
// A right code stays good until the action that it allows commits together with spend.
func (s *Service) checkCode(ctx context.Context, phone, digits string) (spend func(*ent.Tx) error, err error) {
	var latest *ent.PhoneCode
	var refusal error
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		latest, err = tx.PhoneCode.Query().Where(phonecode.Phone(s.codeHash("phone", phone)), store.ForUpdate()).
			Order(phonecode.BySentAt(sql.OrderDesc()), phonecode.ByID(sql.OrderDesc())).First(ctx)
		switch {
		case err != nil && !ent.IsNotFound(err):
			return err
		case err != nil, latest.Spent, latest.Tries >= codeTries, s.db.Since(latest.SentAt) >= codeLife:
			refusal = errCodeExpired
		case latest.Digits != s.codeHash(latest.ID.String(), digits):
			refusal = errCodeWrong
			return latest.Update().AddTries(1).Exec(ctx)
		}
		return nil
	})
	return func(tx *ent.Tx) error {
		spent, err := tx.PhoneCode.Update().Where(phonecode.ID(latest.ID), phonecode.Spent(false)).SetSpent(true).Save(ctx)
		if err == nil && spent == 0 {
			return errCodeExpired
		}
		return err
	}, cmp.Or(err, refusal)
}

// PurgePhoneCodes deletes those that no limit counts any more.
func (s *Service) PurgePhoneCodes(ctx context.Context) error {
	old := phonecode.SentAtLT(s.db.Now().Add(-codeKept))
	if found, err := s.db.PhoneCode.Query().Where(old).Exist(ctx); !found {
		return err
	}
	return s.db.Write(ctx, func(tx *ent.Tx) error {
		_, err := tx.PhoneCode.Delete().Where(old).Exec(ctx)
		return err
	})
}
