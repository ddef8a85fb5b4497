package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"seckill/internal/apiclient"
	"seckill/test/testenv"
)

const (
	patience  = time.Minute
	pollEvery = 5 * time.Millisecond
)

var (
	peakRSS    = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	currentRSS = regexp.MustCompile(`VmRSS:\s*(\d+) kB`)
)

// server is a process under measurement.
type server struct {
	cmd      *exec.Cmd
	process  *testenv.Process
	endpoint apiclient.Endpoint
	stdout   *testenv.Output
}

// startServer returns once the process has printed its URL. What it logs goes to cmd.Stderr, or else to the terminal.
func startServer(ctx context.Context, cmd *exec.Cmd) (*server, error) {
	started, err := testenv.Serve(ctx, cmd, cmp.Or[io.Writer](cmd.Stderr, os.Stderr))
	if err != nil {
		return nil, err
	}
	endpoint, err := apiclient.ParseEndpoint(started.URL)
	return &server{cmd: cmd, process: started.Process, endpoint: endpoint, stdout: started.Stdout}, err
}

// stop ends the server gracefully, and returns the most memory it ever had resident.
func (s *server) stop() (peakMB float64, err error) {
	// On Linux a child's rusage starts from its parent's peak, and the load generator's is the higher.
	var status []byte
	if runtime.GOOS == "linux" {
		if status, err = os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.PID())); err != nil {
			return 0, err
		}
	}

	s.process.Signal(syscall.SIGTERM)
	select {
	case <-s.process.Exited():
	case <-time.After(patience):
		return 0, errors.New("the server ignored SIGTERM")
	}
	if code := s.process.ExitCode(); code > 0 {
		return 0, fmt.Errorf("the server exited with status %d", code)
	}

	if runtime.GOOS == "darwin" {
		return float64(s.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e6, nil
	}
	match := peakRSS.FindSubmatch(status)
	if match == nil {
		return 0, errors.New("this system does not tell a process's peak memory")
	}
	kibibytes, err := strconv.ParseFloat(string(match[1]), 64)
	return kibibytes * 1024 / 1e6, err
}

// residentMB returns the memory that the server has resident now.
func (s *server) residentMB(ctx context.Context) (float64, error) {
	pid := strconv.Itoa(s.process.PID())
	status, err := os.ReadFile("/proc/" + pid + "/status")
	var reading string
	if match := currentRSS.FindSubmatch(status); err == nil && match != nil {
		reading = string(match[1])
	} else if reading, err = testenv.Stdout(exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", pid)); err != nil {
		return 0, err
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(reading), 64)
	return kibibytes * 1024 / 1e6, err
}

func waitFor(ctx context.Context, what string, done func() (bool, error)) error {
	deadline := time.After(patience)
	for {
		switch ok, err := done(); {
		case err != nil:
			return fmt.Errorf("waiting for %s: %w", what, err)
		case ok:
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-deadline:
			return fmt.Errorf("waited %v for %s", patience, what)
		case <-time.After(pollEvery):
		}
	}
}
