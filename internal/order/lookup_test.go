package order_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/ent/user"
	"seckill/internal/export"
	"seckill/internal/order"
	"seckill/internal/platform/access"
	"seckill/internal/platform/money"
	"seckill/internal/platform/page"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

// desk is a merchant who looks for the orders of one sale.
type desk struct {
	*fixture.Shop
	t        *testing.T
	sale     *ent.Sale
	merchant access.Caller
}

func newDesk(t *testing.T, shop *fixture.Shop) desk {
	sale := shop.Sale(fixture.Terms{Stock: 1000})
	return desk{shop, t, sale, access.Caller{User: sale.MerchantID, Role: user.RoleMerchant}}
}

func (d desk) address(id uuid.UUID, recipient, phone string) uuid.UUID {
	_, err := d.Orders.SetAddress(d.t.Context(), d.merchant, id, rules.Address{Recipient: recipient, Phone: phone, Address: "1 Tea Street"})
	require.NoError(d.t, err)
	return id
}

func (d desk) orderFor(recipient, phone string) uuid.UUID {
	return d.address(d.Sell(d.sale, d.Buyer())[0], recipient, phone)
}

func (d desk) ship(id uuid.UUID, reference, tracking string) {
	_, err := d.Orders.MarkPaid(d.t.Context(), d.merchant, id, reference, money.Money{Minor: fixture.Price, Currency: fixture.Currency}, false)
	require.NoError(d.t, err)
	_, err = d.Orders.Ship(d.t.Context(), d.merchant, id, rules.Shipment{Carrier: "Post", TrackingNumber: tracking})
	require.NoError(d.t, err)
}

// list reads every page, two orders at a time.
func (d desk) list(filter order.Filter) (ids []uuid.UUID) {
	for request := (page.Request{Size: 2}); ; {
		found, err := d.Orders.OfMerchant(d.t.Context(), d.merchant, request, filter)
		require.NoError(d.t, err)
		for _, o := range found.Rows {
			ids, request.After = append(ids, o.ID), page.At(o.CreatedAt, o.ID)
		}
		if len(found.Rows) < request.Size {
			return ids
		}
	}
}

func (d desk) find(typed string) []uuid.UUID { return d.list(order.Filter{Search: &typed}) }

func (d desk) beforeAndAfterIndexing(check func()) {
	check()
	require.NoError(d.t, d.Orders.Index(d.t.Context()))
	check()
}

func (d desk) count(query string) (n int) {
	rows, err := d.DB.QueryContext(d.t.Context(), query)
	require.NoError(d.t, err)
	defer func() { _ = rows.Close() }()
	require.True(d.t, rows.Next())
	require.NoError(d.t, rows.Scan(&n))
	require.NoError(d.t, rows.Err())
	return n
}

func TestAnOrderIsFoundByWhatACallerSays(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		d, rival, buyer := newDesk(t, shop), newDesk(t, shop), shop.Buyer()
		require.NoError(t, shop.DB.User.UpdateOneID(buyer).SetIssuer("https://id.example").SetExternalID("Member|7").Exec(t.Context()))
		wang, sean := d.orderFor("王小明", "13912345678"), d.orderFor("Seán O'Brien", "+44 20 7946 0018")
		long, bare := d.orderFor("Ana María de la Cruz y García López", "+1 415 555 2671"), d.Sell(d.sale, buyer)[0]
		d.ship(wang, "Bank-42", "SF 1234-5678 cn")
		rival.ship(rival.address(rival.Sell(rival.sale, buyer)[0], "王小明", "13912345678"), "Bank-42", "SF12345678CN")
		number := bare.String()[28:]
		wide := strings.Map(func(r rune) rune { return r + 0xFEE0 }, "#"+number)

		d.beforeAndAfterIndexing(func() {
			for id, forms := range map[uuid.UUID][]string{
				bare: {number, " # " + strings.ToUpper(number), wide, number[:4] + "\u00a0" + number[4:] + "\u200e", strings.ToUpper(bare.String()), "Member|7"},
				wang: {
					"王小明", "王", "小明", "王　小明", "139 1234 5678", "+86 139-1234-5678", "008613912345678", "8613912345678", "(+86) 13912345678",
					"１３９ー１２３４ー５６７８", "tel:+8613912345678", "\u202a139‑1234‑5678\u202c", "sf12345678cn", "SF-1234 5678-CN", "Bank-42", "Ｂａｎｋ-42",
				},
				sean: {"sean", "O’BRIEN, Sean", "sean obrien", "seanobrien", "020 7946 0018", "+44 (0)20 7946 0018", "011 44 20 7946 0018"},
				long: {"garcia", "Lopez Ana", "ana maria cruz", "(415) 555-2671", "1.415.555.2671"},
			} {
				for _, typed := range forms {
					assert.Equal(t, []uuid.UUID{id}, d.find(typed), typed)
				}
			}
			for _, typed := range []string{"王大明", "sean garcia", "+1 20 7946 0018", "1234", "member|7", "%", "#", "'", uuid.NewString()} {
				assert.Empty(t, d.find(typed), typed)
			}
			assert.Equal(t, []uuid.UUID{bare}, d.list(order.Filter{Number: &wide}))
			assert.Equal(t, []uuid.UUID{wang}, d.list(order.Filter{Number: new(wang.String()[28:]), Search: new("王")}))
			assert.Empty(t, d.list(order.Filter{Number: &number, Search: new("王")}))
			assert.Empty(t, rival.find(bare.String()))
			assert.Len(t, d.find(" "), 4)
		})
		_, err := d.Orders.OfMerchant(t.Context(), d.merchant, page.Request{Size: 1}, order.Filter{Search: new(strings.Repeat("a", 256))})
		require.ErrorContains(t, err, "255")
	})
}

