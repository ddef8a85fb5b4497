package stripe

import (
	"context"
	"fmt"

	api "github.com/stripe/stripe-go/v85"

	"seckill/ent/refund"
	"seckill/internal/payment"
	"seckill/internal/stock/rules"
)

// Refund sends each try under one idempotency key. Stripe would make a second partial refund under
// another, so after an error that it replays, the caller must read the payment's refunds before it tries again.
func (p *Provider) Refund(ctx context.Context, request payment.RefundRequest) (rules.ProviderRefund, error) {
	failed := rules.ProviderRefund{Refund: request.Refund, Failures: request.Failures, Amount: request.Amount.Minor, Status: refund.StatusFailed}
	amount, err := toStripe(request.Amount)
	if err != nil {
		failed.Problem = err.Error()
		return failed, nil
	}
	params := &api.RefundCreateParams{
		PaymentIntent: &request.Intent, Amount: &amount,
		Metadata: map[string]string{idKey: request.Payment.String(), shopKey: request.Shop, refundKey: request.Refund.String()},
	}
	params.SetIdempotencyKey(fmt.Sprintf("seckill-refund-%s-%s-%d-%d", request.Intent, request.Refund, request.Failures, amount))
	made, err := p.client.V1Refunds.Create(ctx, params)
	switch reply := replyIn(err); {
	case err == nil:
		return refundOf(made), nil
	case isRefusal(reply):
		failed.Problem = fmt.Sprintf("Stripe refused the refund (%s).", summary(reply))
		return failed, nil
	case isReplayed(err):
		return failed, nil
	default:
		return rules.ProviderRefund{}, fmt.Errorf("create a refund: %w", scrub(err))
	}
}
