package line_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/ent/column"
	"seckill/internal/beacon"
	"seckill/internal/line"
	"seckill/internal/stock/rules"
	"seckill/test/drandtest"
)

func TestTheManualsTestVectorIsWhatTheLedgerDraws(t *testing.T) {
	manual, err := os.ReadFile("../../docs/lines.md")
	require.NoError(t, err)
	find := func(pattern string) [][]string {
		found := regexp.MustCompile(`(?m)^`+pattern+`$`).FindAllStringSubmatch(string(manual), -1)
		require.NotEmpty(t, found, pattern)
		return found
	}
	digest := func(text string) []byte {
		parsed, err := line.ParseDigest(text)
		require.NoError(t, err)
		return parsed
	}
	hashes := find(`(\w{64})`)
	draw := line.Draw{
		Seed: digest(find(`seed=(\w{64})`)[0][1]), Randomness: digest(find(`randomness=(\w{64})`)[0][1]),
		SeedHash: digest(hashes[0][1]), TicketsHash: digest(hashes[1][1]), Drawn: true,
	}

	for _, row := range find(`(\w{64}) ([\w-]{36})`) {
		ticket := uuid.MustParse(row[2])
		hash := sha256.Sum256(slices.Concat(draw.Key(), ticket[:]))
		assert.Equal(t, row[1], hex.EncodeToString(hash[:]))
		draw.Tickets = append(draw.Tickets, ticket)
	}

	require.Len(t, draw.Tickets, 4)
	assert.Empty(t, draw.Differences(line.Noted{}))
	assert.Equal(t, int64(0x27e39cf289c00205>>2), rules.Rank(draw.Key(), draw.Tickets[0]), "the first 62 bits")
	assert.Negative(t, rules.ComparePlaces(1, uuid.UUID{15: 1}, 1, uuid.UUID{15: 2}), "a tie")
	slices.Reverse(draw.Tickets)
	assert.NotEmpty(t, draw.Differences(line.Noted{}))
}

// provedDraw is an honest draw by a round of quicknet, with the notes of a buyer who watched it.
func provedDraw(t *testing.T) (line.Draw, line.Noted) {
	chain, signature := drandtest.Quicknet(), drandtest.QuicknetRound42
	randomness, err := beacon.VerifyRound(chain, 42, signature)
	require.NoError(t, err)
	seed, tickets := make([]byte, sha256.Size), []uuid.UUID{{1}, {2}, {3}, {4}, {5}, {6}}
	seedHash := sha256.Sum256(seed)
	draw := line.Draw{
		Seed: seed, SeedHash: seedHash[:], TicketsHash: rules.TicketsHash(tickets), Randomness: randomness, Drawn: true,
		Beacon: column.Beacon{Chain: chain, Round: 42, Signature: signature}, StartsAt: chain.Due(42).Add(-11 * time.Second),
	}
	draw.Tickets = line.InDrawOrder(draw.Key(), tickets)
	noted := line.Noted{SeedHash: draw.SeedHash, TicketsHash: draw.TicketsHash, Round: 42, At: chain.Due(42).Add(-time.Millisecond)}
	require.Empty(t, draw.Differences(noted))
	require.Empty(t, draw.Unproved(noted))
	return draw, noted
}

func TestEachWayToSteerADrawIsCaught(t *testing.T) {
	other := bytes.Repeat([]byte{7}, sha256.Size)
	for want, steer := range map[string]func(*line.Draw, *line.Noted){
		"The tickets hash to":             func(d *line.Draw, _ *line.Noted) { d.Tickets = d.Tickets[1:] },
		"The tickets hash is now \"0707":  func(d *line.Draw, _ *line.Noted) { d.TicketsHash = other },
		"has no tickets hash":             func(d *line.Draw, n *line.Noted) { d.TicketsHash, n.TicketsHash = nil, nil },
		"but the published one is 0707":   func(d *line.Draw, _ *line.Noted) { d.Randomness = other },
		"has no randomness":               func(d *line.Draw, _ *line.Noted) { d.Randomness, d.Beacon = nil, column.Beacon{} },
		"round is false":                  func(d *line.Draw, _ *line.Noted) { d.Beacon.Signature = drandtest.QuicknetRound123 },
		"chain is false":                  func(d *line.Draw, _ *line.Noted) { d.Beacon.Chain.Period = 0 },
		"but you named 07":                func(_ *line.Draw, n *line.Noted) { n.Chain = hex.EncodeToString(other) },
		"round is now 0, but you noted":   func(d *line.Draw, _ *line.Noted) { d.Beacon = column.Beacon{} },
		"round is now 42, but you noted":  func(_ *line.Draw, n *line.Noted) { n.Round = 41 },
		"the sale's start gives round 41": func(d *line.Draw, _ *line.Noted) { d.StartsAt = d.StartsAt.Add(-3 * time.Second) },
		"the sale's start gives round 43": func(d *line.Draw, _ *line.Noted) { d.StartsAt, d.Beacon.Late = d.StartsAt.Add(3*time.Second), true },
	} {
		draw, noted := provedDraw(t)
		steer(&draw, &noted)
		assert.Contains(t, strings.Join(draw.Differences(noted), "\n"), want)
	}
}

func TestADrawIsProvedOnlyByAWholeNoteTakenInTime(t *testing.T) {
	for want, weaken := range map[string]func(*line.Draw, *line.Noted){
		"--seed-hash":     func(_ *line.Draw, n *line.Noted) { n.SeedHash = nil },
		"--tickets-hash":  func(_ *line.Draw, n *line.Noted) { n.TicketsHash = nil },
		"--noted-at":      func(_ *line.Draw, n *line.Noted) { n.At = time.Time{} },
		"--round":         func(_ *line.Draw, n *line.Noted) { n.Round = 0 },
		"Your note is":    func(d *line.Draw, n *line.Noted) { n.At = d.Beacon.Due() },
		"a later round":   func(d *line.Draw, _ *line.Noted) { d.Beacon.Late = true },
		"not quicknet":    func(d *line.Draw, _ *line.Noted) { d.Beacon.Chain.Hash = "07" },
		"no beacon":       func(d *line.Draw, _ *line.Noted) { d.Beacon = column.Beacon{} },
		"earlier release": func(d *line.Draw, _ *line.Noted) { d.TicketsHash = nil },
	} {
		draw, noted := provedDraw(t)
		weaken(&draw, &noted)
		unproved := draw.Unproved(noted)
		require.Len(t, unproved, 1, want)
		assert.Contains(t, unproved[0], want)
	}
}
