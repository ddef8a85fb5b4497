package check

import (
	"cmp"
	"slices"
	"strings"
)

// party is who may call a field, by their relation to what the call is about.
type party int

const (
	anyone party = iota
	signedIn
	// theBuyer is that of the order, and theShop its merchant or an operator. theShop is also that of a sale, goods or a feed.
	theBuyer
	theShop
	theBuyerOrTheShop
	// theTarget is the account that the call names, or an operator.
	theTarget
	staff
	operators
)

// right is what the manual says of a field. Without a scope, no API key may call it.
type right struct {
	who   party
	scope string
}

// rights has every mutation, and the queries that need a session. Fields with the same right share a key.
var rights = map[string]right{
	"register login loginWithToken requestPhoneCode recoverAccount refreshSession": {who: anyone},

	"logout updateProfile changePassword me":                          {who: signedIn},
	"requestCaptcha requestPath purchase joinLine leaveLine myOrders": {signedIn, "ORDERS"},
	"deleteAccount":               {who: theTarget},
	"startPayment":                {theBuyer, "PAYMENTS"},
	"confirmReceipt":              {theBuyer, "ORDERS"},
	"cancelOrder setOrderAddress": {theBuyerOrTheShop, "ORDERS"},

	"createGoods": {staff, "CATALOG"},
	"updateGoods submitSale updateSale withdrawSale resubmitSale setSaleStock pauseSale resumeSale rescheduleSale endSale": {theShop, "CATALOG"},
	"markOrderPaid extendOrderDeadline refundOrder retryRefund":                                                            {theShop, "PAYMENTS"},
	"shipOrder replayWebhook orderEvents":                                                                                  {theShop, "ORDERS"},
	"disqualify":                                                                                                           {theShop, "ENTRANTS"},
	"rotatePassSecret revokeApiKey":                                                                                        {who: theShop},
	"createApiKey":                                                                                                         {who: staff},

	"approveSale rejectSale": {operators, "CATALOG"},
	"deleteWebhook":          {operators, "ORDERS"},
	"createWebhook rotateWebhookSecret setUserRole resetPassword suspendUser unsuspendUser": {who: operators},
}

// queries are the fields in rights that a read-only key may call.
var queries = []string{"me", "myOrders", "orderEvents"}

func rightTo(field string) (right, bool) {
	for fields, r := range rights {
		if slices.Contains(strings.Fields(fields), field) {
			return r, true
		}
	}
	return right{}, false
}

// KnowsRightTo reports whether the checks know who may call a field.
func KnowsRightTo(field string) bool {
	_, known := rightTo(field)
	return known
}

// mayBe reports whether a caller can have had one of some roles during a call.
func (k *checker) mayBe(c Call, roles ...string) bool {
	first := "BUYER"
	if slices.Contains(k.Operators, c.Caller) {
		first = "OPERATOR"
	}
	given := writes(k, func(w Call) (string, bool) { return w.Role, w.targets(c.Caller) }, "setUserRole")
	return slices.ContainsFunc(possible(k, first, given, c.Sent-PromisedWithin, c.Answered), func(role string) bool { return slices.Contains(roles, role) })
}

func (k *checker) mayManage(c Call, merchant string) bool {
	return k.mayBe(c, "OPERATOR") || (c.Caller == merchant && k.mayBe(c, "MERCHANT"))
}

// merchantOf returns whose order, sale, goods, key or feed a call is about.
func (k *checker) merchantOf(c Call) string {
	if s, found := k.sales[cmp.Or(k.orders[c.Order].Sale, c.Sale)]; found {
		return s.Merchant
	}
	if i := slices.IndexFunc(k.Goods, func(g Goods) bool { return g.ID == c.Goods }); i >= 0 {
		return k.Goods[i].Merchant
	}
	target := cmp.Or(c.Targets...)
	return cmp.Or(k.opening(target).Caller, target)
}

func (k *checker) isParty(c Call, who party) bool {
	switch who {
	case signedIn:
		return c.Caller != ""
	case theBuyer:
		return c.Caller == k.orders[c.Order].Buyer
	case theShop:
		return k.mayManage(c, k.merchantOf(c))
	case theBuyerOrTheShop:
		return k.isParty(c, theBuyer) || k.isParty(c, theShop)
	case theTarget:
		return c.targets(c.Caller) || k.isParty(c, operators)
	case staff:
		return k.mayBe(c, "MERCHANT", "OPERATOR")
	case operators:
		return k.mayBe(c, "OPERATOR")
	default:
		return true
	}
}

func (k *checker) callersHaveTheRight() {
	for field, calls := range k.byField {
		r, _ := rightTo(field)
		for _, c := range calls {
			if !c.Succeeded() || r.who == anyone {
				continue
			}
			key := k.opening(c.Session)
			outOfScope := !slices.Contains(key.Scopes, r.scope) || (key.ReadOnly && !slices.Contains(queries, field))
			if !k.isParty(c, r.who) {
				k.blame(Rights, c, "the caller had no right to this")
			} else if key.Field == "createApiKey" && field != "me" && outOfScope {
				k.blame(Rights, c, "%s was not made for this", c.Session)
			}
		}
	}
}

func (k *checker) repliesShowOnlyWhatIsTheirs() {
	for _, c := range k.Calls {
		for _, o := range c.Orders {
			if c.Caller != o.Buyer && !k.mayManage(c, k.sales[o.Sale].Merchant) {
				k.blame(Rights, c, "%s is someone else's", o.ID)
			}
		}
		for _, p := range c.Places {
			if c.Caller != p.Buyer && !k.mayManage(c, k.sales[p.Sale].Merchant) {
				k.blame(Rights, c, "%s is someone else's", p.Ticket)
			}
		}
		for _, s := range c.Sales {
			if !s.approved() && !k.mayManage(c, k.sales[s.ID].Merchant) {
				k.blame(Rights, c, "%s is not public", s.ID)
			}
		}
	}
}
