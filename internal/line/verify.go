package line

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/internal/beacon"
	"seckill/internal/stock/rules"
)

// Draw is what a shop has published of a draw. What it has not published is zero.
type Draw struct {
	SeedHash, Seed, TicketsHash, Randomness []byte
	Beacon                                  column.Beacon
	StartsAt                                time.Time
	Drawn, Ended                            bool
	// Tickets are in the order that the shop says was drawn.
	Tickets []uuid.UUID
	// Disqualified counts the tickets that the shop struck out. They stay in the list.
	Disqualified, DisqualifiedAfterDraw, Barred int
}

// Noted is what a buyer wrote down before the draw. Any part may be absent.
type Noted struct {
	SeedHash, TicketsHash []byte
	Ticket                uuid.UUID
	Round                 int64
	// At is when the buyer had seen all of that, by their own clock.
	At time.Time
	// Chain is one that the buyer trusts. That the shop announced it is no reason to.
	Chain string
}

// ParseDigest reads 32 bytes in hex. Its error continues a sentence about the value.
func ParseDigest(text string) ([]byte, error) {
	digest, err := hex.DecodeString(text)
	if err != nil || len(digest) != sha256.Size {
		return nil, fmt.Errorf("must be %d hex digits", 2*sha256.Size)
	}
	return digest, nil
}

// findings are sentences for a buyer.
type findings []string

func (f *findings) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

// Differences works the draw out again, as far as it has come, and says where the shop's account of it is off.
func (d Draw) Differences(noted Noted) []string {
	var found findings
	d.compareNotes(noted, &found)
	if hash := sha256.Sum256(d.Seed); (d.Drawn || d.Seed != nil) && !bytes.Equal(hash[:], d.SeedHash) {
		found.add("The seed hashes to %x, but the published hash is %x.", hash, d.SeedHash)
	}
	ascending := InDrawOrder(nil, d.Tickets)
	if hash := rules.TicketsHash(ascending); d.TicketsHash != nil && !bytes.Equal(hash, d.TicketsHash) {
		found.add("The tickets hash to %x, but the published hash is %x.", hash, d.TicketsHash)
	}
	if repeats := len(d.Tickets) - len(slices.Compact(ascending)); repeats > 0 {
		found.add("%d entries of the list repeat a ticket.", repeats)
	}
	if d.Beacon.Exists() {
		d.checkBeacon(&found)
	}
	if d.Drawn {
		d.checkOrder(&found)
	}
	return found
}

func (d Draw) compareNotes(noted Noted, found *findings) {
	if noted.SeedHash != nil && !bytes.Equal(noted.SeedHash, d.SeedHash) {
		found.add("The seed hash is now %x, but you noted %x.", d.SeedHash, noted.SeedHash)
	}
	if noted.TicketsHash != nil && !bytes.Equal(noted.TicketsHash, d.TicketsHash) {
		found.add("The tickets hash is now %q, but you noted %x.", hex.EncodeToString(d.TicketsHash), noted.TicketsHash)
	}
	if noted.Chain != "" && noted.Chain != d.Beacon.Chain.Hash {
		found.add("The beacon's chain is %q, but you named %s.", d.Beacon.Chain.Hash, noted.Chain)
	}
	if postponed := d.Beacon.Late && d.Beacon.Round > noted.Round; noted.Round != 0 && noted.Round != d.Beacon.Round && !postponed {
		found.add("The round is now %d, but you noted %d.", d.Beacon.Round, noted.Round)
	}
	if noted.Ticket != uuid.Nil && (d.Drawn || d.TicketsHash != nil) && !slices.Contains(d.Tickets, noted.Ticket) {
		found.add("Ticket %s is not in the draw. It should be, unless it left before the start or joined after it.", noted.Ticket)
	}
}

func (d Draw) checkBeacon(found *findings) {
	b := d.Beacon
	if err := beacon.VerifyChain(b.Chain); err != nil {
		found.add("The beacon's chain is false: %v.", err)
		return
	}
	byStart := b.Chain.FirstRoundFrom(d.StartsAt.Add(rules.BeaconDelay))
	if d.TicketsHash != nil && (b.Round < byStart || (b.Round > byStart && !b.Late)) {
		found.add("The round is %d, but the sale's start gives round %d.", b.Round, byStart)
	}
	if !d.Drawn {
		return
	}
	if d.TicketsHash == nil {
		found.add("The draw names a beacon, but has no tickets hash, so the beacon had no part in it.")
	}
	if randomness, err := beacon.VerifyRound(b.Chain, b.Round, b.Signature); err != nil {
		found.add("The beacon's round is false: %v.", err)
	} else if !bytes.Equal(randomness, d.Randomness) {
		found.add("The round gives the randomness %x, but the published one is %x.", randomness, d.Randomness)
	}
}

func (d Draw) checkOrder(found *findings) {
	if d.TicketsHash != nil && d.Randomness == nil {
		found.add("The draw has no randomness.")
	}
	drawn := InDrawOrder(d.Key(), d.Tickets)
	first, misplaced := 0, 0
	for i, ticket := range slices.Backward(drawn) {
		if ticket != d.Tickets[i] {
			first, misplaced = i, misplaced+1
		}
	}
	if misplaced > 0 {
		found.add("%d of %d tickets are not where the key puts them. Number %d is %s, and should be %s.",
			misplaced, len(drawn), first+1, d.Tickets[first], drawn[first])
	}
}

// Key is what orders the tickets.
func (d Draw) Key() []byte { return rules.DrawKey(d.Seed, d.TicketsHash, d.Randomness) }

// Unproved says how the shop could still have steered a draw that has no Differences. It is empty if the shop could not.
//
// Each part of the key must have been fixed before the round was due. Any that was not, the shop could have chosen to suit the round.
func (d Draw) Unproved(noted Noted) []string {
	var found findings
	b := d.Beacon
	if noted.SeedHash == nil {
		found.add("The seed could have been chosen afterwards. To rule that out, pass the hash from before the start as --seed-hash.")
	}
	switch {
	case d.TicketsHash == nil:
		found.add("This draw is from an earlier release, and its key is the seed. Whoever could read the shop's database could foresee it.")
		return found
	case !b.Exists():
		found.add("This draw has no beacon. The server made the randomness, so those who run it could have chosen the result.")
		return found
	case noted.TicketsHash == nil || noted.At.IsZero():
		found.add("The list could have been changed once the round was known. To rule that out, use --watch before the start, or pass --tickets-hash and --noted-at.")
	case !noted.At.Before(b.Due()):
		found.add("Your note is from %s, but the round was due at %s. The list could have been made to suit it.",
			noted.At.UTC().Format(time.RFC3339), b.Due().Format(time.RFC3339))
	}
	if b.Late {
		found.add("The list was not closed in time, so a later round decided than was announced. The shop could have let a result pass that it did not like.")
	} else if noted.Round == 0 {
		found.add("The shop could have chosen among rounds, unless the sale really started at %s. To rule that out, pass the announced round as --round.",
			d.StartsAt.UTC().Format(time.RFC3339))
	}
	if b.Chain.Hash != beacon.Quicknet && noted.Chain == "" {
		found.add("The chain is not quicknet, and could be the shop's own. If you trust those who run it, name it with --chain.")
	}
	return found
}

// InDrawOrder returns tickets in the order in which a key puts them or, without one, in ascending order.
func InDrawOrder(key []byte, tickets []uuid.UUID) []uuid.UUID {
	drawn := slices.Clone(tickets)
	rules.SortTickets(drawn, key)
	return drawn
}
