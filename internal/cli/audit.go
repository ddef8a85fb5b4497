package cli

import (
	"context"
	"fmt"
	"log/slog"

	"seckill/internal/app"
)

type auditCommand struct{}

func (auditCommand) Run(ctx context.Context, settings app.Settings, log *slog.Logger) error {
	return withApp(ctx, settings, log, func(a *app.App) error {
		sales, differences, err := a.Ledger.Audit(ctx)
		if err != nil {
			return err
		}
		for _, difference := range differences {
			fmt.Println(difference)
		}
		if len(differences) > 0 {
			return fmt.Errorf("the books are off; sales checked: %d, differences: %d", sales, len(differences))
		}
		fmt.Printf("The books balance. Sales checked: %d.\n", sales)
		return nil
	})
}
