package apptest

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func TestASaleRunsBehindPgBouncerFromTheFirstMigration(t *testing.T) {
	t.Parallel()
	const crowd = 60
	s := newShopOn(t, testenv.OwnPgBouncer(t, migrated.PostgresURL(t)))
	s.serve(withSandbox)
	s.serve(withSandbox)
	sale, buyers := s.openSale(crowd), s.buyers(crowd)

	won := rush(sale, buyers)
	require.Equal(t, tally{"ORDERED": crowd}, count(won))
	reads := atOnce(4*crowd, func(i int) outcome {
		mine := won[i%crowd].purchase.Order.ID
		got, err := call[order](buyers[i%crowd].once(), orderQuery, vars{"id": mine})
		if err == nil && got.ID != mine {
			return outcome{code: "another order"}
		}
		return outcome{code: errorCode(err)}
	})

	assert.Equal(t, tally{"": 4 * crowd}, count(reads))
	o := *won[0].purchase.Order
	buyers[0].in.browse("POST", buyers[0].startPayment(o).URL)
	buyers[0].awaitStates(o, "PAID", "PAID/NONE")
	sale.checkBooks(0)
}

func TestPostgresURLsWorkAsHostsPrintThemAndNeverLoseAProtection(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	with := func(parameters string) string { return "SECKILL_DATABASE_URL=" + s.databaseURL + "&" + parameters }
	s.exec(`CREATE SCHEMA shop`)

	s.serve(with("channel_binding=prefer&gssencmode=disable&keepalives=1&keepalives_idle=30&pgbouncer=true&application_name=till" +
		"&options=-c%20search_path%3Dshop%20-c%20lock_timeout%3D1000"))

	var named, tables int
	require.NoError(t, s.postgres().QueryRow(`SELECT
		(SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'till'),
		(SELECT count(*) FROM pg_tables WHERE schemaname = 'shop')`).Scan(&named, &tables))
	assert.Positive(t, named)
	assert.Positive(t, tables)
	for parameters, cause := range map[string]string{
		"channel_binding=require": "needs TLS", "gssencmode=require": "GSSAPI", "require_auth=scram-sha-256": "require_auth",
		"keepalives_idle=soon": "keepalives_idle", "lock_timeout=soon": "lock_timeout",
	} {
		assertFailsNaming(t, s.run(s.with([]string{with(parameters)}, "serve")), cause)
	}
}

func TestEachRedisHostMayHaveItsOwnCertificate(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "darwin" {
		t.Skip("macOS trusts its keychain, and not SSL_CERT_FILE")
	}
	s := newShopOn(t, migrated.PostgresURL(t))
	url, primary, trusted := testenv.OwnTLSSentinel(t)
	wary := s.serve("SECKILL_REDIS_URL=" + url)
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, wary.log.String(), "Redis is unreachable") })
	wary.stop()

	s.serve("SECKILL_REDIS_URL="+url, "SSL_CERT_FILE="+trusted)

	s.openSale(1).awaitGateAt(primary)
}

func TestTheDocumentedRedisACLIsEnoughAndADenialIsNamed(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/scaling.md")
	require.NoError(t, err)
	rules := regexp.MustCompile(`(?s)ACL SETUSER seckill on >PASSWORD (.*?)\n` + "```").FindSubmatch(manual)
	require.NotNil(t, rules)
	s := newShop(t)
	serveAs := func(user string, changes ...any) *instance {
		command := []any{"ACL", "SETUSER", user, "on", ">" + storePassword}
		for rule := range strings.FieldsSeq(string(rules[1])) {
			command = append(command, rule)
		}
		require.NoError(t, s.redis.Do(append(command, changes...)...).Err())
		return s.serve("SECKILL_REDIS_URL=redis://" + user + ":" + storePassword + "@" + s.redis.Addr())
	}

	least := serveAs("least")
	sale := s.openSale(3)
	require.Equal(t, tally{"ORDERED": 2}, count(rush(sale, s.buyers(2))))
	must[vars](s.buyer(), `mutation($id: ID!) { requestCaptcha(input: {saleId: $id}) { __typename } }`, vars{"id": s.openSale(1, vars{"captchaKinds": []string{"PICTURE"}}).id})
	must[vars](s.user("buyer"), logoutMutation, nil)
	s.operator().mustAct("endSale", sale.id, "")
	least.stop()
	assert.NotContains(t, least.log.String(), "level=WARN")
	assert.NotContains(t, least.log.String(), "denies")

	deaf := serveAs("deaf", "resetchannels")
	s.buyer().mustBuy(s.openSale(1))
	assert.Contains(t, deaf.log.String(), "denies seckill its channel")
	assert.NotContains(t, deaf.log.String(), "unreachable")

	scriptless := serveAs("scriptless", "-evalsha", "-eval")
	s.buyer().at(scriptless).mustBuy(s.openSale(1))
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, scriptless.log.String(), "ACL denies seckill a command") })
}
