package export_test

import (
	"cmp"
	"math/big"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/dispute"
	entorder "seckill/ent/order"
	"seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/ent/user"
	"seckill/internal/catalog"
	"seckill/internal/export"
	"seckill/internal/order"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/page"
	"seckill/internal/platform/terms"
	"seckill/test/fixture"
)

var (
	operator = access.Caller{User: uuid.New(), Role: user.RoleOperator}
	noon     = time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
)

func merchantOf(sale *ent.Sale) access.Caller {
	return access.Caller{User: sale.MerchantID, Role: user.RoleMerchant}
}

// sheet is an export's rows, each by column name.
type sheet []map[string]string

func read(t *testing.T, open func(string) (export.Sheet, error), caller access.Caller, query string) (all sheet) {
	t.Helper()
	opened, err := open(query)
	require.NoError(t, err)
	for more := true; more; {
		var rows [][]string
		rows, more, err = opened.Next(t.Context(), caller)
		require.NoError(t, err)
		for _, row := range rows {
			require.Len(t, row, len(opened.Header()))
			named := map[string]string{}
			for i, name := range opened.Header() {
				named[name] = row[i]
			}
			all = append(all, named)
		}
	}
	return all
}

// cells joins some columns of each row.
func (s sheet) cells(columns ...string) (joined []string) {
	for _, row := range s {
		var cells []string
		for _, column := range columns {
			cells = append(cells, row[column])
		}
		joined = append(joined, strings.Join(cells, " "))
	}
	return joined
}

func (s sheet) sum(t *testing.T) string {
	var sum big.Rat
	for _, cell := range s.cells("amount") {
		amount, ok := new(big.Rat).SetString(cell)
		require.True(t, ok, cell)
		sum.Add(&sum, amount)
	}
	return sum.FloatString(2)
}

// storeOrders stores an unpaid order for each time. Every other one has an address.
func storeOrders(t *testing.T, shop *fixture.Shop, sale *ent.Sale, times ...time.Time) (orders []*ent.Order) {
	t.Helper()
	buyer := shop.Buyer()
	for chunk := range slices.Chunk(times, 500) {
		made, err := shop.DB.Order.MapCreateBulk(chunk, func(create *ent.OrderCreate, i int) {
			create.SetSaleID(sale.ID).SetBuyerID(buyer).SetStatus(entorder.StatusUnpaid).SetGoodsName("Kettle").SetUnitPrice(fixture.Price).
				SetCurrency(fixture.Currency).SetQuantity(1).SetChannel(entorder.ChannelWeb).SetCreatedAt(chunk[i]).SetPayBy(chunk[i]).SetVersion(1)
			if i%2 == 1 {
				create.SetRecipient("Front desk").SetRecipientPhone("+8613800138000").SetAddress("Example Street")
			}
		}).Save(t.Context())
		require.NoError(t, err)
		orders = append(orders, made...)
	}
	return orders
}

func idsOf(orders ...*ent.Order) (ids []string) {
	for _, o := range orders {
		ids = append(ids, o.ID.String())
	}
	return ids
}

