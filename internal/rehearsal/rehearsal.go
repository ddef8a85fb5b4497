// Package rehearsal sends a crowd at a running server and reports what
// happened. The crowd uses only the public API. Its buyers and its sale are
// written straight to the database, marked so that no list or report shows
// them, and removed afterwards.
package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"seckill/internal/account"
	"seckill/internal/gate"
	"seckill/internal/ledger"
	"seckill/internal/rehearsal/load"
	"seckill/internal/store"
)

// cleanupTimeout bounds the removal of a rehearsal, which outlasts its cancellation.
const cleanupTimeout = 5 * time.Minute

// Backstage is the server's own stores, opened with the server's settings.
type Backstage struct {
	DB       *store.DB
	Accounts *account.Service
	Ledger   *ledger.Ledger
	Gate     *gate.Gate
}

// Plan describes a rehearsal. Its numbers must be positive.
type Plan struct {
	Endpoint    load.Endpoint
	Buyers      int
	Stock       int
	Connections int
	// Logins has the buyers arrive in a wave of first logins, instead of being written to the database.
	Logins bool
	// Patience is how long the whole crowd may go without a final answer.
	Patience time.Duration
	// OnAnswer, if set, is called when a buyer has a final answer, from many goroutines.
	OnAnswer func()
}

// Run rehearses a sale of one unit per buyer. Books that do not balance are
// in the report; an error means that the rehearsal could not be finished.
// Either way, and also when ctx is cancelled, what it made is removed.
func (b Backstage) Run(ctx context.Context, plan Plan) (report Report, err error) {
	if err := b.removeAbandoned(ctx); err != nil {
		return Report{}, fmt.Errorf("remove abandoned rehearsals: %w", err)
	}

	id := uuid.New()
	defer func() {
		if err != nil && ctx.Err() != nil {
			// Whichever step noticed the cancellation is of no interest.
			err = fmt.Errorf("the rehearsal was stopped: %w", context.Cause(ctx))
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		if failed := b.remove(ctx, id); failed != nil {
			err = errors.Join(err, fmt.Errorf("remove the rehearsal's rows (a rehearsal an hour from now will try again): %w", failed))
		}
	}()

	saleID, err := b.openSale(ctx, id, plan.Stock)
	if err != nil {
		return Report{}, fmt.Errorf("make the sale: %w", err)
	}
	if err := checkDatabase(ctx, plan.Endpoint, saleID); err != nil {
		return Report{}, err
	}
	generated := plan.Buyers
	if plan.Logins {
		generated = 1 // To try the secret with.
	}
	tokens, err := b.Accounts.Generate(ctx, generated, &id)
	if err != nil {
		return Report{}, fmt.Errorf("make the buyers: %w", err)
	}
	if err := checkSecret(ctx, plan.Endpoint, tokens[0]); err != nil {
		return Report{}, err
	}
	var logins tally
	var wave *Wave
	if plan.Logins {
		if tokens, logins, wave, err = b.logIn(ctx, plan, id); err != nil {
			return Report{}, err
		}
	}
	b.awaitGate(ctx, saleID)

	start := time.Now()
	seen, err := sendCrowd(ctx, plan, saleID.String(), tokens)
	if err != nil {
		return Report{}, fmt.Errorf("the crowd at %s gave up: %w", plan.Endpoint, err)
	}
	elapsed := time.Since(start)

	differences, err := b.checkBooks(ctx, saleID, seen.orders)
	if err != nil {
		return Report{}, fmt.Errorf("check the books: %w", err)
	}
	seen.add(logins)
	report = newReport(plan, seen, start, elapsed, differences)
	report.Logins = wave
	return report, nil
}
