package feed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	entfeed "seckill/ent/feed"
	"seckill/ent/webhook"
	"seckill/internal/platform/due"
)

const (
	// leaseTime covers one message, from reading it to recording the answer.
	leaseTime = callTimeout + 10*time.Second
	// rest follows each message, so that in a rush the processors go to buyers and the feed falls behind.
	rest       = 15 * time.Millisecond
	firstRetry = time.Second
	maxRetry   = 5 * time.Minute
	// maxDeliveries is how many endpoints an instance calls at a time.
	maxDeliveries = 500
	// maxConnections is how much of the database's pool all deliveries together may take.
	maxConnections = 2
	// recordTimeout bounds the write that a delivery still makes when its instance stops.
	recordTimeout = 3 * time.Second
)

// sender delivers this instance's share of the webhooks.
type sender struct {
	feed        *Service
	log         *slog.Logger
	client      *http.Client
	connections chan struct{}
}

// Dispatcher delivers to each endpoint that is behind and due, until life ends.
func (s *Service) Dispatcher(life context.Context, log *slog.Logger) *due.Dispatcher[*delivery] {
	c := &sender{feed: s, log: log, client: newClient(), connections: make(chan struct{}, maxConnections)}
	context.AfterFunc(life, c.client.CloseIdleConnections)
	return due.New(life, maxDeliveries, c.claimDue, c.deliver)
}

// claimDue is one query while no webhook is behind.
func (s *sender) claimDue(ctx context.Context, limit int) (claimed []*delivery, err error) {
	hooks, err := s.feed.db.Webhook.Query().Where(isBehind, webhook.DueAtLTE(s.feed.db.Now()), webhook.HasMerchantWith(mayReceive)).
		Order(webhook.ByDueAt()).Limit(limit).All(ctx)
	for _, hook := range hooks {
		d := &delivery{Webhook: hook}
		if held, claimErr := s.claim(ctx, d); claimErr != nil {
			err = fmt.Errorf("webhook %s: %w", hook.ID, claimErr)
		} else if held {
			claimed = append(claimed, d)
		}
	}
	return claimed, err
}

func isBehind(s *sql.Selector) {
	feeds := sql.Table(entfeed.Table)
	s.Where(sql.Exists(sql.Select(feeds.C(entfeed.FieldID)).From(feeds).Where(sql.And(
		sql.ColumnsEQ(feeds.C(entfeed.FieldID), s.C(webhook.FieldMerchantID)),
		sql.Or(sql.ColumnsGT(feeds.C(entfeed.FieldPosition), s.C(webhook.FieldPosition)),
			sql.And(sql.IsTrue(s.C(webhook.FieldSaleEvents)), sql.ColumnsGT(feeds.C(entfeed.FieldMilestone), s.C(webhook.FieldMilestone))))))))
}

// delivery is the sending of messages to one endpoint, up to the end that the feed had when it began.
type delivery struct {
	*ent.Webhook
	head progress
	// body is that of the message from Position to MessageEnd, or else of the milestone.
	body      []byte
	milestone *ent.Milestone
}

func (d *delivery) lacksMilestones() bool { return d.SaleEvents && d.Milestone < d.head.milestone }

// prepare reads the next message, which has order events up to last at the most. After an error it leaves d as it was.
func (s *sender) prepare(ctx context.Context, d *delivery, last int64) error {
	if d.lacksMilestones() {
		next, err := s.feed.milestone(ctx, d.MerchantID, d.Milestone+1)
		if err != nil {
			return err
		}
		if last = min(last, next.Position); last <= d.Position {
			body, err := s.feed.milestoneMessage(ctx, next)
			if err == nil {
				d.body, d.milestone = body, next
			}
			return err
		}
	}
	body, end, err := s.feed.orderMessage(ctx, d.MerchantID, d.Position, last)
	if err == nil {
		d.body, d.MessageEnd = body, end
	}
	return err
}

// deliver sends what the feed holds by now, a message at a time, until a try
// fails. If it returns an error, the lease is left to run out.
func (s *sender) deliver(ctx context.Context, d *delivery) (err error) {
	for held := true; held && err == nil; {
		if held, err = s.record(ctx, d, s.send(ctx, d)); held {
			select {
			case <-time.After(rest):
			case <-ctx.Done():
			}
		}
	}
	return err
}

