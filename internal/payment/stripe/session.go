package stripe

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	api "github.com/stripe/stripe-go/v85"

	"seckill/internal/payment"
	"seckill/internal/platform/money"
)

const (
	maxNameLength = 250
	maxQuantity   = 999_999
)

// delayedMethods bring their money days after the buyer has left the page, long after the order's deadline.
var delayedMethods = []string{
	"acss_debit", "au_becs_debit", "bacs_debit", "boleto", "customer_balance", "konbini", "multibanco",
	"nz_bank_account", "oxxo", "sepa_debit", "sofort", "us_bank_account",
}

// Start creates a Checkout session. The parameters follow from the request
// alone, as Stripe refuses a key that comes back with others. For that reason
// there is no expires_at. The default of 24 hours is also the least time for
// which Stripe keeps the key, so two sessions of one payment are never open at once.
func (p *Provider) Start(ctx context.Context, request payment.Request) (payment.Checkout, error) {
	amount, err := toStripe(request.Amount)
	if err != nil {
		return payment.Checkout{}, err
	}
	id := request.ID.String()
	name, quantity := request.Description, int64(max(request.Quantity, 1))
	if unit, err := toStripe(money.Money{Minor: request.Amount.Minor / quantity, Currency: request.Amount.Currency}); err == nil && quantity <= maxQuantity {
		amount = unit
	} else {
		name, quantity = request.Title(), 1
	}

	// With no payment_method_types, Checkout offers those methods of the dashboard that suit
	// the currency. A list would fail the whole session for one method that does not.
	params := &api.CheckoutSessionCreateParams{
		Mode:              new("payment"),
		ClientReferenceID: &id,
		Metadata:          map[string]string{idKey: id, shopKey: request.Shop, orderKey: request.Order.String()},
		PaymentIntentData: &api.CheckoutSessionCreatePaymentIntentDataParams{
			Description: new(shorten("Order " + request.Number + ": " + request.Title())),
			Metadata:    map[string]string{idKey: id, shopKey: request.Shop, orderKey: request.Order.String(), numberKey: request.Number},
		},
		// An account that has this on by default refuses every price that is not in its catalogue.
		ManagedPayments:            &api.CheckoutSessionCreateManagedPaymentsParams{Enabled: new(false)},
		ExcludedPaymentMethodTypes: api.StringSlice(delayedMethods),
		// The buyer pays the order's total, in the order's currency.
		AdaptivePricing: &api.CheckoutSessionCreateAdaptivePricingParams{Enabled: new(false)},
		PaymentMethodOptions: &api.CheckoutSessionCreatePaymentMethodOptionsParams{
			WeChatPay: &api.CheckoutSessionCreatePaymentMethodOptionsWeChatPayParams{Client: new("web")},
		},
		LineItems: []*api.CheckoutSessionCreateLineItemParams{{
			Quantity: &quantity,
			PriceData: &api.CheckoutSessionCreateLineItemPriceDataParams{
				Currency:   new(strings.ToLower(request.Amount.Currency)),
				UnitAmount: &amount,
				ProductData: &api.CheckoutSessionCreateLineItemPriceDataProductDataParams{
					Name: new(shorten(cmp.Or(strings.TrimSpace(name), id))),
				},
			},
		}},
	}
	if request.ReturnURL != "" {
		params.SuccessURL, params.CancelURL = &request.ReturnURL, &request.ReturnURL
	}

	session, err := once("seckill-page-"+id, func(key string) (*api.CheckoutSession, error) {
		params.SetIdempotencyKey(key)
		return p.client.V1CheckoutSessions.Create(ctx, params)
	})
	if err != nil {
		return payment.Checkout{}, explainStart(err, request.Amount)
	}
	return payment.Checkout{Reference: session.ID, URL: session.URL}, nil
}

// shorten keeps the end of a long name, which has the variant.
func shorten(name string) string {
	letters := []rune(name)
	if len(letters) <= maxNameLength {
		return name
	}
	return string(letters[:maxNameLength/2]) + "…" + string(letters[len(letters)-maxNameLength/2+1:])
}

// Check reads the session.
func (p *Provider) Check(ctx context.Context, reference string) (payment.State, error) {
	session, err := p.session(ctx, reference)
	if err != nil {
		return payment.State{}, err
	}
	return stateOf(session), nil
}

// Close expires the session. One that waits for a delayed method cannot be
// expired, and stays Open until the result is in.
func (p *Provider) Close(ctx context.Context, reference string) (payment.State, error) {
	if reference == "" {
		return payment.State{}, payment.ErrUnknown
	}
	// Expiring twice does no harm, and a key of our own would only replay an old failure.
	session, expireErr := p.client.V1CheckoutSessions.Expire(ctx, reference, nil)
	if expireErr == nil {
		return stateOf(session), nil
	}
	if isThrottled(expireErr) {
		return payment.State{}, scrub(expireErr)
	}
	// Only an open session expires: the buyer, another instance or our own lost request may have come first.
	session, err := p.session(ctx, reference)
	if err != nil {
		return payment.State{}, err
	}
	if session.Status == api.CheckoutSessionStatusOpen {
		return payment.State{}, fmt.Errorf("expire a session: %w", scrub(expireErr))
	}
	return stateOf(session), nil
}

func (p *Provider) session(ctx context.Context, reference string) (*api.CheckoutSession, error) {
	if reference == "" {
		return nil, payment.ErrUnknown
	}
	params := &api.CheckoutSessionRetrieveParams{}
	params.AddExpand("payment_intent")
	session, err := p.client.V1CheckoutSessions.Retrieve(ctx, reference, params)
	if hasCode(err, api.ErrorCodeResourceMissing) {
		return nil, payment.ErrUnknown
	}
	if err != nil {
		return nil, fmt.Errorf("read a session: %w", scrub(err))
	}
	return session, nil
}

func stateOf(session *api.CheckoutSession) payment.State {
	complete := session.Status == api.CheckoutSessionStatusComplete
	free := session.PaymentStatus == api.CheckoutSessionPaymentStatusNoPaymentRequired
	switch {
	case session.PaymentStatus == api.CheckoutSessionPaymentStatusPaid, complete && free:
		return payment.State{Status: payment.Paid, Amount: fromStripe(session.AmountTotal, string(session.Currency)), Intent: intentOf(session.PaymentIntent)}
	case session.Status == api.CheckoutSessionStatusExpired, complete && hasFailed(session.PaymentIntent):
		return payment.State{Status: payment.Closed}
	default:
		return payment.State{Status: payment.Open}
	}
}

func intentOf(intent *api.PaymentIntent) string {
	if intent == nil {
		return ""
	}
	return intent.ID
}

// hasFailed tells a delayed payment that failed from one still on its way.
// The session looks the same for both: complete and unpaid.
func hasFailed(intent *api.PaymentIntent) bool {
	return intent != nil &&
		(intent.Status == api.PaymentIntentStatusRequiresPaymentMethod || intent.Status == api.PaymentIntentStatusCanceled)
}
