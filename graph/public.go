package graph

import (
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// publicFields are the fields that a shared cache may keep: the same for every
// caller, and still of use when a second or two old. Any other makes an answer
// private, and so does a resolver that asks who the caller is.
var publicFields = map[string][]string{
	"Query": {"goods", "goodsDetail", "sales", "sale"},
	"Goods": {"id", "sku", "name", "title", "detail", "imageUrl", "price", "currentPrice", "stock", "sale"},
	"Sale": {
		"id", "goods", "price", "status", "startsAt", "endsAt", "stock", "remaining", "unpaid",
		"perBuyerLimit", "payWithinSeconds", "captchaKinds", "version", "admission", "waiting", "draw",
	},
	"Draw":            {"seedHash", "seed", "drawnAt", "tickets"},
	"Money":           {"amount", "currency"},
	"GoodsConnection": {"nodes", "pageInfo"},
	"SaleConnection":  {"nodes", "pageInfo"},
	"PageInfo":        {"hasNextPage", "endCursor"},
}

func isPublic(op *graphql.OperationContext) bool { return allPublic(op.Operation.SelectionSet) }

func allPublic(selections ast.SelectionSet) bool {
	for _, selection := range selections {
		var public bool
		switch selected := selection.(type) {
		case *ast.Field:
			public = selected.Name == "__typename" ||
				slices.Contains(publicFields[selected.ObjectDefinition.Name], selected.Name) && allPublic(selected.SelectionSet)
		case *ast.InlineFragment:
			public = allPublic(selected.SelectionSet)
		case *ast.FragmentSpread:
			public = allPublic(selected.Definition.SelectionSet)
		}
		if !public {
			return false
		}
	}
	return true
}
