package graph

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"seckill/ent"
	"seckill/ent/column"
	entorder "seckill/ent/order"
	entpayment "seckill/ent/payment"
	entsale "seckill/ent/sale"
	"seckill/graph/generated"
	"seckill/graph/model"
	"seckill/internal/catalog"
	"seckill/internal/order"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/idempotency"
	"seckill/internal/platform/money"
	"seckill/internal/platform/page"
	"seckill/internal/stock/rules"
)

func (r queryResolver) MyGoods(ctx context.Context, first int32, after, search, merchantID *string) (*model.GoodsConnection, error) {
	request, err := page.Parse(int(first), after)
	merchant, merchantErr := parseOptionalID("merchantId", merchantID)
	if err := cmp.Or(err, merchantErr); err != nil {
		return nil, err
	}
	return r.goodsConnection(r.Catalog.MerchantGoods(ctx, callerOf(ctx), request, merchant, search))
}

func (r queryResolver) MySales(ctx context.Context, first int32, after *string,
	review []model.ReviewStatus, status []model.SaleStatus, goodsID, merchantID *string,
) (*model.SaleConnection, error) {
	request, err := page.Parse(int(first), after)
	goods, goodsErr := parseOptionalID("goodsId", goodsID)
	merchant, merchantErr := parseOptionalID("merchantId", merchantID)
	if err := cmp.Or(err, goodsErr, merchantErr); err != nil {
		return nil, err
	}
	return r.saleConnection(r.Catalog.MerchantSales(ctx, callerOf(ctx), request, catalog.SaleFilter{
		Merchant: merchant, Goods: goods,
		Reviews: convertEnums[entsale.Review](review), Statuses: convertEnums[catalog.Status](status),
	}))
}

func (r queryResolver) MerchantOrders(ctx context.Context, first int32, after *string,
	status []model.OrderStatus, saleID, buyerID *string, hasAddress *bool, merchantID *string, refund *model.RefundStatus,
	reference, number, search *string, createdFrom, createdBefore *time.Time, oldestFirst bool,
) (*model.OrderConnection, error) {
	request, err := page.Parse(int(first), after)
	sale, saleErr := parseOptionalID("saleId", saleID)
	buyer, buyerErr := parseOptionalID("buyerId", buyerID)
	merchant, merchantErr := parseOptionalID("merchantId", merchantID)
	if err := cmp.Or(err, saleErr, buyerErr, merchantErr); err != nil {
		return nil, err
	}
	return orderConnection(r.Orders.OfMerchant(ctx, callerOf(ctx), request, order.Filter{
		Statuses: convertEnums[entorder.Status](status), Sale: sale, Reference: reference, Number: number, Search: search, OldestFirst: oldestFirst,
		Merchant: merchant, Buyer: buyer, HasAddress: hasAddress, Refund: (*entpayment.Refund)(refund), CreatedFrom: createdFrom, CreatedBefore: createdBefore,
	}))
}

func (r queryResolver) OrdersToShip(ctx context.Context, saleID, merchantID *string) (int32, error) {
	sale, err := parseOptionalID("saleId", saleID)
	merchant, merchantErr := parseOptionalID("merchantId", merchantID)
	if err := cmp.Or(err, merchantErr); err != nil {
		return 0, err
	}
	count, err := r.Orders.ToShip(ctx, callerOf(ctx), order.Filter{Sale: sale, Merchant: merchant})
	return int32(count), err
}

func (r mutationResolver) UpdateGoods(ctx context.Context, id string, input model.GoodsChanges) (*model.GoodsPayload, error) {
	edit := func(g *catalog.NewGoods) error {
		if input.StockChange != nil && len(g.Variants) > 0 {
			return fault.Invalid("stockChange", "VARIANT_NEEDED", "must be sent for a variant, as these goods have variants")
		}
		currency := g.Price.Currency
		patchOptional(&g.SKU, input.Sku)
		patchOptional(&g.Title, input.Title)
		patchOptional(&g.Detail, input.Detail)
		patchOptional(&g.ImageURL, input.ImageURL)
		return fault.All(patch("name", &g.Name, input.Name, asSent), patch("price", &g.Price, input.Price, readPrice),
			patchStock("", &g.Stock, input.Stock, input.StockChange), patchVariants(g, input.Variants, currency))
	}
	// The arguments as they were sent have no field that the caller left out, so a later release hashes them alike.
	sent := graphql.GetFieldContext(ctx).Field.ArgumentMap(graphql.GetOperationContext(ctx).Variables)
	call, err := idempotency.New(input.IdempotencyKey, sent)
	if err != nil {
		return r.goodsPayload(nil, err)
	}
	return r.goodsPayload(byIDWith(ctx, id, catalog.GoodsEdit{Apply: edit, Call: call}, r.Catalog.UpdateGoods))
}

