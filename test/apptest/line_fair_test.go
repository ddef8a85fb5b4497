package apptest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/test/testenv/migrated"
)

func TestInsidersWhoReadTheDatabaseCannotForeseeTheDraw(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	lined := s.openLine(3)
	tickets := slices.Sorted(maps.Keys(joinAll(lined, s.buyers(20))))
	var seed []byte
	require.NoError(t, s.postgres().QueryRow(`SELECT seed FROM sales`).Scan(&seed))
	byKey := func(key []byte) []string {
		hash := func(ticket string) []byte {
			id := uuid.MustParse(ticket)
			sum := sha256.Sum256(slices.Concat(key, id[:]))
			return sum[:]
		}
		return slices.SortedFunc(slices.Values(tickets), func(a, b string) int { return bytes.Compare(hash(a), hash(b)) })
	}
	// This is all that an insider can know of the line before the start.
	s.stopAll()
	s.exec(`CREATE TABLE before_start AS SELECT * FROM sales; CREATE TABLE places_before AS SELECT * FROM places`)
	s.serve()
	s.operator().mustAct("pauseSale", lined.id, "")
	draw := lined.startDraw()

	parts, err := hex.DecodeString(draw.Seed + draw.TicketsHash + draw.Randomness)
	require.NoError(t, err)
	key := sha256.Sum256(parts)
	assert.Equal(t, byKey(key[:]), draw.Tickets)
	assert.NotEqual(t, byKey(seed), draw.Tickets)

	// The same rows, drawn again, give another order: nothing in them decides it.
	s.stopAll()
	s.exec(`UPDATE sales SET list_closed_at = b.list_closed_at, tickets_hash = b.tickets_hash, randomness = b.randomness, drawn_at = b.drawn_at,
		version = sales.version + 1 FROM before_start b; DELETE FROM ticket_pages`)
	require.Zero(t, s.number(`SELECT COUNT(*) FROM (TABLE places EXCEPT TABLE places_before) changed`))
	s.serve()
	again := lined.awaitDraw()
	assert.Equal(t, []string{hex.EncodeToString(seed), draw.TicketsHash}, []string{again.Seed, again.TicketsHash})
	assert.NotEqual(t, draw.Tickets, again.Tickets)
}

