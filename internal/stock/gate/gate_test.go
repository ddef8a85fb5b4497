package gate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/internal/stock/gate"
	"seckill/internal/stock/ledger"
	"seckill/internal/stock/rules"
	"seckill/test/fixture"
)

// rig is one gate, with the test in the ledger's place.
type rig struct {
	*fixture.Shop
	t       *testing.T
	sale    *ent.Sale
	version int64
}

func coldGate(t *testing.T, limit int) *rig {
	t.Helper()
	shop := fixture.WithRedis(t)
	return &rig{Shop: shop, t: t, sale: shop.Pending(fixture.Terms{Limit: limit})}
}

func readyGate(t *testing.T, remaining, limit int) *rig {
	t.Helper()
	r := coldGate(t, limit)
	r.advance(remaining, nil)
	return r
}

func entry(buyer uuid.UUID, quantity int) gate.Entry {
	return gate.Entry{ID: uuid.New(), Buyer: buyer, Quantity: quantity, Channel: order.ChannelWeb}
}

func stranger(quantity int) gate.Entry { return entry(uuid.New(), quantity) }

// admit returns a letter for each verdict.
func (r *rig) admit(entries ...gate.Entry) string {
	r.t.Helper()
	verdicts, _, err := r.Gate.Admit(r.t.Context(), r.sale, entries)
	require.NoError(r.t, err)
	return string(verdicts)
}

func (r *rig) queue() []gate.Entry {
	r.t.Helper()
	_, entries, err := r.Gate.Head(r.t.Context(), r.sale.ID, rules.MaxBatch)
	require.NoError(r.t, err)
	return entries
}

func (r *rig) apply(changes ledger.Changes) bool {
	r.t.Helper()
	applied, err := r.Gate.Apply(r.t.Context(), r.sale, changes)
	require.NoError(r.t, err)
	return applied
}

// advance applies the next version, and returns it.
func (r *rig) advance(remaining int, held map[uuid.UUID]int, decided ...gate.Entry) ledger.Changes {
	r.t.Helper()
	changes := ledger.Changes{From: ledger.Mark{Version: r.version}, To: ledger.Mark{Version: r.version + 1}, Complete: true, Remaining: remaining, Held: held}
	for _, e := range decided {
		changes.Decided = append(changes.Decided, e.ID)
	}
	require.True(r.t, r.apply(changes))
	r.version++
	return changes
}

func TestGateRefusesByLimitThenStockAndRefusalsTakeNothing(t *testing.T) {
	r, a, b := readyGate(t, 4, 2), uuid.New(), uuid.New()

	assert.Equal(t, "LQLQNQSL", r.admit(
		entry(a, 3), entry(a, 2), entry(a, 1), entry(b, 1), stranger(2), entry(b, 1), stranger(1), entry(b, 1)))
	assert.Len(t, r.queue(), 3)
}

func TestPurchaseIsQueuedOnceInsideAndAcrossBatches(t *testing.T) {
	r, e := readyGate(t, 3, 0), stranger(1)
	greedier := e
	greedier.Quantity = 2

	assert.Equal(t, "QWW", r.admit(e, greedier, e))
	assert.Equal(t, "WWW", r.admit(e, greedier, e))
	assert.Equal(t, []gate.Entry{e}, r.queue())
	assert.Equal(t, "QSW", r.admit(stranger(2), stranger(1), e))
}

func TestQuestionQueuesNothing(t *testing.T) {
	r, e := readyGate(t, 1, 0), stranger(1)
	question := gate.Entry{ID: e.ID}

	assert.Equal(t, "UQW", r.admit(question, e, question))
	r.advance(0, nil, e)
	assert.Equal(t, "DD", r.admit(question, e))
	assert.Empty(t, r.queue())
}

func TestEntriesComeBackAsTheyWentInWhateverTheirBytes(t *testing.T) {
	r := readyGate(t, 100, 0)
	var entries []gate.Entry
	for i, channel := range []order.Channel{order.ChannelWeb, order.ChannelAndroid, order.ChannelIOS, order.ChannelOther} {
		id := uuid.UUID([]byte(strings.Repeat([]string{"\x00", "\xff", "7", "\r"}[i], len(uuid.Nil))))
		entries = append(entries, gate.Entry{ID: id, Buyer: id, Quantity: 9 + i, Channel: channel})
	}

	r.admit(entries...)

	assert.Equal(t, entries, r.queue())
}

func TestChangesApplyOnceHoweverOftenTheyAreSent(t *testing.T) {
	r, buyer := readyGate(t, 5, 3), uuid.New()
	first, second := entry(buyer, 1), entry(buyer, 1)
	r.admit(first, second)

	changes := r.advance(4, map[uuid.UUID]int{buyer: 1}, first, first)
	assert.False(t, r.apply(changes))
	changes.From = changes.To
	assert.True(t, r.apply(changes))

	assert.Equal(t, []gate.Entry{second}, r.queue())
	assert.Equal(t, "LQQS", r.admit(entry(buyer, 2), entry(buyer, 1), stranger(2), stranger(1)))
}

func TestPurchasesLeaveTheQueueInAnyOrder(t *testing.T) {
	r := readyGate(t, 5, 0)
	e := []gate.Entry{stranger(1), stranger(1), stranger(1), stranger(1), stranger(1)}
	r.admit(e...)

	r.advance(5, nil, e[3], e[1])
	assert.Equal(t, []gate.Entry{e[0], e[2], e[4]}, r.queue())
	r.advance(5, nil, e[0])
	_, front, err := r.Gate.Head(t.Context(), r.sale.ID, 1)
	require.NoError(t, err)
	assert.Equal(t, e[2:3], front)
	r.advance(5, nil, e[4], e[2])
	assert.Empty(t, r.queue())
	assert.Equal(t, "QS", r.admit(stranger(5), stranger(1)))
}

