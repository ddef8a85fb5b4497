package account

import (
	"context"
	"slices"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

var errLastOperator = fault.Because(fault.InvalidState, "LAST_OPERATOR", "This is the last operator. Appoint another one first.")

// FindByPhone returns the owner of a number, or nil if there is none.
func (s *Service) FindByPhone(ctx context.Context, typed string) (*ent.User, error) {
	phone, err := s.parsePhone(typed)
	if err != nil {
		return nil, err
	}
	found, err := s.db.User.Query().Where(user.Phone(phone)).Only(ctx)
	return found, ent.MaskNotFound(err)
}

// RoleChange is a new role and, if given, a new password.
type RoleChange struct {
	Role     user.Role
	Password *string
}

var (
	ranks = []user.Role{user.RoleBuyer, user.RoleMerchant, user.RoleOperator}

	errNeedsPassword = fault.Invalid("password", "PASSWORD_NEEDED", "is needed to promote this account, as nobody has checked that its holder owns the "+
		"phone number. Choose one and give it to the number's owner")
	errTakesNoPassword = fault.Invalid("password", "NO_PHONE_LOGIN", "is of no use to an account without a phone number")
)

// SetRole changes a user's role. Their sessions go on with the new one: here
// at once, and on other instances with their next sweep. A buyer can have no
// API keys, so those of a new buyer end. With a password, all of them end.
func (s *Service) SetRole(ctx context.Context, caller access.Caller, id uuid.UUID, to RoleChange) (*ent.User, error) {
	var hash *string
	ending := session.IDIn()
	if to.Password != nil {
		hashed, err := s.hashNew(ctx, "password", *to.Password)
		if err != nil {
			return nil, err
		}
		hash, ending = &hashed, session.UserID(id)
	} else if to.Role == user.RoleBuyer {
		ending = liveKeysOf(id)
	}
	var updated *ent.User
	err := s.changeRights(ctx, id, func(query *sql.Selector) { ending(query) }, func(tx *ent.Tx) (err error) {
		updated, err = s.administer(ctx, tx, caller, id, func(target *ent.User, update *ent.UserUpdateOne) error {
			switch promotes := slices.Index(ranks, to.Role) > slices.Index(ranks, target.Role); {
			case hash != nil && target.Phone == nil:
				return errTakesNoPassword
			case hash != nil:
				update.SetPasswordHash(*hash).SetVouched(true)
			case promotes && target.Phone != nil && !target.Vouched:
				return errNeedsPassword
			}
			switch update.SetRole(to.Role); {
			case target.EmployerID == nil:
			case to.Role != user.RoleBuyer:
				// Keys that were made for another's shop must not become those of their own.
				leaveStaff(update)
				ending = session.Or(ending, liveKeysOf(id))
			case hash == nil:
				ending = session.IDIn()
			}
			return nil
		})
		return err
	})
	return committed(updated, err)
}

func (s *Service) hashNew(ctx context.Context, field, password string) (string, error) {
	if err := checkPassword(field, password); err != nil {
		return "", err
	}
	return s.hasher.hash(ctx, password)
}

// ResetPassword gives a user a new password and ends their sessions. The keys
// of an account that nobody had vouched for end too, as a stranger may have made them.
func (s *Service) ResetPassword(ctx context.Context, caller access.Caller, id uuid.UUID, password string) (*ent.User, error) {
	hash, err := s.hashNew(ctx, "newPassword", password)
	if err != nil {
		return nil, err
	}
	var updated *ent.User
	ending := loginsOf(id)
	_, err = s.changeAndEnd(ctx, func(query *sql.Selector) { ending(query) }, func(tx *ent.Tx) (err error) {
		updated, err = s.administer(ctx, tx, caller, id, func(target *ent.User, update *ent.UserUpdateOne) error {
			if target.Phone != nil && !target.Vouched {
				ending = session.UserID(id)
			}
			update.SetPasswordHash(hash).SetVouched(true)
			return nil
		})
		return err
	})
	return committed(updated, err)
}

// SetSuspended ends a user's sessions, keys and invitations and refuses new ones, or allows them again.
func (s *Service) SetSuspended(ctx context.Context, caller access.Caller, id uuid.UUID, suspended bool) (*ent.User, error) {
	var updated *ent.User
	update := func(tx *ent.Tx) (err error) {
		updated, err = s.administer(ctx, tx, caller, id, func(_ *ent.User, update *ent.UserUpdateOne) error {
			update.SetSuspended(suspended)
			return nil
		})
		if err == nil && suspended {
			_, err = tx.Invitation.Delete().Where(s.openInvitations(id)).Exec(ctx)
		}
		return err
	}
	ending := session.IDIn()
	if suspended {
		ending = session.UserID(id)
	}
	err := s.changeRights(ctx, id, ending, update)
	return committed(updated, err)
}

// lockOperators comes before an operator's change to a user, so that two of them cannot remove each other at the same time.
func (s *Service) lockOperators(ctx context.Context, tx *ent.Tx, caller access.Caller) ([]uuid.UUID, error) {
	operators, err := tx.User.Query().Where(user.RoleEQ(user.RoleOperator), user.Suspended(false), store.ForChange).Order(user.ByID()).IDs(ctx)
	if err == nil && !slices.Contains(operators, caller.User) {
		return nil, fault.New(fault.Forbidden, "You are no longer an operator.")
	}
	return operators, err
}

// administer saves an operator's change to a user, whom edit sees as they stand under their lock.
func (s *Service) administer(ctx context.Context, tx *ent.Tx, caller access.Caller, id uuid.UUID,
	edit func(*ent.User, *ent.UserUpdateOne) error,
) (*ent.User, error) {
	operators, err := s.lockOperators(ctx, tx, caller)
	if err != nil {
		return nil, err
	}
	target, err := store.RealUsers(tx.User).Where(user.ID(id), user.Erased(false), store.ForChange).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, fault.Missing("id", "user")
	}
	update := tx.User.UpdateOneID(id)
	if err == nil {
		err = edit(target, update)
	}
	if err != nil {
		return nil, err
	}
	switch updated, err := update.Save(ctx); {
	case err != nil:
		return nil, err
	case updated.Role == user.RoleOperator && updated.Phone == nil && updated.ExternalID == nil:
		return nil, fault.Because(fault.InvalidState, "NO_LOGIN", "The account has no way to log in, and so cannot be an operator.")
	case len(operators) == 1 && updated.ID == caller.User && (updated.Role != user.RoleOperator || updated.Suspended):
		return nil, errLastOperator
	default:
		return updated, nil
	}
}
