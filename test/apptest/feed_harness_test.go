package apptest

import (
	"time"

	"github.com/stretchr/testify/require"
)

// feedEvent is an event as orderEvents and a webhook both give it.
type feedEvent struct {
	ID, Cursor, Kind, Status string
	At                       time.Time
	Note                     *string
	// Sale is for a sale's own event, which has no Order.
	Sale  struct{ ID string }
	Order struct {
		ID, Status, GoodsName string
		Sale                  struct{ ID string }
		SKU                   *string
		Quantity              int
		UnitPrice, Total      money
		Refunded              money
		Payments              []feedPayment
		PayBy                 time.Time
		Buyer                 struct{ ID, Nickname, ExternalID string }
		Address               *struct{ Recipient, Phone, Address string }
		Shipment              *struct{ Carrier, TrackingNumber string }
	}
}

type feedPayment struct {
	Provider, Status string
	Amount           money
	Real             bool
}

type feedPage struct {
	Nodes    []feedEvent
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

const orderEventsQuery = `query($after: String, $first: Int! = 100, $merchantId: ID) {
	orderEvents(after: $after, first: $first, merchantId: $merchantId) {
		nodes { id cursor kind status at note order {
			id status goodsName sale { id } sku quantity unitPrice { amount currency } total { amount currency } payBy
			refunded { amount currency } payments { provider status amount { amount currency } real }
			buyer { id nickname externalId } address { recipient phone address } shipment { carrier trackingNumber } } }
		pageInfo { hasNextPage endCursor } } }`

// wholeFeed is the caller's feed from its start.
func (c client) wholeFeed() []feedEvent {
	c.in.t.Helper()
	var events []feedEvent
	for after := ""; ; {
		p := must[feedPage](c, orderEventsQuery, vars{"after": after})
		events, after = append(events, p.Nodes...), p.PageInfo.EndCursor
		if !p.PageInfo.HasNextPage {
			return events
		}
	}
}

// openFeedSale puts new goods of the merchant's on sale, with no limit for a buyer.
func (s *shop) openFeedSale(merchant client, sku string) sale {
	s.t.Helper()
	return s.openSaleOf(merchant.createGoods(vars{"sku": sku}), 1000, vars{"perBuyerLimit": nil})
}

// feedSteps take an order from unpaid to shipped. They are for the merchant, and each leaves one event.
var feedSteps = []string{
	`mutation($id: ID!) { setOrderAddress(id: $id, input: {recipient: "Front desk", phone: "+8613800138000", address: "1 Tea Street\n<Floor 2>"}) { ` + userErrorFields + ` } }`,
	`mutation($id: ID!) { markOrderPaid(id: $id, reference: "till 1", amount: {amount: "9.90", currency: "CNY"}) { ` + userErrorFields + ` } }`,
	`mutation($id: ID!) { shipOrder(id: $id, carrier: "Post", trackingNumber: "T1") { ` + userErrorFields + ` } }`,
}

func (c client) runFeedSteps(orderID string) {
	c.in.t.Helper()
	for _, step := range feedSteps {
		require.Zero(c.in.t, c.objection(step, vars{"id": orderID}))
	}
}

func feedIDs(events []feedEvent) []string {
	ids := make([]string, len(events))
	for i, event := range events {
		ids[i] = event.ID
	}
	return ids
}
