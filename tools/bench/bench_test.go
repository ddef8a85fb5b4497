package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/apiclient"
	"seckill/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEveryScenarioRunsAgainstTheRealProgram(t *testing.T) {
	// These skip the test where the servers are not installed.
	testenv.PostgresURL(t)
	testenv.OwnRedis(t)
	t.Setenv("SECKILL_BATCH_SIZE", "a setting of the caller's, which must not reach the server")

	o := options{Rounds: 1, Connections: 8, Requests: 200, Arrivals: 40, Visitors: 150, Poll: 100 * time.Millisecond, Onlookers: 4, Units: 100, Orders: 60, Crowd: 16, Limit: time.Minute, LatePayers: 30, Readers: 20, UnbatchedUnits: 20, OverloadRequests: 200, Logins: 100, Subscribers: 20, Line: 200, Sales: 3, CPUProfile: t.TempDir()}
	got, err := run(t.Context(), o, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Results) != len(scenarios) {
		t.Fatalf("%d scenarios ran, want %d", len(got.Results), len(scenarios))
	}
	for i, r := range got.Results {
		// How many calls the readers get to make depends on the machine.
		if size := scenarios[i].size(o); (r.Requests != size && r.Name != myOrders.name) || r.Requests == 0 || r.PeakMB < 1 {
			t.Errorf("%s timed %d of %d requests and peaked at %.1f MB", r.Name, r.Requests, size, r.PeakMB)
		}
	}
	for _, r := range got.Results {
		if r.Name == rush.name && (r.Counts[pollsSent] == 0 || r.Counts[socketsOpened] != int64(o.Subscribers) || r.Figures[lastAnswer] <= 0) {
			t.Errorf("the rush's visitors did not all follow the sale and press: %v, %v", r.Counts, r.Figures)
		}
		if r.Name == rush.name && runtime.GOOS == "linux" && (r.CPU == nil || r.CPU.Server <= 0 || r.CPU.Postgres <= 0) {
			t.Errorf("the rush took the processor time %+v", r.CPU)
		}
	}
	chart := filepath.Join(t.TempDir(), "chart.svg")
	if err := got.writeChart(chart); err != nil {
		t.Fatal(err)
	}
	if svg, _ := os.ReadFile(chart); bytes.Count(svg, []byte(`height="18"`)) != len(charted) {
		t.Errorf("the chart should have a bar for each of %v:\n%s", charted, svg)
	}
	for _, name := range []string{"orders.prof", "pay.prof"} {
		if profile, err := os.ReadFile(filepath.Join(o.CPUProfile, name)); len(profile) == 0 {
			t.Errorf("no CPU profile was written to %s: %v", name, err)
		}
	}
}

func TestOneWrongAnswerFailsAScenario(t *testing.T) {
	handler := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		code := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		fmt.Fprintf(w, `{"data":{"requestPath":{"userErrors":[{"code":%q}]}}}`, code)
	}))
	defer handler.Close()
	endpoint, err := apiclient.ParseEndpoint(handler.URL)
	if err != nil {
		t.Fatal(err)
	}
	env := &environment{options: options{Connections: 2}, buyers: []string{"SOLD_OUT", "SOLD_OUT", "PAUSED", "SOLD_OUT"}}

	_, err = askForSoldOutSale(t.Context(), env, &server{endpoint: endpoint}, "sale", len(env.buyers))

	if err == nil || !strings.Contains(err.Error(), "buyer 2 should have got SOLD_OUT") {
		t.Fatalf("got %v, want the wrong answer", err)
	}
}

