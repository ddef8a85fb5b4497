package ledger

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/lib/pq"

	"seckill/ent"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// sqliteTime is how the driver writes a time. SQLite compares times as text, so a batch must write the same.
const sqliteTime = "2006-01-02 15:04:05.999999999-07:00"

// batchColumn is one column of a batch. A value is anything that database/sql takes as an argument.
type batchColumn struct {
	name, sqlType string
	value         func(row int) any
	// array has so many values, for Postgres.
	array func(rows int) driver.Valuer
}

func newColumn[Value any](name, sqlType string, value func(row int) Value) batchColumn {
	return batchColumn{name, sqlType, func(row int) any { return value(row) }, func(rows int) driver.Valuer {
		values := make([]Value, rows)
		for row := range values {
			values[row] = value(row)
		}
		// The driver is quick with plain strings, numbers and booleans, and uses reflection for the rest.
		if ids, ok := any(values).([]uuid.UUID); ok {
			return pq.StringArray(uuid.UUIDs(ids).Strings())
		}
		return pq.Array(values)
	}}
}

func idColumn[ID uuid.UUID | uuid.NullUUID](name string, value func(row int) ID) batchColumn {
	return newColumn(name, "uuid", value)
}

// optionalIDColumn has NULL for uuid.Nil.
func optionalIDColumn(name string, id func(row int) uuid.UUID) batchColumn {
	return idColumn(name, func(i int) uuid.NullUUID { return uuid.NullUUID{UUID: id(i), Valid: id(i) != uuid.Nil} })
}

func numberColumn[Number int | int64](name string, value func(row int) Number) batchColumn {
	return newColumn(name, "bigint", func(row int) int64 { return int64(value(row)) })
}

func textColumn[Text ~string](name string, value func(row int) Text) batchColumn {
	return newColumn(name, "text", func(row int) string { return string(value(row)) })
}

func optionalTextColumn(name string, value func(row int) *string) batchColumn {
	return newColumn(name, "text", value)
}

func listColumn[List driver.Valuer](name string, value func(row int) List) batchColumn {
	return newColumn(name, "text", func(row int) driver.Valuer { return listText{value(row)} })
}

// listText keeps the driver from taking a list for a further dimension of its array.
type listText struct{ driver.Valuer }

func timeColumn[Time time.Time | *time.Time](name string, value func(row int) Time) batchColumn {
	return newColumn(name, "timestamptz", value)
}

func boolColumn(name string, value func(row int) bool) batchColumn {
	return newColumn(name, "boolean", value)
}

// table is a batch as a statement sees it: the relation a, with the given columns and n, which counts from 1.
// It travels as a few parameters, where ent would bind every value.
type table struct {
	rows    int
	columns []batchColumn
}

// bind puts the table in place of the statement's %s, and appends its parameters to args.
func (l *Ledger) bind(statement string, t table, args []any) (string, []any, error) {
	if l.db.Postgres {
		relation, arrays := t.asArrays(len(args) + 1)
		return fmt.Sprintf(statement, relation), append(args, arrays...), nil
	}
	relation, document, err := t.asJSON(len(args) + 1)
	return fmt.Sprintf(statement, relation), append(args, document), err
}

func (t table) asArrays(firstParameter int) (relation string, parameters []any) {
	names, arrays := make([]string, len(t.columns)), make([]string, len(t.columns))
	for i, c := range t.columns {
		parameters = append(parameters, c.array(t.rows))
		names[i], arrays[i] = c.name, fmt.Sprintf("$%d::%s[]", firstParameter+i, c.sqlType)
	}
	return fmt.Sprintf("unnest(%s) WITH ORDINALITY AS a(%s, n)", strings.Join(arrays, ", "), strings.Join(names, ", ")), parameters
}

func (t table) asJSON(parameter int) (relation string, document string, err error) {
	rows := make([][]any, t.rows)
	for row := range rows {
		for _, c := range t.columns {
			value, err := driver.DefaultParameterConverter.ConvertValue(c.value(row))
			if err != nil {
				return "", "", err
			}
			if moment, ok := value.(time.Time); ok {
				value = moment.UTC().Format(sqliteTime)
			}
			rows[row] = append(rows[row], value)
		}
	}
	fields := make([]string, len(t.columns))
	for i, c := range t.columns {
		fields[i] = fmt.Sprintf("value ->> %d AS %s", i, c.name)
	}
	encoded, err := json.Marshal(rows)
	return fmt.Sprintf("(SELECT %s, key + 1 AS n FROM json_each($%d)) AS a", strings.Join(fields, ", "), parameter), string(encoded), err
}

// exec runs a statement over a batch, unless the batch is empty.
func (l *Ledger) exec(ctx context.Context, tx *ent.Tx, statement string, t table, args ...any) error {
	if t.rows == 0 {
		return nil
	}
	statement, args, err := l.bind(statement, t, args)
	if err != nil {
		return err
	}
	return store.Exec(ctx, tx, statement, args...)
}

// execVersioned is exec for the rows that take the transaction's version. It bounds them, because
// whoever follows a sale reads whole versions, and would never get past one that is too large.
func (l *Ledger) execVersioned(ctx context.Context, t *saleTx, statement string, batch table, args ...any) error {
	if batch.rows > rules.MaxBatch {
		return fmt.Errorf("a version of a sale may change %d rows of a table, not %d", rules.MaxBatch, batch.rows)
	}
	return l.exec(ctx, t.tx, statement, batch, args...)
}

// shared is a value that all rows of a batch have.
type shared struct {
	name  string
	value any
}

// insertSQL returns the statement that stores a batch whose columns are named as those of the table, and its arguments.
func insertSQL(into string, batch table, values ...shared) (statement string, args []any) {
	var names, sources []string
	for _, c := range batch.columns {
		names, sources = append(names, c.name), append(sources, c.name)
	}
	for i, v := range values {
		names, sources, args = append(names, v.name), append(sources, "$"+strconv.Itoa(i+1)), append(args, v.value)
	}
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %%s", into, strings.Join(names, ", "), strings.Join(sources, ", ")), args
}

// insertVersioned stores new rows of the transaction's sale, with its version.
func (l *Ledger) insertVersioned(ctx context.Context, t *saleTx, into string, batch table, values ...shared) error {
	statement, args := insertSQL(into, batch, append(values, shared{"sale_id", t.Sale.ID}, shared{"version", t.Sale.Version})...)
	return l.execVersioned(ctx, t, statement, batch, args...)
}

// query is store.ScanRows over a batch.
func (l *Ledger) query(ctx context.Context, tx *ent.Tx, statement string, t table, args []any, each func(), into ...any) error {
	statement, args, err := l.bind(statement, t, args)
	if err != nil {
		return err
	}
	return store.ScanRows(ctx, tx, statement, args, each, into...)
}
