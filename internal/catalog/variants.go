package catalog

import (
	"context"
	"fmt"
	"math"
	"slices"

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
	names := map[string]bool{}
	var all []error
	for i := range g.Variants {
		v, field := &g.Variants[i], fmt.Sprintf("variants[%d].", i)
		var errs [4]error
		v.Name, errs[0] = text.Line(field+"name", v.Name, maxVariantName)
		v.SKU, errs[1] = text.Optional(text.Line, field+"sku", v.SKU, maxSKU)
		if names[text.Fold(v.Name)] {
			errs[2] = fault.Invalid(field+"name", "DUPLICATE", "is that of another variant")
		}
		if v.Stock != nil {
			// Returned units can take the stock past the most that a merchant may enter.
			errs[3] = between(field+"stock", *v.Stock, 0, math.MaxInt32)
		}
		all = append(all, errs[:]...)
		if names[text.Fold(v.Name)] = true; v.ID == uuid.Nil {
			v.ID = uuid.New()
		}
	}
	if err := fault.All(all...); err != nil {
		return err
	}
	sum := rules.StockOf(&ent.Goods{Stock: new(0), Variants: g.Variants})
	switch {
	case g.Stock != nil && (sum == nil || *sum != *g.Stock):
		return fault.Invalid("stock", "NOT_THE_SUM", "must be left out, or be the sum of the variants' stock")
	case sum != nil && *sum > math.MaxInt32:
		return fault.Invalid("variants", "TOO_LARGE", "must have at most {max} units in all", math.MaxInt32)
	}
	g.Stock = new(0)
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

// VariantsOf returns the variants of a sale's goods as they are now, with all that the sale offers.
func (s *Service) VariantsOf(ctx context.Context, of *ent.Sale) (column.Variants, error) {
	if len(of.Variants) == 0 {
		return nil, nil
	}
	found, err := s.GoodsOf(ctx, of)
	if found != nil && slices.ContainsFunc(of.Variants, func(v column.SaleVariant) bool { return found.Variants.Find(v.ID) == nil }) {
		// The variant is newer than the cached goods.
		found, err = s.goodsLoader.Load(ctx, of.GoodsID)
	}
	if found == nil {
		return nil, err
	}
	return found.Variants, nil
}
