package apptest

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

// verdicts are what these get, in this order: nobody, the buyer, another buyer,
// the merchant, another merchant and an operator. Besides the codes of errors
// there are ok, and nothing for a null or an empty list.
type verdicts [6]string

// rights has a row for every root field of the schema. Each $name is made anew
// for every call, by stage.prop. A mutation with no selection gets its userErrors.
func rights() map[string]verdicts {
	const ok, nothing, who, no, unknown = "ok", "nothing", "UNAUTHENTICATED", "FORBIDDEN", "NOT_FOUND"
	const off = "INVALID_CREDENTIALS" // The shop has no identity provider.
	const unset = "INVALID_STATE"     // Nor does it send phone codes.
	var (
		anyone    = verdicts{ok, ok, ok, ok, ok, ok}
		noCodes   = verdicts{unset, unset, unset, unset, unset, unset}
		users     = verdicts{who, ok, ok, ok, ok, ok}
		merchants = verdicts{who, no, no, ok, ok, ok}
		owner     = verdicts{who, no, no, ok, unknown, ok}
		ownRows   = verdicts{who, no, no, ok, nothing, ok}
		operators = verdicts{who, no, no, no, no, ok}
		parties   = verdicts{who, ok, unknown, ok, unknown, ok}
		buyer     = verdicts{who, ok, unknown, no, unknown, no}
	)
	return map[string]verdicts{
		`serverTime`:                       anyone,
		`paymentProvider`:                  anyone,
		`goods { nodes { id } }`:           anyone,
		`sales { nodes { id } }`:           anyone,
		`goodsDetail(id: $goods) { id }`:   {nothing, nothing, nothing, ok, nothing, ok},
		`sale(id: $open) { id }`:           anyone,
		`sale(id: $pending) { id }`:        {nothing, nothing, nothing, ok, nothing, ok},
		`saleStatus(saleId: $open) { id }`: anyone,

		`register(input: {phone: $newPhone, password: $password})`: anyone,
		`login(input: {phone: $phone, password: $password})`:       anyone,
		`refreshSession(refreshToken: $refreshToken)`:              anyone,

		`signInMethods { register }`:                                            anyone,
		`requestPhoneCode(phone: $phone)`:                                       noCodes,
		`recoverAccount(phone: $phone, code: "123456", newPassword: $password)`: noCodes,

		`logout`:    users,
		`me { id }`: {nothing, ok, ok, ok, ok, ok},
		`updateProfile(input: {nickname: "New"})`:                            users,
		`changePassword(currentPassword: $password, newPassword: $password)`: users,

		`requestCaptcha(input: {saleId: $guarded})`:     users,
		`requestPath(input: {saleId: $open})`:           users,
		`purchase(input: {saleId: $sold, path: $path})`: {who, ok, "INVALID_PATH", "INVALID_PATH", "INVALID_PATH", "INVALID_PATH"},
		`purchaseResult(purchaseId: $purchase) { id }`:  {who, ok, nothing, nothing, nothing, nothing},
		`orderResult(purchaseId: $purchase) { id }`:     {who, ok, unknown, unknown, unknown, unknown},

		`order(id: $unpaid) { id }`:                                     {who, ok, nothing, ok, nothing, ok},
		`myOrders(saleId: $sold) { nodes { id } }`:                      {who, ok, nothing, nothing, nothing, nothing},
		`orderStatus(orderId: $unpaid) { id }`:                          parties,
		`cancelOrder(id: $unpaid)`:                                      parties,
		`setOrderAddress(id: $unpaid, input: $address)`:                 parties,
		`startPayment(orderId: $unpaid)`:                                buyer,
		`confirmReceipt(id: $shipped)`:                                  buyer,
		`markOrderPaid(id: $unpaid, reference: "cash", amount: $price)`: owner,
		`extendOrderDeadline(id: $unpaid, payBy: $soon)`:                owner,
		`refundOrder(id: $paid)`:                                        owner,
		`retryRefund(paymentId: $payment)`:                              {who, no, no, "INVALID_STATE", unknown, "INVALID_STATE"},
		`shipOrder(id: $paid, carrier: "SF", trackingNumber: "1")`:      owner,

		`createGoods(input: {name: "Cup", price: $price})`:                                               merchants,
		`updateGoods(id: $goods, input: {name: "Cup"})`:                                                  owner,
		`submitSale(input: {goodsId: $goods, price: $price, stock: 1, startsAt: $soon, endsAt: $later})`: owner,
		`updateSale(id: $pending, input: {stock: 2})`:                                                    owner,
		`withdrawSale(id: $pending)`:                                                                     owner,
		`resubmitSale(id: $rejected)`:                                                                    owner,
		`rescheduleSale(id: $upcoming, startsAt: $soon, endsAt: $later)`:                                 owner,
		`setSaleStock(id: $open, stock: 2)`:                                                              owner,
		`pauseSale(id: $open)`:                                                                           owner,
		`resumeSale(id: $open)`:                                                                          owner,
		`endSale(id: $open)`:                                                                             owner,
		`myGoods(search: "Teapot") { nodes { id } }`:                                                     ownRows,
		`mySales(review: [APPROVED]) { nodes { id } }`:                                                   ownRows,
		`merchantOrders(saleId: $sold) { nodes { id } }`:                                                 ownRows,

		`joinLine(input: {saleId: $line})`:      users,
		`leaveLine(saleId: $line)`:              {who, ok, unknown, unknown, unknown, unknown},
		`myPlace(saleId: $line) { ticket }`:     {who, ok, nothing, nothing, nothing, nothing},
		`placeStatus(saleId: $line) { ticket }`: {who, ok, unknown, unknown, unknown, unknown},

		`passRefusal(saleId: $open, pass: "none is needed") { code }`: {who, nothing, nothing, nothing, nothing, nothing},

		`rotatePassSecret(merchantId: $merchant)`:                        {who, no, no, ok, no, ok},
		`disqualify(saleId: $open, buyerIds: [$user], reason: "A ring")`: owner,

		`ordersToShip(merchantId: $merchant)`: {who, no, no, ok, no, ok},

		`salesTable(timeZone: "UTC", merchantId: $merchant)`: {who, no, no, ok, no, ok},
		`salesTableTemplate`: merchants,
		`importSales(input: {table: "sku,start\nA,2040-01-31 10:00", timeZone: "UTC"})`: merchants,
		`shipOrders(input: {table: "order_id,tracking_number\nA,1"})`:                   merchants,
		`approveSales(sales: [{id: $pending, version: 1}])`:                             operators,

		`loginWithToken(token: "none")`:                 {off, off, off, off, off, off},
		`createApiKey(input: {name: "Warehouse"})`:      merchants,
		`apiKeys(ownerId: $merchant) { id }`:            {who, no, no, ok, no, ok},
		`revokeApiKey(id: $key)`:                        owner,
		`deleteAccount(id: $user)`:                      operators,
		`userByExternalId(externalId: "nobody") { id }`: {who, no, no, no, no, nothing},

		`orderEvents(first: 1, merchantId: $merchant) { nodes { id } }`:      {who, no, no, ok, no, ok},
		`webhooks(merchantId: $merchant) { id }`:                             {who, no, no, ok, no, ok},
		`createWebhook(input: {merchantId: $otherMerchant, url: $endpoint})`: operators,
		`rotateWebhookSecret(id: $webhook)`:                                  operators,
		`deleteWebhook(id: $webhook)`:                                        operators,
		`replayWebhook(id: $webhook)`:                                        owner,

		`reviewQueue { nodes { id } }`:                             operators,
		`approveSale(id: $pending)`:                                operators,
		`rejectSale(id: $pending, reason: "No")`:                   operators,
		`userByPhone(phone: $phone) { id }`:                        operators,
		`setUserRole(id: $user, role: MERCHANT)`:                   operators,
		`resetPassword(id: $user, newPassword: $password)`:         operators,
		`suspendUser(id: $user)`:                                   operators,
		`createUser(phone: "+8613700009999", password: $password)`: operators,
		`unsuspendUser(id: $user)`:                                 operators,
		`staff(merchantId: $merchant) { active }`:                  {who, no, no, ok, no, ok},
		`invitations { id }`:                                       merchants,
		`inviteStaff(input: {})`:                                   merchants,
		`revokeInvitation(id: $invitation)`:                        merchants,
		`acceptInvitation(secret: "none")`:                         {who, unknown, unknown, unknown, unknown, unknown},
		`removeStaff(userId: $staff)`:                              owner,
		`users { nodes { id } }`:                                   operators,
	}
}

