package sim

import (
	"time"

	"seckill/test/check"
)

// changeOrder sends a mutation that takes an order's id.
func (a *actor) changeOrder(by *session, o *check.Order, about check.Call, args vars) {
	about.Order, args["id"] = o.ID, o.ID
	a.call(by, request{Call: about, args: args})
}

func (a *actor) cancelOrder() {
	if o := a.pickOrder("UNPAID"); o != nil {
		a.changeOrder(a.asBuyerOrMerchantOf(o), o, check.Call{Field: "cancelOrder"}, vars{})
	}
}

func (a *actor) extendDeadline() {
	if o := a.pickOrder("UNPAID"); o != nil {
		a.changeOrder(a.asMerchantOf(o), o, check.Call{Field: "extendOrderDeadline"}, vars{"payBy": a.clock(o.PayBy + a.upTo(5*time.Second))})
	}
}

func (a *actor) setAddress() {
	if o := a.pickOrder("UNPAID", "PAID", "HELD"); o != nil {
		address := vars{"recipient": "The buyer", "phone": "+8613800138000", "address": a.names.next("street")}
		a.changeOrder(a.asBuyerOrMerchantOf(o), o, check.Call{Field: "setOrderAddress"}, vars{"input": address})
	}
}

// shipOrder takes its time to pack, and mostly sends the version that it read before.
func (a *actor) shipOrder() {
	o := a.pickOrder("PAID", "HELD", "SHIPPED")
	if o == nil {
		return
	}
	about := check.Call{Field: "shipOrder", Key: a.names.next("parcel")}
	args := vars{"carrier": "Post", "trackingNumber": about.Key}
	if a.chance(80) {
		about.Version, args["version"] = new(o.Version), o.Version
	}
	a.pause(a.upTo(300 * time.Millisecond))
	a.changeOrder(a.asMerchantOf(o), o, about, args)
}

func (a *actor) confirmReceipt() {
	if o := a.pickOrder("SHIPPED"); o != nil {
		a.changeOrder(a.asBuyerOf(o), o, check.Call{Field: "confirmReceipt"}, vars{})
	}
}

func (a *actor) readOrder(by *session, id string) {
	a.call(by, request{Call: check.Call{Field: "order", Order: id}, args: vars{"id": id}})
}

// lookAtOrder is as often a look by someone whose order it is not.
func (a *actor) lookAtOrder() {
	switch o := a.pickOrder("UNPAID", "PAID", "HELD", "SHIPPED", "REFUNDED"); {
	case o == nil:
	case a.chance(50):
		a.readOrder(a.asBuyerOrMerchantOf(o), o.ID)
	case a.chance(60):
		a.readOrder(oneOf(a.day, a.sessions...), o.ID)
	default:
		a.call(oneOf(a.day, a.sessions...), request{Call: check.Call{Field: "merchantOrders", Sale: o.Sale}, args: vars{"saleId": o.Sale, "first": 5}})
	}
}
