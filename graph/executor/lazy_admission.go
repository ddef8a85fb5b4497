package executor

import (
	"cmp"
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/uuid"

	"seckill/internal/guard/limit"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/purchase"
)

// Screen runs before the token of a call is read, so that a crowd can be refused from memory. It returns the sale that
// the call is about, and the field's answer if that is the same refusal for everyone. It must change nothing, and
// call enter before anything that costs a query. The resolver runs later, and only for a caller who is admitted.
type Screen func(ctx context.Context, enter func() error) (sale uuid.UUID, refusal any, err error)

// Screens are those of the mutations that admit lazily, by name. One that has none admits each call at once.
type Screens map[string]Screen

// places are what a lazily admitted call holds of the capacity.
type places struct {
	guard *Guard
	sale  uuid.UUID
	// entered is a place among the crowd, and enteredSale one among the buyers of the sale.
	entered, enteredSale bool
	// lent says that the place which the whole operation took is given up for now.
	lent bool
}

// screenFirst admits a call at the point where it first costs something.
func (g *Guard) screenFirst(ctx context.Context, field *graphql.FieldContext, screen Screen, resolve graphql.Resolver) (refusal any, err error) {
	call := &admitted{Context: ctx, field: field, places: places{guard: g}}
	defer call.leave()
	if screen != nil {
		if call.sale, refusal, err = screen(ctx, call.enter); refusal != nil || err != nil {
			return refusal, err
		}
	}
	if call.caller, err = call.authorize(); err != nil {
		return nil, err
	}
	return resolve(call)
}

// enter admits the call now, as it is about to cost a query.
func (a *admitted) enter() (err error) {
	if !a.entered && AdmitsLazily(a.Context) {
		err = a.guard.admit(a.Context, graphql.GetOperationContext(a.Context))
		a.entered = err == nil
	}
	return err
}

// authorize is Guard.Authorize behind the limits.
func (a *admitted) authorize() (access.Caller, error) {
	g, ctx := a.guard, a.Context
	if a.entered || !AdmitsLazily(ctx) {
		return g.Authorize(ctx)
	}
	if err := g.Capacity.EnterSale(a.sale); err != nil {
		return access.Caller{}, err
	}
	a.enteredSale = true
	caller, err := g.Authorize(ctx)
	if err == nil {
		return caller, g.Count(ctx, caller, 1)
	}
	if fault.Is(err, fault.Unauthenticated) {
		err = cmp.Or(g.Limits.Address(ctx, g.Address(ctx), 1), err)
	}
	return caller, err
}

// Wait describes a wait of a call that was admitted lazily, during which it holds no place. The fields of one operation share their time.
func Wait(ctx context.Context, d time.Duration) purchase.Wait {
	held := &admittedOf(ctx).places
	since, whole := ctx.Value(enteredAtKey{}).(time.Time)
	if !whole {
		since = time.Now()
	}
	return purchase.Wait{For: d, Since: since, Idle: func() {
		held.leave()
		if held.lent = whole; whole {
			held.guard.Capacity.Leave()
		}
	}}
}

// leave gives back the places that the call has taken.
func (p *places) leave() {
	if p.lent {
		p.guard.Capacity.Resume()
	}
	if p.entered {
		p.guard.Capacity.Leave()
	}
	if p.enteredSale {
		p.guard.Capacity.LeaveSale(p.sale)
	}
	p.entered, p.enteredSale, p.lent = false, false, false
}

// countAfterwards admits a call that has no caller, and counts it against its address unless the resolver calls Waive.
func (g *Guard) countAfterwards(ctx context.Context, field *graphql.FieldContext, resolve graphql.Resolver) (any, error) {
	call := &admitted{Context: ctx, field: field}
	if !AdmitsLazily(ctx) {
		return resolve(call)
	}
	if err := g.Capacity.Enter(limit.Crowd); err != nil {
		return nil, err
	}
	defer g.Capacity.Leave()
	answer, err := resolve(call)
	if !call.waived {
		err = cmp.Or(g.Limits.Address(ctx, g.Address(ctx), 1), err)
	}
	return answer, err
}

// Waive spares a call of a field for anyone that admits lazily from being counted against its address.
func Waive(ctx context.Context) { admittedOf(ctx).waived = true }
