package store

import (
	"context"
	"database/sql"

	"github.com/google/uuid"

	"seckill/internal/platform/text"
)

// refoldPage is how many goods are in memory, and locked, at a time.
const refoldPage = 200

// refoldSearchTexts gives all goods the search text that this program would write, which SQL cannot work out. It commits
// page by page, as the previous release is still selling, and may therefore run again after it was cut off.
func refoldSearchTexts(ctx context.Context, pool *sql.DB) error {
	for after := uuid.Nil; ; {
		page, err := readSearchTexts(ctx, pool, after)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := writeSearchTexts(ctx, pool, page); err != nil {
			return err
		}
		after = page[len(page)-1].goods
	}
}

type searchText struct {
	goods          uuid.UUID
	stored, folded string
}

func readSearchTexts(ctx context.Context, pool *sql.DB, after uuid.UUID) (page []searchText, err error) {
	rows, err := pool.QueryContext(ctx, "SELECT id, name, title, search_text FROM goods WHERE id > $1 ORDER BY id LIMIT $2", after, refoldPage)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var (
			row   searchText
			name  string
			title *string
		)
		if err := rows.Scan(&row.goods, &name, &title, &row.stored); err != nil {
			return nil, err
		}
		row.folded = text.Searchable(name, title)
		page = append(page, row)
	}
	return page, rows.Err()
}

func writeSearchTexts(ctx context.Context, pool *sql.DB, page []searchText) error {
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, row := range page {
		if row.folded == row.stored {
			continue
		}
		// Goods that were renamed since the read keep the text of their new name.
		_, err := tx.ExecContext(ctx, "UPDATE goods SET search_text = $1 WHERE id = $2 AND search_text = $3", row.folded, row.goods, row.stored)
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}
