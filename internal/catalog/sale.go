package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/idempotency"
	"seckill/internal/platform/text"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

const (
	maxPayWithinSeconds = 7 * 24 * 60 * 60
	maxReason           = 1000
	// settleAfter gives purchases that were admitted just before the end time to be recorded.
	settleAfter = 2 * time.Second
)

// CheckTerms returns all that is wrong with terms, whatever goods they are for.
func CheckTerms(t rules.Terms, now time.Time) error {
	var limitErr error
	if t.PerBuyerLimit != nil && (*t.PerBuyerLimit < 1 || *t.PerBuyerLimit > rules.MaxStock) {
		limitErr = fault.Invalid("perBuyerLimit", "OUT_OF_RANGE", "must be between {min} and {max}, or null for no limit", 1, rules.MaxStock)
	}
	var closesErr error
	if t.ClosesAtDraw && t.Admission != sale.AdmissionLine {
		closesErr = fault.Invalid("closesAtDraw", "NO_LINE", "is only for a sale with a line")
	}
	return fault.All(limitErr, closesErr, Window{t.StartsAt, t.EndsAt}.check(now), t.CheckPasses(),
		between("stock", t.Stock, 1, rules.MaxStock), between("payWithinSeconds", t.PayWithinSeconds, 1, maxPayWithinSeconds))
}

func checkTerms(t rules.Terms, of *ent.Goods, now time.Time) error {
	var priceErr error
	var proposed ent.Sale
	t.ApplyTo(&proposed)
	switch overpriced, field := rules.FindOverpriced(&proposed, of), "price"; {
	case overpriced == nil:
	case t.Price.Currency != of.Currency:
		priceErr = fault.Invalid(field, "OTHER_CURRENCY", "must be in {currency}, the currency of the goods", of.Currency)
	default:
		if len(t.Variants) > 0 && t.Variants[overpriced.Index].Price != nil {
			field = fmt.Sprintf("variants[%d].price", overpriced.Index)
		}
		priceErr = fault.Invalid(field, "ABOVE_REGULAR_PRICE", "must be at most the regular price, {regular}", overpriced.Regular)
	}
	return fault.All(priceErr, checkSaleVariants(t, of), CheckTerms(t, now))
}

// SubmitSale applies for a sale. Stock and overlap are judged at approval, as both can change until then.
func (s *Service) SubmitSale(ctx context.Context, caller access.Caller, goodsID uuid.UUID, terms rules.Terms, idempotencyKey *string) (*ent.Sale, error) {
	of, err := s.db.Goods.Get(ctx, goodsID)
	if ent.IsNotFound(err) || (err == nil && !caller.Manages(of.MerchantID)) {
		return nil, fault.Missing("goodsId", "goods of yours")
	}
	call, keyErr := idempotency.New(idempotencyKey, goodsID, terms)
	if err := cmp.Or(err, keyErr); err != nil {
		return nil, err
	}
	return idempotency.Create(call, func(key string) (*ent.Sale, error) {
		return s.db.Sale.Query().Where(sale.MerchantID(of.MerchantID), sale.IdempotencyKey(key)).Only(ctx)
	}, func(row *ent.Sale) []byte { return row.InputHash }, func() (created *ent.Sale, err error) {
		if err := cmp.Or(checkTerms(terms, of, s.Now()), s.requireFormat(terms)); err != nil {
			return nil, err
		}
		err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
			create := tx.Sale.Create().SetNillableIdempotencyKey(call.Key).SetInputHash(call.Hash)
			created, err = ledger.Submit(ctx, tx, create, of, terms, caller.Actor(), s.Now())
			return err
		})
		return created, err
	})
}

// ApproveSale publishes an application, provided that it is still what was reviewed.
func (s *Service) ApproveSale(ctx context.Context, caller access.Caller, id uuid.UUID, reviewed *int) (*ent.Sale, error) {
	return s.change(ctx, id, rules.Approve(reviewed, caller.Actor(), s.payable))
}

// RejectSale turns an application down.
func (s *Service) RejectSale(ctx context.Context, caller access.Caller, id uuid.UUID, reason string) (*ent.Sale, error) {
	reason, err := text.Paragraphs("reason", reason, maxReason)
	if err != nil {
		return nil, err
	}
	return s.change(ctx, id, rules.Reject(reason, caller.Actor()))
}

// SetSaleStock sets the total units of a sale, or of one of its variants.
func (s *Service) SetSaleStock(ctx context.Context, caller access.Caller, id, variant uuid.UUID, stock int, seen *int) (*ent.Sale, error) {
	if err := cmp.Or(s.requireManager(ctx, caller, "id", id), between("stock", stock, 0, rules.MaxStock)); err != nil {
		return nil, err
	}
	return s.change(ctx, id, rules.AsSeen(seen, rules.SetStock(variant, stock, caller.Actor())))
}

// SetSalePaused pauses or resumes a sale.
func (s *Service) SetSalePaused(ctx context.Context, caller access.Caller, id uuid.UUID, paused bool) (*ent.Sale, error) {
	if err := s.requireManager(ctx, caller, "id", id); err != nil {
		return nil, err
	}
	return s.change(ctx, id, rules.SetPaused(paused, caller.Actor()))
}

// requireFormat keeps terms from instances that would not enforce them.
func (s *Service) requireFormat(terms rules.Terms) error {
	if needsFormat(terms) {
		return s.db.RequireFormat()
	}
	return nil
}

func needsFormat(terms rules.Terms) bool {
	return terms.ClosesAtDraw || slices.ContainsFunc(terms.Variants, func(v column.SaleVariant) bool { return v.Price != nil })
}

// Now is the shop's time, by which a sale opens and ends.
func (s *Service) Now() time.Time { return s.db.Now() }

// SettleEnded returns the unsold units of every sale that has ended. One that fails does not stop the rest.
func (s *Service) SettleEnded(ctx context.Context) error {
	var errs []error
	for _, active := range s.sales.Due(func(of *ent.Sale) bool { return s.db.Since(of.EndsAt) >= settleAfter }) {
		_, err := s.change(ctx, active.ID, rules.Settle())
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (s *Service) requireManager(ctx context.Context, caller access.Caller, field string, id uuid.UUID) error {
	found, err := s.Sale(ctx, id)
	if err == nil && (found == nil || !caller.Manages(found.MerchantID)) {
		return fault.Missing(field, "sale of yours")
	}
	return err
}

func (s *Service) change(ctx context.Context, id uuid.UUID, change rules.SaleChange) (*ent.Sale, error) {
	return s.changed(s.ledger.ChangeSale(ctx, id, change))
}

func (s *Service) changed(sale *ent.Sale, err error) (*ent.Sale, error) {
	if err == nil {
		s.forget(sale.GoodsID)
	}
	return sale, err
}