// claim takes the lease, unless the row has changed since it was read. The
// end of the message is stored before it is sent, so that every try of it, by
// any instance, has the same events and the same id. Only a message whose orders
// have outgrown it ends earlier, which gives it another id.
func (s *sender) claim(ctx context.Context, d *delivery) (held bool, err error) {
	err = s.withConnection(ctx, func() error {
		if d.head, err = s.feed.head(ctx, d.MerchantID); err != nil {
			return err
		}
		last := d.head.position
		if d.MessageEnd != d.Position {
			last = d.MessageEnd
		}
		if err := s.prepare(ctx, d, last); err != nil {
			return err
		}
		return s.feed.db.Write(ctx, func(tx *ent.Tx) error {
			lease, until := uuid.New(), s.feed.db.Now().Add(leaseTime)
			changed, err := tx.Webhook.Update().
				Where(webhook.ID(d.ID), webhook.DueAt(d.DueAt), webhook.Position(d.Position), webhook.Milestone(d.Milestone), webhook.Replays(d.Replays)).
				SetLease(lease).SetDueAt(until).SetMessageEnd(d.MessageEnd).Save(ctx)
			held, d.Lease, d.DueAt = changed == 1, &lease, until
			return err
		})
	})
	return held, err
}

// send makes one try. It holds nothing of the database during the call, and starts none without the lease.
func (s *sender) send(ctx context.Context, d *delivery) error {
	ctx, cancel := context.WithDeadline(ctx, d.DueAt)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return err
	}
	return post(ctx, s.client, d, s.feed.db.Now)
}

// record stores how a try went, and reports whether the delivery holds the lease
// for another message. A try that a replay overtook only gives the lease back.
func (s *sender) record(ctx context.Context, d *delivery, failure error) (held bool, err error) {
	stopping := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	refusal, refused := errors.AsType[endpointError](failure)
	refused = refused && !stopping

	write := func(tx *ent.Tx) error {
		now := s.feed.db.Now()
		ours := webhook.And(webhook.ID(d.ID), webhook.Lease(*d.Lease))
		update := tx.Webhook.Update().Where(ours, webhook.Replays(d.Replays))
		d.DueAt = now
		switch {
		case refused:
			s.note(d.Webhook, refusal)
			d.DueAt = now.Add(backOff(d.Failures))
			if asked, ok := errors.AsType[waitError](failure); ok && asked.until.After(d.DueAt) {
				d.DueAt = asked.until
			}
			update.AddFailures(1).SetLastError(string(refusal)).SetLastErrorAt(now)
		case failure == nil:
			s.note(d.Webhook, "")
			if d.Failures = 0; held {
				d.DueAt = now.Add(leaseTime)
			}
			update.SetPosition(d.Position).SetMessageEnd(d.MessageEnd).SetMilestone(d.Milestone).SetFailures(0).SetDeliveredAt(now)
			// A long backlog must not outlast the merchant's right to it, or the secret that it began with.
			if held {
				update.Where(webhook.HasMerchantWith(mayReceive), webhook.Secret(d.Secret))
			}
		}
		if !held {
			update.ClearLease()
		}
		if changed, err := update.SetDueAt(d.DueAt).Save(ctx); err != nil || changed == 1 {
			return err
		}
		held = false
		return tx.Webhook.Update().Where(ours).ClearLease().SetDueAt(now).Exec(ctx)
	}
	err = s.withConnection(ctx, func() error {
		if failure == nil {
			held = s.advance(ctx, d, stopping)
		}
		return s.feed.db.Write(ctx, write)
	})
	if !refused {
		err = errors.Join(failure, err)
	}
	return held, err
}

// advance moves past a message that was accepted, and reports whether it has the next one ready.
// If that cannot be read, the next claim meets the same error, and reports it.
func (s *sender) advance(ctx context.Context, d *delivery, stopping bool) bool {
	if d.Position = d.MessageEnd; d.milestone != nil {
		d.Milestone, d.milestone = d.milestone.Number, nil
	}
	return !stopping && (d.Position < d.head.position || d.lacksMilestones()) && s.prepare(ctx, d, d.head.position) == nil
}

// note logs when an endpoint starts to fail and when it recovers. The address may hold a token, and stays out.
func (s *sender) note(hook *ent.Webhook, refusal endpointError) {
	switch {
	case refusal != "" && hook.Failures == 0:
		s.log.Warn("a webhook fails", "webhook", hook.ID, "error", refusal)
	case refusal == "" && hook.Failures > 0:
		s.log.Info("a webhook works again", "webhook", hook.ID)
	}
}

// backOff doubles with each earlier failure. It is up to a fifth shorter, so that endpoints which failed together part.
func backOff(failures int) time.Duration {
	wait := min(firstRetry<<min(failures, 20), maxRetry)
	return wait - rand.N(wait/5)
}

func (s *sender) withConnection(ctx context.Context, use func() error) error {
	select {
	case s.connections <- struct{}{}:
		defer func() { <-s.connections }()
		return use()
	case <-ctx.Done():
		return ctx.Err()
	}
}
