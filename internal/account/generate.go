package account

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/user"
	"seckill/internal/platform/fault"
)

const (
	// MaxGenerated is the most buyers that one call of Generate makes.
	MaxGenerated = 1_000_000
	// generateSize keeps a bulk insert short: SQLite binds parameters in quadratic time.
	generateSize = 250
)

// Tokens are those of a session.
type Tokens struct{ Access, Refresh string }

// Generate makes signed-in test buyers. They have no phone or password, and their sessions
// end after 15 minutes unless they are renewed. A rehearsal, if given, marks them as its own.
func (s *Service) Generate(ctx context.Context, count int, rehearsal *uuid.UUID) ([]Tokens, error) {
	if count < 1 || count > MaxGenerated {
		return nil, fault.Invalid("count", "OUT_OF_RANGE", "must be between {min} and {max}", 1, MaxGenerated)
	}
	tokens := make([]Tokens, 0, count)
	for len(tokens) < count {
		size, now := min(generateSize, count-len(tokens)), s.db.Now()
		var sessions []*ent.Session
		refresh := make([]refreshToken, size)
		err := s.db.Write(ctx, func(tx *ent.Tx) error {
			buyers, err := tx.User.MapCreateBulk(make([]struct{}, size), func(create *ent.UserCreate, _ int) {
				create.SetNickname(randomNickname()).SetRole(user.RoleBuyer).SetRegisteredAt(now).SetNillableRehearsal(rehearsal)
			}).Save(ctx)
			if err != nil {
				return err
			}
			sessions, err = tx.Session.MapCreateBulk(buyers, func(create *ent.SessionCreate, i int) {
				refresh[i] = firstRefreshToken(s.db.NewID())
				create.SetID(refresh[i].session()).SetRefreshHash(refresh[i].hash()).SetUserID(buyers[i].ID).SetExpiresAt(now.Add(accessLife))
			}).Save(ctx)
			return err
		})
		if err != nil {
			return nil, err
		}
		ids := make([]uuid.UUID, size)
		for i, session := range sessions {
			token, _, err := s.signAccessToken(&ent.User{ID: session.UserID, Role: user.RoleBuyer}, session.ID)
			if err != nil {
				return nil, err
			}
			ids[i], tokens = session.ID, append(tokens, Tokens{Access: token, Refresh: refresh[i].String()})
		}
		s.cacheLive(ctx, ids...)
	}
	return tokens, nil
}
