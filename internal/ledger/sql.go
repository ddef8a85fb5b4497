package ledger

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"
	"github.com/lib/pq"

	"seckill/ent"
)

// The statements that run once for every purchase are written by hand.
// Each takes a whole batch as a few arrays, where ent would bind every value.

// lookUpSQL probes an index for each attempt. A plain IN list, or a condition
// on sale_id, would let the planner scan all orders of a sale that is newer
// than its statistics, which every flash sale is.
const lookUpSQL = `
SELECT n,
	COALESCE((SELECT 1 FROM orders WHERE id = a.id), (SELECT 1 FROM refusals WHERE id = a.id), 0),
	CASE WHEN $2 THEN COALESCE((
		SELECT SUM(CASE WHEN sale_id = $1 AND NOT released THEN quantity END) FROM orders WHERE buyer_id = a.buyer
	), 0) ELSE 0 END
FROM %s`

const insertOrdersSQL = `
INSERT INTO orders (id, buyer_id, quantity, channel, status, released,
	sale_id, goods_name, unit_price, currency, created_at, pay_by, version)
SELECT id, buyer, quantity, channel, 'UNPAID', false, $1, $2, $3, $4, $5, $6, $7
FROM %s`

// insertEventsSQL starts the history of new orders. A first event shares its order's id.
const insertEventsSQL = `
INSERT INTO order_events (id, order_id, actor_id, kind, status, merchant_id, at, position)
SELECT id, id, buyer, 'CREATED', 'UNPAID', $1, $2, $3 + n
FROM %s`

// lookUp returns the outcomes that attempts already have and, if the sale has
// a limit, the units that each of their buyers holds.
func (l *Ledger) lookUp(ctx context.Context, client *ent.Client, sale *ent.Sale, attempts []Attempt) (map[uuid.UUID]Outcome, map[uuid.UUID]int, error) {
	limited := sale.PerBuyerLimit > 0
	table, args, err := l.asTable(attempts, sale.ID, limited)
	if err != nil {
		return nil, nil, err
	}
	rows, err := client.QueryContext(ctx, fmt.Sprintf(lookUpSQL, table), args...)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = rows.Close() }()

	var known []uuid.UUID
	held := make(map[uuid.UUID]int, len(attempts))
	var n, seen, units int64
	for rows.Next() {
		if err := rows.Scan(&n, &seen, &units); err != nil {
			return nil, nil, err
		}
		if seen == 1 {
			known = append(known, attempts[n-1].ID)
		}
		if limited {
			held[attempts[n-1].Buyer] = int(units)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, nil, err
	}
	decided, err := stored(ctx, client, known)
	return decided, held, err
}

// insertOrders stores new orders of one batch, which share all but four columns.
func (l *Ledger) insertOrders(ctx context.Context, e *entry, orders []*ent.Order) error {
	attempts := make([]Attempt, len(orders))
	for i, o := range orders {
		attempts[i] = Attempt{ID: o.ID, Buyer: o.BuyerID, Quantity: o.Quantity, Channel: o.Channel}
	}
	o := orders[0]
	err := l.insert(ctx, e.tx, insertOrdersSQL, attempts, o.SaleID, o.GoodsName, o.UnitPrice, o.Currency, o.CreatedAt, o.PayBy, o.Version)
	if err != nil {
		return err
	}
	before, err := e.takePositions(ctx, len(orders))
	if err != nil {
		return err
	}
	return l.insert(ctx, e.tx, insertEventsSQL, attempts, e.sale.MerchantID, e.now, before)
}

func (l *Ledger) insert(ctx context.Context, tx *ent.Tx, statement string, attempts []Attempt, args ...any) error {
	table, args, err := l.asTable(attempts, args...)
	if err == nil {
		_, err = tx.ExecContext(ctx, fmt.Sprintf(statement, table), args...)
	}
	return err
}

// scanRow runs a statement that returns one row.
func scanRow(ctx context.Context, tx *ent.Tx, query string, args []any, into ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
	}
	return rows.Err()
}

// asTable returns a table a(id, buyer, quantity, channel, n) of the attempts,
// with n counting from 1, and appends the parameters it needs to args.
func (l *Ledger) asTable(attempts []Attempt, args ...any) (string, []any, error) {
	next := len(args) + 1
	if !l.db.Postgres {
		rows := make([][4]any, len(attempts))
		for i, a := range attempts {
			rows[i] = [4]any{a.ID, a.Buyer, a.Quantity, a.Channel}
		}
		encoded, err := json.Marshal(rows)
		return fmt.Sprintf(`(SELECT value ->> 0 AS id, value ->> 1 AS buyer, value ->> 2 AS quantity,
			value ->> 3 AS channel, key + 1 AS n FROM json_each($%d)) AS a`, next), append(args, string(encoded)), err
	}

	ids, buyers := make([]uuid.UUID, len(attempts)), make([]uuid.UUID, len(attempts))
	quantities, channels := make([]int64, len(attempts)), make([]string, len(attempts))
	for i, a := range attempts {
		ids[i], buyers[i], quantities[i], channels[i] = a.ID, a.Buyer, int64(a.Quantity), string(a.Channel)
	}
	table := fmt.Sprintf(`unnest($%d::uuid[], $%d::uuid[], $%d::bigint[], $%d::text[])
		WITH ORDINALITY AS a(id, buyer, quantity, channel, n)`, next, next+1, next+2, next+3)
	return table, append(args, pq.StringArray(uuid.UUIDs(ids).Strings()), pq.StringArray(uuid.UUIDs(buyers).Strings()),
		pq.Int64Array(quantities), pq.StringArray(channels)), nil
}
