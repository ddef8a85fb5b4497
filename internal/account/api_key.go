package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/predicate"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

// An API key is a session that has a name and never runs out, so all that ends
// or changes a session reaches keys too. Its text is a prefix, and then in
// hex the session's id and the secret.
const (
	keyPrefix       = "seckill_key_"
	readOnlyPrefix  = keyPrefix + "ro_"
	readWritePrefix = keyPrefix + "rw_"
	keySecret       = 24
	maxKeys         = 20
	maxKeyName      = 100
)

var (
	never = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

	errNoScopes = fault.Invalid("scopes", "EMPTY", "must not be empty; leave it out for all")
	errBadKey   = fault.New(fault.Unauthenticated, "The API key has been revoked, or is not one that this server issued.")
)

// IsKey tells an API key, good or not, from an access token.
func IsKey(token string) bool { return strings.HasPrefix(token, keyPrefix) }

// IsReadOnlyKey needs no store: the stored hash covers the prefix, so a key with another prefix is no key.
func IsReadOnlyKey(token string) bool { return strings.HasPrefix(token, readOnlyPrefix) }

func prefixOf(readOnly bool) string {
	if readOnly {
		return readOnlyPrefix
	}
	return readWritePrefix
}

func keyID(token string) (uuid.UUID, bool) {
	if !IsKey(token) || len(token) != len(readOnlyPrefix)+hex.EncodedLen(16+keySecret) {
		return uuid.Nil, false
	}
	id, err := uuid.Parse(token[len(readOnlyPrefix):][:hex.EncodedLen(16)])
	return id, err == nil
}

func liveKeysOf(owner uuid.UUID) predicate.Session {
	return session.And(session.UserID(owner), session.KeyNameNotNil(), session.Ended(false))
}

// loginsOf leaves out the user's keys: a new password must not stop their warehouse.
func loginsOf(owner uuid.UUID) predicate.Session {
	return session.And(session.UserID(owner), session.KeyNameIsNil())
}

// CreateKey makes an API key for the caller, and returns its text for the only time.
func (s *Service) CreateKey(ctx context.Context, caller access.Caller, name string, readOnly bool, scopes access.Scopes) (key *ent.Session, token string, err error) {
	name, err = text.Line("name", name, maxKeyName)
	if scopes == 0 {
		err = errNoScopes
	}
	if err != nil {
		return nil, "", err
	}
	id, secret := s.db.NewID(), make([]byte, keySecret)
	_, _ = rand.Read(secret)
	token = prefixOf(readOnly) + hex.EncodeToString(id[:]) + hex.EncodeToString(secret)
	hash := sha256.Sum256([]byte(token))

	err = s.db.Write(ctx, func(tx *ent.Tx) error {
		// Under this lock a demotion or a suspension comes first and refuses the key, or comes later and ends it.
		owner, err := tx.User.Query().Where(user.ID(caller.User), store.ForChange).Only(ctx)
		if err != nil {
			return err
		}
		if owner.Suspended {
			return fault.ErrSessionEnded
		}
		has, err := rightsOf(ctx, tx.User, owner)
		if caller = has.giveTo(caller); err != nil {
			return err
		}
		if scopes&^caller.Scopes() != 0 {
			return fault.Invalid("scopes", "MORE_THAN_OWN", "must be among your own, which are {scopes}", strings.Join(caller.Scopes().Names(), ", "))
		}
		if caller.Staff.ReadOnly && !readOnly {
			return fault.Invalid("readOnly", "MORE_THAN_OWN", "must be true, as you may only read")
		}
		held, err := tx.Session.Query().Where(liveKeysOf(owner.ID)).Count(ctx)
		if err := cmp.Or(err, caller.RequireMerchant()); err != nil {
			return err
		}
		if held >= maxKeys {
			return fault.Because(fault.LimitReached, "TOO_MANY", "You have {max} API keys, which is the limit. Revoke one first.", maxKeys)
		}
		key, err = tx.Session.Create().SetID(id).SetUserID(owner.ID).SetExpiresAt(never).
			SetKeyName(name).SetKeyHash(hash[:]).SetReadOnly(readOnly).SetScopes(strings.Join(scopes.Names(), " ")).Save(ctx)
		return err
	})
	if err != nil {
		return nil, "", err
	}
	return key, token, nil
}

