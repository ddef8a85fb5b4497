package rules

import (
	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/internal/platform/fault"
)

// Every unit is of a variant. In a sale without variants that is uuid.Nil, whose counts are the sale's own.

// UnitsOf returns a variant's counts in a sale or, for one that the sale does not have, the sale's own.
func UnitsOf(s *ent.Sale, variant uuid.UUID) column.Units {
	if i := s.Variants.Index(variant); i >= 0 {
		return s.Variants[i].Units
	}
	return column.Units{Stock: s.Stock, Remaining: s.Remaining, Unpaid: s.Unpaid, Returned: s.Returned}
}

// VariantsOf returns at least one variant.
func VariantsOf(s *ent.Sale) column.SaleVariants {
	if len(s.Variants) == 0 {
		return column.SaleVariants{{Units: UnitsOf(s, uuid.Nil)}}
	}
	return s.Variants
}

// CheckVariant refuses, in the name of an input field, a variant that a sale does not offer.
func CheckVariant(s *ent.Sale, field string, variant uuid.UUID) *fault.Error {
	switch {
	case s.Variants.Index(variant) >= 0, variant == uuid.Nil && len(s.Variants) == 0:
		return nil
	case len(s.Variants) == 0:
		return fault.Invalid(field, "NO_VARIANTS", "must be left out, as this sale has no variants")
	case variant == uuid.Nil:
		return fault.Invalid(field, "VARIANT_NEEDED", "is needed, as this sale has variants")
	default:
		return fault.Invalid(field, "UNKNOWN_VARIANT", "names a variant that this sale does not offer")
	}
}

// Shortage returns why a sale cannot give so many units of a variant now, if it cannot. The gate's script decides alike.
func Shortage(s *ent.Sale, variant uuid.UUID, quantity int) fault.Code {
	switch free := UnitsOf(s, variant).Remaining; {
	case s.Remaining == 0:
		return fault.SoldOut
	case free == 0:
		return fault.VariantSoldOut
	case free < quantity:
		return fault.NotEnoughStock
	default:
		return ""
	}
}

// addUnits changes a variant's counts, and the sale's with them.
func (c *Change) addUnits(variant uuid.UUID, more column.Units) {
	s := c.Sale
	if i := s.Variants.Index(variant); i >= 0 {
		s.Variants[i].Units = s.Variants[i].Plus(more)
	}
	s.Stock, s.Remaining, s.Unpaid, s.Returned = s.Stock+more.Stock, s.Remaining+more.Remaining, s.Unpaid+more.Unpaid, s.Returned+more.Returned
	if more.Remaining > 0 {
		s.FreedVersion = s.Version
	} else if more.Remaining < 0 && s.Remaining == 0 && s.SoldOutAt == nil && s.Active && s.Stock > 0 {
		s.SoldOutAt = &c.Now
	}
}

// takeFromGoods moves units out of a variant's stock, or into it if units is negative.
func (c *Change) takeFromGoods(variant uuid.UUID, units int) error {
	stock, name := &c.Goods.Stock, c.Goods.Name
	if of := c.Goods.Variants.Find(variant); of != nil {
		stock, name = &of.Stock, of.Name
	}
	switch {
	case *stock == nil:
	case units > **stock:
		return fault.Because(fault.NotEnoughStock, "STOCK_SHORT", `The sale needs {needed} more units of "{name}", but there are {stock} in stock.`, units, name, **stock).At("stock")
	default:
		*stock = new(**stock - units)
	}
	return nil
}

// free puts units back on sale or, once the sale is settled, into the goods' stock.
func (c *Change) free(variant uuid.UUID, units int) error {
	if c.Sale.Active {
		c.addUnits(variant, column.Units{Remaining: units})
		return nil
	}
	if c.Goods == nil {
		return ErrNeedsGoods
	}
	c.addUnits(variant, column.Units{Returned: units})
	return c.takeFromGoods(variant, -units)
}

// StockOf returns the units of some goods that no sale has taken. With variants it is their sum. Nil is unlimited.
func StockOf(g *ent.Goods) *int {
	if len(g.Variants) == 0 {
		return g.Stock
	}
	sum := 0
	for _, variant := range g.Variants {
		if variant.Stock == nil {
			return nil
		}
		sum += *variant.Stock
	}
	return &sum
}

// UnassignedOf returns the units that have come back to goods with variants from orders that had none.
func UnassignedOf(g *ent.Goods) int {
	if len(g.Variants) == 0 || g.Stock == nil {
		return 0
	}
	return *g.Stock
}
