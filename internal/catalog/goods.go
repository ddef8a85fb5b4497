package catalog

import (
	"context"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/goods"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/idempotency"
	"seckill/internal/platform/money"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

// The limits of what a merchant enters. Text is counted in characters.
const (
	maxSKU    = 100
	maxName   = 200
	maxTitle  = 500
	maxDetail = 20_000
)

// NewGoods is goods as a merchant describes them. Their JSON is hashed for idempotency keys, so a new field needs the tag omitzero.
type NewGoods struct {
	Name                         string
	SKU, Title, Detail, ImageURL *string
	Price                        money.Money
	// Stock is nil for unlimited.
	// With variants it is their sum, and need not be given.
	Stock *int
	// Variants without an id are new.
	Variants column.Variants

	// stored is nil unless this is an edit.
	stored *ent.Goods
	// unassigned are the units that are of no variant, in goods that have some.
	unassigned int
}

// Clean tidies the description, and returns all that is wrong with it.
func (g *NewGoods) Clean() error {
	var errs [6]error
	g.Name, errs[0] = text.Line("name", g.Name, maxName)
	g.SKU, errs[1] = text.Optional(text.Line, "sku", g.SKU, maxSKU)
	g.Title, errs[2] = text.Optional(text.Line, "title", g.Title, maxTitle)
	g.Detail, errs[3] = text.Optional(text.Paragraphs, "detail", g.Detail, maxDetail)
	g.ImageURL, errs[4] = text.Optional(text.URL, "imageUrl", g.ImageURL, text.MaxURL)
	if g.Stock != nil {
		errs[5] = between("stock", *g.Stock, 0, rules.MaxStock)
	}
	return fault.All(append(errs[:], g.cleanVariants())...)
}

// CreateGoods adds goods, which stay hidden until a sale of them is approved.
func (s *Service) CreateGoods(ctx context.Context, caller access.Caller, input NewGoods, idempotencyKey *string) (*ent.Goods, error) {
	call, err := idempotency.New(idempotencyKey, input)
	if err := fault.All(input.Clean(), err); err != nil {
		return nil, err
	}
	return idempotency.Create(call, func(key string) (*ent.Goods, error) {
		return s.db.Goods.Query().Where(goods.MerchantID(caller.Shop()), goods.IdempotencyKey(key)).Only(ctx)
	}, func(g *ent.Goods) []byte { return g.InputHash }, func() (created *ent.Goods, err error) {
		if rules.HasOwnPrices(input.Variants) {
			if err := s.db.RequireFormat(); err != nil {
				return nil, err
			}
		}
		err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
			created, err = tx.Goods.Create().SetMerchantID(caller.Shop()).SetCreatedAt(s.db.Now()).
				SetNillableIdempotencyKey(call.Key).SetInputHash(call.Hash).
				SetName(input.Name).SetNillableSku(input.SKU).SetNillableTitle(input.Title).SetSearchText(text.Searchable(input.Name, input.Title)).
				SetNillableDetail(input.Detail).SetNillableImageURL(input.ImageURL).
				SetPrice(input.Price.Minor).SetCurrency(input.Price.Currency).SetNillableStock(input.Stock).SetVariants(input.Variants).Save(ctx)
			return err
		})
		return created, err
	})
}

func between(field string, value, least, most int) error {
	if value < least || value > most {
		return fault.Invalid(field, "OUT_OF_RANGE", "must be between {min} and {max}", least, most)
	}
	return nil
}
