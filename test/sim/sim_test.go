package sim

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"seckill/test/check"
	"seckill/test/testenv/inprocess"
)

// enoughSeeds is how many it takes for every mutation to have succeeded.
const enoughSeeds = 80

// mustHappen is what no single mutation brings about, and so many seeds must still have seen.
var mustHappen = []string{
	"HELD for dispute", "HELD for pretend money", "FREED", "PARTLY_REFUNDED", "REFUND_CHANGED",
	"PROVIDER", "DISPUTE", "UNWANTED", "INQUIRY", "DROPPED", "OPEN", "WON", "LOST",
	"ENTRIES_CLOSED", "IS_BARRED", "drawn by a beacon", "an overdue round", "a late list",
	"a bar after the draw", "a place that is sold out",
	"a sale's MOVED", "a sale's DRAWN", "a sale's SOLD_OUT",
}

var (
	firstSeed = flag.Uint64("first", 1, "the first seed to play")
	seedCount = flag.Uint64("seeds", 0, "how many seeds to play")
	oneSeed   = flag.Uint64("seed", 0, "the one seed to play")
	printAll  = flag.Bool("story", false, "print every call of each seed")
	folder    = flag.String("folder", "", "used by the tests: where this process finds its database, and leaves its report")
)

const databaseFile, reportFile = "shop.db", "report.json"

// TestOneSeed is the process that play starts.
func TestOneSeed(t *testing.T) {
	if *folder == "" {
		t.Skip("the other tests run this one, in a process for each seed")
	}
	encoded, err := json.Marshal(Play(t, *oneSeed, filepath.Join(*folder, databaseFile)))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(*folder, reportFile), encoded, 0o600))
}

func migratedDatabase(t *testing.T) []byte {
	path := filepath.Join(t.TempDir(), databaseFile)
	_, err := inprocess.Settings{"SECKILL_DATABASE_URL=" + path}.Run(t.Context(), "", "migrate")
	require.NoError(t, err)
	database, err := os.ReadFile(path)
	require.NoError(t, err)
	return database
}

// play plays a seed in a new process that may use so many cores.
func play(t *testing.T, database []byte, seed uint64, cores int) (report Report, err error) {
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, databaseFile), database, 0o600); err != nil {
		return report, err
	}
	process := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestOneSeed$", "-test.timeout=10m", fmt.Sprint("-seed=", seed), "-folder="+dir)
	process.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores))
	if output, err := process.CombinedOutput(); err != nil {
		return report, fmt.Errorf("%w\n%.20000s", err, output)
	}
	encoded, err := os.ReadFile(filepath.Join(dir, reportFile))
	if err != nil {
		return report, err
	}
	return report, json.Unmarshal(encoded, &report)
}

func TestSeedsBreakNoRule(t *testing.T) {
	first, count := *firstSeed, *seedCount
	if *oneSeed != 0 {
		first, count = *oneSeed, 1
	}
	if count == 0 {
		t.Skip("make simulate runs this one")
	}
	database := migratedDatabase(t)
	var (
		mu            sync.Mutex
		succeeded     = map[string]int{}
		happened      []string
		calls, failed int
		seeds         errgroup.Group
	)
	// A seed spends a part of its time waiting for the disk.
	seeds.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for seed := first; seed < first+count; seed++ {
		seeds.Go(func() error {
			report, err := play(t, database, seed, 1)
			mu.Lock()
			defer mu.Unlock()
			if *printAll {
				fmt.Println(strings.Join(report.Story, "\n"))
			}
			if err != nil {
				report.Breaches = []string{err.Error()}
			}
			if len(report.Breaches) > 0 {
				failed++
				fmt.Printf("Seed %d fails. To see it again: make simulate ARGS='--seed %[1]d'\n  %s\n\n", seed, strings.Join(report.Breaches, "\n  "))
			}
			for field, n := range report.Succeeded {
				succeeded[field] += n
			}
			happened = append(happened, report.Happened...)
			calls += len(report.Story)
			return nil
		})
	}
	require.NoError(t, seeds.Wait())
	fmt.Printf("Seeds %d to %d made %d calls, and %d of them failed.\n", first, first+count-1, calls, failed)
	if failed > 0 {
		t.Fail()
	}
	if count >= enoughSeeds {
		assert.Subset(t, happened, mustHappen)
	}
	for field := range played() {
		assert.False(t, count >= enoughSeeds && succeeded[field] == 0, "no call of %s succeeded", field)
	}
}

// The second time has several cores, so that nothing but the simulator keeps the order.
func TestASeedTellsTheSameStoryTwice(t *testing.T) {
	database := migratedDatabase(t)
	for seed := *firstSeed; seed < *firstSeed+max(*seedCount, 1); seed++ {
		first, err := play(t, database, seed, 1)
		require.NoError(t, err, "seed %d", seed)
		again, err := play(t, database, seed, 4)
		require.NoError(t, err, "seed %d", seed)

		assert.Positive(t, first.Succeeded["purchase"]+first.Succeeded["joinLine"], "seed %d", seed)
		assert.Empty(t, first.Breaches, "seed %d", seed)
		for i, line := range first.Story[:min(len(first.Story), len(again.Story))] {
			if !assert.Equal(t, line, again.Story[i], "seed %d", seed) {
				break
			}
		}
		assert.Equal(t, first.Digest, again.Digest, "seed %d", seed)
	}
}

func played() map[string]bool {
	fields := map[string]bool{}
	for _, one := range actions {
		for field := range strings.FieldsSeq(one.plays) {
			fields[field] = true
		}
	}
	return fields
}

func TestEveryMutationIsPlayedOrLeftOutForAReason(t *testing.T) {
	schema, plays := newAPI(), played()
	for _, field := range schema.Mutation.Fields {
		if plays[field.Name] {
			assert.Empty(t, leftOut[field.Name], "%s is both played and left out", field.Name)
			assert.True(t, check.KnowsRightTo(field.Name), "say in test/check/rights.go who may call %s", field.Name)
		} else {
			assert.NotEmpty(t, leftOut[field.Name], "play %s in actions.go, or leave it out there with a reason", field.Name)
		}
	}
	for field := range plays {
		assert.True(t, schema.isMutation(field), "%s is played, and is no mutation", field)
	}
	for field := range leftOut {
		assert.True(t, schema.isMutation(field), "%s is left out, and is no mutation", field)
	}
}
