package ledger

import (
	"log/slog"
	"regexp"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/migrations"
	"seckill/ent/order"
	"seckill/ent/payment"
	"seckill/ent/sale"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/audit"
	"seckill/internal/stock/live"
	"seckill/internal/stock/rules"
	"seckill/test/testenv/migrated"
)

// books is a ledger with one user, who both sells and buys.
type books struct {
	*Ledger
	t    *testing.T
	user uuid.UUID
}

func onBothDialects(t *testing.T, test func(t *testing.T, b books)) {
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		db, err := store.Open(t.Context(), url, 4, store.Upgrade)
		require.NoError(t, err)
		sales := live.NewSaleCache(db, nil, slog.New(slog.DiscardHandler))
		t.Cleanup(func() {
			sales.Close()
			assert.NoError(t, db.Close())
		})
		owner := db.User.Create().SetNickname("Owner").SetRole(user.RoleOperator).SetRegisteredAt(store.Now()).SaveX(t.Context())
		test(t, books{New(db, sales), t, owner.ID})
	})
}

// orderIn returns the only order of a new sale of three units, for two of them, after these changes of status.
func (b books) orderIn(path ...order.Status) *ent.Order {
	b.t.Helper()
	ctx, now := b.t.Context(), store.Now()
	goods := b.db.Goods.Create().SetMerchantID(b.user).SetName("Teapot").SetSearchText("teapot").
		SetPrice(990).SetCurrency("CNY").SetCreatedAt(now).SaveX(ctx)
	s := b.db.Sale.Create().SetGoodsID(goods.ID).SetMerchantID(b.user).SetPrice(990).SetCurrency("CNY").
		SetStartsAt(now).SetEndsAt(now.Add(time.Hour)).SetPayWithinSeconds(0).SetReview(sale.ReviewApproved).SetActive(true).
		SetStock(3).SetRemaining(3).SetCreatedAt(now).SaveX(ctx)
	outcomes, _, err := b.Record(ctx, s.ID, []rules.Attempt{{ID: uuid.New(), Buyer: b.user, Quantity: 2, Channel: order.ChannelWeb}})
	require.NoError(b.t, err)
	addressed, err := b.ChangeOrder(ctx, outcomes[0].Order, rules.SetAddress(rules.Address{Recipient: "收件人", Phone: "+8613800138000", Address: "示例路 1 号"}, access.Actor{User: b.user}))
	require.NoError(b.t, err)
	o := addressed.Order
	for _, status := range path {
		o = b.ask(o, status)
		require.Equal(b.t, status, o.Status)
	}
	return o
}

// ask tries to give an order a status, and returns it as it is then stored. A refusal is no failure.
func (b books) ask(o *ent.Order, to order.Status) *ent.Order {
	b.t.Helper()
	ctx := b.t.Context()
	var err error
	switch to {
	case order.StatusPaid:
		_, err = b.ChangeOrder(ctx, o, rules.MarkPaid(uuid.NewString(), rules.Total(o), false, access.Actor{User: b.user}))
	case order.StatusShipped:
		_, err = b.ChangeOrder(ctx, o, rules.Ship(rules.Shipment{Carrier: "顺丰", TrackingNumber: "SF1"}, access.Actor{User: b.user}))
	case order.StatusCompleted:
		_, err = b.ChangeOrder(ctx, o, rules.Complete(access.Actor{User: b.user}))
	case order.StatusRefunded:
		_, err = b.ChangeOrder(ctx, o, rules.Refund(rules.RefundCall{}, access.Actor{User: b.user}))
	case order.StatusCancelled:
		_, err = b.ChangeOrder(ctx, o, rules.Cancel(access.Actor{User: b.user}, true))
	case order.StatusExpired:
		_, err = b.ChangeOrder(ctx, o, rules.Expire())
	}
	if fault.As(err) == nil {
		require.NoError(b.t, err)
	}
	return b.db.Order.GetX(ctx, o.ID)
}

func (b books) problems(o *ent.Order) (problems string) {
	b.t.Helper()
	differences, err := audit.Sale(b.t.Context(), b.db, o.SaleID)
	require.NoError(b.t, err)
	for _, d := range differences {
		problems += d.Problem + "\n"
	}
	return problems
}

func (b books) openPayment(o *ent.Order, attempt int) uuid.UUID {
	return b.db.Payment.Create().SetOrderID(o.ID).SetAttempt(attempt).SetProvider("SANDBOX").SetStatus(payment.StatusOpen).
		SetAmount(rules.Total(o).Minor).SetCurrency(o.Currency).SetCreatedAt(store.Now()).SetDueAt(store.Now()).SaveX(b.t.Context()).ID
}