func TestEveryOperationAgainstEveryRole(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	in := s.serve(withSandbox, "SECKILL_BUYER_RATE=0")
	kinds := rootFields(in)
	var phones []string
	callers := []client{in.anonymous()}
	for _, role := range []string{"buyer", "buyer", "merchant", "merchant", "operator"} {
		phones = append(phones, s.addUser(role))
		callers = append(callers, in.login(phones[len(phones)-1]))
	}
	set := stage{shop: s, in: in, callers: callers}
	set.sold = set.approved(set.pending(10_000, vars{"perBuyerLimit": nil}))
	set.purchase()
	set.pending(1)

	tested := map[string]bool{}
	for field, want := range rights() {
		name := regexp.MustCompile(`^\w+`).FindString(field)
		tested[name] = true
		require.Contains(t, kinds, name)
		var got verdicts
		for i := range callers {
			got[i] = callers[i].verdict(kinds[name], os.Expand(field, set.prop))
			if name == "logout" && i > 0 {
				callers[i] = in.login(phones[i-1])
			}
		}
		assert.Equal(t, want, got, field)
	}
	for name := range kinds {
		assert.True(t, tested[name], "add a row for %s to rights", name)
	}
	s.audit()
}

// rootFields says of each whether it is a query, a mutation or a subscription.
func rootFields(in *instance) map[string]string {
	const query = `{ __schema { query: queryType { ...F } mutation: mutationType { ...F } subscription: subscriptionType { ...F } } }
		fragment F on __Type { fields(includeDeprecated: true) { name } }`
	kinds := map[string]string{}
	for kind, root := range must[map[string]struct{ Fields []struct{ Name string } }](in.anonymous(), query, nil) {
		for _, field := range root.Fields {
			kinds[field.Name] = kind
		}
	}
	return kinds
}

