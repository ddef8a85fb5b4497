// Package rules decides what may happen to a sale, an order, a payment and a place.
// It has no context, no query and no clock: the ledger hands it locked rows, facts
// and the time, and stores what it makes of them.
package rules

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/saleevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

const (
	// MaxBatch is the most purchases, orders or places that one version of a sale touches.
	MaxBatch = 500
	// MaxQuantity is the most units in one order.
	MaxQuantity = 1_000_000
	// MaxStock is the most units that a merchant may give some goods or a sale.
	MaxStock = 1_000_000_000
)

var (
	// ErrUnchanged ends a change that has nothing to write.
	ErrUnchanged = errors.New("unchanged")
	// ErrNeedsGoods ends a change that was given the sale alone, and finds that its units must go to the goods.
	ErrNeedsGoods = errors.New("the goods must be locked too")
)

// Server is the actor of what nobody asked for, such as an expiry.
var Server access.Actor

// Change is a change to one sale in the making. What Sale and Goods hold at its end is what is saved.
type Change struct {
	// Sale already has its next version.
	Sale *ent.Sale
	// Goods is nil unless the change NeedsGoods.
	Goods *ent.Goods
	Now   time.Time
	NewID func() uuid.UUID
	// RequireFormat refuses for as long as instances may be running that would not understand all of this release's features.
	RequireFormat func() error

	// OtherSales are the windows of the goods' other approved sales, for a change that NeedsOtherSales.
	OtherSales []*ent.Sale
	// Review is for a change that NeedsReview.
	Review Review
	// LastAction is the version that the latest action in the sale's history made, for a change that NeedsLastAction.
	LastAction int64
	// Buyers are those who want units in this change.
	Buyers Standings

	// The history that is saved with the change.
	OrderEvents []OrderEvent
	SaleEvents  []SaleEvent
}

// Needs says what a rule must be given besides the row that it changes.
type Needs uint8

// What a change to a sale can need.
const (
	NeedsGoods Needs = 1 << iota
	NeedsOtherSales
	NeedsReview
	NeedsLastAction

	// What a change to an order can need. Order has the facts.

	NeedsErasure
	NeedsNotTaken
	NeedsStanding
	NeedsRefunds
)

// Has reports whether n includes a need.
func (n Needs) Has(need Needs) bool { return n&need != 0 }

// SaleChange is one call's change to a sale.
type SaleChange struct {
	Needs Needs
	Apply func(*Change) error
}

// AsSeen refuses a change whose caller read the sale before its latest action, unless there is nothing left to change.
func AsSeen(seen *int, change SaleChange) SaleChange {
	if seen == nil {
		return change
	}
	return SaleChange{change.Needs | NeedsLastAction, func(c *Change) error {
		current, err := c.Sale.Version-1, change.Apply(c)
		if stale := int64(*seen) < c.LastAction || int64(*seen) > current; stale && !errors.Is(err, ErrUnchanged) {
			return fault.Because(fault.InvalidState, "SALE_CHANGED", "The sale is at version {version}, and has been changed since {read}. Read it again.", current, *seen).At("version")
		}
		return err
	}}
}

// Note is the detail of an event. Only a note that the server has worded has Values.
type Note struct {
	Text   *string
	Values column.NoteValues
}

// worded returns a note of the server's own, from a template as fault.Fill takes it.
func worded(template string, facts ...any) Note {
	text, values := fault.Fill(template, facts...)
	return Note{&text, values}
}

// OrderEvent is one change to an order.
type OrderEvent struct {
	Order  uuid.UUID
	Actor  access.Actor
	Kind   orderevent.Kind
	Status order.Status
	Note   Note
	// Reference is that of money which the order did not take.
	Reference *string
}

// SaleEvent is one action on a sale.
type SaleEvent struct {
	Actor access.Actor
	Kind  saleevent.Kind
	Note  Note
}

// addOrderEvent notes a change that is already made to o, and gives o the sale's version.
func (c *Change) addOrderEvent(o *ent.Order, kind orderevent.Kind, actor access.Actor, note Note) *OrderEvent {
	o.Version = c.Sale.Version
	c.OrderEvents = append(c.OrderEvents, OrderEvent{Order: o.ID, Actor: actor, Kind: kind, Status: o.Status, Note: note})
	return &c.OrderEvents[len(c.OrderEvents)-1]
}

func (c *Change) addSaleEvent(kind saleevent.Kind, actor access.Actor, note Note) {
	c.SaleEvents = append(c.SaleEvents, SaleEvent{actor, kind, note})
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
