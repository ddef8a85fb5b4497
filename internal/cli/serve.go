package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/pprof"

	"seckill/ent/user"
	"seckill/internal/app"
)

type serveCommand struct {
	Migrate    bool   `default:"true" negatable:"" help:"Apply pending migrations. With --migrate=false, an older schema stops the start."`
	CPUProfile string `help:"Write a CPU profile of the whole run to this file." placeholder:"FILE"`
}

func (c serveCommand) Run(ctx context.Context, host Host, settings app.Settings, log *slog.Logger) error {
	if c.CPUProfile != "" {
		file, err := os.Create(c.CPUProfile)
		if err == nil {
			defer func() { _ = file.Close() }()
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			return fmt.Errorf("--cpu-profile: %w", err)
		}
		defer pprof.StopCPUProfile()
	}
	purpose := app.Serving
	if !c.Migrate {
		purpose = purpose.WithoutMigrating()
	}
	return withApp(ctx, settings, purpose, log, func(a *app.App) error {
		next := ""
		if staffed, err := a.DB.User.Query().Where(user.RoleEQ(user.RoleOperator)).Exist(ctx); err == nil && !staffed {
			next = "\nThere is no operator yet. Make one with:\n  seckill users add --phone NUMBER --role operator --password-stdin\n"
		}
		return serve(ctx, host, a, func(string) (string, error) { return next, nil })
	})
}

// serve runs the instance. Once it is up, it prints where it is and what to do next.
func serve(ctx context.Context, host Host, a *app.App, next func(address string) (string, error)) error {
	a.Answers = host.answers
	listener, err := host.Listen(a, ctx)
	if err != nil {
		return err
	}
	advice, err := next(a.Settings.Listen)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	base := app.LocalURL(a.Settings.Listen)
	pages := ""
	if a.Settings.Web {
		pages = fmt.Sprintf("  Storefront  %s/\n  Console     %s/console\n", base, base)
	}
	private := ""
	if a.Settings.MetricsListen != "" {
		private = fmt.Sprintf("  Metrics     %s/metrics\n  Profiles    %[1]s/debug/pprof/\n", app.LocalURL(a.Settings.MetricsListen))
	}
	return a.Run(ctx, listener, func() {
		host.printf("seckill is serving.\n%s  GraphQL     %s/graphql\n  Playground  %s/playground\n%s%s", pages, base, base, private, advice)
	})
}
