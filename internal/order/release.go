package order

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
	"seckill/internal/access"
	"seckill/internal/batch"
	"seckill/internal/fault"
	"seckill/internal/ledger"
	"seckill/internal/page"
	"seckill/internal/store"
)

// How long a provider that does not answer may hold up the release of an order.
const (
	cancelPatience = 3 * time.Second
	// expiryPatience leaves the sweep time to free the units within 30 seconds of the deadline.
	expiryPatience = 28 * time.Second
	// resumePatience is the provider's time to answer once this instance is back
	// at work. It outlasts a claim that was left from before.
	resumePatience = claimLife + providerPatience
)

// shift is a stretch of time in which an instance has swept without a break.
// Time that seckill or its database was down must not count against the
// provider, or an order that was paid meanwhile would expire before anyone had asked.
type shift struct {
	mu          sync.Mutex
	began, last time.Time
}

// age notes that the instance is at work, and returns for how long it has been.
func (s *shift) age(now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.last) > resumePatience {
		s.began = now
	}
	s.last = now
	return now.Sub(s.began)
}

// Cancel gives up an unpaid order. Cancelling it again returns it unchanged.
func (s *Service) Cancel(ctx context.Context, caller access.Caller, id uuid.UUID) (*ent.Order, error) {
	found, err := s.Get(ctx, caller, id, "id")
	if err != nil {
		return nil, err
	}
	if found.Status == entorder.StatusUnpaid {
		if err := s.closePayments(ctx, found); err != nil {
			return nil, err
		}
		released, err := s.ledger.Release(ctx, found.SaleID, []uuid.UUID{id}, entorder.StatusCancelled, caller.User)
		if err != nil {
			return nil, err
		}
		found = released[0]
	}
	if found.Status != entorder.StatusCancelled {
		return nil, fault.New(fault.InvalidState, "The order is %s; only an UNPAID one can be cancelled.", found.Status)
	}
	return found, nil
}

// closePayments gives the provider cancelPatience to close what is open, or to
// say that it is paid. Without an answer the cancel goes ahead, and late money is refunded.
func (s *Service) closePayments(ctx context.Context, o *ent.Order) error {
	payments, err := s.Payments(ctx, o)
	for _, p := range payments {
		if p.Status != entpayment.StatusOpen {
			continue
		}
		if err := s.settle(ctx, p, o, true, cancelPatience); err != nil && !errors.Is(err, errProvider) {
			return err
		}
	}
	return err
}

// overtakeEvery is after how many pages of a backlog the other sales get one.
// Finding their orders reads past the backlog, which is too costly for every page.
const overtakeEvery = 4

// ExpireDue expires every unpaid order that is past its deadline, oldest first. It pages through
// them, so neither one that cannot be changed nor one sale's thousands hold up the rest.
func (s *Service) ExpireDue(ctx context.Context) error {
	round := expiry{Service: s, seen: map[uuid.UUID]int{}}
	var after page.Cursor
	for pages := 1; ; pages++ {
		due, err := round.expirePage(ctx, after, nil)
		if err == nil && due.HasNext && pages%overtakeEvery == 0 {
			_, err = round.expirePage(ctx, due.End, round.crowded)
		}
		if err != nil || !due.HasNext {
			return errors.Join(append(round.failures, err)...)
		}
		after = due.End
	}
}

// expiry is one call of ExpireDue.
type expiry struct {
	*Service
	// seen counts each sale's overdue orders. A sale with a page's worth is crowded.
	seen     map[uuid.UUID]int
	crowded  []uuid.UUID
	failures []error
}

func (e *expiry) expirePage(ctx context.Context, after page.Cursor, exceptSales []uuid.UUID) (due page.Page[*ent.Order], err error) {
	request := page.Request{Size: ledger.MaxBatch, After: after}
	query := e.db.Order.Query().
		Where(entorder.StatusEQ(entorder.StatusUnpaid), entorder.PayByLTE(store.Now()), request.Oldest(entorder.FieldPayBy))
	if len(exceptSales) > 0 {
		query.Where(entorder.SaleIDNotIn(exceptSales...))
	}
	rows, err := query.Select(entorder.FieldSaleID, entorder.FieldPayBy).All(ctx)
	if err != nil {
		return due, err
	}
	due = page.Of(request, rows, func(o *ent.Order) page.Cursor { return page.At(o.PayBy, o.ID) })
	closing, err := e.stillClosing(ctx, due.Rows)
	if err != nil {
		return due, err
	}
	hadTimeToAsk := e.sweeping.age(time.Now()) >= resumePatience
	bySale := map[uuid.UUID][]uuid.UUID{}
	for _, o := range due.Rows {
		if e.seen[o.SaleID]++; e.seen[o.SaleID] == ledger.MaxBatch {
			e.crowded = append(e.crowded, o.SaleID)
		}
		if !closing[o.ID] || (hadTimeToAsk && time.Since(o.PayBy) >= expiryPatience) {
			bySale[o.SaleID] = append(bySale[o.SaleID], o.ID)
		}
	}
	for sale, ids := range bySale {
		e.failures = append(e.failures, e.expire(ctx, sale, ids))
	}
	return due, nil
}

// stillClosing says which orders have a payment that Reconcile has yet to close.
func (s *Service) stillClosing(ctx context.Context, orders []*ent.Order) (map[uuid.UUID]bool, error) {
	if len(orders) == 0 {
		return nil, nil
	}
	ids := make([]uuid.UUID, len(orders))
	for i, o := range orders {
		ids[i] = o.ID
	}
	open, err := s.db.Payment.Query().Where(entpayment.OrderIDIn(ids...), entpayment.StatusEQ(entpayment.StatusOpen)).
		Select(entpayment.FieldOrderID).All(ctx)
	closing := make(map[uuid.UUID]bool, len(open))
	for _, p := range open {
		closing[p.OrderID] = true
	}
	return closing, err
}

// expire reports the orders that the database will not change, and expires the rest.
func (s *Service) expire(ctx context.Context, sale uuid.UUID, ids []uuid.UUID) error {
	var failures []error
	_, err := batch.Isolate(ids, func(part []uuid.UUID) ([]*ent.Order, error) {
		return s.ledger.Release(ctx, sale, part, entorder.StatusExpired, ledger.Server)
	}, store.IsRejection, func(id uuid.UUID, cause error) (*ent.Order, error) {
		failures = append(failures, fmt.Errorf("order %s: %w", id, cause))
		return nil, nil
	})
	return errors.Join(append(failures, err)...)
}
