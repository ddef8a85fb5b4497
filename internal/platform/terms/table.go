package terms

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
)

// rebuildPage is how many orders Rebuild takes in one transaction.
const rebuildPage = 2000

// Tx is a transaction of ent or of database/sql.
type Tx interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// IDs returns a query for the ids that a parameter has as a JSON array, which may be of any length.
func IDs(postgres bool, parameter string) string {
	if postgres {
		return "SELECT value::uuid FROM json_array_elements_text(" + parameter + "::json)"
	}
	return "SELECT value FROM json_each(" + parameter + ")"
}

// JSON returns the argument for IDs.
func JSON(ids []uuid.UUID) string {
	if len(ids) == 0 {
		return "[]"
	}
	return `["` + strings.Join(uuid.UUIDs(ids).Strings(), `","`) + `"]`
}

const (
	readSQL = `
SELECT o.id, o.sale_id, (SELECT merchant_id FROM sales WHERE id = o.sale_id AND rehearsal IS NULL), o.created_at,
	COALESCE(o.recipient, ''), COALESCE(o.recipient_phone, ''), COALESCE(o.tracking_number, '')
FROM orders o WHERE `
	insertSQL      = "INSERT INTO order_terms (term, created_ms, order_id, sale_id, merchant_id) "
	insertPostgres = insertSQL + `SELECT unnest(terms), at, id, sale, merchant
FROM json_to_recordset($1::json) AS o(terms bigint[], at bigint, id uuid, sale uuid, merchant uuid)`
	insertSQLite = insertSQL + `SELECT t.value, o.value ->> 'at', o.value ->> 'id', o.value ->> 'sale', o.value ->> 'merchant'
FROM json_each($1) AS o, json_each(o.value, '$.terms') AS t`
)

type row struct {
	ID       uuid.UUID     `json:"id"`
	Sale     uuid.UUID     `json:"sale"`
	Merchant uuid.NullUUID `json:"merchant"`
	At       int64         `json:"at"`
	Terms    []Term        `json:"terms"`
}

// Rewrite gives some orders the terms that they have now. The caller keeps other writers of the table out.
func Rewrite(ctx context.Context, tx Tx, postgres bool, ids []uuid.UUID) error {
	if len(ids) == 0 {
		return nil
	}
	found, err := read(ctx, tx, "o.id IN ("+IDs(postgres, "$1")+")", JSON(ids))
	if err == nil {
		_, err = tx.ExecContext(ctx, "DELETE FROM order_terms WHERE order_id IN ("+IDs(postgres, "$1")+")", JSON(ids))
	}
	if err != nil {
		return err
	}
	return insert(ctx, tx, postgres, found)
}

func read(ctx context.Context, tx Tx, where string, args ...any) (found []row, err error) {
	rows, err := tx.QueryContext(ctx, readSQL+where, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var (
			r       row
			o       Order
			created time.Time
		)
		if err := rows.Scan(&o.ID, &r.Sale, &r.Merchant, &created, &o.Recipient, &o.Phone, &o.Tracking); err != nil {
			return nil, err
		}
		r.ID, r.At = o.ID, created.UnixMilli()
		if r.Merchant.Valid {
			r.Terms = o.Terms()
		} else {
			r.Terms = []Term{}
		}
		found = append(found, r)
	}
	return found, rows.Err()
}

func insert(ctx context.Context, tx Tx, postgres bool, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	statement := insertSQLite
	if postgres {
		statement = insertPostgres
	}
	document, err := json.Marshal(rows)
	if err == nil {
		_, err = tx.ExecContext(ctx, statement, string(document))
	}
	return err
}

// Rebuild writes the terms of all orders. It commits page by page, as the previous release is still selling, and may run
// again after it was cut off. It notes the feeds' positions first, so whatever changes meanwhile lies beyond them.
func Rebuild(ctx context.Context, pool *sql.DB, postgres bool) error {
	_, err := pool.ExecContext(ctx, `DELETE FROM order_terms; DELETE FROM order_term_positions;
		INSERT INTO order_term_positions (merchant_id, position) SELECT id, position FROM feeds`)
	for after := uuid.Nil; err == nil; {
		var page []row
		if page, err = read(ctx, pool, "o.id > $1 ORDER BY o.id LIMIT $2", after, rebuildPage); err != nil || len(page) == 0 {
			break
		}
		after, err = page[len(page)-1].ID, insert(ctx, pool, postgres, page)
	}
	return err
}
