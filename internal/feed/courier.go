package feed

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	entfeed "seckill/ent/feed"
	"seckill/ent/webhook"
	"seckill/internal/page"
	"seckill/internal/store"
)

const (
	// leaseTime covers one message, from reading it to recording the answer.
	leaseTime = 2 * callTimeout
	// rest follows each message, so that in a rush the processors go to buyers and the feed falls behind.
	rest       = 50 * time.Millisecond
	firstRetry = time.Second
	maxRetry   = 5 * time.Minute
	// maxConnections is how much of the database's pool all couriers together may take.
	maxConnections = 2
	// recordTimeout bounds the write that a courier still makes when its instance stops.
	recordTimeout = 3 * time.Second
)

// Couriers deliver this instance's share of the webhooks. Each endpoint that
// is behind gets a goroutine to itself, so a slow one holds up no other.
type Couriers struct {
	feed        *Service
	log         *slog.Logger
	client      *http.Client
	connections chan struct{}

	life    context.Context
	running sync.WaitGroup
	// busy holds the ids of the webhooks that have a goroutine.
	busy sync.Map
}

// Couriers returns couriers that work until ctx ends.
func (s *Service) Couriers(ctx context.Context, log *slog.Logger) *Couriers {
	return &Couriers{feed: s, log: log, client: newClient(), connections: make(chan struct{}, maxConnections), life: ctx}
}

// Wait returns when every courier has given up its lease. Dispatch must not be called any more.
func (c *Couriers) Wait() {
	c.running.Wait()
	c.client.CloseIdleConnections()
}

// Dispatch starts a courier for each webhook that is behind and due. With none, it is one query.
func (c *Couriers) Dispatch(ctx context.Context) error {
	due, err := c.feed.db.Webhook.Query().Where(isBehind, webhook.DueAtLTE(store.Now()), webhook.HasMerchantWith(mayReceive)).All(ctx)
	for _, hook := range due {
		if _, busy := c.busy.LoadOrStore(hook.ID, true); busy {
			continue
		}
		c.running.Go(func() {
			defer c.busy.Delete(hook.ID)
			if err := c.deliver(c.life, hook); err != nil && c.life.Err() == nil {
				c.log.Warn("a webhook's delivery broke off", "webhook", hook.ID, "error", err)
			}
		})
	}
	return err
}

func isBehind(s *sql.Selector) {
	feeds := sql.Table(entfeed.Table)
	s.Where(sql.Exists(sql.Select(feeds.C(entfeed.FieldID)).From(feeds).Where(sql.And(
		sql.ColumnsEQ(feeds.C(entfeed.FieldID), s.C(webhook.FieldMerchantID)),
		sql.ColumnsGT(feeds.C(entfeed.FieldPosition), s.C(webhook.FieldPosition))))))
}

// deliver sends what the feed holds by now, a message at a time, until a try
// fails. If it returns an error, the lease is left to run out.
func (c *Couriers) deliver(ctx context.Context, hook *ent.Webhook) error {
	head, held, err := c.claim(ctx, hook)
	for held && err == nil {
		failure := c.send(ctx, hook)
		if held, err = c.record(ctx, hook, head, failure); held {
			select {
			case <-time.After(rest):
			case <-ctx.Done():
			}
		}
	}
	return err
}

// claim takes the lease, unless the row has changed since hook was read. The
// end of the message is stored before it is sent, so that every try of it, by
// any instance, has the same events and the same id.
func (c *Couriers) claim(ctx context.Context, hook *ent.Webhook) (head int64, held bool, err error) {
	err = c.withConnection(ctx, func() error {
		if head, err = c.feed.head(ctx, hook.MerchantID); err != nil {
			return err
		}
		end := hook.MessageEnd
		if end == hook.Position {
			end = min(head, hook.Position+page.MaxSize)
		}
		return c.feed.db.Write(ctx, func(tx *ent.Tx) error {
			lease, until := uuid.New(), store.Now().Add(leaseTime)
			changed, err := tx.Webhook.Update().
				Where(webhook.ID(hook.ID), webhook.DueAt(hook.DueAt), webhook.Position(hook.Position), webhook.Replays(hook.Replays)).
				SetLease(lease).SetDueAt(until).SetMessageEnd(end).Save(ctx)
			held, hook.Lease, hook.DueAt, hook.MessageEnd = changed == 1, &lease, until, end
			return err
		})
	})
	return head, held, err
}

