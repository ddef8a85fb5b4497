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
	// Without an address, its HTTPS port is opened on every interface.
	cmd := exec.Command(binary, "-http-addr", s.Addr(), "-https-addr", loopback(0))
	check(t, s.launch(cmd, "KILL", "listening for https at address: 127.0.0.1:"))
	t.Cleanup(s.process.Kill)
	return "http://" + s.Addr()
}
