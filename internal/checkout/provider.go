package checkout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/ent"
	"seckill/internal/payment"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/stock/rules"
)

// callPatience bounds one call to a provider.
const callPatience = 5 * time.Second

var errNotSwitchedOn = errors.New("is not switched on")

// Config is how an installation takes money.
type Config struct {
	// Provider is nil if none is switched on.
	Provider payment.Provider
	// Budget is nil for a provider without a rate limit.
	Budget *payment.Budget
	// Shop tells this shop's payments from those of others that share the provider's account.
	Shop string
	// ReturnURLs are where an app may ask the pay page to lead back to.
	ReturnURLs []string
	// Home is where it leads otherwise.
	Home func() string
}

// ProviderName names the provider of new payments, and is empty if there is none.
func (c Config) ProviderName() string {
	if c.Provider == nil {
		return ""
	}
	return c.Provider.Name()
}

// Live reports whether the shop is, which is so unless its provider takes pretend money.
func (c Config) Live() bool { return c.Provider == nil || c.Provider.Live() }

// Accepts refuses a price that the provider is known not to take.
func (c Config) Accepts(price money.Money) error {
	if c.Provider == nil {
		return nil
	}
	return c.Provider.Accepts(price)
}

// question is one thing to ask a provider about a payment. After an error, the report is FoundPending.
type question func(context.Context, payment.Provider, *ent.Payment) (rules.Report, error)

// ask puts a question to the provider of a payment, in its turn. It also returns for how long the provider was waited for.
func (s *Service) ask(ctx context.Context, p *ent.Payment, priority payment.Priority, patience time.Duration, q question) (rules.Report, time.Duration, error) {
	if s.ProviderName() != p.Provider {
		return rules.Report{Payment: p.ID}, 0, fmt.Errorf("%s %w", p.Provider, errNotSwitchedOn)
	}
	var report rules.Report
	waited, err := s.Budget.Call(ctx, priority, patience, func(ctx context.Context) (err error) {
		report, err = q(ctx, s.Provider, p)
		return err
	})
	if err != nil {
		return rules.Report{Payment: p.ID}, waited, fmt.Errorf("payment provider: %w", err)
	}
	report.Payment = p.ID
	return report, waited, nil
}

func (s *Service) openFor(o *ent.Order) question {
	// Each try sends the same request, and so gets the same checkout.
	return func(ctx context.Context, provider payment.Provider, p *ent.Payment) (rules.Report, error) {
		page, err := provider.Start(ctx, payment.Request{
			ID: p.ID, Shop: s.Shop, Order: o.ID,
			Amount: rules.Total(o), Description: o.GoodsName, ReturnURL: p.ReturnURL, CreatedAt: p.CreatedAt,
		})
		return rules.Report{Finding: rules.FoundOpened, Reference: page.Reference, URL: page.URL}, err
	}
}

func checkPayment(ctx context.Context, provider payment.Provider, p *ent.Payment) (rules.Report, error) {
	state, err := provider.Check(ctx, p.Reference)
	return reportOf(p.Reference, state), err
}

func closePayment(ctx context.Context, provider payment.Provider, p *ent.Payment) (rules.Report, error) {
	state, err := provider.Close(ctx, p.Reference)
	return reportOf(p.Reference, state), err
}

func refundPayment(ctx context.Context, provider payment.Provider, p *ent.Payment) (rules.Report, error) {
	switch state, err := provider.Refund(ctx, p.Reference, p.FailedRefunds); {
	case refusalIn(err) != nil, errors.Is(err, payment.ErrUnknown):
		return rules.Report{Finding: rules.FoundRefundFailed, Problem: err.Error(), FailedRefunds: p.FailedRefunds}, nil
	case state.Status == payment.RefundFailed:
		return rules.Report{Finding: rules.FoundRefundFailed, Problem: state.Reason, FailedRefunds: state.Failures}, err
	case state.Status == payment.RefundDone:
		return rules.Report{Finding: rules.FoundRefunded}, err
	default:
		return rules.Report{Finding: rules.FoundRefundUnderWay}, err
	}
}

func reportOf(reference string, state payment.State) rules.Report {
	switch state.Status {
	case payment.Paid:
		return rules.Report{Finding: rules.FoundPaid, Reference: reference, Amount: state.Amount}
	case payment.Closed:
		return rules.Report{Finding: rules.FoundClosed}
	default:
		return rules.Report{Finding: rules.FoundPending}
	}
}

// busyIn returns the refusal of a call that seckill itself held back. It says nothing about the provider.
func busyIn(err error) *fault.Error {
	if failure := fault.As(err); failure != nil && failure.Code == fault.Busy {
		return failure
	}
	return nil
}

// refusalIn returns the considered "no" that err is, if it is one.
func refusalIn(err error) *fault.Error {
	if failure := fault.As(err); failure != nil && failure.Code.IsRefusal() {
		return failure
	}
	return nil
}
