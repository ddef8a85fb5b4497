package account

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/access"
	"seckill/internal/fault"
	"seckill/internal/store"
)

var errLastOperator = fault.New(fault.InvalidState, "This is the last operator. Appoint another one first.")

// FindByPhone returns the owner of a number to an operator, or nil if there is none.
func (s *Service) FindByPhone(ctx context.Context, caller access.Caller, typed string) (*ent.User, error) {
	phone, err := s.parsePhone(typed)
	if err := cmp.Or(caller.RequireOperator(), err); err != nil {
		return nil, err
	}
	found, err := s.db.User.Query().Where(user.Phone(phone)).Only(ctx)
	return found, ent.MaskNotFound(err)
}

// SetRole changes a user's role. Their sessions go on with the new one: here
// at once, and on other instances with their next sweep. A buyer can have no
// API keys, so those of a new buyer end.
func (s *Service) SetRole(ctx context.Context, caller access.Caller, id uuid.UUID, role user.Role) (*ent.User, error) {
	if err := cmp.Or(caller.RequirePerson(), caller.RequireOperator()); err != nil {
		return nil, err
	}
	var updated *ent.User
	var sessions []uuid.UUID
	change := sessionChange{role: role}
	ending := session.IDIn()
	if role == user.RoleBuyer {
		ending = liveKeysOf(id)
	}
	_, err := s.changeAndEnd(ctx, ending, func(tx *ent.Tx) (err error) {
		if updated, err = s.administer(ctx, tx, caller, tx.User.UpdateOneID(id).SetRole(role)); err != nil {
			return err
		}
		change.at = store.Now()
		live := session.And(session.UserID(id), session.Ended(false), session.ExpiresAtGT(change.at))
		if sessions, err = tx.Session.Query().Where(live).IDs(ctx); err != nil {
			return err
		}
		return tx.Session.Update().Where(live).SetChangedAt(change.at).Exec(ctx)
	})
	if err != nil {
		return nil, err
	}
	for _, id := range sessions {
		s.changes.note(id, change)
	}
	return updated, nil
}

// ResetPassword gives a user a new password and ends their sessions.
func (s *Service) ResetPassword(ctx context.Context, caller access.Caller, id uuid.UUID, password string) (*ent.User, error) {
	if err := cmp.Or(caller.RequirePerson(), caller.RequireOperator(), checkPassword("newPassword", password)); err != nil {
		return nil, err
	}
	hash, err := s.hasher.hash(ctx, password)
	if err != nil {
		return nil, err
	}
	var updated *ent.User
	_, err = s.changeAndEnd(ctx, loginsOf(id), func(tx *ent.Tx) (err error) {
		updated, err = s.administer(ctx, tx, caller, tx.User.UpdateOneID(id).SetPasswordHash(hash))
		return err
	})
	return committed(updated, err)
}

// SetSuspended ends a user's sessions and keys and refuses new ones, or allows them again.
func (s *Service) SetSuspended(ctx context.Context, caller access.Caller, id uuid.UUID, suspended bool) (*ent.User, error) {
	if err := cmp.Or(caller.RequirePerson(), caller.RequireOperator()); err != nil {
		return nil, err
	}
	var updated *ent.User
	update := func(tx *ent.Tx) (err error) {
		updated, err = s.administer(ctx, tx, caller, tx.User.UpdateOneID(id).SetSuspended(suspended))
		return err
	}
	var err error
	if suspended {
		_, err = s.changeAndEnd(ctx, session.UserID(id), update)
	} else {
		err = s.db.Write(ctx, update)
	}
	return committed(updated, err)
}

// lockOperators comes before an operator's change to a user, so that two of them cannot remove each other at the same time.
func (s *Service) lockOperators(ctx context.Context, tx *ent.Tx, caller access.Caller) ([]uuid.UUID, error) {
	operators, err := tx.User.Query().Where(user.RoleEQ(user.RoleOperator), user.Suspended(false), s.locked).Order(user.ByID()).IDs(ctx)
	if err == nil && !slices.Contains(operators, caller.User) {
		return nil, fault.New(fault.Forbidden, "You are no longer an operator.")
	}
	return operators, err
}

// administer saves an operator's change to a user.
func (s *Service) administer(ctx context.Context, tx *ent.Tx, caller access.Caller, update *ent.UserUpdateOne) (*ent.User, error) {
	operators, err := s.lockOperators(ctx, tx, caller)
	if err != nil {
		return nil, err
	}
	updated, err := update.Save(ctx)
	switch {
	case ent.IsNotFound(err), err == nil && (updated.Rehearsal != nil || updated.Erased):
		return nil, fault.Missing("id", "user")
	case err != nil:
		return nil, err
	case updated.Role == user.RoleOperator && updated.Phone == nil && updated.ExternalID == nil:
		return nil, fault.New(fault.InvalidState, "The account has no way to log in, and so cannot be an operator.")
	case len(operators) == 1 && updated.ID == caller.User && (updated.Role != user.RoleOperator || updated.Suspended):
		return nil, errLastOperator
	default:
		return updated, nil
	}
}
