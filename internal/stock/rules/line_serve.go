package rules

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/place"
)

// NeedsServing reports whether a sale with a line may have a next step: in its draw, a turn, or its end.
func NeedsServing(s *ent.Sale, now time.Time) bool {
	if !s.Active || now.Before(s.StartsAt) {
		return false
	}
	if !now.Before(s.EndsAt) {
		return s.Waiting > 0
	}
	return s.DrawnAt == nil || GivesTurns(s, now)
}

// GivesTurns reports whether the head of a sale's line may get units now.
func GivesTurns(s *ent.Sale, now time.Time) bool {
	return s.Active && s.DrawnAt != nil && now.Before(s.EndsAt) && s.Waiting > 0 && s.Remaining > 0 && !IsPaused(s)
}

// StatusOf returns how a place stands. The end of a line touches none of its rows.
func StatusOf(p *ent.Place, of *ent.Sale) place.Status {
	if p.Status == place.StatusWaiting && of.Waiting == 0 && p.Version <= of.Version {
		return place.StatusMissed
	}
	return p.Status
}

// OrderOf returns the id of a place's order, or uuid.Nil.
func OrderOf(p *ent.Place) uuid.UUID {
	if p.OrderID == uuid.Nil && (p.Status == place.StatusOrdered || p.Free > 0) {
		return p.ID
	}
	return p.OrderID
}

// IsSoldOut reports whether no unit of some choices is free or unpaid.
func IsSoldOut(s *ent.Sale, choices []uuid.UUID) bool {
	return !slices.ContainsFunc(OrPlain(choices), func(variant uuid.UUID) bool {
		units := UnitsOf(s, variant)
		return units.Remaining+units.Unpaid > 0
	})
}

// Turns is what became of the head of a line.
type Turns struct {
	// Each of Served has got the order of the same index, and notes how many units were free then.
	Served []*ent.Place
	Orders []*ent.Order
	// Excluded would have had their turn, were their buyers not suspended or barred.
	Excluded []*ent.Place
}

// Serve closes the list at the start, and ends the line at the end. In between it makes orders for the head, each
// of its first choice that is left, and passes those that none can serve. The head is empty unless the sale GivesTurns.
func (c *Change) Serve(head []*ent.Place) (turns Turns, err error) {
	s := c.Sale
	if !NeedsServing(s, c.Now) {
		return turns, ErrUnchanged
	}
	if err := c.RequireFormat(); err != nil {
		return turns, err
	}
	if !c.Now.Before(s.EndsAt) {
		s.Waiting = 0
		return turns, nil
	}
	closed := c.closeListIfDue()
	for _, p := range head {
		for _, variant := range OrPlain(p.Choices) {
			if p.Free = UnitsOf(s, variant).Remaining; p.Free < p.Quantity {
				continue
			}
			attempt := Attempt{ID: c.NewID(), Buyer: p.BuyerID, Person: p.Person, Variant: variant, Quantity: p.Quantity, Channel: order.Channel(p.Channel)}
			if outcome := c.Decide(attempt); outcome.Order != nil {
				p.OrderID, turns.Served, turns.Orders = attempt.ID, append(turns.Served, p), append(turns.Orders, outcome.Order)
			} else if outcome.Refusal == c.Buyers.of(p.BuyerID, p.Person).exclusion() {
				turns.Excluded = append(turns.Excluded, p)
			}
			break
		}
	}
	s.Waiting -= len(turns.Served)
	if c.Disqualify(turns.Excluded); !closed && len(turns.Served)+len(turns.Excluded) == 0 {
		return turns, ErrUnchanged
	}
	return turns, nil
}

// Disqualify counts places out. Their tickets stay in the draw.
func (c *Change) Disqualify(places []*ent.Place) {
	for _, p := range places {
		if p.Status == place.StatusWaiting && c.Sale.Waiting > 0 {
			c.Sale.Waiting--
		}
		if c.Sale.Disqualified++; c.mayKnowResult() {
			c.Sale.DisqualifiedAfterDraw++
		}
	}
}
