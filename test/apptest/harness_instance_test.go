package apptest

import (
	"context"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/inprocess"
)

var crashReport = regexp.MustCompile(`DATA RACE|panic|fatal error:`)

// instance is one running `seckill serve`, inside the test binary or in a process of its own.
type instance struct {
	t    *testing.T
	url  string // without a path
	http *http.Client
	log  testenv.Output
	done <-chan struct{}

	inside *inprocess.Instance
	// process and stdout are nil if inside is not.
	process *testenv.Process
	stdout  *testenv.Output
	// accessLog is the file of the nginx through which the instance is seen, if it is.
	accessLog string
}

// serve starts an instance. Each of env, as NAME=value, overrides the shop's setting.
// It runs inside the test binary, unless env has something that holds for a whole process.
func (s *shop) serve(env ...string) *instance {
	s.t.Helper()
	if slices.ContainsFunc(env, needsProcess) {
		return s.serveProcess(env...)
	}
	listener, client := s.listen()
	in := &instance{t: s.t, url: "http://" + listener.Addr().String(), http: client}
	var err error
	in.inside, err = s.settings().With(env...).Serve(context.WithoutCancel(s.t.Context()), listener, &in.log)
	require.NoError(s.t, err, &in.log)
	in.done = in.inside.Exited()
	return s.add(in)
}

func needsProcess(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return variable == monitored || !strings.HasPrefix(name, "SECKILL_") || strings.HasSuffix(name, "_FILE")
}

func (s *shop) listen() (net.Listener, *http.Client) {
	s.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	return listener, newHTTPClient()
}

// serveProcess is serve for an instance that the test may kill, freeze or signal.
func (s *shop) serveProcess(env ...string) *instance {
	s.t.Helper()
	return s.start([]string{"serve"}, env...)
}

// start runs a command that serves, in a process of its own.
func (s *shop) start(args []string, env ...string) *instance {
	s.t.Helper()
	in := &instance{t: s.t, http: newHTTPClient()}
	started, err := testenv.Serve(s.t.Context(), s.with(env, args...), &in.log)
	require.NoError(s.t, err, &in.log)
	in.process, in.done, in.stdout, in.url = started.Process, started.Exited(), started.Stdout, strings.TrimSuffix(started.URL, "/graphql")
	return s.add(in)
}

// add waits until an instance is ready. When the test ends it is stopped, and a data race or a panic in its log is a failure.
func (s *shop) add(in *instance) *instance {
	s.t.Helper()
	s.instances = append(s.instances, in)
	s.t.Cleanup(in.finish)
	in.awaitReady()
	return in
}

func (in *instance) Kill()                     { in.ownProcess().Kill() }
func (in *instance) Freeze()                   { in.ownProcess().Freeze() }
func (in *instance) Thaw()                     { in.ownProcess().Thaw() }
func (in *instance) Signal(sig syscall.Signal) { in.ownProcess().Signal(sig) }
func (in *instance) ExitCode() int             { return in.ownProcess().ExitCode() }
func (in *instance) Exited() <-chan struct{}   { return in.done }

func (in *instance) ownProcess() *testenv.Process {
	require.NotNil(in.t, in.process, "start this instance with serveProcess")
	return in.process
}

func newHTTPClient() *http.Client {
	const connections = 500
	return &http.Client{Transport: &http.Transport{MaxConnsPerHost: connections, MaxIdleConnsPerHost: connections}}
}

// status is the HTTP status of a GET, or 0 if there is no answer.
func (in *instance) status(path string) int {
	response, err := in.http.Get(in.url + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (in *instance) awaitReady() {
	in.t.Helper()
	eventually(in.t, func(c *assert.CollectT) { assert.Equal(c, http.StatusOK, in.status("/readyz")) })
}

// stop ends the instance in good order, a process by SIGTERM, and returns the exit code.
func (in *instance) stop() int {
	in.t.Helper()
	if in.inside != nil {
		return receive(in.t, inBackground(in.inside.Stop), "the instance to stop")
	}
	in.Signal(syscall.SIGTERM)
	receive(in.t, in.Exited(), "the instance to exit")
	return in.ExitCode()
}

func (in *instance) exited() bool {
	select {
	case <-in.done:
		return true
	default:
		return false
	}
}

func (in *instance) finish() {
	in.http.CloseIdleConnections()
	if in.inside != nil {
		in.stop()
		// Package testing keeps what a cleanup refers to until all tests are over, which would be gigabytes.
		in.inside.App = nil
	} else {
		in.Kill()
	}
	log := in.log.String()
	if at := crashReport.FindStringIndex(log); at != nil {
		in.t.Errorf("instance %s reported a crash or a race:\n%s", in.url, log[at[0]:min(len(log), at[0]+8000)])
	} else if in.t.Failed() {
		lines := strings.Split(log, "\n")
		in.t.Logf("the log of instance %s ends:\n%s", in.url, strings.Join(lines[max(0, len(lines)-20):], "\n"))
	}
}
