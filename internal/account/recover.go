package account

import (
	"context"

	"entgo.io/ent/dialect/sql"

	"seckill/ent"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

// These come only after a right code, so only the number's holder learns about its account.
var (
	errNoAccount = fault.Because(fault.NotFound, "NO_ACCOUNT", "This number has no account. Register with the same code.").At("phone")
	errStaff     = fault.Because(fault.InvalidState, "STAFF_ACCOUNT", "This is a staff account. An operator can reset its password.")
)

// Recover gives a buyer who holds their number a new password and a session, and ends their others.
func (s *Service) Recover(ctx context.Context, typedPhone, typedCode, password string) (*Session, error) {
	if s.signIn.Codes == nil {
		return nil, errNoCodes
	}
	phone, phoneErr := s.parsePhone(typedPhone)
	digits, codeErr := parseCode(typedCode)
	if err := fault.All(phoneErr, codeErr, checkPassword("newPassword", password)); err != nil {
		return nil, err
	}
	spend, err := s.checkCode(ctx, phone, digits)
	if err != nil {
		return nil, err
	}
	hash, err := s.hasher.hash(ctx, password)
	if err != nil {
		return nil, err
	}
	var owner *ent.User
	_, err = s.changeAndEnd(ctx, func(query *sql.Selector) { session.UserID(owner.ID)(query) }, func(tx *ent.Tx) (err error) {
		switch owner, err = tx.User.Query().Where(user.Phone(phone), store.ForChange).Only(ctx); {
		case ent.IsNotFound(err):
			return errNoAccount
		case err != nil:
			return err
		case owner.Role != user.RoleBuyer, owner.EmployerID != nil:
			return errStaff
		case owner.Suspended:
			return errSuspended
		}
		if owner, err = owner.Update().SetPasswordHash(hash).SetVouched(true).Save(ctx); err != nil {
			return err
		}
		return spend(tx)
	})
	if err != nil {
		return nil, err
	}
	return s.startSession(ctx, owner)
}
