package check

import (
	"time"
)

// Drill is what the drill adds to a history. Its callers send only what the shop
// should accept and lose no replies of their own accord, so it can be asked for more.
type Drill struct {
	// Calm is when the last fault was over. From then, buyers who pay came to the sale SellsOut until it was ended.
	Calm     Moment
	SellsOut string
	// Probes sold-out calls came with ProbeRequests more requests to the stores than as long a silence.
	Probes, ProbeRequests int64
}

const (
	// Freeze is the Name of an outage in which an instance stands still.
	Freeze = "freeze"
	// frozenLock is how long Postgres leaves a lock with a frozen instance.
	frozenLock = 2 * time.Second
)

// lockedFor returns for how long, from..to, frozen instances may have held a sale's lock.
func (k *checker) lockedFor(from, to Moment) (total Moment) {
	for _, o := range k.Outages {
		if o.Name == Freeze && o.From <= to && o.From+frozenLock >= from {
			total += min(frozenLock, o.To-o.From)
		}
	}
	return total
}

// onlyOutagesStopTheCrowd allows each kind of failure or refusal only where something other than the loss of Redis's data explains it.
func (k *checker) onlyOutagesStopTheCrowd() {
	for _, c := range k.Calls {
		if k.Drill != nil && !k.isExplained(c) {
			k.blame(RedisIsDisposable, c, "there was no reason for this")
		}
	}
}

func (k *checker) isExplained(c Call) bool {
	switch c.Code {
	case "", "RATE_LIMITED", "BUSY":
		return true
	case "SOLD_OUT", "VARIANT_SOLD_OUT", "NOT_ENOUGH_STOCK", "LIMIT_REACHED", "UNAVAILABLE", "INTERNAL":
		// shortagesAreReal and failuresHaveCauses judge these.
		return true
	case "INVALID_STATE", "ORDER_RELEASED":
		return c.Order != "" || c.is("leaveLine", "deleteAccount") || c.Reason == "ENTRIES_CLOSED"
	case "DISQUALIFIED":
		return k.mayBeBarred(c.Sale, c.Caller, c.Answered)
	case "PASS_REQUIRED":
		return !c.Pass
	case "ENDED":
		return k.anyCall(func(end Call) bool { return end.Sale == c.Sale && end.Sent < c.Answered }, "endSale")
	case "UNAUTHENTICATED":
		return k.anyCall(func(end Call) bool {
			surely, _ := ends(end, c, false)
			return surely && end.Sent <= c.Answered
		}, endings...)
	case "INTERRUPTED":
		return c.Path != 0 && k.queueMayBeLost(c)
	case NoAnswer:
		// A stream stays silent while its purchase cannot be recorded.
		return k.inTheDark(c) || (c.is("orderResult") && k.troubled(Everyone, c.Sent, c.Answered, Database))
	default:
		return false
	}
}

// logoutsHoldThoughTheirReplyIsLost takes the refusal of a repeated logout for the first one's success.
func (k *checker) logoutsHoldThoughTheirReplyIsLost() {
	for _, c := range k.Calls {
		ended := func(repeat Call) bool {
			return repeat.Session == c.Session && repeat.Code == "UNAUTHENTICATED" && repeat.Answered+PromisedWithin < c.Sent
		}
		if k.Drill != nil && c.Succeeded() && k.anyCall(ended, "logout") && !k.inTheDark(c) {
			k.blame(RedisIsDisposable, c, "%s had been ended", c.Session)
		}
	}
}

func (k *checker) everyUnitSells() {
	if k.Drill == nil {
		return
	}
	sale := k.sales[k.Drill.SellsOut]
	held := unitsOf(keep(k.holds[sale.ID], func(h hold) bool { return h.to > sale.EndsAt }))
	if left := k.booksOf(sale.ID).leastStock("", sale.EndsAt, sale.EndsAt) - held; left > 0 {
		k.broke(NeverUndersold, sale.EndsAt, about{sale.ID}, "%d units found no buyer after the faults", left)
	}
}

// losersAreCheap allows for the workers' polls, which the silence that it is compared with has too.
func (k *checker) losersAreCheap() {
	if d := k.Drill; d != nil && d.ProbeRequests > d.Probes/2 {
		k.broke(LosersAreCheap, Never, nil, "%d sold-out calls made %d requests to the stores", d.Probes, d.ProbeRequests)
	}
}