func TestTargetsAreJudgedOnTheMedianRateAndTheWorstMemory(t *testing.T) {
	r := newReport(options{}, machine{}, []scenario{bare, orders}, map[string][]sample{
		"bare":   {{PerSecond: 900}, {PerSecond: 5000}, {PerSecond: 1000}},
		"orders": {{PerSecond: 200, PeakMB: 90}, {PerSecond: 10, PeakMB: 301}, {PerSecond: 210, PeakMB: 80}},
	})

	// The target against unbatched is absent, because that scenario did not run.
	want := []verdict{
		{Scenario: "orders", What: "rate over bare", Value: 0.2, Limit: 0.25, Met: false},
		{Scenario: "orders", What: "peak memory, MB", Value: 301, Limit: 250, AtMost: true},
	}
	if !slices.Equal(r.Verdicts, want) {
		t.Fatalf("got %+v\nwant %+v", r.Verdicts, want)
	}
	var table bytes.Buffer
	if err := r.print(&table); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`0\.2 +at least 0\.25 +MISSED\n.* 301 +at most 250 +MISSED`).Match(table.Bytes()) {
		t.Errorf("the table does not show the verdicts:\n%s", &table)
	}
}

func TestTheReportShowsTheBuildBesideInBrackets(t *testing.T) {
	build := func(look sample) report {
		return newReport(options{}, machine{}, []scenario{bare, looks}, map[string][]sample{"bare": {{PerSecond: 1000}}, "look": {look}})
	}
	r := build(sample{PerSecond: 250, CPU: &cpuTime{Server: 90, Postgres: 30}})
	r.Beside = new(build(sample{PerSecond: 45, CPU: &cpuTime{Server: 200, Postgres: 640}, Counts: map[string]int64{"retries": 7}}))

	var table bytes.Buffer
	require.NoError(t, r.print(&table))

	assert.Regexp(t, `look .* 250 \(45\) .* 0\.250 \(0\.045\) .* 90 \(200\) +30 \(640\)\n`, table.String())
	assert.Contains(t, table.String(), "look: 0 (7) retries")
	assert.Regexp(t, `µs of Postgres for each +30 \(640\) +at most 60 +met`, table.String())
}

func TestProcessorTimeKeepsThatOfAChildThatHasEnded(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells it")
	}
	before, err := familyMicros(os.Getpid(), nil)
	require.NoError(t, err)
	child := exec.CommandContext(t.Context(), "sh", "-c", `i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done`)
	require.NoError(t, child.Run())

	after, err := familyMicros(os.Getpid(), nil)

	require.NoError(t, err)
	used := child.ProcessState.UserTime() + child.ProcessState.SystemTime()
	assert.GreaterOrEqual(t, after-before, float64(used.Microseconds()-2*microsPerTick))
}

func TestAnAnswerThatDiffersFromThoseAcceptedIsChecked(t *testing.T) {
	read := readOnce(readRefusal)
	refusal := func(status int, code string) error {
		_, err := read(apiclient.Response{Status: status, Body: fmt.Appendf(nil, `{"data":{"requestPath":{"userErrors":[{"code":%q}]}}}`, code)})
		return err
	}
	for range 2 {
		require.NoError(t, refusal(http.StatusOK, "SOLD_OUT"))
		require.Error(t, refusal(http.StatusOK, "PAUSED"))
		require.Error(t, refusal(http.StatusBadGateway, "SOLD_OUT"))
	}
}

func TestAPictureThatIsShownTwiceFailsAScenario(t *testing.T) {
	answer := func(width int, shade uint8) apiclient.Response {
		picture := image.NewGray(image.Rect(0, 0, width, 80))
		picture.Pix[0] = shade
		var encoded bytes.Buffer
		require.NoError(t, png.Encode(&encoded, picture))
		return apiclient.Response{Status: http.StatusOK, Body: fmt.Appendf(nil,
			`{"data":{"requestCaptcha":{"captcha":{"id":"a","picture":"data:image/png;base64,%s"}}}}`, base64.StdEncoding.EncodeToString(encoded.Bytes()))}
	}
	require.NoError(t, checkPictures([]apiclient.Response{answer(240, 1), answer(240, 2)}))
	require.ErrorContains(t, checkPictures([]apiclient.Response{answer(240, 1), answer(240, 2), answer(240, 1)}), "buyers 0 and 2 were shown the same")
	require.ErrorContains(t, checkPictures([]apiclient.Response{answer(120, 1)}), "240 by 80")
}
