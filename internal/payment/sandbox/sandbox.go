// Package sandbox is a payment provider that moves no money: whoever has a
// payment's URL pays it by pressing a button. Its own table has the last word,
// so it works over several instances and across restarts.
package sandbox

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sandboxpayment"
	"seckill/internal/fault"
	"seckill/internal/money"
	"seckill/internal/payment"
	"seckill/internal/sign"
	"seckill/internal/store"
)

// Provider is a payment.Provider.
type Provider struct {
	db        *store.DB
	key       *sign.Key
	publicURL func() string
}

// New returns a provider whose pay pages are under publicURL, at paths signed with secret.
func New(db *store.DB, secret string, publicURL func() string) *Provider {
	return &Provider{db: db, key: sign.NewKey(secret, "sandbox payment"), publicURL: publicURL}
}

// Name is SANDBOX.
func (*Provider) Name() string { return "SANDBOX" }

// Start stores the payment under the request's id, which is also its reference.
func (p *Provider) Start(ctx context.Context, request payment.Request) (payment.Checkout, error) {
	err := p.db.Write(ctx, func(tx *ent.Tx) error {
		return tx.SandboxPayment.Create().SetID(request.ID).SetStatus(sandboxpayment.StatusOpen).
			SetAmount(request.Amount.Minor).SetCurrency(request.Amount.Currency).
			SetDescription(request.Description).SetReturnURL(request.ReturnURL).Exec(ctx)
	})
	if err != nil && !store.IsDuplicate(err) {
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
	switch row.Status {
	case sandboxpayment.StatusOpen:
		return payment.State{Status: payment.Open}, nil
	case sandboxpayment.StatusClosed:
		return payment.State{Status: payment.Closed}, nil
	default:
		return payment.State{Status: payment.Paid, Amount: amountOf(row)}, nil
	}
}

// Close closes the payment if it is open.
func (p *Provider) Close(ctx context.Context, reference string) (payment.State, error) {
	return p.move(ctx, reference, sandboxpayment.StatusOpen, sandboxpayment.StatusClosed)
}

// Refund is done at once.
func (p *Provider) Refund(ctx context.Context, reference string) (payment.Refund, error) {
	// Checked first, as a payment that is paid after the move would pass for refunded.
	state, err := p.Check(ctx, reference)
	if err != nil {
		return payment.RefundPending, err
	}
	if state.Status != payment.Paid {
		return payment.RefundPending, fault.New(fault.InvalidState, "This payment has not been paid, so there is nothing to refund.")
	}
	if _, err := p.move(ctx, reference, sandboxpayment.StatusPaid, sandboxpayment.StatusRefunded); err != nil {
		return payment.RefundPending, err
	}
	return payment.RefundDone, nil
}

// move changes the status in one conditional update, so that of paying and closing exactly one wins.
func (p *Provider) move(ctx context.Context, reference string, from, to sandboxpayment.Status) (payment.State, error) {
	id, err := uuid.Parse(reference)
	if err != nil {
		return payment.State{}, payment.ErrUnknown
	}
	err = p.db.Write(ctx, func(tx *ent.Tx) error {
		return tx.SandboxPayment.Update().Where(sandboxpayment.ID(id), sandboxpayment.StatusEQ(from)).SetStatus(to).Exec(ctx)
	})
	if err != nil {
		return payment.State{}, err
	}
	return p.Check(ctx, reference)
}

func (p *Provider) read(ctx context.Context, id uuid.UUID) (*ent.SandboxPayment, error) {
	row, err := p.db.SandboxPayment.Get(ctx, id)
	if ent.IsNotFound(err) {
		return nil, payment.ErrUnknown
	}
	return row, err
}

func amountOf(row *ent.SandboxPayment) money.Money {
	return money.Money{Minor: row.Amount, Currency: row.Currency}
}
