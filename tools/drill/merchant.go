package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"seckill/test/check"
)

const (
	firstStock    = 40
	perBuyerLimit = 3
	unitPrice     = 10
	payWithin     = 3 * time.Second
	saleLength    = 24 * time.Hour
)

// sale is one that is open. Without variants, it has one whose id is empty.
type sale struct {
	id       string
	variants []string
}

func (s sale) anyVariant(random *rand.Rand) string { return s.variants[random.IntN(len(s.variants))] }

// terms are what differs between sales. passesFor counts from the start, and is zero for a sale without passes.
type terms struct {
	admission       string
	stock, variants int
	start           time.Time
	passesFor       time.Duration
	closesAtDraw    bool
}

func yuan(amount int) variables { return variables{"amount": strconv.Itoa(amount), "currency": "CNY"} }

// manage is a call of the operator's that must succeed.
func (d *drill) manage(ctx context.Context, c call, operation string, given variables) (reply, error) {
	c.Caller = d.operator
	told := d.ask(ctx, c, operation, given)
	if !told.Succeeded() {
		return told, fmt.Errorf("%v", told.call)
	}
	return told, nil
}

// openSales gives even seeds variants. The first sale is for members only, or on every third seed for members first.
// On every fifth, the line closes at the draw.
func (d *drill) openSales(ctx context.Context, password string, seed uint64, length time.Duration) error {
	login, err := d.manage(ctx, call{Field: "login"}, `mutation($input: LoginInput!) { login(input: $input) { session { accessToken user { id } } `+refusalFields+` } }`,
		variables{"input": variables{"phone": operatorPhone, "password": password}})
	if err != nil {
		return err
	}
	d.operator = login.answer.Session.User.ID
	d.tokens[d.operator], d.notes.Operators = login.answer.Session.AccessToken, []string{d.operator}
	rotated, err := d.manage(ctx, call{Field: "rotatePassSecret", Targets: []string{d.operator}}, `mutation { rotatePassSecret { secret `+refusalFields+` } }`, nil)
	if err != nil {
		return err
	}
	d.passSecret = rotated.Secret

	first := terms{admission: "FIRST_COME", stock: firstStock, start: time.Now(), passesFor: saleLength}
	if seed%2 == 0 {
		first.variants = 2
	}
	if seed%3 == 0 {
		first.passesFor = check.PromisedWithin + length/2
	}
	if d.sale, err = d.putOnSale(ctx, first); err != nil {
		return err
	}
	// Other instances learn of both sales within the promised time.
	d.opened = time.Now().Add(check.PromisedWithin)
	d.line, err = d.putOnSale(ctx, terms{
		admission: "LINE", stock: max(int(length/lineUnitEvery), 4), variants: first.variants, start: d.opened.Add(drawAfter), closesAtDraw: seed%5 == 0,
	})
	pause(ctx, time.Until(d.opened))
	return err
}

func (d *drill) putOnSale(ctx context.Context, t terms) (sale, error) {
	var described, offered []variables
	for i := range t.variants {
		described = append(described, variables{"name": fmt.Sprint("Size ", i)})
	}
	created, err := d.manage(ctx, call{Field: "createGoods"}, `mutation($input: GoodsInput!) { createGoods(input: $input) { goods { id variants { id } } `+refusalFields+` } }`,
		variables{"input": variables{"name": "Drill kettle", "price": yuan(2 * unitPrice), "variants": described}})
	if err != nil {
		return sale{}, err
	}
	s := sale{variants: idsOf(created.answer.Goods.Variants)}
	each := t.stock / max(t.variants, 1)
	for _, id := range s.variants {
		offered = append(offered, variables{"variantId": id, "stock": each})
	}
	if t.variants == 0 {
		s.variants = []string{""}
	}
	submission := call{Field: "submitSale", Goods: created.answer.Goods.ID, Stock: map[string]int{}}
	for _, id := range s.variants {
		submission.Stock[id] = each
	}
	start := t.start.Truncate(time.Millisecond)
	input := variables{
		"goodsId": submission.Goods, "price": yuan(unitPrice), "stock": each * len(s.variants), "variants": offered, "admission": t.admission, "closesAtDraw": t.closesAtDraw,
		"perBuyerLimit": perBuyerLimit, "payWithinSeconds": payWithin / time.Second, "startsAt": start, "endsAt": start.Add(saleLength),
	}
	if until := start.Add(t.passesFor).Truncate(time.Millisecond); t.passesFor > 0 {
		input["passUntil"], submission.PassUntil = until, new(d.notes.at(until))
	}
	submitted, err := d.manage(ctx, submission, `mutation($input: SaleInput!) { submitSale(input: $input) `+salePayload+` }`, variables{"input": input})
	if err != nil {
		return sale{}, err
	}
	s.id = submitted.Made
	return s, d.changeSale(ctx, "approveSale", s)
}

func (d *drill) changeSale(ctx context.Context, field string, s sale) error {
	_, err := d.manage(ctx, call{Field: field, Sale: s.id}, `mutation($id: ID!) { `+field+`(id: $id) `+salePayload+` }`, variables{"id": s.id})
	return err
}

// restock adds units in waves, so that the sale is sold out about half the time.
// Each total is sent until it is confirmed, and the stock only ever rises.
func (d *drill) restock(ctx context.Context, random *rand.Rand, until moment) {
	for added := map[string]int{}; pause(ctx, between(random, time.Second, 4*time.Second)) && d.elapsed() < until; {
		variant := d.sale.anyVariant(random)
		added[variant] += 1 + random.IntN(firstStock)
		stock := firstStock/len(d.sale.variants) + added[variant]
		d.ask(ctx, call{Field: "setSaleStock", Caller: d.operator, Sale: d.sale.id, Stock: map[string]int{variant: stock}},
			`mutation($id: ID!, $stock: Int!, $variant: ID) { setSaleStock(id: $id, stock: $stock, variantId: $variant) { `+refusalFields+` } }`,
			variables{"id": d.sale.id, "stock": stock, "variant": orNull(variant)})
	}
}

// allPaid reports whether every unit is in a paid order.
func (d *drill) allPaid(ctx context.Context) bool {
	told, _ := d.manage(ctx, call{Field: "sale", Sale: d.sale.id}, `query($id: ID!) { sale(id: $id) { `+saleFields+` remaining unpaid } }`, variables{"id": d.sale.id})
	return told.answer.Sale != nil && told.answer.Sale.Remaining+told.answer.Sale.Unpaid == 0
}