func TestALineIsFairToItsEnd(t *testing.T) {
	t.Parallel()
	migrated.EachDatabase(t, func(t *testing.T, url string) {
		s := newShopOn(t, url)
		s.serve()
		operator := s.operator()

		s.step("a unit that is refunded after all were paid goes to the next, and the bar is shown", func(t *testing.T) {
			lined := s.openLine(1)
			holders := joinAll(lined, s.buyers(3))
			drawn := lined.startDraw().Tickets
			winner := holders[drawn[0]]
			won := *winner.awaitPlace(lined, "ORDERED", 0).Order
			operator.takeMoneyFor(won)
			holders[drawn[2]].awaitSoldOut(lined, true)

			require.Zero(t, operator.disqualify(lined, winner))
			require.Empty(t, operator.tryOn(won, refundMutation))

			holders[drawn[1]].awaitPlace(lined, "ORDERED", 0)
			holders[drawn[2]].awaitSoldOut(lined, false)
			assert.Equal(t, drawn[:1], operator.entrants(lined, "DISQUALIFIED"))
			assert.Contains(t, s.mustRun(s.command("verify-draw", winner.in.url, lined.id)), "barred: 1. Tickets that it disqualified when it could know the result: 1.")
		})

		s.step("a bar holds for the person", func(t *testing.T) {
			key, lined, b := operator.rotatePassSecret(), s.openLine(1, membersOnly), s.buyers(3)
			as := func(buyer client, person string) vars { return passFor(buyer, lined, key, vars{"person": person}) }
			b[0].mustJoin(lined, as(b[0], "one card"))
			lined.startDraw()
			b[0].awaitPlace(lined, "ORDERED", 0)
			b[2].mustJoin(lined, as(b[2], "another card"))
			require.Zero(t, operator.disqualify(lined, b[0]))
			b[2].awaitPlace(lined, "ORDERED", 0)
			assert.Equal(t, "DISQUALIFIED", b[1].objection(joinLineMutation, joinInput(lined, as(b[1], "one card"))).Code)
		})

		s.step("a barred buyer cannot delete the account until the end, but an operator can", func(t *testing.T) {
			lined, b := s.openLine(1), s.buyers(2)
			joinAll(lined, b)
			require.Zero(t, operator.disqualify(lined, b...))
			lined.startDraw()
			assert.Equal(t, "INVALID_STATE", b[0].act("deleteAccount", b[0].me().ID, ""))
			operator.mustAct("deleteAccount", b[1].me().ID, "")
			operator.mustAct("endSale", lined.id, "")
			id := b[0].me().ID
			eventually(t, func(c *assert.CollectT) { assert.Empty(c, b[0].act("deleteAccount", id, "")) })
		})

		s.step("where entries close, a latecomer gets nothing even if units are free", func(t *testing.T) {
			lined, b := s.openLine(2, vars{"closesAtDraw": true}), s.buyers(2)
			b[0].mustJoin(lined)
			lined.startDraw()
			b[0].awaitPlace(lined, "ORDERED", 0)
			assert.Contains(t, b[1].objection(joinLineMutation, joinInput(lined)).Message, "Entries closed")
			lined.awaitRemaining(1)
		})

		s.step("a sale whose entries would already be closed is not approved", func(t *testing.T) {
			terms, begun := vars{"admission": "LINE", "closesAtDraw": true}, window(time.Now().Add(-time.Minute), time.Hour)
			late := operator.applyFor(operator.createGoods(), 1, terms, begun).ID
			assert.Equal(t, "INVALID_STATE", operator.act("approveSale", late, ""))
			s.openLine(1, begun)
		})

		s.step("a pause before the start lets the shop screen the draw", func(t *testing.T) {
			lined := s.openLine(1)
			holders := joinAll(lined, s.buyers(2))
			operator.mustAct("pauseSale", lined.id, "")
			drawn := lined.startDraw().Tickets
			require.Zero(t, operator.disqualify(lined, holders[drawn[0]]))
			operator.mustAct("resumeSale", lined.id, "")
			assert.Equal(t, lined.ordersOf(holders, drawn[1:]), lined.orderIDs())
		})
		s.audit()
	})
}

func TestALineIsNotReadWholeForOneBuyer(t *testing.T) {
	t.Parallel()
	s := newShopOn(t, migrated.PostgresURL(t))
	s.serve()
	lined, pair := s.openLine(2, vars{"perBuyerLimit": 2}), vars{"quantity": 2}
	lined.startDraw()
	b := s.buyers(6)
	b[0].mustJoin(lined)
	b[0].awaitPlace(lined, "ORDERED", 0)
	s.stopAll()
	in, postgres := s.serveThroughProxy()

	s.step("those who want more than is free are not read under the lock", func(t *testing.T) {
		locks, _ := requestsDuring(postgres, `(?is)from\s+"?sales.*for (no key )?update`, func() {
			for i, buyer := range b[1:] {
				buyer.at(in).mustJoin(lined, pair)
				buyer.at(in).awaitPlace(lined, "WAITING", i+1)
			}
		})
		assert.Equal(t, len(b)-1, locks, "only the joins take it")
	})
	s.step("a settled line is read by the buyer, and never by the sale", func(t *testing.T) {
		s.operator().mustAct("endSale", lined.id, "")
		eventually(t, func(c *assert.CollectT) { assert.Zero(c, s.number(`SELECT COUNT(*) FROM sales WHERE active`)) })
		s.stopAll()
		in, postgres := s.serveThroughProxy()
		look := func() { b[1].at(in).awaitPlace(lined, "MISSED", 0) }
		bySale, _ := requestsDuring(postgres, `(?is)from\s+"?places.*where.*sale_id`, look)
		byBuyer, _ := requestsDuring(postgres, `(?is)from\s+"?places.*where.*buyer_id`, look)
		assert.Zero(t, bySale)
		assert.Positive(t, byBuyer)
	})
}
