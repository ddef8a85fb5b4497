package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/table"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// goodsPlan is what a table says about one of a merchant's goods.
type goodsPlan struct {
	id   uuid.UUID
	rows []*SaleRow
	// stored is nil for new goods. next are the goods as the rows leave them, which isSound says that the catalog accepts.
	stored, next *ent.Goods
	isSound      bool
	// sales are stored, and applications have a copy of each that is not approved.
	sales        []*ent.Sale
	applications []*rules.Change
}

func (im *importer) planGoods(g *goodsPlan) {
	g.next = &ent.Goods{ID: g.id, MerchantID: im.caller.Shop(), CreatedAt: im.now, Stock: new(0)}
	if g.stored != nil {
		*g.next = *g.stored
	}
	im.readCurrency(g)
	var variants column.Variants
	err := editGoods(g.next, func(next *NewGoods) error {
		g.readDescription(next)
		g.findVariants(next)
		g.readRegularPrices(next)
		g.readStock(next)
		variants = next.Variants
		return nil
	})
	g.next.Variants = variants
	action := Unchanged
	switch changed := slices.ContainsFunc(g.rows, func(r *SaleRow) bool { return len(r.Changes) > 0 }); {
	case g.stored == nil:
		action, im.decided.NewGoods = Create, append(im.decided.NewGoods, g.next)
	case changed:
		action, im.decided.EditedGoods = Update, append(im.decided.EditedGoods, g.next)
		if err == nil {
			err = im.reviewAgain(g)
		}
	default:
		// What is stored may be from before today's rules.
		g.next, err = g.stored, nil
	}
	im.needsFormat = im.needsFormat || (action != Unchanged && rules.HasOwnPrices(variants))
	blame(g.rows, err, goodsColumns, func(i int) uuid.UUID { return variants[i].ID })
	g.isSound = g.isSound && err == nil
	for _, r := range g.rows {
		if r.GoodsAction, r.Name = action, cmp.Or(r.Name, g.next.Name); action == Create {
			r.Changes = nil
		}
	}
}

// reviewAgain holds an edit against the goods' approved sales, and notes it in the history of the others.
func (im *importer) reviewAgain(g *goodsPlan) error {
	toReview, err := rules.EditGoods(g.stored, g.next, g.sales, editorOf(im.caller), im.now)
	for i := 0; i < len(g.applications) && toReview != nil && err == nil; i++ {
		err = toReview.Apply(g.applications[i])
	}
	return err
}

// readCurrency gives each row its own. That of stored goods stays, and an old sale of them may have another.
func (im *importer) readCurrency(g *goodsPlan) {
	read := func(r *SaleRow, column string) *string { return filled(strings.ToUpper(text.Narrow(r.Text(column)))) }
	if g.stored == nil {
		code := *cmp.Or(agreed(g.rows, colCurrency, read), &im.currency)
		zero, err := money.NewPrice(colCurrency, "0", code)
		if code == "" {
			err = errEmpty(colCurrency, "new goods")
		}
		refuseAll(g.rows, err)
		g.next.Currency = zero.Currency
	}
	for _, r := range g.rows {
		r.currency = g.next.Currency
		if code := read(r, colCurrency); g.stored != nil && code != nil && *code != r.currency {
			if r.sale != nil && r.sale.stored != nil && r.sale.stored.Currency == *code && r.Text(colRegularPrice)+r.Text(colVariantRegularPrice) == "" {
				r.currency = *code
			} else {
				r.Refuse(fault.Invalid(colCurrency, "OTHER_CURRENCY", "must be {currency}, the currency of the goods", r.currency))
			}
		}
	}
}

// replace gives stored text the value on which some rows agree, unless that is what a copy of it reads as.
func replace(stored **string, rows []*SaleRow, column string, read func(*SaleRow, string) *string) {
	if value := agreed(rows, column, read); value != nil && !table.Same(*stored, *value) {
		*stored = value
		noteChange(rows, column)
	}
}

func (g *goodsPlan) readDescription(next *NewGoods) {
	if g.stored == nil {
		next.SKU = &g.rows[0].SKU
	}
	for _, r := range g.rows {
		if r.SKU != "" && !table.Same(next.SKU, r.SKU) && (next.SKU == nil || FoldSKU(*next.SKU) != FoldSKU(r.SKU)) {
			r.Refuse(fault.Invalid(colSKU, "OTHER_GOODS", "is not that of the sale's goods; empty sale_id to apply for a new sale"))
		}
	}
	name := &next.Name
	replace(&name, g.rows, colName, (*SaleRow).text)
	next.Name = *name
	replace(&next.Title, g.rows, colTitle, (*SaleRow).text)
	replace(&next.Detail, g.rows, colDetail, (*SaleRow).text)
	replace(&next.ImageURL, g.rows, colImageURL, (*SaleRow).text)
}

