package apptest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	longestWaitMs = 5000
	longestWait   = longestWaitMs * time.Millisecond
	gatePurchases = `seckill_purchases_total{route="gate"}`
)

func waitingInput(s sale, path string, waitMs int) vars {
	return vars{"input": vars{"saleId": s.id, "path": path, "waitMs": waitMs}}
}

// spendWaiting calls purchase with waitMs.
func (c client) spendWaiting(s sale, path string, waitMs int) outcome {
	payload, err := call[purchasePayload](c, purchaseMutation, waitingInput(s, path, waitMs))
	switch {
	case err != nil:
		return outcome{code: errorCode(err)}
	case payload.Purchase == nil:
		return outcome{code: payload.refusal().Code}
	}
	return outcomeOf(*payload.Purchase)
}

func TestAPurchaseThatWaitsHearsItsOutcomeWhicheverInstanceRecordsIt(t *testing.T) {
	t.Parallel()
	const stock, crowd = 12, 16
	s := newShop(t)
	instances := []*instance{s.serve(), s.serve()}
	sale, buyers := s.openSale(stock), s.buyers(crowd)
	paths := takePaths(sale, buyers)
	sale.awaitGate()

	spend := func(i int) outcome { return buyers[i].at(instances[i%2]).spendWaiting(sale, paths[i], longestWaitMs) }
	outcomes := atOnce(crowd, spend)

	assert.Equal(t, tally{"ORDERED": stock, "SOLD_OUT": crowd - stock}, count(outcomes))
	assert.ElementsMatch(t, sale.orderIDs(), orderIDs(outcomes))
	assert.Equal(t, outcomes, atOnce(crowd, spend), "the same calls again")
	sale.checkBooks(0)
}

func TestAWaitThatRunsOutSaysQueuedAndOneOutOfRangeSpendsNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	sale, buyer := s.openSale(1), s.buyer()
	path := buyer.mustPath(sale)
	sale.awaitGate()

	for _, waitMs := range []int{-1, longestWaitMs + 1, 1<<31 - 1} {
		assert.Equal(t, userError{Code: "INVALID_INPUT", Field: "waitMs", Reason: "OUT_OF_RANGE", Message: "waitMs must be between 0 and 5000."},
			must[purchasePayload](buyer, purchaseMutation, waitingInput(sale, path, waitMs)).refusal())
	}
	assert.Empty(t, sale.orders())

	unlock, began := sale.lock(), time.Now()
	assert.Equal(t, "QUEUED", buyer.spendWaiting(sale, path, 50).code)
	assert.GreaterOrEqual(t, time.Since(began), 50*time.Millisecond)
	unlock()
	assert.Equal(t, "ORDERED", buyer.spendWaiting(sale, path, longestWaitMs).code)
	assert.Equal(t, "ORDERED", buyer.spendWaiting(sale, path, -1).code, "a spent path returns its purchase")
}

func TestWaitingPurchasesHoldNoPlaceAndEndWhenTheInstanceStops(t *testing.T) {
	t.Parallel()
	const crowd = 4
	s := newShop(t)
	in := s.serve("SECKILL_CAPACITY=1", monitored)
	sale, buyers := s.openSale(crowd), s.buyers(crowd)
	paths := takePaths(sale, buyers)
	sale.awaitGate()

	unlock, began := sale.lock(), time.Now()
	var answers []<-chan string
	for i, buyer := range buyers {
		// With a further field, the operation is admitted as a whole.
		further := []string{"", `early: requestPath(input: {saleId: "none"}) { path }`}[i%2]
		query := fmt.Sprintf(`mutation($input: PurchaseInput!) { %s purchase(input: $input) { purchase { status } } }`, further)
		answers = append(answers, inBackground(func() string {
			r, err := buyer.send(query, waitingInput(sale, paths[i], longestWaitMs))
			return string(r.Data) + errorCode(err)
		}))
	}
	in.awaitMetrics(series{gatePurchases: crowd})
	must[string](in.anonymous(), clockQuery, nil)

	exit := inBackground(in.stop)
	for _, answer := range answers {
		assert.Contains(t, receive(t, answer, "a waiting call"), "QUEUED")
	}
	assert.Less(t, time.Since(began), longestWait, "a wait ran its course")
	unlock()
	assert.Zero(t, receive(t, exit, "the instance to exit"))
	s.serve()
	sale.checkBooks(0)
}

func TestHangingUpEndsTheWaitButNotThePurchase(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	in := s.serve(monitored)
	sale, buyer := s.openSale(1), s.buyer()
	path := buyer.mustPath(sale)
	sale.awaitGate()

	unlock, began := sale.lock(), time.Now()
	ctx, hangUp := context.WithCancel(t.Context())
	failure := inBackground(func() error {
		_, err := buyer.post(ctx, purchaseMutation, waitingInput(sale, path, longestWaitMs))
		return err
	})
	in.awaitMetrics(series{gatePurchases: 1})
	hangUp()
	require.ErrorIs(t, receive(t, failure, "the call to end"), context.Canceled)
	in.awaitMetrics(series{`seckill_answers_total{call="purchase",code="QUEUED"}`: 1})
	assert.Less(t, time.Since(began), longestWait, "the wait ran its course")
	unlock()
	sale.checkBooks(0)
}
