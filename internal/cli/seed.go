package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"

	"seckill/internal/app"
	"seckill/internal/demo"
)

type seedCommand struct{}

// Run makes up a password, as a staging shop may be within anyone's reach.
func (seedCommand) Run(ctx context.Context, host Host, settings app.Settings, log *slog.Logger) error {
	return withApp(ctx, settings, app.AddingUsers, log, func(a *app.App) error {
		if used, err := a.DB.User.Query().Exist(ctx); used || err != nil {
			return cmp.Or(err, errors.New("the database already holds a shop, so nothing was added; seed only fills an empty one"))
		}
		shop, err := demo.Stock(ctx, a.Accounts, a.Catalog, a.PublicURL(), rand.Text())
		if err != nil {
			return err
		}
		out := json.NewEncoder(host.Stdout)
		out.SetIndent("", "  ")
		return out.Encode(shop)
	})
}
