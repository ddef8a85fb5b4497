package rules_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"seckill/internal/stock/rules"
)

// TestWinnersAreTheHeadOfTheDrawAndLateArrivalsStandBehind shows that real sales go by this order.
func TestTheChanceOfWinningDoesNotDependOnWhenOneJoined(t *testing.T) {
	// A fair draw exceeds this χ², with 9 degrees of freedom, at most once in a thousand.
	const threshold = 27.88

	assert.Less(t, unevenness(rules.Rank), threshold)

	unshuffled := func([]byte, uuid.UUID) int64 { return 0 }
	assert.Greater(t, unevenness(unshuffled), threshold, "the control: first come, first served")
	// Halving the rank of one ticket in 10 from the first half is a slight favour to the early.
	slanted := func(seed []byte, ticket uuid.UUID) int64 {
		if joined := binary.BigEndian.Uint16(ticket[4:]); joined < fairCrowd/2 && joined%10 == 0 {
			return rules.Rank(seed, ticket) / 2
		}
		return rules.Rank(seed, ticket)
	}
	assert.Greater(t, unevenness(slanted), threshold, "the control: a slight favour")
}

const fairCrowd = 200

// unevenness holds many seeded draws, counts the winners in each tenth of the crowd by time of joining, and returns χ².
func unevenness(rank func(seed []byte, ticket uuid.UUID) int64) (chiSquared float64) {
	const draws, stock, groups = 1000, 40, 10
	type entrant struct {
		joined int
		ticket uuid.UUID
		rank   int64
	}
	random := rand.NewChaCha8([32]byte{7})
	var wins [groups]float64
	for range draws {
		seed, crowd := make([]byte, 32), make([]entrant, fairCrowd)
		_, _ = random.Read(seed)
		for i := range crowd {
			// As in a UUIDv7, the first six bytes are the millisecond of joining.
			var ticket uuid.UUID
			binary.BigEndian.PutUint16(ticket[4:], uint16(i))
			_, _ = random.Read(ticket[6:])
			crowd[i] = entrant{i, ticket, rank(seed, ticket)}
		}
		slices.SortFunc(crowd, func(a, b entrant) int { return rules.ComparePlaces(a.rank, a.ticket, b.rank, b.ticket) })
		for _, winner := range crowd[:stock] {
			wins[winner.joined*groups/fairCrowd]++
		}
	}
	const expected = draws * stock / groups
	for _, won := range wins {
		chiSquared += (won - expected) * (won - expected) / expected
	}
	return chiSquared
}
