package ledger

import (
	"context"
	"slices"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/ent/saleevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/bulk"
	"seckill/internal/stock/rules"
)

const (
	// insertSize keeps a statement within SQLite's 32,766 parameters.
	insertSize = 500
	// updateSize is how many sales' updates travel together.
	updateSize = 20
)

// Applications are changes to many goods and to sales that are not approved. New rows have their ids.
type Applications struct {
	NewGoods, EditedGoods []*ent.Goods
	NewSales              []*ent.Sale
	// EditedSales have their new terms and their events, and still their old version.
	EditedSales []*rules.Change
}

// SaveApplications commits all that decide returns, or nothing. Calls for one merchant take turns, so the second finds
// what the first has made. decide must read with lock what it may edit: the goods in order of their ids, and then sales.
func (l *Ledger) SaveApplications(ctx context.Context, merchant uuid.UUID, actor access.Actor,
	decide func(tx *ent.Tx, lock func(*sql.Selector)) (Applications, error),
) error {
	return l.write(ctx, merchant, func(all *transaction) error {
		if err := l.db.Lock(ctx, all.tx, "applications of "+merchant.String()); err != nil {
			return err
		}
		decided, err := decide(all.tx, l.rowLock)
		if err != nil {
			return err
		}
		if err := all.saveManyGoods(ctx, decided); err != nil {
			return err
		}
		return all.saveManySales(ctx, decided, actor)
	})
}

func (all *transaction) saveManyGoods(ctx context.Context, decided Applications) error {
	for chunk := range slices.Chunk(decided.NewGoods, insertSize) {
		err := all.tx.Goods.MapCreateBulk(chunk, func(create *ent.GoodsCreate, i int) {
			g := chunk[i]
			create.SetID(g.ID).SetMerchantID(g.MerchantID).SetCreatedAt(g.CreatedAt).SetSearchText(g.SearchText).
				SetName(g.Name).SetNillableSku(g.Sku).SetNillableTitle(g.Title).SetNillableDetail(g.Detail).SetNillableImageURL(g.ImageURL).
				SetPrice(g.Price).SetCurrency(g.Currency).SetNillableStock(g.Stock).SetVariants(g.Variants)
		}).Exec(ctx)
		if err != nil {
			return err
		}
	}
	for _, g := range decided.EditedGoods {
		if err := saveGoods(ctx, all.tx, g); err != nil {
			return err
		}
	}
	return nil
}

func (all *transaction) saveManySales(ctx context.Context, decided Applications, actor access.Actor) error {
	var events []*ent.SaleEventCreate
	for chunk := range slices.Chunk(decided.NewSales, insertSize) {
		err := all.tx.Sale.MapCreateBulk(chunk, func(create *ent.SaleCreate, i int) {
			s := chunk[i]
			storeTerms(create, s).SetID(s.ID).SetRemaining(s.Stock).SetGoodsID(s.GoodsID).SetMerchantID(s.MerchantID).SetCreatedAt(s.CreatedAt).SetVersion(s.Version)
			events = append(events, newSaleEvent(all.tx, s, rules.SaleEvent{Actor: actor, Kind: saleevent.KindSubmitted}, s.CreatedAt))
		}).Exec(ctx)
		if err != nil {
			return err
		}
	}
	for chunk := range slices.Chunk(decided.EditedSales, updateSize) {
		for _, change := range chunk {
			t, s := &saleTx{Change: *change, tx: all.tx, pending: &all.pending}, change.Sale
			s.Version++
			t.revise()
			update := storeTerms(all.tx.Sale.Update(), s).SetRemaining(s.Remaining).SetVersion(s.Version).SetRevision(s.Revision)
			if s.PassUntil == nil {
				update.ClearPassUntil()
			}
			all.pending.add(bulk.Update(sale.Table, s.ID, update.Mutation()))
			all.saved = append(all.saved, t)
			for _, event := range t.SaleEvents {
				events = append(events, newSaleEvent(all.tx, s, event, t.Now))
			}
		}
		if err := all.flush(ctx); err != nil {
			return err
		}
	}
	for chunk := range slices.Chunk(events, insertSize) {
		if err := all.tx.SaleEvent.CreateBulk(chunk...).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
