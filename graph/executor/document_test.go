package executor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/graph/generated"
	"seckill/internal/platform/fault"
)

func newExecutor() *Executor {
	return New(generated.NewExecutableSchema(generated.Config{}), nil, nil, nil, nil)
}

// numbered joins n copies of a pattern, in which %[1]d counts from 0 and %[2]d from 1.
func numbered(n int, pattern string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("%[1]d", fmt.Sprint(i), "%[2]d", fmt.Sprint(i+1)).Replace(pattern) + " ")
	}
	return text.String()
}

func deep(levels int) string {
	path := strings.Fields(strings.Repeat("goods{ sale{ ", levels))[:levels-2]
	return `{ sale(id: 1) {` + strings.Join(path, "") + "id" + strings.Repeat("}", levels)
}

func TestEachLimitAdmitsItsEdgeAndRefusesWhatIsPastIt(t *testing.T) {
	e := newExecutor()
	const (
		nested   = `query($n: Int! = 100) { sales(first: $n) { ...page } } fragment page on SaleConnection { nodes { ... { orders(first: $n) { nodes { id } } } } }`
		optional = `query($n: Int) { sales(first: 100) { nodes { orders(first: $n) { nodes { id } } } } }`
	)
	type vars = map[string]any
	for _, c := range []struct {
		name, query string
		variables   vars
		want        *fault.Error
	}{
		{"deepest", deep(maxDepth), nil, nil},
		{"too deep", deep(maxDepth + 1), nil, errTooDeep},
		{"too deep by fragments", `{ sale(id: 1) { ...f0 } }` + numbered(10, `fragment f%[1]d on Sale { goods { sale { ...f%[2]d } } }`), nil, errTooDeep},
		{"most aliases", "{" + numbered(maxAliases, "a%[1]d: serverTime") + "}", nil, nil},
		{"too many aliases", "{" + numbered(maxAliases+1, "a%[1]d: serverTime") + "}", nil, errAliases},
		{"aliases multiplied by a fragment", "{" + numbered(8, "a%[1]d: me { ...f }") + "} fragment f on User {" + numbered(8, "b%[1]d: id") + "}", nil, errAliases},
		{"most repeats", "{" + numbered(maxRepeats, "me { id }") + "}", nil, nil},
		{"conflicting repeats", "{" + numbered(500, "sale(id: %[1]d) { id }") + "}", nil, errRepeats},
		{"repeats in an unused fragment", "{ serverTime } fragment f on Query {" + numbered(500, "sale(id: %[1]d)") + "}", nil, errRepeats},
		{"fragments that double", "{ ...f0 }" + numbered(35, "fragment f%[1]d on Query { ...f%[2]d ...f%[2]d }"), nil, errTooManyTokens},
		{"a long literal spread often", numbered(9, "query q%[1]d { ...f }") + `fragment f on Query { sale(id: "` + strings.Repeat("x", 200_000) + `") { id } }`, nil, errTooManyTokens},
		{"a fragment that spreads itself", "{ ...f } fragment f on Query { ...f }", nil, errTooNested},
		{"nested lists", "{ sale(id: " + strings.Repeat("[", 1000), nil, errTooNested},
		{"too many tokens", "{" + numbered(maxTokens, "a%[1]d") + "}", nil, errTooManyTokens},
		{"longest name", "{" + strings.Repeat("a", maxNameBytes) + ": serverTime }", nil, nil},
		{"too long a name", "{" + strings.Repeat("a", maxNameBytes+1) + ": serverTime }", nil, errLongName},
		{"a deferred part", `{ me { id ... @defer { nickname } } }`, nil, errDefer},
		{"a deferred fragment", `{ serverTime ...f @defer } fragment f on Query { me { id } }`, nil, errDefer},
		{"a full page", `{ sales(first: 100) { nodes { id status price { amount currency } goods { id name title detail } } } }`, nil, nil},
		{"full pages of full pages", `{ sales(first: 100) { nodes { orders(first: 100) { nodes { id } } } } }`, nil, errTooCostly},
		{"small pages by a variable", nested, vars{"n": 20}, nil},
		{"full pages by a variable", nested, vars{"n": 100}, errTooCostly},
		{"full pages by a number in a string", nested, vars{"n": "100"}, errTooCostly},
		{"full pages by a variable's default", nested, nil, errTooCostly},
		{"small pages by the argument's default", optional, nil, nil},
		{"a price past 64 bits", `{ sale(id: 1) {` + strings.Repeat("orders(first: 2147483647) { nodes { sale {", 6) + "id" + strings.Repeat("}", 20), nil, errTooCostly},
	} {
		for _, attempt := range []string{"first", "cached"} {
			_, errs := e.CreateOperationContext(graphql.StartOperationTrace(t.Context()), &graphql.RawParams{Query: c.query, Variables: c.variables})
			if c.want == nil {
				assert.Empty(t, errs, "%s, %s", c.name, attempt)
			} else if assert.Len(t, errs, 1, c.name) {
				assert.Equal(t, c.want, fault.As(errs[0]), "%s, %s", c.name, attempt)
			}
		}
	}
}

func TestLimitsAddNoAllocationToACachedOperation(t *testing.T) {
	e, ctx := newExecutor(), graphql.StartOperationTrace(t.Context())
	params := &graphql.RawParams{Query: `mutation($id: ID!) { requestPath(input: {saleId: $id}) { path userErrors { code } } }`, Variables: map[string]any{"id": "1"}}
	allocations := func(exec graphql.GraphExecutor) float64 {
		return testing.AllocsPerRun(1000, func() {
			if _, errs := exec.CreateOperationContext(ctx, params); errs != nil {
				t.Fatal(errs)
			}
		})
	}
	limited := allocations(e)
	assert.InDelta(t, allocations(e.Executor), limited, 0)
	assert.Less(t, limited, 20.0, "the document was parsed again")
}

func TestDocumentCacheIsBoundedInBytes(t *testing.T) {
	e, padding := newExecutor(), strings.Repeat(" ", 200<<10)
	for i := range 2 * maxCachedBytes / len(padding) {
		_, errs := e.CreateOperationContext(graphql.StartOperationTrace(t.Context()), &graphql.RawParams{Query: fmt.Sprintf("{ a%d: serverTime }%s", i, padding)})
		require.Empty(t, errs)
	}
	e.documents.byText.CleanUp()
	held := 0
	for text := range e.documents.byText.Keys() {
		held += len(text)
	}
	assert.Positive(t, held)
	assert.LessOrEqual(t, held, maxCachedBytes)
}
