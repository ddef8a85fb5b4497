package account

import (
	"context"
	"time"

	"seckill/ent"
	"seckill/ent/user"
	"seckill/internal/platform/fault"
)

// sessionLife is how long a session lasts without a refresh.
const sessionLife = 30 * 24 * time.Hour

var (
	errWrongLogin = fault.New(fault.InvalidCredentials, "The phone number or the password is wrong.")
	errSuspended  = fault.New(fault.AccountSuspended, "This account is suspended.")
)

// Session is what a client needs to stay signed in.
type Session struct {
	AccessToken  string
	ExpiresAt    time.Time
	RefreshToken string
	User         *ent.User
}

// Login starts a session for the owner of a phone number.
func (s *Service) Login(ctx context.Context, typedPhone, password string, from Origin) (*Session, error) {
	phone, err := s.parsePhone(typedPhone)
	if err != nil {
		return nil, err
	}
	found, err := s.db.User.Query().Where(user.Phone(phone)).Only(ctx)
	if ent.IsNotFound(err) {
		found = &ent.User{}
	} else if err != nil {
		return nil, err
	}
	matches, err := s.guess(ctx, phone, s.source(from, found.ID), password, found.PasswordHash)
	if err != nil {
		return nil, err
	}
	if !matches {
		return nil, errWrongLogin
	}
	return s.startSession(ctx, found)
}

// startSession checks the password's hash and the suspension under the user's
// row lock. A change to either thus comes first and refuses the session, or comes later and ends it.
func (s *Service) startSession(ctx context.Context, owner *ent.User) (*Session, error) {
	id, now := s.db.NewID(), s.db.Now()
	refresh, checked := firstRefreshToken(id), owner.PasswordHash
	err := s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		if owner, err = tx.User.UpdateOneID(owner.ID).SetLastLoginAt(now).AddLoginCount(1).Save(ctx); err != nil {
			return err
		}
		if owner.PasswordHash != checked {
			return errWrongLogin
		}
		if owner.Suspended {
			return errSuspended
		}
		return tx.Session.Create().SetID(id).SetUserID(owner.ID).
			SetRefreshHash(refresh.hash()).SetExpiresAt(now.Add(sessionLife)).Exec(ctx)
	})
	if err != nil {
		return nil, err
	}
	s.cacheLive(ctx, id)
	return s.tokensFor(owner, refresh)
}

func (s *Service) tokensFor(owner *ent.User, refresh refreshToken) (*Session, error) {
	token, expires, err := s.signAccessToken(owner, refresh.session())
	if err != nil {
		return nil, err
	}
	return &Session{AccessToken: token, ExpiresAt: expires, RefreshToken: refresh.String(), User: owner}, nil
}
