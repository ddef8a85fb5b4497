package account

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/predicate"
	"seckill/ent/session"
	"seckill/internal/platform/access"
)

// Logout ends the caller's session, or all of the user's, and says how many that was.
func (s *Service) Logout(ctx context.Context, caller access.Caller, everywhere bool) (int, error) {
	which := session.ID(caller.Session)
	if everywhere {
		which = loginsOf(caller.User)
	}
	return s.changeAndEnd(ctx, which, func(*ent.Tx) error { return nil })
}

// changeAndEnd commits a change together with the end of some sessions. They
// end here at once, and on other instances with their next sweep.
func (s *Service) changeAndEnd(ctx context.Context, which predicate.Session, change func(*ent.Tx) error) (int, error) {
	return s.changeAndEndIn(ctx, s.db.Write, which, change)
}

// changeAndEndIn is changeAndEnd in a transaction that write runs.
func (s *Service) changeAndEndIn(ctx context.Context, write func(context.Context, func(*ent.Tx) error) error,
	which predicate.Session, change func(*ent.Tx) error,
) (int, error) {
	var ended []uuid.UUID
	var now time.Time
	err := write(ctx, func(tx *ent.Tx) (err error) {
		if err := change(tx); err != nil {
			return err
		}
		if now, err = s.db.Clock(ctx, tx.Client()); err != nil {
			return err
		}
		if ended, err = tx.Session.Query().Where(which, session.Ended(false), session.ExpiresAtGT(now)).IDs(ctx); err != nil {
			return err
		}
		for chunk := range slices.Chunk(ended, lookUpSize) {
			if err := tx.Session.Update().Where(session.IDIn(chunk...)).SetEnded(true).SetChangedAt(now).SetExpiresAt(now).Exec(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	for _, id := range ended {
		s.changes.note(id, sessionChange{at: now, ended: true})
	}
	s.uncache(ctx, ended)
	return len(ended), nil
}

// PurgeSessions deletes a bounded number of sessions that ran out.
func (s *Service) PurgeSessions(ctx context.Context) error {
	now, err := s.db.Clock(ctx, s.db.Client)
	if err != nil {
		return err
	}
	ids, err := s.db.Session.Query().Where(session.ExpiresAtLT(now.Add(-changeMemory)), session.KeyNameIsNil()).Limit(purgeSize).IDs(ctx)
	if err != nil || len(ids) == 0 {
		return err
	}
	return s.db.Write(ctx, func(tx *ent.Tx) error {
		_, err := tx.Session.Delete().Where(session.IDIn(ids...)).Exec(ctx)
		return err
	})
}

const purgeSize = 5000
