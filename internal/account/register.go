package account

import (
	"cmp"
	"context"
	"crypto/rand"

	"seckill/ent"
	"seckill/ent/user"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

const maxNickname = 50

// Registration is a new user's details, as typed.
type Registration struct {
	Phone    string
	Password string
	Nickname *string
	// Code proves the number. Only Register reads it.
	Code *string
}

// Register makes a buyer and signs them in.
func (s *Service) Register(ctx context.Context, details Registration) (*Session, error) {
	if !s.signIn.Register {
		return nil, fault.New(fault.RegistrationClosed, "This shop takes no registrations here. %s", s.signIn.Advice())
	}
	created, err := s.add(ctx, details, user.RoleBuyer, s.signIn.proofOfPhone(details.Code))
	if err != nil {
		return nil, err
	}
	return s.startSession(ctx, created)
}

// Add makes a user of any role, for whose number the one who runs the shop vouches.
func (s *Service) Add(ctx context.Context, details Registration, role user.Role) (*ent.User, error) {
	return s.add(ctx, details, role, byOperator)
}

// proof is how it is known that a number is the new user's.
type proof int

const (
	unproved proof = iota
	byCode
	byOperator
)

func (d SignInMethods) proofOfPhone(code *string) proof {
	if d.NeedsCode() || (d.Codes != nil && code != nil && !text.IsEmpty(*code)) {
		return byCode
	}
	return unproved
}

func (s *Service) add(ctx context.Context, details Registration, role user.Role, proved proof) (*ent.User, error) {
	phone, phoneErr := s.parsePhone(details.Phone)
	nickname, nicknameErr := text.Optional(text.Line, "nickname", details.Nickname, maxNickname)
	digits, err := parseCode(*cmp.Or(details.Code, new("")))
	if proved != byCode {
		err = nil
	}
	if err := fault.All(phoneErr, checkPassword("password", details.Password), nicknameErr, err); err != nil {
		return nil, err
	}
	spend := func(*ent.Tx) error { return nil }
	if proved == byCode {
		if spend, err = s.checkCode(ctx, phone, digits); err != nil {
			return nil, err
		}
	}
	if nickname == nil {
		nickname = new(randomNickname())
	}
	hash, err := s.hasher.hash(ctx, details.Password)
	if err != nil {
		return nil, err
	}

	var created *ent.User
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		created, err = tx.User.Create().SetPhone(phone).SetPasswordHash(hash).SetVouched(proved != unproved).
			SetNickname(*nickname).SetRole(role).SetRegisteredAt(s.db.Now()).Save(ctx)
		if err != nil {
			return err
		}
		return spend(tx)
	})
	if store.IsDuplicate(err) {
		return nil, &fault.Error{Code: fault.PhoneTaken, Field: "phone", Message: "This phone number already has an account."}
	}
	return created, err
}

// randomNickname owes nothing to the phone number, because merchants see it.
func randomNickname() string { return "User " + rand.Text()[:6] }
