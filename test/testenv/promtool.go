package testenv

import (
	"os/exec"
	"testing"
)

// Promtool runs Prometheus's checker, and returns what it printed.
func Promtool(t testing.TB, args ...string) (string, error) {
	t.Helper()
	binary, err := findBinary("promtool")
	check(t, err)
	return Stdout(exec.CommandContext(t.Context(), binary, args...))
}