func TestASearchIsPagedFilteredAndExportedAcrossIndexedAndChangedOrders(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		d := newDesk(t, shop)
		var ids []uuid.UUID
		for range 8 {
			ids = append(ids, d.orderFor("Li Na", "13912345678"))
		}
		require.NoError(t, d.Orders.Index(t.Context()))
		for _, id := range ids[:4] {
			d.address(id, "Li Wei", "13912345678")
		}
		d.ship(ids[5], "paid", "T1")
		ids = append(ids, d.orderFor("Na Li", "13912345678"))

		d.beforeAndAfterIndexing(func() {
			assert.Equal(t, ids[4:], d.list(order.Filter{Search: new("li na"), OldestFirst: true}))
			assert.ElementsMatch(t, ids, d.find("li"))
			assert.Equal(t, ids[5:6], d.list(order.Filter{Search: new("na"), Statuses: []entorder.Status{entorder.StatusShipped}}))
			assert.Equal(t, ids[5:6], d.list(order.Filter{Search: new("na"), Reference: new("paid")}))
			assert.Empty(t, d.list(order.Filter{Search: new("wei"), Reference: new("paid")}))
			assert.Empty(t, d.list(order.Filter{Search: new("li"), HasAddress: new(false)}))
			assert.Empty(t, d.list(order.Filter{Search: new("li"), CreatedBefore: &d.sale.StartsAt}))

			sheet, err := export.New(d.DB, false).Orders("search=li+wei")
			require.NoError(t, err)
			rows, more, err := sheet.Next(t.Context(), d.merchant)
			require.NoError(t, err)
			assert.False(t, more)
			require.Len(t, rows, 4)
			assert.Equal(t, ids[0].String(), rows[0][0])
		})
	})
}

func TestErasureLeavesOnlyTheNumberToFindAnOrderBy(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		d, buyer := newDesk(t, shop), shop.Buyer()
		require.NoError(t, shop.DB.User.UpdateOneID(buyer).SetIssuer("https://id.example").SetExternalID("m7").Exec(t.Context()))
		id := d.address(d.Sell(d.sale, buyer)[0], "Li Na", "13912345678")
		require.NoError(t, d.Orders.Index(t.Context()))
		said := []string{"li na", "13912345678", "m7"}
		for _, typed := range said {
			require.Len(t, d.find(typed), 1, typed)
		}

		require.NoError(t, d.Accounts.Erase(t.Context(), fixture.As(buyer), buyer, d.Orders.Erase))
		d.beforeAndAfterIndexing(func() {
			for _, typed := range said {
				assert.Empty(t, d.find(typed), typed)
			}
			assert.Equal(t, []uuid.UUID{id}, d.find(id.String()[28:]))
			assert.Equal(t, 1, d.count("SELECT COUNT(*) FROM order_terms"))
		})
	})
}

func TestARushIsIndexedOnceItIsOverAndFoundMeanwhile(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		const orders = 600
		d := newDesk(t, shop)
		last := d.Sell(d.sale, d.Buyers(orders)...)[orders-1]
		for _, at := range []struct {
			time    time.Time
			indexed int
		}{{d.sale.EndsAt, 0}, {d.sale.StartsAt, orders}} {
			_, err := d.DB.ExecContext(t.Context(), "UPDATE order_events SET at = $1", at.time.UTC())
			require.NoError(t, err)
			require.NoError(t, d.Orders.Index(t.Context()))
			assert.Equal(t, at.indexed, d.count("SELECT COUNT(*) FROM order_terms"))
			assert.Equal(t, []uuid.UUID{last}, d.list(order.Filter{Search: new(last.String()[28:]), Statuses: []entorder.Status{entorder.StatusUnpaid}}))
		}
	})
}