func TestRevenueIsTheSumOfTheMoneyInEveryState(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		later := noon.Add(time.Minute)
		refunded := func(p *ent.Payment, amount int64, status refund.Status) {
			shop.StoreRefund(p, uuid.New(), amount, status, refund.CauseMerchant, noon)
		}
		lose := func(p *ent.Payment, amount, left int64) {
			shop.StoreRefund(p, shop.StoreDispute(p, amount, dispute.StatusLost, later), left, refund.StatusDone, refund.CauseDispute, later)
		}
		unwanted := func(p *ent.Payment) *ent.Payment {
			second := shop.DB.Payment.Create().SetOrderID(p.OrderID).SetAttempt(2).SetProvider(p.Provider).SetMode(p.Mode).
				SetStatus(payment.StatusPaid).SetAmount(500).SetCurrency(p.Currency).SetCreatedAt(later).SetPaidAt(later).SaveX(t.Context())
			shop.StoreRefund(second, uuid.New(), 500, refund.StatusDue, refund.CauseUnwanted, later)
			return second
		}
		disputed := func(status dispute.Status) func(*ent.Payment) {
			return func(p *ent.Payment) { shop.StoreDispute(p, p.Amount, status, later) }
		}
		for _, state := range []struct {
			status  entorder.Status
			stage   func(*ent.Payment)
			revenue string
			lines   []string
		}{
			{entorder.StatusShipped, func(p *ent.Payment) { refunded(p, 0, refund.StatusDue) }, "19.99", nil},
			{entorder.StatusPaid, func(p *ent.Payment) { refunded(p, 99, refund.StatusFailed) }, "19.00", []string{"REFUND -0.99 FAILED"}},
			{entorder.StatusRefunded, func(p *ent.Payment) { refunded(p, 1999, refund.StatusDue) }, "0.00", []string{"REFUND -19.99 DUE"}},
			{entorder.StatusHeld, disputed(dispute.StatusInquiry), "19.99", []string{"DISPUTE 0.00 INQUIRY"}},
			{entorder.StatusPaid, disputed(dispute.StatusDropped), "19.99", []string{"DISPUTE 0.00 DROPPED"}},
			{entorder.StatusHeld, disputed(dispute.StatusOpen), "0.00", []string{"DISPUTE -19.99 OPEN"}},
			{entorder.StatusCompleted, disputed(dispute.StatusWon), "19.99", []string{"DISPUTE -19.99 WON", "DISPUTE_WON 19.99 WON"}},
			{entorder.StatusRefunded, func(p *ent.Payment) { lose(p, 999, 999) }, "10.00", []string{"DISPUTE -9.99 LOST"}},
			{
				entorder.StatusRefunded, func(p *ent.Payment) { refunded(p, 500, refund.StatusDone); lose(p, 1999, 1499) },
				"-5.00", []string{"REFUND -5.00 DONE", "DISPUTE -19.99 LOST"},
			},
			{
				entorder.StatusRefunded, func(p *ent.Payment) {
					lose(p, 1999, 1999)
					shop.DB.Dispute.Update().Where(dispute.PaymentID(p.ID)).SetStatus(dispute.StatusWon).ExecX(t.Context())
				},
				"19.99", []string{"DISPUTE -19.99 WON", "DISPUTE_WON 19.99 WON"},
			},
			{entorder.StatusPaid, func(p *ent.Payment) { unwanted(p) }, "19.99", []string{"PAYMENT 5.00 PAID", "REFUND -5.00 DUE"}},
			{
				entorder.StatusPaid, func(p *ent.Payment) { disputed(dispute.StatusOpen)(unwanted(p)) },
				"14.99", []string{"PAYMENT 5.00 PAID", "REFUND -5.00 DUE", "DISPUTE -5.00 OPEN"},
			},
		} {
			for _, mode := range []payment.Mode{payment.ModeLive, payment.ModeTest} {
				sale := shop.Sale(fixture.Terms{Stock: 2})
				o := storeOrders(t, shop, sale, noon, noon)[0]
				state.stage(shop.StorePayment(o.ID, mode, noon))
				shop.StoreStatus(o.ID, state.status)
				for _, live := range []bool{true, false} {
					revenue, lines, status := state.revenue, append([]string{"PAYMENT 19.99 PAID"}, state.lines...), state.status
					if live && mode == payment.ModeTest {
						if revenue, lines = "0.00", nil; status != entorder.StatusRefunded {
							status = entorder.StatusHeld
						}
					}
					money := read(t, export.New(shop.DB, live).Money, merchantOf(sale), "")
					assert.Equal(t, lines, money.cells("kind", "amount", "status"))
					assert.Equal(t, revenue, money.sum(t), lines)

					sales := catalog.New(shop.DB, shop.Ledger, shop.Sales, shop.Fanout, nil, live)
					totals, err := sales.Totals(t.Context(), operator, sale)
					sales.Close()
					require.NoError(t, err)
					assert.EqualValues(t, revenue, totals.Revenue(), lines)
					assert.Equal(t, map[entorder.Status]int{status: 1, entorder.StatusUnpaid: 1}, totals.Units)
				}
			}
		}
	})
}

