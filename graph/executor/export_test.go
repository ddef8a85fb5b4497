package executor

import "testing"

// Unlist takes a field out of the table, until the test ends.
func Unlist(t *testing.T, parent, name string) {
	t.Helper()
	listed := policies[parent][name]
	delete(policies[parent], name)
	t.Cleanup(func() { policies[parent][name] = listed })
}
