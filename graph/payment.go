package graph

import (
	"cmp"
	"context"
	"time"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/internal/payment"
	"seckill/internal/platform/money"
)

func (r queryResolver) PaymentProvider(context.Context) (*model.PaymentProvider, error) {
	var provider *model.PaymentProvider
	if name := r.Checkout.ProviderName(); name != "" {
		provider = new(model.PaymentProvider(name))
	} else if r.Checkout.CheckoutURL != "" {
		provider = new(model.PaymentProviderManual)
	}
	return provider, nil
}

func (r mutationResolver) StartPayment(ctx context.Context, orderID string, returnURL *string) (*model.PaymentPayload, error) {
	id, err := parseID("orderId", orderID)
	if err != nil {
		return paymentPayload(nil, err)
	}
	return paymentPayload(r.Orders.StartPayment(ctx, callerOf(ctx), id, returnURL))
}

func paymentPayload(p *ent.Payment, err error) (*model.PaymentPayload, error) {
	payload := &model.PaymentPayload{}
	if err == nil {
		payload.Payment = toPayment(p)
	}
	payload.UserErrors, err = refusals(err)
	return payload, err
}

func (r mutationResolver) MarkOrderPaid(ctx context.Context, id, reference string, amount model.MoneyInput, revive bool) (*model.OrderPayload, error) {
	orderID, err := parseID("id", id)
	taken, amountErr := money.New("amount", amount.Amount, amount.Currency)
	if err := cmp.Or(err, amountErr); err != nil {
		return orderPayload(nil, err)
	}
	return orderPayload(r.Orders.MarkPaid(ctx, callerOf(ctx), orderID, reference, taken, revive))
}

func (r mutationResolver) ExtendOrderDeadline(ctx context.Context, id string, payBy time.Time) (*model.OrderPayload, error) {
	return orderPayload(byIDWith(ctx, id, payBy, r.Orders.Extend))
}

func (r orderResolver) Payments(ctx context.Context, o *model.Order) ([]*model.Payment, error) {
	payments, err := r.Orders.Payments(ctx, o.Row)
	return convertAll(payments, toPayment), err
}

type paymentResolver struct{ *resolver }

func (r *resolver) Payment() generated.PaymentResolver { return paymentResolver{r} }

func (paymentResolver) QRCodeSVG(_ context.Context, p *model.Payment) (*string, error) {
	if p.URL == nil {
		return nil, nil
	}
	svg, err := payment.QRCode(*p.URL)
	return &svg, err
}

func toPayment(p *ent.Payment) *model.Payment {
	shown := &model.Payment{
		Row: p, ID: p.ID.String(), Provider: model.PaymentProvider(p.Provider), Status: model.PaymentStatus(p.Status),
		Amount: &money.Money{Minor: p.Amount, Currency: p.Currency}, Refund: model.RefundStatus(p.Refund),
		Reference: nullIfEmpty(p.Reference), Intent: nullIfEmpty(p.Intent), Real: p.Mode != entpayment.ModeTest,
		Problem: nullIfEmpty(p.Problem), CreatedAt: p.CreatedAt, PaidAt: p.PaidAt,
	}
	if p.URL != "" && p.Status == entpayment.StatusOpen {
		shown.URL = &p.URL
	}
	return shown
}
