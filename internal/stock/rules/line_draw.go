package rules

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/internal/platform/fault"
)

// A draw takes three steps. The list is closed at the start, sealed by publishing its hash, and
// then drawn with bytes that did not exist before. Until then, nothing says how its tickets rank.
const (
	// FirstLateRank is above every rank in the draw.
	FirstLateRank = 1 << 62
	// BeaconDelay is how long after the start the round that decides is due, at the least.
	BeaconDelay = 10 * time.Second
	// sealNotice is for how long a list must be public before that round. Every instance shows a change within two seconds.
	sealNotice = 3 * time.Second
	// beaconPatience is for how long past due a round is waited for before buyers and operators are told.
	beaconPatience = 5 * time.Second
)

// Rank returns where a draw's key puts a ticket.
func Rank(key []byte, ticket uuid.UUID) int64 {
	var joined [sha256.Size + len(ticket)]byte
	sum := sha256.Sum256(append(append(joined[:0], key...), ticket[:]...))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 2)
}

// DrawKey returns the key of a draw. One from before lists were sealed has no ticketsHash, and its key is the seed.
func DrawKey(seed, ticketsHash, randomness []byte) []byte {
	if len(ticketsHash) == 0 {
		return seed
	}
	sum := sha256.Sum256(slices.Concat(seed, ticketsHash, randomness))
	return sum[:]
}

// KeyOf is nil until the sale is drawn.
func KeyOf(s *ent.Sale) []byte {
	if s.DrawnAt == nil {
		return nil
	}
	return DrawKey(s.Seed, s.TicketsHash, s.Randomness)
}

// SortTickets puts tickets in the order that a key draws or, without one, in ascending order.
func SortTickets(tickets []uuid.UUID, key []byte) {
	type ranked struct {
		rank   int64
		ticket uuid.UUID
	}
	all := make([]ranked, len(tickets))
	for i, ticket := range tickets {
		if all[i].ticket = ticket; key != nil {
			all[i].rank = Rank(key, ticket)
		}
	}
	slices.SortFunc(all, func(a, b ranked) int { return ComparePlaces(a.rank, a.ticket, b.rank, b.ticket) })
	for i := range all {
		tickets[i] = all[i].ticket
	}
}

// TicketsHash takes the tickets in ascending order.
func TicketsHash(ascending []uuid.UUID) []byte {
	hash := sha256.New()
	for i := range ascending {
		hash.Write(ascending[i][:])
	}
	return hash.Sum(nil)
}

// ComparePlaces orders two places in a line.
func ComparePlaces(rankA int64, ticketA uuid.UUID, rankB int64, ticketB uuid.UUID) int {
	if rankA != rankB {
		return cmp.Compare(rankA, rankB)
	}
	return bytes.Compare(ticketA[:], ticketB[:])
}

// arrival is the stored rank of the nth buyer who joins in a change. It orders those who are not in the draw.
func arrival(version int64, n int) int64 { return FirstLateRank + version*MaxBatch + int64(n) }

// IsListClosed reports whether no ticket can enter or leave a sale's draw any more.
func IsListClosed(s *ent.Sale) bool { return s.ListClosedAt != nil || s.DrawnAt != nil }

// ShowsSeed reports whether a sale's seed is public. Ending a sale does not hide how its draw would have gone.
func ShowsSeed(s *ent.Sale) bool { return s.DrawnAt != nil || (IsListClosed(s) && !s.Active) }

// closeListIfDue reports whether it did.
func (c *Change) closeListIfDue() bool {
	due := !IsListClosed(c.Sale) && !c.Now.Before(c.Sale.StartsAt) && c.Now.Before(c.Sale.EndsAt)
	if due {
		c.Sale.ListClosedAt = &c.Now
	}
	return due
}

// prepareDraw is the part of an approval that fixes the seed and the chain.
func (c *Change) prepareDraw() (err error) {
	c.Sale.Seed = c.Review.Seed
	if c.Sale.Beacon.Chain, err = c.Review.Chain(); err != nil || c.Sale.Beacon.Chain.Hash == "" {
		return err
	}
	return cmp.Or(announceRound(c.Sale), c.RequireFormat())
}

// announceRound follows the start of a sale whose list is open. Buyers check the round against
// the start, so that holds even for one in the past: Seal then takes a later round, and says so.
func announceRound(s *ent.Sale) error {
	if s.Beacon.Chain.Hash == "" {
		return nil
	}
	s.Beacon.Round = s.Beacon.Chain.FirstRoundFrom(s.StartsAt.Add(BeaconDelay))
	if s.Beacon.Round > math.MaxInt32 {
		return fault.Invalid("startsAt", "TOO_FAR_OFF", "is too far off for the rounds of the beacon's chain")
	}
	return nil
}

// awaitsDraw reports whether a sale's list is closed, and it has neither been drawn nor ended.
func (c *Change) awaitsDraw() bool {
	return c.Sale.Active && c.Now.Before(c.Sale.EndsAt) && IsListClosed(c.Sale) && c.Sale.DrawnAt == nil
}

// Seal publishes the hash of the list, as that stood once it was closed. A draw without a beacon is then decided by fresh.
func Seal(ticketsHash, fresh []byte) SaleChange {
	return SaleChange{Apply: func(c *Change) error {
		s := c.Sale
		if !c.awaitsDraw() || len(s.TicketsHash) > 0 {
			return ErrUnchanged
		}
		switch s.TicketsHash = ticketsHash; {
		case !s.Beacon.Exists():
			s.Randomness, s.DrawnAt = fresh, &c.Now
		case s.Beacon.Due().Sub(c.Now) < sealNotice:
			s.Beacon.Round, s.Beacon.Late = s.Beacon.Chain.FirstRoundFrom(c.Now.Add(BeaconDelay)), true
		}
		return nil
	}}
}

// Draw decides a sealed draw by its beacon's round, which the caller has verified.
func Draw(round int64, signature string, randomness []byte) SaleChange {
	return SaleChange{Apply: func(c *Change) error {
		s := c.Sale
		if !c.awaitsDraw() || len(s.TicketsHash) == 0 || s.Beacon.Round != round {
			return ErrUnchanged
		}
		s.Beacon.Signature, s.Beacon.Overdue, s.Randomness, s.DrawnAt = signature, false, randomness, &c.Now
		return nil
	}}
}

// IsOverdue reports whether a sealed draw has waited long for its round.
func IsOverdue(s *ent.Sale, now time.Time) bool {
	return s.DrawnAt == nil && len(s.TicketsHash) > 0 && s.Beacon.Exists() && now.Sub(s.Beacon.Due()) >= beaconPatience
}

// NoteOverdue lets everyone see that no relay gives the round.
func NoteOverdue() SaleChange {
	return SaleChange{Apply: func(c *Change) error {
		if !c.awaitsDraw() || !IsOverdue(c.Sale, c.Now) || c.Sale.Beacon.Overdue {
			return ErrUnchanged
		}
		c.Sale.Beacon.Overdue = true
		return nil
	}}
}

// mayKnowResult reports whether the shop can have worked out who wins.
func (c *Change) mayKnowResult() bool {
	s := c.Sale
	return s.DrawnAt != nil || (IsListClosed(s) && s.Beacon.Exists() && !c.Now.Before(s.Beacon.Due()))
}
