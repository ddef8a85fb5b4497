package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/graph/model"
	"seckill/internal/catalog"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
)

// parseVariantPrice reads a price that must be in the currency of its goods or its sale. It is nil if none is given.
func parseVariantPrice(field string, input *model.MoneyInput, currency string) (*int64, error) {
	if input == nil {
		return nil, nil
	}
	price, err := money.NewPrice(field, input.Amount, input.Currency)
	if err == nil && price.Currency != currency && currency != "" {
		err = fault.Invalid(field, "OTHER_CURRENCY", "must be in {currency}, the currency of the goods", currency)
	}
	return &price.Minor, err
}

func parseVariants(inputs []*model.VariantInput, currency string) (variants column.Variants, err error) {
	variants, errs := make(column.Variants, len(inputs)), make([]error, len(inputs))
	for i, input := range inputs {
		variants[i] = column.Variant{Name: input.Name, SKU: input.Sku, Stock: convertNumber[int](input.Stock)}
		variants[i].Price, errs[i] = parseVariantPrice(fmt.Sprintf("variants[%d].price", i), input.Price, currency)
	}
	return variants, fault.All(errs...)
}

// parseVariantID returns uuid.Nil if none is given.
func parseVariantID(value *string) (uuid.UUID, error) {
	if value == nil {
		return uuid.Nil, nil
	}
	return parseID("variantId", *value)
}

func parseSaleVariants(inputs []*model.SaleVariantInput, currency string) (column.SaleVariants, error) {
	if len(inputs) > catalog.MaxVariants {
		return nil, fault.Invalid("variants", "TOO_MANY", "must be at most {max}", catalog.MaxVariants)
	}
	variants := make(column.SaleVariants, len(inputs))
	for i, input := range inputs {
		id, err := parseID(fmt.Sprintf("variants[%d].variantId", i), input.VariantID)
		price, priceErr := parseVariantPrice(fmt.Sprintf("variants[%d].price", i), input.Price, currency)
		if err := cmp.Or(err, priceErr); err != nil {
			return nil, err
		}
		variants[i] = column.SaleVariant{ID: id, Price: price, Units: column.Units{Stock: int(input.Stock)}}
	}
	return variants, nil
}

var errPricesInOldCurrency = fault.Invalid("price", "VARIANT_PRICES_NEEDED", "cannot change its currency unless each variant's own price is sent too")

// patchVariants comes after the goods' own price and stock have been patched. currency is the one that they had before.
func patchVariants(g *catalog.NewGoods, changes []*model.VariantChanges, currency string) error {
	if len(changes) > 2*catalog.MaxVariants {
		return fault.Invalid("variants", "TOO_MANY", "must be at most {max}", 2*catalog.MaxVariants)
	}
	unpriced := slices.DeleteFunc(slices.Clone(g.Variants), func(v column.Variant) bool { return v.Price == nil })
	for i, change := range changes {
		field := fmt.Sprintf("variants[%d].", i)
		at, err := findVariant(g, field, change)
		switch {
		case err != nil:
			return err
		case at < 0:
			continue
		case change.Remove || change.Price.IsSet():
			unpriced = slices.DeleteFunc(unpriced, func(v column.Variant) bool { return v.ID == g.Variants[at].ID })
		}
		if change.Remove {
			g.Variants = slices.Delete(g.Variants, at, at+1)
		} else if err := patchVariant(g, at, field, change); err != nil {
			return err
		}
	}
	if g.Price.Currency != currency && len(unpriced) > 0 {
		return errPricesInOldCurrency
	}
	return nil
}

// findVariant returns the index of the variant that a change is about, which it adds if it is new. It is -1 for one that is removed already.
func findVariant(g *catalog.NewGoods, field string, change *model.VariantChanges) (int, error) {
	id, err := parseOptionalID(field+"id", change.ID)
	switch {
	case err != nil:
		return 0, err
	case id == nil && change.Remove:
		return 0, fault.Invalid(field+"id", "EMPTY", "is needed to remove a variant")
	case id == nil:
		return g.AddVariant(field+"stock", change.Stock.IsSet())
	}
	at := slices.IndexFunc(g.Variants, func(v column.Variant) bool { return v.ID == *id && *id != uuid.Nil })
	if at < 0 && !change.Remove {
		return 0, fault.Invalid(field+"id", "UNKNOWN_VARIANT", "names no variant of these goods")
	}
	return at, nil
}

func patchVariant(g *catalog.NewGoods, at int, field string, change *model.VariantChanges) (err error) {
	v := &g.Variants[at]
	if patchOptional(&v.SKU, change.Sku); change.Price.IsSet() {
		v.Price, err = parseVariantPrice(field+"price", change.Price.Value(), g.Price.Currency)
	}
	if change.ID == nil && change.StockChange != nil {
		v.Stock = new(0)
	}
	err = cmp.Or(err, patch(field+"name", &v.Name, change.Name, asSent), patchStock(field, &v.Stock, change.Stock, change.StockChange))
	if err == nil && change.Assign != nil {
		err = g.Assign(field+"assign", v, int(*change.Assign))
	}
	if err != nil || change.Position == nil {
		return err
	}
	if *change.Position < 1 {
		return fault.Invalid(field+"position", "OUT_OF_RANGE", "must be between {min} and {max}", 1, catalog.MaxVariants)
	}
	moved := *v
	g.Variants = slices.Delete(g.Variants, at, at+1)
	g.Variants = slices.Insert(g.Variants, min(int(*change.Position)-1, len(g.Variants)), moved)
	return nil
}

// patchStock applies the input fields stock and stockChange, whose names start with prefix.
func patchStock(prefix string, stock **int, total graphql.Omittable[*int32], change *int32) error {
	switch field := prefix + "stockChange"; {
	case change == nil:
		patchOptionalNumber(stock, total)
	case total.IsSet():
		return fault.Invalid(field, "CONFLICT", "cannot be sent together with stock")
	case *stock == nil:
		return fault.Invalid(field, "UNLIMITED_STOCK", "cannot change a stock that is unlimited; send stock instead")
	case **stock+int(*change) < 0:
		return fault.Invalid(field, "NOT_IN_STOCK", "takes more than the {stock} units that are in stock", **stock)
	default:
		*stock = new(**stock + int(*change))
	}
	return nil
}
