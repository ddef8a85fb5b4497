package check

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
)

// roundDelay is how long after the start the round that decides a draw is due, at the least.
const roundDelay = 10 * time.Second

// sealNotice is how long before its round a list must be fixed, which a later approval makes impossible.
const sealNotice = 3 * time.Second

// hashOf returns, in hex, the SHA-256 of the bytes that some texts in hex and some ids stand for.
func hashOf(parts ...string) string {
	raw, err := hex.DecodeString(strings.ReplaceAll(strings.Join(parts, ""), "-", ""))
	if err != nil {
		return err.Error()
	}
	sum := sha256.Sum256(raw)
	return hex.EncodeToString(sum[:])
}

// inOrder returns the tickets as they must be listed: ascending until the draw, and then by their hashes.
func (d Draw) inOrder() []string {
	if !d.drawn() {
		return slices.Sorted(slices.Values(d.Tickets))
	}
	key := hashOf(d.Seed, d.TicketsHash, d.Randomness)
	return slices.SortedFunc(slices.Values(d.Tickets), func(a, b string) int { return strings.Compare(hashOf(key, a), hashOf(key, b)) })
}

// judgeDraws reports the first problem in the sights of each approved line, of which the last is the one in History.Sales.
func (k *checker) judgeDraws(problemOf func(s, last Sale, c Call) string) {
	for _, last := range k.Sales {
		for _, seen := range append(slices.Clip(k.shownSales[last.ID]), shown[Sale]{&Call{Sent: Never, Answered: Never}, last}) {
			if !seen.as.Line || !seen.as.approved() {
				continue
			}
			if problem := problemOf(seen.as, last, *seen.in); problem != "" {
				k.broke(FairDraw, seen.in.Answered, about{last.ID}, "in the draw of %v, %s", seen.as, problem)
				break
			}
		}
	}
}

// drawsCanBeWorkedOut does what a buyer does who checks a draw.
func (k *checker) drawsCanBeWorkedOut() {
	k.judgeDraws(func(s, _ Sale, _ Call) string {
		switch d := s.Draw; {
		case d.SeedHash == "", (d.Seed != "" || d.drawn()) && hashOf(d.Seed) != d.SeedHash:
			return "the seed does not fit its hash"
		case d.Tickets != nil && d.sealed() && hashOf(slices.Sorted(slices.Values(d.Tickets))...) != d.TicketsHash:
			return "the tickets do not fit their hash"
		case !slices.Equal(d.Tickets, d.inOrder()):
			return "the tickets are in the wrong order"
		case d.Beacon.Chain != k.Chain:
			return "the chain is not the shop's"
		case d.drawn() && len(d.Randomness) != 2*sha256.Size:
			return "the randomness is not 32 bytes"
		case d.drawn() && k.Chain != "" && (d.Beacon.Signature != k.Signatures[d.Beacon.Round] || d.Randomness != hashOf(d.Beacon.Signature)):
			return "the randomness is not that of the round"
		default:
			return ""
		}
	})
}

// whatADrawPublishedStands holds each sight against the last, and against those before it.
func (k *checker) whatADrawPublishedStands() {
	k.judgeDraws(func(s, last Sale, c Call) string {
		d, end := s.Draw, last.Draw
		wentBack := slices.ContainsFunc(k.shownSales[s.ID], func(before shown[Sale]) bool {
			return before.in.Answered < c.Sent-k.Lag && ((before.as.Draw.sealed() && !d.sealed()) || (before.as.Draw.drawn() && !d.drawn()))
		})
		switch {
		case d.SeedHash != end.SeedHash:
			return "the seed changed"
		case d.sealed() && (d.TicketsHash != end.TicketsHash || d.Beacon.Round != end.Beacon.Round || s.StartsAt != last.StartsAt):
			return "the list, its round or the start changed after the seal"
		case d.drawn() && (d.Randomness != end.Randomness || d.DrawnAt != end.DrawnAt):
			return "there was a second result"
		case wentBack && !k.inTheDark(c):
			return "a step was taken back"
		case c.Sent == Never && d.sealed() && d.Seed == "":
			return "the seed was never published"
		default:
			return ""
		}
	})
}

