package cli

import (
	"context"
	"fmt"

	"seckill/internal/app"
	"seckill/internal/platform/store"
	"seckill/internal/stock/audit"
)

type auditCommand struct{}

func (auditCommand) Run(ctx context.Context, host Host, settings app.Settings) error {
	return withDatabase(ctx, &settings, store.Read, func(db *store.DB) error {
		sales, differences, err := audit.All(ctx, db)
		if err != nil {
			return err
		}
		if failed, err := audit.FailedRefunds(ctx, db); err != nil {
			return err
		} else if failed > 0 {
			host.printf("Refunds that have failed for good: %d. merchantOrders(refund: FAILED) lists their orders.\n", failed)
		}
		for _, difference := range differences {
			host.printf("%s\n", difference)
		}
		if len(differences) > 0 {
			return fmt.Errorf("the books are off; sales checked: %d, differences: %d", sales, len(differences))
		}
		host.printf("The books balance. Sales checked: %d.\n", sales)
		return nil
	})
}
