package rehearsal_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/session"
	"seckill/test/testenv/migrated"
)

func TestEveryBuyerRenewsAndOpensThePageBeforeTheSaleWhateverTheAddressLimit(t *testing.T) {
	settings := settingsFor(migrated.SQLitePath(t), "")
	settings.IPRate = 1
	runner, plan := open(t, settings), planFor(t, serve(t, settings))
	plan.OnAnswer = func() {
		renewed, err := runner.DB.Session.Query().Where(session.PreviousHashNotNil()).Count(t.Context())
		assert.NoError(t, err)
		assert.Equal(t, buyers, renewed)
	}

	report := mustRun(t, runner, plan)

	wantOutcomes(t, report)
	assert.Empty(t, report.Retries)
	assert.InDelta(t, buyers, report.Arrival.PerSecond*report.Arrival.Seconds, 0.01)
	var text bytes.Buffer
	require.NoError(t, report.Print(&text))
	assert.Regexp(t, `(?s)^120 buyers renewed their sessions and opened the page in .*\nrefreshSession +120 .*\nsale +120 .*\nviewer +120 `, text.String())
	wantEmpty(t, runner)
}

func TestAWrongAnswerOnArrivalStopsTheRehearsalAndLeavesNothingBehind(t *testing.T) {
	settings := settingsFor(migrated.SQLitePath(t), "")
	runner, server := open(t, settings), serve(t, settings)
	for _, wrong := range []struct{ operation, right, instead, complaint string }{
		{"mutation Refresh", `"accessToken"`, `"other"`, "breaks the API's contract"},
		{"query Sale(", `"remaining":40`, `"remaining":39`, "which has 40 units, shows 39"},
		{"query Viewer", `"allowance":1`, `"allowance":0`, "Allowance:0"},
		{"query Viewer", `"me":{"id":"`, `"me":{"id":"another `, "UserID:another"},
	} {
		front := interceptOperation(t, server, wrong.operation, func(w http.ResponseWriter, forward func() string) {
			reply(w, strings.Replace(forward(), wrong.right, wrong.instead, 1))
		})
		plan := planFor(t, front)
		plan.Connections = 1

		_, err := runner.Run(t.Context(), plan)

		wantError(t, err, wrong.complaint)
		wantEmpty(t, runner)
	}
}
