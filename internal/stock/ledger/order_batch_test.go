package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// orders returns the orders, for one unit each, of a new sale that has no more.
func (b books) orders(count int) []*ent.Order {
	b.t.Helper()
	ctx, saleID := b.t.Context(), b.orderIn(order.StatusCancelled).SaleID
	b.db.Sale.UpdateOneID(saleID).SetStock(count).SetRemaining(count).SetPayWithinSeconds(3600).ExecX(ctx)
	attempts := make([]rules.Attempt, count)
	for i := range attempts {
		attempts[i] = rules.Attempt{ID: uuid.New(), Buyer: b.user, Quantity: 1, Channel: order.ChannelWeb}
	}
	outcomes, _, err := b.Record(ctx, saleID, attempts)
	require.NoError(b.t, err)
	orders := make([]*ent.Order, count)
	for i, outcome := range outcomes {
		orders[i] = outcome.Order
	}
	return orders
}

// together commits the changes that calls asks for as one batch.
func (b books) together(saleID uuid.UUID, calls func()) []orderAnswer {
	var gathered []orderChange
	run := b.orderChanges.Run
	b.orderChanges.Run = func(_ context.Context, _ uuid.UUID, changes []orderChange) ([]orderAnswer, error) {
		gathered = append(gathered, changes...)
		return nil, errors.New("gathered for later")
	}
	calls()
	b.orderChanges.Run = run
	return b.changeOrders(b.t.Context(), saleID, gathered)
}

// modelOrder is what an order should do, written without stores, locks or batches.
type modelOrder struct {
	status             order.Status
	address, reference string
	shipped, moved     bool
}

func (m *modelOrder) take(action, text string) fault.Code {
	from := func(allowed ...order.Status) bool { return slices.Contains(allowed, m.status) }
	switch {
	case action == "pay" && from("UNPAID"):
		m.status, m.reference = "PAID", text
	case action == "cancel" && from("UNPAID"):
		m.status = "CANCELLED"
	case action == "address" && from("UNPAID", "PAID"):
		m.moved = m.moved || (from("PAID") && m.address != "" && m.address != text)
		m.address = text
	case action == "ship" && from("PAID") && m.address != "" && !m.moved:
		m.status, m.shipped = "SHIPPED", true
	case action == "complete" && from("SHIPPED", "COMPLETED"):
		m.status = "COMPLETED"
	case action == "refund" && from("PAID", "SHIPPED", "COMPLETED", "REFUNDED"):
		m.status = "REFUNDED"
	case action == "pay" && from("CANCELLED"):
		return fault.OrderReleased
	case action == "cancel", action == "pay" && m.reference == text, action == "address" && m.address == text, action == "ship" && m.shipped:
	default:
		return fault.InvalidState
	}
	return ""
}

func (b books) call(o *ent.Order, action, text string) {
	ctx := b.t.Context()
	_ = map[string]func() error{
		"pay": func() error {
			_, err := b.ChangeOrder(ctx, o, rules.MarkPaid(text, rules.Total(o), false, access.Actor{User: b.user}))
			return err
		},
		"cancel": func() error {
			_, err := b.ChangeOrder(ctx, o, rules.Cancel(access.Actor{User: b.user}, false))
			return err
		},
		"address": func() error {
			_, err := b.ChangeOrder(ctx, o, rules.SetAddress(rules.Address{Recipient: text, Phone: "+8613800138000", Address: text}, access.Actor{User: b.user}))
			return err
		},
		"ship": func() error {
			_, err := b.ChangeOrder(ctx, o, rules.Ship(rules.Shipment{Carrier: "顺丰", TrackingNumber: "SF1"}, access.Actor{User: b.user}))
			return err
		},
		"complete": func() error { _, err := b.ChangeOrder(ctx, o, rules.Complete(access.Actor{User: b.user})); return err },
		"refund": func() error {
			_, err := b.ChangeOrder(ctx, o, rules.Refund(rules.RefundCall{Reason: &text}, access.Actor{User: b.user}))
			return err
		},
	}[action]()
}

func shown(o *ent.Order) string {
	return fmt.Sprint(o.Status, " ", *cmp.Or(o.Address, new("")), " ", o.ShippedAt != nil)
}

