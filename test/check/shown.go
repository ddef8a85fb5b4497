package check

import (
	"cmp"
	"fmt"
	"time"
)

// Goods are goods as a reply showed them.
type Goods struct {
	ID, Merchant string
	// Stock has the units outside every sale, by variant. Those of no variant have the empty key. An unlimited stock is left out.
	Stock map[string]int
}

// Sale is a sale as a reply showed it.
type Sale struct {
	ID, Goods string
	// Merchant is needed only in History.Sales.
	Merchant         string `json:",omitzero"`
	Version          int
	Review           string
	StartsAt, EndsAt Moment
	PassUntil        *Moment `json:",omitzero"`
	// Limit is per buyer, and zero for none.
	Limit         int
	Price         int64
	Line, Captcha bool `json:",omitzero"`
	Sold          int
	// Prices has what each variant costs, if that was read.
	Prices map[string]int64 `json:",omitzero"`
	// ClosesAtDraw and Draw are those of a line.
	ClosesAtDraw bool `json:",omitzero"`
	Draw         Draw `json:",omitzero"`
}

// Draw is what a sale publishes of its shuffle. Bytes are in hex, and what is null is zero.
type Draw struct {
	SeedHash, Seed, TicketsHash, Randomness string `json:",omitzero"`
	DrawnAt                                 Moment `json:",omitzero"`
	Beacon                                  Beacon `json:",omitzero"`
	// Tickets is nil if it was not read. History.Sales needs it.
	Tickets                                     []string `json:",omitzero"`
	Barred, Disqualified, DisqualifiedAfterDraw int      `json:",omitzero"`
}

// Beacon is the round that decides a draw.
type Beacon struct {
	Chain, Signature string
	Round            int
	DueAt, Genesis   Moment
	Period           time.Duration
	Late, Overdue    bool
}

func (d Draw) sealed() bool { return d.TicketsHash != "" }

func (d Draw) drawn() bool { return d.DrawnAt != 0 }

func (s Sale) drawnAt() Moment { return cmp.Or(s.Draw.DrawnAt, Never) }

func (s Sale) priceOf(variant string) int64 {
	if price, listed := s.Prices[variant]; listed {
		return price
	}
	return s.Price
}

func (s Sale) approved() bool { return s.Review == "APPROVED" }

func (s Sale) String() string {
	text := fmt.Sprintf("%s v%d %s from %s to %s", s.ID, s.Version, s.Review, clock(s.StartsAt), clock(s.EndsAt))
	if s.PassUntil != nil {
		text += ", passes until " + clock(*s.PassUntil)
	}
	return text
}

// Order is an order as a reply showed it.
type Order struct {
	ID, Sale, Buyer string
	// BuyerErased says that the buyer had the name of a deleted user.
	BuyerErased  bool   `json:",omitzero"`
	Variant, SKU string `json:",omitzero"`
	Units        int
	Total        int64
	Version      int
	OrderState
	Payments []Payment `json:",omitzero"`
	// History is needed only in History.Orders.
	History []Event `json:",omitzero"`
}

// OrderState is what one version of an order fixes.
type OrderState struct {
	Status            string
	PayBy             Moment
	Address, Tracking string `json:",omitzero"`
	Refunded          int64  `json:",omitzero"`
}

func (o Order) String() string {
	return join([]string{fmt.Sprintf("%s v%d %s", o.ID, o.Version, o.Status), o.Address, o.Tracking}, ", ")
}

// Payment is one try at paying an order.
type Payment struct {
	ID, Provider, Status, Reference, Refund string
	// The rest is needed only in a history that has Books. Dispute is the status of the payment's dispute.
	Amount  int64    `json:",omitzero"`
	Real    bool     `json:",omitzero"`
	Refunds []Refund `json:",omitzero"`
	Dispute string   `json:",omitzero"`
}

// Refund is an amount that the books say is owed to a buyer, or has gone back.
type Refund struct {
	Status, Cause, Reason string
	Amount                int64
}

// Event is a change to an order.
type Event struct {
	ID, Order, Kind, Status string
	At                      Moment
	Note                    string `json:",omitzero"`
}

func (e Event) String() string {
	return fmt.Sprintf("%s  the feed: %s %s", clock(e.At), e.Order, e.Kind)
}

// Place is a place in a line as a reply showed it.
type Place struct {
	Ticket, Sale, Buyer string
	Status              string
	Units               int
	Choices             []string `json:",omitzero"`
	JoinedAt            Moment
	Order               string `json:",omitzero"`
	SoldOut             bool   `json:",omitzero"`
}

func (p Place) String() string { return "the place " + p.Ticket + " " + p.Status }
