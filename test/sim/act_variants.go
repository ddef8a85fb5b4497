package sim

import (
	"slices"

	"seckill/test/check"
)

// editGoods sends an edit that adds no units and takes none away.
func (a *actor) editGoods(g *goods, input vars, made func(*check.Call, reply)) {
	about := check.Call{Field: "updateGoods", Goods: g.id, Key: a.names.next("edit")}
	input["idempotencyKey"] = about.Key
	a.call(a.asMerchant(g.merchant), request{Call: about, args: vars{"id": g.id, "input": input}, made: made})
}

// offerFromNowOn changes the variants of further sales. Those that exist keep the goods as they knew them.
func (a *actor) offerFromNowOn(g *goods, variants []string) {
	if i := slices.Index(a.goods, g); i >= 0 {
		a.goods[i] = &goods{id: g.id, merchant: g.merchant, variants: variants, spare: g.spare}
	}
}

// changeSKU sends no key, so that each repeat sets the SKU again.
func (a *actor) changeSKU() {
	if s := a.pickSale(a.isLive); s != nil {
		about := check.Call{Field: "updateGoods", Goods: s.goods.id, SKU: a.names.next("sku")}
		a.call(a.asMerchant(s.goods.merchant), request{Call: about, args: vars{"id": s.goods.id, "input": vars{"sku": about.SKU}}})
	}
}

// arrangeVariants moves a variant, or tries to remove one.
func (a *actor) arrangeVariants() {
	g := pick(a.day, a.goods, func(g *goods) bool { return g.spare != "" && len(g.variants) > 1 })
	if g == nil {
		return
	}
	variant := oneOf(a.day, append([]string{g.spare}, g.variants...)...)
	if a.chance(40) {
		a.editGoods(g, vars{"variants": []vars{{"id": variant, "position": 1 + a.random.IntN(3)}}}, nil)
		return
	}
	a.editGoods(g, vars{"variants": []vars{{"id": variant, "remove": true}}}, func(*check.Call, reply) {
		a.offerFromNowOn(g, slices.DeleteFunc(slices.Clone(g.variants), func(other string) bool { return other == variant }))
	})
}

// splitGoods shares the units of plain goods out among their first variants. It then refunds an older order, and assigns what comes back.
func (a *actor) splitGoods() {
	g := pick(a.day, a.goods, func(g *goods) bool { return len(g.variants) == 0 }, func(g *goods) bool {
		return !slices.ContainsFunc(a.sales, func(s *sale) bool { return s.goods == g && a.now() < s.EndsAt })
	})
	if g == nil {
		return
	}
	read := a.call(a.asOperator(), request{Call: check.Call{Field: "goodsDetail", Goods: g.id}, args: vars{"id": g.id}}).Goods
	if read == nil || read.Stock == nil {
		return
	}
	stock := *read.Stock
	var variants []string
	// With a stockChange the goods' stock must be the variants' sum, so the call is refused if that has moved since it was read.
	input := vars{"stockChange": 0, "variants": []vars{{"name": "Red", "stock": stock / 2}, {"name": "Blue", "stock": stock - stock/2}}}
	a.editGoods(g, input, func(_ *check.Call, r reply) {
		variants = nil
		for _, variant := range r.Goods.Variants {
			variants = append(variants, a.names.of("variant", variant.ID))
		}
		a.offerFromNowOn(g, variants)
	})
	o := pick(a.day, a.orders, func(o *check.Order) bool { return o.Status == "PAID" && a.sale(o.Sale).goods == g })
	if len(variants) > 0 && o != nil {
		a.changeOrder(a.asMerchantOf(o), o, check.Call{Field: "refundOrder"}, vars{})
		a.editGoods(g, vars{"variants": []vars{{"id": variants[0], "assign": 1}}}, nil)
	}
}