func (r mutationResolver) UpdateSale(ctx context.Context, id string, input model.SaleChanges, version *int32) (*model.SalePayload, error) {
	edit := func(t *rules.Terms) error {
		currency := t.Price.Currency
		priceErr := patch("price", &t.Price, input.Price, readPrice)
		if t.Price.Currency != currency && input.Variants == nil && slices.ContainsFunc(t.Variants, func(v column.SaleVariant) bool { return v.Price != nil }) {
			priceErr = errPricesInOldCurrency
		}
		if input.Variants != nil {
			variants, err := parseSaleVariants(input.Variants, t.Price.Currency)
			if err != nil {
				return fault.All(priceErr, err)
			}
			if t.Variants = variants; len(variants) > 0 {
				t.Stock = variants.Sum().Stock
			}
		}
		patchOptionalNumber(&t.PerBuyerLimit, input.PerBuyerLimit)
		startsAt, endsAt := t.StartsAt, t.EndsAt
		err := fault.All(
			priceErr,
			patch("stock", &t.Stock, input.Stock, readNumber),
			patch("startsAt", &startsAt, input.StartsAt, asSent),
			patch("endsAt", &endsAt, input.EndsAt, asSent),
			patch("payWithinSeconds", &t.PayWithinSeconds, input.PayWithinSeconds, readNumber),
			patchCaptchaKinds(&t.CaptchaKinds, input.CaptchaKinds),
			patch("closesAtDraw", &t.ClosesAtDraw, input.ClosesAtDraw, asSent),
			patch("admission", &t.Admission, input.Admission, readAdmission))
		if t.Move(startsAt, endsAt); input.PassUntil.IsSet() {
			t.SetPassUntil(input.PassUntil.Value())
		}
		return err
	}
	return r.salePayload(byIDWith(ctx, id, catalog.TermsEdit{Apply: edit, Seen: convertNumber[int](version)}, r.Catalog.UpdateSale))
}

func (r mutationResolver) WithdrawSale(ctx context.Context, id string) (*model.SalePayload, error) {
	return r.salePayload(byID(ctx, id, r.Catalog.WithdrawSale))
}

func (r mutationResolver) ResubmitSale(ctx context.Context, id string, version *int32) (*model.SalePayload, error) {
	return r.salePayload(byIDWith(ctx, id, convertNumber[int](version), r.Catalog.ResubmitSale))
}

func (r mutationResolver) RescheduleSale(ctx context.Context, id string, startsAt, endsAt time.Time, version *int32) (*model.SalePayload, error) {
	move := catalog.Move{Window: catalog.Window{StartsAt: startsAt, EndsAt: endsAt}, Seen: convertNumber[int](version)}
	return r.salePayload(byIDWith(ctx, id, move, r.Catalog.RescheduleSale))
}

func (r mutationResolver) EndSale(ctx context.Context, id string) (*model.SalePayload, error) {
	return r.salePayload(byID(ctx, id, r.Catalog.EndSale))
}

func (r saleResolver) Merchant(ctx context.Context, sale *model.Sale) (*model.Buyer, error) {
	if err := requireInsight(ctx, sale); err != nil {
		return nil, err
	}
	return r.person(ctx, sale.Row.MerchantID, sale.Row.MerchantID)
}

func (r saleResolver) Totals(ctx context.Context, sale *model.Sale) (*model.SaleTotals, error) {
	totals, err := r.Catalog.Totals(ctx, callerOf(ctx), sale.Row)
	if totals == nil {
		return nil, err
	}
	// Units that are sold and released over and over could outgrow an Int.
	units := func(status entorder.Status) int32 { return int32(min(totals.Units[status], math.MaxInt32)) }
	return &model.SaleTotals{
		Paid: int32(totals.Paid()), Held: units(entorder.StatusHeld), ToShip: units(entorder.StatusPaid), Unpaid: units(entorder.StatusUnpaid),
		Expired: units(entorder.StatusExpired), Cancelled: units(entorder.StatusCancelled), Refunded: units(entorder.StatusRefunded),
		Free: int32(totals.Sale.Remaining), Returned: int32(totals.Sale.Returned),
		Revenue: &model.Revenue{Amount: totals.Revenue(), Currency: totals.Sale.Currency},
	}, err
}

func (r saleResolver) History(ctx context.Context, sale *model.Sale) ([]*model.SaleEvent, error) {
	history, err := r.Catalog.History(ctx, callerOf(ctx), sale.Row)
	return convertAll(history, func(event *ent.SaleEvent) *model.SaleEvent {
		return &model.SaleEvent{
			Row: event, ID: event.ID.String(), Kind: model.SaleEventKind(event.Kind), At: event.At,
			Note: event.Note, NoteValues: convertAll(event.NoteValues, toNamedValue),
		}
	}), err
}

type saleEventResolver struct{ *resolver }

func (r *resolver) SaleEvent() generated.SaleEventResolver { return saleEventResolver{r} }

func (r saleEventResolver) Actor(ctx context.Context, event *model.SaleEvent) (*model.Buyer, error) {
	if event.Row.ActorID == nil {
		return nil, nil
	}
	sale, err := r.Catalog.Sale(ctx, event.Row.SaleID)
	if sale == nil {
		return nil, err
	}
	return r.person(ctx, *event.Row.ActorID, sale.MerchantID)
}

// patch applies an input field that may be left out, but not null.
func patch[Value, Sent any](field string, value *Value, sent graphql.Omittable[*Sent], read func(Sent) (Value, error)) (err error) {
	if !sent.IsSet() {
		return nil
	}
	if sent.Value() == nil {
		return fault.Invalid(field, "NULL", "cannot be null; leave it out to keep it")
	}
	*value, err = read(*sent.Value())
	return err
}

func asSent[Value any](sent Value) (Value, error) { return sent, nil }
func readAdmission(sent model.Admission) (entsale.Admission, error) {
	return entsale.Admission(sent), nil
}
func readNumber(sent int32) (int, error)                   { return int(sent), nil }
func readPrice(sent model.MoneyInput) (money.Money, error) { return parsePrice(&sent) }

// patchOptional applies an input field that null clears.
func patchOptional[Value any](value **Value, sent graphql.Omittable[*Value]) {
	if sent.IsSet() {
		*value = sent.Value()
	}
}

func patchOptionalNumber(value **int, sent graphql.Omittable[*int32]) {
	if sent.IsSet() {
		*value = convertNumber[int](sent.Value())
	}
}
