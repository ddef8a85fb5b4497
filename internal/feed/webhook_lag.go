package feed

import (
	"context"
	"time"

	"entgo.io/ent/dialect/sql"

	"seckill/ent/milestone"
	"seckill/ent/orderevent"
	"seckill/ent/predicate"
	"seckill/ent/webhook"
)

// MeasureLag finds the oldest event that any endpoint has yet to accept. It leaves out the webhooks
// to which nothing is sent: those that are disabled, and those whose merchant may not receive.
func (s *Service) MeasureLag(ctx context.Context) error {
	inUse := webhook.And(webhook.DueAtLT(never), webhook.HasMerchantWith(mayReceive))
	events, err := s.db.OrderEvent.Query().
		Where(isNextFor(inUse, orderevent.FieldPosition, webhook.FieldPosition)).Select(orderevent.FieldAt).All(ctx)
	if err != nil {
		return err
	}
	milestones, err := s.db.Milestone.Query().
		Where(isNextFor(webhook.And(inUse, webhook.SaleEvents(true)), milestone.FieldNumber, webhook.FieldMilestone)).Select(milestone.FieldAt).All(ctx)
	if err != nil {
		return err
	}
	var lag time.Duration
	for _, event := range events {
		lag = max(lag, s.db.Since(event.At))
	}
	for _, m := range milestones {
		lag = max(lag, s.db.Since(m.At))
	}
	s.lag.Store(int64(lag))
	return nil
}

// Lag returns what MeasureLag last found.
func (s *Service) Lag() time.Duration { return time.Duration(s.lag.Load()) }

// isNextFor picks, for each of some webhooks, the row whose number follows the last that it accepted.
func isNextFor(hooks predicate.Webhook, number, accepted string) func(*sql.Selector) {
	return func(s *sql.Selector) {
		next := sql.Dialect(s.Dialect()).SelectExpr(sql.Raw(webhook.FieldMerchantID), sql.Raw(accepted+" + 1")).From(sql.Table(webhook.Table))
		hooks(next)
		s.Where(sql.P(func(b *sql.Builder) {
			b.WriteString("(merchant_id, " + number + ") IN ").Wrap(func(b *sql.Builder) { b.Join(next) })
		}))
	}
}
