package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/place"
	"seckill/ent/ticketpage"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// lineChecks are orderChecks for a sale with a line.
func lineChecks() []check {
	return []check{
		{"%d orders did not come from a place in the line", `
			SELECT COUNT(*) FROM orders o WHERE o.sale_id = $1 AND NOT EXISTS (
				SELECT 1 FROM places p WHERE p.buyer_id = o.buyer_id AND COALESCE(p.order_id, p.id) = o.id
					AND p.status IN ('ORDERED', 'DISQUALIFIED') AND p.quantity = o.quantity)`},
		{"%d places are ORDERED without an order", `
			SELECT COUNT(*) FROM places p WHERE p.sale_id = $1 AND p.status = 'ORDERED' AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.id = COALESCE(p.order_id, p.id))`},
		{"%d places are DISQUALIFIED, though their buyers were neither barred nor suspended", `
			SELECT COUNT(*) FROM places p WHERE p.sale_id = $1 AND p.status = 'DISQUALIFIED' AND NOT p.excluded_at_turn
				AND NOT EXISTS (SELECT 1 FROM bars b WHERE b.buyer_id = p.buyer_id AND b.sale_id = p.sale_id)`},
		{"%d buyers have more than one place", `
			SELECT COUNT(*) FROM (
				SELECT 1 FROM places p JOIN sales s ON s.id = p.sale_id
				WHERE s.id = $1 AND (p.status = 'ORDERED' OR (p.status = 'WAITING' AND s.waiting > 0 AND p.round = s.round))
					AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.id = COALESCE(p.order_id, p.id) AND o.released)
				GROUP BY p.buyer_id HAVING COUNT(*) > 1) AS buyers`},
	}
}

// walked is what the walk along a line needs of a place. version is that at which it stopped waiting.
type walked struct {
	ticket, got           uuid.UUID
	rank, version         int64
	round, quantity, free int
	status                place.Status
	drawn                 bool
	choices               column.IDs
}

// walkLine puts a line in its order, checks its draw, and walks it from its head.
func walkLine(ctx context.Context, tx *ent.Tx, s *ent.Sale, note func(string, ...any)) error {
	var (
		line                             []walked
		tickets                          []uuid.UUID
		p                                walked
		got                              uuid.NullUUID
		waiting, disqualified, misranked int
	)
	key := rules.KeyOf(s)
	err := store.ScanRows(ctx, tx, `
		SELECT id, rank, COALESCE(NULLIF(ordered_version, 0), version), round, quantity, free, status, drawn, choices,
			(SELECT variant_id FROM orders o WHERE o.id = COALESCE(p.order_id, p.id))
		FROM places p WHERE sale_id = $1`,
		[]any{s.ID}, func() {
			switch p.got = got.UUID; {
			case p.drawn:
				p.rank, tickets = rules.Rank(key, p.ticket), append(tickets, p.ticket)
			case p.rank < rules.FirstLateRank && p.status != place.StatusLeft:
				misranked++
			}
			if p.status == place.StatusDisqualified {
				disqualified++
			} else if p.status == place.StatusWaiting && p.round == s.Round {
				waiting++
			}
			line, p.choices = append(line, p), nil
		}, &p.ticket, &p.rank, &p.version, &p.round, &p.quantity, &p.free, &p.status, &p.drawn, &p.choices, &got)
	if err != nil {
		return err
	}
	// The end of a line touches none of its rows.
	if ended := s.Waiting == 0 && (!s.Active || !store.Now().Before(s.EndsAt)); waiting != s.Waiting && !ended {
		note("waiting is %d, but %d places are", s.Waiting, waiting)
	}
	if disqualified != s.Disqualified {
		note("disqualified is %d, but %d places are", s.Disqualified, disqualified)
	}
	if misranked > 0 {
		note("%d places stand among the draw without being in it", misranked)
	}
	slices.SortFunc(line, func(a, b walked) int { return rules.ComparePlaces(a.rank, a.ticket, b.rank, b.ticket) })
	checkTurns(line, key != nil, note)
	return checkList(ctx, tx, s, tickets, note)
}

// checkTurns finds a buyer who was passed over: someone behind got a variant while they were waiting for it, and enough of it was free for them.
func checkTurns(line []walked, drawn bool, note func(string, ...any)) {
	type wish struct {
		round   int
		variant uuid.UUID
	}
	var jumped, unwanted int
	// waitedUntil has, for each wish and quantity, the last version at which someone further ahead still waited.
	waitedUntil := map[wish]map[int]int64{}
	for _, p := range line {
		if p.status == place.StatusOrdered || p.free > 0 {
			if !slices.Contains(rules.OrPlain(p.choices), p.got) {
				unwanted++
			}
			passed := !drawn
			for wanted, until := range waitedUntil[wish{p.round, p.got}] {
				// Whatever the row says, the order's own units were free.
				passed = passed || (wanted <= max(p.free, p.quantity) && until > p.version)
			}
			if passed {
				jumped++
			}
		}
		if p.status == place.StatusWaiting || p.status == place.StatusMissed {
			p.version = math.MaxInt64
		}
		for _, variant := range rules.OrPlain(p.choices) {
			w := wish{p.round, variant}
			if waitedUntil[w] == nil {
				waitedUntil[w] = map[int]int64{}
			}
			waitedUntil[w][p.quantity] = max(waitedUntil[w][p.quantity], p.version)
		}
	}
	if jumped > 0 {
		note("%d orders passed over a buyer further ahead", jumped)
	}
	if unwanted > 0 {
		note("%d orders are of a variant that their buyer did not choose", unwanted)
	}
}

// checkList holds the tickets in the draw against what has been published of them.
func checkList(ctx context.Context, tx *ent.Tx, s *ent.Sale, tickets []uuid.UUID, note func(string, ...any)) error {
	if rules.SortTickets(tickets, nil); len(s.TicketsHash) > 0 && !bytes.Equal(rules.TicketsHash(tickets), s.TicketsHash) {
		note("its %d tickets are not the list whose hash was published", len(tickets))
	}
	signature, _ := hex.DecodeString(s.Beacon.Signature)
	if given := sha256.Sum256(signature); s.Beacon.Exists() && s.DrawnAt != nil && !bytes.Equal(given[:], s.Randomness) {
		note("its randomness is not that of its beacon's round")
	}
	pages, err := tx.TicketPage.Query().Where(ticketpage.SaleID(s.ID)).Order(ticketpage.ByNumber()).All(ctx)
	if len(pages) == 0 || pages[0].Number != 0 {
		return err
	}
	stored := sha256.New()
	for _, p := range pages {
		stored.Write(p.Tickets)
	}
	if rules.SortTickets(tickets, rules.KeyOf(s)); !bytes.Equal(stored.Sum(nil), rules.TicketsHash(tickets)) {
		note("its stored list is not its tickets in the order of its key")
	}
	return nil
}
