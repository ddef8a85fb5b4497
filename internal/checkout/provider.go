package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"seckill/ent"
	entpayment "seckill/ent/payment"
	"seckill/ent/predicate"
	"seckill/internal/payment"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/stock/rules"
)

// callPatience bounds one call to a provider.
const callPatience = 5 * time.Second

// disputedAfter is the age from which a payment is taken to have had time for a dispute.
const disputedAfter = time.Hour

var errNotSwitchedOn = errors.New("is not switched on")

// Config is how an installation takes money.
type Config struct {
	// Provider is nil if none is switched on.
	Provider payment.Provider
	// CheckoutURL is the shop's own checkout, which takes the place of a provider.
	CheckoutURL string
	// Budget is nil for a provider without a rate limit.
	Budget *payment.Budget
	// Shop tells this shop's payments from those of others that share the provider's account.
	Shop string
	// RestoredAt is when the database last took the place of a later one. What it has from before may have changed unheard.
	RestoredAt time.Time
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

// mode is that of new payments.
func (c Config) mode() entpayment.Mode {
	if c.Live() {
		return entpayment.ModeLive
	}
	return entpayment.ModeTest
}

// reaches reports whether a payment is one that the provider can be asked about.
func (c Config) reaches(p *ent.Payment) bool {
	return p.Provider == c.ProviderName() && cmp.Or(p.Mode, c.mode()) == c.mode()
}

// atProvider selects the payments that it reaches.
func (c Config) atProvider() predicate.Payment {
	return entpayment.And(entpayment.ModeEQ(c.mode()), entpayment.Provider(c.ProviderName()))
}

// account is nil unless money can move at the provider without seckill's asking.
func (c Config) account() payment.Account {
	account, _ := c.Provider.(payment.Account)
	return account
}

// caller makes a call to the provider in its turn.
type caller func(ctx context.Context, run func(context.Context) error) error

// promptly is for a call that someone waits for. It can be BUSY.
func (c Config) promptly(ctx context.Context, run func(context.Context) error) error {
	_, err := c.Budget.Call(ctx, payment.Closing, callPatience, run)
	return err
}

// patiently lets every call of a buyer's go first, and waits until there is room.
func (c Config) patiently(ctx context.Context, run func(context.Context) error) error {
	for {
		_, err := c.Budget.Call(ctx, payment.Routine, callPatience, run)
		if busyIn(err) == nil {
			return err
		}
		select {
		case <-time.After(busyIn(err).RetryAfter):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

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
	if !s.reaches(p) {
		if p.Mode == entpayment.ModeTest {
			return rules.Report{Payment: p.ID, Finding: rules.FoundOutOfReach}, 0, nil
		}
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
	name := o.GoodsName
	if o.VariantName != nil {
		name += " (" + *o.VariantName + ")"
	}
	// Each try sends the same request, and so gets the same checkout.
	return func(ctx context.Context, provider payment.Provider, p *ent.Payment) (rules.Report, error) {
		page, err := provider.Start(ctx, payment.Request{
			ID: p.ID, Shop: s.Shop, Order: o.ID, Number: rules.Number(o.ID),
			Amount: rules.Total(o), Quantity: o.Quantity, Description: name, ReturnURL: p.ReturnURL, CreatedAt: p.CreatedAt,
		})
		return rules.Report{Finding: rules.FoundOpened, Reference: page.Reference, URL: page.URL}, err
	}
}

func (s *Service) checkPayment(ctx context.Context, provider payment.Provider, p *ent.Payment) (rules.Report, error) {
	state, err := provider.Check(ctx, p.Reference)
	if err != nil {
		return rules.Report{}, err
	}
	return s.reportWithReturns(ctx, p, p.Reference, state)
}

func (s *Service) closePayment(ctx context.Context, provider payment.Provider, p *ent.Payment) (rules.Report, error) {
	state, err := provider.Close(ctx, p.Reference)
	if err != nil {
		return rules.Report{}, err
	}
	report, err := s.reportWithReturns(ctx, p, p.Reference, state)
	if err != nil && busyIn(err) == nil {
		// The money is in, so this must not count as the silence after which its order is released.
		s.log.Warn("the refunds of a payment could not be read", "payment", p.ID, "error", err)
		err = payment.Busy(pause)
	}
	return report, err
}

// reportWithReturns reports a state and, if money has come, what of it has already gone back. Disputes cost a
// further request, so they are read only where one has had time to go unheard. p is nil if the database lacks it.
func (s *Service) reportWithReturns(ctx context.Context, p *ent.Payment, reference string, state payment.State) (rules.Report, error) {
	report := reportOf(reference, state)
	if state.Status != payment.Paid || state.Intent == "" {
		return report, nil
	}
	old := p == nil || p.CreatedAt.Before(s.RestoredAt) || s.db.Since(p.CreatedAt) > disputedAfter
	returns, err := s.readReturns(ctx, &ent.Payment{Intent: state.Intent}, old)
	report.Refunds, report.Disputes = returns.Refunds, returns.Disputes
	// The listing warns of a key that may not read them.
	return report, ignore(err, payment.ErrForbidden)
}

func reportOf(reference string, state payment.State) rules.Report {
	switch state.Status {
	case payment.Paid:
		return rules.Report{Finding: rules.FoundPaid, Reference: reference, Intent: state.Intent, Amount: state.Amount}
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
