package apptest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDelivery(t *testing.T) {
	t.Parallel()
	onBothSetups(t, func(s *shop, in *instance) {
		merchant, buyer := s.user("merchant"), s.buyer()
		sale := s.saleBy(merchant, 3, vars{"perBuyerLimit": nil})
		o := buyer.mustBuy(sale)

		s.step("a bad address names its field", func(t *testing.T) {
			for field, values := range map[string][]string{
				"recipient": {"", "\u3000", "a\nb", strings.Repeat("名", 101)},
				"phone":     {"", "12345", "1380013800o", strings.Repeat("1", 101)},
				"address":   {" \n", "a\x00b", strings.Repeat("路", 501)},
			} {
				for _, value := range values {
					refusal := buyer.setAddress(o, vars{field: value})
					assert.Equal(t, "INVALID_INPUT "+field, refusal.Code+" "+refusal.Field, value)
				}
			}
			assert.Nil(t, buyer.record(o).Address)
		})
		s.step("an address is taken as people type it, before paying", func(t *testing.T) {
			for _, phone := range []string{"010-6552 9988", "＋８６ １０ ６５５２９９８８"} {
				require.Zero(t, buyer.setAddress(o, vars{"recipient": " 收件人 ", "phone": phone, "address": "示例路 1 号\r\n<b>2</b> 楼\r\n"}))
			}
			r := buyer.record(o)
			assert.Equal(t, &addressView{"收件人", "+861065529988", "示例路 1 号\n<b>2</b> 楼"}, r.Address)
			assert.Equal(t, []string{"CREATED", "ADDRESS_CHANGED"}, r.kinds())
		})
		s.step("steps cannot be skipped", func(t *testing.T) {
			assert.Equal(t, "INVALID_STATE", merchant.ship(o, "顺丰", "SF1").Code)
			assert.Equal(t, "INVALID_STATE", merchant.tryOn(o, refundMutation))
			require.Zero(t, merchant.markPaid(o, "cash", o.Total))
			assert.Equal(t, "INVALID_STATE", buyer.tryOn(o, confirmMutation))
			assert.Nil(t, buyer.record(o).Shipment)
		})
		s.step("the address changes until shipping, and the tracking number until receipt", func(t *testing.T) {
			require.Zero(t, buyer.setAddress(o))
			assert.Equal(t, "carrier", merchant.ship(o, " ", "SF1").Field)
			assert.Equal(t, "trackingNumber", merchant.ship(o, "顺丰", strings.Repeat("1", 101)).Field)
			assert.Equal(t, "version", merchant.ship(o, "顺丰", "SF1").Field)
			const shipAsRead = `mutation($id: ID!, $version: Int) { shipOrder(id: $id, carrier: "顺丰", trackingNumber: "SF1", version: $version) { ` + userErrorFields + ` } }`
			require.Zero(t, merchant.objection(shipAsRead, vars{"id": o.ID, "version": merchant.fieldsOf("order", o.ID, "version")["version"]}))
			assert.Zero(t, merchant.ship(o, "顺丰", "ＳＦ１ "))
			assert.Zero(t, buyer.setAddress(o), "a repeat")
			assert.Equal(t, "INVALID_STATE", buyer.setAddress(o, vars{"address": "别处"}).Code)
			assert.Zero(t, merchant.ship(o, "顺丰", "SF2"))
			assert.Empty(t, buyer.tryOn(o, confirmMutation))
			assert.Empty(t, buyer.tryOn(o, confirmMutation))
			assert.Equal(t, "INVALID_STATE", merchant.ship(o, "顺丰", "SF3").Code)

			r := buyer.record(o)
			assert.Equal(t, "示例路 1 号", r.Address.Address)
			assert.Equal(t, "SF2", r.Shipment.TrackingNumber)
			assert.Equal(t, []string{"CREATED", "ADDRESS_CHANGED", "PAID", "ADDRESS_CHANGED", "SHIPPED", "TRACKING_CHANGED", "COMPLETED"}, r.kinds())
		})
		s.step("a refund returns only units that were not shipped", func(t *testing.T) {
			shipped, unshipped := buyer.mustBuy(sale), buyer.mustBuy(sale)
			for _, paid := range []order{shipped, unshipped} {
				require.Zero(t, merchant.markPaid(paid, "cash", paid.Total))
			}
			assert.Contains(t, merchant.ship(shipped, "顺丰", "SF4").Message, "no address")
			require.Zero(t, merchant.setAddress(shipped))
			require.Zero(t, merchant.ship(shipped, "顺丰", "SF4"))
			for _, paid := range []order{o, shipped, unshipped} {
				require.Empty(t, merchant.tryOn(paid, refundMutation))
			}
			assert.Equal(t, "INVALID_STATE", merchant.ship(unshipped, "顺丰", "SF5").Code)
			assert.Equal(t, "INVALID_STATE", buyer.tryOn(shipped, confirmMutation))
			sale.checkBooks(1)
		})
		assert.NotRegexp(s.t, "收件人|示例路|13800138000|65529988", in.log.String())
	})
}

func TestOrderOfASettledSaleIsStillFollowedAndRefundsIntoTheGoods(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		far := s.serve()
		buyer, operator := s.buyer(), s.operator()
		sale := s.openSale(2)
		o := buyer.mustBuy(sale)
		require.Zero(t, operator.markPaid(o, "cash", o.Total))
		operator.mustAct("endSale", sale.id, "")
		awaitGoods := func(stock int) {
			eventually(t, func(c *assert.CollectT) {
				assert.Equal(c, vars{"stock": float64(stock)}, operator.fieldsOf("goodsDetail", sale.goodsID, "stock"))
			})
		}
		awaitGoods(goodsStock - 1)

		news := buyer.at(far).subscribeSSE(orderStatusSubscription, vars{"id": o.ID})
		require.Equal(t, "PAID", next[order](news).Status)
		require.Empty(t, operator.tryOn(o, refundMutation))
		assert.Equal(t, "REFUNDED", next[order](news).Status)
		awaitGoods(goodsStock)
		s.audit()
	})
}
