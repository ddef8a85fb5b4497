package testenv

import "testing"

// LastRelease returns the binary of the last release, which the Makefile builds from the git history.
func LastRelease(t testing.TB) string {
	t.Helper()
	binary, err := findCached("seckill-7058eaa", "seckill-7058eaa")
	check(t, err)
	return binary
}