func (c client) verdict(kind, field string) string {
	if kind == "mutation" && !strings.HasSuffix(field, "}") {
		field += " { userErrors { code } }"
	}
	var r response
	if query := kind + " { " + field + " }"; kind == "subscription" {
		r = c.connect().subscribe(query, nil).event()
	} else {
		var err error
		r, err = c.send(query, nil)
		require.NoError(c.in.t, err)
	}
	value, err := decode[any](r)
	if err == nil && (value == nil || strings.Contains(string(r.Data), `"nodes":[]`)) {
		return "nothing"
	}
	payload, _ := decode[refusals](r) // A root field that is no payload has no refusals.
	return cmp.Or(errorCode(err), payload.refusal().Code, "ok")
}

// stage makes the things of the buyer and the merchant that a row acts on.
type stage struct {
	*shop
	in      *instance
	callers []client
	// sold is an open sale that has orders.
	sold sale
}

func (s stage) theBuyer() client    { return s.callers[1] }
func (s stage) theMerchant() client { return s.callers[3] }

// prop returns a literal.
func (s stage) prop(name string) string {
	switch name {
	case "price":
		return `{amount: "9.90", currency: "CNY"}`
	case "address":
		return `{recipient: "收件人", phone: "13800138000", address: "示例路 1 号"}`
	}
	in := func(d time.Duration) string { return time.Now().Add(d).Format(time.RFC3339) }
	makers := map[string]func() string{
		"password": func() string { return password },
		"soon":     func() string { return in(time.Hour) },
		"later":    func() string { return in(2 * time.Hour) },
		"newPhone": s.newPhone,
		"phone":    func() string { return s.theBuyer().me().Phone },
		"user":     func() string { return s.buyer().me().ID },
		"refreshToken": func() string {
			return must[sessionPayload](s.in.anonymous(), registerMutation, credentials(s.newPhone())).Session.RefreshToken
		},
		"goods":    func() string { return s.theMerchant().createGoods() },
		"pending":  func() string { return s.pending(1).id },
		"rejected": s.rejected,
		"upcoming": func() string { return s.approved(s.pending(1, window(time.Now().Add(time.Hour), time.Hour))).id },
		"open":     func() string { return s.approved(s.pending(1)).id },
		"guarded":  func() string { return s.approved(s.pending(1, vars{"captchaKinds": []string{"PICTURE"}})).id },
		"sold":     func() string { return s.sold.id },
		"path":     func() string { return s.theBuyer().mustPath(s.sold) },
		"purchase": func() string { return s.purchase().ID },
		"unpaid":   func() string { return s.purchase().Order.ID },
		"paid":     func() string { return s.paid().ID },
		"payment":  func() string { return s.theMerchant().record(s.paid()).Payments[0].ID },
		"line":     s.line,
		"key":      s.key,
		"merchant": func() string { return s.theMerchant().me().ID },
		"shipped":  s.shipped,

		"webhook":       s.webhook,
		"invitation":    func() string { return s.theMerchant().invite("").Invitation.ID },
		"staff":         func() string { return s.theMerchant().hire(s.buyer(), "").me().ID },
		"endpoint":      s.endpoint,
		"otherMerchant": func() string { return s.callers[4].me().ID },
	}
	require.Contains(s.t, makers, name)
	return strconv.Quote(makers[name]())
}

