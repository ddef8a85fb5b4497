package apptest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARepeatedRefusalIsCountedAndFollowsTheSaleAtOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	in := s.serve(monitored)
	operator, winner, late := s.operator(), s.buyer(), s.buyer()
	reader := operator.newMachine(true)
	sale := s.openSale(1)
	id := vars{"id": sale.id}
	told := func(want string) {
		t.Helper()
		for range 3 {
			_, code := late.requestPath(sale)
			require.Equal(t, want, code)
		}
	}

	bought := winner.mustBuy(sale)
	sale.awaitRemaining(0)
	told("SOLD_OUT")
	assert.Equal(t, "FORBIDDEN", reader.codeOf(requestPathMutation, id))
	in.awaitMetrics(series{`seckill_answers_total{call="requestPath",code="SOLD_OUT"}`: 3, `seckill_call_duration_seconds_count{call="requestPath"}`: 5})

	require.Zero(t, operator.objection(pauseSaleMutation, id))
	told("PAUSED")
	operator.mustAct("resumeSale", sale.id, "")
	told("SOLD_OUT")
	require.Zero(t, winner.objection(cancelOrderMutation, vars{"id": bought.ID}))
	told("")
	assert.NotEqual(t, late.mustPath(sale), late.mustPath(sale))
}

func TestARepeatedSoldOutTurnsIntoEndedOnTime(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	buyer, goods := s.buyer(), s.operator().createGoods()
	endsAt := time.Now().Add(time.Second + slack).Truncate(time.Millisecond)
	sale := s.openSaleOf(goods, 1, vars{"endsAt": endsAt})
	buyer.mustBuy(sale)

	eventually(t, func(c *assert.CollectT) {
		ended := !time.Now().Before(endsAt)
		_, code := buyer.requestPath(sale)
		assert.False(t, ended && code != "ENDED", "%s after the end", code)
		assert.False(t, time.Now().Before(endsAt) && code != "SOLD_OUT", "%s before the end", code)
		assert.Equal(c, "ENDED", code)
	})
}

func TestARefusalBesideAnotherFieldIsNotRepeatedToOthers(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	gone, open, buyer := s.openSale(1), s.openSale(1), s.buyer()
	buyer.mustBuy(gone)
	const both = `mutation($gone: ID!, $open: ID!) {
		gone: requestPath(input: {saleId: $gone}) { userErrors { code } } open: requestPath(input: {saleId: $open}) { path } }`
	ids := vars{"gone": gone.id, "open": open.id}

	first, err := buyer.send(both, ids)
	require.NoError(t, err)
	require.Empty(t, first.Errors)
	require.Contains(t, string(first.Data), "SOLD_OUT")
	_, err = call[any](buyer.in.anonymous(), both, ids)
	assert.Equal(t, "UNAUTHENTICATED", errorCode(err))
}
