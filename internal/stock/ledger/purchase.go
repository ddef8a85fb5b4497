package ledger

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/order"
	"seckill/ent/refusal"
	"seckill/internal/platform/bulk"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// Record decides up to rules.MaxBatch purchases of one sale, in order, under one
// lock. It is safe to repeat: a purchase that has an outcome keeps it.
func (l *Ledger) Record(ctx context.Context, saleID uuid.UUID, attempts []rules.Attempt) ([]rules.Outcome, Changes, error) {
	outcomes := make([]rules.Outcome, len(attempts))
	var changes Changes
	sale, err := l.change(ctx, saleID, saleAlone, func(t *saleTx) (err error) {
		var known []uuid.UUID
		if t.Buyers, known, err = l.lookUp(ctx, t.tx, t.Sale, attempts, heldUnits|exclusions|buyersLocked|knownOutcomes); err != nil {
			return err
		}
		decided, err := stored(ctx, t.tx.Client(), known)
		if err != nil {
			return err
		}
		changes = Changes{From: Mark{t.Sale.Version - 1, t.Sale.Revision}, Held: t.Buyers.Held}

		var orders []*ent.Order
		var refused []uuid.UUID
		for i, a := range attempts {
			outcome, seen := decided[a.ID]
			if !seen {
				if outcome = t.Decide(a); outcome.Order != nil {
					orders = append(orders, outcome.Order)
				} else if outcome.Final {
					refused, t.refused = append(refused, a.ID), append(t.refused, outcome.Refusal)
				}
			}
			if outcome.Final {
				decided[a.ID] = outcome
				changes.Decided = append(changes.Decided, a.ID)
			}
			outcomes[i] = outcome
		}

		if len(orders)+len(refused) == 0 {
			return rules.ErrUnchanged
		}
		if err := t.insertOrders(ctx, orders); err != nil {
			return err
		}
		return t.insertVersioned("refusals", bulk.Of(len(refused),
			bulk.ID("id", func(i int) uuid.UUID { return refused[i] }),
			bulk.Text("code", func(i int) fault.Code { return t.refused[i] }),
		))
	})
	if err != nil {
		return nil, Changes{}, err
	}
	changes.To, changes.Remaining, changes.Variants, changes.Complete = MarkOf(sale), sale.Remaining, sale.Variants, true
	return outcomes, changes, nil
}

// TryAnOrder stores a plain order of the merchant's own, and rolls it back. If the
// database will not take that one either, a purchase that it rejects is not to blame.
func (l *Ledger) TryAnOrder(ctx context.Context, saleID uuid.UUID) error {
	err := l.write(ctx, saleID, func(all *transaction) error {
		if l.db.Postgres {
			// Deferred triggers would otherwise wait for a commit that never comes.
			if err := store.Exec(ctx, all.tx, "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
				return err
			}
		}
		_, err := all.change(ctx, saleID, saleAlone, func(t *saleTx) error { return t.insertOrders(ctx, []*ent.Order{t.TrialOrder()}) })
		if err != nil {
			return err
		}
		return cmp.Or(all.finish(ctx), rules.ErrUnchanged)
	})
	if errors.Is(err, rules.ErrUnchanged) {
		return nil
	}
	return err
}

// insertOrders stores the new orders of one batch, with what their goods are called now.
func (t *saleTx) insertOrders(ctx context.Context, orders []*ent.Order) error {
	if len(orders) == 0 {
		return nil
	}
	of, err := t.tx.Goods.Query().Where(goods.ID(t.Sale.GoodsID)).Select(goods.FieldName, goods.FieldSku, goods.FieldVariants).Only(ctx)
	if err != nil {
		return err
	}
	for _, o := range orders {
		o.GoodsName, o.Sku = of.Name, cmp.Or(of.Sku, new(""))
		if variant := of.Variants.Find(o.VariantID); variant != nil {
			o.VariantName, o.VariantSku = &variant.Name, variant.SKU
		}
	}
	batch := bulk.Of(len(orders),
		bulk.ID("id", func(i int) uuid.UUID { return orders[i].ID }),
		bulk.ID("buyer_id", func(i int) uuid.UUID { return orders[i].BuyerID }),
		bulk.Number("quantity", func(i int) int { return orders[i].Quantity }),
		bulk.Text("channel", func(i int) order.Channel { return orders[i].Channel }),
	)
	o := orders[0]
	same := []bulk.Value{
		{Name: "status", Value: o.Status}, {Name: "released", Value: false}, {Name: "goods_name", Value: o.GoodsName}, {Name: "sku", Value: *o.Sku},
		{Name: "currency", Value: o.Currency}, {Name: "created_at", Value: o.CreatedAt}, {Name: "pay_by", Value: o.PayBy},
	}
	if len(t.Sale.Variants) == 0 {
		same = append(same, bulk.Value{Name: "unit_price", Value: o.UnitPrice})
	} else {
		batch.Columns = append(batch.Columns,
			bulk.Number("unit_price", func(i int) int64 { return orders[i].UnitPrice }),
			bulk.ID("variant_id", func(i int) uuid.UUID { return orders[i].VariantID }),
			bulk.OptionalText("variant_name", func(i int) *string { return orders[i].VariantName }),
			bulk.OptionalText("variant_sku", func(i int) *string { return orders[i].VariantSku }))
	}
	if t.Sale.PassUntil != nil {
		batch.Columns = append(batch.Columns, bulk.OptionalID("person", func(i int) uuid.UUID { return orders[i].Person }))
	}
	return t.insertVersioned("orders", batch, same...)
}

// Outcomes returns the stored outcome of each purchase, without taking a lock.
func (l *Ledger) Outcomes(ctx context.Context, purchases []uuid.UUID) ([]rules.Outcome, error) {
	decided, err := stored(ctx, l.db.Client, purchases)
	outcomes := make([]rules.Outcome, len(purchases))
	for i, id := range purchases {
		outcomes[i] = decided[id]
	}
	return outcomes, err
}

func stored(ctx context.Context, client *ent.Client, purchases []uuid.UUID) (map[uuid.UUID]rules.Outcome, error) {
	decided := map[uuid.UUID]rules.Outcome{}
	if len(purchases) == 0 {
		return decided, nil
	}
	orders, err := client.Order.Query().Where(store.IDIn(order.FieldID, purchases)).All(ctx)
	for _, o := range orders {
		decided[o.ID] = rules.Outcome{Order: o, Final: true}
	}
	if err != nil || len(orders) == len(purchases) {
		return decided, err
	}
	refusals, err := client.Refusal.Query().Where(store.IDIn(refusal.FieldID, purchases)).All(ctx)
	for _, r := range refusals {
		decided[r.ID] = rules.Outcome{Refusal: fault.Code(r.Code), Final: true}
	}
	return decided, err
}
