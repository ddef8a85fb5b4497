package executor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/vektah/gqlparser/v2/ast"
)

func TestEveryFieldHasOnePolicyAndEveryPolicyAField(t *testing.T) {
	var inSchema, inTable []string
	for name, definition := range newExecutor().schema.Types {
		for _, field := range definition.Fields {
			if definition.Kind == ast.Object && !definition.BuiltIn && !strings.HasPrefix(field.Name, "__") {
				inSchema = append(inSchema, name+"."+field.Name)
			}
		}
	}
	for parent, groups := range policyTable {
		for names := range groups {
			for name := range strings.FieldsSeq(names) {
				inTable = append(inTable, parent+"."+name)
			}
		}
	}
	assert.ElementsMatch(t, inSchema, inTable, "the fields of the schema (A), and those of policy.go (B)")
}
