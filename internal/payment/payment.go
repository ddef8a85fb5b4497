// Package payment is what seckill asks of a payment provider. Providers know
// nothing of orders, and have the last word on whether money has moved.
package payment

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/google/uuid"

	"seckill/internal/platform/money"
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
	// Refund returns all the money of a payment, unless that is done or under way, and says how the
	// refund stands. If more refunds have failed than the caller knows of, it only says so.
	Refund(ctx context.Context, reference string, knownFailures int) (Refund, error)
	// PaidSince has notify called for every payment that was opened since a time, has been paid, and has no refund.
	PaidSince(ctx context.Context, since time.Time, notify Notify) error
	// Routes adds the provider's webhook or pages, all under /payments/.
	Routes(mux *http.ServeMux, notify Notify, log *slog.Logger)
}

// Notify passes on a notice whose sender has been checked. Notices may repeat or come in any
// order. If it returns an error, the notice must be sent again. An id that is not ours is no error.
type Notify func(context.Context, Notice) error

// Notice says that a payment may have changed.
type Notice struct {
	ID uuid.UUID
	// State is the payment's result, if the notice has one. It then names the payment's Reference too.
	State     State
	Reference string
	// RefundFailed says that a refund of the payment has failed.
	RefundFailed bool
	// Shop and Order are those of the Request. A notice about a refund has no Order.
	Shop  string
	Order uuid.UUID
}

// Request asks for a payment.
type Request struct {
	// ID is seckill's name for the payment, which Notify gets back.
	ID uuid.UUID
	// Shop and Order let a database that has lost the payment find out whose money it is.
	Shop        string
	Order       uuid.UUID
	Amount      money.Money
	Description string
	// ReturnURL is where the buyer goes afterwards, paid or not.
	ReturnURL string
	CreatedAt time.Time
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
}

// RefundStatus is where the return of a payment stands.
type RefundStatus int

const (
	// RefundPending has been asked for, and can still fail.
	RefundPending RefundStatus = iota
	// RefundDone has gone through.
	RefundDone
	// RefundFailed has not, and may be tried again.
	RefundFailed
)

// Refund is a refund's status and, if it has failed, why and how many have.
type Refund struct {
	Status   RefundStatus
	Reason   string
	Failures int
}

// ErrUnknown means that the provider has no payment of that reference.
var ErrUnknown = errors.New("the provider does not know this payment")
