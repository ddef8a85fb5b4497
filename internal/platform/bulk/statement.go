package bulk

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"seckill/ent"
	"seckill/internal/platform/store"
)

// Statement is SQL with its arguments. Its text numbers them from $1.
type Statement struct {
	Text string
	Args []any
	// Table, unless it has no columns, takes the place of the text's %s.
	Table Table
}

// Value is one that all rows of a batch have.
type Value struct {
	Name  string
	Value any
}

// Expression is a Value that the database works out. It is SQL, and so never holds what a user has sent.
type Expression string

// Insert stores a batch whose columns are named as those of the table.
func Insert(into string, batch Table, values ...Value) Statement {
	var names, sources []string
	var args []any
	for _, c := range batch.Columns {
		names, sources = append(names, c.name), append(sources, c.name)
	}
	for _, v := range values {
		source, isSQL := v.Value.(Expression)
		if !isSQL {
			args = append(args, v.Value)
			source = Expression("$" + strconv.Itoa(len(args)))
		}
		names, sources = append(names, v.Name), append(sources, string(source))
	}
	return Statement{fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %%s", into, strings.Join(names, ", "), strings.Join(sources, ", ")), args, batch}
}

// Update sets and clears, in the row with some id, the fields that one of ent's builders was given.
func Update(table string, id any, change ent.Mutation) Statement {
	var sets []string
	args := []any{id}
	for _, name := range change.Fields() {
		value, _ := change.Field(name)
		args = append(args, value)
		sets = append(sets, name+" = $"+strconv.Itoa(len(args)))
	}
	for _, name := range slices.Sorted(slices.Values(change.ClearedFields())) {
		sets = append(sets, name+" = NULL")
	}
	return Statement{Text: "UPDATE " + table + " SET " + strings.Join(sets, ", ") + " WHERE id = $1", Args: args}
}

// bind puts the table in its place, and appends its parameters.
func (s Statement) bind(db *store.DB) (text string, args []any, err error) {
	switch first := len(s.Args) + 1; {
	case len(s.Table.Columns) == 0:
		return s.Text, s.Args, nil
	case db.Postgres:
		relation, arrays := s.Table.asArrays(first)
		return fmt.Sprintf(s.Text, relation), slices.Concat(s.Args, arrays), nil
	default:
		relation, document, err := s.Table.asJSON(first)
		return fmt.Sprintf(s.Text, relation), append(slices.Clip(s.Args), document), err
	}
}

// Query runs the statement, and calls each after it has read a row into the targets.
func (s Statement) Query(ctx context.Context, db *store.DB, tx *ent.Tx, each func(), into ...any) error {
	text, args, err := s.bind(db)
	if err != nil {
		return err
	}
	return store.ScanRows(ctx, tx, text, args, each, into...)
}

var parameter = regexp.MustCompile(`\$\d+`)

// Exec runs inserts, updates and deletions in their order. On Postgres they are one statement, and so one round trip.
// None of them may therefore need what another writes but through Returned, and no two may write one row.
func Exec(ctx context.Context, db *store.DB, tx *ent.Tx, statements ...Statement) error {
	var parts, waits []string
	var all []any
	for i, s := range statements {
		text, args, err := s.bind(db)
		if err == nil && (!db.Postgres || len(statements) == 1) {
			err = store.Exec(ctx, tx, text, args...)
		} else if err == nil {
			text = parameter.ReplaceAllStringFunc(text, func(own string) string {
				n, _ := strconv.Atoi(own[1:])
				return "$" + strconv.Itoa(len(all)+n)
			})
			// Postgres runs a part when the main query first reads from it.
			parts, waits = append(parts, fmt.Sprintf("w%d AS (%s)", i, returning(text))), append(waits, fmt.Sprintf("(SELECT COUNT(*) FROM w%d)", i))
			all = append(all, args...)
		}
		if err != nil {
			return err
		}
	}
	if len(parts) == 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, "WITH "+strings.Join(parts, ",\n")+"\nSELECT "+strings.Join(waits, ", "), all...)
	return store.Describe(err, "write a batch")
}

func returning(text string) string {
	if strings.Contains(text, "RETURNING") {
		return text
	}
	return text + " RETURNING 1"
}

// Returned is how the statement at some index of those given to Exec can be read by a later one on Postgres.
func Returned(index int) string { return "w" + strconv.Itoa(index) }
