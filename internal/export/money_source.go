package export

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/store"
)

// line is one movement of money.
type line struct {
	at                            time.Time
	id, order, sale               uuid.UUID
	amount                        int64
	currency, status, provider    string
	reference, intent, externalID *string
	// counts is false for a row that was looked at and is no movement.
	counts, isReal bool
}

// source reads one kind of line along the index of its time. The fields from table to counts are SQL.
type source struct {
	kind                                 string
	table, time, payment, amount, counts string
	before                               *time.Time
	// last is the latest line that was read, and ahead holds those that have not been taken.
	last  line
	ahead []line
	ended bool
}

// newSources returns the sources in the order that the lines of one instant have.
func newSources(from, before *time.Time) []*source {
	sources := []*source{
		{kind: "PAYMENT", table: "payments", time: "paid_at", payment: "id", amount: "amount", counts: "status = 'PAID'"},
		// The refund of a lost dispute is the money that the dispute's own line takes.
		{kind: "REFUND", table: "refunds", time: "created_at", payment: "payment_id", amount: "-amount", counts: "amount > 0 AND cause <> 'DISPUTE'"},
		{
			kind: "DISPUTE", table: "disputes", time: "opened_at", payment: "payment_id", counts: "TRUE",
			amount: "CASE WHEN status IN ('INQUIRY', 'DROPPED') THEN 0 ELSE -amount END",
		},
		{kind: "DISPUTE_WON", table: "disputes", time: "closed_at", payment: "payment_id", amount: "amount", counts: "status = 'WON'"},
	}
	for _, s := range sources {
		s.last.at, s.before = *cmp.Or(from, &time.Time{}), before
	}
	return sources
}

// linesSQL limits the rows before it asks whose they are or whether they count, so it does bounded work
// however few are wanted. The outer joins keep a planner from starting at another table.
const linesSQL = `
SELECT l.at, l.id, l.amount, l.counts, l.status, NULLIF(l.reference, ''), p.currency, p.provider, NULLIF(p.intent, ''),
	COALESCE(p.mode, '') <> 'TEST', o.id, o.sale_id, u.external_id
FROM (
	SELECT %[2]s AS at, id, %[3]s AS payment_id, %[4]s AS amount, %[5]s AS counts, status, reference FROM %[1]s
	WHERE %[2]s IS NOT NULL AND (%[2]s, id) > ($1, $2) %[6]s ORDER BY %[2]s, id LIMIT %[7]d
) AS l
LEFT JOIN payments p ON p.id = l.payment_id LEFT JOIN orders o ON o.id = p.order_id LEFT JOIN users u ON u.id = o.buyer_id
ORDER BY l.at, l.id`

// fill reads the next page if all lines have been taken.
func (s *source) fill(ctx context.Context, tx *ent.Tx) error {
	if s.ended || len(s.ahead) > 0 {
		return nil
	}
	until, args := "", []any{s.last.at.UTC(), s.last.id}
	if s.before != nil {
		until, args = "AND "+s.time+" < $3", append(args, s.before.UTC())
	}
	l := &s.last
	err := store.ScanRows(ctx, tx, fmt.Sprintf(linesSQL, s.table, s.time, s.payment, s.amount, s.counts, until, pageSize), args,
		func() { s.ahead = append(s.ahead, *l) },
		&l.at, &l.id, &l.amount, &l.counts, &l.status, &l.reference, &l.currency, &l.provider, &l.intent, &l.isReal, &l.order, &l.sale, &l.externalID)
	s.ended = len(s.ahead) < pageSize
	return err
}

func (s *source) take() (first line) {
	first, s.ahead = s.ahead[0], s.ahead[1:]
	return first
}

// earliest returns the source of the next line. It is nil at the end, and also while a source must be filled before that is known.
func earliest(sources []*source) (first *source, more bool) {
	for _, s := range sources {
		if len(s.ahead) == 0 && !s.ended {
			return nil, true
		}
		if len(s.ahead) > 0 && (first == nil || s.ahead[0].at.Before(first.ahead[0].at)) {
			first = s
		}
	}
	return first, first != nil
}
