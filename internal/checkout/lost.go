package checkout

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	entpayment "seckill/ent/payment"
	"seckill/internal/payment"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// LostPayment looks for money that the provider has taken for this shop since a time, that the database lacks, and that no
// restore has taken on. It returns the reference of the newest such payment, and changes nothing.
func (s *Service) LostPayment(ctx context.Context, since time.Time) (string, error) {
	for after, more := "", s.account() != nil; more; {
		page, next, err := s.list(ctx, payment.Payments, since, after)
		if len(page) == 0 {
			return "", err
		}
		after, more = page[len(page)-1].Cursor, next
		// An id starts with the time by the shop's own clock.
		page = slices.DeleteFunc(page, func(paid payment.Notice) bool {
			return paid.Shop != s.Shop || paid.Status != payment.Paid || time.Unix(paid.ID.Time().UnixTime()).Before(s.RestoredAt)
		})
		if reference, err := s.firstLost(ctx, page); reference != "" || err != nil {
			return reference, err
		}
	}
	return "", nil
}

// firstLost passes over money that has all gone back, as an earlier release's restore leaves it.
func (s *Service) firstLost(ctx context.Context, listed []payment.Notice) (string, error) {
	ids := make([]uuid.UUID, len(listed))
	for i, paid := range listed {
		ids[i] = paid.ID
	}
	stored, err := s.db.Payment.Query().Where(store.IDIn(entpayment.FieldID, ids)).IDs(ctx)
	for _, paid := range listed {
		if err != nil || slices.Contains(stored, paid.ID) {
			continue
		}
		var held rules.Report
		err = s.patiently(ctx, func(ctx context.Context) (err error) {
			held.Refunds, err = s.Provider.Refunds(ctx, paid.Intent)
			return ignore(err, payment.ErrForbidden)
		})
		if err == nil && keptOf(paid, held).Minor > 0 {
			return paid.Reference, nil
		}
	}
	return "", err
}
