package apptest

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestSpellingsOfOnePhoneNumberAreOneAccount(t *testing.T) {
	t.Parallel()
	spellings := []string{"13800138000", "+86 138 0013 8000", "0086-138-0013-8000", "１３８００１３８０００"}
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		in := s.serve()
		sale := s.openSale(5)

		registrations := atOnce(len(spellings), func(i int) outcome {
			payload, err := call[sessionPayload](in.anonymous(), registerMutation, credentials(spellings[i]))
			return outcome{code: errorCode(err) + payload.refusal().Code}
		})

		assert.Equal(t, tally{"": 1, "PHONE_TAKEN": 3}, count(registrations))
		var sessions []client
		for _, spelling := range spellings {
			session := in.login(spelling)
			assert.Equal(t, "+8613800138000", session.me().Phone)
			sessions = append(sessions, session)
		}
		assert.Equal(t, tally{"ORDERED": 1, "LIMIT_REACHED": 3}, count(rush(sale, sessions)))
		sale.checkBooks(4)
	})
}

func TestSaleOpensOnTheInstantWhateverTheTimeZones(t *testing.T) {
	t.Parallel()
	beijing := time.FixedZone("", 8*60*60)
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve("TZ=America/New_York")
		buyer, goods := s.buyer(), s.operator().createGoods()
		startsAt := time.Now().Add(time.Second + slack).Truncate(time.Millisecond).In(beijing)
		// 01:30 comes twice in New York that night; this is the second time.
		endsAt := time.Date(2036, time.November, 2, 14, 30, 0, 0, beijing)

		_, err := call[salePayload](s.operator(), submitSaleMutation, saleInput(goods, 3, vars{"startsAt": "2030-01-01T10:00:00"}))
		assert.Equal(t, "BAD_USER_INPUT", errorCode(err), "a time with no offset")

		sale := s.openSaleOf(goods, 3, vars{"startsAt": startsAt, "endsAt": endsAt})
		shown, err := buyer.view(sale)
		require.NoError(t, err)
		assert.Equal(t, startsAt.UTC(), shown.StartsAt)
		assert.Equal(t, endsAt.UTC(), shown.EndsAt)

		// The test and the server share a clock, so the bounds need no slack.
		for ; ; time.Sleep(5 * time.Millisecond) {
			askedAt := time.Now()
			_, code := buyer.requestPath(sale)
			if code == "" {
				require.False(t, time.Now().Before(startsAt), "opened early")
				break
			}
			require.Equal(t, "NOT_STARTED", code)
			require.True(t, askedAt.Before(startsAt), "opened late")
		}
		sale.checkBooks(3)
	})
}

func TestTotalsAreExactInEveryCurrency(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve()
		buyer := s.buyer()
		var last sale
		for price, total := range map[money]string{
			{"19.99", "USD"}:      "59.97",
			{"500", "JPY"}:        "1500",
			{"1.250", "KWD"}:      "3.750",
			{"3000000000", "VND"}: "9000000000",
		} {
			goods := s.operator().createGoods(vars{"price": price})
			last = s.openSaleOf(goods, 4, vars{"price": price, "perBuyerLimit": 3})

			bought := buyer.buyUnits(last, 3)

			require.Equal(t, "ORDERED", bought.code)
			stored := must[order](buyer, orderQuery, vars{"id": bought.purchase.Order.ID})
			for _, o := range []order{*bought.purchase.Order, stored} {
				assert.Equal(t, price, o.UnitPrice)
				assert.Equal(t, money{total, price.Currency}, o.Total)
			}
		}

		tooFine := must[goodsPayload](s.operator(), createGoodsMutation, goodsInput(vars{"price": money{"1.999", "USD"}}))
		assert.Equal(t, "INVALID_INPUT", tooFine.refusal().Code)
		assert.Contains(t, tooFine.refusal().Field, "price")
		last.checkBooks(1)
	})
}

func TestAbsurdQuantitiesAreRefusedAndTakeNoStock(t *testing.T) {
	t.Parallel()
	withAndWithoutRedis(t, func(t *testing.T, s *shop) {
		s.serve()
		sale := s.openSale(3, vars{"perBuyerLimit": nil})
		buyer := s.buyer()

		assert.Equal(t, "INVALID_INPUT", buyer.buyUnits(sale, 0).code)
		assert.Equal(t, "INVALID_INPUT", buyer.buyUnits(sale, -1).code)
		assert.Contains(t, []string{"INVALID_INPUT", "NOT_ENOUGH_STOCK"}, buyer.buyUnits(sale, math.MaxInt32).code)

		assert.Empty(t, sale.orders())
		sale.checkBooks(3)
	})
}
