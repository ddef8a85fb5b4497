package fanout_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/internal/platform/fault"
	"seckill/internal/stock/fanout"
	"seckill/test/fixture"
	"seckill/test/testenv/migrated"
)

// countdown is a feed of a new sale's remaining units, which ends at none.
func countdown(t *testing.T, stock int) (*fixture.Shop, *ent.Sale, fanout.Feed[int]) {
	t.Helper()
	shop := fixture.Open(t, migrated.SQLitePath(t), "")
	sale := shop.Sale(fixture.Terms{Stock: stock})
	return shop, sale, fanout.Feed[int]{
		Sale: sale.ID,
		Read: func(ctx context.Context) (int, error) {
			found, err := shop.Sales.Sale(ctx, sale.ID)
			if err != nil {
				return 0, err
			}
			return found.Remaining, nil
		},
		Differs: func(last, next int) bool { return last != next },
		Final:   func(remaining int) bool { return remaining == 0 },
	}
}

func follow(t *testing.T, shop *fixture.Shop, feed fanout.Feed[int]) <-chan int {
	t.Helper()
	values, err := fanout.Follow(t.Context(), shop.Fanout, feed)
	require.NoError(t, err)
	return values
}

// all reads a feed to its end.
func all(t *testing.T, values <-chan int) []int {
	t.Helper()
	var got []int
	for late := time.After(fixture.Patience); ; {
		select {
		case value, open := <-values:
			if !open {
				return got
			}
			got = append(got, value)
		case <-late:
			require.FailNow(t, "the feed does not end", "it sent %v", got)
		}
	}
}

func TestSlowFollowersSkipToTheNewestValue(t *testing.T) {
	shop, sale, feed := countdown(t, 20)
	followers := []<-chan int{follow(t, shop, feed), follow(t, shop, feed)}

	for _, buyer := range shop.Buyers(20) {
		shop.Sell(sale, buyer)
	}

	for _, values := range followers {
		got := all(t, values)
		assert.LessOrEqual(t, len(got), 3)
		assert.Equal(t, []int{20, 0}, []int{got[0], got[len(got)-1]})
	}
}

func TestAPacedFeedHoldsBackCountsButNotTheSellOut(t *testing.T) {
	shop, sale, feed := countdown(t, 4)
	feed.Pace = time.Hour
	values := follow(t, shop, feed)
	require.Equal(t, 4, <-values)
	shop.Sell(sale, shop.Buyer())
	require.Equal(t, 3, <-values, "the first change has no rest to wait for")

	for _, buyer := range shop.Buyers(3) {
		shop.Sell(sale, buyer)
	}

	assert.Equal(t, []int{0}, all(t, values))
}

func TestAPacedFeedSendsWhatItHeldBackAfterItsRest(t *testing.T) {
	shop, sale, feed := countdown(t, 9)
	feed.Pace, feed.Final = 200*time.Millisecond, func(remaining int) bool { return remaining == 6 }
	values := follow(t, shop, feed)

	for _, buyer := range shop.Buyers(3) {
		shop.Sell(sale, buyer)
	}

	assert.Contains(t, all(t, values), 6)
}

func TestChangeDuringAReadIsNotMissed(t *testing.T) {
	shop, sale, feed := countdown(t, 2)
	read, buyer := feed.Read, shop.Buyer()
	feed.Read = func(ctx context.Context) (int, error) {
		remaining, err := read(ctx)
		if remaining > 0 {
			shop.Sell(sale, buyer)
		}
		return remaining, err
	}

	assert.Equal(t, []int{2, 1, 0}, all(t, follow(t, shop, feed)))
}

func TestFeedRechecksSendsOnlyNewsOutlastsAFailureAndEndsOnARefusal(t *testing.T) {
	shop, _, feed := countdown(t, 1)
	reads := []struct {
		value int
		err   error
	}{{5, nil}, {5, nil}, {9, errors.New("outage")}, {4, nil}, {3, fault.Missing("id", "sale")}}
	feed.Recheck = func(int) time.Duration { return time.Millisecond }
	feed.Read = func(context.Context) (int, error) {
		next := reads[0]
		reads = reads[1:]
		return next.value, next.err
	}

	assert.Equal(t, []int{5, 4}, all(t, follow(t, shop, feed)))
}

func TestSettledSaleLeavesTheBoardWithItsLastFollower(t *testing.T) {
	shop, sale, feed := countdown(t, 1)
	feed.Final = nil
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	values, err := fanout.Follow(ctx, shop.Fanout, feed)
	require.NoError(t, err)
	feed.Read = func(context.Context) (int, error) { return 0, fault.ErrBusy }
	_, err = fanout.Follow(ctx, shop.Fanout, feed)
	require.ErrorIs(t, err, fault.ErrBusy)
	shop.Settle(sale)
	require.False(t, shop.Sales.Newest(sale).Active)

	hangUp()
	all(t, values)

	assert.Same(t, sale, shop.Sales.Newest(sale))
}
