package account

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/predicate"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
)

// rights are all that a user may do beyond buying.
type rights struct {
	role  user.Role
	staff access.Staff
}

func (r rights) giveTo(caller access.Caller) access.Caller {
	caller.Role, caller.Staff = r.role, r.staff
	return caller
}

// rightsOf reads the employer of a user who has one, as staff have no rights while their shop is closed.
func rightsOf(ctx context.Context, users *ent.UserClient, of *ent.User) (rights, error) {
	held := rights{role: of.Role}
	if of.EmployerID == nil {
		return held, nil
	}
	employer, err := users.Get(ctx, *of.EmployerID)
	if err == nil && RunsShop(employer) {
		held.staff = access.Staff{Shop: employer.ID, Lacks: access.AllScopes &^ StaffScopes(of), ReadOnly: of.StaffReadOnly}
	}
	return held, err
}

// RunsShop reports whether a user's staff can work.
func RunsShop(u *ent.User) bool { return u.Role != user.RoleBuyer && !u.Suspended }

// StaffScopes returns what a user who has an employer may do for them.
func StaffScopes(u *ent.User) access.Scopes { return access.ScopesNamed(strings.Fields(u.StaffScopes)) }

// renewRights marks the sessions of a user and of their staff, after tx has changed what those may do. Other
// instances hear of it with their next sweep, and this one when tell is called, which must be after the commit.
func (s *Service) renewRights(ctx context.Context, tx *ent.Tx, id uuid.UUID) (tell func(), err error) {
	// The lock keeps them from starting a session or making a key that this would miss.
	users, err := tx.User.Query().Where(user.Or(user.ID(id), user.EmployerID(id)), store.ForChange).Order(user.ByID()).All(ctx)
	if err != nil {
		return nil, err
	}
	now, err := s.db.Clock(ctx, tx.Client())
	changed := map[uuid.UUID]sessionChange{}
	for i := 0; i < len(users) && err == nil; i++ {
		live := session.And(session.UserID(users[i].ID), session.Ended(false), session.ExpiresAtGT(now))
		held, rightsErr := rightsOf(ctx, tx.User, users[i])
		sessions, readErr := tx.Session.Query().Where(live).IDs(ctx)
		for _, id := range sessions {
			changed[id] = sessionChange{at: now, rights: held}
		}
		err = cmp.Or(rightsErr, readErr, tx.Session.Update().Where(live).SetChangedAt(now).Exec(ctx))
	}
	return func() {
		for id, change := range changed {
			s.changes.note(id, change)
		}
	}, err
}

// changeRights commits a change to what a user may do, and ends the sessions that ending selects.
func (s *Service) changeRights(ctx context.Context, id uuid.UUID, ending predicate.Session, change func(*ent.Tx) error) error {
	var tell func()
	_, err := s.changeAndEnd(ctx, ending, func(tx *ent.Tx) (err error) {
		if err = change(tx); err == nil {
			tell, err = s.renewRights(ctx, tx, id)
		}
		return err
	})
	if err == nil {
		tell()
	}
	return err
}

// ListUsers returns a page of the accounts that are suspended or, if not asked for those, that have rights.
func (s *Service) ListUsers(ctx context.Context, request page.Request, suspended bool) (page.Page[*ent.User], error) {
	wanted := user.Or(user.RoleIn(user.RoleMerchant, user.RoleOperator), user.EmployerIDNotNil())
	if suspended {
		wanted = user.And(user.Suspended(true), user.Erased(false))
	}
	rows, err := store.RealUsers(s.db.User).Where(wanted, request.Oldest(user.FieldRegisteredAt)).All(ctx)
	return page.Of(request, rows, func(u *ent.User) page.Cursor { return page.At(u.RegisteredAt, u.ID) }), err
}
