// Package sim plays a shop's day from a seed, and has package check judge it.
//
// The unchanged program runs on SQLite in a testing/synctest bubble, where time costs nothing. Buyers, merchants and
// operators call its GraphQL API over pipes. One goroutine runs at a time, chosen by the seed, so a day repeats exactly.
//
// A feature joins the play with a row in actions.go.
package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"seckill/test/check"
)

const (
	// dayLength is for how long actions begin.
	dayLength = time.Minute
	// afterlife bounds the steps that a call has left in a batch when its caller hangs up.
	afterlife = 2 * time.Second
)

// day is one seed's play. Only the actor whose turn it is may touch it.
type day struct {
	t         *testing.T
	seed      uint64
	random    *rand.Rand
	scheduler *scheduler
	network   *network
	api       api
	database  string
	// instance is nil between a crash and the restart.
	instance *instance
	outside
	world

	history check.History
	names   names
	// acting counts the actions that are under way.
	acting int
	// calm says that calls meet no faults, as when the shop opens and closes.
	calm bool
}

// Play plays a seed on a SQLite file that is migrated and empty.
//
// A process can play only once. Ids are dated by a clock that never goes back, and the day takes over the default HTTP transport.
func Play(t *testing.T, seed uint64, database string) (report Report) {
	synctest.Test(t, func(t *testing.T) {
		cryptotest.SetGlobalRandom(t, seed)
		d := &day{
			t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), scheduler: newScheduler(seed), network: newNetwork(),
			api: newAPI(), database: database, world: newWorld(), names: newNames(), calm: true,
			history: check.History{Began: time.Now(), Afterlife: afterlife},
		}
		d.serveOutside()
		over, end := context.WithCancel(context.Background())
		d.spawn(func(a *actor) {
			defer end()
			a.openShop()
			a.trade()
			a.closeShop()
		})
		d.scheduler.run(over)
		report = d.report()
	})
	return report
}

// actor is a goroutine that acts in the day, and takes turns with all others.
type actor struct {
	*day
	task *task
}

func (d *day) spawn(act func(*actor)) {
	a := &actor{d, d.scheduler.newTask(0)}
	d.acting++
	go func() {
		a.pause(0)
		act(a)
		d.acting--
	}()
}

// pause lets others run, and returns when it is the actor's turn again. It must follow whatever else blocks.
func (a *actor) pause(length time.Duration) { a.scheduler.wait(a.task, length) }

// trade begins actions in bursts, so that they meet.
func (a *actor) trade() {
	a.calm = false
	weights := a.drawWeights()
	for until := a.now() + dayLength; a.now() < until; a.pause(a.upTo(1200 * time.Millisecond)) {
		a.focus = focus{}
		for range 1 + a.random.IntN(7) {
			a.spawn(a.drawAction(weights).run)
			a.pause(a.upTo(40 * time.Millisecond))
		}
	}
	a.awaitOthers()
	a.calm = true
}

func (a *actor) awaitOthers() {
	for a.acting > 1 {
		a.pause(time.Second)
	}
}

func (d *day) now() check.Moment { return d.moment(time.Now()) }

func (d *day) moment(at time.Time) check.Moment { return at.Sub(d.history.Began) }

func (d *day) clock(at check.Moment) time.Time { return d.history.Began.Add(at) }

func (d *day) chance(percent int) bool { return d.random.IntN(100) < percent }

// upTo and between give whole milliseconds, which are all that the API's times keep.
func (d *day) upTo(most time.Duration) time.Duration { return d.between(0, most) }

func (d *day) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(d.random.Int64N(int64(most-least)+1))).Truncate(time.Millisecond)
}

func oneOf[T any](d *day, all ...T) T { return all[d.random.IntN(len(all))] }

// must ends a day that cannot go on.
func (d *day) must(err error) {
	if err != nil {
		panic(fmt.Sprintf("seed %d at %v: %v", d.seed, d.now(), err))
	}
}
