package catalog

import (
	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql"

	"seckill/ent/goods"
	"seckill/ent/predicate"
	"seckill/internal/platform/text"
)

const maxSearch = 100

// matches is true of goods whose name and title have every word of a search. One without words is looked for as it is.
func matches(search string) predicate.Goods {
	var each []predicate.Goods
	for _, word := range text.Words(search) {
		each = append(each, goods.SearchTextContains(word))
	}
	if len(each) == 0 {
		return goods.Or(goods.NameContains(search), goods.TitleContains(search))
	}
	return goods.And(each...)
}

// hasVariantSKU is true of goods that have a variant whose SKU has the search in it, in any case.
func hasVariantSKU(search string) predicate.Goods {
	return func(s *sql.Selector) {
		s.Where(sql.P(func(b *sql.Builder) {
			list, find := "json_each("+s.C(goods.FieldVariants)+")", "instr"
			if s.Dialect() == dialect.Postgres {
				list, find = "json_array_elements("+s.C(goods.FieldVariants)+"::json) AS variant(value)", "strpos"
			}
			// SQLite lowers only ASCII, so the search is also tried as it was typed.
			b.WriteString("EXISTS (SELECT 1 FROM " + list + " WHERE " + find + "(lower(value ->> 'sku'), ").Arg(FoldSKU(search)).
				WriteString(") > 0 OR " + find + "(value ->> 'sku', ").Arg(search).WriteString(") > 0)")
		}))
	}
}
