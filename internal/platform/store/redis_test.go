package store_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/store"
	"seckill/test/testenv"
)

func TestARedisThatOnlyAnswersReadsCountsAsDown(t *testing.T) {
	server := testenv.OwnRedis(t)
	link, err := store.OpenRedis(server.URL(), "test", slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	admin := redis.NewClient(&redis.Options{Addr: server.Addr()})
	t.Cleanup(func() { _, _ = link.Close(), admin.Close() })
	readAndWrite := func() {
		_ = link.Ping(t.Context())
		_ = store.Do(t.Context(), link, "key", func(ctx context.Context, client redis.UniversalClient) error {
			return client.Eval(ctx, "return redis.call('HSET', KEYS[1], 'a', 1)", []string{"key"}).Err()
		})
	}

	require.NoError(t, admin.ConfigSet(t.Context(), "maxmemory", "1").Err())
	require.Eventually(t, func() bool { readAndWrite(); return link.DownFor(3 * time.Second) }, time.Minute, 50*time.Millisecond)

	require.NoError(t, admin.ConfigSet(t.Context(), "maxmemory", "0").Err())
	require.Eventually(t, func() bool { readAndWrite(); return !link.DownFor(0) }, time.Minute, 50*time.Millisecond)
}