// KeyHint is how a key's text starts. It gives away nothing of the secret.
func KeyHint(key *ent.Session) string { return prefixOf(key.ReadOnly) + hex.EncodeToString(key.ID[:8]) }

// KeyCreatedAt reads the time that a version 7 id starts with.
func KeyCreatedAt(key *ent.Session) time.Time { return time.Unix(key.ID.Time().UnixTime()).UTC() }

// Keys lists the caller's keys or, for an operator, another owner's, newest first. A merchant's include those of their staff.
func (s *Service) Keys(ctx context.Context, caller access.Caller, owner *uuid.UUID) ([]*ent.Session, error) {
	owners := []uuid.UUID{*cmp.Or(owner, &caller.User)}
	if !caller.IsStaff() || owners[0] != caller.User {
		if caller.IsStaff() || !caller.Manages(owners[0]) {
			return nil, fault.New(fault.Forbidden, "Only operators may name another owner.")
		}
		staff, err := s.db.User.Query().Where(user.EmployerID(owners[0])).IDs(ctx)
		if err != nil {
			return nil, err
		}
		owners = append(owners, staff...)
	}
	return s.db.Session.Query().Where(session.UserIDIn(owners...), session.KeyNameNotNil(), session.Ended(false)).Order(ent.Desc(session.FieldID)).All(ctx)
}

// RevokeKey ends a key for good. Its row stays, as histories refer to it.
func (s *Service) RevokeKey(ctx context.Context, caller access.Caller, id uuid.UUID) (*ent.Session, error) {
	key, err := s.db.Session.Query().Where(session.ID(id), session.KeyNameNotNil()).WithUser().Only(ctx)
	mayRevoke := func(owner *ent.User) bool {
		return owner.ID == caller.User || (!caller.IsStaff() && caller.Manages(*cmp.Or(owner.EmployerID, &owner.ID)))
	}
	if ent.IsNotFound(err) || (err == nil && !mayRevoke(key.Edges.User)) {
		return nil, fault.Missing("id", "API key of yours")
	}
	if err == nil {
		_, err = s.changeAndEnd(ctx, session.ID(id), func(*ent.Tx) error { return nil })
	}
	if err != nil {
		return nil, err
	}
	return key, nil
}

// lookUpKey asks the database, and never Redis. The answer is kept no longer
// than an access token lives, so the memory of changes outlasts it too.
func (s *Service) lookUpKey(ctx context.Context, token string, hash tokenHash) (identity, error) {
	id, ok := keyID(token)
	if !ok {
		return identity{}, errBadKey
	}
	expires := s.db.Now().Add(accessLife).Unix()
	key, err := s.liveSessions.Load(ctx, id)
	if err != nil {
		return identity{}, err
	}
	if key == nil || subtle.ConstantTimeCompare(key.KeyHash, hash[:]) != 1 {
		return identity{}, errBadKey
	}
	caller := access.Caller{User: key.UserID, Session: id, Key: true, Lacks: access.AllScopes &^ KeyScopes(key)}
	held, err := rightsOf(ctx, s.db.User, key.Edges.User)
	return identity{caller: held.giveTo(caller), expires: expires}, err
}

func (s *Service) findLiveSessions(ctx context.Context, ids []uuid.UUID) ([]*ent.Session, error) {
	return s.db.Session.Query().Where(session.IDIn(ids...), session.Ended(false)).WithUser().All(ctx)
}

// whileKeyHolds also ends a stream at a change of role, as no expiry would ever make it ask again.
func (s *Service) whileKeyHolds(ctx context.Context, id uuid.UUID) (context.Context, context.CancelFunc) {
	ctx, end := context.WithCancelCause(ctx)
	unwatch := s.changes.watch(id, func(change sessionChange) {
		if change.ended {
			end(fault.ErrSessionEnded)
		} else {
			end(fault.ErrRoleChanged)
		}
	})
	return ctx, func() {
		unwatch()
		end(nil)
	}
}

// KeyScopes returns what a key may do. One that names no scopes may do all that its owner may.
func KeyScopes(key *ent.Session) access.Scopes {
	return cmp.Or(access.ScopesNamed(strings.Fields(key.Scopes)), access.AllScopes)
}

// Key returns an API key, revoked or not, to a caller who already may see it. It is nil if there is none.
func (s *Service) Key(ctx context.Context, id uuid.UUID) (*ent.Session, error) {
	return s.keys.Load(ctx, id)
}
