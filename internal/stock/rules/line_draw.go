package rules

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/google/uuid"
)

// FirstLateRank is above every rank in the draw.
const FirstLateRank = 1 << 62

// Rank returns where a seed puts a ticket. It is stored when the buyer joins and
// kept secret, so the shuffle has nothing to move: at the start, the line is
// already in its order, however long it is.
func Rank(seed []byte, ticket uuid.UUID) int64 {
	sum := sha256.Sum256(slices.Concat(seed, ticket[:]))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 2)
}

// ComparePlaces orders two places in a line.
func ComparePlaces(rankA int64, ticketA uuid.UUID, rankB int64, ticketB uuid.UUID) int {
	return cmp.Or(cmp.Compare(rankA, rankB), bytes.Compare(ticketA[:], ticketB[:]))
}

// lateRank is that of the nth arrival in a change after the draw.
func lateRank(version int64, n int) int64 { return FirstLateRank + version*MaxBatch + int64(n) }

// drawIfDue closes the draw at the start, which publishes the seed. It reports whether it did.
func (c *Change) drawIfDue() bool {
	due := c.Sale.DrawnAt == nil && !c.Now.Before(c.Sale.StartsAt)
	if due {
		c.Sale.DrawnAt = &c.Now
	}
	return due
}
