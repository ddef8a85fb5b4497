package store

import (
	"context"
	"strings"

	"seckill/ent"
)

// Exec runs a statement that is written by hand.
func Exec(ctx context.Context, tx *ent.Tx, statement string, args ...any) error {
	_, err := tx.ExecContext(ctx, statement, args...)
	return describeStatement(err, statement)
}

// ScanRows runs a query, and calls each after it has read a row into the targets.
func ScanRows(ctx context.Context, tx *ent.Tx, query string, args []any, each func(), into ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return describeStatement(err, query)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		each()
	}
	return describeStatement(rows.Err(), query)
}

// ScanRow runs a statement that returns one row.
func ScanRow(ctx context.Context, tx *ent.Tx, query string, args []any, into ...any) error {
	return ScanRows(ctx, tx, query, args, func() {}, into...)
}

// describeStatement names a statement that has failed by its first words.
func describeStatement(err error, statement string) error {
	if err == nil {
		return nil
	}
	return Describe(err, strings.Fields(statement)[:3]...)
}
