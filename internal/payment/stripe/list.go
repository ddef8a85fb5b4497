package stripe

import (
	"context"
	"fmt"
	"slices"
	"time"

	api "github.com/stripe/stripe-go/v85"

	"seckill/internal/payment"
	"seckill/internal/stock/rules"
)

// pageSize is the most that Stripe lists in one call.
const pageSize = 100

// List makes one request.
func (p *Provider) List(ctx context.Context, kind payment.Kind, since time.Time, after string) ([]payment.Notice, bool, error) {
	recent, page := &api.RangeQueryParams{GreaterThanOrEqual: since.Unix()}, api.ListParams{Limit: api.Int64(pageSize)}
	if after != "" {
		page.StartingAfter = &after
	}
	switch kind {
	case payment.Refunds:
		return firstPage(kind, p.client.V1Refunds.List(ctx, &api.RefundListParams{ListParams: page, CreatedRange: recent}), refundNotice)
	case payment.Disputes:
		return firstPage(kind, p.client.V1Disputes.List(ctx, &api.DisputeListParams{ListParams: page, CreatedRange: recent}), disputeNotice)
	default:
		completed := &api.CheckoutSessionListParams{ListParams: page, CreatedRange: recent, Status: new("complete")}
		return firstPage(kind, p.client.V1CheckoutSessions.List(ctx, completed), sessionNotice)
	}
}

// Find asks for the session of a payment intent.
func (p *Provider) Find(ctx context.Context, intent string) (payment.Notice, error) {
	found, _, err := firstPage(payment.Payments, p.client.V1CheckoutSessions.List(ctx, &api.CheckoutSessionListParams{PaymentIntent: &intent}), sessionNotice)
	if i := slices.IndexFunc(found, func(n payment.Notice) bool { return n.Intent == intent }); i >= 0 {
		return found[i], nil
	}
	return payment.Notice{}, err
}

// Refunds lists those of a payment intent.
func (p *Provider) Refunds(ctx context.Context, intent string) ([]rules.ProviderRefund, error) {
	params := &api.RefundListParams{ListParams: api.ListParams{Limit: api.Int64(pageSize)}, PaymentIntent: &intent}
	return allPages(ctx, payment.Refunds, p.client.V1Refunds.List(ctx, params), refundOf)
}

// Disputes lists those of a payment intent.
func (p *Provider) Disputes(ctx context.Context, intent string) ([]rules.ProviderDispute, error) {
	return allPages(ctx, payment.Disputes, p.client.V1Disputes.List(ctx, &api.DisputeListParams{PaymentIntent: &intent}), disputeOf)
}

func firstPage[Object any](kind payment.Kind, list *api.V1List[Object], read func(Object) payment.Notice) (page []payment.Notice, more bool, err error) {
	if err := list.Err(); err != nil {
		return nil, false, fmt.Errorf("list %s: %w", kind, scrub(err))
	}
	for _, object := range list.Data() {
		page = append(page, read(object))
	}
	return page, list.Meta().HasMore && len(page) > 0, nil
}

// allPages returns the oldest first.
func allPages[Object, Said any](ctx context.Context, kind payment.Kind, list *api.V1List[Object], read func(Object) Said) (all []Said, err error) {
	for object, err := range list.All(ctx) {
		if err != nil {
			return nil, fmt.Errorf("list %s: %w", kind, scrub(err))
		}
		all = append(all, read(object))
	}
	slices.Reverse(all)
	return all, nil
}
