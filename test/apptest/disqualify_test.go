package apptest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func (c client) disqualify(s sale, buyers ...client) userError {
	c.in.t.Helper()
	ids := []string{}
	for _, buyer := range buyers {
		ids = append(ids, buyer.me().ID)
	}
	return must[refusals](c, `mutation($id: ID!, $buyers: [ID!]!) { disqualify(saleId: $id, buyerIds: $buyers, reason: "One ring") { `+userErrorFields+` } }`,
		vars{"id": s.id, "buyers": ids}).refusal()
}

// entrants pages through the places that have a status, and returns their tickets.
func (c client) entrants(s sale, status ...string) (tickets []string) {
	c.in.t.Helper()
	type page struct {
		Nodes    []struct{ Place linePlace }
		PageInfo struct {
			HasNextPage bool
			EndCursor   string
		}
	}
	for variables, more := (vars{"id": s.id, "status": status}), true; more; {
		p := must[struct{ Entrants page }](c, `query($id: ID!, $after: String, $status: [PlaceStatus!]) { sale(id: $id) {
			entrants(first: 4, after: $after, status: $status) { nodes { buyer { id } place { ticket } } pageInfo { hasNextPage endCursor } } } }`, variables).Entrants
		for _, node := range p.Nodes {
			tickets = append(tickets, node.Place.Ticket)
		}
		variables["after"], more = p.PageInfo.EndCursor, p.PageInfo.HasNextPage
	}
	return tickets
}

func TestARingIsRemovedFromALineAndTheDrawStillChecksOut(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		in := s.serve()
		drawn, buyers, merchant := s.openLine(3), s.buyers(14), s.operator()
		ring, suspended, honest := buyers[:5], buyers[5:9], buyers[9:]
		var tickets []string
		for _, buyer := range buyers {
			tickets = append(tickets, buyer.mustJoin(drawn).Ticket)
		}
		require.Equal(t, tickets, merchant.entrants(drawn))
		_, err := call[vars](honest[0], `query($id: ID!) { sale(id: $id) { entrants { nodes { buyer { id } } } } }`, vars{"id": drawn.id})
		assert.Equal(t, "FORBIDDEN", errorCode(err))

		require.Zero(t, merchant.disqualify(drawn, ring...))
		require.Zero(t, merchant.disqualify(drawn, ring...))
		for _, buyer := range suspended {
			merchant.mustAct("suspendUser", buyer.me().ID, "")
		}
		assert.Equal(t, "DISQUALIFIED", must[linePayload](ring[0], joinLineMutation, joinInput(drawn)).refusal().Code)
		assert.Len(t, drawn.startDraw().Tickets, len(buyers))
		drawn.awaitRemaining(0)
		winners := merchant.entrants(drawn, "ORDERED")
		assert.Subset(t, tickets[9:], winners)

		paid, unpaid := buyers[slices.Index(tickets, winners[0])], buyers[slices.Index(tickets, winners[1])]
		require.Zero(t, merchant.markPaid(*paid.awaitPlace(drawn, "ORDERED", 0).Order, "1", money{"9.90", "CNY"}))
		require.Zero(t, merchant.disqualify(drawn, paid, unpaid))
		unpaid.awaitPlace(drawn, "DISQUALIFIED", 0)
		assert.Equal(t, "PAID", paid.awaitPlace(drawn, "DISQUALIFIED", 0).Order.Status)
		within(t, 2*time.Second, func(c *assert.CollectT) { assert.Len(c, merchant.entrants(drawn, "ORDERED"), 2) })
		assert.Subset(t, tickets[9:], merchant.entrants(drawn, "ORDERED"))

		struck := len(merchant.entrants(drawn, "DISQUALIFIED"))
		assert.GreaterOrEqual(t, struck, 7)
		assert.Equal(t, vars{"draw": vars{"barred": 7.0, "disqualified": float64(struck), "disqualifiedAfterDraw": float64(struck - len(ring))}},
			merchant.fieldsOf("sale", drawn.id, "draw { barred disqualified disqualifiedAfterDraw }"))
		assert.Contains(t, s.mustRun(s.command("verify-draw", in.url+"/graphql", drawn.id, "--ticket", tickets[0])), fmt.Sprintf("disqualified: %d.", struck))
		assert.Equal(t, 2, strings.Count(fmt.Sprint(merchant.fieldsOf("sale", drawn.id, "history { note }")), "One ring"))
		s.audit()

		db := s.direct()
		defer db.Close()
		_, err = db.Exec(`DELETE FROM bars`)
		require.NoError(t, err)
		assert.Contains(t, s.run(s.command("audit")).stdout, "neither barred nor suspended")
	})
}

func TestADisqualifiedBuyerLosesTheUnpaidOrderAndCannotComeBack(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		open, buyer := s.openSale(2), s.buyer()
		won, sparePath := buyer.mustBuy(open), buyer.mustPath(open)
		assert.Equal(t, "buyerIds", s.operator().disqualify(open).Field)

		require.Zero(t, s.operator().disqualify(open, buyer))

		assert.Equal(t, vars{"status": "CANCELLED"}, buyer.fieldsOf("order", won.ID, "status"))
		assert.Equal(t, "DISQUALIFIED", buyer.askForPath(open, nil).refusal().Code)
		assert.Equal(t, "DISQUALIFIED", buyer.spendOn(open, sparePath, nil).code)
		open.checkBooks(2)
	})
}

func TestASuspendedMerchantsSalesTakeNoOrders(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	merchant, buyer := s.user("merchant"), s.buyer()
	id, open := merchant.me().ID, s.saleBy(merchant, 1)
	path := buyer.mustPath(open)

	s.operator().mustAct("suspendUser", id, "")
	assert.Equal(t, "PAUSED", buyer.spendOn(open, path, nil).code)

	s.operator().mustAct("unsuspendUser", id, "")
	assert.Equal(t, "ORDERED", buyer.spendOn(open, path, nil).code)
}
