package store

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

// Withhold has every call fail as if Redis were down, but for those in this file.
func (r *Redis) Withhold(withheld bool) { r.withheld.Store(withheld) }

// LeaveServingSign says that an instance of this installation is serving.
func (r *Redis) LeaveServingSign(ctx context.Context, sign string, life time.Duration) error {
	if r == nil {
		return ErrRedisOff
	}
	return send(ctx, r, r.ServingKey(), func(ctx context.Context, client redis.UniversalClient) error {
		return client.Set(ctx, r.ServingKey(), sign, life).Err()
	})
}

// ServingSign returns the last that any instance has left, and is empty if that has run out.
func (r *Redis) ServingSign(ctx context.Context) (sign string, err error) {
	err = send(ctx, r, r.ServingKey(), func(ctx context.Context, client redis.UniversalClient) (err error) {
		if sign, err = client.Get(ctx, r.ServingKey()).Result(); errors.Is(err, redis.Nil) {
			return nil
		}
		return err
	})
	return sign, err
}

// Listeners counts the instances of this installation that listen for changes. It is 0 if the ACL denies the channel.
func (r *Redis) Listeners(ctx context.Context) (int64, error) {
	listeners, err := publish(ctx, r, r.ChangesChannel(), "")
	return max(listeners, 0), err
}

// MayHaveListeners is false only if it is certain that no instance is connected.
func (r *Redis) MayHaveListeners(ctx context.Context) (bool, error) {
	listeners, err := publish(ctx, r, r.ChangesChannel(), "")
	return err == nil && (listeners != 0 || clusterOf(r) != nil), err
}
