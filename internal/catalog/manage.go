package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/idempotency"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// GoodsEdit is a call of updateGoods.
type GoodsEdit struct {
	Apply func(*NewGoods) error
	// Call is its idempotency key. A repeat changes nothing, and gets the goods as they are now.
	Call idempotency.Call
}

// UpdateGoods has edit change the goods' description as it stands under their
// lock, so that two edits of different fields both hold.
func (s *Service) UpdateGoods(ctx context.Context, caller access.Caller, id uuid.UUID, edit GoodsEdit) (*ent.Goods, error) {
	found, err := s.Goods(ctx, id)
	if found == nil || !caller.Manages(found.MerchantID) {
		return nil, cmp.Or[error](err, fault.Missing("id", "goods of yours"))
	}
	updated, err := s.ledger.EditGoods(ctx, id, editorOf(caller), func(tx *ent.Tx, g *ent.Goods) error {
		if earlier, err := edit.Call.Change(ctx, tx, g.MerchantID, "updateGoods", nil); earlier != nil || err != nil {
			return cmp.Or(err, rules.ErrUnchanged)
		}
		return editGoods(g, edit.Apply)
	})
	if err == nil {
		s.forget(id)
	}
	return updated, err
}

func editorOf(caller access.Caller) rules.Editor {
	return rules.Editor{Actor: caller.Actor(), Reviews: caller.RequireOperator() == nil}
}

// editGoods gives g what apply makes of its description, if that is sound.
func editGoods(g *ent.Goods, apply func(*NewGoods) error) error {
	next := NewGoods{
		Name: g.Name, SKU: g.Sku, Title: g.Title, Detail: g.Detail, ImageURL: g.ImageURL,
		Price: money.Money{Minor: g.Price, Currency: g.Currency}, Stock: g.Stock, Variants: slices.Clone(g.Variants),
		stored: g, unassigned: rules.UnassignedOf(g),
	}
	editErr := apply(&next)
	kept := next.Stock == g.Stock
	if kept {
		// Returned units can take the stock past the most that a merchant may enter.
		next.Stock = nil
	}
	if err := fault.All(editErr, next.Clean()); err != nil {
		return err
	}
	if !kept || len(next.Variants) > 0 {
		g.Stock = next.Stock
	}
	g.Name, g.Sku, g.Title, g.Detail, g.ImageURL = next.Name, next.SKU, next.Title, next.Detail, next.ImageURL
	g.SearchText, g.Price, g.Currency, g.Variants = text.Searchable(next.Name, next.Title), next.Price.Minor, next.Price.Currency, next.Variants
	return nil
}

// TermsEdit is a call of updateSale. Here and elsewhere, Seen is the version that the caller read, if they say.
type TermsEdit struct {
	Apply func(*rules.Terms) error
	Seen  *int
}

// UpdateSale has edit change the terms of an application.
func (s *Service) UpdateSale(ctx context.Context, caller access.Caller, id uuid.UUID, edit TermsEdit) (*ent.Sale, error) {
	if err := s.requireManager(ctx, caller, "id", id); err != nil {
		return nil, err
	}
	return s.change(ctx, id, rules.AsSeen(edit.Seen, rules.EditTerms(caller.Actor(), func(terms *rules.Terms, of *ent.Goods) error {
		editErr := edit.Apply(terms)
		return cmp.Or(fault.All(editErr, checkTerms(*terms, of, s.Now())), s.requireFormat(*terms))
	})))
}

// WithdrawSale takes an application out of review.
func (s *Service) WithdrawSale(ctx context.Context, caller access.Caller, id uuid.UUID) (*ent.Sale, error) {
	if err := s.requireManager(ctx, caller, "id", id); err != nil {
		return nil, err
	}
	return s.change(ctx, id, rules.Withdraw(caller.Actor()))
}

// ResubmitSale puts a rejected or withdrawn application up for review again.
func (s *Service) ResubmitSale(ctx context.Context, caller access.Caller, id uuid.UUID, seen *int) (*ent.Sale, error) {
	if err := s.requireManager(ctx, caller, "id", id); err != nil {
		return nil, err
	}
	return s.change(ctx, id, rules.AsSeen(seen, rules.Resubmit(caller.Actor())))
}

// Window is when a sale runs.
type Window struct{ StartsAt, EndsAt time.Time }

func (w Window) check(now time.Time) error {
	switch {
	case !w.EndsAt.After(w.StartsAt):
		return fault.Invalid("endsAt", "BEFORE_START", "must be after startsAt")
	case !w.EndsAt.After(now):
		return fault.Invalid("endsAt", "IN_THE_PAST", "must be in the future")
	default:
		return nil
	}
}

// Move is a call of rescheduleSale.
type Move struct {
	Window
	Seen *int
}

// RescheduleSale moves an approved sale, or only the end of one that has started.
func (s *Service) RescheduleSale(ctx context.Context, caller access.Caller, id uuid.UUID, to Move) (*ent.Sale, error) {
	if err := cmp.Or(s.requireManager(ctx, caller, "id", id), to.check(s.Now())); err != nil {
		return nil, err
	}
	return s.change(ctx, id, rules.AsSeen(to.Seen, rules.Reschedule(to.StartsAt, to.EndsAt, caller.Actor())))
}

// EndSale ends an approved sale now.
func (s *Service) EndSale(ctx context.Context, caller access.Caller, id uuid.UUID) (*ent.Sale, error) {
	if err := s.requireManager(ctx, caller, "id", id); err != nil {
		return nil, err
	}
	return s.change(ctx, id, rules.End(caller.Actor()))
}

// maxDisqualified is the most buyers that one call may bar.
const maxDisqualified = 1000

// Disqualify bars buyers from a sale. One id that is nobody's stops the whole call, as it may be a slip.
func (s *Service) Disqualify(ctx context.Context, caller access.Caller, saleID uuid.UUID, buyers []uuid.UUID, reason string) (*ent.Sale, error) {
	reason, err := text.Paragraphs("reason", reason, maxReason)
	if len(buyers) < 1 || len(buyers) > maxDisqualified {
		err = fault.Invalid("buyerIds", "LIST_SIZE", "must have between 1 and {max} ids", maxDisqualified)
	}
	if err := cmp.Or(s.requireManager(ctx, caller, "saleId", saleID), err); err != nil {
		return nil, err
	}
	known, err := store.RealUsers(s.db.User).Where(store.IDIn(user.FieldID, buyers)).IDs(ctx)
	if i := slices.IndexFunc(buyers, func(id uuid.UUID) bool { return !slices.Contains(known, id) }); i >= 0 {
		return nil, cmp.Or[error](err, fault.Missing(fmt.Sprintf("buyerIds[%d]", i), "buyer"))
	}
	return s.changed(s.ledger.Disqualify(ctx, saleID, buyers, reason, caller.Actor()))
}

// FollowSuspensions has the sales of a merchant who was just suspended, or let back in, follow at once.
func (s *Service) FollowSuspensions(ctx context.Context) error {
	return s.ledger.FollowSuspensions(ctx)
}
