// Package inprocess runs seckill's command lines inside the calling process, with the parser and the wiring of the real
// program. It starts no process and opens no socket of its own, so on SQLite it also works in a testing/synctest bubble.
//
// What belongs to a whole process is not to be had here: signals, kills, counters of metrics, and the reading of the
// environment. testenv.Program has those.
package inprocess

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/kong"
	"github.com/redis/go-redis/v9/logging"

	"seckill/internal/app"
	"seckill/internal/cli"
	"seckill/test/testenv"
)

// As in cli.Main. The logger is a variable that nothing guards, so it is set before any client runs.
func init() { logging.Disable() }

// Settings are variables as NAME=value. Of two with one name, the later holds, and a blank one is unset.
// The process's own variables are never read. A SQLite path should be absolute.
type Settings []string

// With returns further settings.
func (s Settings) With(more ...string) Settings { return slices.Concat(s, more) }

// Run runs a command that ends by itself, and returns what it printed. If it fails, the error has its standard error.
func (s Settings) Run(ctx context.Context, stdin string, args ...string) (string, error) {
	var stdout bytes.Buffer
	var stderr testenv.Output
	if code := s.run(ctx, cli.Host{Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr}, args); code != 0 {
		return stdout.String(), fmt.Errorf("seckill %s: exit status %d\n%.2000s%s", strings.Join(args, " "), code, &stdout, &stderr)
	}
	return stdout.String(), nil
}

// AddUser makes a buyer, a merchant or an operator.
func (s Settings) AddUser(ctx context.Context, phone, role, password string) error {
	_, err := s.Run(ctx, password+"\n", "users", "add", "--phone", phone, "--role", role, "--password-stdin")
	return err
}

// Instance is a `seckill serve` that runs in this process.
type Instance struct {
	// App is the instance's wiring.
	App    *app.App
	cancel context.CancelCauseFunc
	exited chan struct{}
	code   int
}

// Serve runs `seckill serve` on listener, and returns once start-up is over. Its standard error goes to log.
// The instance has ctx's values and stops when ctx ends. It closes the listener, also if it fails to start.
func (s Settings) Serve(ctx context.Context, listener net.Listener, log io.Writer) (*Instance, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	in := &Instance{cancel: cancel, exited: make(chan struct{})}
	started := make(chan struct{})
	host := cli.Host{
		Stdout: onWrite(sync.OnceFunc(func() { close(started) })),
		Stderr: log,
		Listen: func(a *app.App, _ context.Context) (net.Listener, error) {
			in.App = a
			if address, isTCP := listener.Addr().(*net.TCPAddr); isTCP {
				a.Settings.Listen = address.String()
			}
			return listener, nil
		},
	}
	go func() {
		defer close(in.exited)
		defer cancel(nil)
		in.code = s.run(ctx, host, []string{"serve"})
		_ = listener.Close()
	}()
	select {
	case <-started:
		return in, nil
	case <-in.exited:
		return nil, fmt.Errorf("seckill serve: exit status %d", in.code)
	}
}

// Stop ends the instance as Ctrl+C does, waits for it, and returns its exit status.
func (in *Instance) Stop() int {
	in.cancel(nil)
	return in.ExitCode()
}

// Exited is closed when the instance has ended and released its stores.
func (in *Instance) Exited() <-chan struct{} { return in.exited }

// ExitCode waits for the instance to end.
func (in *Instance) ExitCode() int {
	<-in.exited
	return in.code
}

// onWrite discards what is written. An instance prints only once it serves.
type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

// run has the parser look each flag's variable up in s, in place of the environment.
func (s Settings) run(ctx context.Context, host cli.Host, args []string) int {
	values := map[string]string{}
	for _, setting := range s {
		name, value, _ := strings.Cut(setting, "=")
		values[name] = strings.TrimSpace(value)
	}
	given := map[*kong.Flag]any{}
	detach := kong.PostBuild(func(parser *kong.Kong) error {
		return kong.Visit(parser.Model, func(node kong.Visitable, next kong.Next) error {
			if flag, isFlag := node.(*kong.Flag); isFlag {
				for _, name := range flag.Envs {
					if values[name] != "" {
						given[flag] = values[name]
					}
				}
				flag.Envs, flag.Tag.Envs = nil, nil
			}
			return next(nil)
		})
	})
	resolve := kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) { return given[flag], nil })
	return host.Run(ctx, args, detach, kong.Resolvers(resolve))
}
