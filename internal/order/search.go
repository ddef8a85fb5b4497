package order

import (
	"entgo.io/ent/dialect/sql"

	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
)

// search finds the orders that have a value in any of some places.
type search struct {
	places []place
	value  any
}

// place is a column of some rows, each of which belongs to the order with orderID.
type place struct{ rows, orderID, column string }

func inPayments(column string) place { return place{"payments p", "p.order_id", "p." + column} }

func inRefunds(column string) place {
	return place{"payments p JOIN refunds r ON r.payment_id = p.id AND r.amount > 0", "p.order_id", "r." + column}
}

func (f Filter) searches() (all []search) {
	if f.Refund != nil {
		places := []place{inPayments("refund")}
		if *f.Refund == entpayment.RefundDue || *f.Refund == entpayment.RefundFailed {
			places = append(places, inRefunds("status"))
		}
		all = append(all, search{places, *f.Refund})
	}
	if f.Reference != nil {
		all = append(all, byReference(*f.Reference))
	}
	return all
}

func byReference(reference string) search {
	return search{[]place{inPayments("reference"), inPayments("intent"), inRefunds("reference"), {"order_events e", "e.order_id", "e.reference"}}, reference}
}

// byIndex is a predicate that starts from the value, and so costs as much as there are orders that have it.
func (s search) byIndex(orders *sql.Selector) {
	orders.Where(sql.P(func(b *sql.Builder) {
		b.WriteString(orders.C(entorder.FieldID) + " IN (")
		for i, p := range s.places {
			if i > 0 {
				b.WriteString(" UNION ALL ")
			}
			b.WriteString("SELECT " + p.orderID + " FROM " + p.rows + " WHERE " + p.column + " = ").Arg(s.value)
		}
		b.WriteString(")")
	}))
}

// byOrder is a predicate that starts from each order, and so costs the same however many others have the value.
func (s search) byOrder(orders *sql.Selector) {
	each := make([]*sql.Predicate, len(s.places))
	for i, p := range s.places {
		each[i] = sql.P(func(b *sql.Builder) {
			// Adding nothing to the column keeps a planner off its index.
			b.WriteString("EXISTS (SELECT 1 FROM " + p.rows + " WHERE " + p.orderID + " = " + orders.C(entorder.FieldID) +
				" AND (" + p.column + " || '') = ").Arg(s.value).WriteString(")")
		})
	}
	orders.Where(sql.Or(each...))
}
