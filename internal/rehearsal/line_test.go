package rehearsal_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestCrowdInALineGetsExactlyTheStockAndLeavesNothingBehind(t *testing.T) {
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		settings := settingsFor(url, "")
		runner, plan := open(t, settings), planFor(t, serve(t, settings))
		var answers atomic.Int64
		plan.Line, plan.OnAnswer = true, func() { answers.Add(1) }

		report := mustRun(t, runner, plan)

		assert.Equal(t, map[string]int{"ORDERED": stock, "MISSED": buyers - stock}, report.Outcomes)
		assert.Empty(t, report.Differences)
		assert.EqualValues(t, plan.Answers(), answers.Load())
		assert.Positive(t, report.Line.FirstOrderSeconds)
		var text bytes.Buffer
		require.NoError(t, report.Print(&text))
		assert.Regexp(t, `(?s)120 buyers joined.*MISSED +80\nORDERED +40\n.*joinLine +120.*books balance.*draw checks out`, text.String())
		wantEmpty(t, runner)

		plan.Stock, plan.Logins = 2*buyers, true
		report = mustRun(t, runner, plan)
		assert.Equal(t, map[string]int{"ORDERED": buyers}, report.Outcomes, "with more units than buyers")
		assert.Empty(t, report.Differences)
	})
}

func TestRehearsalNoticesATicketLeftOutOfTheDraw(t *testing.T) {
	settings := settingsFor(migrated.SQLitePath(t), "")
	server, firstTicket := serve(t, settings), regexp.MustCompile(`"tickets":\["[^"]+",`)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		// The list is one short, so its second page is asked for one too early.
		body = bytes.Replace(body, []byte(`"offset":119`), []byte(`"offset":120`), 1)
		request, _ := http.NewRequestWithContext(r.Context(), r.Method, server+r.URL.RequestURI(), bytes.NewReader(body))
		request.Header, request.Close = r.Header, true
		response, err := http.DefaultClient.Do(request)
		if assert.NoError(t, err) {
			defer response.Body.Close()
			answer, _ := io.ReadAll(response.Body)
			reply(w, firstTicket.ReplaceAllString(string(answer), `"tickets":[`))
		}
	}))
	defer front.Close()
	plan := planFor(t, front.URL)
	plan.Line = true

	report := mustRun(t, open(t, settings), plan)

	assert.False(t, report.Balanced)
	require.NotEmpty(t, report.Differences)
	assert.Contains(t, report.Differences[0], "The tickets hash to")
	assert.Equal(t, []string{
		"the draw lacks 1 buyers' tickets, and has 0 that nobody was given",
		"1 buyers at the head of the draw were told of no order",
	}, report.Differences[1:])
}

func TestRehearsalInterruptedWhileJoiningLeavesNothingBehind(t *testing.T) {
	settings := settingsFor(migrated.PostgresURL(t), "")
	runner, plan := open(t, settings), planFor(t, serve(t, settings))
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	plan.Line, plan.OnAnswer = true, interrupt

	_, err := runner.Run(ctx, plan)

	wantError(t, err, "the rehearsal was stopped")
	wantEmpty(t, runner)
}
