package graph

import (
	"context"
	"math"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/internal/platform/access"
	"seckill/internal/platform/money"
	"seckill/internal/stock/rules"
)

func (r saleResolver) Variants(ctx context.Context, sale *model.Sale) ([]*model.SaleVariant, error) {
	goods, err := r.Catalog.GoodsWithVariants(ctx, sale.Row)
	offered := []*model.SaleVariant{}
	for _, units := range sale.Row.Variants {
		if variant := toVariant(goods, units.ID); variant != nil {
			offered = append(offered, &model.SaleVariant{
				Variant: variant, Price: new(rules.PriceOf(sale.Row, units.ID)), Stock: int32(units.Stock), Remaining: int32(units.Remaining),
				Sold: int32(units.Stock - units.Remaining - units.Returned),
			})
		}
	}
	return offered, err
}

func (r saleResolver) RegularPrice(ctx context.Context, sale *model.Sale) (*money.Money, error) {
	load := r.Catalog.GoodsOf
	if len(sale.Row.Variants) > 0 {
		load = r.Catalog.GoodsWithVariants
	}
	goods, err := load(ctx, sale.Row)
	if err != nil {
		return nil, err
	}
	return new(rules.RegularPriceOfCheapest(sale.Row, goods)), nil
}

// Variants asks who is calling only if the public sees fewer, so that other answers can be cached.
func (r goodsResolver) Variants(ctx context.Context, goods *model.Goods) ([]*model.Variant, error) {
	shown, err := r.Catalog.OfferedVariants(ctx, goods.Row)
	if err == nil && len(shown) < len(goods.Row.Variants) {
		var sees bool
		if sees, err = r.seesWarehouse(ctx, goods.Row.MerchantID); sees {
			shown = goods.Row.Variants
		}
	}
	return convertAll(shown, func(v column.Variant) *model.Variant { return toVariant(goods.Row, v.ID) }), err
}

func (r goodsResolver) Stock(ctx context.Context, goods *model.Goods) (*int32, error) {
	return r.stockFor(ctx, goods.Row.MerchantID, rules.StockOf(goods.Row))
}

func (r goodsResolver) UnassignedStock(ctx context.Context, goods *model.Goods) (*int32, error) {
	return r.stockFor(ctx, goods.Row.MerchantID, new(rules.UnassignedOf(goods.Row)))
}

type variantResolver struct{ *resolver }

func (r *resolver) Variant() generated.VariantResolver { return variantResolver{r} }

func (r variantResolver) Stock(ctx context.Context, variant *model.Variant) (*int32, error) {
	return r.stockFor(ctx, variant.Merchant, variant.Units)
}

// seesWarehouse reports whether the caller may know of a merchant's goods more than is on offer.
func (r *resolver) seesWarehouse(ctx context.Context, merchant uuid.UUID) (bool, error) {
	caller, err := r.Guard.Authorize(ctx)
	return caller.Manages(merchant) && caller.Has(access.Catalog), err
}

// stockFor shows the most that an Int can hold of a stock that returned units have taken past it.
func (r *resolver) stockFor(ctx context.Context, merchant uuid.UUID, units *int) (*int32, error) {
	if sees, err := r.seesWarehouse(ctx, merchant); !sees || units == nil {
		return nil, err
	}
	return new(int32(min(*units, math.MaxInt32))), nil
}

func (r orderResolver) Variant(ctx context.Context, o *model.Order) (*model.Variant, error) {
	found, err := r.variants(ctx, o.Row.SaleID, o.Row.VariantID)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

func (r placeResolver) Choices(ctx context.Context, place *model.Place) ([]*model.Variant, error) {
	return r.variants(ctx, place.Sale, place.ChoiceIDs...)
}

// variants returns some of a sale's variants by their ids, of which uuid.Nil names none.
func (r *resolver) variants(ctx context.Context, saleID uuid.UUID, ids ...uuid.UUID) ([]*model.Variant, error) {
	found := []*model.Variant{}
	if ids[0] == uuid.Nil {
		return found, nil
	}
	sale, err := r.Catalog.Sale(ctx, saleID)
	if sale == nil {
		return found, err
	}
	goods, err := r.Catalog.GoodsWithVariants(ctx, sale)
	for _, id := range ids {
		if variant := toVariant(goods, id); variant != nil {
			found = append(found, variant)
		}
	}
	return found, err
}

// toVariant is nil for one that the goods, which may be nil, do not have.
func toVariant(of *ent.Goods, id uuid.UUID) *model.Variant {
	if of == nil || of.Variants.Find(id) == nil {
		return nil
	}
	v := of.Variants.Find(id)
	return &model.Variant{Merchant: of.MerchantID, Units: v.Stock, ID: id.String(), Name: v.Name, Sku: v.SKU, Price: new(rules.RegularPriceOf(of, id))}
}
