package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/sale"
	"seckill/internal/stock/rules"
)

// EditGoods saves what edit makes of some goods, and nothing after rules.ErrUnchanged. It holds
// their row, which every change that moves units between them and a sale takes first.
func (l *Ledger) EditGoods(ctx context.Context, id uuid.UUID, by rules.Editor, edit func(*ent.Tx, *ent.Goods) error) (*ent.Goods, error) {
	var g *ent.Goods
	err := l.write(ctx, id, func(all *transaction) (err error) {
		if g, err = l.lockGoods(ctx, all.tx, id); err != nil {
			return err
		}
		before := *g
		g.Variants = slices.Clone(g.Variants)
		if err := edit(all.tx, g); err != nil {
			return err
		}
		sales, err := all.tx.Sale.Query().Where(sale.GoodsID(id)).All(ctx)
		if err != nil {
			return err
		}
		toReview, err := rules.EditGoods(&before, g, sales, by, l.db.Now())
		if err == nil && rules.NeedsFormat(&before, g) {
			err = l.db.RequireFormat()
		}
		if err != nil {
			return err
		}
		for _, s := range sales {
			if toReview == nil || s.Review == sale.ReviewApproved {
				continue
			}
			if _, err := all.change(ctx, s.ID, saleAlone, func(t *saleTx) error { return toReview.Apply(&t.Change) }); err != nil {
				return err
			}
		}
		return saveGoods(ctx, all.tx, g)
	})
	if err != nil && !errors.Is(err, rules.ErrUnchanged) {
		return nil, err
	}
	return g.Unwrap(), nil
}

func saveGoods(ctx context.Context, tx *ent.Tx, g *ent.Goods) error {
	update := tx.Goods.Update().Where(goods.ID(g.ID)).
		SetName(g.Name).SetSearchText(g.SearchText).SetPrice(g.Price).SetCurrency(g.Currency).SetVariants(g.Variants)
	setOrClear(g.Sku, update.SetSku, update.ClearSku)
	setOrClear(g.Title, update.SetTitle, update.ClearTitle)
	setOrClear(g.Detail, update.SetDetail, update.ClearDetail)
	setOrClear(g.ImageURL, update.SetImageURL, update.ClearImageURL)
	setOrClear(g.Stock, update.SetStock, update.ClearStock)
	return update.Exec(ctx)
}

// setOrClear writes an optional column. ent's own setter takes nil to mean "leave it".
func setOrClear[Value, Update any](value *Value, set func(Value) Update, unset func() Update) {
	if value == nil {
		unset()
	} else {
		set(*value)
	}
}
