package rehearsal_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/uuid"

	"seckill/internal/account"
	"seckill/internal/account/idp/issuer"
	"seckill/test/testenv/migrated"
)

func TestAWaveOfFirstLoginsPassesTheAddressLimitAndLeavesNothingBehind(t *testing.T) {
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		settings := settingsFor(url, "")
		settings.IPRate = 1
		runner, plan := open(t, settings), planFor(t, serve(t, settings))
		plan.Logins = true

		report := mustRun(t, runner, plan)

		wantOutcomes(t, report)
		var text bytes.Buffer
		if err := report.Print(&text); err != nil || !strings.Contains(text.String(), "120 buyers logged in") || report.Latency["loginWithToken"].Count != buyers {
			t.Errorf("printed %s, error %v", &text, err)
		}
		wantEmpty(t, runner)
	})
}

func TestAPermitIsGoodOnlyForItsOwnKeySecretAndRunningRehearsal(t *testing.T) {
	settings := settingsFor(migrated.SQLitePath(t), "")
	server := open(t, settings)
	settings.DatabaseURL = migrated.SQLitePath(t)
	id := uuid.New()
	name := account.RehearsalIssuer(id)
	own := issuer.New(name)

	for cause, made := range map[string]struct {
		permitBy *account.Service
		tokenBy  *issuer.Issuer
	}{
		"another secret":    {open(t, settings).Accounts, own},
		"signature":         {server.Accounts, issuer.New(name)},
		"rehearsal is over": {server.Accounts, own},
	} {
		permit, err := made.permitBy.RehearsalPermit(id, own.PublicKey())
		if err != nil {
			t.Fatal(err)
		}
		token, err := made.tokenBy.Token("1", map[string]any{"aud": name})
		if err != nil {
			t.Fatal(err)
		}
		_, err = server.Accounts.LoginWithToken(t.Context(), permit+token)
		wantError(t, err, cause)
	}
	wantEmpty(t, server)
}
