package testenv

import (
	"os/exec"
	"testing"
)

// StripeMock starts Stripe's own mock of its API, and returns its URL.
func StripeMock(t testing.TB) string {
	t.Helper()
	binary, err := findCached("stripe-mock", "stripe-mock-v*")
	check(t, err)
	s, err := newServer("stripe-mock")
	check(t, err)
	t.Cleanup(s.removeDir)
	check(t, s.launch(exec.Command(binary, "-http-addr", s.Addr()), "KILL", "listening for http"))
	t.Cleanup(s.process.Kill)
	return "http://" + s.Addr()
}
