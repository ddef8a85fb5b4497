package purchase_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/internal/app"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

// smallBatch makes a short queue take several steps.
const smallBatch = 2

// For other cases, set RAPID_SEED (0 is random), RAPID_CHECKS or RAPID_STEPS.
func TestSaleFollowsTheModelThroughAnyOrderOfEvents(t *testing.T) {
	for name, value := range map[string]string{"seed": "1", "checks": "40", "steps": "60", "nofailfile": "true"} {
		setting := flag.Lookup("rapid." + name)
		if os.Getenv("RAPID_"+strings.ToUpper(name)) == "" && setting.Value.String() == setting.DefValue {
			require.NoError(t, setting.Value.Set(value))
		}
	}
	migrated.EachDatabase(t, func(t *testing.T, database string) {
		redis := testenv.OwnRedis(t).URL()
		small := func(s *app.Settings) { s.BatchSize = smallBatch }
		first, second := fixture.Open(t, database, redis, small), fixture.Open(t, database, redis, small)
		buyers := first.Buyers(4)

		rapid.Check(t, func(t *rapid.T) {
			terms := fixture.Terms{Stock: rapid.IntRange(1, 8).Draw(t, "stock"), Limit: rapid.IntRange(0, 3).Draw(t, "limit")}
			w := &world{
				model:  model{stock: terms.Stock, limit: terms.Limit, final: map[path]fault.Code{}},
				shops:  []*fixture.Shop{first.For(t), second.For(t)},
				sale:   first.For(t).Sale(terms),
				buyers: buyers, ids: map[path]string{},
			}
			w.check(t)
			w.step(t)
			t.Repeat(map[string]func(*rapid.T){
				"":    w.check,
				"buy": w.buy, "rush": w.rush, "retry": w.retry, "ask": w.ask, "step": w.step,
				"cancel": w.cancel, "expire": w.expire, "restock": w.restock,
				"empty Redis": w.empty, "copy Redis": w.copy, "restore Redis": w.restore,
			})
			w.finish(t)
		})
	})
}

// world is one sale on two instances, beside its model.
type world struct {
	model
	shops  []*fixture.Shop
	sale   *ent.Sale
	buyers []uuid.UUID

	paths []path
	ids   map[path]string

	copied      string
	copiedQueue []try
	// behind says that the gate may lack outcomes, until the recorder's next step.
	behind bool
}

func pick[T any](t *rapid.T, label string, from []T) T {
	if len(from) == 0 {
		t.Skip("no " + label)
	}
	return from[rapid.IntRange(0, len(from)-1).Draw(t, label)]
}

func (w *world) shop(t *rapid.T) *fixture.Shop { return pick(t, "instance", w.shops) }

func (w *world) buy(t *rapid.T) {
	p, err := requestPath(t, w.shop(t), w.sale, pick(t, "buyer", w.buyers))
	if w.remaining() == 0 {
		require.True(t, fault.Is(err, fault.SoldOut), "a sold-out sale answered %v", err)
		return
	}
	require.NoError(t, err)
	w.paths = append(w.paths, p)
	w.send(t, p)
}

func (w *world) rush(t *rapid.T) {
	for range smallBatch + 1 {
		w.buy(t)
		w.check(t)
	}
}

func (w *world) retry(t *rapid.T) { w.send(t, pick(t, "path", w.paths)) }

func (w *world) send(t *rapid.T, p path) {
	next := try{p, rapid.IntRange(1, 2).Draw(t, "quantity")}
	bought, err := p.buy(t, w.shop(t), next.quantity)
	switch answer := told(bought, err); {
	case err != nil:
		require.Contains(t, []fault.Code{fault.SoldOut, fault.NotEnoughStock, fault.LimitReached}, answer)
		require.False(t, w.isQueued(p), "a queued path was told %s", answer)
		require.True(t, w.final[p] == "", "a path that ended as %s was told %s", w.final[p], answer)
		require.True(t, w.mayRefuse(next), "told %s though there is room", answer)
		return
	case answer != queued:
		w.behind = w.behind || w.final[p] == ""
		require.Equal(t, w.decide(next), answer)
	case !w.isQueued(p):
		require.True(t, w.behind || w.final[p] == "", "a current gate queued a spent path")
		w.queue = append(w.queue, next)
		require.True(t, w.behind || w.judge(next, append(w.holding(), w.queue[:len(w.queue)-1]...)) == ordered,
			"a current gate queued a purchase for which there is no room")
	}
	if id, known := w.ids[p]; known {
		require.Equal(t, id, bought.ID)
	}
	w.ids[p] = bought.ID
}

