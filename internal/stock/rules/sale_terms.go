package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"seckill/ent"
	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/ent/saleevent"
	"seckill/internal/platform/access"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
)

// Terms are what a merchant proposes for a sale. This file has all that copies them to and from a sale.
// Their JSON is hashed for idempotency keys, so a new field needs the tag omitzero.
type Terms struct {
	Price            money.Money
	Stock            int
	StartsAt, EndsAt time.Time
	// PerBuyerLimit is nil for no limit.
	PerBuyerLimit    *int
	PayWithinSeconds int
	// CaptchaKinds has the bits of captcha.Kinds.
	CaptchaKinds uint8
	Admission    sale.Admission
	// Variants have only their id, their price and their stock, whose sum is Stock.
	Variants column.SaleVariants
	// PassUntil is nil for a sale that needs no pass. SetPassUntil sets it.
	PassUntil    *time.Time
	ClosesAtDraw bool `json:",omitzero"`
	// earlyAccess says that the sale is meant to open to all at PassUntil, wherever its end lies for now.
	earlyAccess bool
}

// TermsOf returns the terms that a sale has.
func TermsOf(s *ent.Sale) Terms {
	terms := Terms{
		PriceOf(s, uuid.Nil), s.Stock, s.StartsAt, s.EndsAt, nil, s.PayWithinSeconds, s.CaptchaKinds, s.Admission, slices.Clone(s.Variants), s.PassUntil, s.ClosesAtDraw, s.EarlyAccess,
	}
	if s.PerBuyerLimit > 0 {
		terms.PerBuyerLimit = new(s.PerBuyerLimit)
	}
	return terms
}

// ApplyTo gives the terms to a sale that has no orders.
func (terms Terms) ApplyTo(s *ent.Sale) {
	s.Price, s.Currency, s.Stock, s.Remaining = terms.Price.Minor, terms.Price.Currency, terms.Stock, terms.Stock
	s.StartsAt, s.EndsAt, s.PerBuyerLimit = terms.StartsAt, terms.EndsAt, *cmp.Or(terms.PerBuyerLimit, new(0))
	s.PayWithinSeconds, s.CaptchaKinds, s.Admission = terms.PayWithinSeconds, terms.CaptchaKinds, cmp.Or(terms.Admission, sale.AdmissionFirstCome)
	s.PassUntil, s.EarlyAccess, s.ClosesAtDraw, s.Variants = terms.PassUntil, terms.earlyAccess, terms.ClosesAtDraw, nil
	for _, variant := range terms.Variants {
		s.Variants = append(s.Variants, column.SaleVariant{ID: variant.ID, Price: variant.Price, Units: column.Units{Stock: variant.Stock, Remaining: variant.Stock}})
	}
}

// IsMembersOnly reports whether a sale is meant never to open to buyers without a pass.
// Release 2 stores early access only as a time before the end.
func IsMembersOnly(s *ent.Sale) bool {
	return s.PassUntil != nil && !s.EarlyAccess && !s.PassUntil.Before(s.EndsAt)
}

// SetPassUntil reads what the merchant means by a time: early access if it is before the end, and otherwise
// a sale for members only. Early access that the end has moved past stays so if its time is merely sent again.
func (terms *Terms) SetPassUntil(until *time.Time) {
	if until != nil && terms.earlyAccess && until.Equal(*terms.PassUntil) && until.After(terms.EndsAt) {
		return
	}
	terms.PassUntil, terms.earlyAccess = until, until != nil && until.Before(terms.EndsAt)
}

// Move gives the terms another window. Early access stays as long, and a sale for members only stays one.
func (terms *Terms) Move(startsAt, endsAt time.Time) {
	if terms.earlyAccess && terms.PassUntil != nil {
		terms.PassUntil = new(terms.PassUntil.Add(startsAt.Sub(terms.StartsAt)))
	} else if terms.PassUntil != nil && !endsAt.Equal(terms.EndsAt) {
		terms.PassUntil = &endsAt
	}
	terms.StartsAt, terms.EndsAt = startsAt, endsAt
}

// CheckPasses refuses early access that is over before anyone can use it. A line is joined before its start.
func (terms Terms) CheckPasses() error {
	if terms.earlyAccess && terms.PassUntil != nil && terms.Admission != sale.AdmissionLine && !terms.PassUntil.After(terms.StartsAt) {
		return fault.Invalid("passUntil", "NO_EARLY_ACCESS", "must be after startsAt, or nobody would need a pass")
	}
	return nil
}

