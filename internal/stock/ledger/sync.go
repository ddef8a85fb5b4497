package ledger

import (
	"context"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/order"
	"seckill/ent/refusal"
	"seckill/internal/stock/rules"
)

// changesLimit bounds the rows read at a time. It exceeds MaxBatch, so each read covers a whole version.
const changesLimit = 2 * rules.MaxBatch

// Changes is what happened to a sale after From, up to To, as absolute values.
type Changes struct {
	From, To Mark
	// Complete says that To was the sale's newest version, and Remaining and Variants go with it.
	Complete  bool
	Remaining int
	Variants  column.SaleVariants
	// Decided are purchases that have an outcome.
	Decided []uuid.UUID
	// Held are the units of each buyer and person concerned. It is empty for a sale without a limit.
	Held map[uuid.UUID]int
}

// ChangesSince reads, from one snapshot, a bounded part of what followed a mark. It also returns the sale.
func (l *Ledger) ChangesSince(ctx context.Context, saleID uuid.UUID, from Mark) (Changes, *ent.Sale, error) {
	version := from.Version
	var changes Changes
	var sale *ent.Sale
	err := l.db.Snapshot(ctx, func(tx *ent.Tx) (err error) {
		if sale, err = l.saleAfter(ctx, tx, saleID, from); err != nil {
			return err
		}
		orders, err := tx.Order.Query().Where(order.SaleID(saleID), order.VersionGT(version)).
			Order(order.ByVersion()).Limit(changesLimit).Select(order.FieldBuyerID, order.FieldPerson, order.FieldVersion).All(ctx)
		if err != nil {
			return err
		}
		refusals, err := tx.Refusal.Query().Where(refusal.SaleID(saleID), refusal.VersionGT(version)).
			Order(refusal.ByVersion()).Limit(changesLimit).All(ctx)
		if err != nil {
			return err
		}

		// A full read may have stopped in the middle of its last version.
		to := sale.Version
		if len(orders) == changesLimit {
			to = orders[changesLimit-1].Version - 1
		}
		if len(refusals) == changesLimit {
			to = min(to, refusals[changesLimit-1].Version-1)
		}
		changes = Changes{From: from, To: Mark{to, sale.Revision}, Complete: to == sale.Version, Remaining: sale.Remaining, Variants: sale.Variants}

		buyers := make([]rules.Attempt, len(orders))
		for i, o := range orders {
			changes.Decided = append(changes.Decided, o.ID)
			buyers[i] = rules.Attempt{Buyer: o.BuyerID, Person: o.Person}
		}
		for _, r := range refusals {
			changes.Decided = append(changes.Decided, r.ID)
		}
		if sale.PerBuyerLimit > 0 && len(buyers) > 0 {
			var standings rules.Standings
			standings, _, err = l.lookUp(ctx, tx, sale, buyers, heldUnits)
			changes.Held = standings.Held
		}
		return err
	})
	return changes, sale, err
}

// OrdersChangedSince returns the orders of a sale that were made or changed after a mark, or ErrOtherHistory.
func (l *Ledger) OrdersChangedSince(ctx context.Context, saleID uuid.UUID, from Mark) ([]uuid.UUID, error) {
	var ids []uuid.UUID
	err := l.db.Snapshot(ctx, func(tx *ent.Tx) error {
		if _, err := l.saleAfter(ctx, tx, saleID, from); err != nil {
			return err
		}
		for version := from.Version; ; {
			orders, err := tx.Order.Query().Where(order.SaleID(saleID), order.VersionGT(version)).
				Order(order.ByVersion()).Limit(changesLimit).Select(order.FieldVersion).All(ctx)
			for _, o := range orders {
				ids = append(ids, o.ID)
			}
			if err != nil || len(orders) < changesLimit {
				return err
			}
			version = orders[changesLimit-1].Version - 1
		}
	})
	return ids, err
}
