// Package sandbox is a payment provider that moves no money: whoever has a
// payment's URL pays it by pressing a button. Its own table has the last word,
// so it works over several instances and across restarts.
package sandbox

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/refund"
	"seckill/ent/sandboxpayment"
	"seckill/internal/payment"
	"seckill/internal/platform/batch"
	"seckill/internal/platform/money"
	"seckill/internal/platform/sign"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// Provider is a payment.Provider.
type Provider struct {
	db        *store.DB
	key       *sign.Key
	publicURL func() string
	rows      *batch.Loader[ent.SandboxPayment]
	writes    batch.Group[struct{}, write, *ent.SandboxPayment]
}

// New returns a provider whose pay pages are under publicURL, at paths signed with secret.
func New(db *store.DB, secret string, publicURL func() string) *Provider {
	p := &Provider{db: db, key: sign.NewKey(secret, "sandbox payment"), publicURL: publicURL}
	p.rows = batch.NewLoader(func(row *ent.SandboxPayment) uuid.UUID { return row.ID },
		func(ctx context.Context, ids []uuid.UUID) ([]*ent.SandboxPayment, error) {
			return db.SandboxPayment.Query().Where(store.IDIn(sandboxpayment.FieldID, ids)).All(ctx)
		}).Prompt()
	p.writes.Size, p.writes.Run = batchSize, p.writeBatch
	return p
}

// Name is SANDBOX.
func (*Provider) Name() string { return "SANDBOX" }

// Live is false.
func (*Provider) Live() bool { return false }

// Accepts takes any amount.
func (*Provider) Accepts(money.Money) error { return nil }

// Start stores the payment under the request's id, which is also its reference.
func (p *Provider) Start(ctx context.Context, request payment.Request) (payment.Checkout, error) {
	if _, err := p.writes.Do(ctx, struct{}{}, write{id: request.ID, start: &request}); err != nil {
		return payment.Checkout{}, err
	}
	return payment.Checkout{
		Reference: request.ID.String(),
		URL:       strings.TrimRight(p.publicURL(), "/") + pagePath + p.key.Seal(request.ID[:], nil),
	}, nil
}

// Check reads the payment. One that was refunded is still Paid.
func (p *Provider) Check(ctx context.Context, reference string) (payment.State, error) {
	id, err := uuid.Parse(reference)
	if err != nil {
		return payment.State{}, payment.ErrUnknown
	}
	row, err := p.read(ctx, id)
	if err != nil {
		return payment.State{}, err
	}
	return stateOf(row), nil
}

func stateOf(row *ent.SandboxPayment) payment.State {
	switch row.Status {
	case sandboxpayment.StatusOpen:
		return payment.State{Status: payment.Open}
	case sandboxpayment.StatusClosed:
		return payment.State{Status: payment.Closed}
	default:
		return payment.State{Status: payment.Paid, Amount: amountOf(row)}
	}
}

// Close closes the payment if it is open.
func (p *Provider) Close(ctx context.Context, reference string) (payment.State, error) {
	return p.move(ctx, reference, sandboxpayment.StatusOpen, sandboxpayment.StatusClosed)
}

// AcceptsRefund takes any amount.
func (*Provider) AcceptsRefund(money.Money) error { return nil }

// Refunds has none to tell of, as only seckill makes them and each is done at once.
func (*Provider) Refunds(context.Context, string) ([]rules.ProviderRefund, error) { return nil, nil }

// Refund is done at once. The pay page shows it if it is the whole payment's.
func (p *Provider) Refund(ctx context.Context, request payment.RefundRequest) (rules.ProviderRefund, error) {
	to := sandboxpayment.StatusPaid
	if request.Whole {
		to = sandboxpayment.StatusRefunded
	}
	state, err := p.move(ctx, request.Reference, sandboxpayment.StatusPaid, to)
	if err == nil && state.Status != payment.Paid {
		err = payment.ErrUnknown
	}
	return rules.ProviderRefund{Reference: request.Refund.String(), Refund: request.Refund, Amount: request.Amount.Minor, Status: refund.StatusDone}, err
}

// move changes the status only if it is still from, so that of paying and closing exactly one wins.
func (p *Provider) move(ctx context.Context, reference string, from, to sandboxpayment.Status) (payment.State, error) {
	id, err := uuid.Parse(reference)
	if err != nil {
		return payment.State{}, payment.ErrUnknown
	}
	row, err := p.writes.Do(ctx, struct{}{}, write{id: id, from: from, to: to})
	if row == nil {
		return payment.State{}, cmp.Or(err, payment.ErrUnknown)
	}
	return stateOf(row), nil
}

func (p *Provider) read(ctx context.Context, id uuid.UUID) (*ent.SandboxPayment, error) {
	row, err := p.rows.Load(ctx, id)
	if row == nil {
		return nil, cmp.Or(err, payment.ErrUnknown)
	}
	return row, nil
}

func amountOf(row *ent.SandboxPayment) money.Money {
	return money.Money{Minor: row.Amount, Currency: row.Currency}
}
