package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/ent/saleevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

// Editor is who changes goods.
type Editor struct {
	access.Actor
	// Reviews says that the editor is one of those who approve sales.
	Reviews bool
}

// EditGoods refuses an edit that would contradict the approved ones among the goods' sales. As the goods are part of
// what is reviewed, it returns the change that each of their other sales must get, or nil if only the stock differs.
func EditGoods(before, after *ent.Goods, sales []*ent.Sale, by Editor, now time.Time) (*SaleChange, error) {
	shown, other := differences(before, after)
	if err := suitsSales(before, after, sales, shown, by, now); err != nil || len(shown)+len(other) == 0 {
		return nil, err
	}
	return &SaleChange{Apply: func(c *Change) error {
		c.addSaleEvent(saleevent.KindEdited, by.Actor, worded("the goods' {goodsFields}", strings.Join(slices.Concat(shown, other), ", ")))
		return nil
	}}, nil
}

// differences names the fields that differ: those that tell buyers what they get, and the others but stock.
func differences(before, after *ent.Goods) (shown, other []string) {
	note := func(to *[]string, field string, a, b *string) {
		if (a == nil) != (b == nil) || (a != nil && *a != *b) {
			*to = append(*to, field)
		}
	}
	note(&shown, "name", &before.Name, &after.Name)
	note(&shown, "title", before.Title, after.Title)
	note(&shown, "detail", before.Detail, after.Detail)
	note(&shown, "imageUrl", before.ImageURL, after.ImageURL)
	note(&other, "sku", before.Sku, after.Sku)
	if before.Price != after.Price || before.Currency != after.Currency {
		other = append(other, "price")
	}
	var renamed, repriced bool
	for _, old := range before.Variants {
		if v := after.Variants.Find(old.ID); v != nil {
			renamed, repriced = renamed || v.Name != old.Name, repriced || *cmp.Or(v.Price, new(int64(-1))) != *cmp.Or(old.Price, new(int64(-1)))
		}
	}
	if renamed {
		shown = append(shown, "variants")
	} else if added := slices.ContainsFunc(after.Variants, func(v column.Variant) bool { return before.Variants.Find(v.ID) == nil }); added || repriced {
		other = append(other, "variants")
	}
	return shown, other
}

// suitsSales is given the fields for buyers that have changed as shown.
func suitsSales(before, g *ent.Goods, sales []*ent.Sale, shown []string, by Editor, now time.Time) error {
	lent := 0
	for _, s := range sales {
		removed := slices.ContainsFunc(s.Variants, func(v column.SaleVariant) bool {
			return before.Variants.Find(v.ID) != nil && g.Variants.Find(v.ID) == nil
		})
		if removed && (s.Review == sale.ReviewApproved || s.Review == sale.ReviewPending) {
			return fault.Because(fault.InvalidState, "VARIANT_IN_USE", "A variant cannot be removed, as the sale that starts at {start} offers it.", stamp(s.StartsAt)).At("variants")
		}
		if s.Review != sale.ReviewApproved {
			continue
		}
		lent += s.Stock - s.Returned
		if s.Active && len(s.Variants) == 0 && len(g.Variants) > 0 {
			return fault.Because(fault.InvalidState, "PLAIN_SALE_RUNNING", "These goods have a sale without variants that lasts until {until}. They can get variants after it.", stamp(s.EndsAt)).At("variants")
		}
		if now.Before(s.EndsAt) && len(shown) > 0 && !by.Reviews {
			return fault.Because(fault.InvalidState, "APPROVED_WITH_SALE", "A sale that lasts until {until} was approved with the goods' {field}. Until then only an operator can change it.", stamp(s.EndsAt), shown[0]).At(shown[0])
		}
		if overpriced := FindOverpriced(s, g); now.Before(s.EndsAt) && overpriced != nil {
			field := "price"
			if v := g.Variants.Find(VariantsOf(s)[overpriced.Index].ID); v != nil && v.Price != nil && s.Currency == g.Currency {
				field = "variants"
			}
			return fault.Invalid(field, "BELOW_SALE_PRICE", "must be in {currency} and at least {price}, the price of a sale that lasts until {until}",
				s.Currency, overpriced.Price, stamp(s.EndsAt))
		}
	}
	// Any unit of a sale can come back, and the sum must still fit the API's Int.
	if most := max(math.MaxInt32-lent-UnassignedOf(g), 0); StockOf(g) != nil && *StockOf(g) > most {
		return fault.Invalid("stock", "TOO_LARGE", "must be at most {max}, or null, as sales of these goods hold {lent} more", most, lent)
	}
	return nil
}

// NeedsFormat reports whether an edit of goods is one that an instance of release 2 would undo or get wrong.
func NeedsFormat(before, after *ent.Goods) bool {
	return *cmp.Or(before.Sku, new("")) != *cmp.Or(after.Sku, new("")) || HasOwnPrices(after.Variants) ||
		slices.ContainsFunc(before.Variants, func(v column.Variant) bool { return after.Variants.Find(v.ID) == nil })
}

// HasOwnPrices reports whether any variant has a regular price.
func HasOwnPrices(variants column.Variants) bool {
	return slices.ContainsFunc(variants, func(v column.Variant) bool { return v.Price != nil })
}
