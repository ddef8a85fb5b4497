package sim

import (
	"fmt"
	"slices"
	"time"

	"seckill/test/check"
)

// maxSales is how many sales and applications there are at once. With few, calls meet.
const maxSales = 3

func yuan(minor int64) vars {
	return vars{"amount": fmt.Sprintf("%d.%02d", minor/100, minor%100), "currency": "CNY"}
}

// kinds returns the variants of some goods, or the empty one if they have none.
func (g *goods) kinds() []string {
	if len(g.variants) == 0 {
		return []string{""}
	}
	return g.variants
}

// orNull sends an empty id as null.
func orNull(id string) any {
	if id == "" {
		return nil
	}
	return id
}

func (a *actor) createGoods(of *merchant) (made *goods) {
	const stock = 20
	key := a.names.next("import")
	input := vars{"name": "Kettle", "price": yuan(9900), "idempotencyKey": key}
	if a.chance(35) {
		input["variants"] = []vars{{"name": "Small", "stock": stock}, {"name": "Large", "stock": stock, "price": yuan(12900)}, {"name": "Spare", "stock": stock}}
	} else if a.chance(80) {
		input["stock"] = stock
	}
	// An operator's goods would be the operator's own.
	by := a.sessionOf(a.accounts[of.id])
	a.call(by, request{Call: check.Call{Field: "createGoods", Key: key}, args: vars{"input": input}, made: func(c *check.Call, r reply) {
		c.Made, c.Stock = a.names.of("goods", r.Goods.ID), r.Goods.stocks()
		made = &goods{id: c.Made, merchant: of}
		for _, variant := range r.Goods.Variants {
			made.variants = append(made.variants, a.names.of("variant", variant.ID))
		}
		if last := len(made.variants) - 1; last > 0 {
			made.variants, made.spare = made.variants[:last], made.variants[last]
		}
	}})
	if made != nil {
		a.goods = append(a.goods, made)
	}
	return made
}

func (a *actor) updateGoods() {
	g := pick(a.day, a.goods)
	if g == nil {
		return
	}
	about := check.Call{Field: "updateGoods", Goods: g.id}
	input := vars{"title": a.names.next("title")}
	if a.chance(70) {
		variant := oneOf(a.day, g.kinds()...)
		about.Units, about.Variants = oneOf(a.day, -3, 5, 50), []string{variant}
		if input = (vars{"stockChange": about.Units}); variant != "" {
			input = vars{"variants": []vars{{"id": variant, "stockChange": about.Units}}}
		}
	}
	if a.chance(80) {
		about.Key = a.names.next("edit")
		input["idempotencyKey"] = about.Key
	}
	a.call(a.asMerchant(g.merchant), request{Call: about, args: vars{"id": g.id, "input": input}})
}

// drawStock gives a request a few units of each variant, and some of those a price.
func (a *actor) drawStock(g *goods, about *check.Call, input vars) {
	about.Stock = map[string]int{}
	total, variants := 0, []vars{}
	for _, variant := range g.kinds() {
		units := 1 + a.random.IntN(8/len(g.kinds()))
		about.Stock[variant], total, variants = units, total+units, append(variants, vars{"variantId": variant, "stock": units})
		if variant != "" && a.chance(50) {
			variants[len(variants)-1]["price"] = yuan(oneOf[int64](a.day, 0, 1490, 1990, 1990, 2990))
		}
	}
	if input["stock"] = total; len(g.variants) > 0 {
		input["variants"] = variants
	}
}

// drawPassUntil makes a sale one for everyone, for members only or for members first, and now and then one that makes no sense.
func (a *actor) drawPassUntil(start, end check.Moment, about *check.Call, input vars) {
	early := a.between(start+time.Second, max(end, start+time.Second))
	until := oneOf(a.day, check.Never, check.Never, check.Never, end, end, end, end+time.Second, early, early, early, start-a.upTo(time.Second))
	if about.PassUntil, input["passUntil"] = &until, nil; until != check.Never {
		input["passUntil"] = a.clock(until)
	}
}

func (a *actor) drawLimit() any { return oneOf[any](a.day, 1, 1, 1, 2, 2, 3, nil) }

func (a *actor) drawAdmission(input vars) {
	if input["admission"], input["closesAtDraw"] = "FIRST_COME", false; a.chance(45) {
		input["admission"], input["closesAtDraw"] = "LINE", a.chance(25)
	}
}