// describe returns each term's name and value, for the sale's history.
func (terms Terms) describe(of *ent.Goods) [][2]string {
	limit, passUntil := "none", "none"
	if terms.PassUntil != nil {
		passUntil = terms.PassUntil.UTC().Format(time.RFC3339Nano)
	}
	if terms.PerBuyerLimit != nil {
		limit = strconv.Itoa(*terms.PerBuyerLimit)
	}
	described := [][2]string{
		{"price", terms.Price.String()},
		{"stock", strconv.Itoa(terms.Stock)},
		{"startsAt", terms.StartsAt.UTC().Format(time.RFC3339Nano)},
		{"endsAt", terms.EndsAt.UTC().Format(time.RFC3339Nano)},
		{"perBuyerLimit", limit},
		{"payWithinSeconds", strconv.Itoa(terms.PayWithinSeconds)},
		{"passUntil", passUntil},
		{"admission", string(terms.Admission)},
		{"closesAtDraw", strconv.FormatBool(terms.ClosesAtDraw)},
		{"captchaKinds", cmp.Or(strings.Join(column.CaptchaKinds(terms.CaptchaKinds).Names(), " or "), "none")},
	}
	for _, variant := range of.Variants {
		stock, price := "none", "none"
		if i := terms.Variants.Index(variant.ID); i >= 0 {
			if stock = strconv.Itoa(terms.Variants[i].Stock); terms.Variants[i].Price != nil {
				price = money.Money{Minor: *terms.Variants[i].Price, Currency: terms.Price.Currency}.String()
			}
		}
		described = append(described, [2]string{"stock of " + variant.Name, stock}, [2]string{"price of " + variant.Name, price})
	}
	return described
}

// EditTerms takes what edit makes of the terms of a sale that is not approved, and so has no units and no orders.
func EditTerms(actor access.Actor, edit func(*Terms, *ent.Goods) error) SaleChange {
	return SaleChange{NeedsGoods, func(c *Change) error {
		if c.Sale.Review == sale.ReviewApproved {
			return fault.Because(fault.InvalidState, "ALREADY_APPROVED", "The sale is APPROVED. Only its stock and its window can still change.")
		}
		before, next := TermsOf(c.Sale), TermsOf(c.Sale)
		if err := edit(&next, c.Goods); err != nil {
			return err
		}
		if err := c.requireEarlyAccess(before, next); err != nil {
			return err
		}
		next.ApplyTo(c.Sale)
		return c.addTermsEvent(saleevent.KindEdited, actor, before)
	}}
}

// requireEarlyAccess lets a sale with passes move only once every instance stores whether it has early access.
func (c *Change) requireEarlyAccess(before, next Terms) error {
	if before.PassUntil == nil || (before.StartsAt.Equal(next.StartsAt) && before.EndsAt.Equal(next.EndsAt)) {
		return nil
	}
	return c.RequireFormat()
}

// addTermsEvent notes how the terms differ from before. If they do not, the change ends unwritten.
func (c *Change) addTermsEvent(kind saleevent.Kind, actor access.Actor, before Terms) error {
	var changes []string
	var values column.NoteValues
	old := before.describe(c.Goods)
	for i, term := range TermsOf(c.Sale).describe(c.Goods) {
		if term != old[i] {
			change := worded("{term} from {from} to {to}", term[0], old[i][1], term[1])
			changes, values = append(changes, *change.Text), append(values, change.Values...)
		}
	}
	if len(changes) == 0 && c.Sale.EarlyAccess != before.earlyAccess {
		// Early access that lasted to the end has become a sale for members only.
		change := worded("{term} from {from} to {to}", "membersOnly", false, true)
		changes, values = []string{*change.Text}, change.Values
	}
	if from, to := before.variantNames(c.Goods), TermsOf(c.Sale).variantNames(c.Goods); len(changes) == 0 && from != to {
		change := worded("{term} from {from} to {to}", "variants", from, to)
		changes, values = []string{*change.Text}, change.Values
	}
	if len(changes) == 0 {
		return ErrUnchanged
	}
	c.addSaleEvent(kind, actor, Note{new(strings.Join(changes, "; ")), values})
	return nil
}

// variantNames are in the sale's order.
func (terms Terms) variantNames(of *ent.Goods) string {
	names := make([]string, len(terms.Variants))
	for i, v := range terms.Variants {
		names[i] = cmp.Or(of.Variants.Find(v.ID), &column.Variant{Name: "?"}).Name
	}
	return strings.Join(names, ", ")
}
