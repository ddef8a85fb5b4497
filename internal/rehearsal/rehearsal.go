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

	"seckill/ent/column"
	"seckill/internal/account"
	"seckill/internal/apiclient"
	"seckill/internal/platform/store"
	"seckill/internal/stock/gate"
	"seckill/internal/stock/ledger"
)

// cleanupTimeout bounds the removal of a rehearsal, which outlasts its cancellation.
const cleanupTimeout = 5 * time.Minute

// Runner rehearses on the server's own stores, opened with the server's settings.
type Runner struct {
	DB       *store.DB
	Accounts *account.Service
	Ledger   *ledger.Ledger
	Gate     *gate.Gate
}

// Plan describes a rehearsal. Its numbers must be positive.
type Plan struct {
	Endpoint    apiclient.Endpoint
	Buyers      int
	Stock       int
	Connections int
	// Variants, unless it is 0, splits the stock among so many.
	Variants int
	// Logins has the server make the buyers in a wave of first logins, instead of being written to the database.
	Logins bool
	// Line makes the sale one with a line, which the buyers join before its start.
	Line bool
	// Patience is how long the whole crowd may go without a final answer.
	Patience time.Duration
	// OnAnswer, if set, is called when a buyer has a final answer or a place in the line, from many goroutines.
	OnAnswer func()

	offered column.SaleVariants
}

// Answers is how often a whole rehearsal calls OnAnswer.
func (p Plan) Answers() int {
	if p.Line {
		return 2 * p.Buyers
	}
	return p.Buyers
}

func (p Plan) answered() {
	if p.OnAnswer != nil {
		p.OnAnswer()
	}
}

// Run rehearses a sale of one unit per buyer. Books that do not balance are
// in the report; an error means that the rehearsal could not be finished.
// Either way, and also when ctx is cancelled, what it made is removed.
func (r Runner) Run(ctx context.Context, plan Plan) (report Report, err error) {
	if err := r.removeAbandoned(ctx); err != nil {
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
		if failed := r.remove(ctx, id); failed != nil {
			err = errors.Join(err, fmt.Errorf("remove the rehearsal's rows (a rehearsal an hour from now will try again): %w", failed))
		}
	}()

	plan.offered = splitStock(plan.Stock, plan.Variants)
	saleID, err := r.openSale(ctx, id, plan)
	if err != nil {
		return Report{}, fmt.Errorf("make the sale: %w", err)
	}
	if err := checkDatabase(ctx, plan.Endpoint, saleID); err != nil {
		return Report{}, err
	}
	var buyers []account.Tokens
	var loggingIn tally
	var logins *Wave
	if plan.Logins {
		buyers, loggingIn, logins, err = r.logIn(ctx, plan, id)
	} else if buyers, err = r.Accounts.Generate(ctx, plan.Buyers, &id); err != nil {
		err = fmt.Errorf("make the buyers: %w", err)
	}
	if err != nil {
		return Report{}, err
	}
	if !plan.Line {
		r.awaitGate(ctx, saleID)
	}
	tokens, before, arrival, err := arrive(ctx, plan, saleID.String(), buyers)
	if err != nil {
		return Report{}, err
	}
	before.add(loggingIn)
	if report, err = r.sell(ctx, plan, saleID, tokens, before); err != nil {
		return Report{}, err
	}
	report.Logins, report.Arrival = logins, arrival
	return report, nil
}

// sell sends the crowd, and checks what it was told. The report includes what it saw before.
func (r Runner) sell(ctx context.Context, plan Plan, saleID uuid.UUID, tokens []string, before tally) (_ Report, err error) {
	var (
		seen   tally
		timing Line
	)
	start := time.Now()
	if plan.Line {
		seen, timing, err = r.sendToLine(ctx, plan, saleID, tokens)
	} else {
		seen, err = sendCrowd(ctx, plan, saleID.String(), tokens)
	}
	if err != nil {
		return Report{}, fmt.Errorf("the crowd at %s gave up: %w", plan.Endpoint, err)
	}
	elapsed := time.Since(start)
	seen.add(before)

	differences, err := r.audit(ctx, saleID, seen.orders)
	if err != nil {
		return Report{}, fmt.Errorf("check the books: %w", err)
	}
	if !plan.Line {
		return newReport(plan, seen, elapsed, seen.lastOrder.Sub(start).Seconds(), differences), nil
	}
	inDraw, err := checkDraw(ctx, plan, saleID, seen)
	if err != nil {
		return Report{}, fmt.Errorf("check the draw: %w", err)
	}
	report := newReport(plan, seen, elapsed, timing.LastOrderSeconds, append(differences, inDraw...))
	report.Line = &timing
	return report, nil
}
