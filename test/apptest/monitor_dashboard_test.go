package apptest

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestTheDashboardsQueriesParseAndNameRealSeries(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile("../../deploy/dashboard.json")
	require.NoError(t, err)
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	require.NoError(t, json.Unmarshal(file, &dashboard))
	require.NotEmpty(t, dashboard.Panels)
	exported := newShop(t).serve(monitored).seriesNames()

	var rules []vars
	grouping := regexp.MustCompile(`by \(([^)]*)\)|\{\{(\w+)\}\}`)
	for _, panel := range dashboard.Panels {
		require.NotEmpty(t, panel.Targets, panel.Title)
		for _, target := range panel.Targets {
			assertNamesRealSeries(t, exported, panel.Title, target.Expr)
			name := seriesSelector.FindStringSubmatch(target.Expr)[1]
			for _, match := range grouping.FindAllStringSubmatch(target.Expr+target.LegendFormat, -1) {
				for label := range strings.SplitSeq(match[1]+match[2], ", ") {
					assert.True(t, label == "instance" || slices.ContainsFunc(exported, func(have string) bool {
						return strings.HasPrefix(have, name+"{") && strings.Contains(have, label+`="`)
					}), "%s: %s has no label %s", panel.Title, name, label)
				}
			}
			rules = append(rules, vars{"record": fmt.Sprint("query", len(rules)), "expr": strings.ReplaceAll(target.Expr, "$__rate_interval", "1m")})
		}
	}
	asRules, err := json.Marshal(vars{"groups": []vars{{"name": "dashboard", "rules": rules}}})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "rules.yml")
	require.NoError(t, os.WriteFile(path, asRules, 0o600))
	report, err := testenv.Promtool(t, "check", "rules", path)
	require.NoError(t, err)
	assert.Contains(t, report, fmt.Sprintf("%d rules found", len(rules)))
}

func TestMetricsShowTheLagOfAWebhookUntilItCatchesUp(t *testing.T) {
	t.Parallel()
	for name, database := range map[string]func(testing.TB) string{"sqlite": migrated.SQLitePath, "postgres": migrated.PostgresURL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShopOn(t, database(t))
			in := s.serve(monitored)
			hook := newEndpoint(t, httptest.NewServer).attach(s, s.operator(), vars{"saleEvents": true})
			lagsAfter := func(act func()) {
				release := hook.hold()
				act()
				in.awaitAbove(series{"seckill_webhook_lag_seconds": 0})
				release()
				in.awaitMetrics(series{"seckill_webhook_lag_seconds": 0})
			}
			var open sale
			lagsAfter(func() { open = s.openSale(2) })
			lagsAfter(func() { s.buyer().mustBuy(open) })
		})
	}
}
