package rehearsal

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// The steps whose latency is reported. All but the last are single calls.
const (
	stepLogin    = "loginWithToken"
	stepRefresh  = "refreshSession"
	stepSale     = "sale"
	stepViewer   = "viewer"
	stepPath     = "requestPath"
	stepPurchase = "purchase"
	stepResult   = "purchaseResult"
	stepJoin     = "joinLine"
	stepPlace    = "myPlace"
	stepWhole    = "whole"
)

// tally is what buyers saw. Each connection keeps its own, so counting takes no lock.
type tally struct {
	outcomes  map[string]int
	retries   map[string]int
	latencies map[string][]time.Duration
	orders    []string
	lastOrder time.Time
	// won has the tickets of the places that got an order.
	won []string
	// tickets are set for the whole crowd at once, and add leaves them alone.
	tickets []string
}

func newTally() tally {
	return tally{outcomes: map[string]int{}, retries: map[string]int{}, latencies: map[string][]time.Duration{}}
}

func (t *tally) add(other tally) {
	for code, count := range other.outcomes {
		t.outcomes[code] += count
	}
	for code, count := range other.retries {
		t.retries[code] += count
	}
	for step, samples := range other.latencies {
		t.latencies[step] = append(t.latencies[step], samples...)
	}
	t.orders, t.won = append(t.orders, other.orders...), append(t.won, other.won...)
	if other.lastOrder.After(t.lastOrder) {
		t.lastOrder = other.lastOrder
	}
}

// sendCrowd has each token's buyer try for one unit. A connection serves one
// buyer from path to result, and then the next.
func sendCrowd(ctx context.Context, plan Plan, saleID string, tokens []string) (tally, error) {
	return eachBuyer(ctx, plan, func(ctx context.Context, l *connection, i int) error {
		l.saleID = saleID
		err := l.buy(ctx, tokens[i], plan.wishes(i, plan.Variants))
		if err == nil {
			plan.answered()
		}
		return err
	})
}

// eachBuyer deals the plan's buyers out to its connections.
func eachBuyer(ctx context.Context, plan Plan, act func(ctx context.Context, l *connection, buyer int) error) (tally, error) {
	// A server that has stopped answering would otherwise be retried for ever.
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	watchdog := time.AfterFunc(plan.Patience, func() {
		giveUp(fmt.Errorf("no buyer has had a final answer for %v", plan.Patience))
	})
	defer watchdog.Stop()

	group, ctx := errgroup.WithContext(ctx)
	connections := make([]*connection, min(plan.Connections, plan.Buyers))
	var taken atomic.Int64
	for i := range connections {
		l := &connection{endpoint: plan.Endpoint, conn: plan.Endpoint.Conn(), tally: newTally()}
		connections[i] = l
		group.Go(func() error {
			defer l.conn.Close()
			for next := taken.Add(1); int(next) <= plan.Buyers; next = taken.Add(1) {
				if err := act(ctx, l, int(next-1)); err != nil {
					return err
				}
				watchdog.Reset(plan.Patience)
			}
			return nil
		})
	}
	err := group.Wait()

	total := newTally()
	for _, l := range connections {
		total.add(l.tally)
	}
	return total, err
}
