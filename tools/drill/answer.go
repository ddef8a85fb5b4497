package main

import (
	"math"
	"time"

	"seckill/internal/apiclient"
	"seckill/test/check"
)

// What is read under faults needs no query beside the one that the call is there to make.
const (
	refusalFields  = `userErrors { code reason }`
	orderFields    = `id version status payBy address { address } shipment { trackingNumber }`
	orderPayload   = `{ order { ` + orderFields + ` } ` + refusalFields + ` }`
	purchaseFields = `id status order { ` + orderFields + ` } refusal { code reason }`
	placeFields    = `ticket status joinedAt soldOut order { id }`
	saleFields     = `id version review admission startsAt endsAt passUntil perBuyerLimit price { amount } sold closesAtDraw draw { ` + check.DrawFields + ` }`
	salePayload    = `{ sale { ` + saleFields + ` } ` + refusalFields + ` }`
)

// answer holds what the drill reads from the payload of any mutation, or from the whole reply to anything else.
type answer struct {
	Path, Secret string
	Session      struct {
		AccessToken string
		User        withID
	}
	Goods struct {
		ID       string
		Variants []withID
	}
	Sale     *saleAnswer
	Order    *orderAnswer
	Place    *placeAnswer
	Purchase *struct {
		ID, Status string
		Order      *orderAnswer
		Refusal    *refusal
	}
	Payment    struct{ URL string }
	UserErrors []refusal

	MerchantOrders page[orderAnswer]
	OrderEvents    page[eventAnswer]
}

type (
	withID  struct{ ID string }
	refusal struct{ Code, Reason string }
	money   struct {
		Amount float64 `json:",string"`
	}
)

func (m money) fen() int64 { return int64(math.Round(100 * m.Amount)) }

type page[Node any] struct {
	Nodes    []Node
	PageInfo pageInfo
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   *string
}

type saleAnswer struct {
	check.Sale
	Admission                        string
	StartsAt, EndsAt                 time.Time
	PassUntil                        *time.Time
	Price                            money
	PerBuyerLimit, Remaining, Unpaid int
	Draw                             check.DrawReply
	Entrants                         page[struct {
		Buyer withID
		Place placeAnswer
	}]
}

type orderAnswer struct {
	check.Order
	Quantity      int
	PayBy         time.Time
	Total         money
	Sale, Variant withID
	Buyer         struct{ ID, Nickname string }
	Address       struct{ Address string }
	Shipment      struct{ TrackingNumber string }
}

type eventAnswer struct {
	check.Event
	Order withID
}

type placeAnswer struct {
	Ticket, Status string
	JoinedAt       time.Time
	Quantity       int
	Choices        []withID
	Order          withID
	SoldOut        bool
}

// note adds to a call what its answer showed.
func (n *historyWriter) note(c *check.Call, got answer) {
	if p := got.Purchase; p != nil {
		c.Purchase, c.Status, got.Order = p.ID, p.Status, p.Order
		if p.Status == apiclient.Refused {
			got.UserErrors = append(got.UserErrors, *p.Refusal)
		}
	}
	if len(got.UserErrors) > 0 {
		c.Code, c.Reason = got.UserErrors[0].Code, got.UserErrors[0].Reason
	}
	if got.Order != nil {
		c.Orders = append(c.Orders, n.order(*got.Order))
	}
	for _, o := range got.MerchantOrders.Nodes {
		c.Orders = append(c.Orders, n.order(o))
	}
	if got.Place != nil {
		// A buyer's place is held to what they asked for.
		c.Places = append(c.Places, n.place(*got.Place, check.Place{Sale: c.Sale, Buyer: c.Caller, Units: c.Units, Choices: c.Variants}))
	}
	if got.Sale == nil {
		return
	}
	if c.Sales = append(c.Sales, n.sale(*got.Sale)); c.Field == "submitSale" {
		c.Made = got.Sale.ID
	}
	for _, e := range got.Sale.Entrants.Nodes {
		c.Places = append(c.Places, n.place(e.Place, check.Place{Sale: c.Sale, Buyer: e.Buyer.ID, Units: e.Place.Quantity, Choices: idsOf(e.Place.Choices)}))
	}
}

func (n *historyWriter) sale(got saleAnswer) check.Sale {
	s := got.Sale
	s.StartsAt, s.EndsAt, s.Draw = n.at(got.StartsAt), n.at(got.EndsAt), got.Draw.Since(n.Began)
	s.Limit, s.Price, s.Line = got.PerBuyerLimit, got.Price.fen(), got.Admission == "LINE"
	if got.PassUntil != nil {
		s.PassUntil = new(n.at(*got.PassUntil))
	}
	return s
}

func (n *historyWriter) order(got orderAnswer) check.Order {
	o := got.Order
	o.Sale, o.Variant, o.Units, o.Total = got.Sale.ID, got.Variant.ID, got.Quantity, got.Total.fen()
	o.Buyer, o.BuyerErased = got.Buyer.ID, got.Buyer.Nickname == "Deleted user"
	o.PayBy, o.Address, o.Tracking = n.at(got.PayBy), got.Address.Address, got.Shipment.TrackingNumber
	return o
}

func (n *historyWriter) place(got placeAnswer, p check.Place) check.Place {
	p.Ticket, p.Status, p.JoinedAt = got.Ticket, got.Status, n.at(got.JoinedAt)
	p.Order, p.SoldOut = got.Order.ID, got.SoldOut
	return p
}

func idsOf(things []withID) (ids []string) {
	for _, thing := range things {
		ids = append(ids, thing.ID)
	}
	return ids
}