func (a *actor) submitSale() {
	if len(slices.DeleteFunc(slices.Clone(a.sales), func(s *sale) bool { return s.EndsAt < a.now() })) >= maxSales {
		return
	}
	g := pick(a.day, a.goods)
	if g == nil || a.chance(75) {
		if g = a.createGoods(oneOf(a.day, a.merchants...)); g == nil {
			return
		}
	}
	start := a.now() + a.between(-time.Second, 6*time.Second)
	end := start + a.between(12*time.Second, 35*time.Second)
	about := check.Call{Field: "submitSale", Goods: g.id, Key: a.names.next("application")}
	input := vars{
		"goodsId": g.id, "idempotencyKey": about.Key, "startsAt": a.clock(start), "endsAt": a.clock(end), "price": yuan(990),
		"perBuyerLimit": a.drawLimit(), "payWithinSeconds": oneOf(a.day, 2, 3, 5, 8, 12),
	}
	a.drawAdmission(input)
	if a.chance(6) {
		input["price"] = yuan(0)
	}
	if a.chance(3) {
		input["captchaKinds"] = []string{"PROOF_OF_WORK", "PICTURE"}
	}
	a.drawStock(g, &about, input)
	a.drawPassUntil(start, end, &about, input)
	told := a.call(a.asMerchant(g.merchant), request{Call: about, args: vars{"input": input}, made: func(c *check.Call, r reply) {
		if c.Made = r.Sale.ID; a.sale(c.Made) == nil {
			a.sales = append(a.sales, &sale{c.Sales[0], g})
		}
	}})
	if s := a.sale(told.call.Made); s != nil && a.chance(60) {
		a.approve(s)
	}
}

// changeSale sends a mutation that takes a sale's id.
func (a *actor) changeSale(by *session, s *sale, about check.Call, args vars) reply {
	about.Sale, args["id"] = s.ID, s.ID
	return a.call(by, request{Call: about, args: args})
}

func (a *actor) manageSale(s *sale, field string) {
	a.changeSale(a.asMerchant(s.goods.merchant), s, check.Call{Field: field}, vars{})
}

func (a *actor) approve(s *sale) {
	about, args := check.Call{Field: "approveSale"}, vars{}
	if a.chance(85) {
		about.Version, args["version"] = new(s.Version), s.Version
	}
	if a.changeSale(a.asOperator(), s, about, args).call.Reason == "SALE_CHANGED" {
		a.readSale(a.asOperator(), s)
	}
}

func (a *actor) reviewSale() {
	switch s := a.pickSale(a.isApplication); {
	case s == nil:
	case s.Review == "REJECTED" || s.Review == "WITHDRAWN":
		a.manageSale(s, "resubmitSale")
	case a.chance(10):
		a.changeSale(a.asOperator(), s, check.Call{Field: "rejectSale"}, vars{"reason": "Too few units"})
	default:
		a.approve(s)
	}
}

func (a *actor) withdrawSale() {
	if s := a.pickSale(a.isApplication); s != nil {
		a.manageSale(s, "withdrawSale")
		a.pause(a.upTo(2 * time.Second))
		a.manageSale(s, "resubmitSale")
	}
}

// drawWindow moves a sale's end either way, and often its start too while that is still to come.
func (a *actor) drawWindow(s *sale) (start, end check.Moment) {
	if start = s.StartsAt; start > a.now() && a.chance(60) || a.chance(5) {
		start = a.now() + a.upTo(8*time.Second)
	}
	return start, max(start, a.now()) + a.between(3*time.Second, 30*time.Second)
}

func (a *actor) updateSale() {
	s := a.pickSale(a.isApplication)
	if s == nil {
		return
	}
	about, input := check.Call{Field: "updateSale"}, vars{}
	start, end := s.StartsAt, s.EndsAt
	if a.chance(60) {
		start, end = a.drawWindow(s)
		input["startsAt"], input["endsAt"] = a.clock(start), a.clock(end)
	}
	if a.chance(30) {
		a.drawPassUntil(start, end, &about, input)
	}
	if a.chance(30) {
		a.drawStock(s.goods, &about, input)
	}
	if a.chance(30) {
		input["perBuyerLimit"] = a.drawLimit()
		a.drawAdmission(input)
	}
	a.changeSale(a.asMerchant(s.goods.merchant), s, about, vars{"input": input})
}

func (a *actor) rescheduleSale() {
	if s := a.pickSale(a.isLive); s != nil {
		start, end := a.drawWindow(s)
		a.changeSale(a.asMerchant(s.goods.merchant), s, check.Call{Field: "rescheduleSale"}, vars{"startsAt": a.clock(start), "endsAt": a.clock(end)})
	}
}

func (a *actor) setSaleStock() {
	if s := a.pickSale(func(s *sale) bool { return a.now() < s.EndsAt }); s != nil {
		variant, stock := oneOf(a.day, s.goods.kinds()...), a.random.IntN(1+12/len(s.goods.kinds()))
		about := check.Call{Field: "setSaleStock", Stock: map[string]int{variant: stock}}
		a.changeSale(a.asMerchant(s.goods.merchant), s, about, vars{"stock": stock, "variantId": orNull(variant)})
	}
}

func (a *actor) pauseSale() {
	if s := a.pickSale(a.isLive); s != nil {
		a.manageSale(s, "pauseSale")
		a.pause(a.upTo(3 * time.Second))
		a.manageSale(s, "resumeSale")
	}
}

func (a *actor) endSale() {
	if s := a.pickSale(a.isLive); s != nil {
		a.manageSale(s, "endSale")
	}
}

func (a *actor) readSale(by *session, s *sale) {
	a.changeSale(by, s, check.Call{Field: "sale"}, vars{})
}

func (a *actor) lookAtSale() {
	if s := a.pickSale(func(s *sale) bool { return a.now() < s.EndsAt }); s != nil {
		a.readSale(oneOf(a.day, a.sessions...), s)
	}
}
