package sim

import (
	"context"
	"fmt"
)

// openShop makes the people of the day, and its first sales.
func (a *actor) openShop() {
	a.operator = &user{name: "operator", phone: "+8613900000001"}
	a.must(a.settings().AddUser(context.Background(), a.operator.phone, "operator", password))
	a.startInstance()
	a.history.Operators = []string{a.sessionOf(a.operator).account}

	for i := range 2 {
		of := &merchant{id: a.sessionOf(&user{name: fmt.Sprint("merchant", i+1)}).account}
		a.merchants = append(a.merchants, of)
		a.actOn(of.id, "setUserRole", vars{"role": "MERCHANT"})
		of.start = a.readPage(a.asMerchant(of), of.id, "", "", 1).FeedEventConnection.PageInfo.EndCursor
		if a.chance(90) {
			a.rotate(of)
		}
	}
	// The same buyers come again and again, and most of them are one person's accounts.
	for i, person := range []string{"person1", "person1", "person1", "person2", "person2", "person3"}[:4+a.random.IntN(3)] {
		a.buyers = append(a.buyers, &user{name: fmt.Sprint("buyer", i+1), person: person})
	}
	// Hashing a password costs as much as dozens of calls, so few buyers have one.
	if a.chance(30) {
		oneOf(a.day, a.buyers...).phone = "+8613900000002"
	}
	for range maxSales {
		a.submitSale()
	}
}
