// Package payment is what seckill asks of a payment provider. Providers know
// nothing of orders, and have the last word on whether money has moved.
package payment

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/google/uuid"

	"seckill/internal/platform/money"
	"seckill/internal/stock/rules"
)

// Provider takes and returns money. Every method is safe to repeat. An error
// that is a refusal is the provider's considered "no", and BUSY means that seckill
// held the call back. After any other, the call may or may not have taken effect.
type Provider interface {
	// Name is the provider's value in the schema's PaymentProvider enum.
	Name() string
	// Live reports whether the money is real.
	Live() bool
	// Accepts refuses an amount that the provider is known not to take. It calls nobody.
	Accepts(amount money.Money) error
	// Start opens a payment. The same Request gives the same payment.
	Start(ctx context.Context, request Request) (Checkout, error)
	// Check returns how a payment stands.
	Check(ctx context.Context, reference string) (State, error)
	// Close stops a payment from being paid, and returns how it then stands: Paid if it came too late.
	Close(ctx context.Context, reference string) (State, error)
	// AcceptsRefund is Accepts for a part of a payment.
	AcceptsRefund(amount money.Money) error
	// Refunds returns all of a payment's refunds, whoever made them, with those that failed.
	Refunds(ctx context.Context, intent string) ([]rules.ProviderRefund, error)
	// Refund makes one try at returning money. The same request makes no second, for a day.
	// A refusal is a try that has failed.
	Refund(ctx context.Context, request RefundRequest) (rules.ProviderRefund, error)
	// Routes adds the provider's webhook or pages, all under /payments/.
	Routes(mux *http.ServeMux, notify Notify, log *slog.Logger)
}

// Account is a provider whose money can also move without seckill's asking.
type Account interface {
	// Find returns the payment that an intent belongs to. Its ID is zero if no seckill opened it.
	Find(ctx context.Context, intent string) (Notice, error)
	// Disputes returns all of a payment's.
	Disputes(ctx context.Context, intent string) ([]rules.ProviderDispute, error)
	// List returns one page of what was made since a time, newest first. The page comes behind the
	// notice whose Cursor is given. ErrUnknown means that the account has no such cursor.
	List(ctx context.Context, kind Kind, since time.Time, after string) (page []Notice, more bool, err error)
}

// Kind is what an account can list.
type Kind string

// The kinds. Payments are those that a buyer has completed.
const (
	Payments Kind = "payments"
	Refunds  Kind = "refunds"
	Disputes Kind = "disputes"
)

// Notify passes on a notice whose sender has been checked. Notices may repeat or come in any
// order. If it returns an error, the notice must be sent again. An id that is not ours is no error.
type Notify func(context.Context, Notice) error

// Notice says that a payment may have changed. One about its refunds or disputes may name it by the Intent alone.
type Notice struct {
	// ID, Shop and Order are those of the Request. A notice about a refund or a dispute has no Order.
	ID        uuid.UUID
	Shop      string
	Order     uuid.UUID
	Reference string
	State
	// Returned says that the notice is about a refund or a dispute. It has that, unless the provider must be asked.
	Returned bool
	Refunds  []rules.ProviderRefund
	Disputes []rules.ProviderDispute
	// At is when the event happened or, in a list, when the thing was made. It is zero if the provider does not say.
	At     time.Time
	Cursor string
}

// RefundRequest asks for one try at a refund.
type RefundRequest struct {
	Refund uuid.UUID
	// Failures is how many tries have failed before.
	Failures int
	Amount   money.Money
	// Whole says that nothing is left of the payment afterwards.
	Whole bool
	// The rest names the payment.
	Payment                 uuid.UUID
	Shop, Reference, Intent string
}

// Request asks for a payment.
type Request struct {
	// ID is seckill's name for the payment, which Notify gets back.
	ID uuid.UUID
	// Shop and Order let a database that has lost the payment find out whose money it is.
	Shop  string
	Order uuid.UUID
	// Number is what the buyer and the shop call the order.
	Number string
	// Amount is the price of all Quantity units of what the Description names.
	Amount      money.Money
	Quantity    int
	Description string
	// ReturnURL is where the buyer goes afterwards, paid or not.
	ReturnURL string
	CreatedAt time.Time
}

// Title names the units, with their number if there are several.
func (r Request) Title() string {
	if r.Quantity <= 1 {
		return r.Description
	}
	return fmt.Sprintf("%d × %s", r.Quantity, r.Description)
}

// Checkout is a payment that a buyer can go and pay.
type Checkout struct {
	// Reference is the provider's name for the payment.
	Reference string
	URL       string
}

// Status is where a payment stands at the provider.
type Status int

const (
	// Open can still be paid, or has been paid by a method whose result is not in.
	Open Status = iota
	// Paid has brought money in.
	Paid
	// Closed never will.
	Closed
)

// State is a payment's status and, if it is Paid, the money received.
type State struct {
	Status Status
	Amount money.Money
	// Intent is the provider's name for that money, if it has one.
	Intent string
}

// What a provider can answer without saying anything about a payment.
var (
	ErrUnknown     = errors.New("the provider does not know this payment")
	ErrKeyRejected = errors.New("the provider does not accept the key")
	ErrForbidden   = errors.New("the key lacks a permission")
)
