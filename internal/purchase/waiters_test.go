package purchase_test

import (
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/order"
	"seckill/internal/platform/fault"
	"seckill/internal/purchase"
	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

// buyWaiting returns once the purchase is queued. What the buyer hears comes later.
func (p path) buyWaiting(t *testing.T, shop *fixture.Shop) <-chan fault.Code {
	t.Helper()
	idle, answer := make(chan struct{}), make(chan fault.Code, 1)
	go func() {
		answer <- told(shop.Purchases.Buy(t.Context(), fixture.As(p.buyer), purchase.Request{
			Sale: p.sale, Path: p.token, Quantity: 1, Channel: order.ChannelWeb,
			Wait: purchase.Wait{For: purchase.MaxWait, Since: time.Now(), Idle: func() { close(idle) }},
		}))
	}()
	select {
	case <-idle:
	case early := <-answer:
		require.Fail(t, "the call did not wait", early)
	}
	return answer
}

func TestWaitersCostNoQueryForWhatIsRecordedHereAndOneForWhatIsRecordedElsewhere(t *testing.T) {
	database, redis := migrated.PostgresURL(t), testenv.OwnRedis(t).URL()
	proxy := testenv.OwnProxy(t, database)
	here, elsewhere := fixture.Open(t, proxy.URL(), redis), fixture.Open(t, database, redis)
	var reads atomic.Int32
	readsOutcomes := regexp.MustCompile(`FROM "orders" WHERE "orders"."id" = ANY`)
	proxy.BeforeReply(func(sent []byte) bool {
		reads.Add(int32(len(readsOutcomes.FindAll(sent, -1))))
		return false
	}, func() {})

	for wantReads, recorder := range []*fixture.Shop{here, elsewhere} {
		sale := here.Sale(fixture.Terms{Stock: 5})
		here.Drain(sale)
		paths := make([]path, sale.Stock)
		for i := range paths {
			paths[i] = newPath(t, here, sale)
		}
		reads.Store(0)
		began := time.Now()
		var answers []<-chan fault.Code
		for _, p := range paths {
			answers = append(answers, p.buyWaiting(t, here))
		}

		recorder.Drain(sale)
		here.Drain(sale)

		for _, answer := range answers {
			assert.Equal(t, ordered, <-answer)
		}
		// After a second, the recheck reads too.
		if time.Since(began) < time.Second {
			assert.EqualValues(t, wantReads, reads.Load())
		}
	}
}

func TestAWaiterHearsThatItsPurchaseWasLostWithTheGate(t *testing.T) {
	shop := fixture.WithRedis(t)
	sale := shop.Sale(fixture.Terms{Stock: 1})
	shop.Drain(sale)
	answer := newPath(t, shop, sale).buyWaiting(t, shop)

	shop.LoseGate(sale)

	assert.Equal(t, fault.Interrupted, <-answer)
}
