package catalog

import (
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
