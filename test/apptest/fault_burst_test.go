package apptest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/test/testenv/migrated"
)

// These tests take the whole machine, so they do not run beside others.

func TestFiveThousandBuyersAtOnceGetTenUnits(t *testing.T) {
	s := newShop(t)
	s.serve()
	s.serve()
	buyers := s.buyers(5000)
	sale := s.openSale(10)

	outcomes := rush(sale, buyers)

	assert.Equal(t, tally{"ORDERED": 10, "SOLD_OUT": 4990}, count(outcomes))
	assert.ElementsMatch(t, orderIDs(outcomes), sale.orderIDs())
	sale.checkBooks(0)
}

func TestBurstNeitherOversellsNorDeadlocksATinyPool(t *testing.T) {
	const tinyPool = "SECKILL_DATABASE_POOL=2"
	burst := func(t *testing.T, s *shop, sale sale) {
		buyers := s.buyers(200)

		began := time.Now()
		outcomes := rush(sale, buyers)

		assert.Less(t, time.Since(began), 5*time.Second+slack, "the time until everyone had an answer")
		assert.Equal(t, tally{"ORDERED": 5, "SOLD_OUT": 195}, count(outcomes))
		assert.ElementsMatch(t, orderIDs(outcomes), sale.orderIDs())
		sale.checkBooks(0)
	}

	t.Run("with Redis", func(t *testing.T) {
		s := newShop(t)
		s.serve(tinyPool)
		s.serve(tinyPool)
		burst(t, s, s.openSale(5))
	})
	t.Run("with Redis stopped", func(t *testing.T) {
		s := newShop(t)
		s.serve(tinyPool)
		s.serve(tinyPool)
		sale := s.openSale(5)
		s.redis.Kill()
		burst(t, s, sale)
	})
	t.Run("on SQLite", func(t *testing.T) {
		s := newShopOn(t, migrated.SQLitePath(t))
		s.serve(tinyPool)
		burst(t, s, s.openSale(5))
	})
}

func TestFiveHundredBuyersBehindOneAddressAreAllServed(t *testing.T) {
	s := newShop(t)
	s.serve()
	sale := s.openSale(502)

	outcomes := rush(sale, s.buyers(500))

	assert.Equal(t, tally{"ORDERED": 500}, count(outcomes))
	sale.checkBooks(2)
}
