package apptest

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

// testdata/format-1 has dumps of shops that the first release (a226310) ran, and what it had handed out in each.
func TestAShopOfTheFirstReleaseOpensWholeAndGoesOn(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		var old struct{ Sale, Line, Paid, Readdressed, Cancelled, Paying, PayPage, Key, RefreshToken, FeedCursor, PageCursor string }
		s := loadShop(t, url, "format-1", &old, `UPDATE goods SET title = 'Café Søren T-shirt', search_text = search_text || ' café søren t-shirt'`)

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

		assert.NotEmpty(t, sale{shop: s, id: old.Line}.startDraw().Randomness, "a line that was not drawn gets the new method")
		assert.Contains(t, s.mustRun(s.command("verify-draw", in.url, old.Line)), "Tickets: 1.")
		goodsID := running.shop.operator().fieldsOf("sale", old.Sale, "goods { id }")["goods"].(vars)["id"].(string)
		assert.Empty(t, s.operator().variantsOf(goodsID))
		shoes, sizes := s.openShoes([]int{1, 1})
		buyer.mustBuySize(shoes, sizes[1])
		s.audit()
	})
}

func TestADrawOfTheFirstReleaseStillVerifies(t *testing.T) {
	t.Parallel()
	var old struct{ Line string }
	s := loadShop(t, testenv.SQLitePath(t), "format-1", &old,
		`UPDATE sales SET starts_at = '2026-01-01 00:00:00+00:00', drawn_at = '2026-01-01 00:00:00+00:00' WHERE admission = 'LINE'`)
	assert.Regexp(t, `(?s)Tickets: 1\..*its key is the seed`, s.mustRun(s.command("verify-draw", s.serve().url, old.Line)))
}

