package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/order"
	"seckill/ent/place"
	"seckill/internal/platform/fault"
)

const (
	// MaxLine is the most buyers who wait in one line.
	MaxLine = 2_000_000
	// MaxJoins is how often one buyer may join one line. Each time leaves a row, which instances hold in memory.
	MaxJoins = 10
	// MaxChoices is how many variants a place may rank.
	MaxChoices = 5
)

// JoinRequest is a buyer who wants a place.
type JoinRequest struct {
	Buyer, Person uuid.UUID
	Quantity      int
	Channel       order.Channel
	// Choices are variants, the most wanted first. A sale without variants has none.
	Choices []uuid.UUID
	// Refuse, if set, is the answer unless the buyer already has a place.
	Refuse *fault.Error
}

// JoinResult is a place, or the reason for giving none.
type JoinResult struct {
	Place   *ent.Place
	Refusal *fault.Error
}

// Entrants is how some buyers who want a place stand in the line.
type Entrants struct {
	// Places has the place that a buyer waits in, or holds units by.
	Places map[uuid.UUID]*ent.Place
	// Joins counts the places that each buyer has had.
	Joins map[uuid.UUID]int
	// Persons are those who wait in the line, or hold an order from it.
	Persons map[uuid.UUID]bool
}

// Join answers up to MaxBatch buyers who want a place, and returns the places that are new. A buyer who has one keeps it.
func (c *Change) Join(requests []JoinRequest, known Entrants) (results []JoinResult, added []*ent.Place) {
	s := c.Sale
	c.closeListIfDue()
	results = make([]JoinResult, len(requests))
	for i, r := range requests {
		if known.Places[r.Buyer] == nil {
			if results[i].Refusal = cmp.Or(r.Refuse, c.mayJoin(r, known)); results[i].Refusal != nil {
				continue
			}
			p := &ent.Place{
				ID: c.NewID(), SaleID: s.ID, BuyerID: r.Buyer, Person: r.Person, Quantity: r.Quantity, Channel: place.Channel(r.Channel),
				Choices: r.Choices, Status: place.StatusWaiting, Round: s.Round, Drawn: !IsListClosed(s), JoinedAt: c.Now, Version: s.Version,
				Rank: arrival(s.Version, len(added)),
			}
			known.Places[r.Buyer], added = p, append(added, p)
			known.Persons[r.Person] = r.Person != uuid.Nil
			s.Waiting++
		}
		results[i].Place = known.Places[r.Buyer]
	}
	return results, added
}

func (c *Change) mayJoin(r JoinRequest, known Entrants) *fault.Error {
	closed := LineRefusal(c.Sale, r.Quantity, r.Choices, c.Now)
	switch excluded := c.Buyers.of(r.Buyer, r.Person).exclusion(); {
	case excluded != "":
		return cmp.Or(closed, Explain(excluded))
	case known.Joins[r.Buyer] >= MaxJoins:
		return cmp.Or(closed, fault.Because(fault.InvalidState, "TOO_MANY_JOINS", "You have joined this line {max} times, which is the most.", MaxJoins))
	case known.Persons[r.Person]:
		return fault.Because(fault.LimitReached, "PERSON_IN_LINE", "Another account of yours has a place in this line.").At("pass")
	default:
		return closed
	}
}

// LineRefusal returns the first reason, if any, why a sale's line takes no newcomer who wants quantity units.
func LineRefusal(s *ent.Sale, quantity int, choices []uuid.UUID, now time.Time) *fault.Error {
	hasEver := func(variant uuid.UUID) bool { return UnitsOf(s, variant).Stock >= quantity }
	switch {
	case !s.Active || !now.Before(s.EndsAt):
		return Explain(fault.Ended)
	case s.ClosesAtDraw && (IsListClosed(s) || !now.Before(s.StartsAt)):
		return fault.Because(fault.InvalidState, "ENTRIES_CLOSED", "Entries closed at the start, and only those in the draw can win.")
	case IsPaused(s):
		return Explain(fault.Paused)
	case allPaid(s):
		return fault.New(fault.SoldOut, "Every unit of the sale is paid for.")
	case s.PerBuyerLimit > 0 && quantity > s.PerBuyerLimit:
		return &fault.Error{Code: fault.LimitReached, Field: "quantity", Message: "That is more units than this sale allows one buyer."}
	case quantity > s.Remaining+s.Unpaid, quantity > 1 && len(choices) > 0 && !slices.ContainsFunc(choices, hasEver):
		return &fault.Error{Code: fault.NotEnoughStock, Field: "quantity", Message: "That is more units than can still come free."}
	case s.Waiting >= MaxLine:
		return fault.Because(fault.InvalidState, "LINE_FULL", "The line is full: it holds {max} buyers.", MaxLine)
	default:
		return nil
	}
}

func allPaid(s *ent.Sale) bool { return s.Remaining == 0 && s.Unpaid == 0 }

// CheckChoices refuses a ranking that a sale's line cannot take.
func CheckChoices(s *ent.Sale, choices []uuid.UUID) *fault.Error {
	if len(choices) > MaxChoices {
		return fault.Invalid("choices", "TOO_MANY", "must have at most {max} variants", MaxChoices)
	}
	for i, variant := range OrPlain(choices) {
		if slices.Contains(choices[:i], variant) {
			return fault.Invalid("choices", "DUPLICATE", "has a variant twice")
		}
		if err := CheckVariant(s, "choices", variant); err != nil {
			return err
		}
	}
	return nil
}

// OrPlain gives a place in a sale without variants its one choice.
func OrPlain(choices []uuid.UUID) []uuid.UUID {
	if len(choices) == 0 {
		return []uuid.UUID{uuid.Nil}
	}
	return choices
}

// Leave ends a buyer's place, which may be nil, if it is waiting. Until the list is closed, its ticket goes with it.
func (c *Change) Leave(p *ent.Place) error {
	if p == nil || p.Status != place.StatusWaiting || c.Sale.Waiting == 0 {
		return ErrUnchanged
	}
	if err := c.RequireFormat(); err != nil {
		return err
	}
	c.closeListIfDue()
	c.Sale.Waiting--
	p.Status, p.Drawn = place.StatusLeft, p.Drawn && IsListClosed(c.Sale)
	return nil
}
