package apptest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
)

func TestADeliveryCountsOnceHoweverOftenItIsSent(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve()
		merchant := s.operator()
		id, other := merchant.createGoods(vars{"stock": 10}), merchant.createGoods(vars{"stock": 10})
		delivery := vars{"stockChange": 50, "idempotencyKey": "note 1"}

		assert.Equal(t, "INVALID_INPUT", merchant.updateGoods(id, vars{"stockChange": -50, "idempotencyKey": "note 1"}).Code, "a refusal spends no key")
		require.Equal(t, make([]userError, 6), atOnce(6, func(int) userError { return merchant.updateGoods(id, delivery) }))
		merchant.mustAct("updateGoods", id, `input: {idempotencyKey: "note 1", stockChange: 50}`)

		assert.Equal(t, vars{"stock": 60.0}, merchant.fieldsOf("goodsDetail", id, "stock"))
		assert.Equal(t, "idempotencyKey", merchant.updateGoods(id, vars{"stockChange": 5, "idempotencyKey": "note 1"}).Field)
		assert.Equal(t, "idempotencyKey", merchant.updateGoods(other, delivery).Field)
		require.Zero(t, merchant.updateGoods(id, vars{"stockChange": 50, "idempotencyKey": "note 2"}))
		assert.Equal(t, vars{"stock": 110.0}, merchant.fieldsOf("goodsDetail", id, "stock"))
	})
}

func TestARepeatedRotationLocksNoMemberOut(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve()
		type rotation struct {
			refusals
			Secret string
		}
		rotate := func(key string) rotation {
			return must[rotation](s.operator(), `mutation($key: String) { rotatePassSecret(idempotencyKey: $key) { secret `+userErrorFields+` } }`, vars{"key": key})
		}
		old, buyer := rotate("first").Secret, s.buyer()
		members := s.openSale(5, membersOnly)

		repeats := atOnce(4, func(int) string { return rotate("second").Secret })

		assert.Equal(t, []string{repeats[0], repeats[0], repeats[0], repeats[0]}, repeats)
		assert.NotEqual(t, old, repeats[0])
		assert.Equal(t, old, rotate("first").Secret)
		for _, secret := range []string{old, repeats[0]} {
			assert.NotEmpty(t, buyer.askForPath(members, passFor(buyer, members, secret)).Path)
		}
		rotate("third")
		assert.Equal(t, "INVALID_STATE", rotate("first").refusal().Code)
		assert.Empty(t, s.tablesWith(old))
	})
}
