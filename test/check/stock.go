package check

import (
	"cmp"
	"maps"
	"slices"
)

// stockWrites returns the calls that set a sale's stock, by variant.
func (k *checker) stockWrites(sale string) map[string][]write[int] {
	byVariant, submitted := map[string][]write[int]{}, false
	for _, field := range []string{"submitSale", "updateSale", "setSaleStock"} {
		for _, c := range k.byField[field] {
			if cmp.Or(c.Sale, c.Made) != sale || !c.mayHaveActed() || (field == "submitSale" && submitted) {
				continue
			}
			submitted = true
			for variant, stock := range c.Stock {
				byVariant[variant] = append(byVariant[variant], write[int]{c, stock})
			}
		}
	}
	return byVariant
}

// ordersFitTheStock looks at a sale's books each time that an order takes units.
func (k *checker) ordersFitTheStock() {
	for sale, holds := range k.holds {
		stocks := k.stockWrites(sale)
		for _, h := range holds {
			units := unitsOf(keep(k.heldWith(h), func(other hold) bool { return other.Variant == h.Variant }))
			if stock := slices.Max(possible(k, 0, stocks[h.Variant], h.from, h.from)); units > stock {
				k.broke(NeverOversold, h.from, about{sale}, "with %s, the orders of %s held %d units of %d", h.ID, sale, units, stock)
			}
		}
	}
}

func (k *checker) ordersFitTheLimit() {
	for sale, holds := range k.holds {
		limit := k.sales[sale].Limit
		for _, h := range holds {
			standing := k.heldWith(h)
			ofAccount := keep(standing, func(other hold) bool { return other.Buyer == h.Buyer })
			ofPerson := keep(standing, func(other hold) bool {
				return h.person != "" && other.person == h.person && !k.mayBeErased(other.Buyer, h.from)
			})
			for holder, held := range map[string][]hold{h.Buyer: ofAccount, h.person: ofPerson} {
				var subjects about
				for _, other := range held {
					subjects = append(subjects, other.ID, other.Buyer)
				}
				if units := unitsOf(held); limit > 0 && units > limit {
					k.broke(NeverOversold, h.from, subjects, "%s held %d units of %s at a limit of %d", holder, units, sale, limit)
				} else if k.sales[sale].Line && len(held) > 1 {
					k.broke(NeverOversold, h.from, subjects, "%s held %d orders from the line of %s", holder, len(held), sale)
				}
			}
		}
	}
}

// unitsAddUp finds, at the end, each unit of some goods either in their stock or in an order.
func (k *checker) unitsAddUp() {
	if k.Audit != "" {
		k.broke(NeverOversold, Never, nil, "%s", k.Audit)
	}
	sold := map[string]map[string]int{}
	for _, s := range k.Sales {
		kept := keep(k.holds[s.ID], func(h hold) bool { return h.to == Never })
		if units := unitsOf(kept); units != s.Sold {
			k.broke(NeverOversold, Never, about{s.ID}, "%s says that %d units are sold, and its orders hold %d", s.ID, s.Sold, units)
		}
		if sold[s.Goods] == nil {
			sold[s.Goods] = map[string]int{}
		}
		for _, h := range kept {
			sold[s.Goods][k.pool(s.Goods, h.Variant)] += h.Units
		}
	}
	for _, g := range k.Goods {
		stock := map[string]int{}
		for variant, left := range g.Stock {
			stock[k.pool(g.ID, variant)] += left
		}
		for variant, left := range stock {
			least, most := k.delivered(g.ID, variant)
			if found := left + sold[g.ID][variant]; found < least || found > most {
				k.broke(NeverOversold, Never, about{g.ID}, "%s got between %d and %d units, and %d are in stock or sold", cmp.Or(variant, g.ID), least, most, found)
			}
		}
	}
}

// pool names the units that must add up together. Goods that began without variants may since have shared their units out, so they are one pool.
func (k *checker) pool(goods, variant string) string {
	for _, c := range k.byField["createGoods"] {
		if _, plain := c.Stock[""]; plain && c.Made == goods {
			return ""
		}
	}
	return variant
}

// delivered bounds the units that a merchant has given some goods. Calls with one key count once.
func (k *checker) delivered(goods, variant string) (least, most int) {
	for _, c := range k.byField["createGoods"] {
		if c.Made == goods {
			least, most = c.Stock[variant], c.Stock[variant]
		}
	}
	var changes []Call
	byKey := map[string]Call{}
	for _, c := range k.byField["updateGoods"] {
		switch first, repeated := byKey[c.Key]; {
		case c.Goods != goods || k.pool(goods, c.variant()) != variant || !c.mayHaveActed():
		case c.Key == "":
			changes = append(changes, c)
		case !repeated || !first.Succeeded():
			byKey[c.Key] = c
		}
	}
	for _, c := range slices.AppendSeq(changes, maps.Values(byKey)) {
		if c.Succeeded() {
			least, most = least+c.Units, most+c.Units
		} else {
			least, most = least+min(c.Units, 0), most+max(c.Units, 0)
		}
	}
	return least, most
}
