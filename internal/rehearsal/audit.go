package rehearsal

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"seckill/ent/order"
	"seckill/internal/stock/audit"
)

// audit checks the sale, and compares its orders with the ones that buyers were told of.
func (r Runner) audit(ctx context.Context, saleID uuid.UUID, told []string) ([]string, error) {
	audited, err := audit.Sale(ctx, r.DB, saleID)
	if err != nil {
		return nil, err
	}
	var differences []string
	for _, difference := range audited {
		differences = append(differences, difference.Problem)
	}

	stored, err := r.DB.Order.Query().Where(order.SaleID(saleID)).IDs(ctx)
	if err != nil {
		return nil, err
	}
	missing, unclaimed := compare(told, uuid.UUIDs(stored).Strings())
	if missing > 0 {
		differences = append(differences, fmt.Sprintf("%d buyers were told ORDERED, but have no order stored", missing))
	}
	if unclaimed > 0 {
		differences = append(differences, fmt.Sprintf("%d orders are stored that no buyer was told of", unclaimed))
	}
	return differences, nil
}

// compare counts the ids that buyers were told and the record lacks, and the other way round. An id serves one buyer.
func compare(told, record []string) (missing, unclaimed int) {
	left := make(map[string]bool, len(record))
	for _, id := range record {
		left[id] = true
	}
	for _, id := range told {
		if !left[id] {
			missing++
		}
		delete(left, id)
	}
	return missing, len(left)
}