func TestLongSheetsHaveEachRowOnceAndInOrder(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sheets, large := export.New(shop.DB, true), shop.Sale(fixture.Terms{Stock: 1})
		times := make([]time.Time, 1100)
		for i := range times {
			times[i] = noon.Add(time.Duration(i%7) * 250 * time.Millisecond)
		}
		orders := storeOrders(t, shop, large, times...)
		slices.SortFunc(orders, func(a, b *ent.Order) int {
			return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.ID.String(), b.ID.String()))
		})
		var lines []string
		for i, o := range orders[:600] {
			at := noon.Add(time.Duration(i) * time.Second)
			paid := shop.StorePayment(o.ID, payment.ModeLive, at)
			if lines = append(lines, "PAYMENT "+o.ID.String()); i%10 > 0 {
				shop.StoreRefund(paid, uuid.New(), 1, refund.StatusDone, refund.CauseProvider, at)
				lines = append(lines, "REFUND "+o.ID.String())
			}
		}
		assert.Equal(t, idsOf(orders...), read(t, sheets.Orders, merchantOf(large), "").cells("order_id"))
		// These orders are in no feed, so no worker would index them.
		require.NoError(t, terms.Rewrite(t.Context(), shop.DB, shop.DB.Postgres, []uuid.UUID{orders[1099].ID}))
		assert.Equal(t, idsOf(orders[1099]), read(t, sheets.Orders, operator, "number="+orders[1099].ID.String()[28:]).cells("order_id"))
		assert.Equal(t, lines, read(t, sheets.Money, merchantOf(large), "").cells("kind", "order_id"))
		assert.Equal(t, lines[19:38], read(t, sheets.Money, operator, "from=2030-01-31T12:00:10Z&to=2030-01-31T20:00:20+08:00").cells("kind", "order_id"))

		var small *ent.Sale
		for i := range 45 {
			if small = shop.Sale(fixture.Terms{Stock: 1}); i > 22 {
				orders = append(orders, storeOrders(t, shop, small, noon)...)
			}
		}
		assert.ElementsMatch(t, idsOf(orders...), read(t, sheets.Orders, operator, "").cells("order_id"))
		assert.Len(t, read(t, sheets.Orders, operator, "merchantId="+small.MerchantID.String()), 1)
		assert.Empty(t, read(t, sheets.Money, merchantOf(small), ""))

		for _, open := range []func(string) (export.Sheet, error){sheets.Orders, sheets.Money} {
			opened, err := open("")
			require.NoError(t, err)
			_, more, err := opened.Next(t.Context(), operator)
			require.NoError(t, err)
			require.True(t, more)
			_, _, err = opened.Next(t.Context(), access.Caller{User: operator.User, Role: user.RoleMerchant})
			assert.True(t, fault.Is(err, fault.Forbidden), "an operator who loses the role gets no more: %v", err)
		}
	})
}

