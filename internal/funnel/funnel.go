// Package funnel counts what each sale's crowd was told. An instance counts in
// memory, so that a loser costs no store call, and the database adds up all instances.
package funnel

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/callcount"
	"seckill/ent/refusal"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/live"
)

// The answers that are no refusal.
const (
	Path     fault.Code = "PATH"
	Purchase fault.Code = "PURCHASE"
	Join     fault.Code = "JOIN"
)

// restAfter is for how long a count that has stopped growing is kept in memory.
const restAfter = time.Hour

// Service counts for all sales.
type Service struct {
	db    *store.DB
	sales *live.SaleCache

	mu     sync.Mutex
	counts map[key]*count
}

type key struct {
	sale   uuid.UUID
	answer fault.Code
}

// count has one row of the database. Only Flush uses the fields after calls.
type count struct {
	calls, written int64
	row            uuid.UUID
	writtenAt      time.Time
}

// New returns the service.
func New(db *store.DB, sales *live.SaleCache) *Service {
	return &Service{db: db, sales: sales, counts: map[key]*count{}}
}

// Count notes the answer to one call. Only sales that exist are counted, which bounds the memory.
func (s *Service) Count(sale uuid.UUID, answer fault.Code) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.counts[key{sale, answer}]
	if c == nil {
		if s.sales.Known(sale) == nil || answer == fault.NotFound {
			return
		}
		c = &count{row: uuid.Must(uuid.NewV7())}
		s.counts[key{sale, answer}] = c
	}
	c.calls++
}

// Flush writes the counts that have grown. With none, it calls no store. One goroutine at a time may call it.
func (s *Service) Flush(ctx context.Context) error {
	grown := map[*count]ent.CallCount{}
	s.mu.Lock()
	for k, c := range s.counts {
		if c.calls > c.written {
			grown[c] = ent.CallCount{ID: c.row, SaleID: k.sale, Answer: string(k.answer), Calls: c.calls}
		} else if time.Since(c.writtenAt) > restAfter {
			delete(s.counts, k)
		}
	}
	s.mu.Unlock()
	if len(grown) == 0 {
		return nil
	}
	err := s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		for _, row := range grown {
			// A rehearsal leaves no rows behind.
			_, err = tx.ExecContext(ctx, `
				INSERT INTO call_counts (id, sale_id, answer, calls) SELECT $1, id, $3, $4 FROM sales WHERE id = $2 AND rehearsal IS NULL
				ON CONFLICT (id) DO UPDATE SET calls = $4`, row.ID, row.SaleID, row.Answer, row.Calls)
			if err != nil {
				break
			}
		}
		return store.Describe(err, "write counts of calls")
	})
	for c, row := range grown {
		if err == nil {
			c.written, c.writtenAt = row.Calls, time.Now()
		}
	}
	return err
}

// Of returns a sale's calls by answer. A purchase that was queued and then refused counts as a purchase and as a refusal.
func (s *Service) Of(ctx context.Context, sale uuid.UUID) (map[fault.Code]int64, error) {
	var refused []struct {
		Code  fault.Code
		Count int64
	}
	counted, err := s.db.CallCount.Query().Where(callcount.SaleID(sale)).All(ctx)
	if err == nil {
		err = s.db.Refusal.Query().Where(refusal.SaleID(sale)).GroupBy(refusal.FieldCode).Aggregate(ent.Count()).Scan(ctx, &refused)
	}
	calls := map[fault.Code]int64{}
	for _, row := range counted {
		calls[fault.Code(row.Answer)] += row.Calls
	}
	for _, group := range refused {
		calls[group.Code] += group.Count
	}
	return calls, err
}
