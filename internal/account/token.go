package account

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	"github.com/segmentio/encoding/json"

	"seckill/ent"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

const (
	accessLife = 15 * time.Minute
	// maxVerified bounds the tokens that an instance remembers, at about 200 bytes each.
	maxVerified = 500_000
	maxToken    = 1024
)

var (
	// ErrNoToken is the answer to a call that needs a session and names none.
	ErrNoToken  = fault.New(fault.Unauthenticated, "Log in, and send the access token as `Authorization: Bearer …`.")
	errBadToken = fault.New(fault.Unauthenticated, "The access token is not one that this server issued.")
)

type claims struct {
	jwt.RegisteredClaims
	Session uuid.UUID `json:"sid"`
	Role    user.Role `json:"role"`
	// Staff says that the user had an employer. What they may do for them is read from the database.
	Staff bool `json:"staff,omitzero"`
	// External lets a pass name its holder by the shop's own id, without a read of the user.
	External uuid.UUID `json:"ext,omitzero"`
}

type tokenHash [sha256.Size]byte

// identity is what a genuine access token says.
type identity struct {
	caller  access.Caller
	expires int64
	// unchecked is set until a store has said that its session is live.
	unchecked bool
	// staff is what the token claims.
	staff bool
}

func (s *Service) signAccessToken(owner *ent.User, session uuid.UUID) (string, time.Time, error) {
	expires := jwt.NewNumericDate(s.db.Now().Add(accessLife))
	var external uuid.UUID
	if owner.ExternalID != nil {
		external = access.ExternalHash(*owner.ExternalID)
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		RegisteredClaims: jwt.RegisteredClaims{Subject: owner.ID.String(), ExpiresAt: expires},
		Session:          session, Role: owner.Role, Staff: owner.EmployerID != nil, External: external,
	}).SignedString(s.accessKey.Bytes())
	return token, expires.Time, err
}

// signedClaims are claims as they are read back.
type signedClaims struct {
	User     uuid.UUID `json:"sub"`
	Expires  int64     `json:"exp"`
	Session  uuid.UUID `json:"sid"`
	Role     user.Role `json:"role"`
	Staff    bool      `json:"staff"`
	External uuid.UUID `json:"ext"`
}

// readClaims checks only that signAccessToken made a token, which every buyer's first call pays for. The key signs
// nothing else, so the header need not be read: the library's general parser takes several times as long.
func (s *Service) readClaims(token string) (read signedClaims, err error) {
	end := strings.LastIndexByte(token, '.')
	if end < 0 || len(token) > maxToken {
		return read, errBadToken
	}
	signature, err := base64.RawURLEncoding.DecodeString(token[end+1:])
	if err != nil || !hmac.Equal(signature, s.accessKey.Sum([]byte(token[:end]))) {
		return read, errBadToken
	}
	_, encoded, _ := strings.Cut(token[:end], ".")
	payload, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(payload, &read) != nil || read.User == uuid.Nil || read.Expires == 0 {
		return signedClaims{}, errBadToken
	}
	return read, nil
}

func (s *Service) parseAccessToken(token string) (identity, error) {
	read, err := s.readClaims(token)
	if err != nil {
		return identity{}, err
	}
	if s.db.Now().Unix() >= read.Expires {
		return identity{}, fault.ErrTokenExpired
	}
	caller := access.Caller{User: read.User, Session: read.Session, Role: read.Role, External: read.External}
	return identity{caller: caller, expires: read.Expires, unchecked: true, staff: read.Staff}, nil
}

