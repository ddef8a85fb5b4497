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
	// theBuyer is that of the order, and theMerchant its merchant, their staff or an operator. theMerchant is also that of a sale, goods or a feed.
	theBuyer
	theMerchant
	theBuyerOrMerchant
	// theTarget is the account that the call names, or an operator.
	theTarget
	// anyShop is a merchant, an operator or staff, and shopOwners are the first two.
	anyShop
	shopOwners
	// theOwner is the merchant in person or an operator. theEmployer is also the account itself that the call, or its key, is about.
	theOwner
	theEmployer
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

	"logout updateProfile changePassword me acceptInvitation":         {who: signedIn},
	"requestCaptcha requestPath purchase joinLine leaveLine myOrders": {signedIn, "ORDERS"},
	"deleteAccount":               {who: theTarget},
	"startPayment":                {theBuyer, "PAYMENTS"},
	"confirmReceipt":              {theBuyer, "ORDERS"},
	"cancelOrder setOrderAddress": {theBuyerOrMerchant, "ORDERS"},

	"createGoods importSales": {anyShop, "CATALOG"},
	"updateGoods submitSale updateSale withdrawSale resubmitSale setSaleStock pauseSale resumeSale rescheduleSale endSale": {theMerchant, "CATALOG"},
	"markOrderPaid extendOrderDeadline refundOrder retryRefund":                                                            {theMerchant, "PAYMENTS"},
	"shipOrder shipOrders replayWebhook orderEvents":                                                                       {theMerchant, "ORDERS"},
	"disqualify":                   {theMerchant, "ENTRANTS"},
	"rotatePassSecret":             {who: theOwner},
	"createApiKey":                 {who: anyShop},
	"inviteStaff revokeInvitation": {who: shopOwners},
	"removeStaff revokeApiKey":     {who: theEmployer},

	"approveSale approveSales rejectSale": {operators, "CATALOG"},
	"deleteWebhook":                       {operators, "ORDERS"},
	"createWebhook rotateWebhookSecret createUser setUserRole resetPassword suspendUser unsuspendUser": {who: operators},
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

// roles returns those that an account can have had during a call.
func (k *checker) roles(account string, c Call) []string {
	first := "BUYER"
	if slices.Contains(k.Operators, account) {
		first = "OPERATOR"
	}
	given := writes(k, func(w Call) (string, bool) { return w.Role, w.targets(account) }, "setUserRole")
	return possible(k, first, given, c.Sent-PromisedWithin, c.Answered)
}

func manages(c Call, role, merchant string) bool {
	return role == "OPERATOR" || (role == "MERCHANT" && c.Caller == merchant)
}

// maySee reports whether the caller can have managed a merchant's shop, or worked there with one of some scopes.
func (k *checker) maySee(c Call, merchant string, scopes ...string) bool {
	return slices.ContainsFunc(k.standings(c), func(s standing) bool {
		has := func(scope string) bool { return slices.Contains(s.job.Scopes, scope) }
		return manages(c, s.role, merchant) || (s.job.Caller == merchant && slices.ContainsFunc(scopes, has))
	})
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

func (k *checker) isParty(c Call, s standing, r right) bool {
	switch role := s.role; r.who {
	case signedIn:
		return c.Caller != ""
	case theBuyer:
		return c.Caller == k.orders[c.Order].Buyer
	case theMerchant:
		return manages(c, role, k.merchantOf(c)) || (s.job.Caller == k.merchantOf(c) && s.grants(c.Field, r.scope))
	case theOwner:
		return manages(c, role, k.merchantOf(c))
	case theEmployer:
		account := k.merchantOf(c)
		own := account == c.Caller && (c.Field == "removeStaff" || k.isParty(c, s, right{who: anyShop}))
		return own || role == "OPERATOR" || (role == "MERCHANT" && k.mayDismiss(c, account))
	case theBuyerOrMerchant:
		return k.isParty(c, s, right{theBuyer, r.scope}) || k.isParty(c, s, right{theMerchant, r.scope})
	case theTarget:
		return c.targets(c.Caller) || role == "OPERATOR"
	case anyShop:
		return s.hasOwnShop() || (s.job.Caller != "" && (r.scope == "" || s.grants(c.Field, r.scope)))
	case shopOwners:
		return s.hasOwnShop()
	case operators:
		return role == "OPERATOR"
	default:
		return true
	}
}

// callersHaveTheRight wants a call to succeed only for its party, and not to be denied to them.
func (k *checker) callersHaveTheRight() {
	for field, calls := range k.byField {
		r, _ := rightTo(field)
		for _, c := range calls {
			denied := c.Code == "FORBIDDEN" || (c.Code == "NOT_FOUND" && c.Order != "")
			if r.who == anyone || (!c.Succeeded() && !denied) {
				continue
			}
			standings := k.standings(c)
			allowed := keep(standings, func(s standing) bool { return k.isParty(c, s, r) })
			// A reply about an order shows its buyer, for which staff need ORDERS whatever the call.
			mayRead := func(s standing) bool {
				return c.Order == "" || slices.Contains(s.job.Scopes, "ORDERS") || k.isParty(c, standing{role: s.role}, r)
			}
			key := k.opening(c.Session)
			isKey := key.Field == "createApiKey"
			outOfScope := !slices.Contains(key.Scopes, r.scope) || (key.ReadOnly && !slices.Contains(queries, field))
			switch {
			case denied && !isKey && len(keep(allowed, mayRead)) == len(standings):
				k.blame(Rights, c, "the caller had the right to this")
			case denied:
			case len(allowed) == 0:
				k.blame(Rights, c, "the caller had no right to this")
			case isKey && field != "me" && outOfScope:
				k.blame(Rights, c, "%s was not made for this", c.Session)
			}
		}
	}
}

func (k *checker) repliesShowOnlyWhatIsTheirs() {
	for _, c := range k.Calls {
		for _, o := range c.Orders {
			if c.Caller != o.Buyer && !k.maySee(c, k.sales[o.Sale].Merchant, "ORDERS") {
				k.blame(Rights, c, "%s is someone else's", o.ID)
			}
		}
		for _, p := range c.Places {
			if c.Caller != p.Buyer && !k.maySee(c, k.sales[p.Sale].Merchant, "ENTRANTS") {
				k.blame(Rights, c, "%s is someone else's", p.Ticket)
			}
		}
		for _, s := range c.Sales {
			if !s.approved() && !k.maySee(c, k.sales[s.ID].Merchant, "CATALOG", "ENTRANTS") {
				k.blame(Rights, c, "%s is not public", s.ID)
			}
		}
	}
}
