package apptest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

type entrantPage struct {
	Nodes []struct {
		Place                                 struct{ Ticket string }
		VariantName, OrderStatus, OrderNumber string
	}
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

const searchEntrantsQuery = `query($id: ID!, $search: String, $status: [PlaceStatus!], $after: String, $first: Int! = 100) { sale(id: $id) {
	entrants(search: $search, status: $status, after: $after, first: $first) {
		nodes { place { ticket } variantName orderStatus orderNumber } pageInfo { hasNextPage endCursor } } } }`

// searchEntrants returns the tickets that a search finds, and over how many pages.
func (c client) searchEntrants(s sale, search string, changes ...vars) (tickets []string, pages int) {
	c.in.t.Helper()
	variables := vars{"id": s.id, "search": search}
	for _, change := range changes {
		maps.Copy(variables, change)
	}
	for more := true; more; pages++ {
		p := must[struct{ Entrants entrantPage }](c, searchEntrantsQuery, variables).Entrants
		for _, node := range p.Nodes {
			tickets = append(tickets, node.Place.Ticket)
		}
		variables["after"], more = p.PageInfo.EndCursor, p.PageInfo.HasNextPage
	}
	return tickets, pages
}

func TestEntrantsAreFoundByWhatSupportIsTold(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		in := s.serve()
		raffle, other, buyers := s.openLine(1), s.openLine(1), append(s.buyers(2), in.register("+8613912345678"))
		db := s.direct()
		defer db.Close()
		var tickets []string
		for i, nickname := range []string{"Zoë Early", "早起的鸟 100%", "early_bird"} {
			tickets = append(tickets, buyers[i].mustJoin(raffle).Ticket)
			_, err := db.Exec(`UPDATE users SET nickname = $1 WHERE id = $2`, nickname, buyers[i].me().ID)
			require.NoError(t, err)
		}
		elsewhere := buyers[2].mustJoin(other).Ticket
		winner := slices.Index(tickets, raffle.startDraw().Tickets[0])
		won := buyers[winner].awaitPlace(raffle, "ORDERED", 0).Order.ID
		_, err := db.Exec(`UPDATE orders SET variant_name = '42'`)
		require.NoError(t, err)
		key := in.as(must[struct{ Secret string }](s.operator(), `mutation { createApiKey(input: {name: "Support", scopes: [ENTRANTS]}) { secret } }`, nil).Secret)

		for search, want := range map[string][]string{
			" ": tickets, strings.ToUpper(tickets[1]): tickets[1:2], buyers[2].me().ID: tickets[2:], "１３９ 1234-5678": tickets[2:],
			"EARLY": {tickets[0], tickets[2]}, "early zoe": tickets[:1], "鸟": tickets[1:2], "%": tickets[1:2],
			won: {tickets[winner]}, "#" + strings.ToUpper(won[28:]): {tickets[winner]}, elsewhere: nil, "nobody": nil,
		} {
			found, _ := key.searchEntrants(raffle, search, vars{"first": 1})
			assert.Equal(t, want, found, search)
		}
		found, _ := key.searchEntrants(raffle, won, vars{"status": "WAITING"})
		assert.Empty(t, found)
		_, err = call[vars](key, searchEntrantsQuery, vars{"id": raffle.id, "search": strings.Repeat("a", 101)})
		assert.Equal(t, "BAD_USER_INPUT", errorCode(err))

		for i, node := range must[struct{ Entrants entrantPage }](key, searchEntrantsQuery, vars{"id": raffle.id}).Entrants.Nodes {
			want := [3]string{}
			if i == winner {
				want = [3]string{"42", "UNPAID", won[28:]}
			}
			assert.Equal(t, want, [3]string{node.VariantName, node.OrderStatus, node.OrderNumber})
		}
	})
}

func TestAnEntrantIsFoundByAnExternalIDFromAnyKeyboard(t *testing.T) {
	t.Parallel()
	s, p := newShopOn(t, migrated.SQLitePath(t)), newIdentityProvider(t)
	in := s.serve(p.trusted()...)
	raffle := s.openLine(1)
	ticket := in.loginWith(p.token("C-1042", nil)).mustJoin(raffle).Ticket

	for search, want := range map[string][]string{"C-1042": {ticket}, "Ｃ－１０４２": {ticket}, "\u202dC\u20111042\u202c": {ticket}, "c-1042": nil} {
		found, _ := s.operator().searchEntrants(raffle, search)
		assert.Equal(t, want, found, search)
	}
}

func TestASearchOfALongLineGoesOnWhereItsLastPageStopped(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.serve()
	raffle, first, last := s.openLine(1), s.buyer(), s.buyer()
	first.mustJoin(raffle)
	s.exec(`INSERT INTO places (id, sale_id, buyer_id, quantity, channel, rank, round, status, drawn, joined_at, version)
		SELECT gen_random_uuid(), sale_id, buyer_id, 1, channel, rank, round, 'LEFT', false, joined_at, 0 FROM places, generate_series(1, 19999)`)
	ticket := last.mustJoin(raffle).Ticket
	s.exec(`UPDATE users SET nickname = 'Latecomer' WHERE id = $1`, last.me().ID)

	for search, wantPages := range map[string]int{"latecomer": 2, ticket: 1} {
		found, pages := s.operator().searchEntrants(raffle, search)
		assert.Equal(t, []string{ticket}, found)
		assert.Equal(t, wantPages, pages, search)
	}
}

func TestPagingThroughTheLosersReadsEachPlaceAboutOnce(t *testing.T) {
	t.Parallel()
	const losers = 3000
	s := newShop(t)
	in := s.serve()
	raffle := s.openLine(1)
	ticket := s.buyer().mustJoin(raffle).Ticket
	s.operator().mustAct("endSale", raffle.id, "")
	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, fmt.Sprint(s.operator().fieldsOf("sale", raffle.id, "history { kind }")), "SETTLED")
	})
	require.Zero(t, in.stop())
	s.copyRow("places", ticket, losers-1, `{}`)
	before := s.rowsRead()

	in = s.serve()
	found, _ := s.operator().searchEntrants(raffle, "", vars{"status": "MISSED"})
	require.Zero(t, in.stop())
	assert.Len(t, found, losers)
	assert.Less(t, s.rowsRead()-before, 3.0*losers)
}
