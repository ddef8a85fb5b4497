package apptest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/stripetest"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

const (
	atHome    = "SECKILL_PUBLIC_URL=https://sale.example.com"
	atStaging = "SECKILL_PUBLIC_URL=https://staging.example.com"
)

// snapshot is the shop's settings on a base backup of its server.
func (s *shop) snapshot(postgres *testenv.Postgres) *shop {
	s.t.Helper()
	return newShopOn(s.t, testenv.OwnSnapshot(s.t, postgres).URL())
}

// assertRefusesToServe starts an instance that has to exit, and to say so in these words.
func (s *shop) assertRefusesToServe(words string, env ...string) {
	s.t.Helper()
	assertFailsNaming(s.t, s.run(s.with(env, "serve")), words)
}

func TestASnapshotOfARunningShopStopsUntilItIsAdopted(t *testing.T) {
	t.Parallel()
	base, postgres := newShopWithOwnPostgres(t)
	s := stripeShop{base, stripetest.New(t)}
	in := s.serve(atHome)
	onSale, buyer := s.openSale(100, vars{"perBuyerLimit": nil}), s.buyer()
	s.operator().rotatePassSecret()
	page := buyer.startPayment(buyer.mustBuy(onSale))
	staging := s.snapshot(postgres)
	staging.exec(`UPDATE orders SET pay_by = now()`)
	secrets := func(of *shop) int { return of.number(`SELECT COUNT(pass_secret) FROM users`) }

	staging.assertRefusesToServe("seckill adopt copy --cloned", s.withStripe([]string{atStaging})...)
	staging.assertRefusesToServe("SECKILL_PUBLIC_URL", s.withStripe(nil)...)

	// With the very same settings, only Redis tells the two apart. The original sells all the while.
	staging.redis = s.redis
	refused, sold := inBackground(func() exit { return staging.run(staging.with(s.withStripe([]string{atHome}), "serve")) }), 1
	for pace := time.Tick(250 * time.Millisecond); len(refused) == 0 && sold < 90; <-pace {
		buyer.mustBuy(onSale)
		sold++
	}
	assertFailsNaming(t, receive(t, refused, "the copy to stop"), "SECKILL_REDIS_URL")
	assert.Equal(t, 1, staging.number(`SELECT COUNT(*) FROM orders`))
	assert.Equal(t, "open", s.stripe.Session(page.URL).Status)

	assertFailsNaming(t, s.run(s.command("adopt", "copy", "--cloned")), "an instance is serving")
	staging.mustRun(staging.command("adopt", "copy", "--cloned"))
	assert.Equal(t, []int{1, 0}, []int{secrets(s.shop), secrets(staging)})
	staging.serve(s.withStripe([]string{atStaging})...)
	staging.buyer().mustBuy(onSale)

	buyer.mustBuy(onSale)
	onSale.checkBooks(99 - sold)
	assert.False(t, in.exited())
	assert.Equal(t, "open", s.stripe.Session(page.URL).Status)
}

func TestASnapshotThatLacksAPaymentStopsAndRefundsNothingUntilItIsAdopted(t *testing.T) {
	t.Parallel()
	base, postgres := newShopWithOwnPostgres(t)
	s := stripeShop{base, stripetest.New(t)}
	s.serve()
	onSale, buyer := s.openSale(5, vars{"perBuyerLimit": nil}), s.buyer()
	_, kept := s.buyAndPay(buyer, onSale)
	earlier := s.snapshot(postgres)
	_, lost := s.buyAndPay(buyer, onSale)
	s.stopAll()

	s.databaseURL = earlier.databaseURL
	s.assertRefusesToServe("seckill adopt restore", s.withStripe(nil)...)
	assert.Empty(t, s.stripe.Refunds(lost.URL))

	// A refund that fails leaves the money at the provider, where the next start sees it again.
	s.stripe.SetShortBalance(true)
	s.mustRun(s.command("adopt", "restore"))
	s.serve().awaitLog("have been recorded or refunded")
	s.stopAll()
	buyer.at(s.serve()).mustBuy(onSale)
	assert.Equal(t, []string{"failed"}, s.refundStatuses(lost))
	assert.Empty(t, s.stripe.Refunds(kept.URL))
}

func TestABackupFileKnowsThatItIsOne(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	onSale, buyer, backup := s.openSale(2), s.buyer(), filepath.Join(s.dir, "backup.db")
	s.mustRun(s.command("backup", backup))
	s.stopAll()
	require.Zero(t, s.serve().stop(), "the original is not marked")

	require.NoError(t, os.Rename(backup, s.databaseURL))
	s.assertRefusesToServe("this is a backup")
	s.mustRun(s.command("adopt", "restore"))
	buyer.at(s.serve()).mustBuy(onSale)
}

func TestAFileIsACopyOnlyWhileItsOriginalLiesWhereItLived(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve()
	onSale, buyer := s.openSale(5, vars{"perBuyerLimit": nil}), s.buyer()
	assertFailsNaming(t, s.run(s.command("adopt", "copy", "--cloned")), "an instance is serving")
	sellsFrom := func(path string) {
		s.databaseURL = path
		buyer.at(s.serve()).mustBuy(onSale)
		s.stopAll()
	}
	s.stopAll()
	moved, link := filepath.Join(s.dir, "moved.db"), filepath.Join(s.dir, "link.db")
	require.NoError(t, os.Rename(s.databaseURL, moved))
	sellsFrom(moved)
	require.NoError(t, os.Symlink(moved, link))
	sellsFrom(link)

	// The path is relative to the directory in which the copy's commands run.
	staging := newShopOn(t, "moved.db")
	require.NoError(t, os.WriteFile(filepath.Join(staging.dir, "moved.db"), readFile(t, moved), 0o600))
	staging.assertRefusesToServe("which is still there")
	staging.mustRun(staging.command("adopt", "copy"))
	assert.Equal(t, "UNAUTHENTICATED", buyer.at(staging.serveProcess()).codeOf(meQuery, nil))
	sellsFrom(moved)
	onSale.shop.audit()
}

func TestAShopHasOneAddressUntilItAdoptsAnother(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	first, second := s.serve(), s.serve()
	require.NotEqual(t, first.url, second.url)
	s.assertRefusesToServe("this shop's is none", atHome)

	s.mustRun(s.with([]string{atHome}, "adopt", "public-url"))
	receive(t, first.Exited(), "an instance without the address to stop")
	for _, spelling := range []string{"https://sale.example.com/", "https://SALE.example.com:443"} {
		s.serve("SECKILL_PUBLIC_URL=" + spelling)
	}
	for _, other := range []string{"", "http://sale.example.com", "https://sale.example.com:8443"} {
		s.assertRefusesToServe("seckill adopt public-url", "SECKILL_PUBLIC_URL="+other)
	}
	require.Zero(t, s.tryToAddUser().code, "only serve checks the address")

	s.mustRun(s.command("adopt", "public-url"))
	s.serve()
}
