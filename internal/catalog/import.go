package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/predicate"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
	"seckill/internal/platform/table"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

// Action is what a row does to its sale or to its goods.
type Action string

// The actions, by their names in the API.
const (
	Create    Action = "CREATE"
	Update    Action = "UPDATE"
	Unchanged Action = "UNCHANGED"
)

// SalesImport is a call of importSales.
type SalesImport struct {
	Table, TimeZone string
	// Currency is that of new goods whose rows name none.
	Currency string
	Preview  bool
}

// Imported says what became of a table, or would.
type Imported struct {
	Saved bool
	Table *table.Table
	Rows  []*SaleRow
}

// SaleRow is a row as it was understood. Its actions mean nothing if it has problems.
type SaleRow struct {
	*table.Row
	Action, GoodsAction Action
	// Changes are the columns that replace stored values.
	Changes            []string
	SaleID             *uuid.UUID
	SKU, Name, Variant string
	UnitPrice          *money.Money
	Units              *int
	StartsAt, EndsAt   *time.Time

	goods    *goodsPlan
	sale     *salePlan
	variant  uuid.UUID
	currency string
}

// importer works out what a table asks for. It changes nothing that is stored.
type importer struct {
	*Service
	Imported
	caller   access.Caller
	zone     *time.Location
	currency string
	now      time.Time

	// goods are in the order of their first rows.
	goods       []*goodsPlan
	decided     ledger.Applications
	needsFormat bool
}

// ImportSales creates or finds goods, and applies for their sales. It saves all of a table or nothing, since
// the rows of a sale make no sense apart, and a day with gaps is harder to mend than a table.
func (s *Service) ImportSales(ctx context.Context, caller access.Caller, input SalesImport) (Imported, error) {
	zone, zoneErr := table.Zone(input.TimeZone)
	read, err := table.Read(input.Table, salesLayout)
	if err := fault.All(err, zoneErr); err != nil {
		return Imported{}, err
	}
	im := &importer{Service: s, Imported: Imported{Table: read}, caller: caller, zone: zone, currency: input.Currency, now: s.Now()}
	for _, row := range read.Rows {
		im.Rows = append(im.Rows, &SaleRow{
			Row: row, SKU: row.Code(colSKU), Name: row.Text(colName), Variant: row.Text(colVariant), SaleID: row.ID(colSaleID),
			Units: row.Int(colUnits), StartsAt: row.Time(colStart, zone), EndsAt: row.Time(colEnd, zone),
		})
	}
	if input.Preview {
		err := s.db.Snapshot(ctx, func(tx *ent.Tx) error { return im.plan(ctx, tx, func(*sql.Selector) {}) })
		return im.Imported, err
	}
	err = s.ledger.SaveApplications(ctx, caller.Shop(), caller.Actor(), func(tx *ent.Tx, lock func(*sql.Selector)) (ledger.Applications, error) {
		if err := im.plan(ctx, tx, lock); err != nil || hasProblems(im.Rows) {
			return ledger.Applications{}, err
		}
		if im.Saved = true; im.needsFormat {
			return im.decided, s.db.RequireFormat()
		}
		return im.decided, nil
	})
	if err != nil {
		return Imported{}, err
	}
	if im.Saved {
		for _, r := range im.Rows {
			r.SaleID = &r.sale.next.ID
		}
		for _, g := range im.decided.EditedGoods {
			s.forget(g.ID)
		}
	}
	return im.Imported, nil
}

func hasProblems(rows []*SaleRow) bool {
	return slices.ContainsFunc(rows, func(r *SaleRow) bool { return len(r.Problems) > 0 })
}

func (im *importer) plan(ctx context.Context, tx *ent.Tx, lock func(*sql.Selector)) error {
	if err := im.findGoods(ctx, tx); err != nil {
		return err
	}
	if err := im.load(ctx, tx, lock); err != nil {
		return err
	}
	for _, g := range im.goods {
		sales := g.findSales()
		im.planGoods(g)
		for _, s := range sales {
			im.planSale(g, s)
		}
		for _, change := range g.applications {
			if len(change.SaleEvents) > 0 {
				im.decided.EditedSales = append(im.decided.EditedSales, change)
			}
		}
	}
	return nil
}

