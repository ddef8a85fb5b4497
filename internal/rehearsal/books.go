package rehearsal

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"seckill/ent/order"
)

// checkBooks audits the sale, and compares its orders with the ones that buyers were told of.
func (b Backstage) checkBooks(ctx context.Context, saleID uuid.UUID, told []string) ([]string, error) {
	audited, err := b.Ledger.AuditSale(ctx, saleID)
	if err != nil {
		return nil, err
	}
	var differences []string
	for _, difference := range audited {
		differences = append(differences, difference.Problem)
	}

	stored, err := b.DB.Order.Query().Where(order.SaleID(saleID)).IDs(ctx)
	if err != nil {
		return nil, err
	}
	unclaimed := make(map[string]bool, len(stored))
	for _, id := range stored {
		unclaimed[id.String()] = true
	}
	missing := 0
	for _, id := range told {
		if !unclaimed[id] {
			missing++
		}
		delete(unclaimed, id)
	}
	if missing > 0 {
		differences = append(differences, fmt.Sprintf("%d buyers were told ORDERED, but have no order stored", missing))
	}
	if len(unclaimed) > 0 {
		differences = append(differences, fmt.Sprintf("%d orders are stored that no buyer was told of", len(unclaimed)))
	}
	return differences, nil
}
