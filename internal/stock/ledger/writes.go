package ledger

import (
	"context"
	"fmt"

	"seckill/internal/platform/bulk"
	"seckill/internal/stock/rules"
)

// writes are the statements of a transaction that have not been sent yet. They go together, so that a sale's lock is held for few round trips.
type writes struct {
	statements []bulk.Statement
}

// add leaves out a statement over an empty batch.
func (w *writes) add(s bulk.Statement) {
	if len(s.Table.Columns) == 0 || s.Table.Rows > 0 {
		w.statements = append(w.statements, s)
	}
}

// flush sends the writes so far. It comes before any read of what they change.
func (all *transaction) flush(ctx context.Context) error {
	statements := all.pending.statements
	all.pending.statements = nil
	return bulk.Exec(ctx, all.ledger.db, all.tx, statements...)
}

// addVersioned is add for the rows that take the change's version. It bounds them, because
// whoever follows a sale reads whole versions, and would never get past one that is too large.
func (t *saleTx) addVersioned(s bulk.Statement) error {
	if s.Table.Rows > rules.MaxBatch {
		return fmt.Errorf("a version of a sale may change %d rows of a table, not %d", rules.MaxBatch, s.Table.Rows)
	}
	t.pending.add(s)
	return nil
}

// insertVersioned stores new rows of the change's sale, with its version.
func (t *saleTx) insertVersioned(into string, batch bulk.Table, values ...bulk.Value) error {
	return t.addVersioned(bulk.Insert(into, batch, append(values, bulk.Value{Name: "sale_id", Value: t.Sale.ID}, bulk.Value{Name: "version", Value: t.Sale.Version})...))
}