// nothingPrecedesItsStep wants the start, the seal, the round, the draw and the first order to come in that order.
func (k *checker) nothingPrecedesItsStep() {
	k.judgeDraws(func(s, last Sale, c Call) string {
		switch d := s.Draw; {
		case d.sealed() && c.Answered < s.StartsAt:
			return "the list was sealed before the start"
		case !d.sealed() && (d.drawn() || len(d.Tickets) > 0), !d.drawn() && d.Randomness+d.Beacon.Signature != "":
			return "a result came before its list or its draw"
		case !d.drawn() && d.Seed != "" && c.Answered < last.EndsAt:
			return "the seed was public too soon"
		case d.drawn() && (d.DrawnAt < max(s.StartsAt, d.Beacon.DueAt) || d.DrawnAt >= last.EndsAt+tick):
			return "the draw came before the start or the round, or after the end"
		case k.Chain != "" && !d.sealed() && last.Draw.sealed() && c.Sent >= last.Draw.Beacon.DueAt && !k.inTheDark(c):
			return "the list was not public when its round was due"
		default:
			return ""
		}
	})
	for _, o := range k.Orders {
		if s := k.sales[o.Sale]; s.Line && k.createdAt(o.ID) < s.drawnAt() {
			k.broke(FairDraw, k.createdAt(o.ID), about{o.ID, s.ID}, "%s was made before the draw of %s", o.ID, s.ID)
		}
	}
}

// announcedBy returns when a start had surely been approved.
func (k *checker) announcedBy(s Sale) Moment {
	by := Never
	for _, seen := range k.shownSales[s.ID] {
		if seen.as.approved() && seen.as.StartsAt == s.StartsAt {
			by = min(by, seen.in.Answered)
		}
	}
	return by
}

// theRoundFollowsTheStart counts from the approval where that came after the start.
func (k *checker) theRoundFollowsTheStart() {
	k.judgeDraws(func(s, _ Sale, c Call) string {
		switch b := s.Draw.Beacon; {
		// A sale that was ended before its start has lost that start.
		case b.Chain == "", s.StartsAt >= s.EndsAt:
			return ""
		case b.DueAt != b.Genesis+time.Duration(b.Round-1)*b.Period:
			return "the round is not due when the chain says"
		case b.DueAt < s.StartsAt+roundDelay:
			return "the round is too early"
		case !b.Late && b.DueAt-b.Period >= max(s.StartsAt, k.announcedBy(s))+roundDelay:
			return "the round is not the first that may decide"
		case b.Late && k.announcedBy(s) <= s.StartsAt+roundDelay-sealNotice && !k.troubled(Everyone, s.StartsAt, b.DueAt, Database, Instance):
			return "the list was late for no reason"
		case b.Overdue && (s.Draw.drawn() || !k.troubled(Everyone, b.DueAt, c.Answered, Relay)):
			return "the round was said to be overdue for no reason"
		default:
			return ""
		}
	})
}

// drawsComeInTime gives a draw the promised time from when it is due, and again after each outage.
func (k *checker) drawsComeInTime() {
	for _, s := range keep(k.Sales, func(s Sale) bool { return s.Line && s.approved() }) {
		due := max(s.StartsAt, k.announcedBy(s), s.Draw.Beacon.DueAt)
		chances := []Moment{due}
		for _, o := range k.Outages {
			chances = append(chances, max(due, o.To+tick))
		}
		for _, from := range chances {
			if by := from + PromisedWithin; by < min(s.drawnAt(), s.EndsAt) && !k.troubled(Everyone, from, by, Database, Instance, Relay) {
				k.broke(NeverUndersold, by, about{s.ID}, "nothing kept %s from being drawn since %s", s.ID, clock(from))
				break
			}
		}
	}
}

// theListIsTheLineAtTheStart counts a barred buyer's ticket in, as a bar must not change the result for others.
func (k *checker) theListIsTheLineAtTheStart() {
	for _, s := range keep(k.Sales, func(s Sale) bool { return s.Draw.sealed() }) {
		unknown := slices.Clone(s.Draw.Tickets)
		for _, p := range k.placesIn(s.ID) {
			leaves := func(c Call) bool {
				return (c.targets(p.Buyer) || (c.Caller == p.Buyer && c.Sale == s.ID)) && c.mayHaveActed() && k.overlaps(c, p.JoinedAt, s.StartsAt)
			}
			early := p.JoinedAt < s.StartsAt
			mayHaveLeft := k.lastStatus(p) == "LEFT" && k.anyCall(leaves, "leaveLine", "deleteAccount")
			hasLeft := k.wasSeen(p, "LEFT", s.StartsAt) || (k.lastStatus(p) == "LEFT" && k.isErased(p.Buyer, s.StartsAt))
			switch i := slices.Index(unknown, p.Ticket); {
			case i >= 0 && early && !hasLeft:
				unknown = slices.Delete(unknown, i, i+1)
			case i < 0 && early && !mayHaveLeft:
				k.broke(FairDraw, Never, about{p.Ticket, p.Buyer}, "the list of %s lacks %s", s.ID, p.Ticket)
			}
		}
		for _, ticket := range unknown {
			k.broke(FairDraw, Never, about{ticket, s.ID}, "%s is in the list of %s, and was not in its line at the start", ticket, s.ID)
		}
	}
}
