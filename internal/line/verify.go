package line

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"seckill/internal/stock/rules"
)

// Draw is what a shop has published of a draw.
type Draw struct {
	SeedHash, Seed []byte
	// Tickets are in the order that the shop says was drawn.
	Tickets []uuid.UUID
	// Disqualified counts the tickets that the shop struck out. They stay in the list.
	Disqualified int
}

// Noted is what a buyer wrote down before the draw. Either part may be absent.
type Noted struct {
	SeedHash []byte
	Ticket   uuid.UUID
}

// ParseDigest reads a seed or its hash. Its error continues a sentence about the value.
func ParseDigest(text string) ([]byte, error) {
	digest, err := hex.DecodeString(text)
	if err != nil || len(digest) != sha256.Size {
		return nil, fmt.Errorf("must be %d hex digits", 2*sha256.Size)
	}
	return digest, nil
}

// Differences works the draw out again, and says where the shop's account of it is off.
func (d Draw) Differences(noted Noted) []string {
	var differences []string
	note := func(format string, args ...any) { differences = append(differences, fmt.Sprintf(format, args...)) }

	if noted.SeedHash != nil && !bytes.Equal(noted.SeedHash, d.SeedHash) {
		note("The seed hash is now %x, but you noted %x.", d.SeedHash, noted.SeedHash)
	}
	if hash := sha256.Sum256(d.Seed); !bytes.Equal(hash[:], d.SeedHash) {
		note("The seed hashes to %x, but the published hash is %x.", hash, d.SeedHash)
	}

	drawn := InDrawOrder(d.Seed, d.Tickets)
	if repeats := len(drawn) - len(slices.Compact(slices.Clone(drawn))); repeats > 0 {
		note("%d entries of the list repeat a ticket.", repeats)
	}
	first, misplaced := 0, 0
	for i, ticket := range slices.Backward(drawn) {
		if ticket != d.Tickets[i] {
			first, misplaced = i, misplaced+1
		}
	}
	if misplaced > 0 {
		note("%d of %d tickets are not where the seed puts them. Number %d is %s, and should be %s.",
			misplaced, len(drawn), first+1, d.Tickets[first], drawn[first])
	}

	if noted.Ticket != uuid.Nil && !slices.Contains(d.Tickets, noted.Ticket) {
		note("Ticket %s is not in the draw. It should be, unless it left before the start or joined after it.", noted.Ticket)
	}
	return differences
}

// InDrawOrder returns tickets in the order in which a seed puts them.
func InDrawOrder(seed []byte, tickets []uuid.UUID) []uuid.UUID {
	places := make([]*cachedPlace, len(tickets))
	for i, ticket := range tickets {
		places[i] = &cachedPlace{ticket: ticket, rank: rules.Rank(seed, ticket)}
	}
	slices.SortFunc(places, comparePlaces)
	drawn := make([]uuid.UUID, len(places))
	for i, at := range places {
		drawn[i] = at.ticket
	}
	return drawn
}
