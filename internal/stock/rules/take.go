package rules

import (
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/order"
	"seckill/ent/orderevent"
	"seckill/ent/sale"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
)

// Standing is how one buyer stands in a sale.
type Standing struct {
	// Suspended is true of an erased account too.
	Suspended, Barred bool
	// Held is the units that the account holds, or those of its person if they are more.
	Held int
}

// exclusion says why a buyer may have no part in a sale, if that is so.
func (s Standing) exclusion() fault.Code {
	switch {
	case s.Suspended:
		return fault.AccountSuspended
	case s.Barred:
		return fault.Disqualified
	default:
		return ""
	}
}

// MayTake says why a buyer cannot have so many units of a variant, and is empty if they can. A purchase,
// a turn in a line and a revival all ask it. The gate checks the limit and the stock in the same order.
func MayTake(s *ent.Sale, buyer Standing, variant uuid.UUID, quantity int) fault.Code {
	switch {
	case !s.Active:
		return fault.Ended
	case buyer.exclusion() != "":
		return buyer.exclusion()
	case s.PerBuyerLimit > 0 && buyer.Held+quantity > s.PerBuyerLimit:
		return fault.LimitReached
	case s.Admission == sale.AdmissionLine && buyer.Held > 0:
		// A line gives one turn at a time, even without a limit.
		return fault.LimitReached
	default:
		return Shortage(s, variant, quantity)
	}
}

// CountsHeld reports whether MayTake needs to know what the buyers of a sale hold.
func CountsHeld(s *ent.Sale) bool { return s.PerBuyerLimit > 0 || s.Admission == sale.AdmissionLine }

// Standings are how some buyers stand in a sale.
type Standings struct {
	Suspended, Barred map[uuid.UUID]bool
	// Held has the units of each buyer and each person. It is empty unless the sale CountsHeld.
	Held map[uuid.UUID]int
}

func (s Standings) of(buyer, person uuid.UUID) Standing {
	return Standing{s.Suspended[buyer], s.Barred[buyer], max(s.Held[buyer], s.Held[person])}
}

// hold keeps Held true of the buyers and persons that it has.
func (s Standings) hold(o *ent.Order, units int) {
	for _, holder := range []uuid.UUID{o.BuyerID, o.Person} {
		if held, known := s.Held[holder]; known {
			s.Held[holder] = held + units
		}
	}
}

// Attempt is a purchase that awaits its outcome.
type Attempt struct {
	// ID is the nonce of the path.
	ID    uuid.UUID
	Buyer uuid.UUID
	// Person is uuid.Nil unless the buyer's pass named one.
	Person uuid.UUID
	// Variant is uuid.Nil in a sale that has none.
	Variant  uuid.UUID
	Quantity int
	Channel  order.Channel
	// Refuse, if set, is the outcome unless the purchase already has one.
	Refuse fault.Code
	// Queued says that the purchase is, or may be, in a gate's queue. Its
	// refusal is then stored, so that it cannot become an order later.
	Queued bool
	// Direct says that the purchase went around the gate.
	Direct bool
}

// Outcome is an order or a refusal. The zero Outcome is a purchase that the ledger does not know.
type Outcome struct {
	Order   *ent.Order
	Refusal fault.Code
	// Final is false for a refusal that was not stored, and so leaves the path unspent.
	Final bool
}

// Decide gives a new purchase its units, or the first reason why not.
func (c *Change) Decide(a Attempt) Outcome {
	outcome := Outcome{Refusal: a.Refuse, Final: a.Queued}
	switch {
	case a.Refuse != "":
	case CheckVariant(c.Sale, "", a.Variant) != nil:
		outcome.Refusal = fault.Interrupted
	default:
		outcome.Refusal = MayTake(c.Sale, c.Buyers.of(a.Buyer, a.Person), a.Variant, a.Quantity)
	}
	if outcome.Refusal == "" {
		c.addUnits(a.Variant, column.Units{Remaining: -a.Quantity, Unpaid: a.Quantity})
		outcome = Outcome{Order: c.newOrder(a), Final: true}
		c.Buyers.hold(outcome.Order, a.Quantity)
	}
	if outcome.Final && a.Direct {
		c.Sale.FreedVersion = c.Sale.Version
	}
	return outcome
}

// TrialOrder is a plain order of the merchant's own, which takes no units and must never be committed.
func (c *Change) TrialOrder() *ent.Order {
	return c.newOrder(Attempt{ID: c.NewID(), Buyer: c.Sale.MerchantID, Variant: VariantsOf(c.Sale)[0].ID, Quantity: 1, Channel: order.ChannelOther})
}

func (c *Change) newOrder(a Attempt) *ent.Order {
	s := c.Sale
	o := &ent.Order{
		ID: a.ID, SaleID: s.ID, BuyerID: a.Buyer, Person: a.Person, VariantID: a.Variant, Status: order.StatusUnpaid,
		UnitPrice: PriceOf(s, a.Variant).Minor, Currency: s.Currency, Quantity: a.Quantity, Channel: a.Channel,
		CreatedAt: c.Now, PayBy: c.Now.Add(time.Duration(s.PayWithinSeconds) * time.Second),
	}
	c.addOrderEvent(o, orderevent.KindCreated, access.Actor{User: a.Buyer}, Note{})
	return o
}
