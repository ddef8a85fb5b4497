package export

import (
	"context"
	"strconv"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/sale"
	"seckill/ent/user"
	"seckill/internal/order"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/table"
	"seckill/internal/platform/text"
	"seckill/internal/stock/rules"
)

type orderSheet struct {
	service *Service
	request
	walk *order.Walk
}

// Orders opens the sheet of the orders that the query of a URL asks for.
func (s *Service) Orders(query string) (Sheet, error) {
	r, err := parse(query, "from", "to", "timeZone", "status", "saleId", "merchantId", "hasAddress", "refund", "reference", "number", "search", "buyerId")
	return &orderSheet{service: s, request: r}, err
}

// OrdersOfSale is Orders for the sale with an id.
func (s *Service) OrdersOfSale(id, query string) (Sheet, error) {
	saleID, err := uuid.Parse(text.Narrow(id))
	if err != nil {
		return nil, fault.Missing("id", "sale of yours")
	}
	r, err := parse(query, "from", "to", "timeZone", "status")
	r.filter.Sale, r.saleField = &saleID, "id"
	return &orderSheet{service: s, request: r}, err
}

func (s *orderSheet) Name() string { return s.fileName("orders") }

func (*orderSheet) Header() []string {
	return []string{
		"order_id", "status", "sku", "goods", "quantity", "unit_price", "total", "currency",
		"buyer", "recipient", "phone", "address", "carrier", "tracking_number", "created_at", "paid_at", "shipped_at",
		"variant", "variant_sku", "order_number", "sale_id", "external_id", "real", "refunded", "version",
	}
}

func (s *orderSheet) Next(ctx context.Context, caller access.Caller) (rows [][]string, more bool, err error) {
	if err := s.admit(caller, access.Orders, s.walk == nil); err != nil {
		return nil, false, err
	}
	if s.walk == nil {
		sales, err := s.service.salesOf(ctx, s.request)
		if err != nil {
			return nil, false, err
		}
		s.walk = s.filter.Walk(s.service.db, sales)
	}
	var orders []*ent.Order
	err = s.service.db.Snapshot(ctx, func(tx *ent.Tx) (err error) {
		orders, err = s.walk.Step(ctx, tx, pageSize, tx.Order.Query().
			WithBuyer(func(q *ent.UserQuery) { q.Select(user.FieldNickname, user.FieldExternalID) }).
			WithSale(func(q *ent.SaleQuery) {
				q.WithGoods(func(q *ent.GoodsQuery) { q.Select(goods.FieldSku) }).Select(sale.FieldGoodsID, sale.FieldFormerSku)
			}))
		return err
	})
	for _, o := range orders {
		rows = append(rows, s.row(o))
	}
	return rows, !s.walk.Done(), err
}

func (s *orderSheet) row(o *ent.Order) []string {
	price, refunded := money.Money{Minor: o.UnitPrice, Currency: o.Currency}, money.Money{Minor: o.Refunded, Currency: o.Currency}
	isReal := ""
	if o.PaidAt != nil {
		isReal = strconv.FormatBool(!o.Pretend)
	}
	return []string{
		o.ID.String(), string(o.Status), table.CodeCell(rules.SKUOf(o, o.Edges.Sale)), table.TextCell(&o.GoodsName),
		strconv.Itoa(o.Quantity), string(price.Amount()), string(price.Sum(o.Quantity)), o.Currency,
		table.TextCell(&o.Edges.Buyer.Nickname), table.TextCell(o.Recipient), table.CodeCell(o.RecipientPhone), table.TextCell(o.Address),
		table.TextCell(o.Carrier), table.CodeCell(o.TrackingNumber), timeCell(&o.CreatedAt, s.zone), timeCell(o.PaidAt, s.zone), timeCell(o.ShippedAt, s.zone),
		table.TextCell(o.VariantName), table.CodeCell(o.VariantSku), numberCell(o.ID), o.SaleID.String(), table.CodeCell(o.Edges.Buyer.ExternalID),
		isReal, string(refunded.Amount()), strconv.FormatInt(o.Version, 10),
	}
}
