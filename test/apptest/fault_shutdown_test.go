package apptest

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestSIGTERMFinishesThePurchaseInFlight(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	in, proxy := s.serveThroughProxy()
	sale := s.openSale(3)
	buyer := s.buyer().once()
	path := buyer.mustPath(sale)
	socket := buyer.connect()
	next[saleView](socket.subscribe(saleStatusSubscription, vars{"id": sale.id}))
	events := buyer.subscribeSSE(saleStatusSubscription, vars{"id": sale.id})
	next[saleView](events)

	// The transaction is held halfway until the instance is seen to be shutting down.
	caught := proxy.BeforeReply(insertsOrder, func() {
		in.Signal(syscall.SIGTERM)
		assert.Eventually(t, func() bool { return in.status("/readyz") != http.StatusOK }, patience, pollEvery)
	})
	result := buyer.spend(sale, path, 1)

	receive(t, caught, "SIGTERM to be sent")
	assert.Equal(t, "ORDERED", result.code)
	assert.Equal(t, websocket.StatusGoingAway, socket.closeCode())
	events.rest()
	receive(t, in.Exited(), "the instance to exit")
	assert.Zero(t, in.ExitCode())
	s.serve()
	sale.checkBooks(2)
}

func TestPurchasesQueuedByAnInstanceThatLeavesAreRecordedByAnother(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*instance){
		"on SIGTERM": func(in *instance) { require.Zero(in.t, in.stop()) },
		"on SIGKILL": func(in *instance) { in.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			leaving := s.serveProcess()
			sale := s.openSale(7)
			buyers := s.buyers(5)
			paths := takePaths(sale, buyers)
			unlock := sale.lock()
			queued := make([]outcome, len(buyers))
			for i, buyer := range buyers {
				queued[i] = buyer.mustQueue(sale, paths[i])
			}

			leave(leaving)
			unlock()
			successor := s.serve()

			sale.awaitRemaining(2) // Before anyone asks, so the sweep alone has found them.
			for i, buyer := range buyers {
				assert.Equal(t, "ORDERED", buyer.at(successor).poll(queued[i].purchase.ID).code)
			}
			sale.checkBooks(2)
		})
	}
}