// testdata/format-2 is the same for the second release (7058eaa).
func TestAShopOfTheSecondReleaseOpensWholeAndGoesOn(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		var old struct {
			Goods, Sale, Shoes, MembersOnly, EarlyAccess, Line               string
			Shipped, Readdressed, AddressedLate, Refunded, Cancelled, Paying string
			Key, PassSecret, Pass, PayPage, FeedCursor, SeedHash             string
			RefreshTokens, Sizes, Tickets, EventsAfterCursor                 []string
			GoodsInput, SaleInput                                            vars
			Winner                                                           int
		}
		s := loadShop(t, url, "format-2", &old)
		require.Equal(t, 16, s.number(`SELECT MAX(version_id) FROM goose_db_version`))
		in := s.withRedis().serve(withSandbox)
		s.audit()

		var buyers []client
		for _, token := range old.RefreshTokens {
			buyers = append(buyers, in.as(must[sessionPayload](in.anonymous(), refreshMutation, vars{"token": token}).Session.AccessToken))
		}
		buyer, warehouse, merchant := buyers[0], in.as(old.Key), in.login("+8613800138001")

		s.step("the feed goes on from a cursor", func(t *testing.T) {
			assert.Equal(t, old.EventsAfterCursor, warehouse.firstPage("orderEvents", old.FeedCursor))
		})

		s.step("a repeated call gets the row that its key made", func(t *testing.T) {
			assert.Equal(t, old.Goods, merchant.createGoods(old.GoodsInput))
			repeated := must[salePayload](merchant, submitSaleMutation, vars{"input": old.SaleInput})
			require.Empty(t, repeated.UserErrors)
			assert.Equal(t, old.Sale, repeated.Sale.ID)
			assert.Equal(t, "idempotencyKey", merchant.objection(createGoodsMutation, goodsInput(old.GoodsInput, vars{"name": "Other"})).Field)
			assert.Equal(t, []string{old.Goods}, merchant.list("myGoods", `search: "cafe 紫砂"`))
		})

		s.step("orders keep their states", func(t *testing.T) {
			for id, status := range map[string]string{
				old.Shipped: "SHIPPED", old.Readdressed: "PAID", old.AddressedLate: "PAID",
				old.Refunded: "REFUNDED", old.Cancelled: "CANCELLED", old.Paying: "UNPAID",
			} {
				assert.Equal(t, vars{"status": status}, buyer.fieldsOf("order", id, "status"))
			}
			assert.Equal(t, "version", warehouse.ship(order{ID: old.Readdressed}, "Post", "2").Field)
			assert.Zero(t, warehouse.ship(order{ID: old.AddressedLate}, "Post", "3"))
			in.browse(http.MethodPost, in.url+old.PayPage)
			assert.Equal(t, []string{"PAID", "PAID/NONE"}, buyer.record(order{ID: old.Paying}).states())

			running := sale{shop: s, id: old.Sale}
			assert.Equal(t, "LIMIT_REACHED", buyer.buyUnits(running, 4).code)
			assert.Equal(t, "ORDERED", buyer.buyUnits(running, 3).code)
			running.checkBooks(3)
		})

		s.step("variants keep their stock", func(*testing.T) {
			shoes := sale{shop: s, id: old.Shoes}
			shoes.awaitSizes(0, 2)
			buyer.mustBuySize(shoes, old.Sizes[1])
			shoes.awaitSizes(0, 1)
		})

		s.step("passes, their secret and their persons hold", func(t *testing.T) {
			members, early, other := sale{shop: s, id: old.MembersOnly}, sale{shop: s, id: old.EarlyAccess}, buyers[1]
			for _, guarded := range []sale{members, early} {
				assert.Equal(t, "PASS_REQUIRED", other.askForPath(guarded, nil).refusal().Code)
				assert.NotEmpty(t, other.askForPath(guarded, passFor(other, guarded, old.PassSecret)).Path)
			}
			path := other.askForPath(members, vars{"pass": old.Pass}).Path
			assert.Equal(t, "LIMIT_REACHED", other.spendOn(members, path, nil).code, "the pass names the person who has bought")

			const later = "2126-06-01T00:00:00Z"
			for guarded, want := range map[sale]string{members: later, early: "2100-01-01T00:00:00Z"} {
				moved := vars{"id": guarded.id, "startsAt": merchant.fieldsOf("sale", guarded.id, "startsAt")["startsAt"], "endsAt": later}
				require.Zero(t, merchant.objection(rescheduleSaleMutation, moved))
				shown := must[struct{ PassUntil time.Time }](merchant, `query($id: ID!) { sale(id: $id) { passUntil } }`, vars{"id": guarded.id})
				assert.Equal(t, want, shown.PassUntil.UTC().Format(time.RFC3339))
			}
		})

		s.step("a drawn line keeps its order and moves on", func(t *testing.T) {
			lined, winner, second := sale{shop: s, id: old.Line}, buyers[old.Winner], buyers[1-old.Winner]
			assert.Equal(t, old.Tickets, lined.awaitDraw().Tickets)
			assert.Contains(t, s.mustRun(s.command("verify-draw", in.url, lined.id, "--seed-hash", old.SeedHash)), "its key is the seed")
			second.awaitPlace(lined, "WAITING", 1)
			winner.mustAct("cancelOrder", winner.awaitPlace(lined, "ORDERED", 0).Order.ID, "")
			assert.Equal(t, old.Tickets[1], second.awaitPlace(lined, "ORDERED", 0).Ticket)
		})
		s.audit()
	})
}

// loadShop loads a dump into an empty database, and what that shop had handed out into old. Nothing in it has expired,
// and the database counts as the one that the shop ran on.
func loadShop(t *testing.T, url, format string, old any, changes ...string) *shop {
	t.Helper()
	const later = "2126-01-01 00:00:00+00:00"
	s, dump := newShopOn(t, url), filepath.Join("testdata", format, "sqlite")
	if strings.HasPrefix(url, "postgres") {
		dump = filepath.Join("testdata", format, "postgres")
	}
	require.NoError(t, json.Unmarshal(readFile(t, dump+".json"), old))
	for _, statements := range append([]string{
		string(readFile(t, dump+".sql")),
		`UPDATE sessions SET expires_at = '` + later + `'; UPDATE orders SET pay_by = '` + later + `'; DELETE FROM settings WHERE id = 'location'`,
	}, changes...) {
		db := s.direct()
		_, err := db.Exec(statements)
		require.NoError(t, err)
		require.NoError(t, db.Close())
	}
	return s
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
