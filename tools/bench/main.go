// Bench measures seckill from the outside: it builds the program, starts it
// on a private Postgres and Redis, and calls it over HTTP. Absolute rates
// depend on the machine, so the targets are ratios between scenarios of one run.
//
// A scenario is a file that declares a scenario value, and a line in scenarios.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

// renewBuyersAfter leaves the longest scenario time to end within the 15 minutes of an access token.
const renewBuyersAfter = 9 * time.Minute

type options struct {
	Only             []string      `help:"Run only these scenarios: ${scenarios}." enum:"${scenarios}" placeholder:"NAME"`
	Rounds           int           `help:"Run the scenarios this many times in turn, and report medians." default:"1"`
	Binary           string        `help:"Measure this build of seckill, such as a release, in place of the working tree." type:"existingfile" placeholder:"FILE"`
	Beside           string        `help:"Run each scenario on this build of seckill too, in turn with the other, and report both." type:"existingfile" placeholder:"FILE"`
	Connections      int           `help:"Connections, each with one request in flight." default:"128"`
	Requests         int           `help:"Requests for bare, page, sales, early and sold-out, each from another buyer." default:"100000"`
	Arrivals         int           `help:"Most visitors in renew, look, arrival and captcha." default:"30000"`
	Visitors         int           `help:"Visitors in rush, from 100 to 4,000,000. They go for 1,000 units, or one for every ten if that is fewer." default:"100000"`
	Poll             time.Duration `help:"Time between a page's polls in rush. The default is the storefront's mean." default:"12.5s"`
	Onlookers        int           `help:"Connections that ask for viewer in buy-crowded." default:"1000"`
	Units            int           `help:"Units to sell in orders, webhook, no-redis and neighbour, each to another buyer; large sells ten times as many. As many buyers join in joins." default:"30000"`
	Orders           int           `help:"Most orders in buy, buy-crowded, results, journey, pay, pay-far and cancel, each of another buyer." default:"20000"`
	Crowd            int           `help:"Buyers at a time in arrival, buy, buy-crowded, journey and rush." default:"512"`
	Limit            time.Duration `help:"How long a scenario of a single step goes on starting calls, so that a slow build ends too." default:"5s"`
	LatePayers       int           `help:"Buyers who pay at the last moment in deadline." default:"5000"`
	Readers          int           `help:"Buyers in my-orders, each on a connection of their own." default:"9000"`
	UnbatchedUnits   int           `help:"Units to sell in unbatched." default:"2000"`
	OverloadRequests int           `help:"Purchases to offer in overload, each from another buyer." default:"12000"`
	Logins           int           `help:"First logins in logins, each of another subject." default:"50000"`
	Subscribers      int           `help:"Sockets that follow the sale in rush, a place in watchers, and an order in pay-watched." default:"10000"`
	Line             int           `help:"Buyers who stand in line in draw." default:"200000"`
	Listed           int           `help:"Orders that are stored in lists and exports." default:"1000000"`
	Sales            int           `help:"Open sales in idle, beside 50 times as many ended ones." default:"200"`
	Idle             time.Duration `help:"How long idle watches the shop." default:"20s"`
	CPUProfile       string        `help:"Write the server's CPU profiles of the last round to DIR/SCENARIO.prof." type:"path" placeholder:"DIR"`
	Chart            string        `help:"Draw the rates in this SVG file." type:"path" placeholder:"FILE"`
	JSON             bool          `help:"Print the report as JSON."`
}

// Validate is called by kong.
func (o options) Validate() error {
	if min(o.Rounds, o.Connections, o.Requests, o.Arrivals, o.Onlookers, o.Units, o.Orders, o.Crowd, o.LatePayers, o.Readers, o.UnbatchedUnits, o.OverloadRequests, o.Logins, o.Subscribers, o.Line, o.Listed, o.Sales) < 1 {
		return errors.New("every count must be at least 1")
	}
	if o.Visitors < minVisitors || o.Visitors > maxVisitors {
		return fmt.Errorf("--visitors must be between %d and %d", minVisitors, maxVisitors)
	}
	if o.Limit <= 0 || o.Poll <= 0 {
		return errors.New("--limit and --poll must be positive")
	}
	return nil
}

func main() {
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	var o options
	parser := kong.Parse(&o, kong.Name("bench"),
		kong.Description("Measures seckill on private servers. A wrong answer fails the run; a missed target is only reported."),
		kong.Vars{"scenarios": strings.Join(names, ", ")})

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	result, err := run(ctx, o, os.Stderr)
	stop()
	parser.FatalIfErrorf(err)

	if o.Chart != "" {
		parser.FatalIfErrorf(result.writeChart(o.Chart))
	}
	if o.JSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		parser.FatalIfErrorf(encoder.Encode(result))
		return
	}
	parser.FatalIfErrorf(result.print(os.Stdout))
}

func run(ctx context.Context, o options, progress io.Writer) (report, error) {
	fmt.Fprintln(progress, "Building seckill and starting Postgres and Redis")
	env, err := openEnvironment(ctx, o)
	if err != nil {
		return report{}, err
	}
	defer env.close()
	machine, err := describeMachine(ctx, env)
	if err != nil {
		return report{}, err
	}

	chosen, buyers := choose(o)
	builds := []*environment{env}
	if o.Beside != "" {
		builds = append(builds, env.beside(o.Beside))
	}
	samples := []map[string][]sample{{}, {}}
	for round := range o.Rounds {
		fmt.Fprintf(progress, "Round %d of %d\n", round+1, o.Rounds)
		for _, s := range chosen {
			for turn := range builds {
				// Neither build always goes first.
				i := (turn + round) % len(builds)
				measured, err := builds[i].measure(ctx, s, buyers, progress)
				if err != nil {
					return report{}, err
				}
				samples[i][s.name] = append(samples[i][s.name], measured)
			}
		}
	}
	measured := newReport(o, machine, chosen, samples[0])
	if o.Beside != "" {
		measured.Beside = new(newReport(builds[1].options, machine, chosen, samples[1]))
	}
	return measured, nil
}

// measure runs a scenario once.
func (env *environment) measure(ctx context.Context, s scenario, buyers int, progress io.Writer) (sample, error) {
	build := cmp.Or(env.options.Binary, "the working tree")
	if time.Since(env.populatedAt) > renewBuyersAfter {
		fmt.Fprintf(progress, "  making %d buyers for %s\n", buyers, build)
		if err := env.populate(ctx, buyers); err != nil {
			return sample{}, err
		}
	}
	began := time.Now()
	measured, err := s.run(ctx, env, s.name, s.size(env.options))
	if err != nil {
		return sample{}, fmt.Errorf("%s on %s: %w", s.name, build, err)
	}
	fmt.Fprintf(progress, "  %-13s %7.0f a second on %s; took %.0f s\n", s.name, measured.PerSecond, build, time.Since(began).Seconds())
	return measured, nil
}
