package executor

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"seckill/internal/line"
	"seckill/internal/platform/access"
	"seckill/internal/viewer"
)

// policy is all that the API says about one field, apart from its resolver. The zero
// policy is that of plain data: it is for whoever can reach the object, and for no cache.
type policy struct {
	// who may call the field. Whether an object is the caller's own is for its service to say.
	who audience
	// nullWithoutToken answers null in place of UNAUTHENTICATED if no token was sent, and nullWithoutSession for a bad one too.
	nullWithoutToken, nullWithoutSession bool
	// noKey refuses API keys, so that one that leaks cannot outlive its revocation or take over an account.
	noKey bool
	// noStaff keeps a field to the merchant in person. ownRights is one in which staff see to their own rights, even if they may only read.
	noStaff, ownRights bool
	// scope has the scopes of which a key needs one. hiddenScope is the same for a field's objects that are not public.
	scope, hiddenScope access.Scopes
	// cacheable fields are the same for every caller, and still of use when a second or two old.
	cacheable bool
	// shared fields are the same for every caller too, so an instance may answer a crowd alike, but no CDN may. Those that are
	// timed read the clock. The resolvers of all three kinds may read only caches that note their rows in package basis.
	shared, timed bool
	// items prices a list that has no `first` and is longer than most. cost.go works the rest out from the schema.
	items int
	// forWinners keeps a field from being shed with the crowd. An operation may have others that are besideWinners.
	forWinners, besideWinners bool
	// admitsLazily puts the limits after the field's Screen, so that "sold out" comes before any of them.
	// In a field for anyone it puts the rate limit after the resolver, which may Waive it.
	admitsLazily bool
	// noDeadline spares a timer. Such a field reaches a store only in batches, which have their own.
	noDeadline bool
}

// usualVariants prices a list of variants, which is read from memory.
const usualVariants = 20

type audience int

const (
	anyone audience = iota
	signedIn
	merchants
	operators
)

