package cli

import (
	"context"
	"fmt"

	"seckill/internal/app"
	"seckill/internal/platform/store"
	"seckill/internal/stock/audit"
)

type auditCommand struct {
	Provider bool `help:"Also compare the payments, refunds and disputes with those in the account of --stripe-key. It reads 100 with each request, at a fifth of --stripe-rate." env:"-"`
}

func (c auditCommand) Run(ctx context.Context, host Host, settings app.Settings) error {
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
		off := len(differences)
		if c.Provider {
			payments, err := app.CompareWithProvider(ctx, db, settings, func(difference string) {
				host.printf("%s\n", difference)
				off++
			})
			if err != nil {
				return err
			}
			host.printf("Payments compared with the provider: %d.\n", payments)
		}
		if off > 0 {
			return fmt.Errorf("the books are off; sales checked: %d, differences: %d", sales, off)
		}
		host.printf("The books balance. Sales checked: %d.\n", sales)
		return nil
	})
}
