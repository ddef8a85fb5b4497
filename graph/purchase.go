package graph

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"seckill/graph/executor"
	"seckill/internal/entry"
	"seckill/internal/funnel"

	entorder "seckill/ent/order"
	"seckill/graph/model"
	"seckill/graph/scalar"
	"seckill/graph/transport"
	"seckill/internal/account"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/metrics"
	"seckill/internal/purchase"
)

func (r *resolver) screenPath(ctx context.Context, input model.RequestPathInput, enter func() error) (uuid.UUID, *model.RequestPathPayload, error) {
	saleID, err := r.saleToScreen(input.SaleID, enter)
	variants, variantErr := variantsInMind(input)
	if err = cmp.Or(err, variantErr); err == nil {
		err = r.Entry.PathRefusal(ctx, saleID, variants)
	}
	if err == nil {
		return saleID, nil, nil
	}
	if closed := fault.As(err); closed != nil && input.Captcha == nil && input.Pass == nil {
		r.repeatRefusal(ctx, saleID, variants, closed)
	}
	refusal, err := r.pathPayload(saleID, purchase.Path{}, err)
	return saleID, refusal, err
}

func (r mutationResolver) RequestPath(ctx context.Context, input model.RequestPathInput) (*model.RequestPathPayload, error) {
	saleID, err := parseID("saleId", input.SaleID)
	variants, variantErr := variantsInMind(input)
	var path purchase.Path
	if err = cmp.Or(err, variantErr); err == nil {
		path, err = r.Purchases.RequestPath(ctx, saleID, entry.Request{
			Variants: variants, Pass: orEmpty(input.Pass), Captcha: fromCaptchaAnswer(input.Captcha), Caller: callerOf(ctx),
		})
	}
	return r.pathPayload(saleID, path, err)
}

func variantsInMind(input model.RequestPathInput) ([]uuid.UUID, error) {
	if input.VariantID == nil {
		return nil, nil
	}
	variant, err := parseVariantID(input.VariantID)
	return []uuid.UUID{variant}, err
}

// pathPayload also counts the answer.
func (r *resolver) pathPayload(saleID uuid.UUID, path purchase.Path, err error) (*model.RequestPathPayload, error) {
	payload := &model.RequestPathPayload{}
	if err == nil {
		payload.Path, payload.ExpiresAt = new(path.Token), new(path.ExpiresAt)
	}
	if payload.UserErrors, err = refusals(err); len(payload.UserErrors) > 0 {
		metrics.PathAnswers.Of(fault.Code(payload.UserErrors[0].Code)).Inc()
	} else if err == nil {
		metrics.PathAnswers.Of(metrics.OK).Inc()
	}
	r.countAnswer(saleID, payload.UserErrors, err, funnel.Path)
	return payload, err
}

// repeatRefusal lets the transport give the answer to the same request again, for as long as the sale gives the reason.
func (r *resolver) repeatRefusal(ctx context.Context, saleID uuid.UUID, variants []uuid.UUID, given *fault.Error) {
	code := given.Code
	if code != fault.SoldOut && code != fault.VariantSoldOut && code != fault.Ended && code != fault.Paused && code != fault.NotStarted || !executor.AdmitsLazily(ctx) {
		return
	}
	repetition := transport.Repetition{
		Holds: func() bool {
			now := r.Entry.KnownRefusal(saleID, variants)
			return now != nil && now.Code == code
		},
		Admit: func(request *http.Request) bool {
			// What an API key may do is judged before the sale is.
			if account.IsKey(transport.Token(request)) {
				return false
			}
			r.Funnel.Count(saleID, code)
			metrics.PathAnswers.Of(code).Inc()
			return true
		},
	}
	if code == fault.NotStarted {
		// retryAfterMs is the payload's only number, so it is found under any alias.
		old := encodedWait(given.RetryAfter)
		repetition.Advance = func(encoded []byte) []byte {
			left := time.Millisecond
			if now := r.Entry.KnownRefusal(saleID, variants); now != nil {
				left = max(left, now.RetryAfter)
			}
			return bytes.ReplaceAll(encoded, old, encodedWait(left))
		}
	}
	transport.Repeat(ctx, repetition)
}

func encodedWait(d time.Duration) []byte {
	return strconv.AppendInt([]byte(`":`), int64(scalar.RoundUp(d, time.Millisecond)), 10)
}

// screenPurchase refuses nothing, as a winner who retries must not be told SOLD_OUT. The resolver reports a bad id.
func screenPurchase(_ context.Context, input model.PurchaseInput, _ func() error) (uuid.UUID, *model.PurchasePayload, error) {
	saleID, _ := parseID("saleId", input.SaleID)
	return saleID, nil, nil
}

func (r mutationResolver) Purchase(ctx context.Context, input model.PurchaseInput) (*model.PurchasePayload, error) {
	saleID, err := parseID("saleId", input.SaleID)
	variant, variantErr := parseVariantID(input.VariantID)
	payload := &model.PurchasePayload{}
	if err = cmp.Or(err, variantErr); err == nil {
		var bought purchase.Purchase
		bought, err = r.Purchases.Buy(ctx, callerOf(ctx), purchase.Request{
			Sale: saleID, Path: input.Path, Variant: variant, Quantity: int(input.Quantity), Channel: entorder.Channel(input.Channel),
			Wait: executor.Wait(ctx, time.Duration(input.WaitMs)*time.Millisecond),
		})
		if err == nil {
			payload.Purchase = toPurchase(bought)
		}
	}
	if payload.UserErrors, err = refusals(err); err == nil {
		metrics.PurchaseAnswers.Of(answerOf(payload)).Inc()
	}
	r.countAnswer(saleID, payload.UserErrors, err, funnel.Purchase)
	return payload, err
}

func answerOf(payload *model.PurchasePayload) fault.Code {
	switch {
	case payload.Purchase == nil:
		return fault.Code(payload.UserErrors[0].Code)
	case payload.Purchase.Refusal != nil:
		return fault.Code(payload.Purchase.Refusal.Code)
	default:
		return fault.Code(payload.Purchase.Status)
	}
}

func (r queryResolver) PurchaseResult(ctx context.Context, purchaseID string) (*model.Purchase, error) {
	result, err := r.Purchases.Result(ctx, callerOf(ctx), purchaseID)
	if err != nil {
		return nil, nullIfMissing(err)
	}
	return toPurchase(result), nil
}

func (r subscriptionResolver) OrderResult(ctx context.Context, purchaseID string) (<-chan *model.Purchase, error) {
	results, err := r.Purchases.FollowResult(ctx, callerOf(ctx), purchaseID)
	return transport.Relay(ctx, results, toPurchase, nil), err
}

func toPurchase(p purchase.Purchase) *model.Purchase {
	shown := &model.Purchase{ID: p.ID, SaleID: p.Sale.String(), Status: model.PurchaseStatusQueued}
	if p.Order != nil {
		shown.Status, shown.Order = model.PurchaseStatusOrdered, toOrder(p.Order)
	}
	if p.Refusal != nil {
		shown.Status, shown.Refusal = model.PurchaseStatusRefused, toUserError(p.Refusal)
	}
	return shown
}
