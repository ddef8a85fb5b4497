package sim

import (
	"fmt"

	"seckill/test/check"
)

// A table or a list of one row must do what the single mutation does, so the history has it as a call of that.

func (a *actor) importSales() {
	s := a.pickSale(a.isApplication)
	if s == nil {
		return
	}
	about, units := check.Call{Field: "updateSale", Via: "importSales", Sale: s.ID}, ""
	if len(s.goods.variants) == 0 {
		about.Stock = map[string]int{"": 1 + a.random.IntN(8)}
		units = fmt.Sprint(about.Stock[""])
	}
	table := fmt.Sprintf("sale_id,units,pay_within_seconds\n%s,%s,%d", s.ID, units, oneOf(a.day, 2, 3, 5, 8, 12))
	a.call(a.asMerchant(s.goods.merchant), request{Call: about, args: vars{"input": vars{"table": table, "timeZone": "UTC"}}})
	a.readSale(a.asOperator(), s)
}

func (a *actor) approveSales() {
	if s := a.pickSale(a.isApplication); s != nil {
		about := check.Call{Field: "approveSale", Via: "approveSales", Sale: s.ID, Version: new(s.Version)}
		a.call(a.asOperator(), request{Call: about, args: vars{"sales": []vars{{"id": s.ID, "version": s.Version}}}})
	}
}

func (a *actor) shipOrders() {
	o := a.pickOrder("PAID", "HELD", "SHIPPED")
	if o == nil {
		return
	}
	about := check.Call{Field: "shipOrder", Via: "shipOrders", Order: o.ID, Key: a.names.next("parcel")}
	table := fmt.Sprintf("order_id,tracking_number,version\n%s,%s,%d", o.ID, about.Key, o.Version)
	a.call(a.asMerchantOf(o), request{Call: about, args: vars{"input": vars{"table": table, "carrier": "Post", "correct": a.chance(50)}}})
	a.readOrder(a.asOperator(), o.ID)
}

// single returns the reply to a table or a list of one row as the single mutation would give it.
func (r reply) single() reply {
	if len(r.Results) > 0 {
		return r.Results[0]
	}
	for _, row := range r.Rows {
		for _, problem := range row.Problems {
			r.UserErrors = append(r.UserErrors, problem.Error)
		}
	}
	return r
}
