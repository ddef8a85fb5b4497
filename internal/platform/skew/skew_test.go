package skew_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/skew"
	"seckill/test/fixture"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

const far = 10 * time.Minute

func TestMain(m *testing.M) { testenv.Main(m) }

func watch(t *testing.T, databaseURL, redisURL string) *skew.Watch {
	shop := fixture.Open(t, databaseURL, redisURL)
	return skew.New(shop.DB, shop.Redis, shop.Log)
}

func check(t *testing.T, rounds int, watches ...*skew.Watch) {
	t.Helper()
	for range rounds {
		for _, w := range watches {
			require.NoError(t, w.Check(t.Context()))
		}
	}
}

func TestClocksThatAgreeWithinTheErrorWriteNothing(t *testing.T) {
	url := migrated.PostgresURL(t)
	db := fixture.Open(t, url, "").DB
	near, rough := watch(t, url, ""), watch(t, url, "")
	near.SetOwnClock(time.Second, 0)
	rough.SetOwnClock(4*time.Second, 3*time.Second)
	before, err := db.Settings(t.Context())
	require.NoError(t, err)

	check(t, 2*skew.Patience, near, rough)

	after, err := db.Settings(t.Context())
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.NoError(t, near.Unready())
	assert.NoError(t, rough.Unready())
}

func TestInstanceThatIsOffIsNotReadyWhileAnotherIsInStep(t *testing.T) {
	url := migrated.PostgresURL(t)
	right, slow := watch(t, url, ""), watch(t, url, "")
	slow.SetOwnClock(-far, 0)
	for range 3 * skew.Patience {
		check(t, 1, right, slow)
		require.ErrorContains(t, slow.Unready(), "behind the database's")
		require.NoError(t, right.Unready())
	}
	assert.True(t, slow.InstanceWrong())

	check(t, skew.Patience+1, slow)
	require.NoError(t, slow.Unready(), "a dead instance's answer is no evidence")
	assert.True(t, slow.DatabaseWrong())

	slow.SetOwnClock(0, 0)
	check(t, 1, slow)
	assert.False(t, slow.DatabaseWrong() || slow.InstanceWrong())
}

func TestRedisIsTheWitnessOnlyOfALoneInstance(t *testing.T) {
	url, redis := migrated.PostgresURL(t), testenv.OwnRedis(t).URL()
	first, second := watch(t, url, redis), watch(t, url, redis)
	first.SetOwnClock(far, 0)
	second.SetOwnClock(far, 0)

	check(t, skew.Patience+1, first)
	require.ErrorContains(t, first.Unready(), "ahead of the database's")
	assert.True(t, first.InstanceWrong())

	check(t, skew.Patience+1, first, second)
	assert.NoError(t, first.Unready())
	assert.NoError(t, second.Unready())
}

func TestJumpOfTheDatabasesClockLeavesEveryInstanceReady(t *testing.T) {
	url, setClock := testenv.SettableClock(t, migrated.PostgresURL(t))
	redis := testenv.OwnRedis(t).URL()
	watches := []*skew.Watch{watch(t, url, redis), watch(t, url, redis)}
	check(t, 1, watches...)
	setClock(far)

	for _, live := range [][]*skew.Watch{watches, watches[:1]} {
		for range 2 * skew.Patience {
			for _, w := range live {
				check(t, 1, w)
				require.NoError(t, w.Unready())
			}
		}
		assert.True(t, live[0].DatabaseWrong())
		assert.InDelta(t, -far.Seconds(), live[0].Ahead().Seconds(), 2)
	}
}
