package rehearsal

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/feed"
	"seckill/ent/goods"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/place"
	"seckill/ent/refusal"
	"seckill/ent/sale"
	"seckill/ent/ticketpage"
	"seckill/ent/user"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
)

const (
	// life is how long a rehearsal's sale and orders last. Its tokens expire
	// well before, so a rehearsal this old is not running any more.
	life = time.Hour
	// gateWait is ample for a server with the same Redis to build a gate.
	gateWait = 3 * time.Second
	// removeChunk keeps each transaction short, for the sake of real sales beside it.
	removeChunk = 500
)

// openSale makes a merchant, goods and an approved sale. It has begun, unless it has a line to be joined first.
func (r Runner) openSale(ctx context.Context, id uuid.UUID, plan Plan) (uuid.UUID, error) {
	merchantID, now := uuid.New(), r.DB.Now()
	// The start lies back, in case the server's clock is behind this one.
	terms := rules.Terms{
		Price: money.Money{Minor: 100, Currency: "CNY"}, Stock: plan.Stock, StartsAt: now.Add(-time.Minute), EndsAt: now.Add(life),
		PerBuyerLimit: new(1), PayWithinSeconds: int(life.Seconds()), Variants: plan.offered,
	}
	var variants column.Variants
	for i, variant := range plan.offered {
		variants = append(variants, column.Variant{ID: variant.ID, Name: strconv.Itoa(i + 1)})
	}
	if plan.Line {
		terms.Admission, terms.StartsAt = sale.AdmissionLine, now.Add(life/2)
	}
	var made *ent.Sale
	err := r.DB.Write(ctx, func(tx *ent.Tx) error {
		err := tx.User.Create().SetID(merchantID).SetRehearsal(id).
			SetNickname("Rehearsal").SetRole(user.RoleMerchant).SetRegisteredAt(now).Exec(ctx)
		if err != nil {
			return err
		}
		of, err := tx.Goods.Create().SetRehearsal(id).SetMerchantID(merchantID).
			SetName("Rehearsal").SetSearchText("").SetVariants(variants).SetPrice(200).SetCurrency("CNY").SetCreatedAt(now).Save(ctx)
		if err == nil {
			made, err = ledger.Submit(ctx, tx, tx.Sale.Create(), of, terms, rules.Server, now)
		}
		return err
	})
	if err != nil {
		return uuid.Nil, err
	}
	_, err = r.Ledger.ChangeSale(ctx, made.ID, rules.Approve(nil, rules.Server, nil))
	return made.ID, err
}

// awaitGate gives the server time to preload the sale, as it would before a
// real one. If no gate comes, the crowd meets the fallback, as a real one would.
func (r Runner) awaitGate(ctx context.Context, saleID uuid.UUID) {
	if !r.Gate.Enabled() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, gateWait)
	defer cancel()
	for {
		state, _, err := r.Gate.Head(ctx, saleID, 1)
		if err != nil || state.Ready || sleep(ctx, 20*time.Millisecond) != nil {
			return
		}
	}
}

// removeAbandoned removes what killed rehearsals left. Users are the first
// rows to be made and the last to go, so they show every leftover.
func (r Runner) removeAbandoned(ctx context.Context) error {
	var ids []uuid.UUID
	err := r.DB.User.Query().Where(user.RehearsalNotNil(), user.RegisteredAtLT(r.DB.Now().Add(-life))).
		GroupBy(user.FieldRehearsal).Scan(ctx, &ids)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := r.remove(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes whatever exists of a rehearsal.
func (r Runner) remove(ctx context.Context, id uuid.UUID) error {
	sales, err := r.DB.Sale.Query().Where(sale.Rehearsal(id)).IDs(ctx)
	if err != nil {
		return err
	}
	for _, saleID := range sales {
		if err := r.removeSale(ctx, saleID); err != nil {
			return err
		}
	}

	// Not in the sale's transaction, because the ledger locks the two rows in the other order.
	err = r.DB.Write(ctx, func(tx *ent.Tx) error { return execAll(ctx, tx.Goods.Delete().Where(goods.Rehearsal(id))) })
	if err != nil {
		return err
	}

	users, err := r.DB.User.Query().Where(user.Rehearsal(id)).IDs(ctx)
	if err != nil {
		return err
	}
	return r.inChunks(ctx, users, func(tx *ent.Tx, ids []uuid.UUID) error {
		return execAll(ctx, tx.OrderEvent.Delete().Where(orderevent.MerchantIDIn(ids...)),
			tx.Feed.Delete().Where(feed.IDIn(ids...)), tx.User.Delete().Where(user.IDIn(ids...)))
	})
}

func (r Runner) removeSale(ctx context.Context, saleID uuid.UUID) error {
	// Places go first, so that the line makes no more orders.
	places, err := r.DB.Place.Query().Where(place.SaleID(saleID)).IDs(ctx)
	if err != nil {
		return err
	}
	err = r.inChunks(ctx, places, func(tx *ent.Tx, ids []uuid.UUID) error {
		return execAll(ctx, tx.Place.Delete().Where(place.IDIn(ids...)))
	})
	if err != nil {
		return err
	}
	orders, err := r.DB.Order.Query().Where(order.SaleID(saleID)).IDs(ctx)
	if err != nil {
		return err
	}
	err = r.inChunks(ctx, orders, func(tx *ent.Tx, ids []uuid.UUID) error {
		return execAll(ctx, tx.Order.Delete().Where(order.IDIn(ids...)))
	})
	if err != nil {
		return err
	}

	// After an interruption the server is still recording its queue, so the rest goes under the sale's lock.
	err = r.DB.Write(ctx, func(tx *ent.Tx) error {
		if _, err := tx.Sale.Query().Where(sale.ID(saleID), store.ForUpdate()).IDs(ctx); err != nil {
			return err
		}
		return execAll(ctx, tx.Order.Delete().Where(order.SaleID(saleID)), tx.Place.Delete().Where(place.SaleID(saleID)),
			tx.TicketPage.Delete().Where(ticketpage.SaleID(saleID)), tx.Refusal.Delete().Where(refusal.SaleID(saleID)),
			tx.Sale.Delete().Where(sale.ID(saleID)))
	})
	if err == nil {
		_ = r.Gate.Drop(ctx, saleID) // If Redis is down, the key's expiry sees to it.
	}
	return err
}

func (r Runner) inChunks(ctx context.Context, ids []uuid.UUID, remove func(*ent.Tx, []uuid.UUID) error) error {
	for chunk := range slices.Chunk(ids, removeChunk) {
		if err := r.DB.Write(ctx, func(tx *ent.Tx) error { return remove(tx, chunk) }); err != nil {
			return err
		}
	}
	return nil
}

func execAll(ctx context.Context, deletions ...interface {
	Exec(context.Context) (int, error)
}) (err error) {
	for i := 0; i < len(deletions) && err == nil; i++ {
		_, err = deletions[i].Exec(ctx)
	}
	return err
}
