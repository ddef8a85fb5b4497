package apptest

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestInstanceWhoseClockIsOffSaysSoAndIsNotReady(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	right := s.serve()
	url, setClock := testenv.SettableClock(t, s.databaseURL)
	fast := s.serve("SECKILL_DATABASE_URL="+url, monitored)

	setClock(-10 * time.Minute)
	fast.awaitMetrics(series{"seckill_instance_clock_wrong": 1, "seckill_database_clock_wrong": 0})
	assert.InDelta(t, 600, fast.scrape(t)["seckill_clock_ahead_seconds"], 2)
	assert.Equal(t, http.StatusServiceUnavailable, fast.status("/readyz"))
	assert.Equal(t, http.StatusOK, right.status("/readyz"))
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, fast.log.String(), "this instance's clock is wrong") })

	setClock(0)
	fast.awaitReady()
}

func TestShopSellsByAWrongClockOnTheDatabase(t *testing.T) {
	t.Parallel()
	url, setClock := testenv.SettableClock(t, migrated.PostgresURL(t))
	setClock(10 * time.Minute)
	s := newShopOn(t, url).withRedis()
	in := s.serve(monitored)

	in.awaitMetrics(series{"seckill_instance_clock_wrong": 0, "seckill_database_clock_wrong": 1})
	s.buyer().mustBuy(s.openSale(1))
	shown := must[time.Time](in.anonymous(), `{ serverTime }`, nil)
	assert.WithinDuration(t, time.Now().Add(10*time.Minute), shown, time.Minute)
}
