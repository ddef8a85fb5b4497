package catalog

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

const (
	// MaxVariants is the most that some goods may have.
	MaxVariants    = 100
	maxVariantName = 100
)

// cleanVariants also leaves Stock as it is stored: the units that are of no variant.
func (g *NewGoods) cleanVariants() error {
	if len(g.Variants) == 0 {
		return nil
	}
	if len(g.Variants) > MaxVariants {
		return fault.Invalid("variants", "TOO_MANY", "must be at most {max}", MaxVariants)
	}
	names, skus := map[string]bool{}, map[string]*column.Variant{}
	var all []error
	for i := range g.Variants {
		v, field := &g.Variants[i], fmt.Sprintf("variants[%d].", i)
		var errs [5]error
		v.Name, errs[0] = text.Line(field+"name", v.Name, maxVariantName)
		v.SKU, errs[1] = text.Optional(text.Line, field+"sku", v.SKU, maxSKU)
		if names[text.Fold(v.Name)] {
			errs[2] = fault.Invalid(field+"name", "DUPLICATE", "is that of another variant")
		}
		if v.Stock != nil {
			// Returned units can take the stock past the most that a merchant may enter.
			errs[3] = between(field+"stock", *v.Stock, 0, math.MaxInt32)
		}
		if v.SKU != nil {
			key := FoldSKU(*v.SKU)
			if twin := skus[key]; twin != nil && (g.hasNewSKU(v) || g.hasNewSKU(twin)) {
				errs[4] = fault.Invalid(field+"sku", "DUPLICATE", "is that of another variant")
			}
			skus[key] = v
		}
		all = append(all, errs[:]...)
		if names[text.Fold(v.Name)] = true; v.ID == uuid.Nil {
			v.ID = uuid.New()
		}
	}
	if err := fault.All(all...); err != nil {
		return err
	}
	sum := rules.StockOf(&ent.Goods{Variants: g.Variants})
	switch {
	case g.Stock != nil && (sum == nil || *sum != *g.Stock):
		return fault.Invalid("stock", "NOT_THE_SUM", "must be left out, or be the sum of the variants' stock")
	case sum != nil && *sum > math.MaxInt32:
		return fault.Invalid("variants", "TOO_LARGE", "must have at most {max} units in all", math.MaxInt32)
	}
	g.Stock = &g.unassigned
	return nil
}

// FoldSKU is the same for two SKUs that a person would take for one.
func FoldSKU(sku string) string { return strings.ToLower(text.Narrow(sku)) }

// hasNewSKU is false for what is stored, which may be from before SKUs had to differ.
func (g *NewGoods) hasNewSKU(v *column.Variant) bool {
	if g.stored == nil {
		return true
	}
	was := g.stored.Variants.Find(v.ID)
	return was == nil || was.SKU == nil || *was.SKU != *v.SKU
}

// AddVariant appends one to goods that are being edited, and returns its index. Unless its
// stock is given, it must neither make the goods unlimited nor take the place of their units.
func (g *NewGoods) AddVariant(stockField string, stockIsGiven bool) (int, error) {
	var added column.Variant
	// The caller has said what the stock is to be if they have sent it.
	if had := rules.StockOf(g.stored); had != nil && g.Stock != nil && !stockIsGiven {
		if len(g.stored.Variants) == 0 && *had > 0 && g.Stock == g.stored.Stock {
			return 0, errStockNeeded(stockField, *had)
		}
		added.Stock = new(0)
	}
	g.Variants = append(g.Variants, added)
	return len(g.Variants) - 1, nil
}

func errStockNeeded(field string, had int) error {
	return fault.Invalid(field, "STOCK_NEEDED", "is needed, as the variants' stock replaces the {stock} units that the goods have", had)
}

// Assign gives units that are of no variant to one.
func (g *NewGoods) Assign(field string, to *column.Variant, units int) error {
	if err := between(field, units, 0, g.unassigned); err != nil {
		return err
	}
	if g.unassigned -= units; to.Stock != nil {
		to.Stock = new(*to.Stock + units)
	}
	return nil
}

func checkSaleVariants(terms rules.Terms, of *ent.Goods) error {
	if len(terms.Variants) == 0 && len(of.Variants) > 0 {
		return fault.Invalid("variants", "VARIANT_NEEDED", "must say which of the goods' variants the sale offers")
	}
	for i, v := range terms.Variants {
		field := fmt.Sprintf("variants[%d].", i)
		switch err := between(field+"stock", v.Stock, 0, rules.MaxStock); {
		case of.Variants.Find(v.ID) == nil:
			return fault.Invalid(field+"variantId", "UNKNOWN_VARIANT", "names no variant of these goods")
		case terms.Variants.Index(v.ID) < i:
			return fault.Invalid(field+"variantId", "DUPLICATE", "is in the list twice")
		case err != nil:
			return err
		}
	}
	if sum := terms.Variants.Sum().Stock; len(terms.Variants) > 0 && sum != terms.Stock {
		return fault.Invalid("stock", "NOT_THE_SUM", "must be {sum}, the sum of the variants' stock", sum)
	}
	return nil
}

// GoodsWithVariants returns a sale's goods as they are now, with all the variants that it offers. They are nil if it offers none.
func (s *Service) GoodsWithVariants(ctx context.Context, of *ent.Sale) (*ent.Goods, error) {
	if len(of.Variants) == 0 {
		return nil, nil
	}
	found, err := s.GoodsOf(ctx, of)
	if found != nil && slices.ContainsFunc(of.Variants, func(v column.SaleVariant) bool { return found.Variants.Find(v.ID) == nil }) {
		// The variant is newer than the cached goods.
		found, err = s.goodsLoader.Load(ctx, of.GoodsID)
	}
	return found, err
}

// OfferedVariants returns those of some goods that the public may see.
func (s *Service) OfferedVariants(ctx context.Context, of *ent.Goods) (column.Variants, error) {
	if len(of.Variants) == 0 {
		return nil, nil
	}
	shown, err := s.SaleOf(ctx, of)
	if shown == nil {
		return nil, err
	}
	sales := append(slices.Clone(s.sales.ActiveOf(of.ID)), shown)
	return slices.DeleteFunc(slices.Clone(of.Variants), func(v column.Variant) bool {
		return !slices.ContainsFunc(sales, func(offers *ent.Sale) bool { return offers.Variants.Index(v.ID) >= 0 })
	}), nil
}
