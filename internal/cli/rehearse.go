package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"seckill/internal/account"
	"seckill/internal/apiclient"
	"seckill/internal/app"
	"seckill/internal/catalog"
	"seckill/internal/rehearsal"
)

// maxConnections stays within the ports that one address has for outgoing connections.
const maxConnections = 10_000

type rehearseCommand struct {
	URL         string        `help:"The server's GraphQL URL. Give your load balancer's to try that too. By default, the one that --listen leads to." placeholder:"URL"`
	Buyers      int           `default:"10000" help:"Size of the crowd, up to 1,000,000. Each buyer opens the sale's page, and tries for one unit."`
	Stock       int           `default:"1000" help:"Units on sale, up to 1,000,000."`
	Variants    int           `help:"Split the stock among this many variants."`
	Connections int           `default:"128" help:"Connections, and so buyers at a time; up to 10,000."`
	Logins      bool          `help:"Begin with a wave of first logins through loginWithToken."`
	Line        bool          `help:"Sell to a line: the buyers join, the draw is held and checked, and each asks for their outcome."`
	Patience    time.Duration `default:"30s" help:"Give up when no buyer has had a final answer for this long."`
	JSON        bool          `help:"Print the report as JSON."`
}

// Validate is called by kong.
func (c rehearseCommand) Validate() error {
	switch {
	case c.Buyers < 1 || c.Buyers > account.MaxGenerated:
		return fmt.Errorf("--buyers must be between 1 and %d", account.MaxGenerated)
	case c.Stock < 1 || c.Stock > account.MaxGenerated:
		return fmt.Errorf("--stock must be between 1 and %d", account.MaxGenerated)
	case c.Connections < 1 || c.Connections > maxConnections:
		return fmt.Errorf("--connections must be between 1 and %d", maxConnections)
	case c.Variants < 0 || c.Variants > catalog.MaxVariants:
		return fmt.Errorf("--variants must be between 0 and %d", catalog.MaxVariants)
	case c.Patience <= 0:
		return errors.New("--patience must be positive")
	default:
		return nil
	}
}

func (c rehearseCommand) Run(ctx context.Context, host Host, settings app.Settings, log *slog.Logger) error {
	endpoint, err := apiclient.ParseEndpoint(cmp.Or(strings.TrimSpace(c.URL), app.LocalURL(strings.TrimSpace(settings.Listen))))
	if err != nil {
		return fmt.Errorf("--url: %w", err)
	}
	if err := rehearsal.CheckServer(ctx, endpoint); err != nil {
		return err
	}
	return withApp(ctx, settings, app.Signing, log, func(a *app.App) error {
		fmt.Fprintf(os.Stderr, "Rehearsing at %s. Making %d buyers, who are removed afterwards.\n", endpoint, c.Buyers)
		plan := rehearsal.Plan{
			Endpoint: endpoint, Buyers: c.Buyers, Stock: c.Stock, Variants: c.Variants,
			Connections: c.Connections, Patience: c.Patience, Logins: c.Logins, Line: c.Line,
		}
		bar := newProgressBar(plan.Answers())
		plan.OnAnswer = func() { _ = bar.Add(1) }
		report, err := rehearsal.Runner{DB: a.DB, Accounts: a.Accounts, Ledger: a.Ledger, Gate: a.Gate}.Run(ctx, plan)
		if !bar.IsFinished() && bar.IsStarted() {
			fmt.Fprintln(os.Stderr)
		}
		// A rehearsal that failed only to tidy up still has its report.
		if report.Buyers > 0 {
			err = errors.Join(err, c.print(host, report))
		}
		return err
	})
}

// print also fails if the books do not balance.
func (c rehearseCommand) print(host Host, report rehearsal.Report) (err error) {
	if c.JSON {
		encoder := json.NewEncoder(host.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	} else {
		err = report.Print(host.Stdout)
	}
	if err == nil && !report.Balanced {
		return errors.New("the rehearsal's books do not balance")
	}
	return err
}

func newProgressBar(answers int) *progressbar.ProgressBar {
	// A log file keeps every redraw.
	redraw := 5 * time.Second
	if term.IsTerminal(int(os.Stderr.Fd())) {
		redraw = 100 * time.Millisecond
	}
	return progressbar.NewOptions(answers,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription("Answers to buyers"),
		progressbar.OptionSetWidth(30),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(redraw),
		progressbar.OptionOnCompletion(func() { fmt.Fprint(os.Stderr, "\n\n") }),
	)
}
