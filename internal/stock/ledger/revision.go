package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/pastrevision"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/store"
)

const (
	// revisionMemory outlasts any outage after which a gate is worth keeping. An older one is built anew.
	revisionMemory = 48 * time.Hour
	purgeSize      = 5000
)

// ErrOtherHistory means that a copy of a sale has followed commits that the database has lost. It must be built anew.
var ErrOtherHistory = errors.New("the copy is from another history of the sale")

// Mark is how far a copy of a sale has followed the ledger. The zero Mark is before everything.
type Mark struct {
	Version int64
	// Revision is that of the sale when the copy last read it.
	Revision uuid.UUID
}

// MarkOf returns the mark of a copy that is level with s.
func MarkOf(s *ent.Sale) Mark { return Mark{s.Version, s.Revision} }

// revise gives the sale a new revision, and remembers the last.
func (t *saleTx) revise() {
	if last := t.Sale.Revision; last != uuid.Nil {
		t.pending.add(bulk.Statement{Text: "INSERT INTO past_revisions (id, replaced_at) VALUES ($1, $2)", Args: []any{last, t.Now}})
	}
	t.Sale.Revision = t.NewID()
}

// saleAfter reads a sale, and makes sure that its history leads through a mark.
func (l *Ledger) saleAfter(ctx context.Context, tx *ent.Tx, saleID uuid.UUID, mark Mark) (*ent.Sale, error) {
	s, err := tx.Sale.Get(ctx, saleID)
	if err != nil {
		return nil, err
	}
	follows := mark.Version <= s.Version
	if follows && mark.Revision != uuid.Nil && mark.Revision != s.Revision {
		if follows, err = tx.PastRevision.Query().Where(pastrevision.ID(mark.Revision)).Exist(ctx); err != nil {
			return nil, err
		}
	}
	if !follows {
		l.sales.ReportLostCommits(saleID)
		return nil, ErrOtherHistory
	}
	return s, nil
}

// PurgeRevisions deletes those that no copy is likely to have any more.
func (l *Ledger) PurgeRevisions(ctx context.Context) error {
	for {
		ids, err := l.db.PastRevision.Query().Where(pastrevision.ReplacedAtLT(l.db.Now().Add(-revisionMemory))).Limit(purgeSize).IDs(ctx)
		if len(ids) == 0 {
			return err
		}
		err = l.db.Write(ctx, func(tx *ent.Tx) error {
			_, err := tx.PastRevision.Delete().Where(store.IDIn(pastrevision.FieldID, ids)).Exec(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
}
