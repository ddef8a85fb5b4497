package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/invitation"
	"seckill/ent/predicate"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
)

const (
	invitationPrefix = "seckill_invitation_"
	invitationLife   = 7 * 24 * time.Hour
	maxInvitations   = 100
	maxStaff         = 200
)

var errNoInvitation = fault.Because(fault.NotFound, "NO_INVITATION", "The invitation is unknown, or has been used, revoked or has expired. Ask for a new one.").At("secret")

func (s *Service) openInvitations(merchant uuid.UUID) predicate.Invitation {
	return invitation.And(invitation.MerchantID(merchant), invitation.AcceptedByIsNil(), invitation.ExpiresAtGT(s.db.Now()))
}

// invitationHash is the same for a secret as it was shown, and as a chat or a keyboard has changed it.
func invitationHash(secret string) []byte {
	hash := sha256.Sum256([]byte(strings.ToLower(text.Narrow(secret))))
	return hash[:]
}

// Invite makes an invitation to the caller's own shop, and returns its secret for the only time.
func (s *Service) Invite(ctx context.Context, caller access.Caller, scopes access.Scopes, readOnly bool) (made *ent.Invitation, secret string, err error) {
	if scopes == 0 {
		return nil, "", errNoScopes
	}
	if err := s.db.RequireFormat(); err != nil {
		return nil, "", err
	}
	secret = invitationPrefix + strings.ToLower(rand.Text())
	err = s.db.Write(ctx, func(tx *ent.Tx) error {
		if _, err := tx.User.Query().Where(user.ID(caller.User), store.ForChange).OnlyID(ctx); err != nil {
			return err
		}
		if _, err := tx.Invitation.Delete().Where(invitation.MerchantID(caller.User), invitation.ExpiresAtLTE(s.db.Now())).Exec(ctx); err != nil {
			return err
		}
		if open, err := tx.Invitation.Query().Where(s.openInvitations(caller.User)).Count(ctx); open >= maxInvitations || err != nil {
			return cmp.Or[error](err, fault.Because(fault.LimitReached, "TOO_MANY", "You have {max} open invitations, which is the limit. Revoke one first.", maxInvitations))
		}
		made, err = tx.Invitation.Create().SetID(s.db.NewID()).SetMerchantID(caller.User).SetSecretHash(invitationHash(secret)).
			SetScopes(strings.Join(scopes.Names(), " ")).SetReadOnly(readOnly).SetExpiresAt(s.db.Now().Add(invitationLife)).Save(ctx)
		return err
	})
	if err != nil {
		return nil, "", err
	}
	return made, secret, nil
}

// Invitations returns those of the caller's that can still be accepted.
func (s *Service) Invitations(ctx context.Context, caller access.Caller) ([]*ent.Invitation, error) {
	return s.db.Invitation.Query().Where(s.openInvitations(caller.User)).Order(invitation.ByID()).All(ctx)
}

// RevokeInvitation succeeds for one that is gone already, but not for one that someone has used.
func (s *Service) RevokeInvitation(ctx context.Context, caller access.Caller, id uuid.UUID) (*uuid.UUID, error) {
	own := invitation.And(invitation.ID(id), invitation.MerchantID(caller.User))
	return committed(&id, s.db.Write(ctx, func(tx *ent.Tx) error {
		if _, err := tx.Invitation.Delete().Where(own, invitation.AcceptedByIsNil()).Exec(ctx); err != nil {
			return err
		}
		used, err := tx.Invitation.Query().Where(own).Exist(ctx)
		if used {
			return fault.Because(fault.InvalidState, "INVITATION_USED", "The invitation has been accepted. Remove that person from the staff instead.")
		}
		return err
	}))
}

