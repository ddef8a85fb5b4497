package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"
)

// prices are the common price of goods or of a sale, and the own prices of its variants, which are nil where they have none.
type prices struct {
	common *int64
	own    map[uuid.UUID]**int64
}

// read takes in two columns, and notes what changes. While the second is empty, the first has the price of each row's
// variant, so a row changes no price but its own. It reports whether the rows gave a price that is not a variant's own.
func (p prices) read(rows []*SaleRow, commonColumn, ownColumn string, isNew bool) (given bool) {
	grouped := byVariant(rows)
	if grouped[uuid.Nil] != nil || slices.ContainsFunc(rows, func(r *SaleRow) bool { return r.Text(ownColumn) != "" }) {
		common := agreed(rows, commonColumn, (*SaleRow).price)
		if common != nil && *common != *p.common {
			*p.common = *common
			noteChange(rows, commonColumn)
		}
		p.readOwn(grouped, ownColumn)
		return common != nil
	}
	asked, differs := map[uuid.UUID]int64{}, false
	for variant, own := range grouped {
		if price := agreed(own, commonColumn, (*SaleRow).price); price != nil {
			if asked[variant] = *price; *price != *cmp.Or(*p.own[variant], p.common) {
				differs = true
				noteChange(own, commonColumn)
			}
		}
	}
	if len(asked) == 0 || !differs {
		return len(asked) > 0
	}
	all := slices.Collect(maps.Values(asked))
	if isNew || (len(asked) == len(p.own) && slices.Min(all) == slices.Max(all)) {
		*p.common = slices.Max(all)
	}
	for variant, price := range asked {
		if *p.own[variant] = &price; price == *p.common {
			*p.own[variant] = nil
		}
	}
	return true
}

func (p prices) readOwn(grouped map[uuid.UUID][]*SaleRow, column string) {
	const none int64 = -1
	for variant, rows := range grouped {
		price := agreed(rows, column, func(r *SaleRow, column string) *int64 {
			if r.Says(column, wordsForNone) {
				return new(none)
			}
			return r.price(column)
		})
		switch own := p.own[variant]; {
		case price == nil:
		case own == nil && *price != none:
			refuseAll(rows, errEmpty(colVariant, "a row with "+column))
		case own != nil && *price != *cmp.Or(*own, new(none)):
			if *own = price; *price == none {
				*own = nil
			}
			noteChange(rows, column)
		}
	}
}
