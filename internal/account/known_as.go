package account

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent/predicate"
	"seckill/ent/user"
	"seckill/internal/platform/text"
)

// KnownAs returns the users whose phone number or external id some text is. Any other text names nobody.
func (s *Service) KnownAs(ctx context.Context, typed string) ([]uuid.UUID, error) {
	var named []predicate.User
	if phone, err := s.parsePhone(typed); err == nil {
		named = append(named, user.Phone(phone))
	}
	if s.signIn.Provider != nil {
		named = append(named, user.And(user.Issuer(s.signIn.Provider.Issuer()), user.ExternalIDIn(typed, text.Narrow(typed))))
	}
	if len(named) == 0 {
		return nil, nil
	}
	return s.db.User.Query().Where(user.Or(named...)).IDs(ctx)
}