// Lua can unpack about 8,000 values at once.
func TestLargestBatchesAndChangesFitInOneScript(t *testing.T) {
	const most = 4 * rules.MaxBatch
	r := readyGate(t, 2*most, 2)
	var entries []gate.Entry
	for i := range 2 * most {
		if entries = append(entries, stranger(1)); i >= most {
			entries[i].Buyer = entries[i-most].Buyer
		}
	}
	for at := 0; at < len(entries); at += rules.MaxBatch {
		require.Equal(t, strings.Repeat("Q", rules.MaxBatch), r.admit(entries[at:at+rules.MaxBatch]...))
	}

	// The first round rewrites what each buyer has waiting, and the second deletes it.
	for round := range 2 {
		decided, held := entries[round*most:][:most], map[uuid.UUID]int{}
		require.Equal(t, decided[:rules.MaxBatch], r.queue())
		for _, e := range decided[:most/2] {
			held[e.Buyer] = round + 1
		}
		r.advance(most, held, decided...)
	}

	assert.Empty(t, r.queue())
	assert.Equal(t, "DLQ", r.admit(entries[0], entry(entries[0].Buyer, 1), entry(entries[most-1].Buyer, 2)))
}

func TestLargeNumbersStayExact(t *testing.T) {
	const units, version = 1<<31 - 1, 1<<53 - 1
	r, buyer := coldGate(t, units), uuid.New()
	require.True(t, r.apply(ledger.Changes{To: ledger.Mark{Version: version}, Complete: true, Remaining: units, Held: map[uuid.UUID]int{buyer: 2}}))
	r.sale.FreedVersion = version

	assert.Equal(t, "LQNQS", r.admit(entry(buyer, units-1), entry(buyer, units-2), stranger(3), stranger(2), stranger(1)))
	state, entries, err := r.Gate.Head(t.Context(), r.sale.ID, 1)
	require.NoError(t, err)
	assert.Equal(t, gate.State{Mark: ledger.Mark{Version: version}, Ready: true}, state)
	assert.Equal(t, units-2, entries[0].Quantity)
}

func TestGateNeitherQueuesNorRefusesUntilItIsFullyBuilt(t *testing.T) {
	r, known := coldGate(t, 1), stranger(1)
	assert.Equal(t, "CC", r.admit(stranger(1), stranger(0)))
	assert.EqualValues(t, 0, r.OnGate(r.sale, "EXISTS"))

	require.True(t, r.apply(ledger.Changes{To: ledger.Mark{Version: 1}, Remaining: 1, Decided: []uuid.UUID{known.ID}}))

	assert.Equal(t, "CCCD", r.admit(stranger(1), stranger(2), stranger(0), known))
}

func TestGateThatMissedFreedUnitsLeavesRefusingToTheLedger(t *testing.T) {
	r, buyer := readyGate(t, 2, 2), uuid.New()
	r.sale.FreedVersion = r.version + 1

	assert.Equal(t, "QCCQC", r.admit(entry(buyer, 1), entry(buyer, 2), stranger(2), stranger(1), stranger(1)))
	r.advance(2, nil)
	assert.Equal(t, "LS", r.admit(entry(buyer, 2), stranger(1)))
}

func TestGateOutlivesItsSaleButNotForEver(t *testing.T) {
	r := readyGate(t, 1, 0)
	r.admit(stranger(1))

	assert.Greater(t, r.OnGate(r.sale, "EXPIRETIME"), r.sale.EndsAt.Unix())
}

func (r *rig) claim(recorder string) gate.Front {
	r.t.Helper()
	front, err := r.Gate.Claim(r.t.Context(), r.sale.ID, 1, recorder)
	require.NoError(r.t, err)
	return front
}

func TestAClaimKeepsOtherRecordersOutUntilTheFrontMoves(t *testing.T) {
	r, first, second := readyGate(t, 2, 0), stranger(1), stranger(1)
	r.admit(first, second)

	began := time.Now()
	own, other, again := r.claim("a"), r.claim("b"), r.claim("a")
	if time.Since(began) < gate.ClaimLife {
		assert.Empty(t, other.Entries)
		assert.Positive(t, other.ClaimedFor)
		assert.LessOrEqual(t, other.ClaimedFor, gate.ClaimLife)
	}
	assert.Equal(t, []gate.Entry{first}, own.Entries)
	assert.Equal(t, []gate.Entry{first}, again.Entries)

	r.advance(1, nil, first)
	next := r.claim("b")
	assert.Equal(t, []gate.Entry{second}, next.Entries)
	assert.Equal(t, "a", next.LastRecorder)
}

func TestAClaimThatRanOutIsNotRenewed(t *testing.T) {
	for name, shift := range map[string]time.Duration{"time passed": -gate.ClaimLife, "the clock went back": time.Hour} {
		t.Run(name, func(t *testing.T) {
			r := readyGate(t, 1, 0)
			r.admit(stranger(1))
			r.claim("failing")
			r.OnGate(r.sale, "HINCRBY", "claimed_at", shift.Milliseconds())

			for _, recorder := range []string{"failing", "also failing", "failing", "sound"} {
				assert.Len(t, r.claim(recorder).Entries, 1, recorder)
			}
		})
	}
}
