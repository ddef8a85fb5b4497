package store

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// listenQuiet is how long a subscription may be silent before it is pinged, and then before it is given up.
	listenQuiet = 3 * time.Second
	listenRetry = 200 * time.Millisecond
	deniedRetry = 30 * time.Second
)

// Publish sends a message to those who Listen. Its errors are those of Do.
func (r *Redis) Publish(ctx context.Context, channel, message string) error {
	if r.isOff() {
		return ErrRedisOff
	}
	_, err := publish(ctx, r, channel, message)
	return err
}

// publish returns how many have heard the message, or -1 if the ACL denies the channel.
func publish(ctx context.Context, r *Redis, channel, message string) (heard int64, err error) {
	err = send(ctx, r, channel, func(ctx context.Context, client redis.UniversalClient) (err error) {
		// The Cluster client would pick any node, whose failure would count against the wrong shard.
		if primary := primaryOf(ctx, r, channel); primary != nil {
			client = primary
		}
		if heard, err = client.Publish(ctx, channel, message).Result(); r.isDenied(err) {
			heard, err = -1, nil
		}
		return err
	})
	return heard, err
}

// isDenied reports whether the ACL forbids the channel, which is no outage: all else works.
func (r *Redis) isDenied(err error) bool {
	denied := redis.HasErrorPrefix(err, "NOPERM")
	if denied {
		r.channelDenied.Do(func() {
			r.log.Warn("Redis's ACL denies seckill its channel, so instances hear of each other's changes up to half a second late; "+
				"allow &seckill:* +publish +subscribe", "error", err)
		})
	}
	return denied
}

// Listen passes a channel's messages to receive until ctx ends. It reconnects
// by itself, and misses what is published meanwhile.
func (r *Redis) Listen(ctx context.Context, channel string, receive func(payload string)) {
	for ctx.Err() == nil {
		wait := listenRetry
		if r.isDenied(r.listenWhileAlive(ctx, channel, receive)) {
			wait = deniedRetry
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// listenWhileAlive stands in for go-redis's Channel, which pings but never misses
// the answer, and so stays with a primary that has frozen and been replaced.
func (r *Redis) listenWhileAlive(ctx context.Context, channel string, receive func(payload string)) error {
	subscription := clientOf(r).Subscribe(ctx, channel)
	defer func() { _ = subscription.Close() }()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for pinged := false; ; {
		reply, err := subscription.ReceiveTimeout(ctx, listenQuiet)
		if message, ok := reply.(*redis.Message); ok {
			receive(message.Payload)
		}
		if err != nil && (pinged || !errors.Is(err, os.ErrDeadlineExceeded) || subscription.Ping(ctx) != nil) {
			return err
		}
		pinged = err != nil
	}
}
