package rules

import (
	"cmp"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/money"
)

// PriceOf returns what a unit of a variant costs in a sale. Without a price of its own it has the sale's.
func PriceOf(s *ent.Sale, variant uuid.UUID) money.Money {
	price := money.Money{Minor: s.Price, Currency: s.Currency}
	if i := s.Variants.Index(variant); i >= 0 && s.Variants[i].Price != nil {
		price.Minor = *s.Variants[i].Price
	}
	return price
}

// RegularPriceOf is PriceOf outside a sale.
func RegularPriceOf(g *ent.Goods, variant uuid.UUID) money.Money {
	price := money.Money{Minor: g.Price, Currency: g.Currency}
	if v := g.Variants.Find(variant); v != nil && v.Price != nil {
		price.Minor = *v.Price
	}
	return price
}

// PriceRange returns the prices of the cheapest and the dearest unit that a sale offers.
func PriceRange(s *ent.Sale) (lowest, highest money.Money) {
	lowest = PriceOf(s, uuid.Nil)
	highest = lowest
	for i, v := range s.Variants {
		price := *cmp.Or(v.Price, &s.Price)
		if i == 0 || price < lowest.Minor {
			lowest.Minor = price
		}
		if i == 0 || price > highest.Minor {
			highest.Minor = price
		}
	}
	return lowest, highest
}

// RegularPriceOfCheapest returns the price to set beside a sale's lowest. Of several variants that
// are cheapest it takes the least, so that the discount holds for each of them.
func RegularPriceOfCheapest(s *ent.Sale, of *ent.Goods) money.Money {
	lowest, _ := PriceRange(s)
	regular, found := RegularPriceOf(of, uuid.Nil), false
	for _, v := range s.Variants {
		if *cmp.Or(v.Price, &s.Price) != lowest.Minor {
			continue
		}
		if own := RegularPriceOf(of, v.ID); !found || own.Minor < regular.Minor {
			regular, found = own, true
		}
	}
	return regular
}

// Overpriced is a unit that would cost more in a sale than outside it, or be in another currency.
type Overpriced struct {
	// Index is that of its variant in the sale's list, and 0 in a sale without any.
	Index          int
	Price, Regular money.Money
}

// FindOverpriced returns the first, or nil if the whole sale is a discount.
func FindOverpriced(s *ent.Sale, of *ent.Goods) *Overpriced {
	for i, v := range VariantsOf(s) {
		if price, regular := PriceOf(s, v.ID), RegularPriceOf(of, v.ID); price.Currency != regular.Currency || price.Minor > regular.Minor {
			return &Overpriced{i, price, regular}
		}
	}
	return nil
}

// SKUOf returns the SKU that an order's goods had when it was made. If neither it nor its sale has stored one, an instance of
// release 2 approved the sale and still serves, so no edit of this release has changed the SKU. The sale must then come with its goods.
func SKUOf(o *ent.Order, in *ent.Sale) *string {
	sku := o.Sku
	if sku == nil {
		sku = in.FormerSku
	}
	if sku == nil {
		sku = in.Edges.Goods.Sku
	}
	if sku != nil && *sku != "" {
		return sku
	}
	return nil
}