// Authenticate returns the caller that an access token or API key stands for. Only the
// first sight of a token calls a store; the sweep tells of sessions that end later.
func (s *Service) Authenticate(ctx context.Context, token string) (access.Caller, error) {
	if token == "" {
		return access.Caller{}, ErrNoToken
	}
	hash := tokenHash(sha256.Sum256([]byte(token)))
	who, known := s.verified.GetIfPresent(hash)
	if !known || who.unchecked {
		var err error
		if IsKey(token) {
			who, err = s.lookUpKey(ctx, token, hash)
		} else if !known {
			who, err = s.parseAccessToken(token)
		}
		if err == nil && who.unchecked {
			who.caller, err = s.confirm(ctx, who.caller, who.staff)
		}
		if err != nil {
			return access.Caller{}, err
		}
		who.unchecked = false
		s.verified.Set(hash, who)
	}
	return s.changes.apply(who.caller)
}

// confirm asks a store whether a token's session is live. A token that claims more than a buyer's rights
// gets those that this database has for its user, as a copy of the database may have signed it.
func (s *Service) confirm(ctx context.Context, claimed access.Caller, staff bool) (access.Caller, error) {
	if claimed.Role == user.RoleBuyer && !staff {
		live, err := s.lookUps.Do(ctx, struct{}{}, claimed.Session)
		if err == nil && !live {
			err = fault.ErrSessionEnded
		}
		return claimed, err
	}
	stored, err := s.liveSessions.Load(ctx, claimed.Session)
	if stored == nil || stored.UserID != claimed.User {
		return access.Caller{}, cmp.Or[error](err, fault.ErrSessionEnded)
	}
	held, err := rightsOf(ctx, s.db.User, stored.Edges.User)
	return held.giveTo(claimed), err
}

// Recognize is Authenticate without the stores. It is good enough to say whose calls to count, and for nothing else.
func (s *Service) Recognize(token string) (access.Caller, bool) {
	if token == "" {
		return access.Caller{}, false
	}
	who, err := s.identify(token)
	if err != nil {
		return access.Caller{}, false
	}
	caller, err := s.changes.apply(who.caller)
	return caller, err == nil
}

// IssuedTo names the user of a genuine token, also of one that no longer admits them, without a store. It is for the log alone.
// It returns uuid.Nil for any other token, and for an API key that this instance has not checked.
func (s *Service) IssuedTo(token string) (owner uuid.UUID, expired bool) {
	if IsKey(token) {
		who, _ := s.verified.GetIfPresent(sha256.Sum256([]byte(token)))
		return who.caller.User, false
	}
	read, err := s.readClaims(token)
	return read.User, err == nil && s.db.Now().Unix() >= read.Expires
}

// identify returns what a token says, without asking a store whether its session is live.
func (s *Service) identify(token string) (identity, error) {
	hash := tokenHash(sha256.Sum256([]byte(token)))
	if who, known := s.verified.GetIfPresent(hash); known {
		return who, nil
	}
	who, err := s.parseAccessToken(token)
	if err == nil {
		// Authenticate usually follows, and need not parse it again.
		s.verified.SetIfAbsent(hash, who)
	}
	return who, err
}

// WhileSignedIn returns a context that ends when the token expires or its
// session ends, with that as its cause. For a token that is no good to begin
// with it never does: such a stream is as anonymous as one without.
func (s *Service) WhileSignedIn(ctx context.Context, token string) (context.Context, context.CancelFunc) {
	if id, ok := keyID(token); ok {
		return s.whileKeyHolds(ctx, id)
	}
	who, err := s.identify(token)
	if err != nil {
		return context.WithCancel(ctx)
	}
	ctx, expire := context.WithDeadlineCause(ctx, time.Unix(who.expires, 0), fault.ErrTokenExpired)
	ctx, end := context.WithCancelCause(ctx)
	// A stream that a shop's rights have opened must not outlast them.
	unwatch := s.changes.watch(who.caller.Session, func(change sessionChange) {
		if change.ended {
			end(fault.ErrSessionEnded)
		} else if who.staff || change.wasStaff {
			end(fault.ErrRoleChanged)
		}
	})
	return ctx, func() {
		unwatch()
		end(nil)
		expire()
	}
}