func TestAnExportHasWhatTheListWithItsFiltersHas(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		sale, hour := shop.Sale(fixture.Terms{Stock: 1}), func(n int) time.Time { return noon.Add(time.Duration(n) * time.Hour) }
		o := storeOrders(t, shop, sale, hour(0), hour(1), hour(2), hour(3))
		o = append(o, storeOrders(t, shop, sale, hour(4))...)
		storeOrders(t, shop, shop.Sale(fixture.Terms{Stock: 1}), noon)
		failed := uuid.New()
		shop.StoreRefund(shop.StorePayment(o[0].ID, payment.ModeLive, noon), failed, 100, refund.StatusFailed, refund.CauseMerchant, noon)
		shop.StoreRefund(shop.StorePayment(o[1].ID, payment.ModeLive, noon), uuid.New(), 100, refund.StatusDue, refund.CauseMerchant, noon)
		shop.StoreRefund(shop.StorePayment(o[2].ID, payment.ModeTest, noon), uuid.New(), 0, refund.StatusDue, refund.CauseMerchant, noon)
		shop.StoreStatus(o[2].ID, entorder.StatusHeld)
		shanghai := time.FixedZone("", 8*3600)
		for query, want := range map[string]struct {
			filter order.Filter
			orders []*ent.Order
		}{
			"":                                 {order.Filter{}, o},
			"status=held":                      {order.Filter{Statuses: []entorder.Status{entorder.StatusHeld}}, o[2:3]},
			"status=PAID,PAID&hasAddress=true": {order.Filter{Statuses: []entorder.Status{entorder.StatusPaid}, HasAddress: new(true)}, o[1:2]},
			"refund=FAILED":                    {order.Filter{Refund: new(payment.RefundFailed)}, o[:1]},
			"refund=DUE":                       {order.Filter{Refund: new(payment.RefundDue)}, o[1:2]},
			"refund=NONE":                      {order.Filter{Refund: new(payment.RefundNone)}, o[:3]},
			"refund=DONE":                      {order.Filter{Refund: new(payment.RefundDone)}, nil},
			"reference=re_" + failed.String():  {order.Filter{Reference: new("re_" + failed.String())}, o[:1]},
			"reference=pi_" + o[1].ID.String(): {order.Filter{Reference: new("pi_" + o[1].ID.String())}, o[1:2]},
			"reference=cs_" + o[2].ID.String(): {order.Filter{Reference: new("cs_" + o[2].ID.String())}, o[2:3]},
			"buyerId=" + o[4].BuyerID.String(): {order.Filter{Buyer: &o[4].BuyerID}, o[4:]},

			"from=2030-01-31T13:00:00Z&to=2030-01-31T15:00:00Z":    {order.Filter{CreatedFrom: new(hour(1).In(shanghai)), CreatedBefore: new(hour(3))}, o[1:3]},
			"from=2030-01-31&to=2030-01-31&timeZone=Asia/Shanghai": {order.Filter{CreatedBefore: new(hour(4).In(shanghai))}, o[:4]},
			"from=2030-02-01&timeZone=Asia/Shanghai":               {order.Filter{CreatedFrom: new(hour(4))}, o[4:]},
		} {
			assert.Equal(t, idsOf(want.orders...), read(t, export.New(shop.DB, true).Orders, merchantOf(sale), query).cells("order_id"), query)
			want.filter.OldestFirst = true
			listed, err := shop.Orders.OfMerchant(t.Context(), merchantOf(sale), page.Request{Size: 10}, want.filter)
			require.NoError(t, err)
			assert.Equal(t, idsOf(want.orders...), idsOf(listed.Rows...), query)
		}
		assert.Equal(t, []string{"true 1.00", "true 1.00", "false 0.00", " 0.00", " 0.00"},
			read(t, export.New(shop.DB, true).Orders, merchantOf(sale), "").cells("real", "refunded"))
	})
}

func TestADayThatSkipsMidnightStartsAtItsFirstInstant(t *testing.T) {
	fixture.EachDatabase(t, func(t *testing.T, shop *fixture.Shop) {
		// In Santiago, 01:00 on 8 September 2024 followed 23:59 on the 7th.
		change := time.Date(2024, 9, 8, 4, 0, 0, 0, time.UTC)
		o := storeOrders(t, shop, shop.Sale(fixture.Terms{Stock: 1}), change.Add(-time.Millisecond), change)
		orders := export.New(shop.DB, true).Orders
		assert.Equal(t, idsOf(o[0]), read(t, orders, operator, "to=2024-09-07&timeZone=America/Santiago").cells("order_id"))
		assert.Equal(t, idsOf(o[1]), read(t, orders, operator, "from=2024-09-08&timeZone=America/Santiago").cells("order_id"))
	})
}

func TestAQueryThatCouldMeanSomethingElseIsRefusedWithTheReason(t *testing.T) {
	for query, reason := range map[string]string{
		"from=01/02/2030": "day or the month first",
		"to=1.2.30":       "day or the month first",
		"from=" + url.QueryEscape("2030-01-02 09:00:00"): "has no offset",
		"from=2030-01-02T09:00:00":                       "has no offset",
		"from=2030-02-30":                                "is not a date",
		"from=":                                          "is not a date",
		"to=0000-01-01":                                  "must be in the years",
		"from=2030-01-02&to=2030-01-01":                  "must come after from",
		"from=2030-01-02&from=2030-01-03":                "only once",
		"timeZone=Local":                                 "IANA",
		"saleId=":                                        "must be an id",
		"hasAddress=yes":                                 "true or false",
		"refund=LOST":                                    "NONE, DUE",
		"status=LOST":                                    "HELD",
		"From=2030-01-02":                                "only these parameters: from, to",
		"from=%zz":                                       "cannot be read",
	} {
		_, err := export.New(nil, true).Orders(query)
		assert.True(t, fault.Is(err, fault.InvalidInput), query)
		assert.ErrorContains(t, err, reason, query)
	}
}