func (w *world) ask(t *rapid.T) {
	w.askAbout(t, pick(t, "purchase", slices.DeleteFunc(slices.Clone(w.paths), func(p path) bool { return w.ids[p] == "" })))
}

func (w *world) askAbout(t *rapid.T, p path) *ent.Order {
	want := w.final[p]
	if want == "" && w.isQueued(p) {
		want = queued
	} else if want == "" {
		want, w.final[p], w.behind = fault.Interrupted, fault.Interrupted, true
	}
	found, err := p.result(t, w.shop(t), w.ids[p])
	require.Equal(t, want, told(found, err))
	return found.Order
}

func (w *world) step(t *rapid.T) {
	_, err := w.shop(t).Recorder.Step(t.Context(), w.sale.ID)
	require.NoError(t, err)
	w.record(smallBatch)
	w.behind = false
}

func (w *world) cancel(t *rapid.T) {
	o := pick(t, "order", w.orders)
	_, err := w.shop(t).Orders.Cancel(t.Context(), fixture.As(o.buyer), w.askAbout(t, o.path).ID)
	if o.status == order.StatusExpired {
		require.True(t, fault.Is(err, fault.InvalidState), "cancelling an expired order: %v", err)
		return
	}
	require.NoError(t, err)
	o.status = order.StatusCancelled
}

func (w *world) expire(t *rapid.T) {
	o, shop := pick(t, "order", w.orders), w.shop(t)
	shop.PassDeadline(w.askAbout(t, o.path).ID)
	require.NoError(t, shop.Orders.ExpireDue(t.Context()))
	if o.status == order.StatusUnpaid {
		o.status = order.StatusExpired
	}
}

func (w *world) restock(t *rapid.T) {
	stock := max(w.stock+rapid.IntRange(-2, 4).Draw(t, "more"), 0)
	_, err := w.shop(t).Ledger.ChangeSale(t.Context(), w.sale.ID, rules.SetStock(uuid.Nil, stock, rules.Server))
	if stock < w.stock-w.remaining() {
		require.True(t, fault.Is(err, fault.InvalidInput), "stock below what orders hold: %v", err)
		return
	}
	require.NoError(t, err)
	w.behind = w.behind || stock < w.stock
	w.stock = stock
}

func (w *world) empty(*rapid.T) {
	w.shops[0].LoseGate(w.sale)
	w.queue, w.behind = nil, true
}

func (w *world) copy(*rapid.T) {
	w.copied, w.copiedQueue = w.shops[0].CopyGate(w.sale), slices.Clone(w.queue)
}

func (w *world) restore(*rapid.T) {
	w.shops[0].RestoreGate(w.sale, w.copied)
	w.queue, w.behind = slices.Clone(w.copiedQueue), true
}

// check runs after every event. It also lets each instance hear what the other did.
func (w *world) check(t *rapid.T) {
	for _, shop := range w.shops {
		require.NoError(t, shop.Sales.Poll(t.Context()))
		shown, err := shop.Sales.Sale(t.Context(), w.sale.ID)
		require.NoError(t, err)
		require.Equal(t, w.remaining(), shown.Remaining)
	}
	var want, stored []string
	for _, o := range w.orders {
		want = append(want, fmt.Sprint(o.buyer, o.quantity, o.status))
	}
	for _, o := range w.shops[0].OrdersOf(w.sale) {
		stored = append(stored, fmt.Sprint(o.BuyerID, o.Quantity, o.Status))
	}
	require.ElementsMatch(t, want, stored)
}

// finish has every purchase end, and newcomers get exactly the units that are left.
func (w *world) finish(t *rapid.T) {
	for w.step(t); len(w.queue) > 0; {
		w.step(t)
	}
	for _, p := range w.paths {
		if w.ids[p] != "" {
			w.askAbout(t, p)
		}
	}
	w.check(t)

	shop := w.shops[0]
	shop.Drain(w.sale)
	if left := w.remaining(); left > 0 {
		for range left {
			require.Equal(t, queued, told(newPath(t, shop, w.sale).buy(t, shop, 1)))
		}
		require.Equal(t, fault.SoldOut, told(newPath(t, shop, w.sale).buy(t, shop, 1)))
		shop.Drain(w.sale)
		require.Len(t, shop.OrdersOf(w.sale), len(w.orders)+left)
	}
	shop.Balanced(w.sale)
	require.Equal(t, fixture.GoodsStock-w.stock, shop.InGoods(w.sale))
	shop.Settle(w.sale)
}
