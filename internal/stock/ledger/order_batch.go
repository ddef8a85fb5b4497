package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// orderChange is a change and the order that it is for.
type orderChange struct {
	order uuid.UUID
	rules.OrderChange
}

type orderAnswer struct {
	order *rules.Order
	err   error
}

// ChangeOrder has an order changed in its sale's next batch, and returns it as that change left it, after the commit.
func (l *Ledger) ChangeOrder(ctx context.Context, known *ent.Order, change rules.OrderChange) (*rules.Order, error) {
	answer, err := l.orderChanges.Do(ctx, known.SaleID, orderChange{known.ID, change})
	if err := cmp.Or(err, answer.err); err != nil {
		return nil, err
	}
	return answer.order, nil
}

// ChangeEach makes a change of its own to each of up to rules.MaxBatch orders of a sale, and returns how each went.
func (l *Ledger) ChangeEach(ctx context.Context, saleID uuid.UUID, ids []uuid.UUID, changes []rules.OrderChange) []error {
	each, errs := make([]orderChange, len(ids)), make([]error, len(ids))
	for i, id := range ids {
		each[i] = orderChange{id, changes[i]}
	}
	for i, answer := range l.changeOrders(ctx, saleID, each) {
		errs[i] = answer.err
	}
	return errs
}

// ChangeOrders makes one change to many orders of a sale, in batches of their own. One that cannot be changed does not stop the others.
func (l *Ledger) ChangeOrders(ctx context.Context, saleID uuid.UUID, ids []uuid.UUID, change rules.OrderChange) error {
	var failures []error
	for chunk := range slices.Chunk(ids, rules.MaxBatch) {
		for i, answer := range l.changeOrders(ctx, saleID, forEach(chunk, change)) {
			if store.IsOutage(answer.err) {
				return answer.err
			} else if answer.err != nil {
				failures = append(failures, fmt.Errorf("order %s: %w", chunk[i], answer.err))
			}
		}
	}
	return errors.Join(failures...)
}

func forEach(orders []uuid.UUID, change rules.OrderChange) []orderChange {
	changes := make([]orderChange, len(orders))
	for i, id := range orders {
		changes[i] = orderChange{id, change}
	}
	return changes
}

// changeOrders commits up to rules.MaxBatch changes and answers each. One that the database rejects fails alone.
func (l *Ledger) changeOrders(ctx context.Context, saleID uuid.UUID, changes []orderChange) []orderAnswer {
	answers, _ := batch.Isolate(changes, func(part []orderChange) ([]orderAnswer, error) {
		answers, err := l.commitOrders(ctx, saleID, saleAlone, part)
		if errors.Is(err, rules.ErrNeedsGoods) {
			answers, err = l.commitOrders(ctx, saleID, saleAndGoods, part)
		}
		if err != nil && !store.IsRejection(err) {
			// Other parts may have been committed, and their callers must hear so.
			return slices.Repeat([]orderAnswer{{err: err}}, len(part)), nil
		}
		return answers, err
	}, store.IsRejection, func(_ orderChange, cause error) (orderAnswer, error) { return orderAnswer{err: cause}, nil })
	return answers
}

func (l *Ledger) commitOrders(ctx context.Context, saleID uuid.UUID, locks scope, changes []orderChange) (answers []orderAnswer, err error) {
	_, err = l.change(ctx, saleID, locks, func(t *saleTx) (err error) {
		first := t.Sale.Version
		answers, err = l.applyToOrders(ctx, t, changes)
		t.keepVersion = !slices.ContainsFunc(answers, func(a orderAnswer) bool { return a.order != nil && a.order.Version >= first })
		return err
	})
	return answers, err
}

// applyToOrders applies changes one after the other, each to what the last has left, and writes them together.
func (l *Ledger) applyToOrders(ctx context.Context, t *saleTx, changes []orderChange) ([]orderAnswer, error) {
	stored, err := l.readOrders(ctx, t, changes)
	if err != nil {
		return nil, err
	}
	answers, changed := make([]orderAnswer, len(changes)), map[uuid.UUID]*rules.Order{}
	for i, change := range changes {
		before := cmp.Or(changed[change.order], stored[change.order])
		if before == nil {
			answers[i].err = fault.Missing("id", "order of this sale")
			continue
		}
		after, err := t.ChangeOrder(before, change.OrderChange)
		if err != nil && fault.As(err) == nil {
			return nil, err
		}
		if answers[i] = (orderAnswer{after, err}); after != before {
			changed[change.order] = after
		}
	}
	if len(changed) == 0 {
		return answers, rules.ErrUnchanged
	}
	return answers, t.saveOrders(l.db, stored, changed)
}
