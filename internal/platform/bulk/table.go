// Package bulk hands a statement a whole batch of rows as a table, in a few parameters, where ent would bind every value.
package bulk

import (
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/lib/pq"

	"seckill/internal/platform/store"
)

// sqliteTime is how the driver writes a time. SQLite compares times as text, so a batch must write the same.
const sqliteTime = "2006-01-02 15:04:05.999999999-07:00"

// Column is one column of a batch. A value is anything that database/sql takes as an argument.
type Column struct {
	name, sqlType string
	value         func(row int) any
	// array has so many values, for Postgres.
	array func(rows int) driver.Valuer
}

func newColumn[V any](name, sqlType string, value func(row int) V) Column {
	return Column{name, sqlType, func(row int) any { return value(row) }, func(rows int) driver.Valuer {
		values := make([]V, rows)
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

// ID is a column of ids.
func ID[V uuid.UUID | uuid.NullUUID](name string, value func(row int) V) Column {
	return newColumn(name, "uuid", value)
}

// OptionalID has NULL for uuid.Nil.
func OptionalID(name string, id func(row int) uuid.UUID) Column {
	return ID(name, func(i int) uuid.NullUUID { return uuid.NullUUID{UUID: id(i), Valid: id(i) != uuid.Nil} })
}

// Number is a column of whole numbers.
func Number[V int | int64](name string, value func(row int) V) Column {
	return newColumn(name, "bigint", func(row int) int64 { return int64(value(row)) })
}

// Text is a column of texts.
func Text[V ~string](name string, value func(row int) V) Column {
	return newColumn(name, "text", func(row int) string { return string(value(row)) })
}

// OptionalText is a column of texts, with NULL for nil.
func OptionalText(name string, value func(row int) *string) Column {
	return newColumn(name, "text", value)
}

// List is a column of the lists in package column.
func List[V driver.Valuer](name string, value func(row int) V) Column {
	return newColumn(name, "text", func(row int) driver.Valuer { return listText{value(row)} })
}

// listText keeps the driver from taking a list for a further dimension of its array.
type listText struct{ driver.Valuer }

// Time is a column of instants.
func Time[V time.Time | *time.Time](name string, value func(row int) V) Column {
	return newColumn(name, "timestamptz", value)
}

// Bool is a column of booleans.
func Bool(name string, value func(row int) bool) Column {
	return newColumn(name, "boolean", value)
}

// Hex is a column of bytes, which a statement must read through Bytes.
func Hex(name string, value func(row int) []byte) Column {
	return newColumn(name, "text", func(row int) string { return hex.EncodeToString(value(row)) })
}

// Bytes returns the expression for the bytes in a Hex column.
func Bytes(db *store.DB, column string) string {
	if db.Postgres {
		return "decode(" + column + ", 'hex')"
	}
	return "unhex(" + column + ")"
}

// Table is a batch as a statement sees it: the relation a, with the given columns and n, which counts from 1.
type Table struct {
	Rows    int
	Columns []Column
}

// Of returns a table.
func Of(rows int, columns ...Column) Table { return Table{rows, columns} }

func (t Table) asArrays(firstParameter int) (relation string, parameters []any) {
	names, arrays := make([]string, len(t.Columns)), make([]string, len(t.Columns))
	for i, c := range t.Columns {
		parameters = append(parameters, c.array(t.Rows))
		names[i], arrays[i] = c.name, fmt.Sprintf("$%d::%s[]", firstParameter+i, c.sqlType)
	}
	return fmt.Sprintf("unnest(%s) WITH ORDINALITY AS a(%s, n)", strings.Join(arrays, ", "), strings.Join(names, ", ")), parameters
}

func (t Table) asJSON(parameter int) (relation string, document string, err error) {
	rows := make([][]any, t.Rows)
	for row := range rows {
		for _, c := range t.Columns {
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
	fields := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		fields[i] = fmt.Sprintf("value ->> %d AS %s", i, c.name)
	}
	encoded, err := json.Marshal(rows)
	return fmt.Sprintf("(SELECT %s, key + 1 AS n FROM json_each($%d)) AS a", strings.Join(fields, ", "), parameter), string(encoded), err
}
