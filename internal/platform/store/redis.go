package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

var (
	// ErrRedisOff means that a call was not sent: Redis is unset, withheld, or resting after failures.
	ErrRedisOff = errors.New("redis is not in use")
	// ErrRedisFailed means that a call may or may not have run.
	ErrRedisFailed = errors.New("redis failed")
)

// Redis is a connection that fails fast, to a server, a Sentinel's primary or a
// Cluster, whose shards fail one by one. A nil *Redis is an installation without one.
type Redis struct {
	// client is a redis.UniversalClient. If a field or a method named that type, the compiler
	// would generate its thousands of methods again in every package that holds a *Redis.
	client any
	// Name says which Redis this is, without a password.
	Name   string
	prefix string
	log    *slog.Logger
	// whole stands for every key, except those whose primary in a Cluster is known.
	whole *shard

	connections atomic.Int64
	withheld    atomic.Bool
	// channelDenied keeps an ACL without channels to one line of the log.
	channelDenied sync.Once

	// mapped is set once the Cluster has answered. From then on, finding a key's primary takes no call.
	mapped atomic.Bool
	// shards has a *shard for each primary's address, and whole.
	shards sync.Map
}

func clientOf(r *Redis) redis.UniversalClient { return r.client.(redis.UniversalClient) }

// clusterOf returns nil unless Redis is a Cluster.
func clusterOf(r *Redis) *redis.ClusterClient {
	cluster, _ := r.client.(*redis.ClusterClient)
	return cluster
}

// OpenRedis prepares a connection without needing the server to be up. It returns nil for an empty URL.
func OpenRedis(url, installation string, log *slog.Logger) (*Redis, error) {
	if url == "" {
		return nil, nil
	}
	r := &Redis{prefix: "seckill:" + installation + ":", log: log, whole: newShard(log)}
	client, err := newRedisClient(url, func(context.Context, *redis.Conn) error {
		r.connections.Add(1)
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.client = client
	r.Name = redisName(url)
	r.shards.Store("", r.whole)
	return r, nil
}

// Do runs fn, which may use only the given key, with a deadline. Its error is ErrRedisOff or wraps ErrRedisFailed.
func Do(ctx context.Context, r *Redis, key string, fn func(context.Context, redis.UniversalClient) error) error {
	if r.isOff() {
		return ErrRedisOff
	}
	return send(ctx, r, key, fn)
}

func (r *Redis) isOff() bool { return r == nil || r.withheld.Load() }

func send(ctx context.Context, r *Redis, key string, fn func(context.Context, redis.UniversalClient) error) error {
	err := r.shardOf(ctx, key).do(ctx, key, func(ctx context.Context) error { return fn(ctx, clientOf(r)) })
	switch {
	case clusterOf(r) == nil:
	case err == nil:
		r.mapped.Store(true)
		r.endMovedOutages(ctx)
	case errors.Is(err, ErrRedisFailed):
		// A dead primary redirects nobody to its successor.
		clusterOf(r).ReloadState(ctx)
	}
	return err
}

// Each sends one command for each item, in a pipeline to each shard. A reply is
// nil if its shard failed, and has an error if its key is of the wrong type.
func Each[Item any, Reply redis.Cmder](ctx context.Context, r *Redis, items []Item, key func(Item) string,
	command func(ctx context.Context, pipe redis.Pipeliner, key string, item Item) Reply,
) []Reply {
	replies := make([]Reply, len(items))
	if r == nil {
		return replies
	}
	keys, groups := make([]string, len(items)), map[*shard][]int{}
	for i, item := range items {
		keys[i] = key(item)
		home := r.shardOf(ctx, keys[i])
		groups[home] = append(groups[home], i)
	}
	sendGroup := func(group []int) {
		err := Do(ctx, r, keys[group[0]], func(ctx context.Context, client redis.UniversalClient) error {
			pipe := client.Pipeline()
			for _, i := range group {
				replies[i] = command(ctx, pipe, keys[i], items[i])
			}
			if _, err := pipe.Exec(ctx); !redis.HasErrorPrefix(err, "WRONGTYPE") {
				return err
			}
			return nil
		})
		if err != nil {
			for _, i := range group {
				replies[i] = *new(Reply)
			}
		}
	}
	var sending sync.WaitGroup
	for _, group := range groups {
		if len(groups) == 1 {
			sendGroup(group)
		} else {
			sending.Go(func() { sendGroup(group) })
		}
	}
	sending.Wait()
	return replies
}

// primaryOf returns the Cluster's primary for a key, or nil if none is known.
func primaryOf(ctx context.Context, r *Redis, key string) *redis.Client {
	if !r.mapped.Load() {
		return nil
	}
	primary, _ := clusterOf(r).MasterForKey(ctx, key)
	return primary
}

func (r *Redis) shardOf(ctx context.Context, key string) *shard {
	primary := primaryOf(ctx, r, key)
	if primary == nil {
		return r.whole
	}
	address := primary.Options().Addr
	found, known := r.shards.Load(address)
	if !known {
		found, _ = r.shards.LoadOrStore(address, newShard(r.log.With("shard", address)))
	}
	return found.(*shard)
}

// endMovedOutages closes the outage of a primary that was replaced, as no call will go there to end it.
func (r *Redis) endMovedOutages(ctx context.Context) {
	for _, value := range r.shards.Range {
		s := value.(*shard)
		if current := s.outage.Load(); current != nil && r.shardOf(ctx, current.key) != s {
			s.endOutage("Redis has moved the shard's keys to another primary")
		}
	}
}

// Ping reports whether Redis, or one shard of it, answers.
func (r *Redis) Ping(ctx context.Context) error {
	if r == nil {
		return ErrRedisOff
	}
	return Do(ctx, r, r.prefix, func(ctx context.Context, client redis.UniversalClient) error {
		return client.Exists(ctx, r.prefix).Err()
	})
}

// Time reads the clock of Redis, or of one node of it. A failure is not held against Redis, as an ACL may deny just this.
func (r *Redis) Time(ctx context.Context) (time.Time, error) {
	if r == nil {
		return time.Time{}, ErrRedisOff
	}
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	return clientOf(r).Time(ctx).Result()
}

// DownFor reports whether every call to some shard has failed for at least d. An unset Redis has always been down.
func (r *Redis) DownFor(d time.Duration) bool {
	if r.isOff() {
		return true
	}
	for _, s := range r.shards.Range {
		if s.(*shard).downFor(d) {
			return true
		}
	}
	return false
}

// KeyDownFor is DownFor for the shard that has the key.
func (r *Redis) KeyDownFor(ctx context.Context, key string, d time.Duration) bool {
	return r.isOff() || r.shardOf(ctx, key).downFor(d)
}

// Connections counts those that have been made. A Redis that was restored or replaced is reached only by a new one.
func (r *Redis) Connections() int64 {
	if r == nil {
		return 0
	}
	return r.connections.Load()
}

// Close ends the connection.
func (r *Redis) Close() error {
	if r == nil {
		return nil
	}
	return clientOf(r).Close()
}

// IsRedisDown reports whether err came from Do.
func IsRedisDown(err error) bool {
	return errors.Is(err, ErrRedisOff) || errors.Is(err, ErrRedisFailed)
}
