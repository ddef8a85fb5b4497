package sim

import (
	"bytes"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"seckill/test/check"
)

const (
	// lookEvery is also long enough for a sale that has ended to be settled.
	lookEvery = 4 * time.Second
	// settlesWithin bounds the wait for deadlines, refunds and webhooks. What is left then, the checker finds.
	settlesWithin = 2 * time.Minute
)

// closeShop ends the sales, lets all work finish, and reads how everything ended.
func (a *actor) closeShop() {
	for _, of := range a.merchants {
		a.actOn(of.id, "unsuspendUser", vars{})
		a.actOn(of.id, "setUserRole", vars{"role": "MERCHANT"})
	}
	for _, s := range a.sales {
		a.changeSale(a.asOperator(), s, check.Call{Field: "endSale"}, vars{})
		a.readSale(a.asOperator(), s)
	}
	a.finishPendingRefunds()
	a.awaitOthers()
	for giveUp := a.now() + settlesWithin; ; {
		a.pause(lookEvery)
		if a.isSettled() || a.now() > giveUp {
			break
		}
	}
	for _, p := range a.paths {
		if !p.by.ended {
			a.call(p.by, p.request)
		}
	}
	a.readFeeds()
	a.history.Orders = a.readOrders(map[string]string{"Order": "history { " + eventFields + " }"})
	a.history.Books = &check.Books{Balance: a.stripe.BalanceOf(a.stripeKey), Exported: a.sumMoneyExport()}
	a.readCatalog()
	a.readOutside()
	for _, of := range a.merchants {
		a.erase(a.asOperator(), of.id)
	}
	a.stopInstance()
	a.audit("--provider")
}

// isSettled reports whether nothing is left to happen. It tries failed refunds again, whose next try would be minutes away.
func (a *actor) isSettled() bool {
	settled := true
	a.readCharges()
	for _, o := range a.readOrders(nil) {
		a.retryRefunds(a.asOperator(), o)
		settled = settled && o.Status != "UNPAID" &&
			!slices.ContainsFunc(o.Payments, func(p check.Payment) bool { return p.Status == "OPEN" }) &&
			!slices.ContainsFunc(a.history.Charges, func(taken check.Charge) bool {
				return taken.Order == o.ID && a.history.Counts(taken) && !taken.IsBooked(o)
			})
	}
	if settled && len(a.webhooks) > 0 {
		a.readFeeds()
	}
	return settled && !slices.ContainsFunc(a.webhooks, func(hook *receiver) bool {
		feed := a.history.Feeds[hook.Merchant]
		return (len(feed) > 0 && !hook.has(feed[len(feed)-1].ID)) || hook.awaitsAnEnd(a.sales)
	})
}

// answered is for a call that nothing can stand in the way of.
func (a *actor) answered(told reply) reply {
	if !told.call.Succeeded() {
		a.must(fmt.Errorf("%v", told.call))
	}
	return told
}

func (a *actor) readOrders(more map[string]string) (all []check.Order) {
	for page := (pageInfo{HasNextPage: true}); page.HasNextPage; {
		told := a.answered(a.call(a.asOperator(), request{
			Call: check.Call{Field: "merchantOrders"}, args: vars{"first": 25, "after": orNull(page.EndCursor)}, more: more,
		}))
		all, page = append(all, told.call.Orders...), told.OrderConnection.PageInfo
	}
	return all
}

func (a *actor) readFeeds() {
	a.history.Feeds = map[string][]check.Event{}
	for _, of := range a.merchants {
		var feed []check.Event
		for page, last := (pageInfo{HasNextPage: true}), ""; page.HasNextPage; {
			told := a.answered(a.readPage(a.asOperator(), of.id, page.EndCursor, last, 100))
			if feed, page = append(feed, told.call.Events...), told.FeedEventConnection.PageInfo; len(feed) > 0 {
				last = feed[len(feed)-1].ID
			}
		}
		a.history.Feeds[of.id] = feed
	}
}

func (a *actor) readCatalog() {
	more := map[string]string{"Sale": "merchant { id } totals { revenue { amount } } draw { tickets } entrants { nodes { buyer { id } place { " + placeFields + " } } }"}
	for _, s := range a.sales {
		told := a.answered(a.call(a.asOperator(), request{Call: check.Call{Field: "sale", Sale: s.ID}, args: vars{"id": s.ID}, more: more}))
		a.history.Sales = append(a.history.Sales, told.call.Sales...)
		a.history.Books.Revenue += told.Sale.Totals.Revenue.minor()
	}
	for _, g := range a.goods {
		told := a.answered(a.call(a.asOperator(), request{Call: check.Call{Field: "goodsDetail", Goods: g.id}, args: vars{"id": g.id}}))
		a.history.Goods = append(a.history.Goods, check.Goods{ID: g.id, Merchant: g.merchant.id, Stock: told.Goods.stocks()})
	}
}

func (a *actor) sumMoneyExport() (sum int64) {
	status, file := a.request(http.MethodGet, "/money.csv", http.Header{"Authorization": {"Bearer " + a.asOperator().token}}, nil, 0, 0)
	if status != http.StatusOK {
		a.must(fmt.Errorf("/money.csv: %d %s", status, file))
	}
	lines, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file, []byte("\ufeff")))).ReadAll()
	a.must(err)
	for _, line := range lines[1:] {
		amount, err := strconv.ParseFloat(line[slices.Index(lines[0], "amount")], 64)
		a.must(err)
		sum += money{amount}.minor()
	}
	return sum
}

// readCharges gives the history each charge with what the provider has sent back of it.
func (a *actor) readCharges() {
	a.history.Charges = nil
	for _, taken := range a.charges {
		read := *taken
		for _, refund := range a.stripe.Refunds(taken.Reference) {
			if refund.Status == "succeeded" {
				read.Refunded += refund.Amount
			}
		}
		a.history.Charges = append(a.history.Charges, read)
	}
}

// readOutside adds what the provider holds, what the beacon has signed, and what the webhooks' endpoints have got.
func (a *actor) readOutside() {
	a.readCharges()
	a.history.Signatures = map[int]string{}
	for _, s := range a.history.Sales {
		if round := s.Draw.Beacon.Round; round != 0 {
			a.history.Signatures[round] = hex.EncodeToString(a.relay.Chain.Signature(int64(round)))
		}
	}
	for _, hook := range a.webhooks {
		hook.mu.Lock()
		a.history.Webhooks = append(a.history.Webhooks, hook.Webhook)
		hook.mu.Unlock()
	}
}
