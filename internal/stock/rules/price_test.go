package rules

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"seckill/ent"
	"seckill/ent/column"
)

func TestEachVariantIsPricedAgainstItsOwnRegularPrice(t *testing.T) {
	small, large := uuid.New(), uuid.New()
	for name, row := range map[string]struct {
		small, large, regular *int64
		lowest, highest       int64
		overpriced            bool
	}{
		"none has its own":             {lowest: 100, highest: 100},
		"one is free":                  {small: new(int64(0)), lowest: 0, highest: 100},
		"neither has the sale's":       {small: new(int64(150)), large: new(int64(200)), lowest: 150, highest: 200},
		"above the goods' price":       {large: new(int64(201)), lowest: 100, highest: 201, overpriced: true},
		"within its own regular price": {large: new(int64(300)), regular: new(int64(300)), lowest: 100, highest: 300},
		"the sale's is above its own":  {regular: new(int64(99)), lowest: 100, highest: 100, overpriced: true},
	} {
		c := openSale(2, 0)
		c.Sale.Variants = column.SaleVariants{{ID: small, Price: row.small}, {ID: large, Price: row.large}}
		c.Goods.Variants = column.Variants{{ID: large, Price: row.regular}, {ID: small}}

		lowest, highest := PriceRange(c.Sale)
		assert.Equal(t, []int64{row.lowest, row.highest}, []int64{lowest.Minor, highest.Minor}, name)
		if found := FindOverpriced(c.Sale, c.Goods); assert.Equal(t, row.overpriced, found != nil, name) && found != nil {
			assert.Equal(t, 1, found.Index, name)
		}
	}
}

func TestAnOrdersSKUIsTheEarliestThatWasStored(t *testing.T) {
	for want, stored := range map[string][2]*string{"own": {new("own"), new("former")}, "former": {nil, new("former")}, "now": {}, "": {new(""), new("former")}} {
		in := &ent.Sale{FormerSku: stored[1], Edges: ent.SaleEdges{Goods: &ent.Goods{Sku: new("now")}}}
		if got := SKUOf(&ent.Order{Sku: stored[0]}, in); want == "" {
			assert.Nil(t, got)
		} else {
			assert.Equal(t, &want, got)
		}
	}
}
