package apptest

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (c client) shipOrders(table string, changes ...vars) tableResult {
	c.in.t.Helper()
	return must[tableResult](c, `mutation($input: ShipOrdersInput!) { shipOrders(input: $input) { rows { action `+problemFields+` } `+userErrorFields+` } }`,
		changed(vars{"table": table, "carrier": "Post"}, changes))
}

func TestOrdersAreShippedFromAList(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, _ *instance) {
		merchant, buyers := s.user("merchant"), s.buyers(4)
		sale := s.saleBy(merchant, 4)
		var orders []order
		for _, buyer := range buyers {
			o := buyer.mustBuy(sale)
			require.Zero(s.t, buyer.setAddress(o))
			merchant.takeMoneyFor(o)
			orders = append(orders, o)
		}
		number := func(i int) string { return strings.ToUpper(orders[i].ID[28:]) }
		_, exported, err := merchant.export(sale.id, "")
		require.NoError(s.t, err)
		filled := func(tracking ...string) string {
			rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(exported, "\uFEFF"))).ReadAll()
			require.NoError(s.t, err)
			for i, one := range tracking {
				rows[i+1][slices.Index(rows[0], "tracking_number")] = one
			}
			var list strings.Builder
			require.NoError(s.t, csv.NewWriter(&list).WriteAll(rows))
			return list.String()
		}

		s.step("the export comes back with tracking numbers", func(t *testing.T) {
			require.Zero(t, buyers[1].setAddress(orders[1], vars{"address": "别处"}))
			list, want := filled("SF1", "SF2", "7,73123E+14"), []string{"SHIP", "version:ORDER_CHANGED", "tracking_number:ROUNDED_NUMBER", "SKIP"}
			assert.Equal(t, want, merchant.shipOrders(list, vars{"preview": true}).said())
			assert.Nil(t, merchant.record(orders[0]).Shipment)
			assert.Equal(t, want, merchant.shipOrders(list).said())
			assert.Equal(t, "SF1", merchant.record(orders[0]).Shipment.TrackingNumber)
			assert.Equal(t, "UNCHANGED", merchant.shipOrders(list).said()[0])
			_, headless, _ := strings.Cut(list, "\n")
			assert.Contains(t, merchant.shipOrders(headless).refusal().Message, "paste its header")
		})
		s.step("tracking is corrected only when that is asked for", func(t *testing.T) {
			assert.Equal(t, "tracking_number:ALREADY_SHIPPED", merchant.shipOrders(filled("SF9")).said()[0])
			assert.Equal(t, "CORRECT", merchant.shipOrders(filled("SF9"), vars{"correct": true}).said()[0])
			assert.Equal(t, "SF9", merchant.record(orders[0]).Shipment.TrackingNumber)
		})
		s.step("one number for two buyers must be confirmed", func(t *testing.T) {
			const shared = "tracking_number:SHARED_TRACKING_NUMBER"
			assert.Equal(t, []string{shared, shared}, merchant.shipOrders(number(2)+" SF5\n"+number(3)+",sf5").said())
			list := "#" + number(2) + "\tSF9\tDHL"
			assert.Equal(t, []string{shared}, merchant.shipOrders(list).said())
			assert.Equal(t, []string{"order_number:UNKNOWN_ORDER_NUMBER"}, s.user("merchant").shipOrders(list).said())
			assert.Equal(t, []string{"SHIP", "order_number:DUPLICATE_ROW"}, merchant.shipOrders(list+"\n"+list, vars{"shareTracking": true}).said())
		})
		s.step("an order that was refunded since the export is refused for that, and not for its address", func(t *testing.T) {
			merchant.mustAct("refundOrder", orders[1].ID, "")
			assert.Equal(t, ":ORDER_STATUS", merchant.shipOrders(filled("", "SF2")).said()[1])
		})
		s.step("of two packers only one ships", func(t *testing.T) {
			said := atOnce(2, func(i int) string { return merchant.shipOrders(number(3) + " " + []string{"A1", "B2"}[i]).said()[0] })
			require.NotEqual(t, said[0], said[1])
			assert.Equal(t, []string{"A1", "B2"}[slices.Index(said, "SHIP")], merchant.record(orders[3]).Shipment.TrackingNumber)
		})
	})
}
