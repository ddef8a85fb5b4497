package apptest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv/migrated"
)

// It runs alone, because it must make a dozen calls before a wait for the lock times out.
func TestPastCapacityTheCrowdIsToldBusyAndHoldersAreServed(t *testing.T) {
	const capacity, crowd = 4, 12
	s := stripeShop{newShopOn(t, migrated.PostgresURL(t)), stripetest.New(t)}
	in := s.serve("SECKILL_CAPACITY=4")
	stuck, gone, holder, buyers := s.openSale(crowd), s.openSale(1), s.buyer(), s.buyers(crowd)
	bought := holder.mustBuy(gone)
	held := vars{"id": bought.ID}
	gone.awaitRemaining(0)
	paths := takePaths(stuck, buyers)
	for range capacity {
		next[saleView](in.anonymous().subscribeSSE(saleStatusSubscription, vars{"id": stuck.id})) // Open streams hold no place.
	}

	unlock := stuck.lock()
	answers := make(chan outcome, crowd)
	for i, buyer := range buyers {
		go func() { answers <- buyer.once().spend(stuck, paths[i], 1) }()
	}
	for range crowd - capacity {
		require.Equal(t, "BUSY", receive(t, answers, "an answer while the sale is locked").code)
	}
	_, err := call[string](in.anonymous().once(), clockQuery, nil)
	var busy graphError
	require.ErrorAs(t, err, &busy)
	assert.Equal(t, "BUSY", busy.Extensions.Code)
	assert.Positive(t, busy.Extensions.RetryAfterMs)
	assert.Equal(t, "BUSY", in.anonymous().codeOf(orderQuery, held), "a holder's field without a session")
	assert.Equal(t, "BUSY", holder.codeOf(`query($id: ID!) { order(id: $id) { id } sales { nodes { id } } }`, held), "browsing beside it")
	assert.Equal(t, "SOLD_OUT", buyers[0].once().buy(gone).code)
	assert.Empty(t, holder.codeOf(orderQuery, held))
	payment := holder.once().startPayment(bought)
	require.True(t, s.stripe.Pay(payment.URL))
	s.tell(stripetest.Completed, payment)
	assert.Equal(t, "PAID", holder.once().record(bought).Status)
	unlock()

	for range capacity {
		assert.Equal(t, "ORDERED", receive(t, answers, "the purchases that had a place").code)
	}
	assert.Len(t, stuck.orderIDs(), capacity)
	retries := atOnce(crowd, func(i int) outcome { return buyers[i].spend(stuck, paths[i], 1) })
	assert.Equal(t, tally{"ORDERED": crowd}, count(retries))
	s.audit()
}
