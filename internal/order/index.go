package order

import (
	"context"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/internal/platform/store"
	"seckill/internal/platform/terms"
)

const (
	// indexBatch is how many events of a feed one transaction takes in.
	indexBatch = 500
	// A feed with rushEvents in the last second is left alone, so that a rush has the database to itself, until it is maxTail behind.
	rushEvents = 200
	maxTail    = 50_000

	indexLock = "order terms"
	// changesTerms is true of the events, besides an order's first, after which its terms may differ.
	changesTerms = "e.kind IN ('ADDRESS_CHANGED', 'SHIPPED', 'TRACKING_CHANGED')"
)

// tail is the part of a merchant's feed that order_terms has not taken in: the positions after from, up to and with to.
type tail struct {
	merchant uuid.UUID
	from, to int64
}

// tails returns those that are not empty, of one merchant or of all.
func tails(ctx context.Context, tx *ent.Tx, merchant *uuid.UUID) (all []tail, err error) {
	query, args := `SELECT f.id, COALESCE(p.position, 0), f.position FROM feeds f LEFT JOIN order_term_positions p ON p.merchant_id = f.id
		WHERE f.position > COALESCE(p.position, 0) AND (SELECT rehearsal FROM users WHERE id = f.id) IS NULL`, []any{}
	if merchant != nil {
		query, args = query+" AND f.id = $1", append(args, *merchant)
	}
	var t tail
	err = store.ScanRows(ctx, tx, query+" ORDER BY f.id", args, func() { all = append(all, t) }, &t.merchant, &t.from, &t.to)
	return all, err
}

// Index brings order_terms up to date from the feeds. No purchase or change of an order writes to that table, or waits for it.
func (s *Service) Index(ctx context.Context) error {
	for {
		var due []tail
		if err := s.db.Snapshot(ctx, func(tx *ent.Tx) (err error) { due, err = s.dueTails(ctx, tx); return err }); err != nil {
			return err
		}
		more := false
		for _, t := range due {
			if err := s.db.Write(ctx, func(tx *ent.Tx) error { return s.indexNext(ctx, tx, t.merchant) }); err != nil {
				return err
			}
			more = more || t.to-t.from > indexBatch
		}
		// A backlog that outlasts the round is the next round's, and no failure.
		if deadline, ok := ctx.Deadline(); !more || (ok && time.Until(deadline) < 10*time.Second) {
			return nil
		}
	}
}

func (s *Service) dueTails(ctx context.Context, tx *ent.Tx) (due []tail, err error) {
	all, err := tails(ctx, tx, nil)
	for _, t := range all {
		rush := false
		if length := t.to - t.from; err == nil && length >= rushEvents && length < maxTail {
			rush, err = tx.OrderEvent.Query().Where(orderevent.MerchantID(t.merchant), orderevent.Position(t.to-rushEvents+1),
				orderevent.AtGT(s.db.Now().Add(-time.Second))).Exist(ctx)
		}
		if !rush {
			due = append(due, t)
		}
	}
	return due, err
}

func (s *Service) indexNext(ctx context.Context, tx *ent.Tx, merchant uuid.UUID) error {
	if err := s.db.Lock(ctx, tx, indexLock); err != nil {
		return err
	}
	// Another instance may have been here first.
	left, err := tails(ctx, tx, &merchant)
	if err != nil || len(left) == 0 {
		return err
	}
	to := min(left[0].to, left[0].from+indexBatch)
	ids, err := scanIDs(ctx, tx, "SELECT e.order_id FROM order_events e WHERE e.merchant_id = $1 AND e.position > $2 AND e.position <= $3 "+
		"AND (e.kind = 'CREATED' OR "+changesTerms+")", merchant, left[0].from, to)
	if err == nil {
		err = terms.Rewrite(ctx, tx, s.db.Postgres, ids)
	}
	if err != nil {
		return err
	}
	return store.Exec(ctx, tx, `INSERT INTO order_term_positions (merchant_id, position) VALUES ($1, $2)
		ON CONFLICT (merchant_id) DO UPDATE SET position = $2`, merchant, to)
}

// indexBuyer rewrites the terms of a buyer's orders without waiting for Index.
func (s *Service) indexBuyer(ctx context.Context, buyer uuid.UUID) error {
	return s.db.Write(ctx, func(tx *ent.Tx) error {
		ids, err := tx.Order.Query().Where(entorder.BuyerID(buyer)).IDs(ctx)
		if err == nil && len(ids) > 0 {
			err = s.db.Lock(ctx, tx, indexLock)
		}
		if err != nil {
			return err
		}
		return terms.Rewrite(ctx, tx, s.db.Postgres, ids)
	})
}

func scanIDs(ctx context.Context, tx *ent.Tx, query string, args ...any) (ids []uuid.UUID, err error) {
	var id uuid.UUID
	err = store.ScanRows(ctx, tx, query, args, func() { ids = append(ids, id) }, &id)
	return ids, err
}
