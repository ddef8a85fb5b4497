package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/ent/predicate"
	"seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/internal/stock/rules"
)

// stripeName is the one provider whose payments live outside the database.
const stripeName = "STRIPE"

// ErrHasRealMoney is why a shop may not run with a provider of pretend money.
var ErrHasRealMoney = errors.New("this shop has taken real money, and would now sell for pretend money. Use the live key. " +
	"To try things out, copy the database and run `seckill adopt copy` on the copy")

// CheckMode refuses pretend money in a shop that a live key has brought money to.
func (s *Service) CheckMode(ctx context.Context) error {
	if s.Live() {
		return nil
	}
	taken, err := s.db.Payment.Query().Where(entpayment.ModeEQ(entpayment.ModeLive), entpayment.Provider(stripeName), entpayment.PaidAtNotNil()).Exist(ctx)
	if taken {
		return ErrHasRealMoney
	}
	return err
}

// HoldPretendOrders holds every paid order of pretend money if the shop is live, and frees them if it is not.
func (s *Service) HoldPretendOrders(ctx context.Context) error {
	wrong := entorder.StatusHeld
	if s.Live() {
		wrong = entorder.StatusPaid
	}
	orders, err := s.db.Order.Query().Where(entorder.Pretend(true), entorder.StatusEQ(wrong)).Select(entorder.FieldSaleID).All(ctx)
	slices.SortFunc(orders, func(a, b *ent.Order) int {
		return cmp.Or(bytes.Compare(a.SaleID[:], b.SaleID[:]), bytes.Compare(a.ID[:], b.ID[:]))
	})
	if s.Live() && len(orders) > 0 {
		s.log.Warn("holding orders that pretend money paid; merchantOrders(status: [HELD]) lists them, and refundOrder clears them", "orders", len(orders))
	}
	for len(orders) > 0 && err == nil {
		var ids []uuid.UUID
		sale := orders[0].SaleID
		for ; len(orders) > 0 && orders[0].SaleID == sale; orders = orders[1:] {
			ids = append(ids, orders[0].ID)
		}
		err = s.ledger.ChangeOrders(ctx, sale, ids, rules.HoldPretend(s.Live()))
	}
	return err
}

// unfinished selects the payments at Stripe that a buyer can still pay, or whose refund is due.
func (s *Service) unfinished() *ent.PaymentQuery {
	owed := entpayment.Or(entpayment.RefundEQ(entpayment.RefundDue), entpayment.HasRefundsWith(refund.StatusEQ(refund.StatusDue)))
	return s.db.Payment.Query().Where(entpayment.DueAtNotNil(), entpayment.Provider(stripeName), entpayment.ReferenceNotNil(),
		entpayment.Or(entpayment.StatusEQ(entpayment.StatusOpen), owed))
}

// CheckAccount refuses a provider that cannot finish what is unfinished. One that does not answer is taken to be the right one.
func (s *Service) CheckAccount(ctx context.Context) error {
	query := s.unfinished()
	if s.Provider != nil && s.Live() {
		query.Where(entpayment.Or(entpayment.ModeIsNil(), entpayment.ModeEQ(entpayment.ModeLive)))
	}
	all, err := query.Order(entpayment.ByID()).Select(entpayment.FieldProvider, entpayment.FieldMode, entpayment.FieldReference).All(ctx)
	if len(all) == 0 {
		return err
	}
	for _, p := range slices.Compact([]*ent.Payment{all[0], all[len(all)-1]}) {
		why := "there is no key for them"
		if s.reaches(p) {
			err := s.promptly(ctx, func(ctx context.Context) error {
				_, err := s.Provider.Check(ctx, p.Reference)
				return err
			})
			if errors.Is(err, payment.ErrUnknown) {
				why = "this key is of another account, which does not have " + p.Reference
			} else if why = "Stripe does not accept this key"; !errors.Is(err, payment.ErrKeyRejected) {
				continue
			}
		}
		return fmt.Errorf("%d payments at Stripe are open or have a refund due, and %s. Start with a key of the account "+
			"that took them until they are finished, or give them up with `seckill adopt provider`", len(all), why)
	}
	return nil
}

// GiveUpUnfinished closes the open payments at Stripe, fails the refunds that are due and stops following disputes,
// without asking it. It tells of each payment.
func (s *Service) GiveUpUnfinished(ctx context.Context, tell func(*ent.Payment)) error {
	all, err := s.db.Payment.Query().Where(entpayment.DueAtNotNil(), entpayment.Provider(stripeName), entpayment.ReferenceNotNil()).WithOrder().Order(entpayment.ByID()).All(ctx)
	for i := 0; i < len(all) && err == nil; i++ {
		if err = s.record(ctx, all[i].Edges.Order, rules.Report{Payment: all[i].ID, Finding: rules.FoundOutOfReach}); err == nil {
			tell(all[i])
		}
	}
	return err
}

// EndPretendPayments makes those due that the provider cannot reach, so that the reconciler ends them.
func (s *Service) EndPretendPayments(ctx context.Context) error {
	stale := []predicate.Payment{entpayment.DueAtGT(s.db.Now()), entpayment.ModeEQ(entpayment.ModeTest)}
	if !s.Live() {
		stale = append(stale, entpayment.ProviderNEQ(s.ProviderName()))
	}
	if found, err := s.db.Payment.Query().Where(stale...).Exist(ctx); !found {
		return err
	}
	return s.db.Write(ctx, func(tx *ent.Tx) error { return tx.Payment.Update().Where(stale...).SetDueAt(s.db.Now()).Exec(ctx) })
}