// policyTable has every field of the schema, by type, and one that it lacks is shut. Fields with the same policy share a key.
var policyTable = map[string]map[string]policy{
	"Query": {
		"goods sales":                   {cacheable: true},
		"goodsDetail sale":              {cacheable: true, hiddenScope: access.Catalog},
		"paymentProvider signInMethods": {shared: true},
		"serverTime":                    {timed: true, besideWinners: true},
		"me":                            {who: signedIn, nullWithoutToken: true, besideWinners: true},
		"myPlace passRefusal":           {who: signedIn, scope: access.Orders},
		"order myOrders purchaseResult": {who: signedIn, scope: access.Orders, forWinners: true},

		"myGoods mySales salesTable salesTableTemplate":    {who: merchants, scope: access.Catalog},
		"merchantOrders ordersToShip orderEvents webhooks": {who: merchants, scope: access.Orders},
		"apiKeys":                            {who: merchants, noKey: true},
		"staff invitations":                  {who: merchants, noKey: true, noStaff: true},
		"reviewQueue":                        {who: operators, scope: access.Catalog},
		"userByPhone userByExternalId users": {who: operators, scope: access.Entrants},
	},
	"Mutation": {
		"register login refreshSession requestPhoneCode recoverAccount": {},
		"loginWithToken": {admitsLazily: true},
		"logout updateProfile changePassword deleteAccount": {who: signedIn, noKey: true},

		"requestCaptcha":                             {who: signedIn, scope: access.Orders, admitsLazily: true},
		"requestPath purchase":                       {who: signedIn, scope: access.Orders, admitsLazily: true, noDeadline: true},
		"joinLine leaveLine":                         {who: signedIn, scope: access.Orders},
		"cancelOrder setOrderAddress confirmReceipt": {who: signedIn, scope: access.Orders, forWinners: true},
		"startPayment":                               {who: signedIn, scope: access.Payments, forWinners: true},

		"createGoods updateGoods submitSale updateSale withdrawSale resubmitSale": {who: merchants, scope: access.Catalog},
		"setSaleStock pauseSale resumeSale rescheduleSale endSale importSales":    {who: merchants, scope: access.Catalog},
		"markOrderPaid extendOrderDeadline refundOrder retryRefund":               {who: merchants, scope: access.Payments},
		"shipOrder shipOrders replayWebhook":                                      {who: merchants, scope: access.Orders},
		"disqualify":                                                              {who: merchants, scope: access.Entrants},
		"createApiKey revokeApiKey":                                               {who: merchants, noKey: true, ownRights: true},
		"rotatePassSecret inviteStaff revokeInvitation":                           {who: merchants, noKey: true, noStaff: true},
		"acceptInvitation removeStaff":                                            {who: signedIn, noKey: true},

		"approveSale approveSales rejectSale":                 {who: operators, scope: access.Catalog},
		"deleteWebhook":                                       {who: operators, scope: access.Orders},
		"createWebhook rotateWebhookSecret createUser":        {who: operators, noKey: true},
		"setUserRole resetPassword suspendUser unsuspendUser": {who: operators, noKey: true},
	},
	"Subscription": {
		"saleStatus":              {shared: true, hiddenScope: access.Catalog},
		"placeStatus":             {who: signedIn, scope: access.Orders},
		"orderResult orderStatus": {who: signedIn, scope: access.Orders, forWinners: true},
	},

	"Goods": {"id sku name title detail imageUrl price currentPrice sale": {cacheable: true}, "stock unassignedStock": {}, "variants": {cacheable: true, items: usualVariants}},
	"Sale": {
		"id goods price lowestPrice highestPrice status startsAt endsAt stock remaining unpaid sold soldOutAt version": {cacheable: true},
		"perBuyerLimit payWithinSeconds captchaKinds admission closesAtDraw waiting draw passUntil membersOnly paused": {cacheable: true},
		"regularPrice":                   {cacheable: true},
		"variants":                       {cacheable: true, items: usualVariants},
		"viewer":                         {who: signedIn, nullWithoutSession: true, hiddenScope: access.Orders},
		"review reviewNote":              {shared: true},
		"remainSeconds":                  {timed: true},
		"entrants entrantTotals":         {who: merchants, scope: access.Entrants},
		"orders":                         {who: merchants, scope: access.Orders},
		"merchant totals funnel history": {who: merchants, scope: access.Catalog},
	},
	"Draw": {
		"seedHash seed ticketsHash randomness beacon drawnAt barred disqualified disqualifiedAfterDraw": {cacheable: true},
		"tickets": {cacheable: true, items: line.TicketsPerPage},
	},
	"Beacon":          {"chain round dueAt signature late overdue info": {cacheable: true}},
	"ChainInfo":       {"publicKey groupHash beaconId periodSeconds genesisTime": {cacheable: true}},
	"Variant":         {"id name sku price": {cacheable: true}, "stock": {}},
	"SaleVariant":     {"variant price stock remaining sold": {cacheable: true}},
	"Money":           {"amount currency": {cacheable: true}},
	"GoodsConnection": {"nodes pageInfo": {cacheable: true}},
	"SaleConnection":  {"nodes pageInfo": {cacheable: true}},
	"PageInfo":        {"hasNextPage endCursor": {cacheable: true}},

	"Place": {"id ticket saleId status quantity joinedAt position unitsAhead choices soldOut": {}, "order": {who: signedIn, scope: access.Orders}},
	"Order": {
		"id status sale goodsName sku unitPrice quantity total channel createdAt payBy paidAt version": {},
		"variant variantName variantSku refunded":                                                      {},
		"buyer history address shipment":                                                               {scope: access.Orders},
		"payments refunds":                                                                             {scope: access.Orders | access.Payments},
	},
	"Webhook": {"id merchantId url createdBy saleEvents createdAt cursor lagEvents lagSeconds lastDeliveredAt failures disabled retryAt lastError lastErrorAt": {}},
	"User":    {"id phone externalId nickname avatarUrl role registeredAt lastLoginAt loginCount suspended staff": {}},
	"Payment": {"id provider status amount url qrCodeSvg reference intent real refund refunds disputes problem createdAt paidAt": {}},
	"Refund":  {"id amount status cause reason reference problem createdAt": {}, "actor apiKey note": {scope: access.Orders | access.Payments}},
	"Dispute": {"id status amount reference openedAt closedAt": {}},

	"Entrant":             {"buyer place variantName orderStatus orderNumber": {}},
	"EntrantConnection":   {"nodes pageInfo": {}},
	"EntrantTotals":       {"ordered standing waiting missed left disqualified": {}},
	"Funnel":              {"paths purchases joins refusals": {}},
	"RefusalCount":        {"code count": {}},
	"NamedValue":          {"name value": {}},
	"SignInMethods":       {"register phoneCodes codeRequired identityProvider": {shared: true}},
	"PhoneCodePayload":    {"expiresAt demoCode userErrors": {}},
	"SaleViewer":          {"allowance": {}, "place": {who: signedIn}, "orders": {items: viewer.MaxOrders}},
	"Staff":               {"user phone merchant scopes readOnly active": {}},
	"Invitation":          {"id scopes readOnly expiresAt": {}},
	"UserConnection":      {"nodes pageInfo": {}},
	"Address":             {"recipient phone address": {}},
	"ApiKey":              {"id name hint readOnly scopes createdAt owner": {}},
	"Buyer":               {"id externalId nickname": {}},
	"Captcha":             {"id kind expiresAt picture proofOfWork": {}},
	"FeedEvent":           {"id cursor kind status at note order": {}},
	"FeedEventConnection": {"nodes pageInfo": {}},
	"OrderConnection":     {"nodes pageInfo": {}},
	"OrderEvent":          {"id kind status at note noteValues": {}, "actor apiKey": {scope: access.Orders}},
	"ProofOfWork":         {"algorithm nonce salt cost keyLength keyPrefix": {}},
	"Purchase":            {"id saleId status order refusal": {}},
	"Revenue":             {"amount currency": {}},
	"SaleEvent":           {"id kind at actor apiKey note noteValues": {}},
	"SaleTotals":          {"paid held toShip unpaid expired cancelled refunded free returned revenue": {}},
	"Session":             {"accessToken expiresAt refreshToken user": {}},
	"Shipment":            {"carrier trackingNumber shippedAt": {}},
	"UserError":           {"code message reason values field retryAfterMs": {}},

	"SaleRow":     {"row action goodsAction changes saleId sku name variant price units startsAt endsAt problems": {}},
	"ShipmentRow": {"row action orderId orderNumber recipient carrier trackingNumber problems": {}},
	"RowProblem":  {"column error": {}},

	"ApproveSalesPayload":     {"results userErrors": {}},
	"ImportSalesPayload":      {"saved rows ignoredColumns userErrors": {}},
	"ShipOrdersPayload":       {"rows ignoredColumns userErrors": {}},
	"ApiKeyPayload":           {"apiKey userErrors": {}},
	"CreateApiKeyPayload":     {"apiKey secret userErrors": {}},
	"CreateWebhookPayload":    {"webhook secret userErrors": {}},
	"DeleteAccountPayload":    {"deletedId userErrors": {}},
	"DeleteWebhookPayload":    {"deletedId userErrors": {}},
	"GoodsPayload":            {"goods userErrors": {}},
	"InviteStaffPayload":      {"invitation secret userErrors": {}},
	"RemoveStaffPayload":      {"removedId userErrors": {}},
	"RevokeInvitationPayload": {"revokedId userErrors": {}},
	"StaffPayload":            {"staff userErrors": {}},
	"LogoutPayload":           {"endedSessions userErrors": {}},
	"OrderPayload":            {"order userErrors": {}},
	"PassSecretPayload":       {"secret userErrors": {}},
	"PaymentPayload":          {"payment userErrors": {}},
	"PlacePayload":            {"place userErrors": {}},
	"PurchasePayload":         {"purchase userErrors": {}},
	"RequestCaptchaPayload":   {"captcha userErrors": {}},
	"RequestPathPayload":      {"path expiresAt userErrors": {}},
	"SalePayload":             {"sale userErrors": {}},
	"SessionPayload":          {"session userErrors": {}},
	"UserPayload":             {"user userErrors": {}},
	"WebhookPayload":          {"webhook userErrors": {}},
}

// policies is policyTable by type and single field.
var policies = func() map[string]map[string]policy {
	byType := map[string]map[string]policy{}
	for parent, groups := range policyTable {
		byType[parent] = map[string]policy{}
		for names, p := range groups {
			for name := range strings.FieldsSeq(names) {
				byType[parent][name] = p
			}
		}
	}
	return byType
}()

func policyOf(field *ast.Field) policy { return policies[field.ObjectDefinition.Name][field.Name] }

// findField returns the first field, at any depth of a validated selection, that matches.
func findField(selections ast.SelectionSet, matches func(*ast.Field) bool) (found *ast.Field) {
	for i := 0; i < len(selections) && found == nil; i++ {
		switch selected := selections[i].(type) {
		case *ast.Field:
			if selected.Name != "__typename" && matches(selected) {
				return selected
			}
			found = findField(selected.SelectionSet, matches)
		case *ast.InlineFragment:
			found = findField(selected.SelectionSet, matches)
		case *ast.FragmentSpread:
			found = findField(selected.Definition.SelectionSet, matches)
		}
	}
	return found
}
