package graph

import (
	"context"
	"time"

	"seckill/graph/model"
	"seckill/internal/platform/fault"
)

var errNoTables = fault.New(fault.BadUserInput, "This build does not read tables yet.")

func (r queryResolver) SalesTable(context.Context, string, model.TableLanguage, *time.Time, *time.Time, *string, *string) (string, error) {
	return "", errNoTables
}

func (r queryResolver) SalesTableTemplate(context.Context, model.TableLanguage) (string, error) {
	return "", errNoTables
}

func (r mutationResolver) ImportSales(context.Context, model.ImportSalesInput) (*model.ImportSalesPayload, error) {
	return nil, errNoTables
}

func (r mutationResolver) ShipOrders(context.Context, model.ShipOrdersInput) (*model.ShipOrdersPayload, error) {
	return nil, errNoTables
}

// maxApprovals keeps a call of approveSales, which is a transaction for each, within its deadline.
const maxApprovals = 500

func (r mutationResolver) ApproveSales(ctx context.Context, sales []*model.ReviewedSaleInput) (*model.ApproveSalesPayload, error) {
	if len(sales) > maxApprovals {
		userErrors, err := refusals(fault.Invalid("sales", "TOO_MANY", "must be at most {max}", maxApprovals))
		return &model.ApproveSalesPayload{UserErrors: userErrors}, err
	}
	var payload model.ApproveSalesPayload
	for _, reviewed := range sales {
		result, err := r.ApproveSale(ctx, reviewed.ID, &reviewed.Version)
		if err != nil {
			return nil, err
		}
		payload.Results = append(payload.Results, result)
	}
	return &payload, nil
}
