package apptest

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv/migrated"
)

func TestACrowdLargerThanTheCapacityPaysAtOnceAndNobodyIsTurnedAway(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		const crowd = 120
		s := newShopOn(t, url)
		in := s.serve(withSandbox, "SECKILL_CAPACITY=8")
		sale, buyers := s.openSale(crowd), s.buyers(crowd)
		pages := make([]string, crowd)
		for i, buyer := range buyers {
			pages[i] = buyer.startPayment(buyer.mustBuy(sale)).URL
		}

		statuses := atOnce(crowd, func(i int) int {
			reply, err := in.http.Post(pages[i], "", nil)
			if err != nil {
				return 0
			}
			defer reply.Body.Close()
			return reply.StatusCode
		})

		assert.Equal(t, slices.Repeat([]int{http.StatusOK}, crowd), statuses)
		for _, o := range sale.orders() {
			require.Equal(t, "PAID", o.Status)
		}
		s.audit()
	})
}

func TestASignedEventOfTheRightAmountPaysWithoutACallBack(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	sale, buyer := s.openSale(1), s.buyer()
	o := buyer.mustBuy(sale)
	p := buyer.startPayment(o)
	require.True(t, s.stripe.Pay(p.URL))
	s.stripe.Down()

	s.tell(stripetest.Completed, p)

	assert.Equal(t, []string{"PAID", "PAID/NONE"}, buyer.record(o).states())
}

func TestOrderStatusAnnouncesTheEndOfARefund(t *testing.T) {
	t.Parallel()
	s := newStripeShop(t)
	s.serve()
	sale, buyer := s.openSale(1), s.buyer()
	o, p := s.buyAndPay(buyer, sale)
	s.stripe.HoldRefunds(true)
	require.Empty(t, s.operator().tryOn(o, refundMutation))
	s.awaitRefunds(p, "pending")
	changes := buyer.subscribeSSE(`subscription($id: ID!) { orderStatus(orderId: $id) { status payments { status refund } } }`, vars{"id": o.ID})
	require.Equal(t, []string{"REFUNDED", "PAID/DUE"}, next[orderRecord](changes).states())

	s.stripe.FinishRefund(p.URL, true)
	s.tell(stripetest.RefundUpdated, p)

	assert.Equal(t, []string{"REFUNDED", "PAID/DONE"}, next[orderRecord](changes).states())
}
