package apptest

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

// testdata/format-1 has dumps of shops that the first release (a226310) ran, and what it had handed out in each.
func TestAShopOfTheFirstReleaseOpensWholeAndGoesOn(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s, name, later := newShopOn(t, url), "sqlite", "2126-01-01 00:00:00+00:00"
		if strings.HasPrefix(url, "postgres") {
			name = "postgres"
		}
		var old struct{ Sale, Line, Paid, Readdressed, Cancelled, Paying, PayPage, Key, RefreshToken, FeedCursor, PageCursor string }
		require.NoError(t, json.Unmarshal(readFile(t, filepath.Join("testdata", "format-1", name+".json")), &old))
		for _, statements := range []string{
			string(readFile(t, filepath.Join("testdata", "format-1", name+".sql"))),
			`UPDATE sessions SET expires_at = '` + later + `'; UPDATE orders SET pay_by = '` + later + `'`,
			`UPDATE goods SET title = 'Café Søren T-shirt', search_text = search_text || ' café søren t-shirt'`,
		} {
			db := s.direct()
			_, err := db.Exec(statements)
			require.NoError(t, err)
			require.NoError(t, db.Close())
		}

		assertFailsNaming(t, s.run(s.command("audit")), "seckill migrate")
		assertFailsNaming(t, s.tryToAddUser(), "seckill migrate")
		require.Equal(t, 8, s.number(`SELECT MAX(version_id) FROM goose_db_version`))
		in := s.withRedis().serve(withSandbox)
		s.audit()

		renewed := must[sessionPayload](in.anonymous(), refreshMutation, vars{"token": old.RefreshToken})
		buyer, warehouse := in.as(renewed.Session.AccessToken), in.as(old.Key)
		assert.Equal(t, []string{old.Cancelled, old.Readdressed, old.Paid}, buyer.firstPage("myOrders", old.PageCursor))
		assert.Len(t, warehouse.firstPage("orderEvents", old.FeedCursor), 6)
		assert.Equal(t, vars{"waiting": 1.0}, buyer.fieldsOf("sale", old.Line, "waiting"))

		assert.Len(t, buyer.list("goods", `search: "tshirt cafe soren 壶"`), 2)
		assert.Equal(t, 1, s.number(`SELECT COUNT(*) FROM sessions WHERE scopes = 'CATALOG ORDERS PAYMENTS ENTRANTS'`))

		in.browse(http.MethodPost, in.url+old.PayPage)
		assert.Equal(t, []string{"PAID", "PAID/NONE"}, buyer.record(order{ID: old.Paying}).states())
		assert.Zero(t, warehouse.ship(order{ID: old.Paid}, "Post", "1"))
		assert.Equal(t, "version", warehouse.ship(order{ID: old.Readdressed}, "Post", "2").Field)

		running := sale{shop: s, id: old.Sale}
		assert.Equal(t, "LIMIT_REACHED", buyer.buyUnits(running, 3).code)
		assert.Equal(t, "ORDERED", buyer.buyUnits(running, 2).code)
		running.checkBooks(5)

		goodsID := running.shop.operator().fieldsOf("sale", old.Sale, "goods { id }")["goods"].(vars)["id"].(string)
		assert.Empty(t, s.operator().variantsOf(goodsID))
		shoes, sizes := s.openShoes([]int{1, 1})
		buyer.mustBuySize(shoes, sizes[1])
		s.audit()
	})
}

// firstPage returns the ids on the page of a list that follows a cursor.
func (c client) firstPage(list, after string) (ids []string) {
	c.in.t.Helper()
	type page struct{ Nodes []struct{ ID string } }
	for _, node := range must[page](c, `query($after: String) { `+list+`(after: $after) { nodes { id } } }`, vars{"after": after}).Nodes {
		ids = append(ids, node.ID)
	}
	return ids
}
