// Package order takes an order through its life: paying, expiring, shipping and refunding.
// It checks input and rights, the ledger makes every change, and package checkout talks to the provider.
package order

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/ent/orderevent"
	entpayment "seckill/ent/payment"
	"seckill/internal/checkout"
	"seckill/internal/platform/access"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/fanout"
	"seckill/internal/stock/gate"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/live"
	"seckill/internal/stock/rules"
)

// Service is the orders of all sales.
type Service struct {
	db       *store.DB
	ledger   *ledger.Ledger
	gate     *gate.Gate
	sales    *live.SaleCache
	fanout   *fanout.Fanout
	checkout *checkout.Service
	// region supplies the country code of a recipient's phone number.
	region string

	ownPages  batch.Group[ownPage, uuid.UUID, []*ent.Order]
	orders    *batch.Loader[ent.Order]
	histories *batch.Loader[batch.List[ent.OrderEvent]]
	payments  *batch.Loader[batch.List[ent.Payment]]
	refunds   *batch.Loader[batch.List[ent.Refund]]
	disputes  *batch.Loader[batch.List[ent.Dispute]]
}

// New returns the service.
func New(db *store.DB, l *ledger.Ledger, g *gate.Gate, sales *live.SaleCache, listeners *fanout.Fanout, checkouts *checkout.Service, region string) *Service {
	s := &Service{
		db: db, ledger: l, gate: g, sales: sales, fanout: listeners, checkout: checkouts, region: region,
		refunds: newRefundLoader(db), disputes: newDisputeLoader(db),
		histories: batch.NewListLoader(func(e *ent.OrderEvent) uuid.UUID { return e.OrderID },
			func(ctx context.Context, ids []uuid.UUID) ([]*ent.OrderEvent, error) {
				return db.OrderEvent.Query().Where(orderevent.OrderIDIn(ids...)).Order(orderevent.ByPosition()).All(ctx)
			}),
		payments: batch.NewListLoader(func(p *ent.Payment) uuid.UUID { return p.OrderID },
			func(ctx context.Context, ids []uuid.UUID) ([]*ent.Payment, error) {
				return db.Payment.Query().Where(entpayment.OrderIDIn(ids...)).Order(entpayment.ByCreatedAt(), entpayment.ByID()).All(ctx)
			}),
		orders: batch.NewLoader(func(o *ent.Order) uuid.UUID { return o.ID },
			func(ctx context.Context, ids []uuid.UUID) ([]*ent.Order, error) {
				return db.Order.Query().Where(store.IDIn(entorder.FieldID, ids)).All(ctx)
			}).Prompt(),
	}
	s.ownPages.Size, s.ownPages.Run = batch.LoaderSize, s.readOwnPages
	return s
}

// Get returns an order to its buyer, its merchant or an operator. To anyone
// else it is NOT_FOUND, which names field.
func (s *Service) Get(ctx context.Context, caller access.Caller, id uuid.UUID, field string) (*ent.Order, error) {
	found, err := s.orders.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if found != nil {
		if found.BuyerID == caller.User {
			return found, nil
		}
		if manages, err := s.manages(ctx, caller, found.SaleID); err != nil {
			return nil, err
		} else if manages {
			return found, nil
		}
	}
	return nil, fault.Missing(field, "order of yours")
}

// getAsBuyer is Get for what only the buyer may do.
func (s *Service) getAsBuyer(ctx context.Context, caller access.Caller, id uuid.UUID, field string) (*ent.Order, error) {
	found, err := s.Get(ctx, caller, id, field)
	if err == nil && found.BuyerID != caller.User {
		return nil, fault.New(fault.Forbidden, "Only the order's buyer may do this.")
	}
	return found, err
}

// getAsMerchant is Get for what only the order's merchant or an operator may do.
func (s *Service) getAsMerchant(ctx context.Context, caller access.Caller, id uuid.UUID) (*ent.Order, error) {
	found, err := s.Get(ctx, caller, id, "id")
	if err != nil {
		return nil, err
	}
	if manages, err := s.manages(ctx, caller, found.SaleID); !manages {
		return nil, cmp.Or[error](err, fault.New(fault.Forbidden, "Only the order's merchant may do this."))
	}
	return found, nil
}

func (s *Service) change(ctx context.Context, o *ent.Order, change rules.OrderChange) (*ent.Order, error) {
	changed, err := s.ledger.ChangeOrder(ctx, o, change)
	if err != nil {
		return nil, err
	}
	return changed.Order, nil
}

// History returns the changes to an order that the caller already may see, from the first.
func (s *Service) History(ctx context.Context, o *ent.Order) ([]*ent.OrderEvent, error) {
	history, err := s.histories.Load(ctx, o.ID)
	return history.Rows(), err
}

// Payments returns the tries at paying an order that the caller already may see, from the first.
func (s *Service) Payments(ctx context.Context, o *ent.Order) ([]*ent.Payment, error) {
	payments, err := s.payments.Load(ctx, o.ID)
	return payments.Rows(), err
}

// MerchantOf returns whose order it is.
func (s *Service) MerchantOf(ctx context.Context, id uuid.UUID) (uuid.UUID, error) {
	o, err := s.orders.Load(ctx, id)
	if o == nil {
		return uuid.Nil, err
	}
	sale, err := s.sales.Sale(ctx, o.SaleID)
	if sale == nil {
		return uuid.Nil, err
	}
	return sale.MerchantID, nil
}

func (s *Service) manages(ctx context.Context, caller access.Caller, saleID uuid.UUID) (bool, error) {
	sale, err := s.sales.Sale(ctx, saleID)
	return sale != nil && caller.Manages(sale.MerchantID), err
}
