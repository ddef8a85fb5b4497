package account

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

var errSessionOver = &fault.Error{
	Code: fault.SessionEnded, Field: "refreshToken", Message: "The refresh token is not that of a live session. Log in again.",
}

// refreshToken is a session's id followed by 32 secret bytes.
type refreshToken [16 + 32]byte

func firstRefreshToken(session uuid.UUID) refreshToken {
	var token refreshToken
	_, _ = rand.Read(token[copy(token[:], session[:]):])
	return token
}

func (t refreshToken) session() uuid.UUID { return uuid.UUID(t[:16]) }
func (t refreshToken) String() string     { return base64.RawURLEncoding.EncodeToString(t[:]) }

func (t refreshToken) hash() []byte {
	sum := sha256.Sum256(t[:])
	return sum[:]
}

// renewal is a refresh token and its successor.
type renewal struct{ old, next refreshToken }

// Refresh trades a refresh token for a new pair. The successor is derived from
// the token, so a retry, or a second browser tab, gets the same one.
func (s *Service) Refresh(ctx context.Context, presented string) (*Session, error) {
	raw, err := base64.RawURLEncoding.DecodeString(text.Narrow(presented))
	if err != nil || len(raw) != len(refreshToken{}) {
		return nil, errSessionOver
	}
	asked := renewal{refreshToken(raw), refreshToken(raw)}
	copy(asked.next[16:], s.refreshKey.Sum(raw))
	owner, err := s.renewals.Do(ctx, struct{}{}, asked)
	if owner == nil {
		return nil, cmp.Or[error](err, errSessionOver)
	}
	return s.tokensFor(owner, asked.next)
}

const renewSQL = `UPDATE sessions SET previous_hash = %[1]s, refresh_hash = %[2]s, expires_at = $1 FROM %%s WHERE sessions.id = a.id`

// renewSessions returns the owner of each session that it has renewed, and nil for the others. It locks
// the sessions in a fixed order, so that two instances cannot deadlock, and a logout comes wholly before or after.
func (s *Service) renewSessions(ctx context.Context, _ struct{}, renewals []renewal) ([]*ent.User, error) {
	ids := make([]uuid.UUID, len(renewals))
	for i, r := range renewals {
		ids[i] = r.old.session()
	}
	owners := make([]*ent.User, len(renewals))
	var renewed []*ent.Session
	err := s.db.Write(ctx, func(tx *ent.Tx) error {
		now := s.db.Now()
		live, err := tx.Session.Query().Where(store.IDIn(session.FieldID, ids), store.ForChange).Order(session.ByID()).
			Select(session.FieldUserID, session.FieldRefreshHash, session.FieldPreviousHash, session.FieldEnded, session.FieldExpiresAt).All(ctx)
		if err != nil {
			return err
		}
		var ownerIDs []uuid.UUID
		if ownerIDs, renewed = trade(renewals, live, now); len(renewed) == 0 {
			return nil
		}
		err = bulk.Exec(ctx, s.db, tx, bulk.Statement{
			Text: fmt.Sprintf(renewSQL, bulk.Bytes(s.db, "a.previous"), bulk.Bytes(s.db, "a.next")), Args: []any{now.Add(sessionLife)},
			Table: bulk.Of(len(renewed),
				bulk.ID("id", func(i int) uuid.UUID { return renewed[i].ID }),
				bulk.Hex("previous", func(i int) []byte { return renewed[i].PreviousHash }),
				bulk.Hex("next", func(i int) []byte { return renewed[i].RefreshHash })),
		})
		if err != nil {
			return err
		}
		users, err := tx.User.Query().Where(store.IDIn(user.FieldID, ownerIDs)).All(ctx)
		byID := make(map[uuid.UUID]*ent.User, len(users))
		for _, u := range users {
			byID[u.ID] = u
		}
		for i, id := range ownerIDs {
			owners[i] = byID[id]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	live := make([]uuid.UUID, 0, len(renewed))
	for _, row := range renewed {
		live = append(live, row.ID)
	}
	s.cacheLive(ctx, live...)
	return owners, nil
}

// trade applies renewals to their sessions, one after the other. It returns the owner for each, which is uuid.Nil if it is refused.
func trade(renewals []renewal, sessions []*ent.Session, now time.Time) (owners []uuid.UUID, changed []*ent.Session) {
	live, seen := make(map[uuid.UUID]*ent.Session, len(sessions)), make(map[uuid.UUID]bool, len(sessions))
	for _, row := range sessions {
		if !row.Ended && row.ExpiresAt.After(now) {
			live[row.ID] = row
		}
	}
	owners = make([]uuid.UUID, len(renewals))
	for i, r := range renewals {
		row, hash := live[r.old.session()], r.old.hash()
		if row == nil || (!bytes.Equal(row.RefreshHash, hash) && !bytes.Equal(row.PreviousHash, hash)) {
			continue
		}
		if row.PreviousHash, row.RefreshHash, owners[i] = hash, r.next.hash(), row.UserID; !seen[row.ID] {
			seen[row.ID], changed = true, append(changed, row)
		}
	}
	return owners, changed
}
