// Package viewer tells a buyer how they stand in a sale. Nothing here is cached, and the database has the last word.
package viewer

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/ent/sale"
	"seckill/internal/order"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
	"seckill/internal/stock/gate"
)

// MaxOrders is how many of a buyer's orders in one sale are shown.
const MaxOrders = 20

// standingSQL probes an index for each look, which is all that a visitor with nothing in the sale costs. Its sum is NULL
// without orders. The range of one pair, and the CASE, keep the planner off the indexes of a sale that it takes for small.
const standingSQL = `
SELECT n,
	(SELECT SUM(CASE WHEN released THEN 0 ELSE quantity END) FROM orders
		WHERE (buyer_id, sale_id) >= (a.buyer, a.sale) AND (buyer_id, sale_id) <= (a.buyer, a.sale)),
	CASE WHEN a.line THEN (SELECT COUNT(CASE WHEN sale_id = a.sale THEN 1 END) FROM places WHERE buyer_id = a.buyer) ELSE 0 END
FROM %s`

// Service reads for all who look at the same time, be they one buyer with a list of sales or a crowd with one.
type Service struct {
	db    *store.DB
	gate  *gate.Gate
	reads batch.Group[struct{}, look, State]
}

type look struct {
	buyer uuid.UUID
	sale  *ent.Sale
}

// New returns the service.
func New(db *store.DB, gates *gate.Gate) *Service {
	s := &Service{db: db, gate: gates}
	s.reads.Size, s.reads.Linger, s.reads.Run = batch.LoaderSize, batch.LoaderLinger, s.read
	return s
}

// State is how a buyer stands in a sale.
type State struct {
	// Allowance is nil in a sale without a limit.
	Allowance *int
	// Joined is true if the buyer has ever had a place in the sale's line.
	Joined bool
	// Orders start with the latest.
	Orders []*ent.Order
}

// State returns how a buyer stands in a sale.
func (s *Service) State(ctx context.Context, buyer uuid.UUID, of *ent.Sale) (State, error) {
	return s.reads.Do(ctx, struct{}{}, look{buyer, of})
}

func (s *Service) read(ctx context.Context, _ struct{}, looks []look) ([]State, error) {
	pairs := make([]gate.Holder, len(looks))
	for i, l := range looks {
		pairs[i] = gate.Holder{Sale: l.sale.ID, Buyer: l.buyer}
	}
	// The gate comes first, so that a purchase which leaves its queue meanwhile is found in the ledger.
	taken := s.gate.Promised(ctx, pairs)
	states, orders := make([]State, len(looks)), map[gate.Holder][]*ent.Order{}
	err := s.db.Snapshot(ctx, func(tx *ent.Tx) error {
		var buyers, sales []uuid.UUID
		var n, places int64
		var held *int64
		err := bulk.Statement{Text: standingSQL, Table: bulk.Of(len(looks),
			bulk.ID("buyer", func(i int) uuid.UUID { return looks[i].buyer }),
			bulk.ID("sale", func(i int) uuid.UUID { return looks[i].sale.ID }),
			bulk.Bool("line", func(i int) bool { return looks[i].sale.Admission == sale.AdmissionLine }),
		)}.Query(ctx, s.db, tx, func() {
			if states[n-1].Joined = places > 0; held != nil {
				taken[n-1], buyers, sales = max(taken[n-1], int(*held)), append(buyers, pairs[n-1].Buyer), append(sales, pairs[n-1].Sale)
			}
		}, &n, &held, &places)
		if err != nil || len(buyers) == 0 {
			return err
		}
		rows, err := order.Latest(tx, buyers, "buyer_id, sale_id", MaxOrders, store.IDIn(entorder.FieldSaleID, sales)).All(ctx)
		for _, o := range rows {
			pair := gate.Holder{Sale: o.SaleID, Buyer: o.BuyerID}
			orders[pair] = append(orders[pair], o)
		}
		return err
	})
	for i, l := range looks {
		if states[i].Orders = orders[pairs[i]]; l.sale.PerBuyerLimit > 0 {
			states[i].Allowance = new(max(l.sale.PerBuyerLimit-taken[i], 0))
		}
	}
	return states, err
}