// Accept makes the caller one of the staff of an invitation's shop.
func (s *Service) Accept(ctx context.Context, caller access.Caller, secret string) (joined *ent.User, err error) {
	found, err := s.db.Invitation.Query().Where(invitation.SecretHash(invitationHash(secret))).Only(ctx)
	if found == nil {
		return nil, cmp.Or[error](ent.MaskNotFound(err), errNoInvitation)
	}
	err = s.changeRights(ctx, caller.User, session.IDIn(), func(tx *ent.Tx) error {
		// The merchant's row comes first, as in a suspension. It also keeps two users from taking one invitation.
		merchant, merchantErr := tx.User.Query().Where(user.ID(found.MerchantID), store.ForChange).Only(ctx)
		if joined, err = tx.User.Query().Where(user.ID(caller.User), store.ForChange).Only(ctx); cmp.Or(merchantErr, err) != nil {
			return cmp.Or(merchantErr, err)
		}
		if found, err = tx.Invitation.Get(ctx, found.ID); found == nil {
			return cmp.Or[error](ent.MaskNotFound(err), errNoInvitation)
		}
		worksHere := joined.EmployerID != nil && *joined.EmployerID == merchant.ID
		if found.AcceptedBy != nil && *found.AcceptedBy == joined.ID && worksHere {
			return nil
		}
		staff, err := tx.User.Query().Where(user.EmployerID(merchant.ID), user.IDNEQ(joined.ID)).Count(ctx)
		if err := cmp.Or(err, mayJoin(found, merchant, joined, staff, s.db.Now())); err != nil {
			return err
		}
		joined, err = joined.Update().SetEmployerID(merchant.ID).SetStaffScopes(found.Scopes).SetStaffReadOnly(found.ReadOnly).Save(ctx)
		return cmp.Or(err, found.Update().SetAcceptedBy(caller.User).Exec(ctx))
	})
	return committed(joined, err)
}

func mayJoin(by *ent.Invitation, merchant, who *ent.User, otherStaff int, now time.Time) error {
	switch {
	case by.AcceptedBy != nil, !now.Before(by.ExpiresAt):
		return errNoInvitation
	case who.Suspended:
		return fault.ErrSessionEnded
	case who.Role != user.RoleBuyer:
		return fault.Because(fault.InvalidState, "HAS_OWN_SHOP", "A merchant or an operator cannot join a shop's staff. Sign in with another account.")
	case who.EmployerID != nil && *who.EmployerID != merchant.ID:
		return fault.Because(fault.InvalidState, "WORKS_ELSEWHERE", "You work for another shop. Leave that one first.")
	case !RunsShop(merchant):
		return fault.Because(fault.InvalidState, "SHOP_CLOSED", "The shop's merchant is suspended, or is a merchant no longer.")
	case otherStaff >= maxStaff:
		return fault.Because(fault.LimitReached, "TOO_MANY", "The shop has {max} staff, which is the limit.", maxStaff)
	default:
		return nil
	}
}

// Staff lists those of the caller's shop or, for an operator, of another.
func (s *Service) Staff(ctx context.Context, caller access.Caller, merchant *uuid.UUID) ([]*ent.User, error) {
	merchant, err := caller.Merchant(merchant)
	if err != nil {
		return nil, err
	}
	return s.db.User.Query().Where(user.EmployerID(*cmp.Or(merchant, &caller.User))).Order(user.ByID()).All(ctx)
}

// RemoveStaff ends a user's work for a shop, and the keys that they made. It changes nothing for a user who works for none.
func (s *Service) RemoveStaff(ctx context.Context, caller access.Caller, id uuid.UUID) (*uuid.UUID, error) {
	err := s.changeRights(ctx, id, liveKeysOf(id), func(tx *ent.Tx) error {
		leaver, err := tx.User.Query().Where(user.ID(id), store.ForChange).Only(ctx)
		switch {
		case id != caller.User && caller.Role == user.RoleBuyer:
			return fault.New(fault.Forbidden, "Only the merchant may remove someone else from the staff.")
		case leaver == nil, leaver.Role != user.RoleBuyer, leaver.EmployerID != nil && id != caller.User && !caller.Manages(*leaver.EmployerID):
			return cmp.Or[error](ent.MaskNotFound(err), fault.Missing("userId", "one of your staff"))
		case leaver.EmployerID == nil:
			return errWorksNowhere
		default:
			return leaveStaff(leaver.Update()).Exec(ctx)
		}
	})
	if errors.Is(err, errWorksNowhere) {
		err = nil
	}
	return committed(&id, err)
}

// errWorksNowhere ends a removal that has nothing to write.
var errWorksNowhere = errors.New("works for no shop")

func leaveStaff(update *ent.UserUpdateOne) *ent.UserUpdateOne {
	return update.ClearEmployerID().ClearStaffScopes().SetStaffReadOnly(false)
}
