package cli

import (
	"context"

	"seckill/internal/app"
	"seckill/internal/platform/store"
)

type migrateCommand struct{}

func (migrateCommand) Run(ctx context.Context, host Host, settings app.Settings) error {
	return withDatabase(ctx, &settings, store.Upgrade, func(db *store.DB) error {
		host.printf("The schema is up to date: %s.\n", db.Name)
		return nil
	})
}
