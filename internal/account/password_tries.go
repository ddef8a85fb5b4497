package account

import (
	"context"
	"net/netip"

	"github.com/google/uuid"
)

// Origin is where a login comes from.
type Origin struct {
	Address netip.Addr
	// Token is the access token that came with the call, if any.
	Token string
}

// source names whose tries a login uses. A device that once had a session of
// the account has its own, which not even a stranger at the same address can use up.
func (s *Service) source(from Origin, owner uuid.UUID) [16]byte {
	if parsed, err := s.readClaims(from.Token); err == nil && parsed.User == owner {
		return parsed.Session
	}
	return from.Address.As16()
}

// guess checks a password, unless too many were wrong. A number without an
// account is limited like any other, so that the limit does not tell them apart.
func (s *Service) guess(ctx context.Context, phone string, source [16]byte, password, hash string) (bool, error) {
	undo, err := s.limits.Guess(ctx, phone, source)
	if err != nil {
		return false, err
	}
	matches, err := s.hasher.matches(ctx, password, hash)
	if matches || err != nil {
		undo()
	}
	return matches, err
}
