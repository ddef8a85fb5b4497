package apptest

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv"
)

// serveLastRelease starts a process of the last release, which sets an empty database up in its own way.
func (s stripeShop) serveLastRelease() *instance {
	s.t.Helper()
	s.binary = testenv.LastRelease(s.t)
	defer func() { s.binary = "" }()
	in := s.serveProcess()
	if s.operatorToken == "" {
		phone := s.newPhone()
		require.NoError(s.t, s.program().AddUser(s.t.Context(), phone, "operator", password))
		s.operatorToken = in.login(phone).token
	}
	return in
}

// mixedShop is served by the last release and by this one. old and fresh are its operator at each.
type mixedShop struct {
	stripeShop
	sale       sale
	old, fresh client
}

// paidAtOld is an order that only the old instance has written.
func (m mixedShop) paidAtOld() (order, paymentView) {
	return m.buyAndPay(m.old.in.register(m.newPhone()), m.sale)
}

// A newFeature is something that the last release must not meet. It prepares while that still serves. try makes the call
// once, and returns the code of its refusal. then runs after a try that was not BUSY.
type newFeature func(m mixedShop) (try func() string, then func(code string))

// newFeatures has a row for each call that needs RequireFormat. They all share one wait.
var newFeatures = map[string]newFeature{
	"a partial refund": func(m mixedShop) (func() string, func(string)) {
		o, _ := m.paidAtOld()
		return func() string { return m.fresh.once().refundPart(o, "1.00", "box").Code }, func(code string) {
			assert.Empty(m.t, code)
			m.fresh.awaitMoney(o, "PAID", "1.00 MERCHANT DONE")
		}
	},
	"a webhook for sale events": func(m mixedShop) (func() string, func(string)) {
		merchant := m.fresh.in.login(m.addUser("merchant"))
		input := vars{"input": vars{"merchantId": merchant.me().ID, "url": newEndpoint(m.t, httptest.NewServer).URL, "saleEvents": true}}
		return func() string { return m.fresh.once().objection(createWebhookMutation, input).Code }, func(code string) {
			assert.Empty(m.t, code)
			assert.Equal(m.t, []vars{{"saleEvents": true}}, must[[]vars](merchant, `{ webhooks { saleEvents } }`, nil))
		}
	},
	"an invitation to the staff": func(m mixedShop) (func() string, func(string)) {
		merchant, person := m.fresh.in.login(m.addUser("merchant")), m.old.in.register(m.newPhone()).at(m.fresh.in)
		const invite = `mutation { inviteStaff(input: {}) { ` + userErrorFields + ` } }`
		return func() string { return merchant.once().objection(invite, nil).Code }, func(code string) {
			assert.Empty(m.t, code)
			assert.Empty(m.t, merchant.hire(person, "").codeOf(shopOrdersQuery, nil))
		}
	},
	"a draw": func(m mixedShop) (func() string, func(string)) {
		lined := m.openLine(1)
		early, late := m.old.in.register(m.newPhone()), m.fresh.in.register(m.newPhone())
		tickets := []string{early.mustJoin(lined).Ticket}
		return func() string { return late.once().objection(joinLineMutation, joinInput(lined)).Code }, func(code string) {
			assert.Empty(m.t, code)
			tickets = append(tickets, late.mustJoin(lined).Ticket)
			draw := lined.startDraw()
			assert.ElementsMatch(m.t, tickets, draw.Tickets)
			assert.NotEmpty(m.t, draw.Randomness)
			m.mustRun(m.command("verify-draw", m.fresh.in.url, lined.id))
		}
	},
	"a price for a variant": func(m mixedShop) (func() string, func(string)) {
		goodsID, sizes := m.old.createShoes(2)
		input := saleInput(goodsID, 0, priced(offering(sizes, 1, 1), "", "19.90"))
		return func() string { return m.fresh.once().objection(submitSaleMutation, input).Code }, func(code string) { assert.Empty(m.t, code) }
	},
	"a regular price for a variant": func(m mixedShop) (func() string, func(string)) {
		input := goodsInput(vars{"stock": nil, "variants": []vars{{"name": "Large", "price": cny("199.00")}}})
		return func() string { return m.fresh.once().objection(createGoodsMutation, input).Code }, func(code string) { assert.Empty(m.t, code) }
	},
	"prices for variants from a table": func(m mixedShop) (func() string, func(string)) {
		input := vars{"input": vars{"table": dayOfSales, "timeZone": "UTC", "currency": "CNY"}}
		return func() string { return m.fresh.once().objection(importSalesMutation, input).Code }, func(code string) { assert.Empty(m.t, code) }
	},
	"removing a variant": func(m mixedShop) (func() string, func(string)) {
		goodsID, sizes := m.old.createShoes(2)
		return func() string { return m.fresh.once().editVariants(goodsID, vars{"id": sizes[0], "remove": true}).Code }, func(code string) {
			assert.Empty(m.t, code)
			assert.JSONEq(m.t, `{"stock": 10}`, m.fresh.jsonOf("goodsDetail", goodsID, "stock"))
		}
	},
	"a new SKU": func(m mixedShop) (func() string, func(string)) {
		bought := sale{shop: m.shop, goodsID: m.old.createGoods(vars{"sku": "OLD"})}
		bought.id = m.old.applyFor(bought.goodsID, 1).ID
		m.old.mustAct("approveSale", bought.id, "")
		o := m.old.in.register(m.newPhone()).mustBuy(bought)
		m.fresh.assertSKU(bought.id, o.ID, "OLD")
		return func() string { return m.fresh.once().updateGoods(bought.goodsID, vars{"sku": "NEW"}).Code }, func(code string) {
			assert.Empty(m.t, code)
			m.fresh.assertSKU(bought.id, o.ID, "OLD")
		}
	},
	"a dispute": func(m mixedShop) (func() string, func(string)) {
		o, p := m.paidAtOld()
		m.stripe.Dispute(p.URL, false)
		return func() string {
			if m.stripe.Send(m.fresh.in.stripeWebhook(), stripetest.DisputeCreated, p.URL); m.fresh.record(o).Status == "PAID" {
				return "BUSY"
			}
			return ""
		}, func(string) { m.fresh.awaitMoney(o, "HELD", "dispute OPEN") }
	},
	"moving a sale with early access": func(m mixedShop) (func() string, func(string)) {
		at := func(clock string) string { return "2090-01-01T" + clock + ":00.000Z" }
		id := m.old.applyFor(m.old.createGoods(), 1, vars{"startsAt": at("10:00"), "endsAt": at("11:00"), "passUntil": at("10:30")}).ID
		assert.Equal(m.t, vars{"membersOnly": false}, m.fresh.fieldsOf("sale", id, "membersOnly"))
		return func() string { return m.fresh.once().act("updateSale", id, `input: {endsAt: "`+at("10:10")+`"}`) }, func(code string) {
			assert.Empty(m.t, code)
			assert.Equal(m.t, vars{"passUntil": at("10:30"), "membersOnly": false}, m.fresh.fieldsOf("sale", id, "passUntil membersOnly"))
		}
	},
	"shipping to a changed address without a version": func(m mixedShop) (func() string, func(string)) {
		o, _ := m.paidAtOld()
		require.Zero(m.t, m.old.setAddress(o))
		require.Zero(m.t, m.old.setAddress(o, vars{"address": "2 Sample Road"}))
		return func() string { return m.fresh.once().ship(o, "Post", "1").Code }, func(code string) { assert.Equal(m.t, "INVALID_STATE", code) }
	},
}

