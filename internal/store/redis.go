package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sony/gobreaker/v2"
)

const (
	// redisTimeout is how long a call waits before the database takes over.
	redisTimeout = 500 * time.Millisecond
	// redisRest is how long Redis is left alone after redisFailures failures in a row.
	redisRest     = time.Second
	redisFailures = 2
)

var (
	// ErrRedisOff means that a call was not sent: Redis is unset, or resting after failures.
	ErrRedisOff = errors.New("redis is not in use")
	// ErrRedisFailed means that a call may or may not have run.
	ErrRedisFailed = errors.New("redis failed")
)

// Redis is a connection that fails fast. A nil *Redis is an installation without one.
type Redis struct {
	client    redis.UniversalClient
	prefix    string
	breaker   *gobreaker.CircuitBreaker[struct{}]
	downSince atomic.Pointer[time.Time]
	// refusedWriteAt is in Unix nanoseconds. A Redis that is full or a replica
	// still answers reads, which must not pass for health.
	refusedWriteAt atomic.Int64
	log            *slog.Logger
}

// OpenRedis prepares a connection without needing the server to be up. It returns nil for an empty URL.
func OpenRedis(url, installation string, log *slog.Logger) (*Redis, error) {
	if url == "" {
		return nil, nil
	}
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, withoutURL(err)
	}
	// The database is the retry.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.ContextTimeoutEnabled = true
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = redisTimeout, redisTimeout, redisTimeout
	return &Redis{
		client: redis.NewClient(options),
		prefix: "seckill:" + installation + ":",
		log:    log,
		breaker: gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{
			Timeout:     redisRest,
			ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= redisFailures },
		}),
	}, nil
}

// Do runs fn with a deadline. Its error is ErrRedisOff or wraps ErrRedisFailed.
func (r *Redis) Do(ctx context.Context, fn func(context.Context, redis.UniversalClient) error) error {
	if r == nil {
		return ErrRedisOff
	}
	sinceRefusal := time.Since(time.Unix(0, r.refusedWriteAt.Load()))
	if sinceRefusal < redisRest {
		return ErrRedisOff
	}
	// A caller who hangs up says nothing about Redis's health.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()
	_, err := r.breaker.Execute(func() (struct{}, error) { return struct{}{}, fn(ctx, r.client) })
	switch {
	case err == nil:
		if sinceRefusal > 2*redisRest && r.downSince.Load() != nil && r.downSince.Swap(nil) != nil {
			r.log.Info("Redis is back")
		}
		return nil
	case errors.Is(err, gobreaker.ErrOpenState), errors.Is(err, gobreaker.ErrTooManyRequests):
		return ErrRedisOff
	default:
		if redis.IsReadOnlyError(err) || redis.IsOOMError(err) || redis.HasErrorPrefix(err, "MISCONF") {
			r.refusedWriteAt.Store(time.Now().UnixNano())
		}
		if r.downSince.CompareAndSwap(nil, new(time.Now())) {
			r.log.Warn("Redis is unreachable; selling through the database alone", "error", err)
		}
		return fmt.Errorf("%w: %w", ErrRedisFailed, err)
	}
}

// Ping reports whether Redis answers.
func (r *Redis) Ping(ctx context.Context) error {
	return r.Do(ctx, func(ctx context.Context, client redis.UniversalClient) error { return client.Ping(ctx).Err() })
}

// DownFor reports whether every call has failed for at least d. An unset Redis has always been down.
func (r *Redis) DownFor(d time.Duration) bool {
	if r == nil {
		return true
	}
	since := r.downSince.Load()
	return since != nil && time.Since(*since) >= d
}

// Listen passes a channel's messages to receive until ctx ends. It reconnects
// by itself, and misses what is published meanwhile.
func (r *Redis) Listen(ctx context.Context, channel string, receive func(payload string)) {
	subscription := r.client.Subscribe(ctx, channel)
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for message := range subscription.Channel() {
		receive(message.Payload)
	}
}

// Close ends the connection.
func (r *Redis) Close() error {
	if r == nil {
		return nil
	}
	return r.client.Close()
}

// IsRedisDown reports whether err came from Do.
func IsRedisDown(err error) bool {
	return errors.Is(err, ErrRedisOff) || errors.Is(err, ErrRedisFailed)
}