// send makes one try. It holds nothing of the database during the call, and starts none without the lease.
func (c *Couriers) send(ctx context.Context, hook *ent.Webhook) error {
	ctx, cancel := context.WithDeadline(ctx, hook.DueAt)
	defer cancel()
	var body []byte
	err := c.withConnection(ctx, func() (err error) {
		body, err = c.feed.compose(ctx, hook)
		return err
	})
	if err != nil {
		return err
	}
	return post(ctx, c.client, hook, body)
}

// record stores how a try went, and reports whether the courier holds the lease
// for another message. A try that a replay overtook only gives the lease back.
func (c *Couriers) record(ctx context.Context, hook *ent.Webhook, head int64, failure error) (held bool, err error) {
	stopping := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	refusal, refused := errors.AsType[endpointError](failure)
	refused = refused && !stopping

	write := func(tx *ent.Tx) error {
		now := store.Now()
		ours := webhook.And(webhook.ID(hook.ID), webhook.Lease(*hook.Lease))
		update := tx.Webhook.Update().Where(ours, webhook.Replays(hook.Replays))
		hook.DueAt = now
		switch {
		case refused:
			c.note(hook, refusal)
			hook.DueAt = now.Add(backOff(hook.Failures))
			update.AddFailures(1).SetLastError(string(refusal)).SetLastErrorAt(now)
		case failure == nil:
			c.note(hook, "")
			if held = hook.MessageEnd < head && !stopping; held {
				hook.DueAt = now.Add(leaseTime)
			}
			hook.Position, hook.Failures = hook.MessageEnd, 0
			hook.MessageEnd = max(hook.Position, min(head, hook.Position+page.MaxSize))
			update.SetPosition(hook.Position).SetMessageEnd(hook.MessageEnd).SetFailures(0).SetDeliveredAt(now)
			// A long backlog must not outlast the merchant's right to it.
			update.Where(webhook.HasMerchantWith(mayReceive))
		}
		if !held {
			update.ClearLease()
		}
		if changed, err := update.SetDueAt(hook.DueAt).Save(ctx); err != nil || changed == 1 {
			return err
		}
		held = false
		return tx.Webhook.Update().Where(ours).ClearLease().SetDueAt(now).Exec(ctx)
	}
	err = c.withConnection(ctx, func() error { return c.feed.db.Write(ctx, write) })
	if !refused {
		err = errors.Join(failure, err)
	}
	return held, err
}

// note logs when an endpoint starts to fail and when it recovers. The address may hold a token, and stays out.
func (c *Couriers) note(hook *ent.Webhook, refusal endpointError) {
	switch {
	case refusal != "" && hook.Failures == 0:
		c.log.Warn("a webhook fails", "webhook", hook.ID, "error", refusal)
	case refusal == "" && hook.Failures > 0:
		c.log.Info("a webhook works again", "webhook", hook.ID)
	}
}

// backOff doubles with each earlier failure. It is up to a fifth shorter, so that endpoints which failed together part.
func backOff(failures int) time.Duration {
	wait := min(firstRetry<<min(failures, 20), maxRetry)
	return wait - rand.N(wait/5)
}

func (c *Couriers) withConnection(ctx context.Context, use func() error) error {
	select {
	case c.connections <- struct{}{}:
		defer func() { <-c.connections }()
		return use()
	case <-ctx.Done():
		return ctx.Err()
	}
}