// lastingSettings is what an upgrade must leave alone.
func (s *shop) lastingSettings() (values [3]string) {
	s.t.Helper()
	db := s.direct()
	defer db.Close()
	for i, name := range []string{"installation", "shop", "secret hash"} {
		require.NoError(s.t, db.QueryRow(`SELECT value FROM settings WHERE id = $1`, name).Scan(&values[i]))
	}
	return values
}

func TestTheLastReleaseSellsBesideThisOneUntilANewFeatureIsUsed(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := stripeShop{newShopOn(t, url), stripetest.New(t)}
		if strings.HasPrefix(url, "postgres") {
			s.withRedis()
		}
		s.stripe.SetManagedPayments(false)
		s.stripe.SetRate(1000)
		old := s.serveLastRelease()
		m := mixedShop{stripeShop: s, sale: s.openSale(30, vars{"perBuyerLimit": nil}), old: s.operator()}
		before, buyer := s.lastingSettings(), old.register(s.newPhone())
		_, page := s.buyAndPay(buyer, m.sale)
		// As after lost commits, which must not keep an instance from joining.
		s.stripe.AddPaid(page.URL, 1, strangers)
		m.fresh = m.old.at(s.serve())

		var refunded []order
		for _, operator := range []client{m.old, m.fresh} {
			o, p := s.buyAndPay(buyer.at(operator.in), m.sale)
			require.Empty(t, operator.tryOn(o, refundMutation))
			s.awaitRefunds(p, "succeeded")
			refunded = append(refunded, o)
		}
		shipped, _ := m.paidAtOld()
		require.Zero(t, m.old.setAddress(shipped))
		require.Zero(t, m.fresh.once().ship(shipped, "Post", "1"))

		tries, thens := map[string]func() string{}, map[string]func(string){}
		for name, prepare := range newFeatures {
			tries[name], thens[name] = prepare(m)
		}
		require.False(t, old.exited())
		for name, try := range tries {
			require.Equal(t, "BUSY", try(), name)
		}
		receive(t, old.Exited(), "the old instance to stop")
		for name, try := range tries {
			s.step(name, func(t *testing.T) {
				var code string
				require.Eventually(t, func() bool { code = try(); return code != "BUSY" }, patience, 500*time.Millisecond)
				thens[name](code)
			})
		}

		for _, o := range refunded {
			m.fresh.awaitMoney(o, "REFUNDED", "9.90 MERCHANT DONE")
			assert.False(t, m.fresh.moneyOf(o).Payments[0].Real)
		}
		assert.Equal(t, before, s.lastingSettings())
		buyer.at(m.fresh.in).mustBuy(m.sale)
		if s.redis != nil {
			m.sale.awaitGate() // There is only one.
		}
		s.audit()
	})
}

