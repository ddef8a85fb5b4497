package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"seckill/graph/generated"
	"seckill/test/check"
)

const (
	placeFields = `ticket saleId status quantity joinedAt choices { id } soldOut order { id }`
	eventFields = `id kind status at note`
)

// selections has what is read of each type. Of any other type, such as a payload, every field is.
var selections = map[string]string{
	"Goods": `id stock unassignedStock variants { id stock }`,
	"Sale": `id version review startsAt endsAt passUntil perBuyerLimit admission captchaKinds sold price { amount } goods { id } ` +
		`variants { variant { id } price { amount } } closesAtDraw draw { ` + check.DrawFields + ` }`,
	"Order": `id version status sku quantity payBy total { amount } sale { id } variant { id } buyer { id nickname } ` +
		`address { address } shipment { trackingNumber } refunded { amount } ` +
		`payments { id provider status reference refund real amount { amount } refunds { status cause reason amount { amount } } disputes { status } }`,
	"Place":     placeFields,
	"FeedEvent": eventFields + ` order { id }`,
	"Payment":   `id url`,
	"User":      `id`,
	"ApiKey":    `id`,
	"Webhook":   `id`,
	"UserError": `code reason`,
}

// api writes operations from the schema, so that an action names only a field and its arguments.
type api struct{ *ast.Schema }

func newAPI() api { return api{generated.NewExecutableSchema(generated.Config{}).Schema()} }

func (s api) isMutation(field string) bool { return s.Mutation.Fields.ForName(field) != nil }

// operation puts the answer under "payload", or for a query under the name of its type. more has further fields by type.
func (s api) operation(name string, args vars, more map[string]string) string {
	kind, field, alias := "mutation", s.Mutation.Fields.ForName(name), "payload"
	if field == nil {
		field = s.Query.Fields.ForName(name)
		kind, alias = "query", field.Type.Name()
	}
	var declared, passed []string
	for _, arg := range slices.Sorted(maps.Keys(args)) {
		declared = append(declared, fmt.Sprintf("$%s: %s", arg, field.Arguments.ForName(arg).Type))
		passed = append(passed, fmt.Sprintf("%s: $%[1]s", arg))
	}
	return fmt.Sprintf("%s%s { %s: %s%s%s }", kind, list(declared), alias, name, list(passed), s.selection(field.Type.Name(), more))
}

func list(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "(" + strings.Join(items, ", ") + ")"
}

func (s api) selection(of string, more map[string]string) string {
	if s.Types[of].Kind != ast.Object {
		return ""
	}
	fields, listed := selections[of]
	if !listed {
		for _, field := range s.Types[of].Fields {
			fields += " " + field.Name + s.selection(field.Type.Name(), more)
		}
	}
	return " { " + fields + " " + more[of] + " }"
}
