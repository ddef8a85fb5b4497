package apptest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

// awaitLockWaiter returns once a transaction of the shop waits for a row.
func (s *shop) awaitLockWaiter() {
	s.t.Helper()
	eventually(s.t, func(c *assert.CollectT) {
		assert.Positive(c, s.number(`SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`))
	})
}

func TestAnErasureThatIsRefusedHalfwayLeavesEverythingAsItWas(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, testenv.PostgresURL(t))
	s.serve()
	key, buyer, twin := s.operator().rotatePassSecret(), s.buyer(), s.buyer()
	plain, members, id := s.openSale(30, vars{"perBuyerLimit": nil}), s.openSale(5, membersOnly), buyer.me().ID
	pathOf := func(c client) string {
		return c.askForPath(members, passFor(c, members, key, vars{"person": "one card"})).Path
	}
	for range 3 {
		require.Zero(t, buyer.setAddress(buyer.mustBuy(plain)))
	}
	path := pathOf(buyer)

	unlock := plain.lock()
	deleted := inBackground(func() userError { return buyer.objection(deleteAccountMutation, vars{"id": id}) })
	s.awaitLockWaiter()
	s.operator().takeMoneyFor(*buyer.spendOn(members, path, nil).purchase.Order)
	unlock()

	assert.Contains(t, receive(t, deleted, "the refusal").Message, "paid order")
	assert.Equal(t, 3, s.number(`SELECT COUNT(address) FROM orders WHERE status = 'UNPAID'`))
	assert.Equal(t, "LIMIT_REACHED", twin.spendOn(members, pathOf(twin), nil).code)
	buyer.mustBuy(plain)
	s.audit()
}

func TestAnErasureTakesInWhatItsBuyerGetsMeanwhile(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, testenv.PostgresURL(t))
	s.serve()
	buyer := s.buyer()
	first, second, line, id := s.openSale(1), s.openSale(1), s.openLine(1), buyer.me().ID
	buyer.mustBuy(first)

	unlock := first.lock()
	deleted := inBackground(func() userError { return buyer.objection(deleteAccountMutation, vars{"id": id}) })
	s.awaitLockWaiter()
	require.Zero(t, buyer.setAddress(buyer.mustBuy(second)))
	buyer.mustJoin(line)
	unlock()

	require.Zero(t, receive(t, deleted, "the erasure"))
	assert.Equal(t, 2, s.number(`SELECT COUNT(*) FROM orders WHERE status = 'CANCELLED' AND address IS NULL`))
	assert.Equal(t, 1, s.number(`SELECT COUNT(*) FROM places WHERE status = 'LEFT'`))
	s.audit()
}

func TestAnErasureThatIsCutOffErasesNothingAndARepeatFinishesIt(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, testenv.PostgresURL(t))
	s.serve()
	buyer := s.buyer()
	onSale, id := s.openSale(5, vars{"perBuyerLimit": nil}), buyer.me().ID
	buyer.shippedOrder(onSale)
	buyer.mustBuy(onSale)

	s.exec(`ALTER TABLE users ADD CONSTRAINT cut_off CHECK (NOT erased)`)
	assert.Equal(t, "INTERNAL", buyer.once().act("deleteAccount", id, ""))
	s.exec(`ALTER TABLE users DROP CONSTRAINT cut_off`)

	assert.Equal(t, []string{"orders"}, s.tablesWith("Secret Street"))
	assert.Equal(t, 1, s.number(`SELECT COUNT(*) FROM orders WHERE status = 'UNPAID'`))
	buyer.mustBuy(onSale)
	buyer.mustAct("deleteAccount", id, "")
	assert.Empty(t, s.tablesWith("Secret Street"))
	onSale.awaitRemaining(4)
	s.audit()
}

func TestAnOrderOfAnErasedOrSuspendedBuyerIsNotRevived(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve()
		onSale, operator := s.openSale(5, vars{"payWithinSeconds": 1}), s.operator()
		erased, suspended := s.buyer(), s.buyer()
		gone, held, suspendedID := erased.mustBuy(onSale), suspended.mustBuy(onSale), suspended.me().ID
		onSale.awaitRemaining(5)
		erased.mustAct("deleteAccount", erased.me().ID, "")
		operator.mustAct("suspendUser", suspendedID, "")
		revive := func(o order) string {
			return operator.act("markOrderPaid", o.ID, `reference: "late", amount: {amount: "9.90", currency: "CNY"}, revive: true`)
		}

		assert.Equal(t, "ORDER_RELEASED", revive(gone))
		assert.Equal(t, "ORDER_RELEASED", revive(held))
		operator.mustAct("unsuspendUser", suspendedID, "")
		assert.Empty(t, revive(held))
		s.audit()
	})
}

func TestAnOpenOrderThatOutlivedItsBuyerInRelease2TakesNoAddress(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, testenv.PostgresURL(t))
	s.serve()
	o := s.buyer().mustBuy(s.openSale(1))
	s.exec(`UPDATE users SET erased = true WHERE id = (SELECT buyer_id FROM orders)`)

	assert.Equal(t, "INVALID_STATE", s.operator().objection(erasedAddressMutation, vars{"id": o.ID}).Code)
}

func TestAnOldCopyOfRedisHoldsNothingAgainstAnErasedBuyersPerson(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	key, leaver, twin, third := s.operator().rotatePassSecret(), s.buyer(), s.buyer(), s.buyer()
	members := s.openSale(5, membersOnly)
	buy := func(c client) string {
		return c.spendOn(members, c.askForPath(members, passFor(c, members, key, vars{"person": "one card"})).Path, nil).code
	}
	members.awaitGate()
	require.Equal(t, "ORDERED", buy(leaver))
	require.Equal(t, "LIMIT_REACHED", buy(twin))
	before := s.snapshotRedis()

	leaver.mustAct("deleteAccount", leaver.me().ID, "")
	s.restoreRedis(before)
	version := s.operator().fieldsOf("sale", members.id, "version")["version"]
	eventually(t, func(c *assert.CollectT) {
		keys, _ := s.redis.Do("KEYS", "*:gate:*").StringSlice()
		require.Len(c, keys, 1)
		caughtUp, _ := s.redis.Do("HGET", keys[0], "version").Float64()
		assert.Equal(c, version, caughtUp)
	})

	within(t, 2*time.Second, func(c *assert.CollectT) { assert.Equal(c, "ORDERED", buy(twin)) })
	assert.Equal(t, "LIMIT_REACHED", buy(third))
	s.audit()
}