// findGoods gives each row the goods of its sale or, without a sale's id, those of its SKU.
func (im *importer) findGoods(ctx context.Context, tx *ent.Tx) error {
	var ids []uuid.UUID
	for _, r := range im.Rows {
		if r.SaleID != nil {
			ids = append(ids, *r.SaleID)
		}
	}
	named, err := store.RealSales(tx.Sale).Where(store.IDIn(sale.FieldID, ids)).Select(sale.FieldGoodsID, sale.FieldMerchantID).All(ctx)
	if err != nil {
		return err
	}
	goodsOf := map[uuid.UUID]uuid.UUID{}
	for _, s := range named {
		if im.caller.Manages(s.MerchantID) {
			goodsOf[s.ID] = s.GoodsID
		}
	}
	skus, err := readSKUs(ctx, tx, im.caller.Shop())
	if err != nil {
		return err
	}
	plans := map[uuid.UUID]*goodsPlan{}
	for _, r := range im.Rows {
		id, key := uuid.Nil, FoldSKU(r.SKU)
		switch {
		case r.SaleID != nil:
			if id = goodsOf[*r.SaleID]; id == uuid.Nil {
				r.Refuse(fault.Missing(colSaleID, "sale of yours"))
			}
		case r.SKU == "":
			r.Refuse(errEmpty(colSKU, "a row without a sale's id"))
		case len(skus.goods[key]) > 1:
			r.Refuse(fault.Invalid(colSKU, "AMBIGUOUS_SKU", "fits more than one of your goods; give them different SKUs first"))
		case len(skus.goods[key]) == 1:
			id = skus.goods[key][0]
		case skus.ofVariants[key] != "":
			r.Refuse(fault.Invalid(colSKU, "SKU_OF_VARIANT", "is that of a variant of {sku}; put it under variant_sku", skus.ofVariants[key]))
		default:
			id = im.db.NewID()
			skus.goods[key] = []uuid.UUID{id}
		}
		if id == uuid.Nil {
			continue
		}
		if plans[id] == nil {
			plans[id] = &goodsPlan{id: id}
			im.goods = append(im.goods, plans[id])
		}
		r.goods, plans[id].rows = plans[id], append(plans[id].rows, r)
	}
	return nil
}

// skuIndex has a merchant's SKUs, folded: the goods that have each, and the goods' own SKU or name for those of variants.
type skuIndex struct {
	goods      map[string][]uuid.UUID
	ofVariants map[string]string
}

func readSKUs(ctx context.Context, tx *ent.Tx, merchant uuid.UUID) (skuIndex, error) {
	all, err := store.RealGoods(tx.Goods).Where(goods.MerchantID(merchant)).Select(goods.FieldSku, goods.FieldName, goods.FieldVariants).All(ctx)
	index := skuIndex{map[string][]uuid.UUID{}, map[string]string{}}
	for _, g := range all {
		if g.Sku != nil {
			key := FoldSKU(*g.Sku)
			index.goods[key] = append(index.goods[key], g.ID)
		}
		for _, v := range g.Variants {
			if v.SKU != nil {
				index.ofVariants[FoldSKU(*v.SKU)] = *cmp.Or(g.Sku, &g.Name)
			}
		}
	}
	return index, err
}

// load reads the stored goods and their sales. Approved sales stay unlocked, so that buyers do not wait: a
// table cannot change them, and none is approved while its goods are locked.
func (im *importer) load(ctx context.Context, tx *ent.Tx, lock func(*sql.Selector)) error {
	plans := map[uuid.UUID]*goodsPlan{}
	for _, g := range im.goods {
		plans[g.id] = g
	}
	ids := slices.Collect(maps.Keys(plans))
	stored, err := tx.Goods.Query().Where(store.IDIn(goods.FieldID, ids), lock).Order(goods.ByID()).All(ctx)
	if err != nil {
		return err
	}
	for _, g := range stored {
		plans[g.ID].stored = g
	}
	for _, which := range [][]predicate.Sale{{sale.ReviewNEQ(sale.ReviewApproved), lock}, im.approvedThatMatter()} {
		sales, err := tx.Sale.Query().Where(store.IDIn(sale.FieldGoodsID, ids)).Where(which...).Order(sale.ByID()).All(ctx)
		if err != nil {
			return err
		}
		for _, s := range sales {
			g := plans[s.GoodsID]
			if g.sales = append(g.sales, s); s.Review != sale.ReviewApproved {
				g.applications = append(g.applications, &rules.Change{Sale: new(*s), Now: im.now, NewID: im.db.NewID, RequireFormat: im.noteFormat})
			}
		}
	}
	return nil
}

// approvedThatMatter leaves out the settled sales that no row can mean. The bound on a stock counts them all.
func (im *importer) approvedThatMatter() []predicate.Sale {
	approved := []predicate.Sale{sale.ReviewEQ(sale.ReviewApproved)}
	var ids []uuid.UUID
	earliest := im.now
	for _, r := range im.Rows {
		switch {
		case r.Text(colStock) != "":
			return approved
		case r.SaleID != nil:
			ids = append(ids, *r.SaleID)
		case r.StartsAt != nil && r.StartsAt.Before(earliest):
			earliest = *r.StartsAt
		}
	}
	return append(approved, sale.Or(sale.Active(true), sale.StartsAtGTE(earliest), store.IDIn(sale.FieldID, ids)))
}

// noteFormat stands in for store.DB.RequireFormat, which a preview must not set off.
func (im *importer) noteFormat() error {
	im.needsFormat = true
	return nil
}
