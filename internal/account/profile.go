package account

import (
	"context"

	"seckill/ent"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

var errWrongPassword = &fault.Error{Code: fault.InvalidCredentials, Field: "currentPassword", Message: "The current password is wrong."}

// ProfileChanges are what users may say about themselves. Nil leaves a field as it is.
type ProfileChanges struct {
	Nickname *string
	// AvatarURL is blank to remove the picture.
	AvatarURL *string
}

// UpdateProfile changes the caller's own profile.
func (s *Service) UpdateProfile(ctx context.Context, caller access.Caller, changes ProfileChanges) (*ent.User, error) {
	var nicknameErr error
	if changes.Nickname != nil {
		*changes.Nickname, nicknameErr = text.Line("nickname", *changes.Nickname, maxNickname)
	}
	avatar, err := text.Optional(text.URL, "avatarUrl", changes.AvatarURL, text.MaxURL)
	if err := fault.All(nicknameErr, err); err != nil {
		return nil, err
	}
	var updated *ent.User
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		update := tx.User.UpdateOneID(caller.User).SetNillableNickname(changes.Nickname).SetNillableAvatarURL(avatar)
		if changes.AvatarURL != nil && avatar == nil {
			update.ClearAvatarURL()
		}
		// An erasure that came since the caller was checked must not be undone.
		if updated, err = update.Save(ctx); err == nil && updated.Erased {
			return fault.ErrSessionEnded
		}
		return err
	})
	return committed(updated, err)
}

// ChangePassword replaces the caller's password and ends their other sessions.
func (s *Service) ChangePassword(ctx context.Context, caller access.Caller, current, next string) (*ent.User, error) {
	if err := checkPassword("newPassword", next); err != nil {
		return nil, err
	}
	owner, err := s.db.User.Get(ctx, caller.User)
	if err != nil {
		return nil, err
	}
	if owner.Phone == nil {
		return nil, errWrongPassword // A generated buyer has neither number nor password.
	}
	if matches, err := s.guess(ctx, *owner.Phone, caller.Session, current, owner.PasswordHash); err != nil {
		return nil, err
	} else if !matches {
		return nil, errWrongPassword
	}
	hash, err := s.hasher.hash(ctx, next)
	if err != nil {
		return nil, err
	}
	others := session.And(loginsOf(caller.User), session.IDNEQ(caller.Session))
	_, err = s.changeAndEnd(ctx, others, func(tx *ent.Tx) error {
		// A reset or a suspension that came while the hashes were computed must not be undone.
		updated, err := tx.User.Update().Where(user.ID(owner.ID), user.PasswordHash(owner.PasswordHash), user.Suspended(false)).
			SetPasswordHash(hash).Save(ctx)
		if err == nil && updated == 0 {
			return errWrongPassword
		}
		return err
	})
	return committed(owner, err)
}

// committed hides a row whose transaction failed.
func committed[Row any](row *Row, err error) (*Row, error) {
	if err != nil {
		return nil, err
	}
	return row, nil
}
