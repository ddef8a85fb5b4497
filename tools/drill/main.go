// Drill runs two sales on three instances while a seeded schedule kills, freezes and cuts
// off instances, Redis, Postgres and the payment provider. It notes what every caller was
// told, and has test/check hold that history against the promises.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"seckill/test/check"
	"seckill/test/testenv"
)

type options struct {
	Seed     uint64        `help:"The first seed." default:"1"`
	Seeds    uint64        `help:"How many seeds to run." default:"1"`
	Length   time.Duration `help:"How long the faults go on." default:"30s"`
	Parallel int           `help:"Seeds to run at once. On too few cores, instances miss the time bounds." default:"1"`
	Plant    string        `help:"Build seckill with a bug, and succeed only if a seed catches it: ${bugs}." enum:",${bugs}" default:"" placeholder:"BUG"`
	Evidence string        `help:"Where the history and the logs of a failing seed go." default:".cache/drill" type:"path" placeholder:"DIR"`
}

// longestDrill keeps a drill within the life of its access tokens.
const longestDrill = 5 * time.Minute

// Validate is called by kong.
func (o options) Validate() error {
	if o.Seeds < 1 || o.Parallel < 1 || o.Length < time.Second || o.Length > longestDrill {
		return fmt.Errorf("--seeds and --parallel must be at least 1, and --length between 1s and %v", longestDrill)
	}
	return nil
}

func main() {
	var o options
	parser := kong.Parse(&o, kong.Name("drill"),
		kong.Description("Sells under faults on private servers, and checks the promises against what buyers were told."),
		kong.Vars{"bugs": strings.Join(slices.Sorted(maps.Keys(bugs)), ", ")})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	parser.FatalIfErrorf(err)
}

var errCaught = errors.New("the planted bug was caught")

func run(ctx context.Context, o options) error {
	dir, remove, err := testenv.TempDir("drill")
	if err != nil {
		return err
	}
	defer remove()
	program, err := build(ctx, dir, o.Plant)
	if err != nil {
		return err
	}

	var failed atomic.Int64
	seeds, ctx := errgroup.WithContext(ctx)
	seeds.SetLimit(o.Parallel)
	for seed := o.Seed; seed < o.Seed+o.Seeds && ctx.Err() == nil; seed++ {
		seeds.Go(func() error {
			breaches, err := runSeed(ctx, o, program, seed)
			if err != nil {
				return fmt.Errorf("seed %d: %w", seed, err)
			}
			if slices.ContainsFunc(breaches, func(b check.Breach) bool { return b.Rule == bugs[o.Plant].breaks }) {
				return errCaught
			}
			if len(breaches) > 0 {
				failed.Add(1)
			}
			return nil
		})
	}
	switch err := seeds.Wait(); {
	case errors.Is(err, errCaught):
		fmt.Printf("Caught %s (%s).\n", o.Plant, bugs[o.Plant].breaks)
		return nil
	case err != nil:
		return err
	case o.Plant != "":
		return fmt.Errorf("no seed caught %s", o.Plant)
	case failed.Load() > 0:
		return fmt.Errorf("%d of %d seeds broke a promise", failed.Load(), o.Seeds)
	default:
		fmt.Println("Every promise held.")
		return nil
	}
}

func runSeed(ctx context.Context, o options, program testenv.Program, seed uint64) ([]check.Breach, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	w, err := openServers(ctx, program)
	if err != nil {
		return nil, err
	}
	defer w.close()
	h, err := perform(ctx, w, seed, o.Length)
	if err != nil {
		return nil, err
	}
	breaches := check.Check(h)
	report := describe(seed, h, w.provider.Throttled(), breaches)
	if len(breaches) > 0 && o.Plant == "" {
		dir, err := keepEvidence(o.Evidence, seed, h, w)
		if err != nil {
			return nil, err
		}
		report += "  The history and the logs are in " + dir + "\n"
	}
	fmt.Print(report)
	return breaches, nil
}
