package sim

import (
	"cmp"
	"math"
	"time"

	"seckill/test/check"
)

// reply has the fields of every payload, and those under which queries are answered.
type reply struct {
	// call is the reply as the history has it.
	call check.Call

	UserErrors []userError
	Goods      *goodsReply
	Sale       *saleReply
	Order      *orderReply
	Place      *placeReply
	Purchase   *struct {
		ID, Status string
		Order      *orderReply
		Refusal    *userError
	}
	Session *struct {
		AccessToken, RefreshToken string
		User                      identified
	}
	Captcha                     *captchaReply
	Payment                     struct{ ID, URL string }
	APIKey, Webhook, Invitation identified
	Path, Secret                string

	Results []reply
	Rows    []struct{ Problems []struct{ Error userError } }

	GoodsConnection     connection[goodsReply]
	SaleConnection      connection[saleReply]
	OrderConnection     connection[orderReply]
	FeedEventConnection connection[eventReply]
}

type userError struct{ Code, Reason string }

type identified struct{ ID string }

type connection[T any] struct {
	Nodes    []T
	PageInfo pageInfo
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   string
}

type money struct {
	Amount float64 `json:",string"`
}

func (m money) minor() int64 { return int64(math.Round(m.Amount * 100)) }

type goodsReply struct {
	ID              string
	Stock           *int
	Variants        []goodsReply
	UnassignedStock int
}

// stocks has a limited stock by its variant.
func (g goodsReply) stocks() map[string]int {
	stocks := map[string]int{}
	if len(g.Variants) == 0 && g.Stock != nil {
		stocks[""] = *g.Stock
	} else if g.UnassignedStock != 0 {
		stocks[""] = g.UnassignedStock
	}
	for _, variant := range g.Variants {
		if variant.Stock != nil {
			stocks[variant.ID] = *variant.Stock
		}
	}
	return stocks
}

type saleReply struct {
	ID, Review, Admission        string
	Goods, Merchant              identified
	Version, PerBuyerLimit, Sold int
	StartsAt, EndsAt             time.Time
	PassUntil                    *time.Time
	CaptchaKinds                 []string
	Price                        money
	Variants                     []struct {
		Variant identified
		Price   money
	}
	Totals       struct{ Revenue money }
	Draw         check.DrawReply
	ClosesAtDraw bool
	Entrants     connection[struct {
		Buyer identified
		Place placeReply
	}]
}

type orderReply struct {
	ID, Status, SKU   string
	Version, Quantity int
	PayBy             time.Time
	Total, Refunded   money
	Sale, Variant     identified
	Buyer             struct{ ID, Nickname string }
	Address           struct{ Address string }
	Shipment          struct{ TrackingNumber string }
	Payments          []paymentReply
	History           []eventReply
}

type paymentReply struct {
	check.Payment
	Amount  money
	Refunds []struct {
		check.Refund
		Amount money
	}
	Disputes []struct{ Status string }
}

type eventReply struct {
	ID, Kind, Status, Note string
	At                     time.Time
	Order                  identified
}

type placeReply struct {
	Ticket, SaleID, Status string
	Quantity               int
	JoinedAt               time.Time
	Choices                []identified
	Order                  identified
	SoldOut                bool
}

// note adds to a call what its reply showed.
func (d *day) note(c *check.Call, r reply) {
	if r.Purchase != nil {
		c.Purchase, c.Status, r.Order = r.Purchase.ID, r.Purchase.Status, r.Purchase.Order
		if r.Purchase.Refusal != nil {
			r.UserErrors = append(r.UserErrors, *r.Purchase.Refusal)
		}
	}
	if len(r.UserErrors) > 0 {
		c.Code, c.Reason = r.UserErrors[0].Code, r.UserErrors[0].Reason
	}
	for _, s := range with(r.SaleConnection.Nodes, r.Sale) {
		c.Sales = append(c.Sales, d.saleOf(s))
		for _, entrant := range s.Entrants.Nodes {
			c.Places = append(c.Places, d.placeOf(entrant.Place, entrant.Buyer.ID))
		}
	}
	for _, o := range with(r.OrderConnection.Nodes, r.Order) {
		c.Orders = append(c.Orders, d.orderOf(o))
	}
	if r.Place != nil {
		c.Places = append(c.Places, d.placeOf(*r.Place, c.Caller))
	}
	c.Events = d.eventsOf(r.FeedEventConnection.Nodes, "")
}

func with[T any](list []T, one *T) []T {
	if one != nil {
		return append(list, *one)
	}
	return list
}

func (d *day) saleOf(s saleReply) check.Sale {
	shown := check.Sale{
		ID: d.names.of("sale", s.ID), Goods: s.Goods.ID, Merchant: s.Merchant.ID, Version: s.Version, Review: s.Review,
		StartsAt: d.moment(s.StartsAt), EndsAt: d.moment(s.EndsAt), Limit: s.PerBuyerLimit, Price: s.Price.minor(),
		Line: s.Admission == "LINE", Captcha: len(s.CaptchaKinds) > 0, Sold: s.Sold,
		ClosesAtDraw: s.ClosesAtDraw, Draw: s.Draw.Since(d.history.Began),
	}
	for _, offered := range s.Variants {
		if shown.Prices == nil {
			shown.Prices = map[string]int64{}
		}
		shown.Prices[offered.Variant.ID] = offered.Price.minor()
	}
	if s.PassUntil != nil {
		shown.PassUntil = new(d.moment(*s.PassUntil))
	}
	return shown
}

func (d *day) orderOf(o orderReply) check.Order {
	return check.Order{
		ID: d.names.of("order", o.ID), Sale: o.Sale.ID, Buyer: o.Buyer.ID, BuyerErased: o.Buyer.Nickname == "Deleted user", Variant: o.Variant.ID,
		SKU: o.SKU, Units: o.Quantity, Total: o.Total.minor(), Version: o.Version, Payments: paymentsOf(o.Payments), History: d.eventsOf(o.History, o.ID),
		OrderState: check.OrderState{
			Status: o.Status, PayBy: d.moment(o.PayBy), Address: o.Address.Address, Tracking: o.Shipment.TrackingNumber, Refunded: o.Refunded.minor(),
		},
	}
}

func paymentsOf(payments []paymentReply) (all []check.Payment) {
	for _, p := range payments {
		shown := p.Payment
		shown.Amount = p.Amount.minor()
		for _, r := range p.Refunds {
			r.Refund.Amount = r.Amount.minor()
			shown.Refunds = append(shown.Refunds, r.Refund)
		}
		// A charge is disputed once, so a second dispute in the books makes a status that matches none.
		for _, dispute := range p.Disputes {
			shown.Dispute += dispute.Status
		}
		all = append(all, shown)
	}
	return all
}

func (d *day) eventsOf(events []eventReply, order string) (all []check.Event) {
	for _, e := range events {
		all = append(all, check.Event{
			ID: e.ID, Order: d.names.of("order", cmp.Or(order, e.Order.ID)), Kind: e.Kind, Status: e.Status, At: d.moment(e.At), Note: e.Note,
		})
	}
	return all
}

func (d *day) placeOf(p placeReply, buyer string) check.Place {
	shown := check.Place{
		Ticket: d.names.of("ticket", p.Ticket), Sale: p.SaleID, Buyer: buyer, Status: p.Status, Units: p.Quantity, JoinedAt: d.moment(p.JoinedAt),
		Order: p.Order.ID, SoldOut: p.SoldOut,
	}
	for _, choice := range p.Choices {
		shown.Choices = append(shown.Choices, choice.ID)
	}
	return shown
}
