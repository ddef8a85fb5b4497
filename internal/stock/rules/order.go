package rules

import (
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/payment"
	"seckill/internal/platform/money"
)

// Order is an order with its payments, as one change found or left them.
type Order struct {
	*ent.Order
	// Payments are in the order of their attempts. For a change that NeedsRefunds, they have their refunds and disputes, oldest first.
	Payments []*ent.Payment

	// BuyerErased is for a change that NeedsErasure.
	BuyerErased bool
	// NotTaken are the references of money that the order could not take, for a change that NeedsNotTaken.
	NotTaken []string
	// WaitedFor is for a change that NeedsStanding, as Change.Buyers are. It says
	// that someone in the line waits for the order's variant, or that its own buyer or person waits.
	WaitedFor bool
}

// OrderChange is one call's change to one order.
type OrderChange struct {
	Needs Needs
	// After an error from apply, nothing that it did is kept, unless that error is noted.
	apply func(*Change, *Order) error
}

// noted is a refusal that leaves a mark in the order's history.
type noted struct{ error }

// ChangeOrder applies one of a batch of changes. It returns the order as it then stands, which is
// before itself if nothing has changed, and the caller's refusal or ErrNeedsGoods if there is one.
func (c *Change) ChangeOrder(before *Order, change OrderChange) (*Order, error) {
	sale, goods, events := *c.Sale, c.Goods, len(c.OrderEvents)
	if c.Sale.Variants = slices.Clone(sale.Variants); goods != nil {
		c.Goods = new(*goods)
		c.Goods.Variants = slices.Clone(goods.Variants)
	}
	if before.Version == c.Sale.Version {
		// An earlier caller in the batch is told of that version, and two states of an order never share one.
		c.Sale.Version++
	}
	after := before.clone()
	err := change.apply(c, after)
	if refusal, kept := errors.AsType[noted](err); kept {
		err = refusal.error
	} else if err != nil {
		if *c.Sale, c.Goods, c.OrderEvents = sale, goods, c.OrderEvents[:events]; errors.Is(err, ErrUnchanged) {
			return before, nil
		}
		return before, err
	}
	if after.Version == before.Version {
		c.Sale.Version = sale.Version
	}
	c.Buyers.hold(after.Order, after.held()-before.held())
	return after, err
}

// clone lets a change edit the order. Payments are shared until edit copies one.
func (o *Order) clone() *Order {
	copied := *o
	copied.Order, copied.Payments = new(*o.Order), slices.Clone(o.Payments)
	return &copied
}

func (o *Order) held() int {
	if o.Released {
		return 0
	}
	return o.Quantity
}

// edit returns a copy of one of the order's payments, which is saved with the change.
func (o *Order) edit(p *ent.Payment) *ent.Payment {
	copied := new(*p)
	copied.Edges.Refunds, copied.Edges.Disputes = copies(p.Edges.Refunds), copies(p.Edges.Disputes)
	o.Payments[slices.Index(o.Payments, p)] = copied
	return copied
}

func copies[Row any](rows []*Row) (copied []*Row) {
	for _, row := range rows {
		copied = append(copied, new(*row))
	}
	return copied
}

// Payment returns one of the order's payments, or nil.
func (o *Order) Payment(id uuid.UUID) *ent.Payment {
	return o.findPayment(func(p *ent.Payment) bool { return p.ID == id })
}

// OpenPayment returns the order's payment that can still be paid, or nil. There is at most one.
func (o *Order) OpenPayment() *ent.Payment {
	return o.findPayment(func(p *ent.Payment) bool { return p.Status == payment.StatusOpen })
}

// AcceptedPayment returns the payment that paid the order, or nil.
func (o *Order) AcceptedPayment() *ent.Payment {
	return o.findPayment(func(p *ent.Payment) bool { return p.Accepted })
}

func (o *Order) findPayment(matches func(*ent.Payment) bool) *ent.Payment {
	if i := slices.IndexFunc(o.Payments, matches); i >= 0 {
		return o.Payments[i]
	}
	return nil
}

// Number returns what people call an order: the last eight characters of its id.
func Number(id uuid.UUID) string { return id.String()[28:] }

// IsNumber reports whether text has the form of a Number.
func IsNumber(text string) bool {
	return len(text) == 8 && strings.Trim(text, "0123456789abcdef") == ""
}

// Total returns what an order costs.
func Total(o *ent.Order) money.Money {
	return money.Money{Minor: o.UnitPrice, Currency: o.Currency}.Times(o.Quantity)
}
