package rules

import (
	"time"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/place"
)

// NeedsServing reports whether Serve may have anything to do for a sale with a line.
func NeedsServing(s *ent.Sale, now time.Time) bool {
	return s.Active && !now.Before(s.StartsAt) && (s.DrawnAt == nil || (s.Waiting > 0 && isOver(s, now)) || GivesTurns(s, now))
}

// GivesTurns reports whether the head of a sale's line may get units now.
func GivesTurns(s *ent.Sale, now time.Time) bool {
	return s.Active && !now.Before(s.StartsAt) && !isOver(s, now) && s.Waiting > 0 && s.Remaining > 0 && !IsPaused(s)
}

// isOver reports whether no turn can come any more.
func isOver(s *ent.Sale, now time.Time) bool { return allPaid(s) || !now.Before(s.EndsAt) }

// Turns is what became of the head of a line.
type Turns struct {
	// Each of Served has got the order of the same index, and notes how many units were free then.
	Served []*ent.Place
	Orders []*ent.Order
	// Excluded would have had their turn, were their buyers not suspended or barred.
	Excluded []*ent.Place
}

// Serve makes orders for the head of a line, each of its first choice that is left, and passes those that
// none can serve. It closes the draw first, and sends everyone home once no turn can come. The head is empty unless the sale GivesTurns.
func (c *Change) Serve(head []*ent.Place) (turns Turns, err error) {
	s := c.Sale
	if !NeedsServing(s, c.Now) {
		return turns, ErrUnchanged
	}
	drew := c.drawIfDue()
	if isOver(s, c.Now) {
		c.endRound()
		return turns, nil
	}
	for _, p := range head {
		for _, variant := range OrPlain(p.Choices) {
			if p.Free = UnitsOf(s, variant).Remaining; p.Free < p.Quantity {
				continue
			}
			attempt := Attempt{ID: p.ID, Buyer: p.BuyerID, Person: p.Person, Variant: variant, Quantity: p.Quantity, Channel: order.Channel(p.Channel)}
			if outcome := c.Decide(attempt); outcome.Order != nil {
				turns.Served, turns.Orders = append(turns.Served, p), append(turns.Orders, outcome.Order)
			} else if outcome.Refusal == c.Buyers.of(p.BuyerID, p.Person).exclusion() {
				turns.Excluded = append(turns.Excluded, p)
			}
			break
		}
	}
	s.Waiting -= len(turns.Served)
	if c.Disqualify(turns.Excluded); !drew && len(turns.Served)+len(turns.Excluded) == 0 {
		return turns, ErrUnchanged
	}
	return turns, nil
}

// Disqualify counts places out that wait, or whose orders are released. Their tickets stay in the draw.
func (c *Change) Disqualify(places []*ent.Place) {
	for _, p := range places {
		if p.Status == place.StatusWaiting {
			c.Sale.Waiting--
		}
		c.Sale.Disqualified++
	}
}

// endRound tells everyone who is waiting that they have missed out, without touching their rows.
func (c *Change) endRound() {
	if c.Sale.Waiting > 0 {
		c.Sale.Round, c.Sale.Waiting = c.Sale.Round+1, 0
	}
}
