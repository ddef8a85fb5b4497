package apptest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChangeOnOneInstanceHoldsOnAnotherWithinTwoSeconds(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		there := s.serve()
		operator, holder, latecomer := s.operator(), s.buyer(), s.buyer().at(there)

		s.step("an edit of goods", func(t *testing.T) {
			edited := s.openSale(1)
			shows := func(c *assert.CollectT, name string) {
				shown, err := call[struct{ Goods struct{ Name string } }](latecomer, `query($id: ID!) { sale(id: $id) { goods { name } } }`, vars{"id": edited.id})
				require.NoError(c, err)
				assert.Equal(c, name, shown.Goods.Name)
			}
			eventually(t, func(c *assert.CollectT) { shows(c, "Teapot") })
			require.Zero(t, operator.updateGoods(edited.goodsID, vars{"name": "Kettle"}))
			within(t, 2*time.Second, func(c *assert.CollectT) { shows(c, "Kettle") })
		})

		s.step("a cancelled unit of a sale that was sold out", func(t *testing.T) {
			soldOut := s.openSale(1)
			unwanted := holder.mustBuy(soldOut)
			soldOut.awaitRemaining(0)
			holder.mustAct("cancelOrder", unwanted.ID, "")
			within(t, 2*time.Second, func(c *assert.CollectT) { assert.Equal(c, "ORDERED", latecomer.buy(soldOut).code) })
		})

		s.step("a cancelled unit of a line", func(t *testing.T) {
			lined := s.openLine(1)
			holder.mustJoin(lined)
			lined.startDraw()
			unwanted := holder.awaitPlace(lined, "ORDERED", 0).Order
			latecomer.mustJoin(lined)
			latecomer.awaitPlace(lined, "WAITING", 1)
			holder.mustAct("cancelOrder", unwanted.ID, "")
			within(t, 2*time.Second, func(c *assert.CollectT) {
				shown, err := call[linePlace](latecomer, myPlaceQuery, vars{"id": lined.id})
				require.NoError(c, err)
				assert.Equal(c, "ORDERED", shown.Status)
			})
		})
	})
}
