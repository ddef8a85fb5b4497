package audit_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/dispute"
	"seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/internal/platform/store"
	"seckill/internal/stock/audit"
	"seckill/test/fixture"
)

func TestAuditNamesEachKindOfWrongMoney(t *testing.T) {
	const (
		order       = " WHERE id = $1"
		itsPayment  = " WHERE order_id = $1"
		ofItsMoney  = " WHERE payment_id = (SELECT id FROM payments WHERE order_id = $1)"
		notRefunded = "1 orders are REFUNDED without full refunds or a lost dispute, or the other way round"
		notHeld     = "1 orders are HELD without a dispute or pretend money, or after they were shipped"
		notBorneOut = "1 payments have a refund status that their refunds do not bear out"
		notPretend  = "1 orders differ from their payment in whether the money is pretend"
	)
	whole := "UPDATE refunds SET amount = 1999" + ofItsMoney
	kinds := []struct {
		problem    string
		statements []string
	}{
		{"1 orders do not have one payment of their total if paid, and none if not", []string{"UPDATE payments SET amount = 500" + itsPayment}},
		{"1 orders differ from their payment in how much is refunded", []string{"UPDATE orders SET refunded = 0" + order}},
		{notPretend, []string{"UPDATE orders SET pretend = true" + order}},
		{notPretend, []string{"UPDATE payments SET mode = 'TEST'" + itsPayment}},
		{notRefunded, []string{"UPDATE orders SET status = 'REFUNDED'" + order}},
		{notRefunded, []string{whole, "UPDATE orders SET refunded = 1999" + order}},
		{notRefunded, []string{"UPDATE disputes SET status = 'LOST'" + ofItsMoney}},
		{"1 orders are PAID although their payment is disputed", []string{"UPDATE disputes SET status = 'OPEN'" + ofItsMoney}},
		{"1 orders are PAID although their payment is disputed", []string{"UPDATE disputes SET status = 'INQUIRY'" + ofItsMoney}},
		{notHeld, []string{"UPDATE orders SET status = 'HELD'" + order}},
		{notHeld, []string{"UPDATE orders SET status = 'HELD', pretend = true, shipped_at = paid_at" + order}},
		{"1 payments are paid at no time", []string{"UPDATE payments SET paid_at = NULL" + itsPayment}},
		{"1 payments have more refunded than was paid", []string{"UPDATE refunds SET amount = 2000" + ofItsMoney}},
		{"1 payments that their order did not take are not refunded in full", []string{"UPDATE payments SET accepted = false" + itsPayment}},
		{"1 payments have a refund of money that never came", []string{"UPDATE payments SET status = 'CLOSED'" + itsPayment}},
		{notBorneOut, []string{"UPDATE payments SET refund = 'DONE'" + itsPayment}},
		{notBorneOut, []string{whole}},
		{notBorneOut, []string{"UPDATE refunds SET cause = 'DISPUTE'" + ofItsMoney}},
		{notRefunded, []string{"UPDATE refunds SET cause = 'DISPUTE'" + ofItsMoney}},
		{notBorneOut, []string{whole, "UPDATE payments SET refund = 'DUE'" + itsPayment}},
		{notBorneOut, []string{whole, "UPDATE payments SET refund = 'FAILED'" + itsPayment}},
		{notBorneOut, []string{whole, "UPDATE payments SET refund = 'DONE'" + itsPayment, "UPDATE refunds SET status = 'FAILED'" + ofItsMoney}},
		{"1 payments are unfinished, and will never be looked at again", []string{"UPDATE refunds SET status = 'DUE'" + ofItsMoney}},
	}
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		buyer, now := shop.Buyer(), store.Now()
		for _, kind := range kinds {
			sale := shop.Sale(fixture.Terms{Stock: 1})
			id := shop.Sell(sale, buyer)[0]
			paid := shop.StorePayment(id, payment.ModeLive, now)
			shop.StoreRefund(paid, uuid.New(), 100, refund.StatusDone, refund.CauseMerchant, now)
			shop.StoreDispute(paid, fixture.Price, dispute.StatusWon, now)
			require.NoError(t, shop.DB.Sale.UpdateOne(sale).SetUnpaid(0).Exec(t.Context()))
			_, err := shop.DB.ExecContext(t.Context(), "UPDATE order_events SET status = 'PAID'"+itsPayment, id)
			require.NoError(t, err)
			shop.Balanced(sale)

			for _, statement := range kind.statements {
				_, err := shop.DB.ExecContext(t.Context(), statement, id)
				require.NoError(t, err)
			}
			differences, err := audit.Sale(t.Context(), shop.DB, sale.ID)
			require.NoError(t, err)
			assert.Contains(t, differences, audit.Difference{Sale: sale.ID, Problem: kind.problem}, kind.statements)
		}
	})
}

func TestFailedRefundsAreCountedOneByOne(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		paid := shop.StorePayment(shop.Sell(shop.Sale(fixture.Terms{Stock: 1}), shop.Buyer())[0], payment.ModeLive, store.Now())
		for _, amount := range []int64{100, 200, 0} {
			shop.StoreRefund(paid, uuid.New(), amount, refund.StatusFailed, refund.CauseMerchant, store.Now())
		}
		shop.StoreRefund(paid, uuid.New(), 300, refund.StatusDone, refund.CauseMerchant, store.Now())
		failed, err := audit.FailedRefunds(t.Context(), shop.DB)
		require.NoError(t, err)
		assert.Equal(t, 2, failed)
	})
}
