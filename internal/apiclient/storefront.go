package apiclient

import "time"

const (
	saleState  = `version status paused startsAt endsAt passUntil stock remaining unpaid sold soldOutAt waiting`
	saleDetail = `variants { variant { id name } stock remaining } ` +
		`draw { seedHash seed ticketsHash randomness drawnAt barred disqualified disqualifiedAfterDraw beacon { chain round dueAt late overdue } }`
	saleFields = `id ` + saleState + ` price { amount currency } lowestPrice { amount currency } highestPrice { amount currency } regularPrice { amount currency } ` +
		`perBuyerLimit payWithinSeconds admission captchaKinds goods { name title imageUrl price { amount currency } }`
	salesPage   = `nodes { ` + saleFields + ` } pageInfo { hasNextPage endCursor }`
	userError   = `code reason values { name value } message field retryAfterMs`
	userErrors  = `userErrors { ` + userError + ` }`
	outcome     = `id status order { id } refusal { ` + userError + ` }`
	orderFields = `id version status goodsName variantName quantity unitPrice { amount currency } total { amount currency } refunded { amount currency } createdAt payBy ` +
		`sale { id goods { imageUrl } } address { recipient phone address } shipment { carrier trackingNumber shippedAt }`
)

// The storefront's documents, each named for its operation. A test holds them to the scripts in web/.
// It sends Sale, SaleState and Sales by GET without a token, SaleStatus on a socket, and the rest by POST.
const (
	ClockDocument      = `query Clock { serverTime }`
	RefreshDocument    = `mutation Refresh($refreshToken: String!) { refreshSession(refreshToken: $refreshToken) { session { accessToken refreshToken user { id nickname phone role } } } }`
	SaleDocument       = `query Sale($id: ID!) { sale(id: $id) { ` + saleFields + ` ` + saleDetail + ` variantPrices: variants { price { amount currency } variant { id price { amount currency } } } closesAtDraw goods { detail } } }`
	SaleStateDocument  = `query SaleState($id: ID!) { sale(id: $id) { ` + saleState + ` ` + saleDetail + ` } }`
	SaleStatusDocument = `subscription SaleStatus($id: ID!) { saleStatus(saleId: $id) { ` + saleState + ` ` + saleDetail + ` } }`
	SalesDocument      = `query Sales($live: String, $halted: String, $from: Time) { live: sales(first: 32, after: $live, startsFrom: $from, status: [OPEN, UPCOMING]) { ` + salesPage +
		` } halted: sales(first: 24, after: $halted, startsFrom: $from, status: [PAUSED, SOLD_OUT]) { ` + salesPage + ` } }`
	ViewerDocument  = `query Viewer($id: ID!) { me { id } sale(id: $id) { viewer { allowance orders { id status createdAt } } } }`
	CaptchaDocument = `mutation Captcha($input: RequestCaptchaInput!) { requestCaptcha(input: $input) { ` +
		`captcha { id picture proofOfWork { nonce salt cost keyLength keyPrefix } } ` + userErrors + ` } }`
	RequestPathDocument     = `mutation RequestPath($input: RequestPathInput!) { requestPath(input: $input) { path ` + userErrors + ` } }`
	PurchaseDocument        = `mutation Purchase($input: PurchaseInput!) { purchase(input: $input) { purchase { ` + outcome + ` } ` + userErrors + ` } }`
	ResultDocument          = `query Result($id: ID!) { purchaseResult(purchaseId: $id) { ` + outcome + ` } }`
	OrderDocument           = `query Order($id: ID!) { order(id: $id) { ` + orderFields + ` } }`
	PaymentProviderDocument = `query PaymentProvider { paymentProvider }`
	StartPaymentDocument    = `mutation StartPayment($id: ID!) { startPayment(orderId: $id) { payment { url qrCodeSvg } ` + userErrors + ` } }`
)

// Session is a new or a renewed session.
type Session struct {
	AccessToken, RefreshToken string
	User                      struct{ ID string }
}

// Refresh encodes the renewal of a session. ReadSession reads the answer.
func (e Endpoint) Refresh(refreshToken string) Request {
	return e.Request("", RefreshDocument, Variables{"refreshToken": refreshToken})
}

// ReadSession reads the answer to the renewal of a session that is live.
func ReadSession(response Response) (Session, error) {
	data, err := Decode[struct{ RefreshSession struct{ Session Session } }](response)
	session := data.RefreshSession.Session
	if err == nil && (session.AccessToken == "" || session.RefreshToken == "") {
		return Session{}, broken(response)
	}
	return session, err
}

// Sale is what a page shows of a sale's state.
type Sale struct {
	ID, Status             string
	Stock, Remaining, Sold int
	SoldOutAt              time.Time
	Variants               []struct {
		Variant   struct{ ID string }
		Remaining int
	}
}

// SalePage encodes the public query of a sale's page. ReadSale reads the answer.
func (e Endpoint) SalePage(saleID string) Request {
	return e.Get(SaleDocument, Variables{"id": saleID})
}

// ReadSale reads an answer about a sale that exists.
func ReadSale(response Response) (Sale, error) {
	data, err := Decode[struct{ Sale Sale }](response)
	if err == nil && data.Sale.Status == "" {
		return Sale{}, broken(response)
	}
	return data.Sale, err
}

// Standing is how a signed-in buyer stands in a sale.
type Standing struct {
	UserID            string
	Allowance, Orders int
}

// Look encodes the page's question of how the buyer stands in a sale. ReadStanding reads the answer.
func (e Endpoint) Look(token, saleID string) Request {
	return e.Request(token, ViewerDocument, Variables{"id": saleID})
}

// ReadStanding reads the answer to Look in a sale with a per-buyer limit.
func ReadStanding(response Response) (Standing, error) {
	data, err := Decode[struct {
		Me   struct{ ID string }
		Sale struct {
			Viewer struct {
				Allowance *int
				Orders    []struct{}
			}
		}
	}](response)
	switch viewer := data.Sale.Viewer; {
	case err != nil:
		return Standing{}, err
	case data.Me.ID == "" || viewer.Allowance == nil:
		return Standing{}, broken(response)
	default:
		return Standing{UserID: data.Me.ID, Allowance: *viewer.Allowance, Orders: len(viewer.Orders)}, nil
	}
}
