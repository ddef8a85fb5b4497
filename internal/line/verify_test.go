package line_test

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/line"
	"seckill/internal/stock/rules"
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
	draw := line.Draw{Seed: digest(find(`seed=(\w{64})`)[0][1]), SeedHash: digest(find(`(\w{64})`)[0][1])}

	for _, row := range find(`(\w{64}) ([\w-]{36})`) {
		ticket := uuid.MustParse(row[2])
		hash := sha256.Sum256(slices.Concat(draw.Seed, ticket[:]))
		assert.Equal(t, row[1], hex.EncodeToString(hash[:]))
		draw.Tickets = append(draw.Tickets, ticket)
	}

	require.Len(t, draw.Tickets, 4)
	assert.Empty(t, draw.Differences(line.Noted{}))
	assert.Equal(t, int64(0x011f63ad2587f7a2>>2), rules.Rank(draw.Seed, draw.Tickets[0]), "the first 62 bits")
	assert.Negative(t, rules.ComparePlaces(1, draw.Tickets[2], 1, draw.Tickets[1]), "a tie")
	slices.Reverse(draw.Tickets)
	assert.NotEmpty(t, draw.Differences(line.Noted{}))
}