func TestEveryPairOfStatusesIsAllowedOrLeavesTheOrderAlone(t *testing.T) {
	paths := map[order.Status][]order.Status{
		"UNPAID": {}, "CANCELLED": {"CANCELLED"}, "EXPIRED": {"EXPIRED"}, "PAID": {"PAID"}, "REFUNDED": {"PAID", "REFUNDED"},
		"SHIPPED": {"PAID", "SHIPPED"}, "COMPLETED": {"PAID", "SHIPPED", "COMPLETED"},
	}
	freed := map[string]int{
		"UNPAID to PAID": 0, "UNPAID to CANCELLED": 2, "UNPAID to EXPIRED": 2, "PAID to SHIPPED": 0, "PAID to REFUNDED": 2,
		"SHIPPED to COMPLETED": 0, "SHIPPED to REFUNDED": 0, "COMPLETED to REFUNDED": 0,
	}
	onBothDialects(t, func(t *testing.T, b books) {
		for from, path := range paths {
			for to := range paths {
				pair := string(from + " to " + to)
				before := b.orderIn(path...)
				remaining := b.db.Sale.GetX(t.Context(), before.SaleID).Remaining
				after := b.ask(before, to)

				units, allowed := freed[pair]
				if allowed {
					assert.Equal(t, to, after.Status, pair)
				} else {
					if to == order.StatusPaid {
						before.Version = after.Version // Its history notes the money.
					}
					assert.Equal(t, before.String(), after.String(), pair)
				}
				assert.Equal(t, remaining+units, b.db.Sale.GetX(t.Context(), before.SaleID).Remaining, pair)
				assert.Empty(t, b.problems(after), pair)
			}
		}
	})
}

func TestSecondPaymentOfAnOrderIsDueToBeRefunded(t *testing.T) {
	onBothDialects(t, func(t *testing.T, b books) {
		o := b.orderIn()
		first, second := b.openPayment(o, 1), b.openPayment(o, 2)
		for _, id := range []uuid.UUID{first, second, first, second} {
			_, err := b.ChangeOrder(t.Context(), o, rules.Record(rules.Report{Payment: id, Finding: rules.FoundPaid, Reference: "paid", Amount: rules.Total(o)}))
			require.NoError(t, err)
		}
		assert.Equal(t, payment.RefundNone, b.db.Payment.GetX(t.Context(), first).Refund)
		assert.Equal(t, payment.RefundDue, b.db.Payment.GetX(t.Context(), second).Refund)
		assert.Equal(t, 4, b.db.OrderEvent.Query().CountX(t.Context()), "created, addressed, paid and returned")
		assert.Empty(t, b.problems(o))
	})
}

func TestAuditFindsEachCorruptionOfMoneyAndHistory(t *testing.T) {
	const (
		notOne   = "do not have one payment of their total"
		refund   = "have a refund status that their refunds do not bear out"
		forgot   = "will never be looked at again"
		history  = "differ from the end of their history"
		accepted = ` WHERE order_id = $1 AND attempt = 0`
		other    = ` WHERE order_id = $1 AND attempt = 1`
	)
	paid, refunded := []order.Status{"PAID"}, []order.Status{"PAID", "REFUNDED"}
	onBothDialects(t, func(t *testing.T, b books) {
		for _, c := range []struct {
			path               []order.Status
			statement, problem string
		}{
			{paid, `DELETE FROM payments` + accepted, notOne},
			{paid, `UPDATE payments SET amount = 990` + accepted, notOne},
			{paid, `UPDATE payments SET currency = 'USD'` + accepted, notOne},
			{paid, `UPDATE payments SET status = 'CLOSED'` + accepted, notOne},
			{paid, `UPDATE payments SET status = 'PAID', accepted = true` + other, notOne},
			{nil, `UPDATE payments SET status = 'PAID', accepted = true` + other, notOne},
			{paid, `UPDATE payments SET status = 'PAID'` + other, "that their order did not take are not refunded in full"},
			{paid, `UPDATE payments SET refund = 'DONE'` + accepted, refund},
			{refunded, `UPDATE payments SET refund = 'NONE'` + accepted, refund},
			{refunded, `UPDATE payments SET refund = 'DUE'` + accepted, forgot},
			{paid, `UPDATE payments SET refund = 'DUE'` + accepted, forgot},
			{paid, `UPDATE payments SET due_at = NULL` + other, forgot},
			{paid, `UPDATE payments SET refund = 'DONE'` + other, "money that never came"},
			{paid, `DELETE FROM order_events WHERE order_id = $1`, history},
			{paid, `DELETE FROM order_events WHERE order_id = $1 AND kind = 'PAID'`, history},
			{paid, `UPDATE orders SET status = 'SHIPPED' WHERE id = $1`, history},
			{refunded, `UPDATE orders SET shipped_at = created_at WHERE id = $1`, "released units against their status"},
		} {
			o := b.orderIn(c.path...)
			b.openPayment(o, 1)
			require.Empty(t, b.problems(o))
			_, err := b.db.ExecContext(t.Context(), c.statement, o.ID)
			require.NoError(t, err)
			assert.Contains(t, b.problems(o), c.problem, c.statement)
		}
	})
}

func TestMigrationGivesOlderOrdersAHistoryThatGoesOn(t *testing.T) {
	onBothDialects(t, func(t *testing.T, b books) {
		unpaid, expired := b.orderIn(), b.orderIn("EXPIRED")
		b.db.OrderEvent.Delete().ExecX(t.Context())
		b.db.Feed.Delete().ExecX(t.Context())
		folder := map[bool]string{true: "postgres", false: "sqlite"}[b.db.Postgres]
		migration, err := migrations.Files.ReadFile(folder + "/00004_payment_and_delivery.sql")
		require.NoError(t, err)
		_, err = b.db.ExecContext(t.Context(), regexp.MustCompile(`(?s)INSERT INTO order_events.*`).FindString(string(migration)))
		require.NoError(t, err)

		assert.Empty(t, b.problems(unpaid)+b.problems(expired))
		assert.Equal(t, order.StatusPaid, b.ask(unpaid, "PAID").Status)
		assert.Empty(t, b.problems(unpaid))
	})
}