func TestABatchOfChangesFollowsTheModelAsIfTheyCameOneByOne(t *testing.T) {
	actions := []string{"pay", "pay", "cancel", "address", "address", "ship", "ship", "complete", "refund"}
	texts := []string{"示例路 1 号\nFlat \"2\", {a\\b}", "NULL", "it's\t😀"}
	onBothDialects(t, func(t *testing.T, b books) {
		for seed := range uint64(12) {
			random, orders := rand.New(rand.NewPCG(seed, 0)), b.orders(8)
			saleID, models := orders[0].SaleID, slices.Repeat([]modelOrder{{status: order.StatusUnpaid}}, len(orders))
			states := map[string]string{}
			expected := func(m modelOrder) string { return fmt.Sprint(m.status, " ", m.address, " ", m.shipped) }
			for round := range 4 {
				if round == 2 && seed%2 == 0 {
					b.db.Sale.UpdateOneID(saleID).SetEndsAt(store.Now()).ExecX(t.Context())
					_, err := b.ChangeSale(t.Context(), saleID, rules.Settle())
					require.NoError(t, err)
				}
				before := b.db.PastRevision.Query().CountX(t.Context())
				var want, got []string
				for _, answer := range b.together(saleID, func() {
					for range 1 + random.IntN(30) {
						i, action, text := random.IntN(len(orders)), actions[random.IntN(len(actions))], texts[random.IntN(len(texts))]
						b.call(orders[i], action, text)
						code := models[i].take(action, text)
						want = append(want, cmp.Or(string(code), expected(models[i])))
					}
				}) {
					if refusal := fault.As(answer.err); refusal != nil {
						got = append(got, string(refusal.Code))
					} else {
						require.NoError(t, answer.err)
						o := answer.order.Order
						got = append(got, shown(o))
						version := fmt.Sprint(o.ID, o.Version)
						require.Equal(t, cmp.Or(states[version], shown(o)), shown(o), "seed %d: two states share a version", seed)
						states[version] = shown(o)
					}
				}
				require.Equal(t, want, got, "seed %d", seed)

				free := 0
				for i, m := range models {
					require.Equal(t, expected(m), shown(b.db.Order.GetX(t.Context(), orders[i].ID)), "seed %d", seed)
					if m.status == "CANCELLED" || (m.status == "REFUNDED" && !m.shipped) {
						free++
					}
				}
				after := b.db.Sale.GetX(t.Context(), saleID)
				require.Equal(t, free, after.Remaining+after.Returned, "seed %d", seed)
				require.LessOrEqual(t, b.db.PastRevision.Query().CountX(t.Context()), before+1, "a batch is one commit")
				require.Empty(t, b.problems(orders[0]), "seed %d", seed)
			}
		}
	})
}

func TestAChangeThatTheDatabaseRejectsFailsAlone(t *testing.T) {
	onBothDialects(t, func(t *testing.T, b books) {
		orders := b.orders(5)
		statement := "CREATE TRIGGER pinned BEFORE UPDATE ON orders WHEN OLD.id = '%s' BEGIN SELECT RAISE(ABORT, 'pinned'); END"
		if b.db.Postgres {
			statement = "ALTER TABLE orders ADD CONSTRAINT pinned CHECK (id <> '%s') NOT VALID"
		}
		_, err := b.db.ExecContext(t.Context(), fmt.Sprintf(statement, orders[2].ID))
		require.NoError(t, err)

		for i, answer := range b.together(orders[0].SaleID, func() {
			for _, o := range orders {
				b.call(o, "pay", "till")
			}
		}) {
			assert.Equal(t, i == 2, answer.err != nil)
			assert.Equal(t, i != 2, b.db.Order.GetX(t.Context(), orders[i].ID).Status == order.StatusPaid)
		}
		assert.Empty(t, b.problems(orders[0]))
	})
}

func TestReleasingMoreOrdersThanAVersionHoldsLeavesEveryVersionReadable(t *testing.T) {
	onBothDialects(t, func(t *testing.T, b books) {
		ctx, first := t.Context(), b.orders(1)[0]
		const count = 3 * rules.MaxBatch
		b.db.Sale.Update().Where(sale.ID(first.SaleID)).AddStock(count).AddRemaining(count).ExecX(ctx)
		attempts, ids := make([]rules.Attempt, count), make([]uuid.UUID, count)
		for i := range attempts {
			ids[i] = uuid.New()
			attempts[i] = rules.Attempt{ID: ids[i], Buyer: b.user, Quantity: 1, Channel: order.ChannelWeb}
		}
		_, _, err := b.Record(ctx, first.SaleID, attempts)
		require.ErrorContains(t, err, "a version of a sale may change 500 rows")
		for chunk := range slices.Chunk(attempts, rules.MaxBatch) {
			_, _, err = b.Record(ctx, first.SaleID, chunk)
			require.NoError(t, err)
		}
		before := b.db.Sale.GetX(ctx, first.SaleID).Version

		require.NoError(t, b.ChangeOrders(ctx, first.SaleID, ids, rules.Cancel(rules.Server, true)))

		changed, err := b.OrdersChangedSince(ctx, first.SaleID, Mark{Version: before})
		require.NoError(t, err)
		assert.Subset(t, changed, ids)
		assert.NotContains(t, changed, first.ID)
	})
}

func TestTheLimitCheckReadsOnlyTheBuyersOrdersInThatSale(t *testing.T) {
	onBothDialects(t, func(t *testing.T, b books) {
		ctx, o := t.Context(), b.orderIn()
		explain, into, line := "EXPLAIN QUERY PLAN ", []any{new(0), new(0), new(0)}, ""
		if b.db.Postgres {
			explain, into = "EXPLAIN ", nil
			_, err := b.db.ExecContext(ctx, "ANALYZE")
			require.NoError(t, err)
		}
		var plan string
		require.NoError(t, b.db.Write(ctx, func(tx *ent.Tx) error {
			return bulk.Statement{Text: explain + "SELECT " + heldByBuyerSQL + " FROM %s", Args: []any{uuid.New(), true}, Table: bulk.Of(1,
				bulk.ID("buyer", func(int) uuid.UUID { return o.BuyerID }),
			)}.Query(ctx, b.db, tx, func() { plan += line + "\n" }, append(into, &line)...)
		}))
		assert.Regexp(t, `order_buyer_id_sale_id.*\s*.*\(buyer_id, ?sale_id\)`, plan)
	})
}
