package store_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/store"
	"seckill/test/testenv"
)

const (
	patience  = time.Minute
	pollEvery = 25 * time.Millisecond
)

var increment = redis.NewScript(`return redis.call('INCR', KEYS[1])`)

func openRedis(t *testing.T, url string) *store.Redis {
	t.Helper()
	link, err := store.OpenRedis(url, "test", slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { _ = link.Close() })
	return link
}

func runScript(t *testing.T, link *store.Redis, key string) error {
	return store.Do(t.Context(), link, key, func(ctx context.Context, client redis.UniversalClient) error {
		return increment.Run(ctx, client, []string{key}).Err()
	})
}

func incrementEach(t *testing.T, link *store.Redis, keys ...string) []*redis.IntCmd {
	return store.Each(t.Context(), link, keys, func(key string) string { return key },
		func(ctx context.Context, pipe redis.Pipeliner, key, _ string) *redis.IntCmd {
			return pipe.Incr(ctx, key)
		})
}

func awaitScript(t *testing.T, link *store.Redis, key string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.NoError(c, runScript(t, link, key)) }, patience, pollEvery)
}

// listen subscribes, and returns a function that waits until a message gets through.
func listen(t *testing.T, link *store.Redis, channel string) (awaitMessage func(text string)) {
	var heard sync.Map
	go link.Listen(t.Context(), channel, func(text string) { heard.Store(text, true) })
	return func(text string) {
		t.Helper()
		require.Eventually(t, func() bool {
			_ = link.Publish(t.Context(), channel, text)
			_, ok := heard.Load(text)
			return ok
		}, patience, pollEvery, text)
	}
}

// keyPerShard returns a key on each of the cluster's primaries.
func keyPerShard(t *testing.T, cluster *testenv.Cluster) []string {
	keys := make([]string, len(cluster.Primaries))
	for i := range 20 {
		key := fmt.Sprint("key", i)
		keys[cluster.ShardOf(t, key)] = key
	}
	require.NotContains(t, keys, "")
	return keys
}

func TestRedisURLsThatCannotWorkAreRefusedWithTheCause(t *testing.T) {
	for url, cause := range map[string]string{
		"redis+ring://:hunter2@a":                                 "must start with redis://",
		"a:6379":                                                  "must start with redis://",
		"redis://:hunter2@a?addr=b:1":                             "redis+cluster://",
		"redis://a?master_name=shop":                              "redis+sentinel://",
		"redis+cluster://:hunter2@a:1,b:2":                        "?addr=HOST:PORT",
		"redis+cluster://:hunter2%@a":                             "percent-encoded",
		"redis+cluster://a?read_only=true":                        "replicas",
		"redis+sentinel://a?password=hunter2":                     "master_name",
		"redis+sentinel://a?master_name=shop&route_randomly=true": "replicas",
	} {
		_, err := store.OpenRedis(url, "test", slog.New(slog.DiscardHandler))
		require.ErrorContains(t, err, cause, url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestSentinelClientFindsTheNewPrimaryThoughItsSentinelFrozeWithTheOld(t *testing.T) {
	t.Parallel()
	servers := testenv.OwnSentinel(t)
	link := openRedis(t, servers.URL())
	awaitScript(t, link, "key")
	awaitMessage := listen(t, link, "channel")
	awaitMessage("before")

	require.Eventually(t, func() bool {
		for _, sentinel := range servers.Sentinels {
			if strings.Contains(fmt.Sprint(sentinel.Do("CLIENT", "LIST").Val()), " sub=2 ") {
				sentinel.Freeze()
				return true
			}
		}
		return false
	}, patience, pollEvery)
	servers.Primary.Freeze()

	require.Error(t, runScript(t, link, "key"))
	awaitScript(t, link, "after")
	assert.NotNil(t, servers.Replica.Do("GET", "after").Val())
	awaitMessage("after")
}

func TestClusterShardsFailAndRecoverOneByOne(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*testenv.Redis){"killed": (*testenv.Redis).Kill, "frozen": (*testenv.Redis).Freeze} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := testenv.OwnCluster(t)
			link, keys := openRedis(t, cluster.URL()), keyPerShard(t, cluster)
			for _, key := range keys {
				awaitScript(t, link, key)
			}
			awaitMessage := listen(t, link, keys[0])
			awaitMessage("before")

			require.NoError(t, cluster.Replica.Do("CONFIG", "SET", "cluster-replica-no-failover", "yes").Err())
			fail(cluster.Primaries[0])
			require.EventuallyWithT(t, func(c *assert.CollectT) {
				replies := incrementEach(t, link, keys...)
				assert.Nil(c, replies[0])
				assert.NotNil(c, replies[1])
				assert.NoError(c, runScript(t, link, keys[2]))
				assert.True(c, link.KeyDownFor(t.Context(), keys[0], 3*time.Second), "calls to other shards hide the outage")
				assert.False(c, link.KeyDownFor(t.Context(), keys[1], 0))
			}, patience, pollEvery)

			require.NoError(t, cluster.Replica.Do("CONFIG", "SET", "cluster-replica-no-failover", "no").Err())
			awaitScript(t, link, keys[0])
			awaitMessage("after")
			require.Eventually(t, func() bool { incrementEach(t, link, keys...); return !link.DownFor(0) }, patience, pollEvery)
		})
	}
}

func TestClusterClientFollowsASlotThatMoves(t *testing.T) {
	t.Parallel()
	cluster := testenv.OwnCluster(t)
	link := openRedis(t, cluster.URL())
	awaitScript(t, link, "key")
	works := func(c *assert.CollectT) {
		assert.NotContains(c, incrementEach(t, link, "key"), (*redis.IntCmd)(nil))
		assert.NoError(c, runScript(t, link, "key"))
	}

	finish := cluster.Move(t, "key")
	require.EventuallyWithT(t, works, patience, pollEvery)
	finish()
	require.EventuallyWithT(t, works, patience, pollEvery)
}

func TestClusterClientDoesNotResendACommandWhoseReplyWasLost(t *testing.T) {
	t.Parallel()
	cluster := testenv.OwnCluster(t)
	key, node := keyPerShard(t, cluster)[1], cluster.Primaries[1]
	proxy := testenv.OwnProxy(t, node.URL())
	port := proxy.URL()[strings.LastIndex(proxy.URL(), ":")+1:]
	require.NoError(t, node.Do("CONFIG", "SET", "cluster-announce-port", port).Err())
	for _, other := range append(cluster.Primaries, cluster.Replica) {
		require.Eventually(t, func() bool {
			return strings.Contains(fmt.Sprint(other.Do("CLUSTER", "NODES").Val()), ":"+port+"@")
		}, patience, pollEvery)
	}
	link := openRedis(t, cluster.URL())

	for name, failed := range map[string]func() bool{
		"script":   func() bool { return runScript(t, link, key) != nil },
		"pipeline": func() bool { return incrementEach(t, link, key)[0] == nil },
	} {
		awaitScript(t, link, key)
		require.NoError(t, node.Do("SET", key, 0).Err())
		dropped := proxy.DropReply(func(request []byte) bool { return bytes.Contains(request, []byte(key)) })
		assert.True(t, failed(), name)
		<-dropped
		assert.Equal(t, "1", node.Do("GET", key).Val(), name)
	}
}
