package apptest

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

type viewerView struct {
	Allowance *int
	Place     *struct{ ID, Status string }
	Orders    []struct{ ID string }
}

func (c client) viewers() map[string]*viewerView {
	c.in.t.Helper()
	bySale := map[string]*viewerView{}
	for _, node := range must[struct {
		Nodes []struct {
			ID     string
			Viewer *viewerView
		}
	}](c, `{ sales { nodes { id viewer { allowance place { id status } orders { id } } } } }`, nil).Nodes {
		bySale[node.ID] = node.Viewer
	}
	return bySale
}

func TestViewerSaysHowTheCallerStandsInEachSale(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		t, buyer := s.t, s.buyer()
		limited, unlimited, drawn := s.openSale(5, vars{"perBuyerLimit": 3}), s.openSale(25, vars{"perBuyerLimit": nil}), s.openLine(1)
		buyer.mustAct("cancelOrder", buyer.mustBuy(limited).ID, "")
		held, ticket := buyer.mustBuy(limited), buyer.mustJoin(drawn).Ticket
		for range 21 {
			buyer.mustBuy(unlimited)
		}
		if s.redis != nil {
			limited.awaitGate()
		}
		own := buyer.viewers()
		assert.Equal(t, new(2), own[limited.id].Allowance)
		assert.Equal(t, held.ID, own[limited.id].Orders[0].ID)
		assert.Nil(t, own[unlimited.id].Allowance)
		assert.Len(t, own[unlimited.id].Orders, 20)
		assert.Equal(t, &struct{ ID, Status string }{ticket, "WAITING"}, own[drawn.id].Place)
		assert.Equal(t, new(3), s.buyer().viewers()[limited.id].Allowance)
		assert.Equal(t, map[string]*viewerView{limited.id: nil, unlimited.id: nil, drawn.id: nil}, in.anonymous().viewers())

		if s.redis != nil {
			path := buyer.mustPath(limited)
			defer limited.lock()()
			buyer.mustQueue(limited, path)
			assert.Equal(t, new(1), buyer.viewers()[limited.id].Allowance)
		}
	})
}

func TestAWinnerWhoseOrderLapsedJoinsAgainAtTheBack(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	// Without Redis, this instance learns of changes only by its polls.
	in, slow := s.serve(), s.serve("SECKILL_REDIS_URL=")
	drawn, buyer := s.openLine(2, vars{"perBuyerLimit": nil}), s.buyer().at(in)
	drawn.startDraw()
	ticket := buyer.mustJoin(drawn).Ticket
	first := *buyer.awaitPlace(drawn, "ORDERED", 0).Order
	assert.Equal(t, ticket, buyer.mustJoin(drawn).Ticket)
	drawn.awaitRemaining(1)
	s.expire(first)

	drawn.awaitRemaining(2)
	buyer.at(slow).awaitPlace(drawn, "ORDERED", 0)
	second := buyer.mustJoin(drawn).Ticket
	assert.Equal(t, vars{"ticket": second}, must[vars](buyer.at(slow), `query($id: ID!) { myPlace(saleId: $id) { ticket } }`, vars{"id": drawn.id}))
	assert.NotEqual(t, ticket, second)
	assert.Equal(t, second, buyer.awaitPlace(drawn, "ORDERED", 0).Ticket)
	assert.Contains(t, s.operator().markPaidLate(first, "late").Message, "another turn")
	drawn.awaitRemaining(1)
	s.audit()
}

func TestAReturnURLCanNameTheOrderAndAnApp(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve(withSandbox, "SECKILL_RETURN_URLS=myshop://pay/done/{orderId}")
	open := s.openSale(2)
	for _, spell := range []func(id string) string{func(string) string { return "{orderId}" }, func(id string) string { return id }} {
		buyer := s.buyer()
		o := buyer.mustBuy(open)
		start := func(url string) string { return `startPayment(orderId: "` + o.ID + `", returnUrl: "` + url + `")` }
		assert.Equal(t, "NOT_LISTED", buyer.reasons(start("myshop://pay/done/" + open.id))[0].Reason)
		require.Empty(t, buyer.reasons(start("myshop://pay/done/"+spell(o.ID))))
		page := in.browse(http.MethodGet, buyer.startPayment(o).URL)
		assert.Contains(t, page, `href="myshop://pay/done/`+o.ID+`"`)
		assert.Contains(t, page, "Time left to pay")
	}
	for listed, cause := range map[string]string{"https://*.example/done": "*", "https://shop.example/{id}": "{orderId}", "javascript://x": "scheme"} {
		assertFailsNaming(t, s.run(s.command("serve", "--return-urls", listed)), cause)
	}
}

func TestSeedFillsOnlyAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		var seeded struct {
			Logins []struct{ Role, Phone, Password string }
			Sales  []struct{ ID string }
		}
		require.NoError(t, json.Unmarshal([]byte(s.mustRun(s.command("seed"))), &seeded))
		assertFailsNaming(t, s.run(s.command("seed")), "already holds a shop")
		in, login := s.serve(), seeded.Logins[0]
		session := must[sessionPayload](in.anonymous(), loginMutation, vars{"input": vars{"phone": login.Phone, "password": login.Password}}).Session
		in.as(session.AccessToken).mustBuy(sale{id: seeded.Sales[0].ID})
		assert.Equal(t, http.StatusOK, in.status("/demo/pictures/shoes.svg"))
		s.audit()
	})
}
