package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/goods"
	"seckill/ent/payment"
	"seckill/ent/sale"
	"seckill/ent/user"
	"seckill/internal/platform/money"
	"seckill/internal/platform/store"
	"seckill/internal/stock/rules"
)

// The body of a webhook's request. An event has the names and the nesting that
// it has in GraphQL, so that one parser serves for both.
type (
	message struct {
		Type      string      `json:"type"`
		Timestamp string      `json:"timestamp"`
		Data      messageData `json:"data"`
	}
	messageData struct {
		MerchantID uuid.UUID `json:"merchantId"`
		Events     any       `json:"events"`
	}
	eventJSON struct {
		ID     uuid.UUID `json:"id"`
		Cursor string    `json:"cursor"`
		Kind   string    `json:"kind"`
		Status string    `json:"status"`
		At     string    `json:"at"`
		Note   *string   `json:"note"`
		Order  orderJSON `json:"order"`
	}
	orderJSON struct {
		ID          uuid.UUID     `json:"id"`
		Status      string        `json:"status"`
		Version     int64         `json:"version"`
		Sale        idJSON        `json:"sale"`
		SKU         *string       `json:"sku"`
		GoodsName   string        `json:"goodsName"`
		Variant     *idJSON       `json:"variant"`
		VariantName *string       `json:"variantName"`
		VariantSKU  *string       `json:"variantSku"`
		Quantity    int           `json:"quantity"`
		UnitPrice   moneyJSON     `json:"unitPrice"`
		Total       moneyJSON     `json:"total"`
		Refunded    moneyJSON     `json:"refunded"`
		Payments    []paymentJSON `json:"payments"`
		PayBy       string        `json:"payBy"`
		Buyer       buyerJSON     `json:"buyer"`
		Address     *addressJSON  `json:"address"`
		Shipment    *shipmentJSON `json:"shipment"`
	}
	paymentJSON struct {
		Provider string    `json:"provider"`
		Status   string    `json:"status"`
		Amount   moneyJSON `json:"amount"`
		Real     bool      `json:"real"`
	}
	idJSON struct {
		ID uuid.UUID `json:"id"`
	}
	moneyJSON struct {
		Amount   money.Decimal `json:"amount"`
		Currency string        `json:"currency"`
	}
	buyerJSON struct {
		ID         uuid.UUID `json:"id"`
		Nickname   string    `json:"nickname"`
		ExternalID *string   `json:"externalId"`
	}
	addressJSON struct {
		Recipient *string `json:"recipient"`
		Phone     *string `json:"phone"`
		Address   *string `json:"address"`
	}
	shipmentJSON struct {
		Carrier        *string `json:"carrier"`
		TrackingNumber *string `json:"trackingNumber"`
	}
)

const (
	// maxBody is the size that Standard Webhooks advises. maxEvents is about how many of the smallest events fit.
	maxBody   = 20_000
	maxEvents = 36
)

// orderMessage returns the body and the end of a new message behind a position: as many events as fit, and at least one.
func (s *Service) orderMessage(ctx context.Context, merchant uuid.UUID, position, head int64) (body []byte, end int64, err error) {
	events, err := s.eventsJSON(ctx, merchant, position, min(head, position+maxEvents))
	for err == nil {
		if body, err = encode("order.events", events[len(events)-1].At, merchant, events); len(body) <= maxBody || len(events) == 1 {
			break
		}
		events = events[:max(1, min(len(events)-1, len(events)*maxBody/len(body)))]
	}
	return body, position + int64(len(events)), err
}

func encode(kind, timestamp string, merchant uuid.UUID, events any) ([]byte, error) {
	return json.Marshal(message{Type: kind, Timestamp: timestamp, Data: messageData{merchant, events}})
}

func (s *Service) eventsJSON(ctx context.Context, merchant uuid.UUID, after, last int64) ([]eventJSON, error) {
	events, err := s.read(ctx, merchant, after, last, s.db.Order.Query().
		WithBuyer(func(q *ent.UserQuery) { q.Select(user.FieldNickname, user.FieldExternalID) }).
		WithSale(func(q *ent.SaleQuery) {
			q.WithGoods(func(q *ent.GoodsQuery) { q.Select(goods.FieldSku) }).Select(sale.FieldGoodsID, sale.FieldFormerSku)
		}))
	if len(events) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("the feed has no event behind %d", after))
	}
	payments, err := s.paymentsJSON(ctx, events)
	if err != nil {
		return nil, err
	}
	shown := make([]eventJSON, len(events))
	for i, event := range events {
		shown[i] = eventJSON{
			ID: event.ID, Cursor: CursorOf(event.OrderEvent).String(), Kind: string(event.Kind),
			Status: string(event.Status), At: stamp(event.At), Note: event.Note, Order: toOrderJSON(event.Order, payments[event.OrderID]),
		}
	}
	return shown, nil
}

// paymentsJSON returns the payments whose money came, by order.
func (s *Service) paymentsJSON(ctx context.Context, events []Event) (map[uuid.UUID][]paymentJSON, error) {
	orders := make([]uuid.UUID, len(events))
	for i, event := range events {
		orders[i] = event.OrderID
	}
	paid, err := s.db.Payment.Query().Where(store.IDIn(payment.FieldOrderID, orders), payment.StatusEQ(payment.StatusPaid)).
		Order(payment.ByCreatedAt(), payment.ByID()).All(ctx)
	shown := map[uuid.UUID][]paymentJSON{}
	for _, p := range paid {
		shown[p.OrderID] = append(shown[p.OrderID], paymentJSON{p.Provider, string(p.Status), toMoneyJSON(p.Amount, p.Currency), p.Mode != payment.ModeTest})
	}
	return shown, err
}

func toMoneyJSON(minor int64, currency string) moneyJSON {
	return moneyJSON{money.Money{Minor: minor, Currency: currency}.Amount(), currency}
}

func toOrderJSON(o *ent.Order, payments []paymentJSON) orderJSON {
	price := money.Money{Minor: o.UnitPrice, Currency: o.Currency}
	unit, total := price.Amount(), price.Sum(o.Quantity)
	shown := orderJSON{
		ID: o.ID, Status: string(o.Status), Version: o.Version, Sale: idJSON{o.SaleID}, SKU: rules.SKUOf(o, o.Edges.Sale),
		GoodsName: o.GoodsName, Quantity: o.Quantity, UnitPrice: moneyJSON{unit, o.Currency}, Total: moneyJSON{total, o.Currency},
		PayBy: stamp(o.PayBy), Buyer: buyerJSON{o.BuyerID, o.Edges.Buyer.Nickname, o.Edges.Buyer.ExternalID},
		VariantName: o.VariantName, VariantSKU: o.VariantSku,
		Refunded: toMoneyJSON(o.Refunded, o.Currency), Payments: append([]paymentJSON{}, payments...),
	}
	if o.VariantID != uuid.Nil {
		shown.Variant = &idJSON{o.VariantID}
	}
	if o.Address != nil {
		shown.Address = &addressJSON{o.Recipient, o.RecipientPhone, o.Address}
	}
	if o.ShippedAt != nil {
		shown.Shipment = &shipmentJSON{o.Carrier, o.TrackingNumber}
	}
	return shown
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