// The hold is no row of newFeatures, as it happens before an instance takes any call.
func TestALiveInstanceStopsTheLastReleaseAndHoldsWhatThatSoldForPretendMoney(t *testing.T) {
	t.Parallel()
	s := stripeShop{newShopOn(t, testenv.SQLitePath(t)), stripetest.New(t)}
	s.stripe.SetManagedPayments(false)
	old := s.serveLastRelease()
	s.mustRun(s.command("migrate"))
	o, _ := s.buyAndPay(old.register(s.newPhone()), s.openSale(1))

	s.shop.serve(s.withKey(stripetest.LiveKey)...)
	assert.True(t, old.exited())
	assert.Equal(t, "HELD", s.operator().record(o).Status)
}

func TestOrdersOfTheLastReleaseAreFoundWhetherStoredBeforeTheUpgradeOrDuringIt(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := stripeShop{newShopOn(t, url), stripetest.New(t)}
		s.stripe.SetManagedPayments(false)
		buyer := s.serveLastRelease().register(s.newPhone())
		sale := s.openSale(2, vars{"perBuyerLimit": nil})
		before := buyer.mustBuy(sale)
		buyer.addressOrder(before, "Ada Lovelace", "1 Tea Street")

		in := s.serve()
		during := buyer.mustBuy(sale)
		buyer.addressOrder(during, "Ada Byron", "1 Tea Street")
		operator := s.operator().at(in)
		assert.Equal(t, []string{during.ID, before.ID}, operator.list("merchantOrders", `search: "ada"`))
		for _, o := range []order{before, during} {
			assert.Equal(t, []string{o.ID}, operator.list("merchantOrders", `number: "`+o.ID[28:]+`"`))
		}
	})
}

func TestAShopWhoseInstancesWereAllStoppedUsesNewFeaturesAtOnce(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := stripeShop{newShopOn(t, url), stripetest.New(t)}
		s.stripe.SetManagedPayments(false)
		old := s.serveLastRelease()
		o, _ := s.buyAndPay(old.register(s.newPhone()), s.openSale(1))
		s.stopAll()

		s.serve()
		assert.Zero(t, s.operator().once().refundPart(o, "1.00", "box"))
	})
}

func TestALineThatTheLastReleaseSoldOutKeepsItsDrawAndItsMissedPlaces(t *testing.T) {
	t.Parallel()
	s := stripeShop{newShopOn(t, testenv.SQLitePath(t)), stripetest.New(t)}
	old := s.serveLastRelease()
	lined := s.openLine(1)
	holders := joinAll(lined, []client{old.register(s.newPhone()), old.register(s.newPhone()), old.register(s.newPhone())})
	lined.start()
	lined.awaitRemaining(0)
	s.operator().takeMoneyFor(lined.orders()[0])
	loser := holders[s.operator().fieldsOf("sale", lined.id, "draw { tickets }")["draw"].(vars)["tickets"].([]any)[1].(string)]
	loser.awaitPlace(lined, "MISSED", 0)
	before := s.mustRun(s.command("verify-draw", old.url, lined.id))
	s.stopAll()

	in := s.serve()

	assert.Equal(t, before, s.mustRun(s.command("verify-draw", in.url, lined.id)))
	require.Empty(t, s.operator().setStock(lined, 2).UserErrors)
	newcomers := s.buyers(2)
	newcomers[0].mustJoin(lined)
	newcomers[0].awaitPlace(lined, "ORDERED", 0)
	newcomers[1].mustJoin(lined)
	newcomers[1].awaitPlace(lined, "WAITING", 1)
	loser.at(in).awaitPlace(lined, "MISSED", 0)
	s.audit()
}

func TestADumpOfTheLastReleaseIsACopyInAnotherCluster(t *testing.T) {
	t.Parallel()
	s := stripeShop{newShopOn(t, testenv.PostgresURL(t)), stripetest.New(t)}
	require.Zero(t, s.serveLastRelease().stop())
	// Two fresh clusters can give a database and its tables the same numbers.
	s.exec(`UPDATE settings SET value = regexp_replace(value, 'cluster -?\d+', 'cluster 1') WHERE id = 'location'`)
	s.assertRefusesToServe("seckill adopt copy")
}
