package checkout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/dispute"
	entpayment "seckill/ent/payment"
	"seckill/ent/refund"
	"seckill/ent/user"
	"seckill/internal/payment"
	"seckill/internal/platform/money"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// Comparison holds the books against all that the provider has. It writes nothing, so it cannot book its requests, and spaces them by itself.
type Comparison struct {
	Config
	DB *store.DB
	// Every is the least time between two requests.
	Every time.Duration
	// Differs is told of each difference as it is found.
	Differs func(string)

	// returns has the provider's refunds and disputes by intent, and seen the payments that both sides have.
	returns map[string]rules.Report
	seen    map[uuid.UUID]bool
}

// Run returns how many payments it has compared.
func (c *Comparison) Run(ctx context.Context) (int, error) {
	began := c.DB.Now()
	first, err := c.DB.User.Query().Order(user.ByID()).First(ctx)
	if first == nil {
		return 0, ent.MaskNotFound(err)
	}
	c.returns, c.seen = map[string]rules.Report{}, map[uuid.UUID]bool{}
	for _, kind := range []payment.Kind{payment.Refunds, payment.Disputes, payment.Payments} {
		for after, more := "", true; more; {
			var listed []payment.Notice
			err := c.call(ctx, func(ctx context.Context) (err error) {
				listed, more, err = c.account().List(ctx, kind, first.RegisteredAt.Add(-24*time.Hour), after)
				return err
			})
			if err == nil && len(listed) > 0 {
				after, err = listed[len(listed)-1].Cursor, c.take(ctx, kind, listed)
			}
			if err != nil {
				return len(c.seen), err
			}
		}
	}
	return len(c.seen), c.findUnlisted(ctx, began)
}

func (c *Comparison) call(ctx context.Context, run func(context.Context) error) error {
	time.Sleep(c.Every)
	return c.patiently(ctx, run)
}

func (c *Comparison) take(ctx context.Context, kind payment.Kind, listed []payment.Notice) error {
	if kind != payment.Payments {
		for _, notice := range listed {
			held := c.returns[notice.Intent]
			held.Refunds, held.Disputes = append(held.Refunds, notice.Refunds...), append(held.Disputes, notice.Disputes...)
			c.returns[notice.Intent] = held
		}
		return nil
	}
	ids := make([]uuid.UUID, len(listed))
	for i, paid := range listed {
		ids[i] = paid.ID
	}
	stored, err := withReturns(c.DB.Payment.Query()).Where(store.IDIn(entpayment.FieldID, ids)).All(ctx)
	for _, paid := range listed {
		i := slices.IndexFunc(stored, func(p *ent.Payment) bool { return p.ID == paid.ID })
		switch kept := keptOf(paid, c.returns[paid.Intent]); {
		case err != nil, paid.ID == uuid.Nil, paid.Status != payment.Paid:
		case i >= 0 && c.reaches(stored[i]):
			c.seen[paid.ID] = true
			err = c.compare(ctx, paid, stored[i])
		case i < 0 && paid.Shop == c.Shop && kept.Minor > 0:
			c.Differs(fmt.Sprintf("%s (%s): the provider holds %s for the order %s, and the books have no such payment", paid.Reference, paid.Intent, kept, paid.Order))
		}
	}
	return err
}

// compare reads both sides again before it tells of a difference, as a shop that is running moves on while the lists are read.
func (c *Comparison) compare(ctx context.Context, paid payment.Notice, p *ent.Payment) error {
	if len(differences(paid, c.returns[paid.Intent], p)) == 0 {
		return nil
	}
	var held rules.Report
	err := c.call(ctx, func(ctx context.Context) (err error) {
		held, err = c.readReturns(ctx, &ent.Payment{Intent: paid.Intent}, true)
		return err
	})
	if err == nil {
		p, err = withReturns(c.DB.Payment.Query()).Where(entpayment.ID(p.ID)).Only(ctx)
	}
	if err != nil {
		return err
	}
	for _, problem := range differences(paid, held, p) {
		c.Differs(fmt.Sprintf("order %s, %s (%s): %s", p.OrderID, paid.Reference, paid.Intent, problem))
	}
	return nil
}

func differences(paid payment.Notice, held rules.Report, p *ent.Payment) (found []string) {
	if rules.StageOf(p) != rules.Paid {
		return []string{fmt.Sprintf("the provider has taken %s, but in the books the payment is %s", paid.Amount, p.Status)}
	}
	in := func(minor int64) money.Money { return money.Money{Minor: minor, Currency: p.Currency} }
	if paid.Amount != in(p.Amount) {
		found = append(found, fmt.Sprintf("the provider has taken %s, but the books have %s", paid.Amount, in(p.Amount)))
	}
	if paid.Reference != p.Reference {
		found = append(found, fmt.Sprintf("the books have this payment as %s", p.Reference))
	}
	var sent int64
	for _, r := range p.Edges.Refunds {
		if rules.IsSent(r) && r.Cause != refund.CauseDispute {
			sent += r.Amount
		}
	}
	if refunded := refundedOf(held); refunded != sent {
		found = append(found, fmt.Sprintf("the provider has refunded %s, but the books have %s", in(refunded), in(sent)))
	}
	for _, said := range held.Disputes {
		if !rules.KnowsDispute(p, said) {
			found = append(found, fmt.Sprintf("the dispute %s over %s is %s at the provider, but not in the books", said.Reference, in(said.Amount), said.Status))
		}
	}
	for _, d := range p.Edges.Disputes {
		if !slices.ContainsFunc(held.Disputes, func(said rules.ProviderDispute) bool { return said.Reference == d.Reference }) {
			found = append(found, fmt.Sprintf("the books have the dispute %s, and the provider does not", d.Reference))
		}
	}
	return found
}

func refundedOf(held rules.Report) (sum int64) {
	for _, r := range held.Refunds {
		if r.Status != refund.StatusFailed {
			sum += r.Amount
		}
	}
	return sum
}

func keptOf(paid payment.Notice, held rules.Report) money.Money {
	paid.Amount.Minor -= refundedOf(held)
	for _, d := range held.Disputes {
		if d.Status == dispute.StatusLost {
			paid.Amount.Minor -= d.Amount
		}
	}
	return paid.Amount
}

// findUnlisted tells of the payments that the books had as paid before the lists were read, and that those lack.
func (c *Comparison) findUnlisted(ctx context.Context, before time.Time) error {
	for request := (page.Request{Size: 1000}); ; {
		rows, err := c.DB.Payment.Query().Where(entpayment.PaidAtLT(before), request.Oldest(entpayment.FieldPaidAt)).All(ctx)
		paid := page.Of(request, rows, func(p *ent.Payment) page.Cursor { return page.At(*p.PaidAt, p.ID) })
		for _, p := range paid.Rows {
			if c.reaches(p) && !c.seen[p.ID] {
				c.Differs(fmt.Sprintf("order %s, %s: the books have %s as paid, and the provider does not", p.OrderID, p.Reference, money.Money{Minor: p.Amount, Currency: p.Currency}))
			}
		}
		if request.After = paid.End; err != nil || !paid.HasNext {
			return err
		}
	}
}
