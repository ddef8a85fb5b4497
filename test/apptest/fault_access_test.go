package apptest

import (
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	closeSessionEnded websocket.StatusCode = 4401
	closeNoInit       websocket.StatusCode = 4408
)

func TestBuyerCannotReachAnotherBuyersOrder(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	s.serve()
	sale := s.openSale(3)
	buyers := s.buyers(2)
	owner, stranger := buyers[0], buyers[1]
	path := owner.mustPath(sale)
	bought := owner.settle(owner.spend(sale, path, 1))
	require.Equal(t, "ORDERED", bought.code)
	orderID, purchaseID := vars{"id": bought.purchase.Order.ID}, vars{"id": bought.purchase.ID}

	assert.Nil(t, must[*order](stranger, orderQuery, orderID))
	assert.Nil(t, must[*purchase](stranger, purchaseResultQuery, purchaseID))
	assert.Empty(t, must[struct{ Nodes []order }](stranger, `{ myOrders { nodes { id } } }`, nil).Nodes)
	assert.Equal(t, "INVALID_PATH", stranger.spend(sale, path, 1).code)
	cancelled := must[orderPayload](stranger, cancelOrderMutation, orderID)
	assert.Equal(t, "NOT_FOUND", cancelled.refusal().Code)
	assert.Nil(t, cancelled.Order)
	socket := stranger.connect()
	for _, subscription := range []stream{
		socket.subscribe(orderStatusSubscription, orderID),
		socket.subscribe(orderResultSubscription, purchaseID),
		stranger.subscribeSSE(orderStatusSubscription, orderID),
		stranger.subscribeSSE(orderResultSubscription, purchaseID),
	} {
		_, err := decode[any](subscription.event())
		assert.Equal(t, "NOT_FOUND", errorCode(err))
		assert.Empty(t, subscription.rest())
	}

	assert.Equal(t, "UNPAID", must[order](owner, orderQuery, orderID).Status)
	sale.checkBooks(2)
}

func TestLogoutClosesSubscriptionsAndOutlivesAnOldRedis(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	a, b := s.serve(), s.serve()
	sale := s.openSale(3)
	session := must[sessionPayload](a.anonymous(), registerMutation, credentials(s.newPhone())).Session
	require.NotNil(t, session)
	buyer := a.as(session.AccessToken)
	orderID := vars{"id": buyer.mustBuy(sale).ID}
	socket := buyer.at(b).connect()
	next[order](socket.subscribe(orderStatusSubscription, orderID))
	events := buyer.at(b).subscribeSSE(orderStatusSubscription, orderID)
	next[order](events)
	loggedIn := s.snapshotRedis()

	require.Empty(t, must[refusals](buyer, logoutMutation, nil).UserErrors)
	loggedOutAt := time.Now()

	assert.Equal(t, closeSessionEnded, socket.closeCode())
	for _, r := range events.rest() {
		_, err := decode[order](r)
		assert.Equal(t, "UNAUTHENTICATED", errorCode(err))
	}
	assert.Less(t, time.Since(loggedOutAt), 2*time.Second)

	s.restoreRedis(loggedIn)
	s.serve() // This one never heard of the logout.
	sale.checkBooks(2)
	for _, in := range s.running() {
		_, err := call[order](buyer.at(in), orderQuery, orderID)
		assert.Equal(t, "UNAUTHENTICATED", errorCode(err))
		refreshed := must[sessionPayload](in.anonymous(), refreshMutation, vars{"token": session.RefreshToken})
		assert.Equal(t, "SESSION_ENDED", refreshed.refusal().Code)
	}
}
