package apptest

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSubscribersOnAnotherInstanceGetTheResult(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(*shop){
		"undisturbed":       func(*shop) {},
		"as Redis restarts": func(s *shop) { s.restoreRedis(s.snapshotRedis()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			a, b := s.serve(), s.serve()
			sale := s.openSale(3)
			buyer := s.buyer().at(a)
			path := buyer.mustPath(sale)
			unlock := sale.lock()
			id := vars{"id": buyer.mustQueue(sale, path).purchase.ID}
			socket := buyer.at(b).connect()
			early := []stream{
				socket.subscribe(orderResultSubscription, id),
				socket.subscribe(orderResultSubscription, id),
				buyer.at(b).subscribeSSE(orderResultSubscription, id),
			}
			for _, subscription := range early {
				require.Equal(t, "QUEUED", next[purchase](subscription).Status)
			}

			meanwhile(s)
			unlock()

			expectResult := func(subscription stream) {
				result := next[purchase](subscription)
				require.Equal(t, "ORDERED", result.Status)
				assert.Equal(t, sale.orderIDs(), []string{result.Order.ID})
				assert.Empty(t, subscription.rest())
			}
			for _, subscription := range early {
				expectResult(subscription)
			}
			expectResult(socket.subscribe(orderResultSubscription, id))
			expectResult(buyer.at(b).subscribeSSE(orderResultSubscription, id))
			sale.checkBooks(2)
		})
	}
}

func TestSubscriberHearsOfChangesWhileRedisIsDownAndAfter(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	a, b := s.serve(), s.serve()
	sale := s.openSale(3)
	buyers := s.buyers(2)
	updates := b.anonymous().connect().subscribe(saleStatusSubscription, vars{"id": sale.id})
	hear := func(remaining int) {
		began := time.Now()
		for next[saleView](updates).Remaining != remaining {
			continue
		}
		assert.Less(t, time.Since(began), 2*time.Second)
	}
	hear(3)

	s.redis.Kill()
	buyers[0].at(a).mustBuy(sale)
	hear(2)

	require.NoError(t, s.redis.Start())
	sale.awaitGate()
	buyers[1].at(a).mustBuy(sale)
	hear(1)
	sale.checkBooks(1)
}

func TestSilentSocketsAreClosedAndLiveOnesKept(t *testing.T) {
	t.Parallel()
	const pingDeadline = 20 * time.Second
	s := newShop(t)
	in := s.serve()
	sale := s.openSale(3)
	id := vars{"id": sale.id}
	updates := in.anonymous().connect().subscribe(saleStatusSubscription, id)
	next[saleView](updates)

	var neverGreeted []*socket
	var hungUp []<-chan int64
	for range 50 {
		mute := in.dial(in.http)
		go mute.listen()
		neverGreeted = append(neverGreeted, mute)
		hungUp = append(hungUp, subscribeAndFallSilent(in, id))
	}
	began := time.Now()

	for _, mute := range neverGreeted {
		assert.Equal(t, closeNoInit, mute.closeCode())
	}
	for _, closed := range hungUp {
		receive(t, closed, "a socket that answers no ping to be closed")
	}
	assert.Less(t, time.Since(began), pingDeadline+closeHandshake+slack)
	s.buyer().mustBuy(sale)
	assert.Equal(t, 2, next[saleView](updates).Remaining)
	sale.checkBooks(2)
}

// closeHandshake is how long a server may wait for the answer to its close frame.
const closeHandshake = 5 * time.Second

// subscribeAndFallSilent watches for the server's hang-up underneath the
// WebSocket library, which would answer pings if it were reading.
func subscribeAndFallSilent(in *instance, saleID vars) (hungUp <-chan int64) {
	in.t.Helper()
	var tcp net.Conn
	dial := func(ctx context.Context, network, addr string) (_ net.Conn, err error) {
		tcp, err = new(net.Dialer).DialContext(ctx, network, addr)
		return tcp, err
	}
	socket := in.dial(&http.Client{Transport: &http.Transport{DialContext: dial}})
	socket.init("")
	socket.subscribe(saleStatusSubscription, saleID)
	return inBackground(func() int64 {
		ignored, _ := io.Copy(io.Discard, tcp) // A reset is a hang-up too.
		return ignored
	})
}
