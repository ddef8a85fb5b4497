package apptest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	problemFields       = `problems { column error { reason code } }`
	importSalesMutation = `mutation($input: ImportSalesInput!) { importSales(input: $input) {
		saved ignoredColumns rows { row action goodsAction changes saleId ` + problemFields + ` } ` + userErrorFields + ` } }`
	salesHeader = "sku,name,variant,variant_sku,regular_price,sale_price,units,start,end\n"
	inSlot      = ",2090-03-01 10:00,2090-03-01 12:00\n"
	dayOfSales  = salesHeader + "007,Kettle,,,99,9.90,5" + inSlot + "P,Phone,128 GB,P-1,4999,3999,2" + inSlot + "P,,512 GB,P-5,6999,5999,3" + inSlot
)

type tableResult struct {
	refusals
	Saved          bool
	IgnoredColumns []string
	Rows           []struct {
		Action, GoodsAction, SaleID string
		Changes                     []string
		Problems                    []struct {
			Column string
			Error  struct{ Reason string }
		}
	}
}

// said has each row's action and changes, or its problems.
func (r tableResult) said() (rows []string) {
	for _, row := range r.Rows {
		words := []string{row.Action}
		if len(row.Problems) == 0 {
			words = append(words, row.Changes...)
		}
		for _, problem := range row.Problems {
			words = append(words, problem.Column+":"+problem.Error.Reason)
		}
		rows = append(rows, strings.TrimSpace(strings.Join(words, " ")))
	}
	return rows
}

func (c client) importSales(table string, changes ...vars) tableResult {
	c.in.t.Helper()
	return must[tableResult](c, importSalesMutation, changed(vars{"table": table, "timeZone": "Asia/Shanghai", "currency": "CNY"}, changes))
}

func (c client) salesTable(language string) string {
	c.in.t.Helper()
	return must[string](c, `{ salesTable(timeZone: "Europe/Berlin", language: `+language+`) }`, nil)
}

func TestADayOfSalesIsPastedCorrectedAndApproved(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, _ *instance) {
		merchant := s.user("merchant")
		var kettle, phone string
		unchanged := []string{"UNCHANGED", "UNCHANGED", "UNCHANGED"}

		s.step("a preview, and a table with a bad row, save nothing", func(t *testing.T) {
			preview := merchant.importSales(dayOfSales, vars{"preview": true})
			assert.Equal(t, []string{"CREATE", "CREATE", "CREATE"}, preview.said())
			bad := merchant.importSales(dayOfSales + "B,Bowl,,,10,11,1" + inSlot + "C,Cup,,,1.299,1,1,03/04,\n" + "P,Other,128 GB,,4999,3999,1,2090-03-02 10:00,2090-03-02 12:00")
			assert.Equal(t, []string{"sale_price:ABOVE_REGULAR_PRICE", "start:AMBIGUOUS_DATE regular_price:AMBIGUOUS_NUMBER", "name:ROWS_DIFFER"}, bad.said()[3:])
			assert.False(t, preview.Saved || bad.Saved)
			assert.Equal(t, must[string](merchant, `{ salesTableTemplate }`, nil), merchant.salesTable("EN"))
		})
		s.step("calls that race make each sale once", func(t *testing.T) {
			var actions []string
			for _, result := range atOnce(3, func(int) tableResult { return merchant.importSales(dayOfSales) }) {
				require.True(t, result.Saved)
				actions, kettle, phone = append(actions, result.Rows[0].Action), result.Rows[0].SaleID, result.Rows[2].SaleID
			}
			assert.ElementsMatch(t, []string{"CREATE", "UNCHANGED", "UNCHANGED"}, actions)
			assert.Equal(t, "map[goods:map[stock:5] startsAt:2090-03-01T02:00:00.000Z stock:5 variants:[map[price:map[amount:3999.00]] map[price:map[amount:5999.00]]]]",
				fmt.Sprint(merchant.fieldsOf("sale", phone, "stock startsAt goods { stock } variants { price { amount } }")))
		})
		s.step("a row changes only what it says", func(t *testing.T) {
			assert.Equal(t, []string{"UPDATE sale_price"}, merchant.importSales("货号;规格编码;秒杀价;开始时间\np;P-5;5.499,00;2090年3月1日 10:00").said())
			assert.Equal(t, "map[variants:[map[price:map[amount:3999.00] stock:2] map[price:map[amount:5499.00] stock:3]]]",
				fmt.Sprint(merchant.fieldsOf("sale", phone, "variants { stock price { amount } }")))
			terms := "sale_id,start,title,limit,captcha,admission,closes_at_draw,pass_until\n" + kettle + ",2090-03-01 9:00,=Hot,none,picture,line,yes,2090-03-01 9:30"
			assert.Equal(t, []string{"UPDATE title start pass_until per_buyer_limit closes_at_draw admission captcha"}, merchant.importSales(terms).said())
			assert.Equal(t, []string{"UNCHANGED"}, merchant.importSales(terms).said())
			assert.Equal(t, "map[admission:LINE goods:map[title:=Hot] passUntil:2090-03-01T01:30:00.000Z perBuyerLimit:<nil> version:2]",
				fmt.Sprint(merchant.fieldsOf("sale", kettle, "admission passUntil perBuyerLimit version goods { title }")))
			assert.Equal(t, []string{"units:STOCK_SHORT"}, merchant.importSales("sale_id,units\n"+kettle+",6").said())
			assert.Equal(t, []string{"UPDATE stock units"}, merchant.importSales("sale_id,units,stock\n"+kettle+",6,8").said())
		})
		s.step("each is approved by the version that was shown", func(t *testing.T) {
			reviewed := []vars{{"id": kettle, "version": 1}, {"id": phone, "version": merchant.fieldsOf("sale", phone, "version")["version"]}}
			results := must[vars](s.operator(), `mutation($sales: [ReviewedSaleInput!]!) { approveSales(sales: $sales) { results { sale { review } userErrors { reason } } } }`, vars{"sales": reviewed})
			assert.Equal(t, "[map[sale:<nil> userErrors:[map[reason:SALE_CHANGED]]] map[sale:map[review:APPROVED] userErrors:[]]]", fmt.Sprint(results["results"]))
			assert.Equal(t, []string{"units:SALE_APPROVED"}, merchant.importSales("sale_id,variant,units\n"+phone+",128 GB,1").said())
			assert.Equal(t, []string{"name:APPROVED_WITH_SALE"}, merchant.importSales("sale_id,name\n"+phone+",Brick").said())
			assert.Equal(t, []string{"UNCHANGED"}, merchant.importSales("sale_id,variant,stock\n"+phone+",128 GB,2").said(), "units that the sale took do not come back")
		})
		s.step("a copy changes nothing when it is pasted back", func(t *testing.T) {
			for _, language := range []string{"EN", "ZH"} {
				back := merchant.importSales(merchant.salesTable(language))
				assert.Equal(t, unchanged, back.said())
				assert.Empty(t, back.IgnoredColumns)
			}
		})
		s.step("so does that of a sale that is over", func(t *testing.T) {
			other := s.user("merchant")
			other.mustAct("endSale", s.saleBy(other, 3).id, "")
			assert.Equal(t, []string{"UNCHANGED"}, other.importSales(other.salesTable("EN")).said())
		})
		s.step("a row must single out goods of the caller's", func(t *testing.T) {
			merchant.createGoods(vars{"sku": "twin"})
			merchant.createGoods(vars{"sku": "TWIN"})
			assert.Equal(t, []string{"sku:AMBIGUOUS_SKU", "sku:SKU_OF_VARIANT", "CREATE", ":DUPLICATE_ROW"}, merchant.importSales(
				salesHeader+"twin,T,,,9,1,1"+inSlot+"P-1,T,,,9,1,1"+inSlot+"N,T,,,9,1,1"+inSlot+"N,T,,,9,1,1"+inSlot).said())
			assert.Equal(t, []string{"sale_id:NOT_FOUND"}, s.user("merchant").importSales("sale_id,units\n"+kettle+",1").said())
		})
	})
}

