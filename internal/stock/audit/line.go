package audit

import (
	"context"
	"math"
	"slices"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/choice"
	"seckill/ent/place"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// lineChecks are orderChecks for a sale with a line.
func lineChecks() []check {
	return []check{
		{"%d orders did not come from a place in the line", `
			SELECT COUNT(*) FROM orders o WHERE o.sale_id = $1 AND NOT EXISTS (
				SELECT 1 FROM places p WHERE p.id = o.id AND (p.status = 'ORDERED' OR (p.status = 'DISQUALIFIED' AND o.released))
					AND p.buyer_id = o.buyer_id AND p.quantity = o.quantity)`},
		{"%d places are ORDERED without an order", `
			SELECT COUNT(*) FROM places p WHERE p.sale_id = $1 AND p.status = 'ORDERED' AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.id = p.id)`},
		{"%d places are DISQUALIFIED, though their buyers were neither barred nor suspended", `
			SELECT COUNT(*) FROM places p WHERE p.sale_id = $1 AND p.status = 'DISQUALIFIED' AND NOT p.excluded_at_turn
				AND NOT EXISTS (SELECT 1 FROM bars b WHERE b.buyer_id = p.buyer_id AND b.sale_id = p.sale_id)`},
		{"%d buyers have more than one place", `
			SELECT COUNT(*) FROM (
				SELECT 1 FROM places p JOIN sales s ON s.id = p.sale_id
				WHERE s.id = $1 AND (p.status = 'ORDERED' OR (p.status = 'WAITING' AND p.round = s.round))
					AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.id = p.id AND o.released)
				GROUP BY p.buyer_id HAVING COUNT(*) > 1) AS buyers`},
	}
}

// walkLine walks a line from its head. A buyer was passed over if someone behind
// got a variant while they were waiting for it and enough of it was free for them.
func walkLine(ctx context.Context, tx *ent.Tx, s *ent.Sale, note func(string, ...any)) error {
	type wish struct {
		round   int
		variant uuid.UUID
	}
	var (
		p                                                           ent.Place
		got                                                         uuid.NullUUID
		waiting, disqualified, choices, misranked, jumped, unwanted int
	)
	// waitedUntil has, for each wish and quantity, the last version at which someone further ahead still waited.
	waitedUntil := map[wish]map[int]int64{}
	err := store.ScanRows(ctx, tx, `
		SELECT id, rank, COALESCE(NULLIF(ordered_version, 0), version), round, quantity, free, status, drawn, choices, (SELECT variant_id FROM orders o WHERE o.id = p.id)
		FROM places p WHERE sale_id = $1 ORDER BY rank, id`,
		[]any{s.ID}, func() {
			if (p.Drawn && p.Rank != rules.Rank(s.Seed, p.ID)) || (!p.Drawn && p.Rank < rules.FirstLateRank && p.Status != place.StatusLeft) {
				misranked++
			}
			if p.Status == place.StatusDisqualified {
				disqualified++
			}
			if p.Status == place.StatusOrdered || p.Free > 0 {
				if !slices.Contains(rules.OrPlain(p.Choices), got.UUID) {
					unwanted++
				}
				for wanted, until := range waitedUntil[wish{p.Round, got.UUID}] {
					// Whatever the row says, the order's own units were free.
					if wanted <= max(p.Free, p.Quantity) && until > p.Version {
						jumped++
						break
					}
				}
			}
			if p.Status == place.StatusWaiting {
				if p.Version = math.MaxInt64; p.Round == s.Round {
					waiting, choices = waiting+1, choices+len(p.Choices)
				}
			}
			for _, variant := range rules.OrPlain(p.Choices) {
				w := wish{p.Round, variant}
				if waitedUntil[w] == nil {
					waitedUntil[w] = map[int]int64{}
				}
				waitedUntil[w][p.Quantity] = max(waitedUntil[w][p.Quantity], p.Version)
			}
		}, &p.ID, &p.Rank, &p.Version, &p.Round, &p.Quantity, &p.Free, &p.Status, &p.Drawn, &p.Choices, &got)
	if err != nil {
		return err
	}
	if waiting != s.Waiting {
		note("waiting is %d, but %d places are", s.Waiting, waiting)
	}
	if disqualified != s.Disqualified {
		note("disqualified is %d, but %d places are", s.Disqualified, disqualified)
	}
	if misranked > 0 {
		note("%d places are not where the seed puts them", misranked)
	}
	if jumped > 0 {
		note("%d orders passed over a buyer further ahead", jumped)
	}
	if unwanted > 0 {
		note("%d orders are of a variant that their buyer did not choose", unwanted)
	}
	indexed, err := tx.Choice.Query().Where(choice.SaleID(s.ID), choice.Round(s.Round)).Count(ctx)
	if err == nil && indexed != choices {
		note("waiting places have %d choices, but %d are indexed", choices, indexed)
	}
	return err
}
