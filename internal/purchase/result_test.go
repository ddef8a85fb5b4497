package purchase_test

import (
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestAResultDoesNotWaitBehindThoseOfAnotherSale(t *testing.T) {
	proxy := testenv.OwnProxy(t, migrated.PostgresURL(t))
	shop := fixture.Open(t, proxy.URL(), "")
	hot, quiet := newPath(t, shop, shop.Sale(fixture.Terms{Stock: 1})), newPath(t, shop, shop.Sale(fixture.Terms{Stock: 1}))
	inHot, err := hot.buy(t, shop, 1)
	require.NoError(t, err)
	inQuiet, err := quiet.buy(t, shop, 1)
	require.NoError(t, err)

	var hotAnswered atomic.Bool
	asked := proxy.BeforeReply(regexp.MustCompile(`FROM "orders"`).Match, func() {
		assert.Equal(t, ordered, told(quiet.result(t, shop, inQuiet.ID)))
		assert.False(t, hotAnswered.Load(), "the quiet sale had to wait for the hot one")
	})
	assert.Equal(t, ordered, told(hot.result(t, shop, inHot.ID)))
	hotAnswered.Store(true)
	<-asked
}
