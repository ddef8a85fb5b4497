package ledger

import (
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
)

// column is one column of a batch. Its values are ids, numbers or enum words, and so need no escaping.
type column struct {
	name, sqlType string
	appendValue   func(to []byte, row int) []byte
}

func idColumn(name string, value func(row int) uuid.UUID) column {
	return column{name, "uuid", func(to []byte, row int) []byte {
		id := value(row)
		for _, group := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
			to = append(hex.AppendEncode(to, group), '-')
		}
		return hex.AppendEncode(to, id[10:])
	}}
}

func numberColumn[Number int | int64](name string, value func(row int) Number) column {
	return column{name, "bigint", func(to []byte, row int) []byte { return strconv.AppendInt(to, int64(value(row)), 10) }}
}

func enumColumn[Enum ~string](name string, value func(row int) Enum) column {
	return column{name, "text", func(to []byte, row int) []byte { return strconv.AppendQuote(to, string(value(row))) }}
}

// table is a batch as a statement sees it: the relation a, with the given columns and n, which counts from 1.
// It travels as a few parameters, where ent would bind every value.
type table struct {
	rows    int
	columns []column
}

// bind puts the table in place of the statement's %s, and appends its parameters to args.
func (l *Ledger) bind(statement string, t table, args []any) (string, []any) {
	names, sources := make([]string, len(t.columns)), make([]string, len(t.columns))
	if l.db.Postgres {
		for i, c := range t.columns {
			array := append(make([]byte, 0, 38*t.rows), '{')
			for row := range t.rows {
				array = append(c.appendValue(array, row), ',')
			}
			args = append(args, string(closeList(array, '}')))
			names[i], sources[i] = c.name, fmt.Sprintf("$%d::%s[]", len(args), c.sqlType)
		}
		return fmt.Sprintf(statement, "unnest("+strings.Join(sources, ", ")+") WITH ORDINALITY AS a("+strings.Join(names, ", ")+", n)"), args
	}

	rows := []byte{'['}
	for row := range t.rows {
		rows = append(rows, '[')
		for _, c := range t.columns {
			if c.sqlType == "uuid" {
				rows = append(c.appendValue(append(rows, '"'), row), '"', ',')
			} else {
				rows = append(c.appendValue(rows, row), ',')
			}
		}
		rows = append(closeList(rows, ']'), ',')
	}
	for i, c := range t.columns {
		sources[i] = fmt.Sprintf("value ->> %d AS %s", i, c.name)
	}
	args = append(args, string(closeList(rows, ']')))
	return fmt.Sprintf(statement, fmt.Sprintf("(SELECT %s, key + 1 AS n FROM json_each($%d)) AS a", strings.Join(sources, ", "), len(args))), args
}

func closeList(list []byte, bracket byte) []byte {
	if list[len(list)-1] == ',' {
		list = list[:len(list)-1]
	}
	return append(list, bracket)
}

// exec runs a statement over a batch.
func (l *Ledger) exec(ctx context.Context, tx *ent.Tx, statement string, t table, args ...any) error {
	statement, args = l.bind(statement, t, args)
	_, err := tx.ExecContext(ctx, statement, args...)
	return err
}

// scanRows runs a query, and calls each after it has read a row into the targets.
func scanRows(ctx context.Context, tx *ent.Tx, query string, args []any, each func(), into ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		each()
	}
	return rows.Err()
}

// scanRow runs a statement that returns one row.
func scanRow(ctx context.Context, tx *ent.Tx, query string, args []any, into ...any) error {
	return scanRows(ctx, tx, query, args, func() {}, into...)
}
