// Package cli is the command line, with a file for each command.
package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/redis/go-redis/v9/logging"

	"seckill/internal/app"
	"seckill/internal/platform/logs"
	"seckill/internal/platform/store"
)

type root struct {
	app.Settings `group:"Settings"`

	Version kong.VersionFlag `env:"-" help:"Print the commit that this program was built from."`

	Serve      serveCommand      `cmd:"" default:"withargs" help:"Serve the API. This is the default."`
	Demo       demoCommand       `cmd:"" help:"Serve a throwaway sample shop. It ignores the configured stores, secret and Stripe account."`
	Seed       seedCommand       `cmd:"" help:"Put the sample shop into an empty database, and print its ids and logins as JSON. The password is random, and is shown only then. Each sale lasts 24 hours, and its picture's address is made from --public-url."`
	Users      usersCommand      `cmd:"" help:"Make users."`
	Rehearse   rehearseCommand   `cmd:"" help:"Send a crowd at a running server, and report what happened."`
	Audit      auditCommand      `cmd:"" help:"Check the books of every sale. Prints each difference, and exits with 1 if there is any."`
	Migrate    migrateCommand    `cmd:"" help:"Set up an empty database, or bring an older one up to date."`
	Backup     backupCommand     `cmd:"" help:"Copy a SQLite database to a new file, also while it is in use."`
	Adopt      adoptCommand      `cmd:"" help:"Say what a restored or copied database is, or change a setting that all instances share."`
	VerifyDraw verifyDrawCommand `cmd:"" help:"Check the draw of a sale, from the public API alone. Prints each difference, and exits with 1 if there is any."`
	Schema     schemaCommand     `cmd:"" help:"Print the GraphQL schema, for client generators."`
}

// Host is what a command line is given by the process that runs it.
type Host struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Listen opens the address of an instance that is about to serve.
	Listen func(*app.App, context.Context) (net.Listener, error)

	// setDefaultLog, if set, is given the command's log, for the libraries that take none.
	setDefaultLog func(*slog.Logger)
	// answers is nil unless they are logged.
	answers slog.Handler
}

// Main runs a command line as the whole of this process, and returns its exit status.
func Main(args []string) int {
	ctx, stop := untilSignal()
	defer stop()
	// The store reports an outage of Redis once; its client would on every try.
	logging.Disable()
	go paceCollector(ctx)

	host := Host{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Listen: (*app.App).Listen, setDefaultLog: slog.SetDefault}
	tidyEnvironment()
	if err := readSettingFiles(); err != nil {
		return host.fail(err, 2)
	}
	return host.Run(ctx, args)
}

// Run runs a command line until it is done or ctx ends, and returns its exit status. The options come after the parser's own.
func (h Host) Run(ctx context.Context, args []string, options ...kong.Option) int {
	var line root
	parser := kong.Must(&line, append([]kong.Option{
		kong.Name("seckill"),
		kong.Description("A flash-sale backend that sells exactly its stock."),
		kong.Vars{"version": "seckill " + app.Version()},
		kong.DefaultEnvars("SECKILL"),
		kong.BindTo(ctx, (*context.Context)(nil)),
	}, options...)...)
	command, err := parser.Parse(args)
	if err != nil {
		return h.fail(err, 2)
	}
	switch err := h.runLogged(command, line.Settings); {
	case err == nil:
		return 0
	case line.LogFormat == logs.JSON:
		logs.JSON.Logger(h.Stderr).Error("the command failed", "error", err)
		return 1
	default:
		return h.fail(err, 1)
	}
}

// runLogged gives a command its log. Answers can fill a pipe, so beside them no line at all may wait for its reader.
func (h Host) runLogged(command *kong.Context, settings app.Settings) error {
	log := settings.LogFormat.Logger(h.Stderr)
	if settings.LogAnswers {
		queue := logs.NewQueue(h.Stderr, settings.LogFormat)
		defer queue.Close()
		log, h.answers = queue.Log, queue.Answers
	}
	if h.setDefaultLog != nil {
		h.setDefaultLog(log)
	}
	return command.Run(settings, h, log)
}

// untilSignal ends at Ctrl+C or, with the cause app.ErrTerminated, at SIGTERM. A second signal ends the process without waiting.
func untilSignal() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		select {
		case received := <-signals:
			if received == syscall.SIGTERM {
				cancel(app.ErrTerminated)
			}
			cancel(nil)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (h Host) printf(format string, args ...any) { _, _ = fmt.Fprintf(h.Stdout, format, args...) }

func (h Host) fail(err error, status int) int {
	_, _ = fmt.Fprintln(h.Stderr, "seckill:", strings.ReplaceAll(err.Error(), "\n", "; "))
	return status
}

// withApp opens the stores for the length of a command.
func withApp(ctx context.Context, settings app.Settings, purpose app.Purpose, log *slog.Logger, run func(*app.App) error) error {
	a, err := app.Open(ctx, settings, purpose, log)
	if err != nil {
		return err
	}
	defer func() { _ = a.Close() }()
	return run(a)
}

// withDatabase is withApp for a command that needs nothing else.
func withDatabase(ctx context.Context, settings *app.Settings, access store.Access, run func(*store.DB) error) error {
	db, err := app.OpenDatabase(ctx, settings, access)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	return run(db)
}