// findVariants gives each row the variant with its name or else its SKU, and adds those that the goods lack.
func (g *goodsPlan) findVariants(next *NewGoods) {
	byName, bySKU := map[string]uuid.UUID{}, map[string][]uuid.UUID{}
	index := func(v column.Variant) {
		if byName[text.Fold(v.Name)] = v.ID; v.SKU != nil {
			bySKU[FoldSKU(*v.SKU)] = append(bySKU[FoldSKU(*v.SKU)], v.ID)
		}
	}
	for _, v := range next.Variants {
		index(v)
	}
	for _, r := range g.rows {
		sku := r.Code(colVariantSKU)
		switch named, coded := byName[text.Fold(r.Variant)], bySKU[FoldSKU(sku)]; {
		case r.Variant == "" && sku == "":
		case named != uuid.Nil:
			r.variant = named
		case r.Variant != "" && len(coded) > 0:
			// A new size with the SKU of the row above must not rename that one.
			r.Refuse(fault.Invalid(colVariantSKU, "DUPLICATE", "is that of another variant"))
		case len(coded) == 1:
			r.variant, r.Variant = coded[0], next.Variants.Find(coded[0]).Name
		case r.Variant == "":
			r.Refuse(errEmpty(colVariant, "a variant that its SKU does not single out"))
		case len(next.Variants) >= MaxVariants:
			r.Refuse(fault.Invalid(colVariant, "TOO_MANY", "is one more than the {max} that goods may have", MaxVariants))
		default:
			added := column.Variant{ID: uuid.New(), Name: r.Variant, SKU: filled(sku)}
			r.variant, next.Variants = added.ID, append(next.Variants, added)
			index(added)
			noteChange([]*SaleRow{r}, colVariant)
		}
	}
	for id, rows := range byVariant(g.rows) {
		if v := next.Variants.Find(id); v != nil {
			replace(&v.SKU, rows, colVariantSKU, (*SaleRow).code)
		}
	}
}

func (g *goodsPlan) readRegularPrices(next *NewGoods) {
	regular := prices{&next.Price.Minor, map[uuid.UUID]**int64{}}
	for i := range next.Variants {
		regular.own[next.Variants[i].ID] = &next.Variants[i].Price
	}
	if g.isSound = regular.read(g.rows, colRegularPrice, colVariantRegularPrice, g.stored == nil) || g.stored != nil; !g.isSound && next.Price.Currency != "" {
		refuseAll(g.rows, errEmpty(colRegularPrice, "new goods"))
	}
}

// readStock gives new goods and variants the units of their rows, unless a cell says how many they have. Once a sale has taken
// units, that cell counts only in a row that makes a new sale, or pasting the same rows again would bring those units back.
func (g *goodsPlan) readStock(next *NewGoods) {
	for id, rows := range byVariant(g.rows) {
		stock, isNew := &next.Stock, g.stored == nil
		if v := next.Variants.Find(id); v != nil {
			stock, isNew = &v.Stock, isNew || g.stored.Variants.Find(id) == nil
		} else if len(next.Variants) > 0 {
			continue
		}
		if !isNew && g.stored.LastSaleID != nil {
			rows = slices.DeleteFunc(rows, func(r *SaleRow) bool { return r.sale == nil || r.sale.stored != nil })
		}
		switch asked := agreed(rows, colStock, (*SaleRow).Int); {
		case asked != nil && (*stock == nil || **stock != *asked):
			*stock = asked
			noteChange(rows, colStock)
		case asked != nil || !isNew || (g.stored != nil && rules.StockOf(g.stored) == nil):
		case g.stored != nil && len(g.stored.Variants) == 0 && *g.stored.Stock > 0:
			refuseAll(rows, errStockNeeded(colStock, *g.stored.Stock))
		default:
			*stock = new(0)
			for _, r := range rows {
				**stock += max(*cmp.Or(r.Units, new(0)), 0)
			}
		}
	}
}

// most is how many units of a variant a sale could get, if all others gave theirs back. Nil is any number.
func (g *goodsPlan) most(variant uuid.UUID) *int {
	stock := g.next.Stock
	if v := g.next.Variants.Find(variant); v != nil {
		stock = v.Stock
	}
	if stock == nil {
		return nil
	}
	units := *stock
	for _, s := range g.sales {
		if i := s.Variants.Index(variant); s.Active && i >= 0 {
			units += s.Variants[i].Stock
		} else if s.Active && variant == uuid.Nil {
			units += s.Stock
		}
	}
	return &units
}
