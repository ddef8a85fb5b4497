package apptest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// The instance runs inside the test binary, where its goroutines can be seen, so no other test may run beside it.
func TestNoGoroutineOutlivesItsSubscriberOrTheInstance(t *testing.T) {
	s := newShop(t)
	beforeStart := goleak.IgnoreCurrent()
	in := s.serve("SECKILL_BUYER_RATE=0")
	sale := s.openSale(3)
	buyer := s.buyer()
	id, orderID := vars{"id": sale.id}, vars{"id": buyer.mustBuy(sale).ID}
	beforeSubscribers := goleak.IgnoreCurrent()

	var sockets []*socket
	for range 100 {
		socket := buyer.connect()
		next[saleView](socket.subscribe(saleStatusSubscription, id))
		next[order](socket.subscribe(orderStatusSubscription, orderID))
		sockets = append(sockets, socket)
	}
	s.emptyRedis()
	sale.checkBooks(2)
	for _, socket := range sockets {
		require.NoError(t, socket.conn.CloseNow())
	}

	// The test itself has a goroutine waiting on the restarted Redis.
	redisProcess := goleak.IgnoreAnyFunction("seckill/test/testenv.startProcess.func1")
	expectNoLeak := func(since goleak.Option) {
		in.http.CloseIdleConnections()
		eventually(t, func(c *assert.CollectT) { assert.NoError(c, goleak.Find(since, redisProcess)) })
	}
	expectNoLeak(beforeSubscribers)

	next[order](buyer.connect().subscribe(orderStatusSubscription, orderID))
	next[order](buyer.subscribeSSE(orderStatusSubscription, orderID))
	require.Zero(t, in.stop())
	expectNoLeak(beforeStart)
}