func (s stage) pending(stock int, changes ...vars) sale {
	return sale{shop: s.shop, id: s.theMerchant().applyFor(s.theMerchant().createGoods(), stock, changes...).ID}
}

func (s stage) approved(pending sale) sale {
	s.operator().mustAct("approveSale", pending.id, "")
	return pending
}

func (s stage) rejected() string {
	id := s.pending(1).id
	s.operator().mustAct("rejectSale", id, `reason: "No"`)
	return id
}

func (s stage) purchase() purchase {
	bought := s.theBuyer().buy(s.sold)
	require.Equal(s.t, "ORDERED", bought.code)
	return bought.purchase
}

func (s stage) paid() order {
	o := *s.purchase().Order
	require.Zero(s.t, s.theBuyer().setAddress(o))
	require.Zero(s.t, s.theMerchant().markPaid(o, "cash", o.Total))
	return o
}

func (s stage) shipped() string {
	o := s.paid()
	require.Zero(s.t, s.theMerchant().ship(o, "SF", "1"))
	return o.ID
}

// line is a sale that has not started, in whose line the buyer stands.
func (s stage) line() string {
	id := s.approved(s.pending(1, vars{"admission": "LINE"}, window(time.Now().Add(time.Hour), time.Hour))).id
	require.Equal(s.t, "ok", s.theBuyer().verdict("mutation", `joinLine(input: {saleId: "`+id+`"})`))
	return id
}

func (s stage) key() string {
	const create = `mutation { createApiKey(input: {name: "Warehouse"}) { apiKey { id } } }`
	return must[struct{ APIKey struct{ ID string } }](s.theMerchant(), create, nil).APIKey.ID
}

func (s stage) endpoint() string {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	s.t.Cleanup(server.Close)
	return server.URL
}

// webhook replaces the merchant's last one, as they may have only a few.
func (s stage) webhook() string {
	for _, old := range must[[]webhookView](s.theMerchant(), webhooksQuery, nil) {
		require.Zero(s.t, s.operator().objection(deleteWebhookMutation, vars{"id": old.ID}))
	}
	input := vars{"merchantId": s.theMerchant().me().ID, "url": s.endpoint()}
	return must[struct{ Webhook webhookView }](s.operator(), createWebhookMutation, vars{"input": input}).Webhook.ID
}
