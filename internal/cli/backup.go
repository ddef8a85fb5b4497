package cli

import (
	"context"

	"seckill/internal/app"
	"seckill/internal/identity"
	"seckill/internal/platform/store"
)

type backupCommand struct {
	File string `arg:"" help:"The file to make."`
}

func (c backupCommand) Run(ctx context.Context, host Host, settings app.Settings) error {
	return withDatabase(ctx, &settings, store.ReadAnyVersion, func(db *store.DB) error {
		err := identity.Backup(ctx, db, c.File)
		if err == nil {
			host.printf("Copied %s to %s.\n", db.Name, c.File)
		}
		return err
	})
}
