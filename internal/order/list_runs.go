package order

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"
	"github.com/lib/pq"

	"seckill/ent"
	entorder "seckill/ent/order"
	"seckill/internal/platform/page"
	"seckill/internal/platform/store"
)

// runsSQL finds a page without sorting a merchant's orders. The indexes hold the orders of one sale and status as
// a sorted run. It reads the next order of each run, and then a page's worth of only those runs that can be on the page.
const runsSQL = `
WITH heads AS (
	SELECT s.id AS sale, wanted.status
	FROM sales s, unnest($1::text[]) AS wanted(status), LATERAL (%[1]s) AS head
	WHERE %[3]s ORDER BY head.created_at %[4]s, head.id %[4]s LIMIT $2
)
SELECT found.id FROM (SELECT DISTINCT sale, status FROM heads) AS wanted, LATERAL (SELECT wanted.sale AS id) AS s, LATERAL (%[2]s) AS found
ORDER BY found.created_at %[4]s, found.id %[4]s LIMIT $2`

var allStatuses = []entorder.Status{
	entorder.StatusUnpaid, entorder.StatusPaid, entorder.StatusHeld, entorder.StatusShipped, entorder.StatusCompleted,
	entorder.StatusCancelled, entorder.StatusExpired, entorder.StatusRefunded,
}

// statuses returns each status that the filter lets through, once.
func (f Filter) statuses() []entorder.Status {
	return slices.DeleteFunc(slices.Clone(allStatuses), func(status entorder.Status) bool {
		return len(f.Statuses) > 0 && !slices.Contains(f.Statuses, status)
	})
}

// addresses returns the conditions of the indexes whose orders the filter lets through.
func (f Filter) addresses() []string {
	switch {
	case f.HasAddress == nil:
		return []string{"IS NOT NULL", "IS NULL"}
	case *f.HasAddress:
		return []string{"IS NOT NULL"}
	default:
		return []string{"IS NULL"}
	}
}

// pageOfRuns returns the ids of a page, and of one order more. It is for Postgres.
func (s *Service) pageOfRuns(ctx context.Context, request page.Request, filter Filter) (ids []uuid.UUID, err error) {
	args := []any{pq.Array(filter.statuses()), request.Size + 1}
	arg := func(value any) string {
		args = append(args, value)
		return "$" + strconv.Itoa(len(args))
	}
	sales, direction, beyond := "s.rehearsal IS NULL AND s.review = 'APPROVED'", "DESC", "<"
	if filter.Sale != nil {
		sales = "s.id = " + arg(*filter.Sale)
	}
	if filter.Merchant != nil {
		sales += " AND s.merchant_id = " + arg(*filter.Merchant)
	}
	if filter.OldestFirst {
		direction, beyond = "ASC", ">"
	}
	inRun := "o.sale_id = s.id AND o.status = wanted.status"
	if request.After != (page.Cursor{}) {
		inRun += fmt.Sprintf(" AND (o.created_at, o.id) %s (%s, %s)", beyond, arg(time.UnixMilli(request.After.Milli)), arg(request.After.ID))
	}
	if filter.CreatedFrom != nil {
		inRun += " AND o.created_at >= " + arg(*filter.CreatedFrom)
	}
	if filter.CreatedBefore != nil {
		inRun += " AND o.created_at < " + arg(*filter.CreatedBefore)
	}
	if filter.Refund != nil {
		inRun += " AND EXISTS (SELECT FROM payments WHERE order_id = o.id AND refund = 'NONE')"
	}
	run := func(limit string) string {
		var parts []string
		for _, address := range filter.addresses() {
			parts = append(parts, fmt.Sprintf("(SELECT o.id, o.created_at FROM orders o WHERE %s AND o.address %s "+
				"ORDER BY o.created_at %[3]s, o.id %[3]s LIMIT %s)", inRun, address, direction, limit))
		}
		return strings.Join(parts, " UNION ALL ")
	}
	// In a transaction, whose settings keep the planner to the indexes.
	err = s.db.Snapshot(ctx, func(tx *ent.Tx) error {
		rows, err := tx.QueryContext(ctx, fmt.Sprintf(runsSQL, run("1"), run("$2"), sales, direction), args...)
		if err != nil {
			return store.Describe(err, "list orders")
		}
		defer func() { _ = rows.Close() }()
		return sql.ScanSlice(rows, &ids)
	})
	return ids, err
}
