package graph

import (
	"cmp"
	"context"
	"time"

	"seckill/graph/model"
	"seckill/internal/catalog"
	"seckill/internal/order"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/table"
)

func (r queryResolver) SalesTable(ctx context.Context, timeZone string, language model.TableLanguage, startsFrom, startsBefore *time.Time,
	goodsID, merchantID *string,
) (string, error) {
	goods, err := parseOptionalID("goodsId", goodsID)
	merchant, merchantErr := parseOptionalID("merchantId", merchantID)
	if err := cmp.Or(err, merchantErr); err != nil {
		return "", err
	}
	return r.Catalog.SalesTable(ctx, callerOf(ctx), catalog.SalesCopy{
		TimeZone: timeZone, Chinese: language == model.TableLanguageZh, StartsFrom: startsFrom, StartsBefore: startsBefore, Goods: goods, Merchant: merchant,
	})
}

func (queryResolver) SalesTableTemplate(_ context.Context, language model.TableLanguage) (string, error) {
	return catalog.SalesTemplate(language == model.TableLanguageZh)
}

func (r mutationResolver) ImportSales(ctx context.Context, input model.ImportSalesInput) (*model.ImportSalesPayload, error) {
	imported, err := r.Catalog.ImportSales(ctx, callerOf(ctx), catalog.SalesImport{
		Table: input.Table, TimeZone: input.TimeZone, Currency: *cmp.Or(input.Currency, new("")), Preview: input.Preview,
	})
	if err != nil {
		userErrors, err := refusals(err)
		return &model.ImportSalesPayload{UserErrors: userErrors}, err
	}
	rows := convertAll(imported.Rows, func(row *catalog.SaleRow) *model.SaleRow {
		shown := &model.SaleRow{
			Row: *convertNumber[int32](&row.Number), Changes: row.Changes, Sku: nullIfEmpty(row.SKU), Name: nullIfEmpty(row.Name), Variant: nullIfEmpty(row.Variant),
			Price: row.UnitPrice, Units: convertNumber[int32](row.Units), StartsAt: row.StartsAt, EndsAt: row.EndsAt, Problems: toProblems(imported.Table, row.Row),
		}
		if row.SaleID != nil {
			shown.SaleID = new(row.SaleID.String())
		}
		if len(row.Problems) == 0 {
			shown.Action, shown.GoodsAction = new(model.RowAction(row.Action)), new(model.RowAction(row.GoodsAction))
		}
		return shown
	})
	return &model.ImportSalesPayload{Saved: imported.Saved, Rows: rows, IgnoredColumns: imported.Table.Ignored}, nil
}

func (r mutationResolver) ShipOrders(ctx context.Context, input model.ShipOrdersInput) (*model.ShipOrdersPayload, error) {
	read, listed, err := r.Orders.ShipAll(ctx, callerOf(ctx), order.ShipList{
		Table: input.Table, Carrier: *cmp.Or(input.Carrier, new("")), Correct: input.Correct, ShareTracking: input.ShareTracking, Preview: input.Preview,
	})
	if err != nil {
		userErrors, err := refusals(err)
		return &model.ShipOrdersPayload{UserErrors: userErrors}, err
	}
	rows := convertAll(listed, func(row *order.ShipRow) *model.ShipmentRow {
		shown := &model.ShipmentRow{
			Row: *convertNumber[int32](&row.Number), OrderNumber: nullIfEmpty(row.Named), Problems: toProblems(read, row.Row),
			Carrier: nullIfEmpty(row.Carrier), TrackingNumber: nullIfEmpty(row.TrackingNumber),
		}
		if o := row.Order; o != nil {
			shown.OrderID, shown.OrderNumber, shown.Recipient = new(o.ID.String()), new(order.NumberOf(o.ID)), o.Recipient
		}
		if len(row.Problems) == 0 {
			shown.Action = new(model.ShipmentAction(row.Action))
		}
		return shown
	})
	return &model.ShipOrdersPayload{Rows: rows, IgnoredColumns: read.Ignored}, nil
}

func toProblems(of *table.Table, row *table.Row) []*model.RowProblem {
	return convertAll(row.Problems, func(problem *fault.Error) *model.RowProblem {
		return &model.RowProblem{Column: nullIfEmpty(of.Header(problem.Field)), Error: toUserError(problem)}
	})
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
