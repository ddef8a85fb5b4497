package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/sale"
	"seckill/ent/saleevent"
	"seckill/ent/user"
	"seckill/internal/platform/access"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

const seedSize = 32

// Submit stores an application for a sale of some goods, as the row that create has begun.
func Submit(ctx context.Context, tx *ent.Tx, create *ent.SaleCreate, of *ent.Goods, terms rules.Terms, actor access.Actor, now time.Time) (*ent.Sale, error) {
	var proposed ent.Sale
	terms.ApplyTo(&proposed)
	created, err := storeTerms(create, &proposed).SetRemaining(terms.Stock).
		SetGoodsID(of.ID).SetMerchantID(of.MerchantID).SetNillableRehearsal(of.Rehearsal).SetCreatedAt(now).Save(ctx)
	if err != nil {
		return nil, err
	}
	submitted := rules.Change{Sale: created, Now: created.CreatedAt, SaleEvents: []rules.SaleEvent{{Actor: actor, Kind: saleevent.KindSubmitted}}}
	return created, (&saleTx{Change: submitted, tx: tx}).saveSaleEvents(ctx)
}

// storeTerms has a sale's row made or updated with its terms.
func storeTerms[Builder interface{ Mutation() *ent.SaleMutation }](builder Builder, s *ent.Sale) Builder {
	m := builder.Mutation()
	m.SetPrice(s.Price)
	m.SetCurrency(s.Currency)
	m.SetStock(s.Stock)
	m.SetStartsAt(s.StartsAt)
	m.SetEndsAt(s.EndsAt)
	m.SetPerBuyerLimit(s.PerBuyerLimit)
	m.SetPayWithinSeconds(s.PayWithinSeconds)
	m.SetCaptchaKinds(s.CaptchaKinds)
	m.SetAdmission(s.Admission)
	m.SetVariants(s.Variants)
	m.SetEarlyAccess(s.EarlyAccess)
	m.SetClosesAtDraw(s.ClosesAtDraw)
	if s.PassUntil != nil {
		m.SetPassUntil(*s.PassUntil)
	}
	return builder
}

// ChangeSale commits a change to a sale, and returns the sale as it then stands.
func (l *Ledger) ChangeSale(ctx context.Context, saleID uuid.UUID, change rules.SaleChange) (*ent.Sale, error) {
	return l.change(ctx, saleID, scope(change.Needs.Has(rules.NeedsGoods)), func(t *saleTx) (err error) {
		if change.Needs.Has(rules.NeedsOtherSales) {
			t.OtherSales, err = t.tx.Sale.Query().Where(sale.GoodsID(t.Sale.GoodsID), sale.IDNEQ(saleID), sale.ReviewEQ(sale.ReviewApproved)).
				Select(sale.FieldStartsAt, sale.FieldEndsAt).All(ctx)
		}
		if err == nil && change.Needs.Has(rules.NeedsLastAction) {
			err = store.ScanRow(ctx, t.tx, "SELECT COALESCE(MAX(version), 0) FROM sale_events WHERE sale_id = $1", []any{saleID}, &t.LastAction)
		}
		if err == nil && change.Needs.Has(rules.NeedsReview) {
			t.Review, err = t.readReview(ctx)
			t.Review.Chain = l.Chain
		}
		if err != nil {
			return err
		}
		return change.Apply(&t.Change)
	})
}

func newSeed() []byte {
	seed := make([]byte, seedSize)
	_, _ = rand.Read(seed)
	return seed
}

func (t *saleTx) readReview(ctx context.Context) (review rules.Review, err error) {
	review.Seed = newSeed()
	review.Edited, err = t.tx.SaleEvent.Query().
		Where(saleevent.SaleID(t.Sale.ID), saleevent.KindIn(saleevent.KindEdited, saleevent.KindStockChanged)).Exist(ctx)
	if err == nil {
		review.HasPassSecret, err = t.tx.User.Query().Where(user.ID(t.Sale.MerchantID), user.PassSecretNEQ("")).Exist(ctx)
	}
	return review, err
}

// FollowSuspensions stops the sales of suspended merchants, and lets those of others go on.
// While all agree, it reads the merchants of the sale cache's active sales, and nothing else.
func (l *Ledger) FollowSuspensions(ctx context.Context) error {
	merchants := map[uuid.UUID]bool{}
	for _, s := range l.sales.Active() {
		merchants[s.MerchantID] = true
	}
	if len(merchants) == 0 {
		return nil
	}
	suspended, err := l.db.User.Query().Where(store.IDIn(user.FieldID, slices.Collect(maps.Keys(merchants))), user.Suspended(true)).IDs(ctx)
	if err != nil {
		return err
	}
	for _, s := range l.sales.Due(func(s *ent.Sale) bool {
		return merchants[s.MerchantID] && s.MerchantSuspended != slices.Contains(suspended, s.MerchantID)
	}) {
		_, failure := l.change(ctx, s.ID, saleAlone, func(t *saleTx) (err error) {
			t.Sale.MerchantSuspended, err = t.tx.User.Query().Where(user.ID(t.Sale.MerchantID), user.Suspended(true)).Exist(ctx)
			return err
		})
		err = errors.Join(err, failure)
	}
	return err
}
