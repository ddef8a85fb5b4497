// Package account owns users, their sessions and their API keys. The database has the last
// word on them; Redis and each instance's memory only save it work.
package account

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/maypok86/otter/v2"

	"seckill/ent"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/guard/limit"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/cache"
	"seckill/internal/platform/sign"
	"seckill/internal/platform/store"
)

// Service signs users in and says who is calling.
type Service struct {
	db     *store.DB
	redis  *store.Redis
	limits *limit.Limits
	signIn SignInMethods
	// region supplies the country code of phone numbers that lack one.
	region     string
	hasher     *hasher
	accessKey  *sign.Key
	refreshKey *sign.Key
	permitKey  *sign.Key
	codeKey    *sign.Key

	users        *batch.Loader[ent.User]
	keys         *batch.Loader[ent.Session]
	liveSessions *batch.Loader[ent.Session]
	tokenLogins  batch.Group[loginSource, tokenLogin, *ent.User]
	renewals     batch.Group[struct{}, renewal, *ent.User]
	verified     cache.Cache[tokenHash, identity]
	lookUps      batch.Group[struct{}, uuid.UUID, bool]
	changes      *changes
}

// New returns the service. SweepChanges must run once before it answers callers, and often after that.
func New(db *store.DB, redis *store.Redis, limits *limit.Limits, signIn SignInMethods, secret, region string) *Service {
	s := &Service{
		db: db, redis: redis, limits: limits, signIn: signIn, region: region,
		hasher:     newHasher(),
		accessKey:  sign.NewKey(secret, "access token"),
		refreshKey: sign.NewKey(secret, "refresh token"),
		permitKey:  sign.NewKey(secret, "rehearsal pass"),
		codeKey:    sign.NewKey(secret, "phone code"),
		changes:    newChanges(),
		verified: otter.Must(&otter.Options[tokenHash, identity]{
			MaximumSize: maxVerified,
			ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[tokenHash, identity]) time.Duration {
				// By a clock that is behind the one that signed it, a token would outlast the memory of its logout.
				return min(db.Until(time.Unix(e.Value.expires, 0)), accessLife)
			}),
		}),
		users: batch.NewLoader(func(u *ent.User) uuid.UUID { return u.ID },
			func(ctx context.Context, ids []uuid.UUID) ([]*ent.User, error) {
				return db.User.Query().Where(store.IDIn(user.FieldID, ids)).All(ctx)
			}),
	}
	s.lookUps.Size, s.lookUps.Run = lookUpSize, s.areLive
	s.tokenLogins.Size, s.tokenLogins.Run = generateSize, s.startSessions
	s.renewals.Size, s.renewals.Run = lookUpSize, s.renewSessions
	s.liveSessions = batch.NewLoader(func(found *ent.Session) uuid.UUID { return found.ID }, s.findLiveSessions)
	s.keys = batch.NewLoader(func(key *ent.Session) uuid.UUID { return key.ID }, func(ctx context.Context, ids []uuid.UUID) ([]*ent.Session, error) {
		return db.Session.Query().Where(session.IDIn(ids...), session.KeyNameNotNil()).All(ctx)
	})
	return s
}

// Close stops the cache's housekeeping, and hangs up on the identity provider.
func (s *Service) Close() {
	s.verified.StopAllGoroutines()
	if s.signIn.Provider != nil {
		s.signIn.Provider.Close()
	}
}

// User returns a user, or nil if there is none.
func (s *Service) User(ctx context.Context, id uuid.UUID) (*ent.User, error) {
	return s.users.Load(ctx, id)
}

// SignInMethods returns how people come by an account here.
func (s *Service) SignInMethods() SignInMethods { return s.signIn }
