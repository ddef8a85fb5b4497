package apptest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/drandtest"
	"seckill/test/testenv"
	"seckill/test/testenv/migrated"
)

func isSealed(d lineDraw) bool { return d.TicketsHash != "" }

// beaconOf starts a relay for each behaviour, and returns the setting that names them all.
func beaconOf(t *testing.T, chain *drandtest.Chain, behaviours ...drandtest.Behaviour) (setting string, relays []*drandtest.Relay) {
	var urls []string
	for _, behaviour := range behaviours {
		relay := chain.Relay()
		relay.Set(behaviour)
		relays, urls = append(relays, relay), append(urls, relay.Listen(t))
	}
	return "SECKILL_BEACON_URL=" + strings.Join(urls, ","), relays
}

// A round is ten seconds off, so the cases begin together and share that wait.
func TestABeaconDecidesADraw(t *testing.T) {
	t.Parallel()
	chain := drandtest.NewChain(t)
	served, _ := beaconOf(t, chain, drandtest.Lying, drandtest.Down, drandtest.Uncompressed, drandtest.Honest)
	s := newShopOn(t, migrated.PostgresURL(t))
	in, doomed := s.serve(served), s.serveProcess(served)
	s.serve(served)
	// This shop's relays give the chain, and no true round.
	unserved, relays := beaconOf(t, chain, drandtest.Lying, drandtest.Uncompressed)
	stuck := newShopOn(t, migrated.SQLitePath(t))
	stuckAt := stuck.serve(unserved, monitored)

	lined, tardy, ended, waiting := s.openLine(2), s.openLine(1), stuck.openLine(1), stuck.openLine(1)
	holders := moved(joinAll(lined, s.buyers(9)), in)
	joinAll(ended, stuck.buyers(2))
	patient := stuck.buyer()
	patient.mustJoin(waiting)
	verify := func(at *instance, of sale, args ...string) exit {
		return s.run(s.command(append([]string{"verify-draw", at.url, of.id}, args...)...))
	}
	var watched testenv.Output
	watch := s.command("verify-draw", in.url, lined.id, "--watch", "--chain", chain.Hash)
	watch.Stdout, watch.Stderr = &watched, &watched
	watcher, err := testenv.StartProcess(watch)
	require.NoError(t, err)
	defer watcher.Kill()
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, watched.String(), "Waiting for the draw.") })

	announced := lined.drawWhen(func(d lineDraw) bool { return d.Beacon != nil })
	for _, of := range []sale{waiting, ended, lined} {
		of.start()
	}
	// As if no instance had been running at the start.
	s.exec(`UPDATE sales SET starts_at = starts_at - interval '2 hours', version = version + 1,
		beacon = jsonb_set(beacon::jsonb, '{round}', to_jsonb((beacon::jsonb->>'round')::int - 3610)) WHERE id = $1`, tardy.id)
	sealed, notedAt := lined.drawWhen(isSealed), time.Now()
	doomed.Kill()
	note := []string{"--seed-hash", sealed.SeedHash, "--tickets-hash", sealed.TicketsHash, "--round", fmt.Sprint(sealed.Beacon.Round)}

	s.step("the round moves with the start, and the list is public before it", func(t *testing.T) {
		shown, err := in.anonymous().view(lined)
		require.NoError(t, err)
		assert.Equal(t, chain.Hash, announced.Beacon.Chain)
		assert.Less(t, sealed.Beacon.Round, announced.Beacon.Round)
		assert.WithinRange(t, chain.Due(sealed.Beacon.Round), shown.StartsAt.Add(10*time.Second), shown.StartsAt.Add(11*time.Second))
		assert.Equal(t, slices.Sorted(maps.Keys(holders)), sealed.Tickets)
		assert.Empty(t, sealed.Seed+sealed.Randomness+sealed.Beacon.Signature)
		assert.Equal(t, "INVALID_STATE", s.operator().reschedule(lined, time.Now().Add(time.Hour)).Code)
	})
	s.step("the round decides, though relays lie and an instance dies", func(t *testing.T) {
		draw := lined.awaitDraw()
		randomness := sha256.Sum256(chain.Signature(sealed.Beacon.Round))
		assert.Equal(t, []string{sealed.TicketsHash, hex.EncodeToString(randomness[:])}, []string{draw.TicketsHash, draw.Randomness})
		assert.ElementsMatch(t, lined.ordersOf(holders, draw.Tickets[:2]), lined.orderIDs())
	})
	s.step("it is proved to whoever took notes in time, and trusts the chain", func(t *testing.T) {
		receive(t, watcher.Exited(), "the watch to end")
		assert.Regexp(t, "(?s)"+strings.Join(note, " ")+" --noted-at .*Proved:", watched.String())
		note = append(note, "--noted-at", notedAt.Format(time.RFC3339))
		assert.Contains(t, verify(in, lined, append(note, "--chain", chain.Hash)...).stdout, "Proved:")
		assert.Contains(t, verify(in, lined, note...).stdout, "The chain is not quicknet")
		assert.Contains(t, verify(in, lined, "--watch").stdout, "The list could have been changed")
	})
	s.step("a list that is late takes a later round, and says so", func(t *testing.T) {
		assert.True(t, tardy.awaitDraw().Beacon.Late)
		assert.Contains(t, verify(in, tardy).stdout, "a later round decided")
	})
	isOverdue := func(d lineDraw) bool { return d.Beacon.Overdue }
	s.step("without a true round the draw waits, and says so", func(t *testing.T) {
		assert.Empty(t, waiting.drawWhen(isOverdue).Randomness)
		stuckAt.awaitMetrics(series{"seckill_draws_overdue": 2})
		patient.awaitPlace(waiting, "WAITING", 0)
		assert.Contains(t, verify(stuckAt, waiting).stderr, "no relay has given")
	})
	const warning, recovery = "serving lines fails", "serving lines works again"
	s.step("the worker counts as failing for as long as the draw waits", func(t *testing.T) {
		stuckAt.awaitAbove(series{`seckill_worker_rounds_total{result="failed",worker="serving lines"}`: 12})
		assert.Equal(t, 1, strings.Count(stuckAt.log.String(), warning))
		assert.Contains(t, stuckAt.log.String(), "waits for round")
		assert.NotContains(t, stuckAt.log.String(), recovery)
	})
	s.step("ending the sale publishes the seed, and draws nobody", func(t *testing.T) {
		stuck.operator().mustAct("endSale", ended.id, "")
		assert.Nil(t, ended.drawWhen(func(d lineDraw) bool { return d.Seed != "" }).DrawnAt)
		assertFailsNaming(t, verify(stuckAt, ended), "ended after its list was closed")
	})
	s.step("a relay that comes back gives the round that was announced", func(t *testing.T) {
		round := waiting.drawWhen(isOverdue).Beacon.Round
		relays[0].Set(drandtest.Honest)
		assert.Equal(t, hex.EncodeToString(chain.Signature(round)), waiting.awaitDraw().Beacon.Signature)
		patient.awaitPlace(waiting, "ORDERED", 0)
		stuckAt.awaitMetrics(series{"seckill_draws_overdue": 0})
		assert.Empty(t, ended.orders())
		eventually(t, func(c *assert.CollectT) { assert.Contains(c, stuckAt.log.String(), recovery) })
	})
	s.audit()
	stuck.audit()
}

func TestALineIsNotApprovedUntilItsChainIsKnown(t *testing.T) {
	t.Parallel()
	setting, relays := beaconOf(t, drandtest.NewChain(t), drandtest.Lying)
	s := newShopOn(t, migrated.SQLitePath(t))
	s.serve(setting)
	operator := s.operator()
	id := operator.applyFor(operator.createGoods(), 1, vars{"admission": "LINE"}).ID
	assert.Equal(t, "UNAVAILABLE", operator.once().act("approveSale", id, ""))
	s.openSale(1)

	relays[0].Set(drandtest.Honest)

	eventually(t, func(c *assert.CollectT) { assert.Empty(c, operator.once().act("approveSale", id, "")) })
	assert.True(t, sale{shop: s, id: id}.drawWhen(isSealed).Beacon.Late, "its start gave a round that had passed")
}
