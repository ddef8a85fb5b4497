package apptest

import (
	"maps"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var insertsPlace = regexp.MustCompile(`(?i)insert\s+into\s+"?places`).Match

func TestPlacesSurviveTheLossOfRedisEveryInstanceAndPostgres(t *testing.T) {
	t.Parallel()
	s, postgres := newShopWithOwnPostgres(t)
	a, b := s.serveProcess(), s.serveProcess()
	lined, buyers := s.openLine(3), s.buyers(20)
	holders := joinAll(lined, buyers[:10])
	s.redis.Kill()
	maps.Copy(holders, joinAll(lined, buyers[10:]))

	a.Kill()
	b.Kill()
	postgres.Kill()
	require.NoError(t, postgres.Start())
	require.NoError(t, s.redis.Start())
	s.serve()
	heir := s.serve()
	drawn := lined.startDraw().Tickets
	s.emptyRedis()

	require.Len(t, drawn, len(holders))
	for i, ticket := range drawn {
		status := "WAITING"
		if i < 3 {
			status = "ORDERED"
		}
		assert.Equal(t, ticket, holders[ticket].at(heir).awaitPlace(lined, status, max(i-2, 0)).Ticket)
	}
	s.audit()
}

func TestAJoinWhoseCommitIsNotHeardOfIsOnePlace(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	_, proxy := s.serveThroughProxy()
	lined, buyer := s.openLine(1), s.buyer()

	lost := proxy.DropReply(after(insertsPlace, commits))
	joined := buyer.mustJoin(lined)

	receive(t, lost, "the reply to be lost")
	assert.Equal(t, []string{joined.Ticket}, lined.startDraw().Tickets)
	s.audit()
}

func TestTheShuffleHappensOnceThoughInstancesDieDuringIt(t *testing.T) {
	t.Parallel()
	// The orders take two batches.
	const crowd, stock = 600, 520
	for name, moment := range map[string]func([]byte) bool{
		"before its commit": insertsOrder,
		"after its commit":  after(insertsOrder, commits),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			doomed, proxy := s.serveThroughProxy()
			others := []*instance{s.serveProcess(), s.serveProcess()}
			lined := s.openLine(stock)
			holders := joinAll(lined, s.buyers(crowd))
			hash := must[struct{ Draw lineDraw }](doomed.anonymous(), lineDrawQuery, vars{"id": lined.id}).Draw.SeedHash

			// The others sit out the first batch, or one of them might take it.
			for _, other := range others {
				other.Freeze()
			}
			killed := proxy.BeforeReply(moment, doomed.Kill)
			// Not through the API, whose answer might die with the instance.
			s.exec(`UPDATE sales SET starts_at = now(), version = version + 1 WHERE id = $1`, lined.id)
			receive(t, killed, "the instance to die in the draw")
			for _, other := range others {
				other.Thaw()
			}
			s.serve()

			drawn := lined.awaitDraw().Tickets
			lined.awaitRemaining(0)
			require.Len(t, drawn, crowd)
			assert.ElementsMatch(t, lined.ordersOf(moved(holders, others[0]), drawn[:stock]), lined.orderIDs())
			for _, in := range s.running() {
				holders[drawn[crowd-1]].at(in).awaitPlace(lined, "WAITING", crowd-stock)
			}
			s.mustRun(s.command("verify-draw", others[0].url, lined.id, "--seed-hash", hash))
			s.audit()
		})
	}
}

// moved sends all holders to one instance.
func moved(holders map[string]client, to *instance) map[string]client {
	for ticket, holder := range holders {
		holders[ticket] = holder.at(to)
	}
	return holders
}
