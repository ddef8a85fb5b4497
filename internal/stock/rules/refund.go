package rules

import (
	"bytes"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/dispute"
	"seckill/ent/order"
	"seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/idempotency"
	"seckill/internal/platform/money"
)

// maxRefunds bounds the parts in which a merchant returns one order's money.
const maxRefunds = 100

// RefundCall is a merchant's wish to return money.
type RefundCall struct {
	// ID follows from the call's idempotency key, and Hash from its input. Both are zero without a key.
	ID   uuid.UUID
	Hash []byte
	// Amount is nil for all that is left.
	Amount       *money.Money
	Reason, Note *string
	// Live says that the shop is.
	Live bool
}

// clears reports whether the money is pretend in a live shop, where no provider can return it or end its dispute.
func (call RefundCall) clears(p *ent.Payment) bool { return call.Live && p.Mode == payment.ModeTest }

// Refund makes the return of a paid order's money due, or of a part. The refund that reaches the total undoes the order.
func Refund(call RefundCall, actor access.Actor) OrderChange {
	return OrderChange{NeedsRefunds, func(c *Change, o *Order) error {
		paid := o.AcceptedPayment()
		if paid != nil {
			switch earlier := findRefund(paid, func(r *ent.Refund) bool { return r.ID == call.ID }); {
			case earlier == nil:
			// One without a hash was lost in a restore, and found again at the provider.
			case earlier.InputHash == nil, bytes.Equal(earlier.InputHash, call.Hash):
				return ErrUnchanged
			default:
				return idempotency.ErrReused
			}
		}
		amount, err := call.check(o, paid)
		if err != nil {
			return err
		}
		return c.changeMoney(o, paid, actor, Note{Text: call.Reason}, func(p *ent.Payment) {
			r := c.addRefund(p, call.ID, amount, refund.CauseMerchant)
			r.InputHash, r.Reason, r.Note, r.ActorID, r.KeyID = call.Hash, call.Reason, call.Note, nilIfZero(actor.User), nilIfZero(actor.Key)
			if p.Provider == Manual || call.clears(p) {
				r.Status = refund.StatusDone
			}
		})
	}}
}

// check returns how much the call refunds.
func (call RefundCall) check(o *Order, paid *ent.Payment) (int64, error) {
	switch {
	case o.Status == order.StatusRefunded && call.Amount == nil:
		return 0, ErrUnchanged
	case !standsPaid(o.Order):
		return 0, cannotBecome(o.Order, order.StatusRefunded)
	case paid == nil:
		return 0, fault.Because(fault.InvalidState, "NO_PAYMENT", "The order has no payment on record. Run seckill audit.")
	// A dispute that is never looked at again, as after an adoption, must not hold its order for good.
	case hasDispute(paid, dispute.StatusOpen) && paid.DueAt != nil && !call.clears(paid):
		return 0, fault.Because(fault.InvalidState, "DISPUTED", "The buyer's bank has taken this money for a dispute. Answer or accept that at the payment provider.")
	}
	switch left := (money.Money{Minor: paid.Amount - sumOfRefunds(paid), Currency: paid.Currency}); {
	case call.Amount == nil:
		return left.Minor, nil
	case call.Amount.Currency != left.Currency:
		return 0, fault.Invalid("amount", "WRONG_CURRENCY", "must be in the order's currency, {currency}", left.Currency)
	case call.Amount.Minor == 0, call.Amount.Minor > left.Minor:
		return 0, fault.Invalid("amount", "ABOVE_REFUNDABLE", "must be more than zero, and no more than the {left} that is left to refund", left)
	case call.Amount.Minor < left.Minor && len(paid.Edges.Refunds) >= maxRefunds-1:
		return 0, fault.Because(fault.InvalidState, "TOO_MANY_REFUNDS", "An order can have {max} refunds, so the next must return all that is left.", maxRefunds)
	default:
		return call.Amount.Minor, nil
	}
}

// RetryRefund starts the tries at a payment's failed refunds anew, and leaves those that are under way or done alone.
func RetryRefund(paymentID uuid.UUID) OrderChange {
	return OrderChange{NeedsRefunds, func(c *Change, o *Order) error {
		p := o.Payment(paymentID)
		if len(p.Edges.Refunds) == 0 && p.Refund == payment.RefundNone {
			return fault.Because(fault.InvalidState, "NO_REFUND", "This payment has no refund to try again.")
		}
		return c.changeMoney(o, p, Server, Note{}, func(p *ent.Payment) {
			for _, r := range p.Edges.Refunds {
				if r.Problem != "" {
					r.Status, r.Problem, r.Tries, r.RetryAt = refund.StatusDue, "", 0, nil
				}
			}
		})
	}}
}

// addRefund gives a payment that the change has added or edited a refund that is due. Without an id it makes one.
func (c *Change) addRefund(p *ent.Payment, id uuid.UUID, amount int64, cause refund.Cause) *ent.Refund {
	if id == uuid.Nil {
		id = c.NewID()
	}
	added := &ent.Refund{ID: id, PaymentID: p.ID, Amount: amount, Status: refund.StatusDue, Cause: cause, CreatedAt: c.Now}
	p.Edges.Refunds = append(p.Edges.Refunds, added)
	return added
}

// NextRefund returns the refund of a payment that should be sent now, or nil.
func NextRefund(p *ent.Payment, now time.Time) *ent.Refund {
	if hasDispute(p, dispute.StatusOpen) {
		return nil
	}
	return findRefund(p, func(r *ent.Refund) bool {
		return r.Status == refund.StatusDue && !IsSent(r) && (r.RetryAt == nil || !now.Before(*r.RetryAt))
	})
}

// IsSent reports whether a refund's money has left the shop, or is on its way.
func IsSent(r *ent.Refund) bool { return r.Reference != "" || r.Status == refund.StatusDone }

func findRefund(p *ent.Payment, matches func(*ent.Refund) bool) *ent.Refund {
	if i := slices.IndexFunc(p.Edges.Refunds, matches); i >= 0 {
		return p.Edges.Refunds[i]
	}
	return nil
}

func sumOfRefunds(p *ent.Payment) (sum int64) {
	for _, r := range p.Edges.Refunds {
		sum += r.Amount
	}
	return sum
}

func nilIfZero(id uuid.UUID) *uuid.UUID {
	if id == uuid.Nil {
		return nil
	}
	return &id
}
