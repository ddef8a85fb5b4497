package apptest

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type refundView struct {
	Amount                                 money
	Status, Cause, Reason, Note, Reference string
	Actor                                  struct{ ID string }
}

// moneyRecord is what has become of an order's money.
type moneyRecord struct {
	Status   string
	Version  int
	Refunded money
	Refunds  []refundView
	Payments []struct {
		ID, Intent string
		Real       bool
		Disputes   []struct{ Status string }
	}
}

const (
	moneyRecordQuery = `query($id: ID!) { order(id: $id) { status version refunded { amount }
		refunds { amount { amount } status cause reason note reference actor { id } } payments { id intent real disputes { status } } } }`
	refundPartMutation = `mutation($id: ID!, $amount: MoneyInput, $key: String, $note: String) {
		refundOrder(id: $id, amount: $amount, idempotencyKey: $key, note: $note) { ` + userErrorFields + ` } }`
)

// lines are the order's status, then each refund's amount, cause and status, and then each dispute's status.
func (r moneyRecord) lines() []string {
	lines := []string{r.Status}
	for _, refund := range r.Refunds {
		lines = append(lines, refund.Amount.Amount+" "+refund.Cause+" "+refund.Status)
	}
	for _, p := range r.Payments {
		for _, dispute := range p.Disputes {
			lines = append(lines, "dispute "+dispute.Status)
		}
	}
	return lines
}

func (c client) moneyOf(o order) moneyRecord {
	c.in.t.Helper()
	return must[moneyRecord](c, moneyRecordQuery, vars{"id": o.ID})
}

// awaitMoney waits for the order's money to have these lines.
func (c client) awaitMoney(o order, lines ...string) {
	c.in.t.Helper()
	eventually(c.in.t, func(collect *assert.CollectT) {
		r, err := call[moneyRecord](c, moneyRecordQuery, vars{"id": o.ID})
		require.NoError(collect, err)
		assert.Equal(collect, lines, r.lines())
	})
}

// part is the variables of refundPartMutation.
func part(o order, amount, key string) vars {
	return vars{"id": o.ID, "amount": money{amount, "CNY"}, "key": key}
}

func (c client) refundPart(o order, amount, key string) userError {
	c.in.t.Helper()
	return c.objection(refundPartMutation, part(o, amount, key))
}

// toShip lists the orders that a warehouse would pack.
func (c client) toShip() []string {
	c.in.t.Helper()
	return c.list("merchantOrders", `status: [PAID] hasAddress: true`)
}

func (s sale) revenue() string {
	s.shop.t.Helper()
	type view struct{ Totals struct{ Revenue money } }
	return must[view](s.shop.operator(), `query($id: ID!) { sale(id: $id) { totals { revenue { amount } } } }`, vars{"id": s.id}).Totals.Revenue.Amount
}

// assertRevenueIsBalance compares a shop's only sale with what the key's account holds.
func (s stripeShop) assertRevenueIsBalance(of sale, key string) {
	s.t.Helper()
	balance := s.stripe.BalanceOf(key)
	assert.Equal(s.t, fmt.Sprintf("%d.%02d", balance/100, balance%100), of.revenue())
}

// withKey is the settings for one of the stand-in's keys.
func (s stripeShop) withKey(key string) []string {
	return append(s.withStripe(nil), "SECKILL_STRIPE_KEY="+key, atHome)
}

// restart replaces the running instances with one that has these settings, and so no provider or address unless they name one.
func (s *shop) restart(env ...string) *instance {
	s.t.Helper()
	s.stopAll()
	if len(s.instances) > 0 {
		_, err := s.settings().With(env...).Run(s.t.Context(), "", "adopt", "public-url")
		require.NoError(s.t, err)
	}
	return s.serve(env...)
}

func (s *shop) stopAll() {
	s.t.Helper()
	for _, in := range s.instances {
		if !in.exited() {
			require.Zero(s.t, in.stop())
		}
	}
}

func (in *instance) awaitLog(words string) {
	in.t.Helper()
	eventually(in.t, func(c *assert.CollectT) { assert.Contains(c, in.log.String(), words) })
}

// skipRest waits until a refund of the payment rests after so many tries, lets that time pass, and returns how long it was.
func (s stripeShop) skipRest(p paymentView, tries int) time.Duration {
	s.t.Helper()
	db := s.postgres()
	defer db.Close()
	var due time.Time
	eventually(s.t, func(c *assert.CollectT) {
		const resting = `SELECT retry_at FROM refunds WHERE payment_id = $1 AND tries = $2 AND status = 'DUE' AND retry_at > now()`
		assert.NoError(c, db.QueryRow(resting, p.ID, tries).Scan(&due))
	})
	s.exec(`WITH rested AS (UPDATE refunds SET retry_at = created_at WHERE payment_id = $1 AND retry_at IS NOT NULL)
		UPDATE payments SET due_at = created_at WHERE id = $1`, p.ID)
	return time.Until(due)
}
