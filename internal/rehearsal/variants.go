package rehearsal

import (
	"slices"

	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/internal/stock/rules"
)

func splitStock(stock, variants int) column.SaleVariants {
	offered := make(column.SaleVariants, variants)
	for i := range offered {
		offered[i] = column.SaleVariant{ID: uuid.New(), Units: column.Units{Stock: (stock + i) / variants}}
	}
	return offered
}

// wishes returns up to most variants in the order in which a buyer wants them. Each buyer starts at another.
func (p Plan) wishes(buyer, most int) (ids []string) {
	for i := range min(most, len(p.offered)) {
		ids = append(ids, p.offered[(buyer+i)%len(p.offered)].ID.String())
	}
	return ids
}

// winners works out which tickets of a draw get an order. tickets are in the order of their buyers.
func (p Plan) winners(drawn []uuid.UUID, tickets []string) (won []string) {
	inOrder := uuid.UUIDs(drawn).Strings()
	if len(p.offered) == 0 {
		return inOrder[:min(len(inOrder), p.Stock)]
	}
	left, buyers := map[string]int{}, map[string]int{}
	for _, variant := range p.offered {
		left[variant.ID.String()] = variant.Stock
	}
	for buyer, ticket := range tickets {
		buyers[ticket] = buyer
	}
	for _, ticket := range inOrder {
		wishes := p.wishes(buyers[ticket], rules.MaxChoices)
		if i := slices.IndexFunc(wishes, func(variant string) bool { return left[variant] > 0 }); i >= 0 {
			left[wishes[i]]--
			won = append(won, ticket)
		}
	}
	return won
}
