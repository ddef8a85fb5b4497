package account

import (
	"cmp"
	"context"

	"entgo.io/ent/dialect/sql"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/bar"
	"seckill/ent/order"
	"seckill/ent/sale"
	"seckill/ent/session"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
)

const erasedNickname = "Deleted user"

// Erase removes all that says who a user is, and leaves an anonymous row for their orders to point at.
// leaveSales takes them out of every sale, and closes the account in the same transaction.
func (s *Service) Erase(ctx context.Context, caller access.Caller, id uuid.UUID,
	leaveSales func(ctx context.Context, caller access.Caller, buyer uuid.UUID, closeAccount func(*ent.Tx) error) error,
) error {
	if id != caller.User {
		if err := caller.RequireOperator(); err != nil {
			return err
		}
	}
	// An erasure that is bound to be refused closes no pay page, and holds up no sale.
	if err := s.db.Write(ctx, func(tx *ent.Tx) error { return s.mayErase(ctx, tx, caller, id) }); err != nil {
		return err
	}
	write := func(ctx context.Context, closeAccount func(*ent.Tx) error) error {
		return leaveSales(ctx, caller, id, closeAccount)
	}
	var tell func()
	ending := session.UserID(id)
	_, err := s.changeAndEndIn(ctx, write, func(query *sql.Selector) { ending(query) }, func(tx *ent.Tx) error {
		if err := s.mayErase(ctx, tx, caller, id); err != nil {
			return err
		}
		// Suspended is what every way of starting a session, making a key or taking units checks.
		err := leaveStaff(tx.User.UpdateOneID(id)).SetErased(true).SetSuspended(true).SetRole(user.RoleBuyer).SetNickname(erasedNickname).
			ClearPhone().ClearPasswordHash().ClearIssuer().ClearExternalID().ClearAvatarURL().
			ClearPassSecret().ClearPreviousPassSecret().ClearLastLoginAt().SetLoginCount(0).Exec(ctx)
		if err != nil {
			return err
		}
		if tell, err = s.renewRights(ctx, tx, id); err != nil {
			return err
		}
		staff, err := tx.User.Query().Where(user.EmployerID(id)).IDs(ctx)
		ending = session.Or(session.UserID(id), session.And(session.UserIDIn(staff...), session.KeyNameNotNil()))
		return cmp.Or(err, tx.User.Update().Where(user.EmployerID(id)).ClearEmployerID().ClearStaffScopes().SetStaffReadOnly(false).Exec(ctx),
			tx.Session.Update().Where(session.UserID(id), session.KeyNameNotNil()).SetKeyName("").Exec(ctx))
	})
	if err == nil {
		tell()
	}
	return err
}

// mayErase locks the user FOR UPDATE, which keeps new orders of theirs waiting until the commit.
func (s *Service) mayErase(ctx context.Context, tx *ent.Tx, caller access.Caller, id uuid.UUID) error {
	var operators []uuid.UUID
	if caller.Role == user.RoleOperator {
		var err error
		if operators, err = s.lockOperators(ctx, tx, caller); err != nil {
			return err
		}
	}
	target, err := store.RealUsers(tx.User).Where(user.ID(id), store.ForUpdate()).Only(ctx)
	switch {
	case ent.IsNotFound(err):
		return fault.Missing("id", "user")
	case err != nil:
		return err
	case id == caller.User && target.Role == user.RoleOperator && len(operators) <= 1:
		return errLastOperator
	case id == caller.User && target.Suspended:
		return fault.ErrSessionEnded
	}
	if err := requireNoBusiness(ctx, tx, id); err != nil || id != caller.User {
		return err
	}
	return requireNoLimitHeld(ctx, tx, id)
}

// requireNoBusiness says what would be left undone if a user went: goods to receive, sales to run or orders to ship.
func requireNoBusiness(ctx context.Context, tx *ent.Tx, id uuid.UUID) error {
	for _, check := range []struct {
		exists          func(context.Context) (bool, error)
		reason, problem string
	}{
		{
			tx.Order.Query().Where(order.BuyerID(id), order.StatusIn(order.StatusPaid, order.StatusHeld)).Exist,
			"AWAITS_SHIPPING", "The account has a paid order that is not shipped yet. It must be shipped or refunded first.",
		},
		{
			tx.Sale.Query().Where(sale.MerchantID(id), sale.Or(sale.Active(true), sale.ReviewEQ(sale.ReviewPending))).Exist,
			"HAS_SALES", "The account has a sale that is pending or not over. Withdraw or end it first.",
		},
		{
			tx.Order.Query().Where(order.StatusIn(order.StatusUnpaid, order.StatusPaid, order.StatusHeld), order.HasSaleWith(sale.MerchantID(id))).Exist,
			"HAS_OPEN_ORDERS", "The account's sales have orders that are unpaid or not shipped yet. Cancel, ship or refund them first.",
		},
	} {
		if found, err := check.exists(ctx); err != nil {
			return err
		} else if found {
			return fault.Because(fault.InvalidState, check.reason, check.problem)
		}
	}
	return nil
}

// requireNoLimitHeld keeps a buyer from coming back under a new account to buy past a sale's limit or a bar.
func requireNoLimitHeld(ctx context.Context, tx *ent.Tx, buyer uuid.UUID) error {
	held, err := tx.Order.Query().Where(order.BuyerID(buyer), order.Released(false), order.StatusNEQ(order.StatusUnpaid),
		order.HasSaleWith(sale.Active(true), sale.PerBuyerLimitGT(0))).Exist(ctx)
	if held {
		return fault.Because(fault.InvalidState, "HOLDS_LIMITED_UNITS", "You bought in a sale that limits each buyer and is not over. Wait for its end, or ask the shop.")
	}
	if err != nil {
		return err
	}
	var barredFrom []uuid.UUID
	if err := tx.Bar.Query().Where(bar.BuyerID(buyer)).Select(bar.FieldSaleID).Scan(ctx, &barredFrom); len(barredFrom) == 0 {
		return err
	}
	if held, err = tx.Sale.Query().Where(store.IDIn(sale.FieldID, barredFrom), sale.Active(true)).Exist(ctx); held {
		return fault.Because(fault.InvalidState, "IS_BARRED", "The shop has barred you from a sale that is not over. Wait for its end, or ask the shop.")
	}
	return err
}
