package ledger

import (
	"context"
	"math"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/sale"
	"seckill/internal/fault"
	"seckill/internal/money"
	"seckill/internal/store"
)

// EditGoods saves what edit makes of some goods. It holds their row, which
// every change that moves units between them and a sale takes first.
func (l *Ledger) EditGoods(ctx context.Context, id uuid.UUID, edit func(*ent.Goods) error) (*ent.Goods, error) {
	var g *ent.Goods
	err := l.db.Write(ctx, func(tx *ent.Tx) (err error) {
		if g, err = l.lockGoods(ctx, tx, id); err != nil {
			return err
		}
		if err := edit(g); err != nil {
			return err
		}
		if err := suitsSales(ctx, tx, g); err != nil {
			return err
		}
		update := tx.Goods.Update().Where(goods.ID(id)).
			SetName(g.Name).SetSearchText(g.SearchText).SetPrice(g.Price).SetCurrency(g.Currency)
		setOrClear(g.Sku, update.SetSku, update.ClearSku)
		setOrClear(g.Title, update.SetTitle, update.ClearTitle)
		setOrClear(g.Detail, update.SetDetail, update.ClearDetail)
		setOrClear(g.ImageURL, update.SetImageURL, update.ClearImageURL)
		setOrClear(g.Stock, update.SetStock, update.ClearStock)
		return update.Exec(ctx)
	})
	if err != nil {
		return nil, err
	}
	return g.Unwrap(), nil
}

// suitsSales refuses goods that would contradict their approved sales.
func suitsSales(ctx context.Context, tx *ent.Tx, g *ent.Goods) error {
	sales, err := tx.Sale.Query().Where(sale.GoodsID(g.ID), sale.ReviewEQ(sale.ReviewApproved)).All(ctx)
	if err != nil {
		return err
	}
	now, lent := store.Now(), 0
	for _, s := range sales {
		lent += s.Stock - s.Returned
		if now.Before(s.EndsAt) && !isDiscount(s, g) {
			return fault.Invalid("price", "must be in %s and at least %s, the price of a sale that lasts until %s",
				s.Currency, priceOf(s), stamp(s.EndsAt))
		}
	}
	// Any unit of a sale can come back, and the sum must still fit the API's Int.
	if most := max(math.MaxInt32-lent, 0); g.Stock != nil && *g.Stock > most {
		return fault.Invalid("stock", "must be at most %d, or null, as sales of these goods hold %d more", most, lent)
	}
	return nil
}

func isDiscount(s *ent.Sale, of *ent.Goods) bool {
	return s.Currency == of.Currency && s.Price <= of.Price
}

func priceOf(s *ent.Sale) money.Money { return money.Money{Minor: s.Price, Currency: s.Currency} }

// setOrClear writes an optional column. ent's own setter takes nil to mean "leave it".
func setOrClear[Value, Update any](value *Value, set func(Value) Update, unset func() Update) {
	if value == nil {
		unset()
	} else {
		set(*value)
	}
}