// It runs alone, because the race detector brings 5,000 rows near the deadline of a call.
func TestOnlyThoseWhoMayImportCanSendTheLargestTable(t *testing.T) {
	onBothSetups(t, func(s *shop, in *instance) {
		t, merchant := s.t, s.user("merchant")
		var rows strings.Builder
		for i := range 5000 {
			fmt.Fprintf(&rows, "SKU-%d,Kettle,,,99,9.90,5%s", i, inSlot)
		}
		table := salesHeader + rows.String()
		large := vars{"input": vars{"table": table[:256<<10], "timeZone": "UTC"}}
		for name, c := range map[string]client{
			"visitor": in.anonymous(), "buyer": s.buyer(), "staff": merchant.hire(s.buyer(), "scopes: [PAYMENTS]"), "key": merchant.keyWith("readOnly: true"),
		} {
			response, err := c.request(t.Context(), "application/json", importSalesMutation, large)
			require.NoError(t, err)
			assert.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode, name)
			require.NoError(t, response.Body.Close())
		}
		response, err := in.as("expired").request(t.Context(), "application/json", importSalesMutation, large)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		assert.Contains(t, string(body), "UNAUTHENTICATED", "so that a client refreshes its session")

		staff := merchant.hire(s.buyer(), "scopes: [CATALOG]")
		assert.Contains(t, staff.importSales(table+"one,more").refusal().Message, "at most 5000 rows")
		saved := staff.importSales(table)
		require.True(t, saved.Saved)
		assert.Len(t, saved.Rows, 5000)
		first, _, _ := strings.Cut(table, "SKU-50,")
		corrected := staff.importSales(strings.ReplaceAll(first, ",99,9.90", ",98,9.80"))
		assert.Equal(t, "map[goods:map[price:map[amount:98.00]] price:map[amount:9.80]]",
			fmt.Sprint(merchant.fieldsOf("sale", corrected.Rows[49].SaleID, "price { amount } goods { price { amount } }")))
		assert.Equal(t, "map[merchant:map[id:"+merchant.me().ID+"]]", fmt.Sprint(merchant.fieldsOf("sale", saved.Rows[4999].SaleID, "merchant { id }")))
	})
}
